// Textures: flat, cube and volume.
//
// Data is tightly packed, top row first, and must fill its region exactly; the size of its elements must divide that of
// a texel. A region of a compressed texture starts on a block, and ends on one or at the level's edge. Uploads take
// effect in call order, and reads wait for what was drawn before them. A new texture holds zeros.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "tessera/formats.hpp"
#include "tessera/image.hpp"
#include "tessera/math.hpp"
#include "tessera/resource.hpp"

namespace tessera {

/// Texels of a volume. `z` and `depth` count slices.
struct Box {
    int x = 0, y = 0, z = 0, width = 0, height = 0, depth = 0;
};

class TESSERA_API Texture : public GraphicsResource {
public:
    SurfaceFormat Format() const { return format_; }
    int LevelCount() const { return levels_; }
    /// Fills every smaller level from level 0. Not for compressed or indexed formats.
    void GenerateMips();

protected:
    explicit Texture(std::shared_ptr<device::Resource> texture);

    /// Where an operation acts. With no box it is the whole level, of one face if the texture is a cube.
    struct Region {
        int level = 0;
        std::optional<Box> box{};
        CubeMapFace face = CubeMapFace::PositiveX;
    };
    static Region RegionOf(int level, const std::optional<Rect>& rect, CubeMapFace face = CubeMapFace::PositiveX) {
        if (!rect) return {level, {}, face};
        return {level, Box{rect->x, rect->y, 0, rect->width, rect->height, 1}, face};
    }

    void Write(const Region& region, DataSource data);
    void Read(const Region& region, DataDestination data) const;
    std::size_t BytesOf(const Region& region) const;
    template <class T>
    std::vector<T> Read(const Region& region) const {
        std::vector<T> data(BytesOf(region) / sizeof(T));
        Read(region, data);
        return data;
    }

    int width_, height_, layers_;

private:
    int levels_;
    SurfaceFormat format_;
};

struct TextureOptions {
    int width = 0, height = 0;
    /// Every level down to 1 x 1.
    bool mipmaps = false;
    SurfaceFormat format = SurfaceFormat::Color;
    /// With `mipmaps`, stops the chain after this many levels; 0 does not.
    int maxLevels = 0;
    /// Compute shaders may bind it as an image.
    bool storage = false;
};

struct TextureLoadOptions {
    /// What the texture is to hold. Premultiplied suits the default blend state.
    AlphaMode alpha = AlphaMode::Premultiplied;
    /// Generates levels, unless the file has its own.
    bool mipmaps = false;
    /// Stores 8-bit colour as ColorSrgb.
    bool srgb = false;
};

class TESSERA_API Texture2D : public Texture {
public:
    Texture2D(GraphicsDevice& device, const TextureOptions& options);
    /// Reads what Image::FromFile does, and XNB. A DDS or XNB brings its format and levels. Throws LoadError.
    static Texture2D FromFile(GraphicsDevice& device, const std::filesystem::path& path,
                              const TextureLoadOptions& options = {});
    /// From the bytes of a file.
    static Texture2D FromMemory(GraphicsDevice& device, std::span<const std::byte> file,
                                const TextureLoadOptions& options = {});
    static Texture2D FromImage(GraphicsDevice& device, const Image& image, const TextureLoadOptions& options = {});

    int Width() const { return width_; }
    int Height() const { return height_; }
    Rect Bounds() const { return {0, 0, width_, height_}; }

    void SetData(DataSource data, int level = 0, const std::optional<Rect>& rect = {}) {
        Write(RegionOf(level, rect), data);
    }
    void GetData(DataDestination data, int level = 0, const std::optional<Rect>& rect = {}) const {
        Read(RegionOf(level, rect), data);
    }
    template <class T>
    std::vector<T> GetData(int level = 0, const std::optional<Rect>& rect = {}) const {
        return Read<T>(RegionOf(level, rect));
    }
    /// The stored values as 8-bit colours, marked premultiplied. Not for compressed formats.
    Image ToImage(int level = 0) const;

protected:
    friend struct device::Access;
    explicit Texture2D(std::shared_ptr<device::Resource> texture) : Texture(std::move(texture)) {}
};

struct TextureCubeOptions {
    int size = 0;
    bool mipmaps = false;
    SurfaceFormat format = SurfaceFormat::Color;
    int maxLevels = 0;
};

class TESSERA_API TextureCube : public Texture {
public:
    TextureCube(GraphicsDevice& device, const TextureCubeOptions& options);
    /// Reads a DDS or XNB. Throws LoadError.
    static TextureCube FromFile(GraphicsDevice& device, const std::filesystem::path& path,
                                const TextureLoadOptions& options = {});
    static TextureCube FromMemory(GraphicsDevice& device, std::span<const std::byte> file,
                                  const TextureLoadOptions& options = {});

    int Size() const { return width_; }

    void SetData(CubeMapFace face, DataSource data, int level = 0, const std::optional<Rect>& rect = {}) {
        Write(RegionOf(level, rect, face), data);
    }
    void GetData(CubeMapFace face, DataDestination data, int level = 0, const std::optional<Rect>& rect = {}) const {
        Read(RegionOf(level, rect, face), data);
    }
    template <class T>
    std::vector<T> GetData(CubeMapFace face, int level = 0, const std::optional<Rect>& rect = {}) const {
        return Read<T>(RegionOf(level, rect, face));
    }

protected:
    explicit TextureCube(std::shared_ptr<device::Resource> texture) : Texture(std::move(texture)) {}
};

struct Texture3DOptions {
    int width = 0, height = 0, depth = 0;
    bool mipmaps = false;
    SurfaceFormat format = SurfaceFormat::Color;
    int maxLevels = 0;
};

class TESSERA_API Texture3D : public Texture {
public:
    Texture3D(GraphicsDevice& device, const Texture3DOptions& options);
    /// Reads a DDS or XNB, and keeps its texels as they are. Throws LoadError.
    static Texture3D FromFile(GraphicsDevice& device, const std::filesystem::path& path);
    static Texture3D FromMemory(GraphicsDevice& device, std::span<const std::byte> file);

    int Width() const { return width_; }
    int Height() const { return height_; }
    int Depth() const { return layers_; }

    void SetData(DataSource data, int level = 0, const std::optional<Box>& box = {}) { Write({level, box}, data); }
    void GetData(DataDestination data, int level = 0, const std::optional<Box>& box = {}) const {
        Read({level, box}, data);
    }
    template <class T>
    std::vector<T> GetData(int level = 0, const std::optional<Box>& box = {}) const {
        return Read<T>({level, box});
    }
};

}  // namespace tessera
