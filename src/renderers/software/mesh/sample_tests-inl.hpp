// The depth and stencil tests, on sixteen samples at a time.
#if defined(TESSERA_SOFTWARE_SAMPLE_TESTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SOFTWARE_SAMPLE_TESTS_INL
#undef TESSERA_SOFTWARE_SAMPLE_TESTS_INL
#else
#define TESSERA_SOFTWARE_SAMPLE_TESTS_INL
#endif

#include <hwy/highway.h>

#include "renderers/software/mesh/pipeline.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace simd::HWY_NAMESPACE;

inline constexpr int kBlockVectors = kBlockPixels / kLanes;

/// One float for each pixel of a block.
struct BlockFloats {
    Floats parts[kBlockVectors];
};

struct BlockInts {
    Ints parts[kBlockVectors];
};

HWY_INLINE std::uint32_t SignBits(Ints value) {
#if HWY_ARCH_X86
    // These read only the sign.
    return BitsOf(kFloats, hn::MaskFromVec(hn::BitCast(kFloats, value)));
#else
    return BitsOf(kInts, value < hn::Zero(kInts));
#endif
}

/// The pixels where `outside` is not negative, and any bits above the sixteenth.
HWY_INLINE std::uint32_t Inside(const BlockInts& outside) {
    std::uint32_t bits = 0;
    for (int part = 0; part < kBlockVectors; ++part) bits |= SignBits(outside.parts[part]) << part * kLanes;
    return ~bits;
}

class DepthTest {
public:
    HWY_INLINE DepthTest(Comparison comparison, float scale)
        : shift_(hn::Set(kInts, comparison.shift)),
          limit_(hn::Set(kInts, comparison.limit)),
          scale_(hn::Set(kFloats, scale)) {}

    /// Returns the samples of `covered` that pass. `depth` is already scaled.
    HWY_INLINE std::uint32_t Apply(const BlockFloats& depth, std::uint32_t covered, float* stored, bool write) const {
        const Ints bits = hn::Set(kInts, std::int32_t(covered));
        BlockInts outside;
        for (int part = 0; part < kBlockVectors; ++part)
            outside.parts[part] = hn::VecFromMask(kInts, hn::Not(LanesOf(bits, part)));
        return Apply(depth, outside, stored, write);
    }

    /// The same for the samples where `outside` is not negative.
    HWY_INLINE std::uint32_t Apply(const BlockFloats& depth, const BlockInts& outside, float* stored,
                                   bool write) const {
        std::uint32_t passed = 0;
        for (int part = 0; part < kBlockVectors; ++part) {
            // Floats that are not negative have the order of their bits.
            const Floats incoming = hn::Round(hn::Min(hn::Max(depth.parts[part], hn::Zero(kFloats)), scale_));
            const Floats old = hn::Load(kFloats, stored + part * kLanes);
            const Ints nearer =
                hn::VecFromMask(kInts, hn::BitCast(kInts, incoming) + shift_ - hn::BitCast(kInts, old) < limit_);
            const Ints passes = hn::AndNot(outside.parts[part], nearer);
            if (write)
                hn::Store(hn::IfNegativeThenElse(hn::BitCast(kFloats, passes), incoming, old), kFloats,
                          stored + part * kLanes);
            passed |= SignBits(passes) << part * kLanes;
        }
        return passed;
    }

private:
    Ints shift_, limit_;
    Floats scale_;
};

class StencilTest {
public:
    StencilTest(const DepthStencilState& state, bool backFacing)
        : state_(state), face_(backFacing && state.twoSidedStencil ? state.counterClockwiseStencil : state.stencil) {}

    std::uint32_t Passing(const std::uint8_t* stored) const {
        const Bytes mask = Splat(state_.stencilMask);
        const Bytes reference = Splat(state_.referenceStencil) & mask, value = hn::Load(kBytes, stored) & mask;
        const std::uint32_t less = BitsOf(kBytes, reference < value), equal = BitsOf(kBytes, reference == value);
        switch (face_.function) {
            case CompareFunction::Never: return 0;
            case CompareFunction::Less: return less;
            case CompareFunction::LessEqual: return less | equal;
            case CompareFunction::Equal: return equal;
            case CompareFunction::GreaterEqual: return ~less;
            case CompareFunction::Greater: return ~(less | equal);
            case CompareFunction::NotEqual: return ~equal;
            default: return ~0U;
        }
    }

    /// Each set of samples lies within the one before.
    void Update(std::uint8_t* stored, std::uint32_t covered, std::uint32_t passedStencil,
                std::uint32_t passedDepth) const {
        const Bytes old = hn::Load(kBytes, stored);
        Bytes value = Operate(face_.fail, covered & ~passedStencil, old);
        value = Operate(face_.depthFail, passedStencil & ~passedDepth, value);
        value = Operate(face_.pass, passedDepth, value);
        hn::Store(old ^ ((old ^ value) & Splat(state_.stencilWriteMask)), kBytes, stored);
    }

private:
    static constexpr hn::Full128<std::uint8_t> kBytes{};
    using Bytes = hn::Vec<hn::Full128<std::uint8_t>>;

    static Bytes Splat(int value) { return hn::Set(kBytes, std::uint8_t(value)); }

    Bytes Operate(StencilOperation operation, std::uint32_t samples, Bytes value) const {
        Bytes result;
        switch (operation) {
            case StencilOperation::Zero: result = Splat(0); break;
            case StencilOperation::Replace: result = Splat(state_.referenceStencil); break;
            case StencilOperation::Increment: result = value + Splat(1); break;
            case StencilOperation::Decrement: result = value - Splat(1); break;
            case StencilOperation::IncrementSaturation: result = hn::SaturatedAdd(value, Splat(1)); break;
            case StencilOperation::DecrementSaturation: result = hn::SaturatedSub(value, Splat(1)); break;
            case StencilOperation::Invert: result = hn::Not(value); break;
            default: return value;
        }
        const std::uint8_t bits[8] = {std::uint8_t(samples), std::uint8_t(samples >> 8)};
        return hn::IfThenElse(hn::LoadMaskBits(kBytes, bits), result, value);
    }

    const DepthStencilState& state_;
    const StencilFace& face_;
};

/// Both tests, with their writes. Returns the samples of `covered` that pass.
inline std::uint32_t TestSamples(const Pipeline& pipeline, const DepthTest& depthTest, bool backFacing,
                                 const BlockFloats& depth, std::uint32_t covered, float* storedDepth,
                                 std::uint8_t* storedStencil) {
    const StencilTest stencil(pipeline.state->depthStencil, backFacing);
    const std::uint32_t passedStencil = pipeline.testsStencil ? covered & stencil.Passing(storedStencil) : covered;
    const std::uint32_t passed =
        pipeline.testsDepth ? depthTest.Apply(depth, passedStencil, storedDepth, pipeline.writesDepth) : passedStencil;
    if (pipeline.testsStencil) stencil.Update(storedStencil, covered, passedStencil, passed);
    return passed;
}

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
