#include "content/images/textures.hpp"

#include "content/loading.hpp"
#include "content/xnb/assets.hpp"
#include "tessera/graphics_device.hpp"

namespace tessera {
namespace content {
namespace {

TextureData DecodeContainer(Bytes file) {
    if (IsDds(file)) return DecodeDds(file);
    if (xnb::IsXnb(file)) return xnb::ReadTexture(file);
    Fail<LoadError>("it is not a DDS or XNB file");
}

/// Converts `data` as the options and the renderer need, and says how to make its texture.
TextureOptions Prepare(GraphicsDevice& device, TextureData& data, const TextureLoadOptions& options) {
    data.ConvertAlpha(options.alpha);
    const SurfaceFormatInfo& info = Describe(data.format);
    const bool generate = options.mipmaps && data.levels == 1;
    // Up to 8 bits a channel, widening loses nothing, so it stands in for a format that the renderer lacks.
    const bool narrow = data.format <= SurfaceFormat::Dxt5 || data.format == SurfaceFormat::ColorBgra;
    const bool sampled = device.GetCapabilities().Get(data.format).Has(FormatUsage::Sampled);
    if (narrow && (options.srgb || !sampled || (generate && info.blockSide > 1))) data.ConvertToColor();
    return {.width = data.width,
            .height = data.height,
            .mipmaps = generate || data.levels > 1,
            .format = narrow && options.srgb ? SurfaceFormat::ColorSrgb : data.format,
            .maxLevels = data.levels > 1 ? data.levels : 0};
}

template <class Kind>
Kind LoadNamed(GraphicsDevice& device, const std::filesystem::path& path, const auto&... options) {
    Kind texture = LoadFile(path, [&](Bytes file) { return Kind::FromMemory(device, file, options...); });
    texture.SetName(PathToText(path.filename()));
    return texture;
}

}  // namespace

Texture2D MakeTexture2D(GraphicsDevice& device, TextureData data, const TextureLoadOptions& options) {
    if (data.faces != 1 || data.depth > 0)
        Fail<LoadError>("it is a {}, not a flat texture", data.depth > 0 ? "volume" : "cube map");
    Texture2D texture(device, Prepare(device, data, options));
    for (int level = 0; level < data.levels; ++level) texture.SetData(data.surfaces[level], level);
    if (texture.LevelCount() > data.levels) texture.GenerateMips();
    return texture;
}

}  // namespace content

Texture2D Texture2D::FromFile(GraphicsDevice& device, const std::filesystem::path& path,
                              const TextureLoadOptions& options) {
    return content::LoadNamed<Texture2D>(device, path, options);
}

Texture2D Texture2D::FromMemory(GraphicsDevice& device, std::span<const std::byte> file,
                                const TextureLoadOptions& options) {
    if (content::IsDds(file) || content::xnb::IsXnb(file))
        return MakeTexture2D(device, content::DecodeContainer(file), options);
    return FromImage(device, Image::FromMemory(file, options.alpha), options);
}

Texture2D Texture2D::FromImage(GraphicsDevice& device, const Image& image, const TextureLoadOptions& options) {
    if (image.Alpha() != options.alpha) {
        Image converted = image;
        converted.ConvertAlpha(options.alpha);
        return FromImage(device, converted, options);
    }
    Texture2D texture(device, {image.Width(), image.Height(), options.mipmaps,
                               options.srgb ? SurfaceFormat::ColorSrgb : SurfaceFormat::Color});
    texture.SetData(image.Pixels());
    if (texture.LevelCount() > 1) texture.GenerateMips();
    return texture;
}

TextureCube TextureCube::FromFile(GraphicsDevice& device, const std::filesystem::path& path,
                                  const TextureLoadOptions& options) {
    return content::LoadNamed<TextureCube>(device, path, options);
}

TextureCube TextureCube::FromMemory(GraphicsDevice& device, std::span<const std::byte> file,
                                    const TextureLoadOptions& options) {
    content::TextureData data = content::DecodeContainer(file);
    if (data.faces != 6) Fail<LoadError>("it is not a cube map");
    const TextureOptions shape = content::Prepare(device, data, options);
    TextureCube cube(device, {shape.width, shape.mipmaps, shape.format, shape.maxLevels});
    for (int i = 0; i < std::ssize(data.surfaces); ++i)
        cube.SetData(CubeMapFace(i / data.levels), data.surfaces[i], i % data.levels);
    if (cube.LevelCount() > data.levels) cube.GenerateMips();
    return cube;
}

Texture3D Texture3D::FromFile(GraphicsDevice& device, const std::filesystem::path& path) {
    return content::LoadNamed<Texture3D>(device, path);
}

Texture3D Texture3D::FromMemory(GraphicsDevice& device, std::span<const std::byte> file) {
    const content::TextureData data = content::DecodeContainer(file);
    if (data.depth == 0) Fail<LoadError>("it is not a volume texture");
    Texture3D volume(
        device, {data.width, data.height, data.depth, data.levels > 1, data.format, data.levels > 1 ? data.levels : 0});
    for (int level = 0; level < data.levels; ++level) volume.SetData(data.surfaces[level], level);
    return volume;
}

}  // namespace tessera
