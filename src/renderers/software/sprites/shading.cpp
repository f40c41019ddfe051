// The general path: runs a part's pixels through the draw's fragment kernel, sampler and blender.
#include <algorithm>
#include <cstring>

#include "renderers/software/sprites/footprint.hpp"
#include "renderers/software/sprites/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/sprites/shading.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/sprites/fragments-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
namespace {

using shader::kBatchLanes;
using shader::Row;

// The rows of the stock sprite vertex shader's outputs.
constexpr int kUvRow = 0, kColorRow = 4, kBoundsRow = 8;
constexpr int kBatchVectors = kBatchLanes / kLanes;
constexpr int kMostPixelBytes = 16;

void FillRow(Row& row, float value) {
    for (int i = 0; i < kBatchLanes; i += kLanes) hn::Store(hn::Set(kFloats, value), kFloats, row.lanes + i);
}

/// The stock shader clamps its coordinates before it samples, and would need quads to find their slopes. This gives the
/// sampler the sprite's own, and tells the kernel that none are wanted.
struct SteadySlopes : shader::CpuSampler {
    const Sampler* sampler;
    const Row* inputs;

    static void Sample(const CpuSampler& base, const shader::SampleRequest& given) {
        const auto& self = static_cast<const SteadySlopes&>(base);
        shader::SampleRequest request = given;
        for (int i = 0; i < 2; ++i) {
            request.slopeX[i] = self.inputs[shader::kSlopeXRow + kUvRow + i].lanes;
            request.slopeY[i] = self.inputs[shader::kSlopeYRow + kUvRow + i].lanes;
        }
        self.sampler->sample(*self.sampler, request);
    }
};

class Shader {
public:
    Shader(const Scene& scene, const Tile& tile, const Part& part, const Surface& surface, ShadingRows& rows)
        : tile_(tile),
          surface_(surface),
          mapping_(*part.sprite->mapping),
          material_(scene.materials[part.sprite->MaterialIndex()]),
          pipeline_(*material_.pipeline),
          info_(pipeline_.kernel->Info()),
          sampler_(material_.texture, *material_.sampler, scene.level),
          bindings_(pipeline_.bindings) {
        rows.inputs.resize(shader::kInputRows);
        rows.outputs.resize(shader::kOutputRows);
        if (int(rows.scratch.size()) < info_.scratchRows) rows.scratch.resize(info_.scratchRows);
        inputs_ = rows.inputs.data();
        batch_ = {0, inputs_, rows.outputs.data(), rows.scratch.data()};

        sampler_.roundsToBytes = pipeline_.stock;
        steady_ = {{SteadySlopes::Sample, false}, &sampler_, inputs_};
        std::copy_n(bindings_.samplers, pipeline_.samplerCount, samplers_.begin());
        if (pipeline_.spriteSampler >= 0)
            samplers_[pipeline_.spriteSampler] = pipeline_.clampsToSource && sampler_.usesSlopes
                                                     ? static_cast<const shader::CpuSampler*>(&steady_)
                                                     : &sampler_;
        bindings_.samplers = samplers_.data();
        FillSteadyInputs(std::bit_cast<Color>(part.sprite->tint));
    }

    void Shade(const Fragments& list) {
        const Mapper map(mapping_);
        for (int first = 0; first < list.count; first += kBatchVectors) {
            const int count = std::min(kBatchVectors, list.count - first);
            float *u = inputs_[kUvRow].lanes, *v = inputs_[kUvRow + 1].lanes;
            for (int i = 0; i < count; ++i) {
                const Coordinates at = map(list, first + i);
                hn::Store(at.u, kFloats, u + i * kLanes);
                hn::Store(at.v, kFloats, v + i * kLanes);
            }
            if (info_.readsFragCoord) FillPositions(list.offset + first, count);
            batch_.count = count * kLanes;
            pipeline_.kernel->Run(bindings_, batch_);
            if (surface_.pixelBytes == 4) Blend<4>(list.offset + first, list.remaining + first, count);
            else Blend<0>(list.offset + first, list.remaining + first, count);
        }
    }

private:
    void FillSteadyInputs(Color tint) {
        const Vector4 color = tint.ToVector(), bounds{mapping_.low, mapping_.high};
        for (int i = 0; i < 4; ++i) {
            if (info_.inputs >> (kColorRow + i) & 1) FillRow(inputs_[kColorRow + i], color[i]);
            if (info_.inputs >> (kBoundsRow + i) & 1) FillRow(inputs_[kBoundsRow + i], bounds[i]);
        }
        for (int i = 0; i < 2 && (sampler_.usesSlopes || pipeline_.samplerCount > 1 || pipeline_.spriteSampler < 0);
             ++i) {
            FillRow(inputs_[shader::kSlopeXRow + kUvRow + i], mapping_.perX[i]);
            FillRow(inputs_[shader::kSlopeYRow + kUvRow + i], mapping_.perY[i]);
        }
        if (info_.readsFragCoord) {
            FillRow(inputs_[shader::kFragCoordRow + 2], WindowDepth(mapping_, pipeline_.state->viewport));
            FillRow(inputs_[shader::kFragCoordRow + 3], 1);
        }
        if (info_.readsFrontFacing)
            std::memset(&inputs_[shader::kFrontFacingRow], mapping_.clockwise ? 0xFF : 0, sizeof(Row));
    }

