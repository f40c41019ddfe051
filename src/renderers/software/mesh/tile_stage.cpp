#include "renderers/software/mesh/tile_stage.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/mesh/tile_stage.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "renderers/software/mesh/block_walk-inl.hpp"
#include "renderers/software/mesh/fragment_batch-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {
namespace {

/// For each set of a block's rows, their pixels.
constexpr std::uint16_t kPixelsOfRows[16] = {0x0000, 0x000F, 0x00F0, 0x00FF, 0x0F00, 0x0F0F, 0x0FF0, 0x0FFF,
                                             0xF000, 0xF00F, 0xF0F0, 0xF0FF, 0xFF00, 0xFF0F, 0xFFF0, 0xFFFF};
/// A primitive is small if it spans at most this many blocks each way.
constexpr int kSmallSide = 4;
/// For each width less one, what to add to the PatchPlace of a small primitive's first block to list them all.
alignas(64) constexpr auto kBlockSteps = [] {
    std::array<std::array<std::int32_t, std::size_t{kSmallSide} * kSmallSide>, kSmallSide> steps{};
    for (int width = 1; width <= kSmallSide; ++width)
        for (int i = 0; i < width * kSmallSide; ++i)
            steps[width - 1][i] =
                std::bit_cast<std::int32_t>(PatchPlace{0, std::uint8_t(i / width * kBlocksAcross + i % width), false});
    return steps;
}();

constexpr auto kNextBlock = std::bit_cast<std::int32_t>(PatchPlace{0, 1, false});

std::size_t BlockOf(std::int32_t place) { return std::uint32_t(place) >> 8 * offsetof(PatchPlace, block) & 255; }

std::uint64_t BitsBetween(int first, int last) {
    return (~std::uint64_t{0} << first) & (~std::uint64_t{0} >> (63 - last));
}

/// Rasterises with depth and stencil at once, but only notes the patches that pass. They are shaded later, after those
/// that a later opaque patch covers have been dropped.
template <int kSamples>
class TileRasterizer {
public:
    TileRasterizer(TileState& tile, FragmentBatch& batch) : tile_(tile), batch_(batch) {}

    void Run(std::span<const Chunk> chunks) {
        patchCount_ = 0;
        smallCount_ = 0;
        someHide_ = false;
        pipeline_ = nullptr;
        passed_ = 0;
        coarse_.Forget();
        // Other cores wrote most of this, so each step asks early for what the next will read.
        lists_.clear();
        for (const Chunk& chunk : chunks) {
            const std::span listed = chunk.Listed(tile_.area.x >> kTileShift, tile_.area.y >> kTileShift);
            if (listed.empty()) continue;
            lists_.push_back({&chunk, listed});
            for (std::size_t i = 0; i < listed.size(); i += 2) hwy::Prefetch(&chunk.primitives[listed[i]]);
        }
        int queued = 0;
        for (const auto& [chunk, listed] : lists_) {
            const float* const vertices = chunk->vertices.Data();
            const Primitive* const primitives = chunk->primitives.Data();
            const FragmentShading* const shadings = chunk->shadings.data();
            for (const std::uint16_t number : listed) {
                const Primitive primitive = primitives[number];
                tile_.primitives[queued] = {
                    {vertices + primitive.corners[0], vertices + primitive.corners[1], vertices + primitive.corners[2]},
                    shadings + primitive.shading};
                tile_.flags[queued] = std::uint8_t(primitive.flags);
                if (++queued == TileState::kMostPrimitives) DrawQueued(std::exchange(queued, 0));
            }
        }
        DrawQueued(queued);
        ReportPassed();
    }

private:
    static constexpr int kMostPatches = 4096;
    /// A shader that discards hides nothing until it has run, so it runs soon.
    static constexpr int kMostLatePatches = 128;

    void DrawQueued(int queued) {
        for (int spare = queued; spare % kSetupGroup != 0; ++spare) {
            tile_.primitives[spare] = tile_.primitives[0];
            tile_.flags[spare] = 0;
        }
        for (drawn_ = 0; drawn_ < queued; drawn_ += kSetupGroup) {
            for (int next = drawn_ + kSetupGroup; next < std::min(queued, drawn_ + 2 * kSetupGroup); ++next)
                for (const float* corner : tile_.primitives[next].corners) hwy::Prefetch(corner);
            DrawGroup(std::min(kSetupGroup, queued - drawn_));
        }
        Shade();
    }

