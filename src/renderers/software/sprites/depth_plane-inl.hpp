// The depth test for stock sprites, which have one depth each and discard nothing.
#if defined(TESSERA_SPRITES_DEPTH_PLANE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_DEPTH_PLANE_INL
#undef TESSERA_SPRITES_DEPTH_PLANE_INL
#else
#define TESSERA_SPRITES_DEPTH_PLANE_INL
#endif

#include <cstring>

#include "renderers/software/depth_buffer.hpp"
#include "renderers/software/sprites/fragments-inl.hpp"
#include "renderers/software/sprites/stages.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {

/// A tile's depths, row by row like its pixels. A part is painted whole, and the pixels that failed are then put back,
/// so the kernels need know nothing of depth.
class DepthPlane {
public:
    DepthPlane(DepthBuffer& buffer, const Tile& tile, Canvas& canvas) : buffer_(buffer), tile_(tile), canvas_(canvas) {
        canvas.depths.resize(kTileStride * kTileHeight);
        canvas.spared.resize(std::size_t(kTileWidth) * kTileHeight);
        canvas.sparedMasks.resize(canvas.spared.size());
        canvas.sparedOffsets.resize(canvas.spared.size() / kLanes);
        ForEachBlockRow([](float* stored, float* own) { std::memcpy(own, stored, kBlockSide * sizeof(float)); });
    }

    void WriteBack() {
        if (written_)
            ForEachBlockRow([](float* stored, float* own) { std::memcpy(stored, own, kBlockSide * sizeof(float)); });
    }

    /// Tests and writes the part's depths. False if no pixel passes.
    bool Test(const Part& part, const frame::RenderState& state) {
        const Mapping& mapping = *part.sprite->mapping;
        const float scale = buffer_.Scale();
        const float unrounded = WindowDepth(mapping, state.viewport) * scale + state.rasterizer.depthBias * scale;
        const Floats depth = hn::Round(hn::Set(kFloats, unrounded > 0 ? std::min(unrounded, scale) : 0));
        const auto [ifLess, ifEqual, ifGreater] = PassingOrders(state.depthStencil.depthFunction);
        const bool writes = state.depthStencil.depthWriteEnable;
        written_ |= writes;

        const Area area = AreaFromAnchor(part, tile_);
        alignas(64) std::int32_t lefts[kTileHeight], rights[kTileHeight];
        FindSpans(mapping.outline, area, lefts, rights);
        float* depths = canvas_.depths.data();
        std::uint32_t *spared = canvas_.spared.data(), *masks = canvas_.sparedMasks.data();
        std::int32_t* offsets = canvas_.sparedOffsets.data();
        int count = 0;
        Words anyPassed = hn::Zero(kWords);
        for (int row = 0; row < area.Height(); ++row) {
            const int start = (part.top + row) * kTileStride + part.left - area.left;
            for (int offset = start + lefts[row], end = start + rights[row]; offset < end; offset += kLanes) {
                const Floats old = hn::LoadU(kFloats, depths + offset);
                const Floats order =
                    hn::IfThenElse(hn::Lt(depth, old), ifLess, hn::IfThenElse(hn::Gt(depth, old), ifGreater, ifEqual));
                const Words inside = hn::VecFromMask(kWords, FirstLanes(end - offset));
                const Words passed = hn::And(hn::BitCast(kWords, order), inside), failed = hn::Xor(passed, inside);
                if (writes)
                    hn::StoreU(hn::IfVecThenElse(hn::BitCast(kFloats, passed), depth, old), kFloats, depths + offset);
                anyPassed = hn::Or(anyPassed, passed);
                // Kept only if the count moves on.
                hn::StoreU(hn::LoadU(kWords, canvas_.pixels.data() + offset), kWords, spared + count * kLanes);
                hn::StoreU(failed, kWords, masks + count * kLanes);
                offsets[count] = offset;
                count += !hn::AllFalse(kWords, hn::MaskFromVec(failed));
            }
        }
        sparedCount_ = count;
        return !hn::AllFalse(kWords, hn::MaskFromVec(anyPassed));
    }

    /// Puts back the pixels that failed the last test.
    void Restore() {
        const std::uint32_t *spared = canvas_.spared.data(), *masks = canvas_.sparedMasks.data();
        const std::int32_t* offsets = canvas_.sparedOffsets.data();
        for (int i = 0, count = sparedCount_; i < count; ++i) {
            std::uint32_t* pixels = canvas_.pixels.data() + offsets[i];
            hn::StoreU(hn::IfVecThenElse(hn::LoadU(kWords, masks + i * kLanes), hn::LoadU(kWords, spared + i * kLanes),
                                         hn::LoadU(kWords, pixels)),
                       kWords, pixels);
        }
    }

private:
    /// All bits are set for each order, of a new depth to a stored one, that passes.
    struct Orders {
        Floats less, equal, greater;
    };

    static HWY_INLINE Orders PassingOrders(CompareFunction function) {
        // In the order of CompareFunction; bits 0, 1 and 2 stand for less, equal and greater.
        constexpr int kOrders[] = {0b111, 0b000, 0b001, 0b011, 0b010, 0b110, 0b100, 0b101};
        const auto mask = [&](int bit) HWY_ATTR {
            return hn::BitCast(kFloats, hn::Set(kInts, -(kOrders[int(function)] >> bit & 1)));
        };
        return {mask(0), mask(1), mask(2)};
    }

    template <class Copy>
    HWY_INLINE void ForEachBlockRow(Copy copy) {
        for (int left = 0; left < tile_.width; left += kTileSide) {
            float* stored =
                buffer_.Depth(tile_.y / kTileSide * buffer_.Grid().Columns() + (tile_.x + left) / kTileSide);
            for (int y = 0; y < kTileHeight; ++y) {
                const int row = tile_.y % kTileSide + y;
                float* blocks =
                    stored + row / kBlockSide * kBlocksAcross * kBlockPixels + row % kBlockSide * kBlockSide;
                float* own = canvas_.depths.data() + y * kTileStride + left;
                for (int block = 0; block < kBlocksAcross; ++block)
                    copy(blocks + block * kBlockPixels, own + block * kBlockSide);
            }
        }
    }

    DepthBuffer& buffer_;
    const Tile& tile_;
    Canvas& canvas_;
    int sparedCount_ = 0;
    bool written_ = false;
};

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
