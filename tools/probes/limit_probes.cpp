// Probes that use exactly so much of something.
#include <fmt/format.h>

#include <numeric>

#include "probes/climb.hpp"

namespace tessera::probes {
namespace {

using enum PrimitiveType;
constexpr Color kLime = Color::Lime;
/// More of anything than this is not cheap.
constexpr std::int64_t kMostAmount = 1 << 17;

/// Black, but for a lime last texel.
std::vector<Color> LimeLast(int count) {
    std::vector<Color> texels(count);
    texels.at(texels.size() - 1) = kLime;
    return texels;
}

void TextureDimension(Climb& climb, int side) {
    Texture2D texture(climb.device, {side, 1});
    climb.Created();
    texture.SetData(LimeLast(side));
    climb.Draw(texture, {.size = Vector2(kWidth, kHeight), .source = Rect{side - 2, 0, 2, 1}},
               {.sampler = SamplerState::PointClamp});
    climb.Expect(Bands({Color::Black, kLime}));
}

void VolumeDimension(Climb& climb, int side) {
    Texture3D volume(climb.device, {1, 1, side});
    volume.SetData(LimeLast(side));
    climb.device.SetTexture(1, volume);
    climb.Shade("layout(binding = 1) uniform sampler3D volume;",
                fmt::format("result = texelFetch(volume, ivec3(0, 0, {}), 0);", side - 1));
    climb.Expect(Bands({kLime}));
}

void RenderTargets(Climb& climb, int count) {
    const auto targets = BindTargets(climb.device, count);
    if (count == 1) {
        climb.Fill(kWhole, kOutputColors[0]);
    } else {
        ShaderEffect effect = OutputsEffect(climb.device, count);
        climb.Cover(effect);
    }
    climb.Expect(Bands({kOutputColors.begin(), kOutputColors.begin() + std::min(count, kMaxRenderTargets)}),
                 [&] { return FirstPixels(targets); });
}

void Samples(Climb& climb, int samples) {
    climb.UseCanvas({.samples = samples});
    climb.Fill(kLeft, kLime);
    climb.Expect(Bands({kLime, Color::Black}));
}

void TextureSlots(Climb& climb, int count) {
    if (count == 1) return TextureDimension(climb, 2);
    std::string declarations, body = "result = vec4(0, 0, 0, 1);";
    for (int slot = 1; slot < count; ++slot) {
        climb.device.SetTexture(slot, climb.TextureOf(Bands({{0, std::uint8_t(slot), 0, 0}})));
        declarations += fmt::format("layout(binding = {0}) uniform sampler2D image{0};", slot);
        body += fmt::format("result += texture(image{}, uv);", slot);
    }
    climb.Shade(declarations, body);
    climb.Expect(Bands({{0, std::uint8_t(count * (count - 1) / 2), 0}}));
}

void VertexTextureSlots(Climb& climb, int count) {
    Texture2D texture(climb.device, {1, 1, false, SurfaceFormat::Vector4});
    texture.SetData(std::array{kLime.ToVector()});
    climb.device.SetVertexTexture(count - 1, texture);
    climb.device.SetVertexSamplerState(count - 1, SamplerState::PointClamp);
    ShaderEffect effect =
        TintEffect(climb.device, fmt::format("layout(binding = {}) uniform sampler2D image;", 15 + count),
                   "tint = textureLod(image, vec2(0.5), 0);");
    climb.Cover(effect);
    climb.Expect(Bands({kLime}));
}

/// Besides its position, a vertex has `count - 1` colours, which are added up. They share one stream, or have one each.
void VertexInputs(Climb& climb, int count, bool oneStream) {
    std::vector<VertexBufferBinding> streams{{VertexBuffer(climb.device, kCovering)}};
    std::vector<VertexElement> elements;
    std::string declarations, body = "tint = vec4(0, 0, 0, 1);";
    const auto addStream = [&] {
        const VertexDeclaration declaration(std::exchange(elements, {}));
        streams.push_back({VertexBuffer(climb.device, declaration,
                                        std::vector(3 * declaration.Elements().size(), Color{0, 10, 0, 0}))});
    };
    for (int index = 0; index < count - 1; ++index) {
        elements.push_back({int(elements.size() * sizeof(Color)), VertexElementFormat::Color,
                            VertexElementUsage::TextureCoordinate, index});
        if (!oneStream || index == count - 2) addStream();
        declarations += fmt::format("layout(location = {}) in vec4 texCoord{};", index + 1, index);
        body += fmt::format("tint += texCoord{};", index);
    }
    climb.device.SetVertexBuffers(streams);
    TintEffect(climb.device, declarations, body).Apply();
    climb.device.DrawPrimitives(TriangleList, 0, 1);
    climb.Expect(Bands({{0, std::uint8_t(10 * (count - 1)), 0}}));
}

void VertexStride(Climb& climb, int most, bool beyond) {
    const int stride = (beyond ? most + 3 : most) / 4 * 4;
    std::vector<std::byte> bytes(6 * std::size_t(std::max<int>(stride, sizeof(VertexPositionColor))));
    const auto elements = DeclarationOf<VertexPositionColor>().Elements();
    const VertexDeclaration declaration({elements.begin(), elements.end()}, int(bytes.size() / 6));
    for (int index = 0; const VertexPositionColor& vertex : Quad(kLeft, kLime))
        std::ranges::copy(std::as_bytes(std::span(&vertex, 1)), &bytes[index++ * declaration.Stride()]);
    climb.ApplyPixelEffect();
    climb.device.DrawUserPrimitives(TriangleList, declaration, bytes);
    climb.Expect(Bands({kLime, Color::Black}));
}

void IndexBits(Climb& climb, int bits) {
    const std::uint32_t first = bits > 16 ? 70000 : 65530;
    std::vector<VertexPositionColor> vertices(first);
    std::ranges::copy(Quad(kLeft, kLime), std::back_inserter(vertices));
    climb.device.SetVertexBuffer(VertexBuffer(climb.device, vertices));
    const auto bind = [&]<class Index>(Index) {
        std::array<Index, 6> indices{};
        std::iota(indices.begin(), indices.end(), Index(first));
        climb.device.SetIndexBuffer(IndexBuffer(climb.device, indices));
    };
    if (bits <= 16) bind(std::uint16_t{});
    else if (bits <= 32) bind(std::uint32_t{});
    else bind(std::uint64_t{});
    climb.ApplyPixelEffect();
    climb.device.DrawIndexedPrimitives(TriangleList, 0, 0, 2);
    climb.Expect(Bands({kLime, Color::Black}));
}

void UniformBlockBytes(Climb& climb, int bytes) {
    const int last = (bytes - 1) / int(sizeof(Vector4));
    ShaderEffect effect =
        TintEffect(climb.device, fmt::format("layout(binding = 0) uniform Block {{ vec4 values[{}]; }};", last + 1),
                   fmt::format("tint = values[{}];", last));
    effect.Set(fmt::format("values[{}]", last), kLime);
    climb.Cover(effect);
    climb.Expect(Bands({kLime}));
}

void VertexStorageBlocks(Climb& climb, int count) {
    std::string declarations, body = "tint = vec4(0, 0, 0, 1);";
    for (int slot = 0; slot < count; ++slot) {
        climb.device.SetStorageBuffer(slot, StorageBuffer(climb.device, std::array{10 / 255.0F}));
        declarations += fmt::format("layout(binding = {0}) readonly buffer Block{0} {{ float green{0}; }};", slot);
        body += fmt::format("tint.g += green{};", slot);
    }
    ShaderEffect effect = TintEffect(climb.device, declarations, body);
    climb.Cover(effect);
    climb.Expect(Bands({{0, std::uint8_t(10 * count), 0}}));
}

/// Counts the invocations of a dispatch.
void Invocations(Climb& climb, std::array<int, 3> size, std::array<int, 3> groups, int sharedWords = 1) {
    ComputeEffect effect(
        climb.device,
        Glsl(fmt::format("layout(local_size_x = {}, local_size_y = {}, local_size_z = {}) in;"
                         "layout(binding = 0) buffer Data {{ uint total; }}; shared uint words[{}];",
                         size[0], size[1], size[2], sharedWords),
             fmt::format("if (gl_LocalInvocationIndex == 0) words[{0}] = 1; barrier(); atomicAdd(total, words[{0}]);",
                         sharedWords - 1)));
    const StorageBuffer total(climb.device, sizeof(int));
    climb.Created();
    climb.device.SetStorageBuffer(0, total);
    effect.Dispatch(groups[0], groups[1], groups[2]);
    climb.Expect(AsPixels(std::array{size[0] * size[1] * size[2] * groups[0] * groups[1] * groups[2]}),
                 [&] { return AsPixels(total.GetData<int>()); });
}

std::array<int, 3> Along(Limit limit, Limit xAxis, int amount) {
    std::array<int, 3> extent{1, 1, 1};
    extent[int(limit) - int(xAxis)] = amount;
    return extent;
}

}  // namespace

Probe LimitProbe(Limit limit, std::int64_t amount, bool beyond) {
    using enum Limit;
    // These two are cheap only to be refused.
    if (beyond && limit == MaxCubeDimension) return [=](Climb& climb) { TextureCube(climb.device, {int(amount)}); };
    if (beyond && limit == MaxBufferBytes)
        return [=](Climb& climb) { IndexBuffer(climb.device, {IndexElementSize::SixteenBits, int(amount / 2 + 1)}); };
    const bool costly = limit == MaxCubeDimension || limit == MaxPrimitivesPerDraw || limit == MaxBufferBytes;
    // A sampler's anisotropy is a ceiling, which nothing refuses and no picture pins down.
    if (costly || limit == MaxAnisotropy || amount > kMostAmount) return {};
    return [limit, beyond, n = int(amount)](Climb& climb) {
        constexpr std::array kOne{1, 1, 1};
        switch (limit) {
            case MaxTextureDimension: return TextureDimension(climb, n);
            case MaxVolumeDimension: return VolumeDimension(climb, n);
            case MaxRenderTargets: return RenderTargets(climb, n);
            case MaxSamples: return Samples(climb, beyond ? std::max(2, 2 * (n - 1)) : n);
            case MaxTextureSlots: return TextureSlots(climb, n);
            case MaxVertexTextureSlots: return VertexTextureSlots(climb, n);
            case MaxVertexStreams: return VertexInputs(climb, n, false);
            case MaxVertexAttributes: return VertexInputs(climb, n, true);
            case MaxVertexStride: return VertexStride(climb, n, beyond);
            case MaxIndexBits: return IndexBits(climb, n);
            case MaxUniformBlockBytes: return UniformBlockBytes(climb, n);
            case MaxVertexShaderStorageBlocks: return VertexStorageBlocks(climb, n);
            case MaxComputeSharedBytes: return Invocations(climb, kOne, kOne, (n + 3) / 4);
            case MaxComputeWorkGroupInvocations: return Invocations(climb, {(n + 1) / 2, 2, 1}, kOne);
            case MaxComputeWorkGroupSizeX:
            case MaxComputeWorkGroupSizeY:
            case MaxComputeWorkGroupSizeZ: return Invocations(climb, Along(limit, MaxComputeWorkGroupSizeX, n), kOne);
            default: return Invocations(climb, kOne, Along(limit, MaxComputeWorkGroupCountX, n));
        }
    };
}

}  // namespace tessera::probes
