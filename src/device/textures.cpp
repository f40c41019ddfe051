// The making of textures and render targets.
#include <bit>

#include "device/core.hpp"

namespace tessera {
namespace {

using device::Core;
using device::TextureState;
using frame::TextureShape;

/// No renderer goes further, so a stub need not either.
constexpr int kMaxSide = 1 << 16;

/// Checks the size, and fills in the levels.
frame::TextureDesc WithLevels(std::string_view kind, frame::TextureDesc desc, bool mipmaps, int maxLevels) {
    Describe(desc.format);
    const int slices = desc.shape == TextureShape::Volume ? desc.layers : 1;
    if (std::min({desc.width, desc.height, slices}) < 1)
        Fail<ArgumentError>("a {} cannot be {} x {}{}", kind, desc.width, desc.height,
                            desc.shape == TextureShape::Volume ? fmt::format(" x {}", slices) : "");
    if (maxLevels < 0) Fail<ArgumentError>("maxLevels cannot be {}", maxLevels);
    desc.levels = mipmaps ? int(std::bit_width(unsigned(std::max({desc.width, desc.height, slices})))) : 1;
    if (maxLevels > 0) desc.levels = std::min(desc.levels, maxLevels);
    return desc;
}

/// True if the texture is to be a stub.
bool Stubs(const device::Rules& rules, std::string_view kind, const frame::TextureDesc& desc) {
    if (desc.shape == TextureShape::Flat) return false;
    const bool stub =
        rules.Stubs(desc.shape == TextureShape::Cube ? Feature::CubeTextures : Feature::Texture3DStorage, kind);
    if (stub && std::max({desc.width, desc.height, desc.layers}) > kMaxSide)
        Fail<ArgumentError>("a side of a {} is at most {}", kind, kMaxSide);
    return stub;
}

std::shared_ptr<TextureState> MakeStub(Core& core, std::string_view kind, const frame::TextureDesc& desc) {
    auto texture = core.Make<TextureState>(kind);
    texture->desc = desc;
    return texture;
}

std::shared_ptr<TextureState> NewTexture(GraphicsDevice& device, std::string_view kind, frame::TextureDesc desc,
                                         bool mipmaps, int maxLevels) {
    Core& core = device::Access::CoreOf(device);
    desc = WithLevels(kind, desc, mipmaps, maxLevels);
    if (Stubs(core.rules, kind, desc)) {
        auto stub = MakeStub(core, kind, desc);
        core.rules.Warn(kind);
        return stub;
    }
    core.rules.Check(desc, kind);
    return core.MakeTexture(kind, desc);
}

std::shared_ptr<TextureState> NewTarget(GraphicsDevice& device, std::string_view kind, TextureShape shape,
                                        const RenderTargetOptions& options) {
    Core& core = device::Access::CoreOf(device);
    const frame::TextureDesc desc = WithLevels(kind,
                                               {.shape = shape,
                                                .width = options.width,
                                                .height = options.height,
                                                .layers = shape == TextureShape::Cube ? 6 : 1,
                                                .format = options.format,
                                                .samples = options.samples == 0 ? 1 : options.samples,
                                                .renderTarget = true,
                                                .storage = options.storage},
                                               options.mipmaps, 0);
    device::CheckEnum(options.depth, DepthFormat::Depth24Stencil8, "DepthFormat");
    device::CheckEnum(options.usage, RenderTargetUsage::PlatformContents, "RenderTargetUsage");
    if (desc.samples < 1 || !std::has_single_bit(unsigned(desc.samples)))
        Fail<ArgumentError>("a sample count is a power of two, not {}", desc.samples);
    if (options.sampledDepth && (options.depth == DepthFormat::None || desc.samples > 1))
        Fail<ArgumentError>("sampledDepth needs a depth format and one sample");
    if (options.storage && desc.samples > 1) Fail<ArgumentError>("a storage image has one sample");

    device::Rules& rules = core.rules;
    const bool stub = Stubs(rules, kind, desc);
    const bool depthStub =
        options.depth != DepthFormat::None && rules.Stubs(Feature::DepthStencilBuffer, "a depth buffer");
    if (!stub && !depthStub) {
        if (options.depth == DepthFormat::Depth24Stencil8) rules.Require(Feature::StencilBuffer, "Depth24Stencil8");
        if (options.sampledDepth) rules.Require(Feature::ShadowSampling, "sampledDepth");
    }
    if (!stub) rules.Check(desc, kind);

    auto target = stub ? MakeStub(core, kind, desc)
                       : core.MakeTarget(kind, desc, depthStub ? DepthFormat::None : options.depth, options.usage,
                                         options.sampledDepth);
    target->usage = options.usage;
    if (stub || depthStub) rules.Warn(stub ? kind : "a depth buffer");
    return target;
}

const TextureState& StateOf(const Texture& texture) { return device::Held<TextureState>(texture); }

DepthFormat DepthFormatOf(const Texture& target) {
    const auto& depth = StateOf(target).depthBuffer;
    return depth ? depth->desc.depth : DepthFormat::None;
}

}  // namespace

Texture::Texture(std::shared_ptr<device::Resource> texture)
    : GraphicsResource(std::move(texture)),
      width_(StateOf(*this).desc.width),
      height_(StateOf(*this).desc.height),
      layers_(StateOf(*this).desc.layers),
      levels_(StateOf(*this).desc.levels),
      format_(StateOf(*this).desc.format) {}

Texture2D::Texture2D(GraphicsDevice& device, const TextureOptions& options)
    : Texture(NewTexture(
          device, "Texture2D",
          {.width = options.width, .height = options.height, .format = options.format, .storage = options.storage},
          options.mipmaps, options.maxLevels)) {}

TextureCube::TextureCube(GraphicsDevice& device, const TextureCubeOptions& options)
    : Texture(NewTexture(device, "TextureCube", {TextureShape::Cube, options.size, options.size, 6, 1, options.format},
                         options.mipmaps, options.maxLevels)) {}

Texture3D::Texture3D(GraphicsDevice& device, const Texture3DOptions& options)
    : Texture(NewTexture(device, "Texture3D",
                         {TextureShape::Volume, options.width, options.height, options.depth, 1, options.format},
                         options.mipmaps, options.maxLevels)) {}

RenderTarget2D::RenderTarget2D(GraphicsDevice& device, const RenderTargetOptions& options)
    : Texture2D(NewTarget(device, "RenderTarget2D", TextureShape::Flat, options)) {}

DepthFormat RenderTarget2D::DepthStencilFormat() const { return DepthFormatOf(*this); }
int RenderTarget2D::SampleCount() const { return StateOf(*this).desc.samples; }
RenderTargetUsage RenderTarget2D::Usage() const { return StateOf(*this).usage; }

Texture2D RenderTarget2D::DepthTexture() const {
    const auto& target = device::Live<TextureState>(*this);
    if (!target.depthBuffer || !target.depthBuffer->desc.sampled)
        Fail<InvalidOperationError>("the {} was not made with `sampledDepth`", target.Label());
    return device::Access::TextureHandle(target.depthBuffer);
}

RenderTargetCube::RenderTargetCube(GraphicsDevice& device, const RenderTargetCubeOptions& options)
    : TextureCube(NewTarget(device, "RenderTargetCube", TextureShape::Cube,
                            {options.size, options.size, options.depth, options.samples, options.format,
                             options.mipmaps, options.usage})) {}

DepthFormat RenderTargetCube::DepthStencilFormat() const { return DepthFormatOf(*this); }
int RenderTargetCube::SampleCount() const { return StateOf(*this).desc.samples; }
RenderTargetUsage RenderTargetCube::Usage() const { return StateOf(*this).usage; }

}  // namespace tessera
