// Picks one instruction set's copy of a function that <hwy/foreach_target.h> compiled for each.
//
// Highway's own dispatch is not used: it is global to the process, and needs a library that cross builds lack.
#pragma once

#include <hwy/highway.h>

#include "simd/level.hpp"

namespace tessera::simd {

template <class Pointer>
Pointer Pick(Level level, Pointer sse, Pointer avx2, Pointer avx512, Pointer neon) {
    switch (level) {
        case Level::Sse: return sse;
        case Level::Avx2: return avx2;
        case Level::Avx512: return avx512;
        default: return neon;
    }
}

}  // namespace tessera::simd

/// The address of `name` (a function or a table) in the namespace of `level`, which must be available.
#define TESSERA_SIMD_PICK(level, name)                                                                               \
    ::tessera::simd::Pick<decltype(&HWY_STATIC_DISPATCH(name))>(level, HWY_CHOOSE_SSE4(name), HWY_CHOOSE_AVX2(name), \
                                                                HWY_CHOOSE_AVX3(name), HWY_CHOOSE_NEON(name))
