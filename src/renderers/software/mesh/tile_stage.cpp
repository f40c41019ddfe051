#include "renderers/software/mesh/tile_stage.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/mesh/tile_stage.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/mesh/fragment_batch-inl.hpp"
#include "renderers/software/mesh/primitive_setup-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {
namespace {

alignas(64) constexpr std::int32_t kColumnOf[kBlockPixels] = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
alignas(64) constexpr std::int32_t kRowOf[kBlockPixels] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
/// For each set of a block's rows, their pixels.
constexpr std::uint16_t kPixelsOfRows[16] = {0x0000, 0x000F, 0x00F0, 0x00FF, 0x0F00, 0x0F0F, 0x0FF0, 0x0FFF,
                                             0xF000, 0xF00F, 0xF0F0, 0xF0FF, 0xFF00, 0xFF0F, 0xFFF0, 0xFFFF};
constexpr int kRowsPerVector = kLanes / kBlockSide;

std::uint64_t BitsBetween(int first, int last) {
    return (~std::uint64_t{0} << first) & (~std::uint64_t{0} >> (63 - last));
}

HWY_INLINE std::uint32_t SignBits(Ints value) { return BitsOf(kInts, hn::MaskFromVec(hn::BroadcastSignBit(value))); }

/// Three edge functions over the first vector of a block.
struct EdgeValues {
    Ints edges[3];

    /// The pixels of the block that are inside all three. `down` is their change from one vector to the next.
    HWY_INLINE std::uint32_t Covered(const EdgeValues& down) const {
        EdgeValues values = *this;
        std::uint32_t outside = 0;
        HWY_UNROLL(4)
        for (int part = 0; part < kBlockVectors; ++part) {
            outside |= SignBits(hn::Or3(values.edges[0], values.edges[1], values.edges[2])) << part * kLanes;
            values = values + down;
        }
        return ~outside;
    }

    HWY_INLINE EdgeValues operator+(const EdgeValues& other) const {
        return {{edges[0] + other.edges[0], edges[1] + other.edges[1], edges[2] + other.edges[2]}};
    }

    template <class Make>
    static HWY_INLINE EdgeValues From(const Make& make) {
        return {{make(0), make(1), make(2)}};
    }
};

/// Finds, for a row of blocks at once, which of them a large primitive can touch.
class BlockRowTest {
public:
    HWY_INLINE BlockRowTest(const Shapes& shapes, int lane, bool multisampled) : shapes_(shapes), lane_(lane) {
        for (int k = 0; k < 3; ++k) {
            const int a = shapes.a[k][lane], b = shapes.b[k][lane];
            const int reach = multisampled ? (std::abs(a) + std::abs(b)) / 2 + 1 : 0;
            const int best = shapes.c[k][lane] + (kBlockSide - 1) * (std::max(a, 0) + std::max(b, 0)) + reach;
            top_.edges[k] = hn::Iota(kInts, 0) * hn::Set(kInts, kBlockSide * a) + hn::Set(kInts, best);
            along_.edges[k] = hn::Set(kInts, std::int32_t(std::uint32_t(a) * kBlockSide * kLanes));
        }
    }

    HWY_INLINE std::uint32_t Touched(int row) const {
        return (top_ + EdgeValues::From(
                           [&](int k) HWY_ATTR { return hn::Set(kInts, shapes_.b[k][lane_] * kBlockSide * row); }))
            .Covered(along_);
    }

private:
    const Shapes& shapes_;
    int lane_;
    EdgeValues top_, along_;
};

/// Rasterises with depth and stencil at once, but only notes the patches that pass. They are shaded later, after those
/// that a later opaque patch covers have been dropped.
template <int kSamples>
class TileRasterizer {
public:
    TileRasterizer(TileState& tile, FragmentBatch& batch) : tile_(tile), batch_(batch) {}

    void Run(std::span<const Chunk> chunks) {
        queued_ = drawn_ = patchCount_ = 0;
        pipeline_ = nullptr;
        passed_ = 0;
        for (const Chunk& chunk : chunks) {
            const float* vertices = chunk.vertices.Data();
            for (const std::uint16_t listed : chunk.Listed(tile_.area.x >> kTileShift, tile_.area.y >> kTileShift)) {
                const Primitive& primitive = chunk.primitives[listed];
                tile_.primitives[queued_] = {
                    {vertices + primitive.corners[0], vertices + primitive.corners[1], vertices + primitive.corners[2]},
                    &chunk.shadings[primitive.shading]};
                tile_.flags[queued_] = std::uint8_t(primitive.flags);
                if (++queued_ % kSetupGroup == 0) DrawGroup();
            }
        }
        if (queued_ > drawn_) DrawGroup();
        Shade();
        ReportPassed();
    }

private:
    static constexpr int kMostPatches = 4096;
    /// A shader that discards hides nothing until it has run, so it runs soon.
    static constexpr int kMostLatePatches = 128;

