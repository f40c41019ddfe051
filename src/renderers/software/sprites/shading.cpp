// The general path: runs parts' pixels through the draw's fragment kernel, sampler and blender.
//
// A batch is a list of vectors of pixels, from any number of sprites of one material. They are blended in order, so
// they may overlap.
#include <algorithm>
#include <bit>
#include <optional>
#include <ranges>

#include "renderers/software/sprites/footprint.hpp"
#include "renderers/software/sprites/stages.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/sprites/shading.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/sprites/depth_stencil-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
namespace {

using shader::kBatchLanes;
using shader::Row;

// The rows of the stock sprite vertex shader's outputs.
constexpr int kUvRow = 0, kColorRow = 4, kBoundsRow = 8;
constexpr int kBatchVectors = kBatchLanes / kLanes;

/// Takes each two vectors, of one row of pixels and of the row below, to two of whole 2 x 2 quads; or back again.
void SwapQuads(Row& row, int vectors) {
    const hn::ScalableTag<std::uint64_t> pairs;
    for (float *at = row.lanes, *end = at + vectors * kLanes; at < end; at += 2 * kLanes) {
        const auto upper = hn::BitCast(pairs, hn::Load(kFloats, at)),
                   lower = hn::BitCast(pairs, hn::Load(kFloats, at + kLanes));
        hn::Store(hn::BitCast(kFloats, hn::InterleaveLower(pairs, upper, lower)), kFloats, at);
        hn::Store(hn::BitCast(kFloats, hn::InterleaveUpper(pairs, upper, lower)), kFloats, at + kLanes);
    }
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
    Shader(const Scene& scene, const Tile& tile, const ShadingJob& job, ShadingRows& rows)
        : scene_(scene), tile_(tile), job_(job), rows_(rows) {
        rows.inputs.resize(shader::kInputRows);
        rows.outputs.resize(shader::kOutputRows);
        inputs_ = rows.inputs.data();
    }

    void Add(const Part& part) {
        const Material& material = scene_.materials[part.sprite->MaterialIndex()];
        const bool clockwise =
            part.sprite->mapping->clockwise || !material.pipeline->state->depthStencil.twoSidedStencil;
        if (&material != material_ || clockwise != clockwise_) {
            Flush();
            Bind(material, clockwise);
        }
        Spans own;
        if (!job_.spans) FindSpans(part, tile_, own);
        const Spans& spans = job_.spans ? *job_.spans : own;
        sprite_ = part.sprite;
        spriteStart_ = count_;
        steadyFills_ = false;
        const bool unusual = info_->readsFragCoord || part.sprite->mapping->projected;
        if (inQuads_ && (unusual || tests_)) AddQuads<Extras::Any>(part, spans);
        else if (inQuads_) AddQuads<Extras::None>(part, spans);
        else if (unusual || (tests_ && !rejects_)) AddRows<Extras::Any>(part, spans);
        else if (tests_) AddRows<Extras::Rejection>(part, spans);
        else AddRows<Extras::None>(part, spans);
        FillSteadyInputs();
    }

    HWY_NOINLINE void Flush() {
        if (count_ == 0) return;
        Row* outputs = rows_.outputs.data();
        if (inQuads_) {
            for (const int row : {kUvRow, kUvRow + 1}) SwapQuads(inputs_[row], count_);
            for (int i = 0; info_->readsFragCoord && i < 2; ++i) SwapQuads(inputs_[shader::kFragCoordRow + i], count_);
        }
        const Pipeline& pipeline = *material_->pipeline;
        pipeline.kernel->Run(bindings_, {count_ * kLanes, inputs_, outputs, rows_.scratch.data()});
        for (int channel = 0; inQuads_ && channel < 4; ++channel) SwapQuads(outputs[channel], count_);
        if (info_->discards) Discard(outputs[shader::kDiscardRow]);
        (job_.replaces ? *scene_.replacer : pipeline.blender)
            .Apply(outputs, job_.pixels, count_ * kLanes, {offsets_, masks_});
        count_ = spriteStart_ = 0;
    }

private:
    void Bind(const Material& material, bool clockwise) {
        const Pipeline& pipeline = *material.pipeline;
        material_ = &material;
        clockwise_ = clockwise;
        info_ = &pipeline.kernel->Info();
        if (int(rows_.scratch.size()) < info_->scratchRows) rows_.scratch.resize(info_->scratchRows);

        bindings_ = pipeline.bindings;
        std::copy_n(bindings_.samplers, pipeline.samplerCount, samplers_.begin());
        bindings_.samplers = samplers_.data();
        Sampler& sampler = sampler_.emplace(material.texture, *material.sampler, scene_.level);
        if (material.bordered) sampler.hasBorder = false;
        sampler.roundsToBytes = pipeline.stock;
        steady_ = {{SteadySlopes::Sample, false}, &sampler, inputs_};
        if (pipeline.spriteSampler >= 0)
            samplers_[pipeline.spriteSampler] = pipeline.clampsToSource && sampler.usesSlopes
                                                    ? static_cast<const shader::CpuSampler*>(&steady_)
                                                    : &sampler;
        needsSlopes_ = sampler.usesSlopes;
        inQuads_ = info_->needsQuads;
        for (int i = 0; i < pipeline.samplerCount; ++i) {
            needsSlopes_ |= samplers_[i]->usesSlopes;
            inQuads_ |= samplers_[i]->usesSlopes && info_->slopes[i].quads;
        }

        tests_.reset();
        if (job_.tests && IsTested(pipeline.state->depthStencil))
            tests_.emplace(*pipeline.state, clockwise, *job_.tests);
        rejects_ = info_->discards && FailureIsFinal(pipeline.state->depthStencil);
    }

    /// What a vector needs besides its coordinates. The loop for each of the first two has no other branches.
    enum class Extras { None, Rejection, Any };

    /// Writes vectors of one sprite's pixels into the batch.
    template <Extras kExtras>
    class Writer {
    public:
        HWY_INLINE Writer(Shader& shader, const Part& part, const Spans& spans)
            : shader_(shader),
              inputs_(shader.inputs_),
              mapping_(*part.sprite->mapping),
              toTile_(spans.toTile),
              stride_(shader.job_.stride),
              anchorRow_(mapping_.anchorY - shader.tile_.y),
              tests_(kExtras != Extras::None && shader.tests_ ? &*shader.tests_ : nullptr),
              depth_(tests_ ? tests_->DepthOf(mapping_) : 0),
              uPerX_(hn::Set(kFloats, mapping_.perX.x)),
              vPerX_(hn::Set(kFloats, mapping_.perX.y)) {}

        /// The coordinates of the anchor's column, in a row of the tile.
        HWY_INLINE Coordinates RowStart(int y) const {
            const Vector2 start = mapping_.origin + mapping_.perY * float(y - anchorRow_);
            return {hn::Set(kFloats, start.x), hn::Set(kFloats, start.y)};
        }

        /// `x` counts from the anchor, and `columns` from `x` on. False if no pixel of the vector needs shading.
        HWY_INLINE bool Write(int slot, int x, Floats columns, int y, Coordinates rowStart, Words covered) const {
            const int lane = slot * kLanes, offset = y * stride_ + x + toTile_;
            Coordinates at{hn::Add(rowStart.u, hn::Mul(uPerX_, columns)),
                           hn::Add(rowStart.v, hn::Mul(vPerX_, columns))};
            if (kExtras == Extras::Any && mapping_.projected) {
                const Divisor& divisor = mapping_.outline->divisor;
                at = Project(at, divisor, DivisorOfRow(divisor, y - anchorRow_), columns);
            }
            hn::Store(at.u, kFloats, inputs_[kUvRow].lanes + lane);
            hn::Store(at.v, kFloats, inputs_[kUvRow + 1].lanes + lane);
            if (kExtras == Extras::Any && shader_.info_->readsFragCoord) {
                hn::Store(hn::Add(columns, hn::Set(kFloats, float(mapping_.anchorX) + 0.5f)), kFloats,
                          inputs_[shader::kFragCoordRow].lanes + lane);
                hn::Store(hn::Set(kFloats, float(shader_.tile_.y + y) + 0.5f), kFloats,
                          inputs_[shader::kFragCoordRow + 1].lanes + lane);
            }
            if (kExtras == Extras::Rejection || (tests_ && shader_.rejects_))
                covered = tests_->InDepth(offset, covered, depth_);
            else if (tests_ && !shader_.info_->discards) covered = tests_->Apply(offset, covered, depth_);
            if (kExtras != Extras::None) shader_.depths_[slot] = depth_;
            shader_.offsets_[slot] = offset;
            hn::Store(covered, kWords, shader_.masks_ + lane);
            return kExtras == Extras::None || AnySet(covered);
        }

    private:
        Shader& shader_;
        Row* inputs_;
        const Mapping& mapping_;
        int toTile_, stride_, anchorRow_;
        const PixelTests* tests_;
        float depth_;
        Floats uPerX_, vPerX_;
    };

    HWY_INLINE void FlushIfFull(int& count) {
        if (count < kBatchVectors) return;
        count_ = count;
        FillSteadyInputs();
        Flush();
        count = 0;
    }

    template <Extras kExtras>
    HWY_NOINLINE void AddRows(const Part& part, const Spans& spans) {
        const Writer<kExtras> writer(*this, part, spans);
        int count = count_;
        for (int row = 0, top = part.top, height = part.Height(); row < height; ++row) {
            const Coordinates start = writer.RowStart(top + row);
            const Floats end = hn::ConvertTo(kFloats, hn::Set(kInts, spans.rights[row]));
            Floats columns = CountFrom(spans.lefts[row]);
            for (int x = spans.lefts[row], right = spans.rights[row]; x < right; x += kLanes) {
                const Words covered = hn::BitCast(kWords, hn::VecFromMask(kFloats, hn::Lt(columns, end)));
                // A branch, so that the next vector's stores need not wait for this one's test.
                if (writer.Write(count, x, columns, top + row, start, covered)) FlushIfFull(++count);
                columns = hn::Add(columns, hn::Set(kFloats, kLanes));
            }
        }
        count_ = count;
    }

    /// Quads start on even pixels of the target, and their uncovered pixels are shaded too.
    template <Extras kExtras>
    HWY_NOINLINE void AddQuads(const Part& part, const Spans& spans) {
        const Writer<kExtras> writer(*this, part, spans);
        int count = count_;
        for (int y = part.top & ~1; y < part.bottom; y += 2) {
            int lefts[2]{}, rights[2]{}, left = INT16_MAX, right = INT16_MIN;
#pragma GCC unroll 2
            for (int i = 0; i < 2; ++i) {
                const int row = y + i - part.top;
                if (row < 0 || row >= part.Height() || spans.lefts[row] >= spans.rights[row]) continue;
                left = std::min(left, lefts[i] = spans.lefts[row]);
                right = std::max(right, rights[i] = spans.rights[row]);
            }
            const Coordinates starts[2] = {writer.RowStart(y), writer.RowStart(y + 1)};
            for (int x = left - ((left + spans.toTile) & 1); x < right; x += kLanes) {
                bool shaded = false;
#pragma GCC unroll 2
                for (int i = 0; i < 2; ++i) {
                    const LaneMask covered = hn::AndNot(FirstLanes(lefts[i] - x), FirstLanes(rights[i] - x));
                    shaded |=
                        writer.Write(count + i, x, CountFrom(x), y + i, starts[i], hn::VecFromMask(kWords, covered));
                }
                // The blender reads a vector even if it changes none of it.
                if (y + 1 == tile_.height) offsets_[count + 1] = offsets_[count];
                if (shaded) count += 2;
                FlushIfFull(count);
            }
        }
        count_ = count;
    }

    /// Fills the inputs that are the same all over a sprite, for its vectors in the batch.
    HWY_NOINLINE void FillSteadyInputs() {
        if (steadyFills_ || spriteStart_ == count_) return;
        steadyFills_ = count_ - spriteStart_ == kBatchVectors;
        const Mapping& mapping = *sprite_->mapping;
        const auto fill = [inputs = inputs_, first = spriteStart_ * kLanes, end = count_ * kLanes](
                              int row, Vector4 values, int rows) HWY_ATTR {
            const Floats each[4] = {hn::Set(kFloats, values.x), hn::Set(kFloats, values.y), hn::Set(kFloats, values.z),
                                    hn::Set(kFloats, values.w)};
            for (int lane = first; lane < end; lane += kLanes) {
#pragma GCC unroll 4
                for (int i = 0; i < rows; ++i) hn::Store(each[i], kFloats, inputs[row + i].lanes + lane);
            }
        };
        if (info_->inputs >> kColorRow & 0xF) fill(kColorRow, std::bit_cast<Color>(sprite_->tint).ToVector(), 4);
        if (info_->inputs >> kBoundsRow & 0xF) fill(kBoundsRow, {mapping.low, mapping.high}, 4);
        if (needsSlopes_) {
            fill(shader::kSlopeXRow + kUvRow, {mapping.perX, 0, 0}, 2);
            fill(shader::kSlopeYRow + kUvRow, {mapping.perY, 0, 0}, 2);
        }
        if (info_->readsFragCoord)
            fill(shader::kFragCoordRow + 2, {WindowDepth(mapping, material_->pipeline->state->viewport), 1, 0, 0}, 2);
        if (info_->readsFrontFacing)
            fill(shader::kFrontFacingRow, Vector4{std::bit_cast<float>(mapping.clockwise ? ~0U : 0U)}, 1);
    }

    /// What survives is tested only now.
    void Discard(Row& discarded) {
        if (inQuads_) SwapQuads(discarded, count_);
        const int count = count_;
        for (int lane = 0; lane < count * kLanes; lane += kLanes) {
            const Words gone = hn::BitCast(kWords, hn::Load(kFloats, discarded.lanes + lane));
            hn::Store(hn::AndNot(gone, hn::Load(kWords, masks_ + lane)), kWords, masks_ + lane);
        }
        if (!tests_) return;
        // A copy, which no store can be thought to change.
        const PixelTests tests = *tests_;
        for (int slot = 0; slot < count; ++slot) {
            std::uint32_t* mask = masks_ + slot * kLanes;
            hn::Store(tests.Apply(offsets_[slot], hn::Load(kWords, mask), depths_[slot]), kWords, mask);
        }
    }

    const Scene& scene_;
    const Tile& tile_;
    const ShadingJob& job_;
    ShadingRows& rows_;
    Row* inputs_;

    // What the batch shares.
    const Material* material_ = nullptr;
    const shader::KernelInfo* info_ = nullptr;
    bool clockwise_ = true, needsSlopes_ = false, inQuads_ = false;
    std::optional<Sampler> sampler_;
    SteadySlopes steady_;
    std::array<const shader::CpuSampler*, shader::kTextureSlots + shader::kVertexTextureSlots> samplers_;
    shader::Bindings bindings_;
    std::optional<PixelTests> tests_;
    /// The tests must follow the shader, but what fails on depth already need not be shaded.
    bool rejects_ = false;

    // Its vectors.
    int count_ = 0;
    alignas(64) std::uint32_t masks_[kBatchLanes];
    std::int32_t offsets_[kBatchVectors];
    float depths_[kBatchVectors];

    // The sprite that is being added, and its first vector.
    const Placed* sprite_ = nullptr;
    int spriteStart_ = 0;
    /// Its steady inputs are in all of the batch already.
    bool steadyFills_ = false;
};

}  // namespace

void ShadeParts(const Scene& scene, const Tile& tile, const ShadingJob& job, ShadingRows& rows) {
    Shader shader(scene, tile, job, rows);
    for (const Part& part : job.parts | std::views::reverse) shader.Add(part);
    shader.Flush();
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software::sprites {

ShadeFunction PickShader(simd::Level level) { return TESSERA_SIMD_PICK(level, ShadeParts); }

}  // namespace tessera::software::sprites
#endif
