#include "shader/jit.hpp"

namespace tessera::shader {

std::unique_ptr<Jit> Jit::Make(simd::Level) { return nullptr; }

}  // namespace tessera::shader