    void DrawGroup(int count) {
        SetUpGroup(tile_, drawn_, count, shapes_);
        Planes& planes = tile_.planes[drawn_ / kSetupGroup];
        for (int lane = 0; lane < count;) {
            const auto pipelineAt = [&](int at) { return tile_.primitives[drawn_ + at].shading->pipeline; };
            const Pipeline* pipeline = pipelineAt(lane);
            if (pipeline != pipeline_) Bind(*pipeline);
            int end = pipelineAt(count - 1) == pipeline ? count : lane + 1;
            while (end < count && pipelineAt(end) == pipeline) ++end;
            for (int each = lane; pipeline->biased && each < end; ++each)
                ApplyDepthBias(pipeline->state->rasterizer, tile_.DepthScale(), each, planes);
            for (int each = lane; kSamples > 1 && each < end; ++each) PlaceSamples(planes, each);

            const SmallBlocks small = FindSmallBlocks();
            while ((lane = ListSmall(small, lane, end)) < end) DrawLarge(lane++);
        }
        DrawSmall();
    }

    HWY_INLINE void DrawLarge(int lane) {
        const Bounds pixels =
            Bounds{shapes_.left[lane], shapes_.top[lane], shapes_.right[lane], shapes_.bottom[lane]}.Cut(clip_);
        const Bounds blocks{pixels.left >> 2, pixels.top >> 2, pixels.right >> 2, pixels.bottom >> 2};
        DrawSmall();
        if (plain_ && !(tile_.flags[drawn_ + lane] & Primitive::kLine)) Walk<true>(drawn_ + lane, pixels, blocks);
        else Walk<false>(drawn_ + lane, pixels, blocks);
    }

    HWY_NOINLINE void Bind(const Pipeline& pipeline) {
        DrawSmall();
        // Tests that are still to come must not be overtaken.
        if (pipeline_ && pipeline_->testsLate &&
            !(pipeline.testsLate && pipeline.state == pipeline_->state &&
              pipeline.rejectsEarly == pipeline_->rejectsEarly))
            Shade();
        ReportPassed();
        pipeline_ = &pipeline;
        patchLimit_ = pipeline.testsLate ? kMostLatePatches : kMostPatches - kTileBlocks - 1;
        const Rect& clip = pipeline.state->clip;
        clip_ = Bounds::Of({clip.x - tile_.area.x, clip.y - tile_.area.y, clip.width, clip.height})
                    .Cut({0, 0, kTileSide - 1, kTileSide - 1});
        const bool wholeBlocks = (clip_.left | clip_.top | (clip_.right + 1) | (clip_.bottom + 1)) % kBlockSide == 0;
        const bool everySample = kSamples == 1 || std::countr_one(pipeline.state->blend.multiSampleMask) >= kSamples;
        someHide_ |= pipeline.hides;
        plain_ = wholeBlocks && everySample && !pipeline.testsStencil && !pipeline.occlusion;
        testsDepth_ = pipeline.testsLate ? pipeline.rejectsEarly : pipeline.testsDepth;
        writesDepth_ = pipeline.writesDepth && !pipeline.testsLate;
        if (pipeline.writesDepth && !pipeline.passesNearer) coarse_.Forget();
        if (pipeline.testsDepth) depth_ = tile_.targets->depth->Depth(tile_.index);
        if (pipeline.testsStencil) stencil_ = tile_.targets->depth->Stencil(tile_.index);
    }

    void ReportPassed() {
        if (passed_ > 0 && pipeline_->occlusion) *pipeline_->occlusion += passed_;
        passed_ = 0;
    }

    /// What the loops over a plain primitive's blocks keep in registers. It has no stencil test, query or sample mask,
    /// and only its edges bound it within a block.
    struct PlainTest {
        DepthTest depthTest;
        float* stored;
        bool testsDepth, writesDepth;
        std::uint32_t shaded;
        Patch<kSamples>* patch;

        /// `place` is the bits of a PatchPlace, which are stored in one move.
        HWY_INLINE void Add(std::int32_t place, const BlockValues& centres, const SampleSteps* steps) {
            std::memcpy(static_cast<PatchPlace*>(patch), &place, sizeof place);
            std::uint32_t pixels = 0;
            for (int sample = 0; sample < kSamples; ++sample) {
                const BlockValues values = kSamples > 1 ? centres.At(steps[sample]) : centres;
                float* const storedDepth = stored + sample * kTilePixels + BlockOf(place) * kBlockPixels;
                const std::uint32_t mask =
                    testsDepth ? depthTest.Apply(values.depth, values.Outside(), storedDepth, writesDepth)
                               : Inside(values.Outside());
                patch->masks[sample] = std::uint16_t(mask);
                pixels |= mask;
            }
            patch += (pixels & shaded) != 0;
        }
    };

