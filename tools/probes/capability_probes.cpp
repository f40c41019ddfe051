// One probe for each capability. Each picture differs from what a renderer that skipped the feature would draw.
#include <glm/gtc/packing.hpp>

#include "probes/climb.hpp"
#include "probes/tiny_effects.hpp"
#include "tessera/compiled_effect.hpp"
#include "tessera/queries.hpp"
#include "tessera/stock_effects.hpp"

namespace tessera::probes {
namespace {

using enum PrimitiveType;

const VertexDeclaration& ColorStream() {
    static const VertexDeclaration declaration{{0, VertexElementFormat::Color, VertexElementUsage::Color}};
    return declaration;
}

VertexBuffer PositionsOf(GraphicsDevice& device, const Rect& rect) {
    std::vector<VertexPosition> positions;
    for (const VertexPositionColor& vertex : Quad(rect, {})) positions.push_back({vertex.position});
    return {device, positions};
}

/// A shader's output, which no narrower format could hold, must come back bit for bit.
template <class Texel>
void ProbeWideTarget(Climb& climb, SurfaceFormat format, const std::string& value, Texel expected) {
    const RenderTarget2D target = climb.UseCanvas({.format = format});
    climb.Shade("", "result = " + value + ";");
    climb.Expect(AsPixels(std::array{expected}), [&] { return AsPixels(target.GetData<Texel>(0, Rect{1, 1, 1, 1})); });
}

}  // namespace

void ProbeThreeD(Climb& climb) {
    // The quad fits the left half only after the division by w.
    const VertexBuffer vertices(
        climb.device,
        std::array<VertexPositionTexture, 4>{
            {{{-2, 2, -2}, {0, 0}}, {{0, 2, -2}, {1, 0}}, {{-2, -2, -2}, {0, 1}}, {{0, -2, -2}, {1, 1}}}});
    const IndexBuffer indices(climb.device, std::array<std::uint16_t, 6>{0, 1, 2, 3, 2, 1});
    BasicEffect effect(climb.device);
    effect.projection = CreatePerspectiveFieldOfView(1.5707964F, 1, 1, 10);
    effect.texture = climb.TextureOf(Bands({Color::Red, Color::Lime}));
    effect.Apply();
    climb.Created();
    climb.device.SetVertexBuffer(vertices);
    climb.device.SetIndexBuffer(indices);
    climb.device.DrawIndexedPrimitives(TriangleList, 0, 0, 2);
    climb.Expect(Bands({Color::Red, Color::Lime, Color::Black, Color::Black}));
}

void ProbeDepthStencilBuffer(Climb& climb) {
    climb.UseCanvas({.depth = DepthFormat::Depth24});
    climb.Created();
    climb.DrawQuad(kLeft, Color::Lime, 0.25F);
    climb.DrawQuad(kWhole, Color::Blue, 0.75F);
    climb.Expect(Bands({Color::Lime, Color::Blue}));
}

void ProbeMultiSampleAntiAliasing(Climb& climb) {
    climb.UseCanvas({.samples = std::max(2, climb.device.BestSampleCount(SurfaceFormat::Color, 4))});
    climb.Created();
    auto quad = Quad({-1, 0, 4, kHeight}, Color::White);
    for (VertexPositionColor& vertex : quad) vertex.position.x += 0.5F;
    climb.ApplyPixelEffect();
    climb.device.DrawUserPrimitives(TriangleList, quad);
    const Color white = Color::White, black = Color::Black;
    climb.Expect(Bands({white, white, white, Color::Gray, black, black, black, black}), 2);
}

void ProbeMultipleRenderTargets(Climb& climb) {
    const auto targets = BindTargets(climb.device, 2);
    ShaderEffect effect = OutputsEffect(climb.device, 2);
    climb.Created();
    climb.Cover(effect);
    climb.Expect(Bands({Color::Red, Color::Lime}), [&] { return FirstPixels(targets); });
}

void ProbeAnisotropicFiltering(Climb& climb) {
    // Squeezed eightfold from top to bottom, the bands would blur to grey under an isotropic filter.
    SamplerState sampler = SamplerState::AnisotropicClamp;
    sampler.maxAnisotropy = 16;
    climb.device.SetSamplerState(0, sampler);
    const Image bands = Bands({Color::White, Color::Black});
    Texture2D texture(climb.device, {kWidth, kHeight * 8, true});
    for (int y = 0; y < texture.Height(); y += kHeight) texture.SetData(bands.Pixels(), 0, Rect{0, y, kWidth, kHeight});
    texture.GenerateMips();
    climb.Created();
    climb.Draw(texture, {.size = Vector2(kWidth, kHeight)}, {.blend = BlendState::Opaque, .sampler = sampler});
    // Drivers' filters differ most at the border between the bands.
    climb.Fill({3, 0, 2, kHeight}, Color::Black);
    const Color white = Color::White, black = Color::Black;
    climb.Expect(Bands({white, white, white, black, black, black, black, black}), 48);
}

void ProbeWireFrame(Climb& climb) {
    climb.device.SetRasterizerState({.fillMode = FillMode::WireFrame});
    climb.Created();
    climb.ApplyPixelEffect();
    climb.device.DrawUserPrimitives(
        TriangleList,
        std::array<VertexPositionColor, 3>{
            {{{2.5F, -40.5F, 0}, Color::Lime}, {{60.5F, 1.5F, 0}, Color::Lime}, {{2.5F, 40.5F, 0}, Color::Lime}}});
    std::vector<Color> columns(kWidth, Color::Black);
    columns[2] = Color::Lime;
    climb.Expect(Bands(columns));
}

void ProbeOcclusionQuery(Climb& climb) {
    OcclusionQuery half(climb.device), none(climb.device);
    climb.UseCanvas({.depth = DepthFormat::Depth24});
    climb.Created();
    climb.DrawQuad(kLeft, Color::Lime, 0.25F);
    for (const auto& [query, rect] : {std::pair{&half, kWhole}, std::pair{&none, kLeft}}) {
        query->Begin();
        climb.DrawQuad(rect, Color::Blue, 0.75F);
        query->End();
    }
    constexpr std::uint64_t kPassing = kWidth * kHeight / 2;
    const bool exact = climb.device.GetCapabilities().Has(Feature::ExactOcclusionCounts);
    const auto shown = [&](std::uint64_t count) {
        return Color{0, std::uint8_t(exact || count == 0 ? std::min<std::uint64_t>(count * 4, 255) : 255), 0};
    };
    climb.Expect(Bands({shown(kPassing), shown(0)}),
                 [&] { return Bands({shown(half.PixelCount()), shown(none.PixelCount())}); });
}

void ProbeCustomEffects(Climb& climb) {
    climb.Shade("", "result = uv.x < 0.5 ? vec4(0, 1, 0, 1) : vec4(0, 0, 1, 1);");
    climb.Expect(Bands({Color::Lime, Color::Blue}));
}

void ProbeTexture3D(Climb& climb) {
    const std::vector<Color> slices(kOutputColors.begin(), kOutputColors.end());
    Texture3D volume(climb.device, {1, 1, 4});
    volume.SetData(slices);
    climb.device.SetTexture(1, volume);
    climb.Shade("layout(binding = 1) uniform sampler3D volume;", "result = texture(volume, vec3(0.5, 0.5, uv.x));");
    climb.Expect(Bands(slices));
}

void ProbeMultiStreamVertexInput(Climb& climb) {
    climb.device.SetVertexBuffers(
        {{PositionsOf(climb.device, kLeft)}, {VertexBuffer(climb.device, ColorStream(), std::vector(6, Color::Lime))}});
    climb.Created();
    climb.ApplyPixelEffect();
    climb.device.DrawPrimitives(TriangleList, 0, 2);
    climb.Expect(Bands({Color::Lime, Color::Black}));
}

void ProbeInstancing(Climb& climb) {
    const VertexDeclaration shifts{{0, VertexElementFormat::Single, VertexElementUsage::TextureCoordinate}};
    climb.device.SetVertexBuffers({{PositionsOf(climb.device, {0, 1, 1, -2})},
                                   {VertexBuffer(climb.device, shifts, std::array{0.0F, 1.0F, 2.0F, 3.0F}), 0, 1},
                                   {VertexBuffer(climb.device, ColorStream(), kOutputColors), 0, 2}});
    ShaderEffect effect =
        TintEffect(climb.device, "layout(location = 1) in float texCoord0; layout(location = 2) in vec4 color;",
                   "gl_Position.x = (position.x + texCoord0) / 2 - 1; tint = color;");
    climb.Created();
    effect.Apply();
    climb.device.DrawPrimitives(TriangleList, 0, 2, 4);
    climb.Expect(Bands({Color::Red, Color::Lime}));
}

void ProbeStencilBuffer(Climb& climb) {
    climb.UseCanvas({.depth = DepthFormat::Depth24Stencil8});
    climb.Created();
    climb.device.SetDepthStencilState(
        {.stencilEnable = true, .stencil = {.pass = StencilOperation::Replace}, .referenceStencil = 5});
    climb.DrawQuad(kLeft, Color::Red);
    climb.device.SetDepthStencilState(
        {.stencilEnable = true, .stencil = {CompareFunction::Equal}, .referenceStencil = 5});
    climb.DrawQuad(kWhole, Color::Lime);
    climb.Expect(Bands({Color::Lime, Color::Black}));
}

void ProbeAdditiveBlending(Climb& climb) {
    climb.device.SetBlendState(BlendState::Additive);
    climb.Created();
    climb.Fill(kLeft, Color::Red);
    climb.Fill(kWhole, Color::Lime, {.blend = BlendState::Additive});
    climb.Expect(Bands({Color::Yellow, Color::Lime}));
}

void ProbeCompiledEffects(Climb& climb) {
    const std::vector<std::uint32_t> binary = BlueRemovingXnaEffect();
    CompiledEffect effect(climb.device, std::as_bytes(std::span(binary)));
    climb.Created();
    climb.Fill(kLeft, Color::Cyan, {.effect = &effect});
    climb.Expect(Bands({Color::Lime, Color::Black}));
}

void ProbeFloatRenderTargets(Climb& climb) {
    ProbeWideTarget(climb, SurfaceFormat::Vector4, "vec4(100000.5, -3, 1.000244140625, 0.25)",
                    Vector4(100000.5F, -3, 1.000244140625F, 0.25F));
}

void ProbeHalfFloatRenderTargets(Climb& climb) {
    ProbeWideTarget(climb, SurfaceFormat::HalfVector4, "vec4(1000, -3, 0.0009765625, 0.25)",
                    glm::packHalf4x16({1000, -3, 0.0009765625F, 0.25F}));
}

void ProbeHalfFloatTextureLinearFiltering(Climb& climb) {
    Texture2D texture(climb.device, {2, 1, false, SurfaceFormat::HalfVector4});
    texture.SetData(std::array{glm::packHalf4x16({-1, 0, 0, 1}), glm::packHalf4x16({1.5F, 1, 0, 1})});
    climb.Created();
    climb.Draw(texture, {.size = Vector2(1, kHeight)}, {.blend = BlendState::Opaque});
    std::vector<Color> columns(kWidth, Color::Black);
    columns[0] = {64, 128, 0};
    climb.Expect(Bands(columns), 2);
}

void ProbeComputeShaders(Climb& climb) {
    // Each group reverses its part of the buffer through shared memory.
    ComputeEffect effect(
        climb.device,
        Glsl("layout(local_size_x = 2) in; layout(binding = 0) buffer Data { uint words[]; }; shared uint held[2];",
             "held[gl_LocalInvocationID.x] = words[gl_GlobalInvocationID.x]; barrier();"
             "words[gl_GlobalInvocationID.x] = held[1 - gl_LocalInvocationID.x];"));
    const StorageBuffer buffer(climb.device, kOutputColors);
    climb.Created();
    climb.device.SetStorageBuffer(0, buffer);
    effect.Dispatch(2);
    climb.Expect(Bands({Color::Lime, Color::Red, Color::White, Color::Blue}),
                 [&] { return Bands(buffer.GetData<Color>()); });
}

void ProbeIndirectDraw(Climb& climb) {
    const StorageBuffer arguments(climb.device, std::array{DrawArguments{.vertexCount = 6, .startVertex = 6}});
    const std::array quads{Quad(kWhole, Color::Red), Quad(kLeft, Color::Lime), Quad(kWhole, Color::Blue)};
    climb.device.SetVertexBuffer(VertexBuffer(climb.device, DeclarationOf<VertexPositionColor>(), quads));
    climb.Created();
    climb.ApplyPixelEffect();
    climb.device.DrawPrimitivesIndirect(TriangleList, arguments);
    climb.Expect(Bands({Color::Lime, Color::Black}));
}

}  // namespace tessera::probes
