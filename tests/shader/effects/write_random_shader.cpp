// Usage: write_random_shader SEED FILE
#include <fstream>

#include "support/random_shader.hpp"

int main(int count, char** arguments) {
    if (count != 3) return 2;
    return (std::ofstream(arguments[2]) << tessera::test::RandomShader(std::stoul(arguments[1])).Text()).flush() ? 0
                                                                                                                 : 1;
}
