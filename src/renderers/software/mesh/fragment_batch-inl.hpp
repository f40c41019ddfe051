// Packs the visible pixels of many primitives into full vectors, shades them, and stores the result.
#if defined(TESSERA_SOFTWARE_FRAGMENT_BATCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SOFTWARE_FRAGMENT_BATCH_INL
#undef TESSERA_SOFTWARE_FRAGMENT_BATCH_INL
#else
#define TESSERA_SOFTWARE_FRAGMENT_BATCH_INL
#endif

#include <hwy/highway.h>

#include <cstring>
#include <span>

#include "renderers/software/mesh/interpolation-inl.hpp"
#include "renderers/software/mesh/pixel_store-inl.hpp"
#include "renderers/software/mesh/sample_tests-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {

/// For each mask of a block's upper half, the pixels that it holds, as `y * kTileSide + x`.
alignas(16) inline constexpr auto kPixelsOfHalf = [] {
    std::array<std::array<std::uint16_t, 8>, 256> table{};
    for (std::size_t mask = 0; mask < table.size(); ++mask)
        for (int i = 0; const int bit : kSetBits[mask])
            table[mask][i++] = std::uint16_t(bit / kBlockSide * kTileSide + bit % kBlockSide);
    return table;
}();

/// The same for the first pixel of each block, in both halves of a word.
inline constexpr auto kFirstPixels = [] {
    std::array<std::uint32_t, kTileBlocks> table{};
    for (int block = 0; block < kTileBlocks; ++block)
        table[block] = (block / kBlocksAcross * kTileSide + block % kBlocksAcross) * kBlockSide * 0x10001;
    return table;
}();

class FragmentBatch {
public:
    explicit FragmentBatch(const TileState& tile) : tile_(tile) {}

    /// Draws the patches in order.
    template <int kSamples>
    void Draw(std::span<const Patch<kSamples>> patches) {
        int shadingEnd = 0;
        for (std::size_t next = 0; next < patches.size();) {
            if (patches[next].primitive >= shadingEnd) {
                shadingEnd = patches[next].primitive;
                shading_ = tile_.primitives[shadingEnd].shading;
                pipeline_ = shading_->pipeline;
                while (shadingEnd <= patches.back().primitive && tile_.primitives[shadingEnd].shading == shading_)
                    ++shadingEnd;
            }
            next += pipeline_->needsQuads ? Pack<kSamples, true>(patches.subspan(next), shadingEnd)
                                          : Pack<kSamples, false>(patches.subspan(next), shadingEnd);
            Shade();
            if (pipeline_->testsLate) TestLate();
            for (int target = 0; target < tile_.targets->colorCount; ++target)
                if (pipeline_->blenders[target]) Store(target);
        }
    }

private:
    static constexpr int kCapacity = shader::kBatchLanes;

    /// Takes as many patches as make one batch, of the primitives before `primitiveEnd`.
    template <int kSamples, bool kQuads>
    HWY_NOINLINE std::size_t Pack(std::span<const Patch<kSamples>> patches, std::uint32_t primitiveEnd) {
        const bool ordered = pipeline_->ordered;
        if (ordered) queued_.fill(0);
        // The late stencil test takes one facing at a time.
        const bool facingMatters = pipeline_->testsLate && pipeline_->testsStencil;
        backFacing_ = tile_.flags[patches[0].primitive] & Primitive::kBackFacing;
        std::size_t count = 0, runCount = 0;
        std::uint32_t previous = ~0U, someSamples = 0;
        const Patch<kSamples>* next = patches.data();
        for (const Patch<kSamples>* end = next + patches.size(); next != end; ++next) {
            const Patch<kSamples> patch = *next;
            const std::uint32_t primitive = patch.primitive, pixels = patch.Pixels();
            const std::size_t after = count + (kQuads ? 4 * std::popcount(QuadsOf(pixels)) : std::popcount(pixels));
            if (primitive >= primitiveEnd) break;
            if (after > kCapacity - kLanes) [[unlikely]] {
                // A run is interpolated in whole vectors, which must end within their rows.
                const std::size_t runStart = primitive != previous ? count : runs_[runCount - 1].first;
                if (runStart + (after - runStart + kLanes - 1) / kLanes * kLanes > kCapacity) break;
            }
            if (ordered) {
                if (queued_[patch.block] & pixels) break;
                if (facingMatters && bool(tile_.flags[primitive] & Primitive::kBackFacing) != backFacing_) break;
                queued_[patch.block] |= pixels;
            }
            runs_[runCount].primitive = std::uint16_t(primitive);
            runs_[runCount].first = std::uint16_t(count);
            runCount += primitive != previous;
            previous = primitive;
            if constexpr (kQuads) PackQuads(patch, count);
            else PackPixels(patch, pixels, count);
            if constexpr (kSamples > 1)
                for (const std::uint32_t mask : patch.masks) someSamples |= mask ^ pixels;
            count = after;
        }
        const std::size_t taken = next - patches.data();
        runs_[runCount].first = std::uint16_t(count);
        runCount_ = int(runCount);
        lanes_.count = int(count);
        lanes_.whole = !kQuads && !pipeline_->testsLate && !someSamples;
        lanes_.wholeBlocks = count == taken * kBlockPixels;
        if (kSamples == 1 && !kQuads && pipeline_->testsLate) lanes_.coverage.fill(1);
        std::fill_n(&lanes_.pixels[count], shader::kLaneGroup, 0);
        std::fill_n(&lanes_.coverage[count], shader::kLaneGroup, 0);
        return taken;
    }