    void DrawGroup() {
        const int count = queued_ - drawn_;
        for (int spare = queued_; spare < drawn_ + kSetupGroup; ++spare) {
            tile_.primitives[spare] = tile_.primitives[drawn_];
            tile_.flags[spare] = 0;
        }
        SetUpGroup(tile_, drawn_, count, shapes_);
        for (int lane = 0; lane < count; ++lane) {
            const Pipeline* pipeline = tile_.primitives[drawn_ + lane].shading->pipeline;
            if (pipeline != pipeline_) Bind(*pipeline);
            if (patchCount_ > patchLimit_) Shade();
            if (plain_) Rasterize<true>(drawn_ + lane, lane);
            else Rasterize<false>(drawn_ + lane, lane);
        }
        drawn_ = queued_;
        if (queued_ == TileState::kMostPrimitives) {
            Shade();
            queued_ = drawn_ = 0;
        }
    }

    void Bind(const Pipeline& pipeline) {
        // Tests that are still to come must not be overtaken.
        if (pipeline_ && pipeline_->testsLate &&
            !(pipeline.testsLate && pipeline.state == pipeline_->state &&
              pipeline.rejectsEarly == pipeline_->rejectsEarly))
            Shade();
        ReportPassed();
        pipeline_ = &pipeline;
        patchLimit_ = pipeline.testsLate ? kMostLatePatches : kMostPatches - kTileBlocks - 1;
        plain_ = kSamples == 1 && pipeline.writesDepth && !pipeline.testsStencil && !pipeline.testsLate &&
                 !pipeline.biased && !pipeline.occlusion;
        const Rect& clip = pipeline.state->clip;
        clip_ = Bounds::Of({clip.x - tile_.area.x, clip.y - tile_.area.y, clip.width, clip.height})
                    .Cut({0, 0, kTileSide - 1, kTileSide - 1});
        if (pipeline.testsDepth) depth_ = tile_.targets->depth->Depth(tile_.index);
        if (pipeline.testsStencil) stencil_ = tile_.targets->depth->Stencil(tile_.index);
    }

    void ReportPassed() {
        if (passed_ > 0 && pipeline_->occlusion) *pipeline_->occlusion += passed_;
        passed_ = 0;
    }

