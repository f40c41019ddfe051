#include "device/texture_access.hpp"

#include <cstring>
#include <glm/gtc/packing.hpp>
#include <glm/packing.hpp>

#include "device/core.hpp"

namespace tessera {
namespace device {
namespace {

std::size_t BytesOf(const TextureState& texture, const frame::TextureRegion& region) {
    return ByteSize(texture.desc.format, region.width, region.height) * region.layers;
}

void CheckFills(const TextureState& texture, const frame::TextureRegion& region, std::size_t bytes,
                std::size_t elementSize) {
    const SurfaceFormatInfo& format = Describe(texture.desc.format);
    if (elementSize == 0 || format.blockBytes % elementSize != 0)
        Fail<ArgumentError>("elements of {} bytes do not fit the {} bytes of SurfaceFormat::{}", elementSize,
                            format.blockBytes, format.name);
    if (bytes != BytesOf(texture, region))
        Fail<ArgumentError>("{} x {} x {} texels of the {} take {} bytes, but the data has {}", region.width,
                            region.height, region.layers, texture.Label(), BytesOf(texture, region), bytes);
}

void CheckHasTexels(const TextureState& texture) {
    if (texture.desc.depth != DepthFormat::None)
        Fail<InvalidOperationError>("a depth texture can only be drawn to and sampled");
}

template <class T>
T Load(const std::byte* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// As a shader samples it, but for sRGB, which stays encoded.
Vector4 Decode(SurfaceFormat format, const std::byte* texel) {
    const auto fromBgra = [](Vector4 v) { return Vector4(v.z, v.y, v.x, v.w); };
    using U16 = std::uint16_t;
    using U32 = std::uint32_t;
    using U64 = std::uint64_t;
    switch (format) {
        case SurfaceFormat::Bgr565: return fromBgra({glm::unpackUnorm1x5_1x6_1x5(Load<U16>(texel)), 1});
        case SurfaceFormat::Bgra5551: return fromBgra(glm::unpackUnorm3x5_1x1(Load<U16>(texel)));
        case SurfaceFormat::Bgra4444: return fromBgra(glm::unpackUnorm4x4(Load<U16>(texel)));
        case SurfaceFormat::NormalizedByte2: return {glm::unpackSnorm2x8(Load<U16>(texel)), 1, 1};
        case SurfaceFormat::NormalizedByte4: return glm::unpackSnorm4x8(Load<U32>(texel));
        case SurfaceFormat::Rgba1010102: return glm::unpackUnorm3x10_1x2(Load<U32>(texel));
        case SurfaceFormat::Rg32: return {glm::unpackUnorm2x16(Load<U32>(texel)), 1, 1};
        case SurfaceFormat::Rgba64: return glm::unpackUnorm4x16(Load<U64>(texel));
        case SurfaceFormat::Alpha8: return {0, 0, 0, glm::unpackUnorm1x8(Load<std::uint8_t>(texel))};
        case SurfaceFormat::Indexed8: return {glm::unpackUnorm1x8(Load<std::uint8_t>(texel)), 1, 1, 1};
        case SurfaceFormat::Single: return {Load<float>(texel), 1, 1, 1};
        case SurfaceFormat::Vector2: return {Load<Vector2>(texel), 1, 1};
        case SurfaceFormat::Vector4: return Load<Vector4>(texel);
        case SurfaceFormat::HalfSingle: return {glm::unpackHalf1x16(Load<U16>(texel)), 1, 1, 1};
        case SurfaceFormat::HalfVector2: return {glm::unpackHalf2x16(Load<U32>(texel)), 1, 1};
        default: return glm::unpackHalf4x16(Load<U64>(texel));
    }
}

}  // namespace

frame::TextureRegion RegionOf(const TextureState& texture, int level, const std::optional<Box>& box, int face) {
    const frame::TextureDesc& desc = texture.desc;
    if (level < 0 || level >= desc.levels)
        Fail<ArgumentError>("the {} has levels 0 to {}, and no level {}", texture.Label(), desc.levels - 1, level);
    CheckEnum(CubeMapFace(face), CubeMapFace::NegativeZ, "CubeMapFace");

    const bool isVolume = desc.shape == frame::TextureShape::Volume;
    const Box whole{0, 0, 0, desc.WidthAt(level), desc.HeightAt(level), isVolume ? desc.LayersAt(level) : 1};
    const Box part = box.value_or(whole);
    const auto inside = [](int start, int size, int limit) { return start >= 0 && size > 0 && size <= limit - start; };
    if (!inside(part.x, part.width, whole.width) || !inside(part.y, part.height, whole.height))
        Fail<ArgumentError>("the rectangle ({}, {}, {}, {}) is empty or leaves the {} x {} texels of the {}", part.x,
                            part.y, part.width, part.height, whole.width, whole.height, texture.Label());
    if (!inside(part.z, part.depth, whole.depth))
        Fail<ArgumentError>("{} slices from {} on are none, or not among the {} of the {}", part.depth, part.z,
                            whole.depth, texture.Label());

    const int block = Describe(desc.format).blockSide;
    const auto aligned = [&](int start, int size, int limit) {
        return start % block == 0 && (size % block == 0 || start + size == limit);
    };
    if (!aligned(part.x, part.width, whole.width) || !aligned(part.y, part.height, whole.height))
        Fail<ArgumentError>("the rectangle ({}, {}, {}, {}) cuts through compressed blocks", part.x, part.y, part.width,
                            part.height);
    return {texture.id, level, part.x, part.y, isVolume ? part.z : face, part.width, part.height, part.depth};
}

void CheckWritable(const TextureState& texture) {
    CheckHasTexels(texture);
    if (texture.desc.samples > 1)
        Fail<InvalidOperationError>("the {} is multisampled, so it can only be drawn to", texture.Label());
}

void ReadRegion(TextureState& texture, const frame::TextureRegion& region, DataDestination data) {
    CheckHasTexels(texture);
    CheckFills(texture, region, data.bytes.size(), data.elementSize);
    Core& core = *texture.core;
    if (!texture.id && core.rules.Stubs(Feature::ThreeDimensionalPipeline, "Texture::GetData")) {
        std::ranges::fill(data.bytes, std::byte{0});
        return core.rules.Warn("Texture::GetData");
    }
    core.rules.Require(Feature::ReadBack, "reading pixels");
    if (!texture.internal) core.rules.Require(texture.desc.format, FormatUsage::TransferSource, "GetData");
    core.recorder.Read(texture, region, data.bytes);
}

Image ReadImage(SurfaceFormat format, int width, int height, const std::function<void(DataDestination)>& read) {
    const SurfaceFormatInfo& info = Describe(format);
    if (info.blockSide > 1) Fail<NotSupportedError>("SurfaceFormat::{} cannot be read as an Image", info.name);
    std::vector<Color> pixels(std::size_t(width) * height);
    if (format == SurfaceFormat::Color || format == SurfaceFormat::ColorSrgb || format == SurfaceFormat::ColorBgra) {
        read(pixels);
        if (format == SurfaceFormat::ColorBgra)
            for (Color& pixel : pixels) std::swap(pixel.r, pixel.b);
    } else {
        std::vector<std::byte> texels(ByteSize(format, width, height));
        read(texels);
        for (std::size_t index = 0; index < pixels.size(); ++index)
            pixels[index] = Color::FromVector(Decode(format, &texels[index * info.blockBytes]));
    }
    return {width, height, std::move(pixels), AlphaMode::Premultiplied};
}

Image ReadImage(TextureState& texture, const frame::TextureRegion& region) {
    return ReadImage(texture.desc.format, region.width, region.height,
                     [&](DataDestination texels) { ReadRegion(texture, region, texels); });
}

}  // namespace device

void Texture::Write(const Region& region, DataSource data) {
    auto& texture = device::Live<device::TextureState>(*this);
    device::CheckWritable(texture);
    const frame::TextureRegion texels = device::RegionOf(texture, region.level, region.box, int(region.face));
    device::CheckFills(texture, texels, data.bytes.size(), data.elementSize);
    device::Rules& rules = texture.core->rules;
    if (!texture.id && rules.Stubs(Feature::ThreeDimensionalPipeline, "Texture::SetData"))
        return rules.Warn("Texture::SetData");
    rules.Require(texture.desc.format, FormatUsage::TransferDestination, "SetData");
    texture.core->recorder.Upload(texture, texels, data.bytes);
}

void Texture::Read(const Region& region, DataDestination data) const {
    auto& texture = device::Live<device::TextureState>(*this);
    device::ReadRegion(texture, device::RegionOf(texture, region.level, region.box, int(region.face)), data);
}

std::size_t Texture::BytesOf(const Region& region) const {
    const auto& texture = device::Live<device::TextureState>(*this);
    return device::BytesOf(texture, device::RegionOf(texture, region.level, region.box, int(region.face)));
}

void Texture::GenerateMips() {
    auto& texture = device::Live<device::TextureState>(*this);
    device::CheckHasTexels(texture);
    if (texture.desc.levels == 1) return;
    device::Rules& rules = texture.core->rules;
    if (!texture.id && rules.Stubs(Feature::ThreeDimensionalPipeline, "GenerateMips"))
        return rules.Warn("GenerateMips");
    rules.RequireMipGeneration(texture.desc.format, "GenerateMips");
    texture.core->recorder.GenerateMips(texture);
}

Image Texture2D::ToImage(int level) const {
    auto& texture = device::Live<device::TextureState>(*this);
    return device::ReadImage(texture, device::RegionOf(texture, level, {}));
}

}  // namespace tessera