    /// The top left pixel of each quad that holds any.
    static std::uint32_t QuadsOf(std::uint32_t pixels) {
        pixels |= pixels >> 1;
        return (pixels | pixels >> kBlockSide) & 0x0505;
    }

    template <int kSamples>
    static std::uint8_t SamplesAt(const Patch<kSamples>& patch, int bit) {
        int samples = 0;
        for (int sample = 0; sample < kSamples; ++sample) samples |= (patch.masks[sample] >> bit & 1) << sample;
        return std::uint8_t(samples);
    }

    template <int kSamples>
    HWY_INLINE void PackPixels(const Patch<kSamples>& patch, std::uint32_t pixels, std::size_t at) {
        const hn::Full128<std::uint16_t> words;
        const auto upper = hn::BitCast(words, hn::Set(hn::Full128<std::uint32_t>(), kFirstPixels[patch.block]));
        const auto lower = upper + hn::Set(words, 2 * kTileSide);
        hn::StoreU(hn::Load(words, kPixelsOfHalf[pixels & 255].data()) + upper, words, &lanes_.pixels[at]);
        hn::StoreU(hn::Load(words, kPixelsOfHalf[pixels >> 8].data()) + lower, words,
                   &lanes_.pixels[at + std::popcount(pixels & 255)]);
        if constexpr (kSamples > 1) {
            // The same compaction, applied to a byte of samples for each pixel.
            auto samples = hn::Zero(kSixteen);
            for (int sample = 0; sample < kSamples; ++sample) {
                const std::uint8_t bits[8] = {std::uint8_t(patch.masks[sample]),
                                              std::uint8_t(patch.masks[sample] >> 8)};
                samples = samples | hn::IfThenElseZero(hn::LoadMaskBits(kSixteen, bits),
                                                       hn::Set(kSixteen, std::uint8_t(1 << sample)));
            }
            const auto compact = [&](std::uint32_t mask, std::uint8_t firstBit, std::size_t lane) HWY_ATTR {
                const auto bits = hn::LoadU(kEight, kSetBits[mask].data()) + hn::Set(kEight, firstBit);
                hn::StoreU(hn::TableLookupBytes(samples, bits), kEight, &lanes_.coverage[lane]);
            };
            compact(pixels & 255, 0, at);
            compact(pixels >> 8, 8, at + std::popcount(pixels & 255));
        }
    }

    template <int kSamples>
    void PackQuads(const Patch<kSamples>& patch, std::size_t at) {
        for (std::uint32_t quads = QuadsOf(patch.Pixels()); quads; quads &= quads - 1, at += 4) {
            const int corner = std::countr_zero(quads);
            const int first =
                std::uint16_t(kFirstPixels[patch.block]) + corner / kBlockSide * kTileSide + corner % kBlockSide;
            for (int i = 0; i < 4; ++i) {
                lanes_.pixels[at + i] = std::uint16_t(first + i / 2 * kTileSide + i % 2);
                lanes_.coverage[at + i] = SamplesAt(patch, corner + i / 2 * kBlockSide + i % 2);
            }
        }
    }

    void Shade() {
        const shader::CpuKernel& kernel = *pipeline_->program->fragment;
        const shader::KernelInfo& info = kernel.Info();
        const Interpolator interpolator{
            tile_, *pipeline_, {runs_.data(), std::size_t(runCount_)}, lanes_.pixels.data(), inputs_.data()};
        interpolator.FillVaryings();
        if (info.readsFragCoord) interpolator.FillFragCoord();
        if (info.readsFrontFacing) interpolator.FillFrontFacing();
        kernel.Run(shading_->bindings,
                   {lanes_.count, inputs_.data(), outputs_.data(), scratch_.Reset(info.scratchRows)});
    }