    /// A plain primitive has one sample, and tests and writes depth and nothing else.
    template <bool kPlain>
    HWY_INLINE void Rasterize(int primitive, int lane) {
        const Bounds box =
            Bounds{shapes_.left[lane], shapes_.top[lane], shapes_.right[lane], shapes_.bottom[lane]}.Cut(clip_);
        if (box.IsEmpty()) return;
        const Pipeline& pipeline = *pipeline_;
        Planes& planes = tile_.planes[primitive / kSetupGroup];
        if (!kPlain && pipeline.biased) ApplyDepthBias(pipeline.state->rasterizer, tile_.DepthScale(), lane, planes);
        if constexpr (kSamples > 1) PlaceSamples(planes, lane);

        const DepthTest depthTest(pipeline.depthComparison, tile_.DepthScale());
        const std::uint64_t columns = BitsBetween(box.left, box.right), rows = BitsBetween(box.top, box.bottom);
        const EdgeValues a = EdgeValues::From([&](int k) HWY_ATTR { return hn::Set(kInts, shapes_.a[k][lane]); });
        const EdgeValues b = EdgeValues::From([&](int k) HWY_ATTR { return hn::Set(kInts, shapes_.b[k][lane]); });
        const EdgeValues across = EdgeValues::From([&](int k) HWY_ATTR { return hn::ShiftLeft<2>(a.edges[k]); });
        const EdgeValues down =
            EdgeValues::From([&](int k) HWY_ATTR { return hn::ShiftLeft<hwy::FloorLog2(kRowsPerVector)>(b.edges[k]); });
        Patch<kSamples>* patch = &patches_[patchCount_];
        const bool hides = pipeline.hides;
        const std::uint32_t shaded = pipeline.needsShading ? ~0U : 0;
        float* const storedDepth = depth_;

        const auto drawRow = [&](int row, int firstColumn, int lastColumn) HWY_ATTR {
            const Ints x = hn::Load(kInts, kColumnOf) + hn::Set(kInts, firstColumn * kBlockSide);
            const Ints y = hn::Load(kInts, kRowOf) + hn::Set(kInts, row * kBlockSide);
            EdgeValues values = EdgeValues::From(
                [&](int k) HWY_ATTR { return a.edges[k] * x + b.edges[k] * y + hn::Set(kInts, shapes_.c[k][lane]); });
            Floats fromOriginX = hn::ConvertTo(kFloats, x) - hn::Set(kFloats, planes.originX[lane]);
            const Floats fromOriginY = hn::ConvertTo(kFloats, y) - hn::Set(kFloats, planes.originY[lane]);
            const Floats depthX = hn::Set(kFloats, planes.depthX[lane]);
            BlockFloats rowDepth;
            HWY_UNROLL(4)
            for (int part = 0; part < kBlockVectors; ++part)
                rowDepth.parts[part] = hn::Set(kFloats, planes.depth[lane]) +
                                       hn::Set(kFloats, planes.depthY[lane]) *
                                           (fromOriginY + hn::Set(kFloats, float(part * kRowsPerVector)));
            const std::uint32_t inRows = kPixelsOfRows[rows >> row * kBlockSide & 15];

            for (int column = firstColumn; column <= lastColumn; ++column) {
                const std::uint32_t inBox = inRows & std::uint32_t(columns >> column * kBlockSide & 15) * 0x1111;
                const int block = row * kBlocksAcross + column;
                BlockFloats depth;
                HWY_UNROLL(4)
                for (int part = 0; part < kBlockVectors; ++part)
                    depth.parts[part] = rowDepth.parts[part] + depthX * fromOriginX;
                *patch = {std::uint16_t(primitive), std::uint8_t(block), hides, {}};
                std::uint32_t passed = 0;
                if constexpr (kPlain) {
                    passed =
                        depthTest.Apply(depth, values.Covered(down) & inBox, storedDepth + block * kBlockPixels, true);
                    patch->masks[0] = std::uint16_t(passed);
                } else {
                    passed = TestPatch(*patch, values, down, inBox, depth, depthTest);
                }
                patch += (passed & shaded) != 0;
                values = values + across;
                fromOriginX = fromOriginX + hn::Set(kFloats, kBlockSide);
            }
        };

        const Bounds blocks{box.left >> 2, box.top >> 2, box.right >> 2, box.bottom >> 2};
        const bool wide = blocks.right - blocks.left >= 3;
        if (wide) FindTouched(blocks, lane);
        for (int row = blocks.top; row <= blocks.bottom; ++row)
            drawRow(row, wide ? std::countr_zero(touched_[row]) : blocks.left,
                    wide ? 31 - std::countl_zero(touched_[row]) : blocks.right);
        patchCount_ = int(patch - patches_.data());
    }

    HWY_NOINLINE void FindTouched(const Bounds& blocks, int lane) {
        const BlockRowTest test(shapes_, lane, kSamples > 1);
        const auto columns = std::uint32_t(BitsBetween(blocks.left, blocks.right));
        for (int row = blocks.top; row <= blocks.bottom; ++row) touched_[row] = test.Touched(row) & columns;
    }

    void PlaceSamples(const Planes& planes, int lane) {
        for (int sample = 0; sample < kSamples; ++sample) {
            const auto& offset = pipeline_->sampleOffsets[sample];
            for (int k = 0; k < 3; ++k)
                sampleEdges_[sample][k] = ((shapes_.fraction[k][lane] >> 4) + shapes_.a[k][lane] * offset[0] +
                                           shapes_.b[k][lane] * offset[1]) >>
                                          4;
            sampleDepths_[sample] = planes.SampleDepthOffset(lane, offset);
        }
    }

