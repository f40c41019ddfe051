#include "simd/level.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/fail.hpp"

#ifdef _MSC_VER
#include <windows.h>
#endif

namespace tessera::simd {
namespace {

constexpr std::array<std::string_view, 4> kNames{"sse", "avx2", "avx512", "neon"};

bool CpuRuns(Level level) {
#if defined(_MSC_VER)
    return IsProcessorFeaturePresent(level == Level::Sse ? PF_SSE4_2_INSTRUCTIONS_AVAILABLE
                                                         : PF_AVX2_INSTRUCTIONS_AVAILABLE);
#elif defined(__x86_64__)
    switch (level) {
        case Level::Sse: return __builtin_cpu_supports("sse4.2");
        case Level::Avx2:
            return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
        case Level::Avx512:
            return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
        default: return false;
    }
#else
    return level == Level::Neon;
#endif
}

}  // namespace

std::vector<Level> AvailableLevels() {
    std::vector<Level> levels{TESSERA_SIMD_LEVELS};
    std::erase_if(levels, [](Level level) { return !CpuRuns(level); });
    return levels;
}

Level ChooseLevel() {
    std::vector<Level> levels = AvailableLevels();
    if (levels.empty()) Fail<StartupError>("this CPU has none of the instruction sets that Tessera was built for");
    const char* cap = std::getenv("TESSERA_SIMD");
    if (!cap || !*cap) return levels.back();

    const auto* name = std::ranges::find(kNames, cap);
    if (name == kNames.end()) Fail<StartupError>("TESSERA_SIMD is {:?}; it can be {}", cap, fmt::join(kNames, ", "));
    std::erase_if(levels, [&](Level level) { return level > Level(name - kNames.begin()); });
    if (levels.empty()) Fail<StartupError>("TESSERA_SIMD is {}, which this build cannot run on this CPU", cap);
    return levels.back();
}

std::string_view NameOf(Level level) { return kNames[int(level)]; }

}  // namespace tessera::simd
