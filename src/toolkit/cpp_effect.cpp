#include "tessera/cpp_effect.hpp"

#include <algorithm>

#include "base/fail.hpp"
#include "device/effects.hpp"
#include "shader/embedded.hpp"
#include "shader/link.hpp"

namespace tessera {
namespace {

using namespace shader;

static_assert(PixelBatch::kMaxCount == kBatchLanes);

// What the stock sprite vertex shader writes.
constexpr int kUvRow = 0, kTintRow = 4;
constexpr std::uint64_t kUvRows = 0x3 << kUvRow, kTintRows = 0xf << kTintRow;

class CppKernel final : public CpuKernel {
public:
    explicit CppKernel(std::shared_ptr<const CppEffectOptions> options) : options_(std::move(options)) {
        std::fill_n(info_.slopes.begin(), options_->textureCount, SlopeNeeds{kUvRows});
    }

    const KernelInfo& Info() const override { return info_; }
    void Prepare(const std::byte*, std::byte*) const override {}

    void Run(const Bindings& bindings, const Batch& batch) const override {
        PixelBatch pixels(bindings, batch, options_->textureCount, options_->uniformBytes);
        options_->shade(pixels);
    }

    void RunGroup(const Bindings&, std::array<std::uint32_t, 3>, std::array<std::uint32_t, 3>, Row*) const override {
        Fail<InvalidOperationError>("a C++ effect cannot be dispatched");
    }

private:
    std::shared_ptr<const CppEffectOptions> options_;
    KernelInfo info_{.inputs = kUvRows | kTintRows, .outputs = 0xf, .readsFragCoord = true};
};

std::shared_ptr<const Program> ProgramOf(const CppEffectOptions& options) {
    if (!options.shade) Fail<ArgumentError>("the C++ effect has no function");
    if (options.textureCount < 0 || options.textureCount > kTextureSlots)
        Fail<ArgumentError>("a C++ effect can have 0 to {} textures, not {}", kTextureSlots, options.textureCount);
    if (options.uniformBytes > kMaxUniformBlockBytes)
        Fail<ArgumentError>("a C++ effect can have {} uniform bytes, not {}", kMaxUniformBlockBytes,
                            options.uniformBytes);

    const Program& sprite = *StockProgram(StockEffect::Sprite);
    Program program{.vertex = sprite.vertex,
                    .reflection = {.uniformBytes = std::uint32_t(options.uniformBytes + 15) & ~15u,
                                   .inputs = sprite.reflection.inputs,
                                   .colorOutputs = 1},
                    .inputsOfVariant = {sprite.inputsOfVariant[0]}};
    for (int slot = 0; slot < options.textureCount; ++slot)
        program.reflection.samplers.push_back({fmt::format("texture{}", slot), slot});
    program.native = std::make_shared<NativeCode>(
        NativeCode{.cppFragment = [kept = std::make_shared<const CppEffectOptions>(options)] {
            return std::make_unique<CppKernel>(kept);
        }});
    return std::make_shared<const Program>(std::move(program));
}

void CheckSlot(int slot, int textureCount) {
    if (slot < 0 || slot >= textureCount)
        Fail<ArgumentError>("the C++ effect has {} textures, so no slot {}", textureCount, slot);
}

}  // namespace

PixelBatch::PixelBatch(const Bindings& bindings, const Batch& batch, int textureCount, std::size_t uniformBytes)
    : count(batch.count),
      x(batch.inputs[kFragCoordRow].lanes, count),
      y(batch.inputs[kFragCoordRow + 1].lanes, count),
      u(batch.inputs[kUvRow].lanes, count),
      v(batch.inputs[kUvRow + 1].lanes, count),
      uniforms(bindings.uniforms, uniformBytes),
      bindings_(bindings),
      batch_(batch),
      textureCount_(textureCount) {
    for (int channel = 0; channel < 4; ++channel) {
        tint[channel] = std::span(batch.inputs[kTintRow + channel].lanes, count);
        result[channel] = std::span(batch.outputs[channel].lanes, count);
        std::ranges::fill(result[channel], 0.f);
    }
}

PixelBatch::Colors PixelBatch::Sample(int slot, std::span<const float> atU, std::span<const float> atV) const {
    CheckSlot(slot, textureCount_);
    if (std::min(std::ssize(atU), std::ssize(atV)) < count)
        Fail<ArgumentError>("Sample needs coordinates for all {} pixels of the batch", count);
    // The sampler reads whole aligned vectors.
    std::array<Row, 2> copies;
    const auto row = [&](std::span<const float> values, Row& copy) -> const float* {
        if (values.data() == u.data() || values.data() == v.data()) return values.data();
        std::fill(std::copy_n(values.begin(), count, copy.lanes), std::end(copy.lanes), 0.f);
        return copy.lanes;
    };
    const Row* slopesX = batch_.inputs + kSlopeXRow + kUvRow;
    const Row* slopesY = batch_.inputs + kSlopeYRow + kUvRow;
    Colors colors;
    CallSampler({bindings_, batch_}, {slot},
                {row(atU, copies[0]), row(atV, copies[1]), nullptr, slopesX[0].lanes, slopesX[1].lanes, nullptr,
                 slopesY[0].lanes, slopesY[1].lanes},
                {colors[0].data(), colors[1].data(), colors[2].data(), colors[3].data()});
    return colors;
}

CppEffect::CppEffect(GraphicsDevice& device, const CppEffectOptions& options)
    : Effect(device),
      program_(device::MakeProgram(*this, ProgramOf(options), {device::ProgramOrigin::Cpp, true})),
      uniforms_(options.uniformBytes),
      textures_(std::size_t(options.textureCount)) {}

void CppEffect::SetUniforms(DataSource bytes) {
    if (bytes.bytes.size() != uniforms_.size())
        Fail<ArgumentError>("the C++ effect has {} uniform bytes, not {}", uniforms_.size(), bytes.bytes.size());
    std::ranges::copy(bytes.bytes, uniforms_.begin());
}

void CppEffect::SetTexture(int slot, const std::optional<Texture2D>& texture) {
    CheckSlot(slot, int(textures_.size()));
    textures_[std::size_t(slot)] = texture;
}

void CppEffect::OnApply(int) {
    std::vector<device::TextureSlot> slots;
    for (std::size_t slot = 0; slot < textures_.size(); ++slot)
        if (textures_[slot]) slots.push_back({int(slot), &*textures_[slot]});
    device::ApplyProgram(*this, program_, 0, uniforms_, slots);
}

}  // namespace tessera