    void FillPositions(const std::int32_t* offsets, int count) {
        for (int i = 0; i < count; ++i) {
            const int x = tile_.x + offsets[i] % kTileStride, y = tile_.y + offsets[i] / kTileStride;
            hn::Store(hn::Add(CountFrom(x), hn::Set(kFloats, 0.5f)), kFloats,
                      inputs_[shader::kFragCoordRow].lanes + i * kLanes);
            hn::Store(hn::Set(kFloats, float(y) + 0.5f), kFloats,
                      inputs_[shader::kFragCoordRow + 1].lanes + i * kLanes);
        }
    }

    /// The blender works on adjacent pixels, so they are brought together and then put back. `kPixelBytes` is 0 if it
    /// is not known when compiling.
    template <int kPixelBytes>
    void Blend(const std::int32_t* offsets, const std::int32_t* remaining, int count) {
        const std::size_t pixelBytes = kPixelBytes ? kPixelBytes : surface_.pixelBytes,
                          vectorBytes = kLanes * pixelBytes;
        const Surface surface = surface_;
        const auto place = [&](int i) {
            const auto offset = unsigned(offsets[i]);
            return surface.pixels + offset / kTileStride * surface.stride + offset % kTileStride * pixelBytes;
        };
        const auto copy = [&](std::byte* to, const std::byte* from, int i) HWY_ATTR {
            if (remaining[i] < kLanes) std::memcpy(to, from, remaining[i] * pixelBytes);
            else if (kPixelBytes != 4) std::memcpy(to, from, vectorBytes);
            else
                hn::StoreU(hn::LoadU(kBytes, reinterpret_cast<const std::uint8_t*>(from)), kBytes,
                           reinterpret_cast<std::uint8_t*>(to));
        };
        if (info_.discards || pipeline_.blender.ReadsDestination())
            for (int i = 0; i < count; ++i) copy(pixels_ + i * vectorBytes, place(i), i);
        if (info_.discards) std::memcpy(before_, pixels_, count * vectorBytes);
        pipeline_.blender.Apply(batch_.outputs, pixels_, count * kLanes);
        if (info_.discards) RestoreDiscarded(count * kLanes);
        for (int i = 0; i < count; ++i) copy(place(i), pixels_ + i * vectorBytes, i);
    }

    void RestoreDiscarded(int lanes) {
        const float* discarded = batch_.outputs[shader::kDiscardRow].lanes;
        const int pixelBytes = surface_.pixelBytes;
        for (int i = 0; pixelBytes == 4 && i < lanes; i += kLanes) {
            auto *now = reinterpret_cast<std::uint32_t*>(pixels_) + i,
                 *old = reinterpret_cast<std::uint32_t*>(before_) + i;
            const Words mask = hn::BitCast(kWords, hn::Load(kFloats, discarded + i));
            hn::Store(hn::IfVecThenElse(mask, hn::Load(kWords, old), hn::Load(kWords, now)), kWords, now);
        }
        for (int i = 0; pixelBytes != 4 && i < lanes; ++i)
            if (std::bit_cast<std::uint32_t>(discarded[i]) != 0)
                std::memcpy(pixels_ + i * pixelBytes, before_ + i * pixelBytes, pixelBytes);
    }

    alignas(64) std::byte pixels_[kBatchLanes * kMostPixelBytes], before_[kBatchLanes * kMostPixelBytes];
    const Tile& tile_;
    const Surface& surface_;
    const Mapping& mapping_;
    const Material& material_;
    const Pipeline& pipeline_;
    const shader::KernelInfo& info_;
    Sampler sampler_;
    SteadySlopes steady_;
    std::array<const shader::CpuSampler*, shader::kTextureSlots + shader::kVertexTextureSlots> samplers_;
    shader::Bindings bindings_;
    Row* inputs_;
    shader::Batch batch_;
};

}  // namespace

void ShadePart(const Scene& scene, const Tile& tile, const Part& part, const Surface& surface, ShadingRows& rows) {
    Shader shader(scene, tile, part, surface, rows);
    ForEachList(part, tile, kTileStride, [&](const Fragments& list) HWY_ATTR { shader.Shade(list); });
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software::sprites {

ShadeFunction PickShader(simd::Level level) { return TESSERA_SIMD_PICK(level, ShadePart); }

}  // namespace tessera::software::sprites
#endif