    /// Leaves in `lanes_.coverage` the samples that the shader kept and that pass the tests.
    void TestLate() {
        const shader::KernelInfo& info = pipeline_->program->fragment->Info();
        if (info.discards) {
            const hn::Rebind<std::uint8_t, decltype(kInts)> bytes;
            for (int at = 0; at < lanes_.count; at += kLanes) {
                const Ints discarded = hn::BitCast(kInts, hn::Load(kFloats, outputs_[shader::kDiscardRow].lanes + at));
                hn::StoreU(hn::AndNot(hn::DemoteTo(bytes, discarded & hn::Set(kInts, 255)),
                                      hn::LoadU(bytes, &lanes_.coverage[at])),
                           bytes, &lanes_.coverage[at]);
            }
        }
        const float scale = tile_.DepthScale();
        const Interpolator interpolator{
            tile_, *pipeline_, {runs_.data(), std::size_t(runCount_)}, lanes_.pixels.data(), inputs_.data()};
        shader::Row depth;
        for (int at = 0; info.writesDepth && at < lanes_.count; at += kLanes)
            hn::Store(hn::Load(kFloats, outputs_[shader::kFragDepthRow].lanes + at) * hn::Set(kFloats, scale), kFloats,
                      depth.lanes + at);

        std::uint64_t passed = 0;
        for (int sample = 0; sample < tile_.targets->samples; ++sample) {
            if (!info.writesDepth) interpolator.FillDepth(sample, depth.lanes);
            passed += TestSampleLate(sample, depth);
        }
        if (pipeline_->occlusion) *pipeline_->occlusion += passed;
    }

    /// Gathers what is stored for the lanes, so that sixteen of them can be tested as if they were a block.
    int TestSampleLate(int sample, const shader::Row& depth) {
        DepthBuffer* buffer = tile_.targets->depth;
        float* const storedDepth = pipeline_->testsDepth ? buffer->Depth(tile_.index) + sample * kTilePixels : nullptr;
        std::uint8_t* const storedStencil =
            pipeline_->testsStencil ? buffer->Stencil(tile_.index) + sample * kTilePixels : nullptr;
        const int count = lanes_.count;
        alignas(64) std::uint16_t places[kCapacity];
        const hn::CappedTag<std::uint16_t, shader::kLaneGroup> words;
        for (int at = 0; at < count; at += int(hn::Lanes(words))) {
            // From the bits yyyyYYxxxxXX of a pixel to yyyyxxxxYYXX.
            const auto pixel = hn::Load(words, &lanes_.pixels[at]);
            const auto field = [&](std::uint16_t mask) HWY_ATTR { return pixel & hn::Set(words, mask); };
            hn::Store(field(0xF03) | hn::ShiftLeft<2>(field(0x03C)) | hn::ShiftRight<4>(field(0x0C0)), words,
                      places + at);
        }
        const LaneList covered = LanesWith(lanes_.coverage.data(), count, 1 << sample);
        alignas(64) float depths[kCapacity] = {};
        alignas(64) std::uint8_t stencils[kCapacity] = {};
        if (storedDepth)
            for (const std::size_t lane : covered) depths[lane] = storedDepth[places[lane]];
        if (storedStencil)
            for (const std::size_t lane : covered) stencils[lane] = storedStencil[places[lane]];

        const DepthTest depthTest(pipeline_->depthComparison, tile_.DepthScale());
        const auto sampleBit = hn::Set(kSixteen, std::uint8_t(1 << sample));
        int total = 0;
        for (int at = 0; at < count; at += kBlockPixels) {
            const auto coverage = hn::Load(kSixteen, &lanes_.coverage[at]);
            BlockFloats incoming;
            for (int part = 0; part < kBlockVectors; ++part)
                incoming.parts[part] = hn::Load(kFloats, depth.lanes + at + part * kLanes);
            const std::uint32_t passed =
                TestSamples(*pipeline_, depthTest, backFacing_, incoming,
                            BitsOf(kSixteen, hn::TestBit(coverage, sampleBit)), depths + at, stencils + at);
            const std::uint8_t failed[8] = {std::uint8_t(~passed), std::uint8_t(~passed >> 8)};
            hn::Store(hn::AndNot(hn::IfThenElseZero(hn::LoadMaskBits(kSixteen, failed), sampleBit), coverage), kSixteen,
                      &lanes_.coverage[at]);
            total += std::popcount(passed);
        }

        if (pipeline_->writesDepth)
            for (const std::size_t lane : covered) storedDepth[places[lane]] = depths[lane];
        if (storedStencil)
            for (const std::size_t lane : covered) storedStencil[places[lane]] = stencils[lane];
        return total;
    }

    void Store(int target) {
        WithPixelBytes(tile_.targets->colors[target].pixelBytes, [&](auto bytes) HWY_ATTR {
            PixelStore<bytes>(tile_, target, *pipeline_->blenders[target], lanes_, &outputs_[4 * target]).Run();
        });
    }

    const TileState& tile_;
    const FragmentShading* shading_ = nullptr;
    const Pipeline* pipeline_ = nullptr;
    bool backFacing_ = false;
    int runCount_ = 0;
    std::array<Run, kCapacity + 1> runs_{};
    BatchPixels lanes_;
    /// For each block, the pixels that the batch already holds.
    std::array<std::uint16_t, kTileBlocks> queued_{};
    Scratch<shader::Row> scratch_;
    std::array<shader::Row, shader::kInputRows> inputs_{};
    std::array<shader::Row, shader::kOutputRows> outputs_{};
};

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
