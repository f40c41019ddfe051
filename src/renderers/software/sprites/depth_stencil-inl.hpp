// The depth and stencil tests for sprites, which have one depth each.
#if defined(TESSERA_SPRITES_DEPTH_STENCIL_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_DEPTH_STENCIL_INL
#undef TESSERA_SPRITES_DEPTH_STENCIL_INL
#else
#define TESSERA_SPRITES_DEPTH_STENCIL_INL
#endif

#include <algorithm>

#include "renderers/software/depth_buffer.hpp"
#include "renderers/software/sprites/fragments-inl.hpp"
#include "renderers/software/sprites/test_planes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {

class Comparer {
public:
    HWY_INLINE explicit Comparer(Comparison comparison)
        : shift_(hn::Set(kInts, comparison.shift)), limit_(hn::Set(kInts, comparison.limit)) {}

    /// All bits are set in the lanes that pass.
    HWY_INLINE Words operator()(Ints incoming, Ints stored) const {
        return hn::BitCast(kWords, hn::VecFromMask(kInts, hn::Lt(hn::Sub(hn::Add(incoming, shift_), stored), limit_)));
    }

private:
    Ints shift_, limit_;
};

/// One state's tests, for sprites that face one way.
class PixelTests {
public:
    PixelTests(const frame::RenderState& state, bool clockwise, TestPlanes& planes)
        : state_(state),
          face_(state.depthStencil.twoSidedStencil && !clockwise ? state.depthStencil.counterClockwiseStencil
                                                                 : state.depthStencil.stencil),
          depths_(state.depthStencil.depthEnable ? planes.Depths() : nullptr),
          stencils_(state.depthStencil.stencilEnable ? planes.Stencils() : nullptr),
          scale_(planes.DepthScale()),
          writesDepth_(state.depthStencil.depthWriteEnable),
          writesStencil_(WritesStencil(state.depthStencil)),
          depthTest_(Comparison::For(state.depthStencil.depthFunction)),
          stencilTest_(Comparison::For(face_.function)) {}

    /// As the buffer holds it.
    HWY_INLINE float DepthOf(const Mapping& mapping) const {
        const float unrounded = WindowDepth(mapping, state_.viewport) * scale_ + state_.rasterizer.depthBias * scale_;
        return hn::GetLane(hn::Round(hn::Set(kFloats, unrounded > 0 ? std::min(unrounded, scale_) : 0)));
    }

    /// Tests and writes a vector of the tile's pixels, and returns those of `covered` that pass.
    HWY_INLINE Words Apply(int offset, Words covered, float depth) const {
        if (!stencils_) return TestDepth(offset, covered, depth);
        const hn::Rebind<std::uint8_t, decltype(kWords)> bytes;
        const Words old = hn::PromoteTo(kWords, hn::LoadU(bytes, stencils_ + offset));
        const Ints mask = hn::Set(kInts, state_.depthStencil.stencilMask & 0xFF);
        const Words stencilled = hn::And(covered, stencilTest_(hn::And(hn::BitCast(kInts, Reference()), mask),
                                                               hn::And(hn::BitCast(kInts, old), mask)));
        const Words passed = depths_ ? TestDepth(offset, stencilled, depth) : stencilled;
        if (!writesStencil_) return passed;

        Words value = Operate(face_.fail, hn::Xor(covered, stencilled), old);
        value = Operate(face_.depthFail, hn::Xor(stencilled, passed), value);
        value = Operate(face_.pass, passed, value);
        const Words changes = hn::And(hn::Xor(old, value), hn::Set(kWords, state_.depthStencil.stencilWriteMask));
        hn::StoreU(hn::TruncateTo(bytes, hn::Xor(old, changes)), bytes, stencils_ + offset);
        return passed;
    }

    /// Those of `covered` that pass the depth test. Nothing is written.
    HWY_INLINE Words InDepth(int offset, Words covered, float depth) const {
        // Floats that are not negative have the order of their bits.
        return hn::And(covered, depthTest_(hn::BitCast(kInts, hn::Set(kFloats, depth)),
                                           hn::BitCast(kInts, hn::LoadU(kFloats, depths_ + offset))));
    }

private:
    HWY_INLINE Words Reference() const { return hn::Set(kWords, state_.depthStencil.referenceStencil); }

    HWY_INLINE Words TestDepth(int offset, Words covered, float depth) const {
        const Floats incoming = hn::Set(kFloats, depth), old = hn::LoadU(kFloats, depths_ + offset);
        const Words passed = InDepth(offset, covered, depth);
        if (writesDepth_)
            hn::StoreU(hn::IfVecThenElse(hn::BitCast(kFloats, passed), incoming, old), kFloats, depths_ + offset);
        return passed;
    }

    /// Only the low byte of each lane counts.
    HWY_INLINE Words Operate(StencilOperation operation, Words lanes, Words value) const {
        const Words one = hn::Set(kWords, 1);
        Words result = hn::Zero(kWords);
        switch (operation) {
            case StencilOperation::Keep: return value;
            case StencilOperation::Zero: break;
            case StencilOperation::Replace: result = Reference(); break;
            case StencilOperation::Increment: result = hn::Add(value, one); break;
            case StencilOperation::Decrement: result = hn::Sub(value, one); break;
            case StencilOperation::IncrementSaturation: result = AddPixels(value, one); break;
            case StencilOperation::DecrementSaturation: result = hn::Not(AddPixels(hn::Not(value), one)); break;
            case StencilOperation::Invert: result = hn::Not(value); break;
        }
        return hn::IfVecThenElse(lanes, result, value);
    }

    const frame::RenderState& state_;
    const StencilFace& face_;
    float* depths_;
    std::uint8_t* stencils_;
    float scale_;
    bool writesDepth_, writesStencil_;
    Comparer depthTest_, stencilTest_;
};

/// Tests a part for the fused kernels, which need know nothing of that: `paint()` paints all of it, unless no pixel
/// passes, and the pixels that failed are then put back.
template <class Paint>
HWY_INLINE void PaintTested(const Part& part, const Tile& tile, const frame::RenderState& state, TestPlanes& planes,
                            std::uint32_t* pixels, Paint paint) {
    const PixelTests tests(state, part.sprite->mapping->clockwise, planes);
    const float depth = tests.DepthOf(*part.sprite->mapping);
    Spans spans;
    FindSpans(part, tile, spans);
    const auto [spared, masks, offsets] = planes.Spared();
    int count = 0;
    Words anyPassed = hn::Zero(kWords);
    for (int row = 0; row < part.Height(); ++row) {
        const int start = (part.top + row) * kTileStride + spans.toTile;
        for (int offset = start + spans.lefts[row], end = start + spans.rights[row]; offset < end; offset += kLanes) {
            const Words inside = hn::VecFromMask(kWords, FirstLanes(end - offset));
            const Words passed = tests.Apply(offset, inside, depth), failed = hn::Xor(passed, inside);
            anyPassed = hn::Or(anyPassed, passed);
            // Kept only if the count moves on.
            hn::StoreU(hn::LoadU(kWords, pixels + offset), kWords, spared + count * kLanes);
            hn::StoreU(failed, kWords, masks + count * kLanes);
            offsets[count] = offset;
            count += AnySet(failed);
        }
    }
    if (!AnySet(anyPassed)) return;

    paint();
    for (int i = 0; i < count; ++i)
        hn::StoreU(hn::IfVecThenElse(hn::LoadU(kWords, masks + i * kLanes), hn::LoadU(kWords, spared + i * kLanes),
                                     hn::LoadU(kWords, pixels + offsets[i])),
                   kWords, pixels + offsets[i]);
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
