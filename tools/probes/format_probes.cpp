// Probes of what can be done with each format. They share one picture: zeros on the left, opaque red on the right.
#include <fmt/format.h>

#include "probes/climb.hpp"

namespace tessera::probes {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// A texel, or a block, of opaque red.
Bytes RedBlock(SurfaceFormat format) {
    constexpr std::uint8_t kFull = 0xFF;
    switch (format) {
        case SurfaceFormat::Color:
        case SurfaceFormat::ColorSrgb: return {kFull, 0, 0, kFull};
        case SurfaceFormat::ColorBgra: return {0, 0, kFull, kFull};
        case SurfaceFormat::Bgr565: return {0, 0xF8};
        case SurfaceFormat::Bgra5551: return {0, 0xFC};
        case SurfaceFormat::Bgra4444: return {0, kFull};
        case SurfaceFormat::Dxt1: return {0, 0xF8, 0, 0, 0, 0, 0, 0};
        case SurfaceFormat::Dxt3:
            return {kFull, kFull, kFull, kFull, kFull, kFull, kFull, kFull, 0, 0xF8, 0, 0, 0, 0, 0, 0};
        case SurfaceFormat::Dxt5: return {kFull, 0, 0, 0, 0, 0, 0, 0, 0, 0xF8, 0, 0, 0, 0, 0, 0};
        case SurfaceFormat::NormalizedByte2: return {0x7F, 0};
        case SurfaceFormat::NormalizedByte4: return {0x7F, 0, 0, 0x7F};
        case SurfaceFormat::Rgba1010102: return {kFull, 3, 0, 0xC0};
        case SurfaceFormat::Rg32: return {kFull, kFull, 0, 0};
        case SurfaceFormat::Rgba64: return {kFull, kFull, 0, 0, 0, 0, kFull, kFull};
        case SurfaceFormat::Alpha8:
        case SurfaceFormat::Indexed8: return {kFull};
        default: break;
    }
    const SurfaceFormatInfo& info = Describe(format);
    const Bytes one = info.floatBits == 16 ? Bytes{0, 0x3C} : Bytes{0, 0, 0x80, 0x3F};
    Bytes texel(info.blockBytes);
    std::ranges::copy(one, texel.begin());
    if (info.channels == 4) std::ranges::copy_backward(one, texel.end());
    return texel;
}

Bytes PictureBytes(SurfaceFormat format) {
    const Bytes red = RedBlock(format), zeros(red.size());
    const int side = Describe(format).blockSide;
    Bytes bytes;
    for (int y = 0; y < kHeight; y += side)
        for (int x = 0; x < kWidth; x += side) std::ranges::copy(x < kRight.x ? zeros : red, std::back_inserter(bytes));
    return bytes;
}

/// How `color` reads back from the format, which may lack some channels.
Color AsStored(SurfaceFormat format, Color color) {
    if (format == SurfaceFormat::Alpha8) return {0, 0, 0, color.a};
    const int channels = format == SurfaceFormat::Dxt1 ? 3 : Describe(format).channels;
    const auto kept = [&](int channel, std::uint8_t value) { return channel < channels ? value : std::uint8_t{255}; };
    return {color.r, kept(1, color.g), kept(2, color.b), kept(3, color.a)};
}

Image Picture(SurfaceFormat format) {
    return Bands({AsStored(format, Color::Transparent), AsStored(format, Color::Red)});
}

/// The picture is in its smallest level.
Texture2D Upload(Climb& climb, SurfaceFormat format, int levels = 1, bool storage = false) {
    Texture2D texture(climb.device,
                      {kWidth << (levels - 1), kHeight << (levels - 1), levels > 1, format, levels, storage});
    climb.Created();
    texture.SetData(PictureBytes(format), levels - 1);
    return texture;
}

void RoundTrip(Climb& climb, SurfaceFormat format) {
    const Texture2D texture = Upload(climb, format);
    climb.Expect(AsPixels(PictureBytes(format)), [&] { return AsPixels(texture.GetData<std::uint8_t>()); });
}

void Sample(Climb& climb, SurfaceFormat format, int levels) {
    BatchOptions options{.blend = BlendState::Opaque, .sampler = SamplerState::PointClamp};
    if (format == SurfaceFormat::Indexed8) {
        Image palette(256, 1, AsStored(format, Color::Transparent));
        palette.Pixels().back() = AsStored(format, Color::Red);
        options.palette = climb.TextureOf(palette);
    }
    climb.Draw(Upload(climb, format, levels), {.size = Vector2(kWidth, kHeight)}, options);
    climb.Expect(Picture(format));
}

Image OneColumn(Color column, Color rest) {
    std::vector<Color> columns(kWidth, rest);
    columns[0] = column;
    return Bands(columns);
}

void Filter(Climb& climb, SurfaceFormat format) {
    const Texture2D texture = Upload(climb, format);
    // Slot 0 and a stock sprite would ask for a palette, were the texture indexed.
    if (format == SurfaceFormat::Indexed8) {
        climb.device.SetTexture(1, texture);
        climb.device.SetSamplerState(1, SamplerState::LinearClamp);
        climb.Shade("layout(binding = 1) uniform sampler2D image;", "result = texture(image, vec2(0.5));");
        return climb.Expect(Bands({{128, 255, 255}}), 3);
    }
    climb.Draw(texture, {.size = Vector2(1, kHeight), .source = Rect{kRight.x - 1, 0, 2, kHeight}},
               {.blend = BlendState::Opaque});
    climb.Expect(OneColumn(AsStored(format, {128, 0, 0, 128}), Color::Black), 3);
}

void DrawTo(Climb& climb, SurfaceFormat format, const BlendState& blend) {
    climb.UseCanvas({.format = format});
    climb.Created();
    climb.device.Clear(Color::Transparent);
    climb.Fill(kRight, Color::Red, {.blend = blend});
    // Blended, this changes nothing.
    if (blend != BlendState::Opaque) climb.Fill(kWhole, Color::Transparent, {.blend = blend});
    climb.Expect(Picture(format));
}

void Multisample(Climb& climb, SurfaceFormat format) {
    const int claimed = climb.device.GetCapabilities().Get(format).sampleCounts;
    const Color ground = format == SurfaceFormat::Alpha8 ? Color::Transparent : Color::Black;
    const std::uint8_t half = format == SurfaceFormat::ColorSrgb ? 188 : 128;
    for (const int samples : {2, 4, 8}) {
        if (claimed > 1 && (claimed & samples) == 0) continue;
        climb.UseCanvas({.samples = samples, .format = format});
        climb.Created();
        climb.device.Clear(ground);
        climb.Draw(climb.TextureOf(Bands({Color::Red})), {.size = Vector2(0.5F, kHeight)},
                   {.blend = BlendState::Opaque});
        const Color mixed{half, 0, 0, ground.a == 0 ? half : ground.a};
        // Wide enough for 4-bit channels, and for resolving sRGB without decoding it, which OpenGL allows.
        climb.Expect(OneColumn(AsStored(format, mixed), AsStored(format, ground)), 64);
    }
}

/// Copies between an image of the format and one of Color.
void Store(Climb& climb, SurfaceFormat format, bool writes) {
    const Texture2D source = Upload(climb, writes ? SurfaceFormat::Color : format, 1, true);
    const Texture2D result(
        climb.device,
        {.width = kWidth, .height = kHeight, .format = writes ? format : SurfaceFormat::Color, .storage = true});
    const auto qualifier = [](const Texture2D& image) {
        const SurfaceFormatInfo& info = Describe(image.Format());
        return fmt::format("{}{}", std::string_view("rgba", info.channels),
                           info.floatBits ? fmt::format("{}f", info.floatBits) : "8");
    };
    ComputeEffect effect(
        climb.device,
        Glsl(fmt::format("layout(local_size_x = 1) in; layout(binding = 0, {}) readonly uniform image2D source;"
                         "layout(binding = 1, {}) writeonly uniform image2D result;",
                         qualifier(source), qualifier(result)),
             fmt::format("ivec2 at = ivec2(gl_GlobalInvocationID.xy); vec4 texel = imageLoad(source, at);"
                         "imageStore(result, at, {});",
                         Describe(format).channels == 1 ? "vec4(texel.r, 1, 1, 1)" : "texel")));
    climb.device.SetStorageImage(0, source);
    climb.device.SetStorageImage(1, result);
    effect.Dispatch(kWidth, kHeight);
    climb.Expect(Picture(format), [&] { return result.ToImage(); });
}

void Count(Climb& climb) {
    const Texture2D counts(climb.device, {.width = 2, .height = 1, .format = SurfaceFormat::Single, .storage = true});
    // Each adds a quarter of the bits of 1.0, so the texels end as 1 and 0.
    ComputeEffect effect(climb.device,
                         Glsl("layout(local_size_x = 4) in; layout(binding = 0, r32ui) uniform uimage2D counts;",
                              "imageAtomicAdd(counts, ivec2(0), 0x3f800000u / 4u);"));
    climb.device.SetStorageImage(0, counts);
    effect.Dispatch(1);
    climb.Expect(AsPixels(std::array{1.0f, 0.0f}), [&] { return AsPixels(counts.GetData<float>()); });
}

}  // namespace

Probe FormatProbe(SurfaceFormat format, FormatUsage usage) {
    if (usage == FormatUsage::StorageAtomic) return format == SurfaceFormat::Single ? Probe(Count) : Probe();
    return [=](Climb& climb) {
        switch (usage) {
            case FormatUsage::Sampled: return Sample(climb, format, 1);
            case FormatUsage::Mipmapped: return Sample(climb, format, 2);
            case FormatUsage::Filterable: return Filter(climb, format);
            case FormatUsage::RenderTarget: return DrawTo(climb, format, BlendState::Opaque);
            case FormatUsage::Blendable: return DrawTo(climb, format, BlendState::AlphaBlend);
            case FormatUsage::Multisample: return Multisample(climb, format);
            case FormatUsage::StorageRead: return Store(climb, format, false);
            case FormatUsage::StorageWrite: return Store(climb, format, true);
            default: return RoundTrip(climb, format);
        }
    };
}

}  // namespace tessera::probes
