// OpenGL holds small blocks of floats in another way than the rest, and must tell which parts a shader reads.
#include <fmt/format.h>

#include "effect_drawing.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

CONFORMANCE(Uniforms, AChangeToAnyPartThatIsReadReachesTheNextDraw, Feature::ShaderEffects) {
    for (const char* index : {"2", "int(gl_FragCoord.x > 0) + 1", "1u + min(uint(gl_FragCoord.x) + 1u, 1u)"}) {
        ShaderEffect effect(device, {.fragment = fmt::format("#version 450\nuniform vec4 table[4];\nout vec4 result;\n"
                                                             "void main() {{ result = vec4(table[{}].wy, 0, 1); }}",
                                                             index)});
        std::array<Vector4, 4> table{};
        for (const auto& [part, expected] : {std::pair{3, Color::Red}, {1, Color::Yellow}}) {
            table[2][part] = 1;
            effect.Set("table", table);
            Cover(device, effect, Texel(device, Color::White));
            EXPECT_TRUE(IsAll(Picture(), expected)) << index;
        }
    }
}

}  // namespace
}  // namespace tessera::test