    /// Fills in the patch's masks, and returns its pixels.
    HWY_INLINE std::uint32_t TestPatch(Patch<kSamples>& patch, const EdgeValues& values, const EdgeValues& down,
                                       std::uint32_t inBox, const BlockFloats& centreDepth,
                                       const DepthTest& depthTest) {
        const Pipeline& pipeline = *pipeline_;
        std::uint32_t pixels = 0;
        for (int sample = 0; sample < kSamples; ++sample) {
            EdgeValues atSample = values;
            BlockFloats depth = centreDepth;
            if constexpr (kSamples > 1) {
                if (!(pipeline.state->blend.multiSampleMask >> sample & 1)) continue;
                atSample =
                    values + EdgeValues::From([&](int k) HWY_ATTR { return hn::Set(kInts, sampleEdges_[sample][k]); });
                for (Floats& part : depth.parts) part = part + hn::Set(kFloats, sampleDepths_[sample]);
            }
            std::uint32_t mask = atSample.Covered(down) & inBox;
            const int stored = sample * kTilePixels + patch.block * kBlockPixels;
            if (pipeline.testsLate) {
                if (pipeline.rejectsEarly) mask = depthTest.Apply(depth, mask, depth_ + stored, false);
            } else {
                if (pipeline.testsStencil)
                    mask = TestSamples(pipeline, depthTest, tile_.flags[patch.primitive] & Primitive::kBackFacing,
                                       depth, mask, pipeline.testsDepth ? depth_ + stored : nullptr, stencil_ + stored);
                else if (pipeline.testsDepth)
                    mask = depthTest.Apply(depth, mask, depth_ + stored, pipeline.writesDepth);
                passed_ += std::popcount(mask);
            }
            patch.masks[sample] = std::uint16_t(mask);
            pixels |= mask;
        }
        return pixels;
    }

    /// Walks back through the patches, cutting from each what later ones hide, then shades what is left.
    void Shade() {
        if (patchCount_ == 0) return;
        std::array<std::array<std::uint16_t, kSamples>, kTileBlocks> hidden{};
        Patch<kSamples>*const end = &patches_[patchCount_], *kept = end;
        for (int i = patchCount_ - 1; i >= 0; --i) {
            const Patch<kSamples> patch = patches_[i];
            kept[-1] = patch;
            std::uint32_t pixels = 0;
            for (int sample = 0; sample < kSamples; ++sample) {
                std::uint16_t& covered = hidden[patch.block][sample];
                const std::uint16_t visible = patch.masks[sample] & ~covered;
                covered |= patch.masks[sample] & -int(patch.hides);
                kept[-1].masks[sample] = visible;
                pixels |= visible;
            }
            kept -= pixels != 0;
        }
        batch_.Draw<kSamples>({kept, end});
        patchCount_ = 0;
    }

    TileState& tile_;
    FragmentBatch& batch_;
    /// Of the tile's primitives: how many there are, and how many of them have been rasterised.
    int queued_ = 0, drawn_ = 0;
    Shapes shapes_{};
    /// For each row of blocks, the columns that the current primitive can touch.
    std::array<std::uint32_t, kBlocksAcross> touched_{};
    std::array<std::array<std::int32_t, 3>, kSamples> sampleEdges_{};
    std::array<float, kSamples> sampleDepths_{};

    const Pipeline* pipeline_ = nullptr;
    bool plain_ = false;
    Bounds clip_{};
    float* depth_ = nullptr;
    std::uint8_t* stencil_ = nullptr;
    std::uint64_t passed_ = 0;

    int patchCount_ = 0, patchLimit_ = 0;
    std::array<Patch<kSamples>, kMostPatches> patches_;
};

class SimdTileStage final : public TileStage {
public:
    void Run(const Targets& targets, std::span<const Chunk> chunks, int tile) override {
        tile_.targets = &targets;
        tile_.index = tile;
        tile_.area = targets.grid.AreaOf(tile);
        switch (targets.samples) {
            case 1: return single_.Run(chunks);
            case 2: return double_.Run(chunks);
            case 4: return quadruple_.Run(chunks);
            default: return octuple_.Run(chunks);
        }
    }

private:
    TileState tile_;
    FragmentBatch batch_{tile_};
    TileRasterizer<1> single_{tile_, batch_};
    TileRasterizer<2> double_{tile_, batch_};
    TileRasterizer<4> quadruple_{tile_, batch_};
    TileRasterizer<8> octuple_{tile_, batch_};
};

}  // namespace

std::unique_ptr<TileStage> MakeSimdTileStage() { return std::make_unique_for_overwrite<SimdTileStage>(); }

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software {

std::unique_ptr<TileStage> MakeTileStage(simd::Level level) { return TESSERA_SIMD_PICK(level, MakeSimdTileStage)(); }

}  // namespace tessera::software
#endif
