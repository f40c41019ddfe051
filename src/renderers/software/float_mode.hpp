// The floating-point mode in which pixels are computed.
#pragma once

#include <cfenv>

#if defined(__x86_64__) || defined(_M_X64)
#include <xmmintrin.h>
#endif

namespace tessera::software {

/// While it lives, the thread rounds to nearest, keeps subnormals and traps nothing, whatever the program has chosen.
/// Linking with -ffast-math is enough to flush subnormals, and spare lanes hold values that would spring any trap.
class StandardFloatMode {
public:
    StandardFloatMode(const StandardFloatMode&) = delete;
    StandardFloatMode& operator=(const StandardFloatMode&) = delete;

#if defined(__x86_64__) || defined(_M_X64)
    // Saving and loading all of the x87 unit's state is slow. Its rounding matters, since MinGW's lrint uses it.
    StandardFloatMode() {
        std::fesetround(FE_TONEAREST);
        _mm_setcsr(_MM_MASK_MASK);
    }
    ~StandardFloatMode() {
        std::fesetround(rounding_);
        _mm_setcsr(saved_);
    }

private:
    int rounding_ = std::fegetround();
    unsigned saved_ = _mm_getcsr();
#else
    StandardFloatMode() {
        std::fegetenv(&saved_);
        std::fesetenv(FE_DFL_ENV);
    }
    ~StandardFloatMode() { std::fesetenv(&saved_); }

private:
    std::fenv_t saved_{};
#endif
};

}  // namespace tessera::software
