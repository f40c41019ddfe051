// Meshes through each stock effect and each part of the fixed pipeline.
#include <random>

#include "stage.hpp"

namespace wide {
namespace {

using namespace tessera;

constexpr DepthFormat kDepth = DepthFormat::Depth24Stencil8;

/// The stage under one effect. `configure` sets up the effect and the device's states.
template <class EffectType>
Prepare With(std::function<void(GraphicsDevice&, EffectType&)> configure, int ballDivisions = 24) {
    return [configure = std::move(configure), ballDivisions](GraphicsDevice& device) -> DrawFrame {
        EffectType effect(device);
        configure(device, effect);
        return [&device, effect, stage = Stage(device, ballDivisions)](int frame) mutable {
            device.Clear(Color::CornflowerBlue);
            stage.Draw(frame, effect);
        };
    };
}

void Textured(GraphicsDevice& device, ClassicEffect& effect) { effect.texture = MakePattern(device, 512, 1); }

void Lit(GraphicsDevice& device, BasicEffect& effect) {
    Textured(device, effect);
    effect.EnableDefaultLighting();
}

void LitPerPixel(GraphicsDevice& device, BasicEffect& effect) {
    Lit(device, effect);
    effect.preferPerPixelLighting = effect.fogEnabled = true;
    effect.fogEnd = 60;
}

void Colored(GraphicsDevice&, BasicEffect& effect) { effect.vertexColorEnabled = true; }

void Foliage(GraphicsDevice& device, AlphaTestEffect& effect) {
    effect.texture = MakePattern(device, 512, 1, true);
    effect.referenceAlpha = 128;
    device.SetRasterizerState(RasterizerState::CullNone);
}

void Dual(GraphicsDevice& device, DualTextureEffect& effect) {
    Textured(device, effect);
    effect.texture2 = MakePattern(device, 128, 2);
}

void Reflecting(GraphicsDevice& device, EnvironmentMapEffect& effect) {
    Textured(device, effect);
    effect.EnableDefaultLighting();
    effect.environmentMap = MakeSky(device);
}

void Skinned(GraphicsDevice& device, SkinnedEffect& effect) {
    Textured(device, effect);
    effect.EnableDefaultLighting();
    for (int bone = 0; bone < 16; ++bone) effect.bones.push_back(CreateRotationZ(0.04f * float(bone)));
}

void Anisotropic(GraphicsDevice& device, BasicEffect& effect) {
    Textured(device, effect);
    SamplerState sampler = SamplerState::AnisotropicWrap;
    sampler.maxAnisotropy = 8;
    device.SetSamplerState(0, sampler);
}

void Compressed(GraphicsDevice& device, BasicEffect& effect) {
    constexpr int kSide = 512;
    Texture2D texture(device, {.width = kSide, .height = kSide, .mipmaps = true, .format = SurfaceFormat::Dxt1});
    std::mt19937 random(1);
    for (int level = 0; level < texture.LevelCount(); ++level) {
        // Two near colours, and random choices between them.
        std::vector<std::array<std::uint32_t, 2>> blocks(ByteSize(SurfaceFormat::Dxt1, kSide >> level, kSide >> level) /
                                                         8);
        for (auto& block : blocks) block = {0x6B4DA514, std::uint32_t(random())};
        texture.SetData(blocks, level);
    }
    effect.texture = texture;
}

void Blended(GraphicsDevice& device, BasicEffect& effect) {
    Lit(device, effect);
    effect.alpha = 0.5f;
    device.SetBlendState(BlendState::AlphaBlend);
    device.SetDepthStencilState(DepthStencilState::DepthRead);
}

void Stencilled(GraphicsDevice& device, BasicEffect& effect) {
    Textured(device, effect);
    device.SetDepthStencilState({.stencilEnable = true,
                                 .stencil = {.function = CompareFunction::Greater, .pass = StencilOperation::Increment},
                                 .referenceStencil = 3});
}

void Wireframe(GraphicsDevice& device, BasicEffect& effect) {
    Colored(device, effect);
    device.SetRasterizerState({.fillMode = FillMode::WireFrame});
}

DrawFrame Lines(GraphicsDevice& device) {
    std::mt19937 random(1);
    std::uniform_real_distribution<float> anywhere(-1, 1);
    std::vector<VertexPositionColor> ends;
    for (int i = 0; i < 20'000; ++i) {
        const Vector3 from{anywhere(random), anywhere(random), 0.5f}, reach{anywhere(random), anywhere(random), 0};
        const Color color{std::uint8_t(random()), std::uint8_t(random()), 200};
        ends.insert(ends.end(), {{from, color}, {from + 0.1f * reach, color}});
    }
    BasicEffect effect(device);
    effect.vertexColorEnabled = true;
    return [&device, effect, ends](int) mutable {
        device.Clear(Color::Black);
        effect.Apply();
        device.DrawUserPrimitives(PrimitiveType::LineList, ends);
    };
}

/// Draws the stage to a target of this format, then shows that.
Prepare ThroughTarget(SurfaceFormat format) {
    return [=](GraphicsDevice& device) -> DrawFrame {
        const Viewport size = device.GetViewport();
        const RenderTarget2D target(device,
                                    {.width = size.width, .height = size.height, .depth = kDepth, .format = format});
        return [&device, target, draw = With<BasicEffect>(Lit)(device),
                batch = std::make_shared<SpriteBatch>(device)](int frame) {
            device.SetRenderTarget(target);
            device.SetDepthStencilState(DepthStencilState::Default);
            device.SetSamplerState(0, SamplerState::LinearWrap);
            draw(frame);
            device.SetRenderTarget(nullptr);
            batch->Begin({.blend = BlendState::Opaque, .sampler = SamplerState::PointClamp});
            batch->Draw(target, {});
            batch->End();
        };
    };
}

Workload Full(std::string name, double target, Prepare prepare, int samples = 1) {
    return {
        .name = std::move(name), .target = target, .prepare = std::move(prepare), .depth = kDepth, .samples = samples};
}

const Registration kMeshes{
    Full("mesh-vertex-colour", kMeshTarget, With<BasicEffect>(Colored)),
    Full("mesh-textured", kMeshTarget, With<BasicEffect>(Textured)),
    Full("mesh-lit", kMeshTarget, With<BasicEffect>(Lit)),
    Full("mesh-lit-per-pixel", kMeshTarget, With<BasicEffect>(LitPerPixel)),
    Full("mesh-lit-fine", kMeshTarget, With<BasicEffect>(Lit, 100)),
    {"mesh-lit-thumbnail", kMeshTarget, With<BasicEffect>(Lit), 256, 256, kDepth},
    {"mesh-lit-4k", kMeshTarget, With<BasicEffect>(Lit), 3840, 2160, kDepth},
    Full("mesh-alpha-test", kFeatureTarget, With<AlphaTestEffect>(Foliage)),
    Full("mesh-dual-texture", kFeatureTarget, With<DualTextureEffect>(Dual)),
    Full("mesh-environment-map", kFeatureTarget, With<EnvironmentMapEffect>(Reflecting)),
    Full("mesh-skinned", kFeatureTarget, With<SkinnedEffect>(Skinned, 48)),
    Full("mesh-msaa-4x", kFeatureTarget, With<BasicEffect>(Lit), 4),
    Full("mesh-anisotropic", kFeatureTarget, With<BasicEffect>(Anisotropic)),
    Full("mesh-dxt", kFeatureTarget, With<BasicEffect>(Compressed)),
    Full("mesh-blended", kFeatureTarget, With<BasicEffect>(Blended)),
    Full("mesh-stencil", kFeatureTarget, With<BasicEffect>(Stencilled)),
    Full("mesh-wireframe", kFeatureTarget, With<BasicEffect>(Wireframe)),
    Full("mesh-lines", kFeatureTarget, Lines),
    {"mesh-half-float-target", kFeatureTarget, ThroughTarget(SurfaceFormat::HalfVector4)},
    {"mesh-float-target", kFeatureTarget, ThroughTarget(SurfaceFormat::Vector4)},
};

}  // namespace
}  // namespace wide
