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

/// The lanes of a block's `part` whose bits are set.
HWY_INLINE hn::Mask<hn::ScalableTag<std::int32_t>> LanesOf(Ints bits, int part) {
    alignas(64) static constexpr std::int32_t kBits[kBlockPixels] = {
        0x1, 0x2, 0x4, 0x8, 0x10, 0x20, 0x40, 0x80, 0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
    return hn::TestBit(bits, hn::Load(kInts, kBits + part * kLanes));
}

class DepthTest {
public:
    HWY_INLINE DepthTest(DepthComparison comparison, float scale)
        : shift_(hn::Set(kInts, comparison.shift)),
          limit_(hn::Set(kInts, comparison.limit)),
          scale_(hn::Set(kFloats, scale)) {}

    /// Returns the samples of `covered` that pass. `depth` is already scaled.
    HWY_INLINE std::uint32_t Apply(const BlockFloats& depth, std::uint32_t covered, float* stored, bool write) const {
        const Ints bits = hn::Set(kInts, std::int32_t(covered));
        std::uint32_t passed = 0;
        HWY_UNROLL(4)
        for (int part = 0; part < kBlockVectors; ++part) {
            // Floats that are not negative have the order of their bits.
            const Floats incoming = hn::Round(hn::Min(hn::Max(depth.parts[part], hn::Zero(kFloats)), scale_));
            const Floats old = hn::Load(kFloats, stored + part * kLanes);
            const auto passes =
                hn::And(hn::BitCast(kInts, incoming) + shift_ - hn::BitCast(kInts, old) < limit_, LanesOf(bits, part));
            if (write)
                hn::Store(hn::IfThenElse(hn::RebindMask(kFloats, passes), incoming, old), kFloats,
                          stored + part * kLanes);
            passed |= BitsOf(kInts, passes) << part * kLanes;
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