    HWY_INLINE PlainTest BeginPatches() {
        if (patchCount_ > patchLimit_) Shade();
        return {{pipeline_->depthComparison, tile_.DepthScale()},
                depth_,
                testsDepth_,
                writesDepth_,
                pipeline_->needsShading ? 0xFFFFU : 0,
                &patches_[patchCount_]};
    }

    /// For each primitive of the group.
    struct alignas(64) SmallBlocks {
        /// The bits of the first block's PatchPlace.
        GroupInts first;
        /// Less one.
        GroupInts width;
        /// 0 if it is clipped away, and negative if it is not small and plain.
        GroupInts count;
    };

    HWY_INLINE SmallBlocks FindSmallBlocks() const {
        SmallBlocks small;
        const auto all = [](int value) HWY_ATTR { return hn::Set(kInts, value); };
        for (int at = 0; at < kSetupGroup; at += kLanes) {
            const auto load = [&](const GroupInts& field) HWY_ATTR { return hn::Load(kInts, field.data() + at); };
            const Ints left = hn::Max(load(shapes_.left), all(clip_.left)),
                       top = hn::Max(load(shapes_.top), all(clip_.top));
            const Ints right = hn::Min(load(shapes_.right), all(clip_.right));
            const Ints bottom = hn::Min(load(shapes_.bottom), all(clip_.bottom));
            const Ints column = hn::ShiftRight<2>(left), row = hn::ShiftRight<2>(top);
            const Ints width = hn::ShiftRight<2>(right) - column, height = hn::ShiftRight<2>(bottom) - row;
            const Ints flags =
                hn::PromoteTo(kInts, hn::LoadU(hn::Rebind<std::uint8_t, decltype(kInts)>(), &tile_.flags[drawn_ + at]));
            const auto listed = hn::And(hn::Max(width, height) < all(plain_ ? kSmallSide : 0),
                                        (flags & all(Primitive::kLine | Primitive::kLarge)) == all(0));
            const Ints count = hn::IfThenElse(listed, (width + all(1)) * (height + all(1)), all(-1));
            const PatchPlace origin{std::uint16_t(drawn_ + at), 0, pipeline_->hides};
            const Ints first = hn::Iota(kInts, std::bit_cast<std::int32_t>(origin)) +
                               (row * all(kBlocksAcross) + column) * all(kNextBlock);
            hn::Store(first, kInts, small.first.data() + at);
            hn::Store(width & all(kSmallSide - 1), kInts, small.width.data() + at);
            hn::Store(hn::IfThenZeroElse(hn::Or(left > right, top > bottom), count), kInts, small.count.data() + at);
        }
        return small;
    }

    /// The blocks of small primitives are listed and then drawn in one flat loop, since a loop for each primitive would
    /// cost more in missed branches than in work. Returns the first lane that is not small, or `end`.
    HWY_INLINE int ListSmall(const SmallBlocks& small, int lane, int end) {
        std::int32_t* listed = small_.data() + smallCount_;
        for (; lane < end && small.count[lane] >= 0; listed += small.count[lane++]) {
            const auto& steps = kBlockSteps[small.width[lane]];
            for (std::size_t i = 0; i < steps.size(); i += kLanes)
                hn::StoreU(hn::Load(kInts, &steps[i]) + hn::Set(kInts, small.first[lane]), kInts, listed + i);
        }
        smallCount_ = listed - small_.data();
        return lane;
    }

    HWY_INLINE void DrawSmall() {
        if (smallCount_ > 0) DrawListed();
    }

