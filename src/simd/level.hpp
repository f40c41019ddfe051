// Which instruction set the kernels use.
#pragma once

#include <string_view>
#include <vector>

namespace tessera::simd {

/// In rising order on each architecture.
enum class Level { Sse, Avx2, Avx512, Neon };

/// Those that were built and that this CPU runs, the best last.
std::vector<Level> AvailableLevels();
/// The best available one that TESSERA_SIMD allows. Throws StartupError if that names none.
Level ChooseLevel();
/// As TESSERA_SIMD spells it.
std::string_view NameOf(Level level);

}  // namespace tessera::simd