    /// Coverage first, then depth where anything is covered. One loop for both would wait on its own long chains.
    HWY_NOINLINE HWY_FLATTEN void DrawListed() {
        PlainTest test = BeginPatches();
        Patch<kSamples>* covered = test.patch;
        for (const std::int32_t listed : std::span(small_.data(), std::exchange(smallCount_, 0))) {
            const std::size_t lane = listed % unsigned{kSetupGroup};
            const BlockValues centres = LoneBlock(shapes_, lane, BlockOf(listed));
            std::array<std::uint16_t, kSamples> masks;
            std::uint16_t pixels = 0;
            for (int sample = 0; sample < kSamples; ++sample)
                pixels |= masks[sample] =
                    Inside((kSamples > 1 ? centres.At(sampleSteps_[lane][sample]) : centres).Outside());
            std::memcpy(static_cast<PatchPlace*>(covered), &listed, sizeof listed);
            covered->masks = masks;
            covered += pixels != 0;
        }
        if (!test.testsDepth) {
            if (test.shaded) patchCount_ = int(covered - patches_.data());
            return;
        }
        const Planes& planes = tile_.planes[drawn_ / kSetupGroup];
        for (const Patch<kSamples>* next = test.patch; next != covered; ++next) {
            std::int32_t place;
            std::memcpy(&place, static_cast<const PatchPlace*>(next), sizeof place);
            const std::size_t lane = place % unsigned{kSetupGroup};
            const BlockFloats centres = RowDepth(planes, lane, BlockOf(place)).Take();
            std::array masks = next->masks;
            std::uint16_t pixels = 0;
            for (int sample = 0; sample < kSamples; ++sample)
                pixels |= masks[sample] = test.depthTest.Apply(
                    kSamples > 1 ? Offset(centres, sampleSteps_[lane][sample].depth) : centres, masks[sample],
                    test.stored + sample * kTilePixels + BlockOf(place) * kBlockPixels, test.writesDepth);
            std::memcpy(static_cast<PatchPlace*>(test.patch), &place, sizeof place);
            test.patch->masks = masks;
            test.patch += (pixels & test.shaded) != 0;
        }
        patchCount_ = int(test.patch - patches_.data());
    }

    template <bool kPlain>
    HWY_NOINLINE HWY_FLATTEN void Walk(int primitive, const Bounds& pixels, const Bounds& blocks) {
        PlainTest test = BeginPatches();
        const int lane = primitive % kSetupGroup;
        const Planes& planes = tile_.planes[primitive / kSetupGroup];
        std::array<std::uint32_t, kBlocksAcross> touched;
        if (kPlain || blocks.right - blocks.left >= 2) {
            const bool rejects = kPlain && testsDepth_ && pipeline_->passesNearer;
            coarse_.FindTouched(shapes_, planes, lane, blocks, SampleReach(kSamples), tile_.DepthScale(), rejects,
                                writesDepth_, touched.data());
        } else {
            touched.fill(std::uint32_t(BitsBetween(blocks.left, blocks.right)));
        }

        const std::uint64_t columns = BitsBetween(pixels.left, pixels.right),
                            rows = BitsBetween(pixels.top, pixels.bottom);
        const EdgeValues a = EdgeValues::From([&](int k) HWY_ATTR { return hn::Set(kInts, shapes_.a[k][lane]); });
        const EdgeValues b = EdgeValues::From([&](int k) HWY_ATTR { return hn::Set(kInts, shapes_.b[k][lane]); });
        const EdgeValues across = EdgeValues::From([&](int k) HWY_ATTR { return hn::ShiftLeft<2>(a.edges[k]); });
        const EdgeValues down =
            EdgeValues::From([&](int k) HWY_ATTR { return hn::ShiftLeft<hwy::FloorLog2(kRowsPerVector)>(b.edges[k]); });
        const bool hides = pipeline_->hides;
        for (int row = blocks.top; row <= blocks.bottom; ++row) {
            if (!touched[row]) continue;
            const int first = std::countr_zero(touched[row]), last = 31 - std::countl_zero(touched[row]);
            const Ints x = hn::Load(kInts, kColumnOf.data()) + hn::Set(kInts, first * kBlockSide);
            const Ints y = hn::Load(kInts, kRowOf.data()) + hn::Set(kInts, row * kBlockSide);
            EdgeValues values = EdgeValues::From(
                [&](int k) HWY_ATTR { return a.edges[k] * x + b.edges[k] * y + hn::Set(kInts, shapes_.c[k][lane]); });
            RowDepth depth(planes, lane, row * kBlocksAcross + first);
            const std::uint32_t inRows = kPixelsOfRows[rows >> row * kBlockSide & 15];
            auto place = std::bit_cast<std::int32_t>(
                PatchPlace{std::uint16_t(primitive), std::uint8_t(row * kBlocksAcross + first), hides});
            for (int column = first; column <= last; ++column, values = values + across, place += kNextBlock) {
                const BlockValues centres(values, down, depth.Take());
                if constexpr (kPlain) {
                    test.Add(place, centres, sampleSteps_[lane].data());
                } else {
                    const std::uint32_t inBounds = inRows & std::uint32_t(columns >> column * kBlockSide & 15) * 0x1111;
                    *test.patch = {std::bit_cast<PatchPlace>(place), {}};
                    const std::uint32_t passed = TestPatch(*test.patch, centres, inBounds, test.depthTest);
                    test.patch += (passed & test.shaded) != 0;
                }
            }
        }
        patchCount_ = int(test.patch - patches_.data());
    }

    void PlaceSamples(const Planes& planes, int lane) {
        for (int sample = 0; sample < kSamples; ++sample) {
            const auto& offset = pipeline_->sampleOffsets[sample];
            SampleSteps& steps = sampleSteps_[lane][sample];
            for (int k = 0; k < 3; ++k)
                steps.edges[k] = ((shapes_.fraction[k][lane] >> 4) + shapes_.a[k][lane] * offset[0] +
                                  shapes_.b[k][lane] * offset[1]) >>
                                 4;
            steps.depth = planes.SampleDepthOffset(lane, offset);
        }
    }

    /// Fills in the patch's masks, and returns its pixels.
    HWY_INLINE std::uint32_t TestPatch(Patch<kSamples>& patch, const BlockValues& centres, std::uint32_t inBounds,
                                       const DepthTest& depthTest) {
        const Pipeline& pipeline = *pipeline_;
        HWY_UNROLL(1)
        for (int sample = 0; sample < kSamples; ++sample) {
            if (kSamples > 1 && !(pipeline.state->blend.multiSampleMask >> sample & 1)) continue;
            const BlockValues values =
                kSamples > 1 ? centres.At(sampleSteps_[patch.primitive % kSetupGroup][sample]) : centres;
            std::uint32_t mask = Inside(values.Outside()) & inBounds;
            const int stored = sample * kTilePixels + patch.block * kBlockPixels;
            if (pipeline.testsStencil && !pipeline.testsLate)
                mask = TestSamples(pipeline, depthTest, tile_.flags[patch.primitive] & Primitive::kBackFacing,
                                   values.depth, mask, testsDepth_ ? depth_ + stored : nullptr, stencil_ + stored);
            else if (testsDepth_) mask = depthTest.Apply(values.depth, mask, depth_ + stored, writesDepth_);
            if (!pipeline.testsLate) passed_ += std::popcount(mask);
            patch.masks[sample] = std::uint16_t(mask);
        }
        return patch.Pixels();
    }

    HWY_NOINLINE void Shade() {
        const std::span patches(patches_.data(), std::exchange(patchCount_, 0));
        if (!patches.empty()) batch_.Draw<kSamples>(someHide_ ? DropHidden(patches) : patches);
    }

    /// Walks back through the patches, cutting from each what later ones hide. Returns those that are left.
    static std::span<Patch<kSamples>> DropHidden(std::span<Patch<kSamples>> patches) {
        std::array<std::array<std::uint16_t, kSamples>, kTileBlocks> hidden{};
        Patch<kSamples>* const end = patches.data() + patches.size();
        Patch<kSamples>* kept = end;
        for (std::size_t i = patches.size(); i-- > 0;) {
            // The masks of up to four samples are one word.
            using Word = std::conditional_t<kSamples == 1, std::uint16_t,
                                            std::conditional_t<kSamples == 2, std::uint32_t, std::uint64_t>>;
            using Words = std::array<Word, (kSamples + 3) / 4>;
            const PatchPlace place = patches[i];
            auto masks = std::bit_cast<Words>(patches[i].masks), covered = std::bit_cast<Words>(hidden[place.block]);
            Word visible = 0;
            for (std::size_t word = 0; word < masks.size(); ++word) {
                visible |= masks[word] &= ~covered[word];
                covered[word] |= masks[word] & -Word(place.hides);
            }
            std::memcpy(&hidden[place.block], &covered, sizeof covered);
            static_cast<PatchPlace&>(kept[-1]) = place;
            std::memcpy(&kept[-1].masks, &masks, sizeof masks);
            kept -= visible != 0;
        }
        return {kept, end};
    }

    TileState& tile_;
    FragmentBatch& batch_;
    struct List {
        const Chunk* chunk;
        std::span<const std::uint16_t> listed;
    };
    std::vector<List> lists_;
    /// How many of the tile's queued primitives have been rasterised.
    int drawn_ = 0;
    Shapes shapes_{};
    CoarseDepth coarse_;
    /// The bits of PatchPlaces.
    std::array<std::int32_t, kTileBlocks> small_;
    std::size_t smallCount_ = 0;
    std::array<std::array<SampleSteps, kSamples>, kSetupGroup> sampleSteps_;

    const Pipeline* pipeline_ = nullptr;
    /// The last two are what happens before shading.
    bool plain_ = false, testsDepth_ = false, writesDepth_ = false;
    Bounds clip_{};
    float* depth_ = nullptr;
    std::uint8_t* stencil_ = nullptr;
    std::uint64_t passed_ = 0;

    bool someHide_ = false;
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
