// Textures, buffers and queries.
#include <utility>

#include "base/files.hpp"
#include "c_api/values.hpp"
#include "tessera/queries.hpp"

using namespace tessera;
using namespace tessera::c_api;

struct TesseraOcclusionQuery {
    OcclusionQuery object;
};

// The last constant of each list.
static_assert(TESSERA_FORMAT_INDEXED8 == kSurfaceFormatCount - 1);
static_assert(TESSERA_DEPTH24_STENCIL8 == int(DepthFormat::Depth24Stencil8));
static_assert(TESSERA_FACE_NEGATIVE_Z == int(CubeMapFace::NegativeZ));
static_assert(TESSERA_ELEMENT_HALF_VECTOR4 == int(VertexElementFormat::HalfVector4));
static_assert(TESSERA_USAGE_TESSELLATE_FACTOR == int(VertexElementUsage::TessellateFactor));
static_assert(TESSERA_SET_DATA_NO_OVERWRITE == int(SetDataOptions::NoOverwrite));

namespace {

TextureLoadOptions LoadOptions(const TesseraTextureLoadOptions* options) {
    if (!options) return {};
    return {options->straightAlpha ? AlphaMode::Straight : AlphaMode::Premultiplied, options->mipmaps, options->srgb};
}

/// Calls `transfer` with the texture, and with the arguments of its SetData and GetData.
void Transfer(TesseraTexture* texture, const TesseraRegion* region, auto data, auto transfer) {
    const auto [level, face, area, z, depth] = region ? *region : TesseraRegion{};
    if (auto* cube = GetIf<TextureCube>(texture)) return transfer(*cube, CubeMapFace(face), data, level, Part(area));
    if (auto* flat = GetIf<Texture2D>(texture)) return transfer(*flat, data, level, Part(area));
    const Box box{area.x, area.y, z, area.width, area.height, depth};
    transfer(As<Texture3D>(texture), data, level, Part(area) ? std::optional(box) : std::nullopt);
}

int RecordCount(std::size_t bytes, std::size_t recordBytes) {
    if (bytes % recordBytes != 0 || !std::in_range<int>(bytes / recordBytes)) {
        Fail<ArgumentError>("{} bytes do not make a buffer of {}-byte records", bytes, recordBytes);
    }
    return int(bytes / recordBytes);
}

TesseraBuffer* NewBuffer(auto buffer, const void* data, std::size_t bytes) {
    if (data) buffer.SetData(BytesAt(data, bytes));
    return new TesseraBuffer{std::move(buffer)};
}

}  // namespace

TesseraResult tessera_texture_create(TesseraDevice* device, const TesseraTextureOptions* options,
                                     TesseraTexture** texture) {
    return Give(texture, [&] {
        return new TesseraTexture{Texture2D(Get(device), std::bit_cast<TextureOptions>(*NotNull(options)))};
    });
}

TesseraResult tessera_texture_create_cube(TesseraDevice* device, int size, bool mipmaps, int format,
                                          TesseraTexture** texture) {
    return Give(texture,
                [&] { return new TesseraTexture{TextureCube(Get(device), {size, mipmaps, SurfaceFormat(format)})}; });
}

TesseraResult tessera_texture_create_volume(TesseraDevice* device, int width, int height, int depth, bool mipmaps,
                                            int format, TesseraTexture** texture) {
    return Give(texture, [&] {
        return new TesseraTexture{Texture3D(Get(device), {width, height, depth, mipmaps, SurfaceFormat(format)})};
    });
}

TesseraResult tessera_texture_create_target(TesseraDevice* device, const TesseraRenderTargetOptions* options,
                                            TesseraTexture** target) {
    return Give(target, [&] {
        const TesseraRenderTargetOptions& o = *NotNull(options);
        const auto usage = o.discardContents ? RenderTargetUsage::DiscardContents : RenderTargetUsage::PreserveContents;
        return new TesseraTexture{
            RenderTarget2D(Get(device), {o.width, o.height, DepthFormat(o.depthFormat), o.samples,
                                         SurfaceFormat(o.format), o.mipmaps, usage, o.sampledDepth, o.storage})};
    });
}

TesseraResult tessera_texture_create_cube_target(TesseraDevice* device, int size, int depthFormat, int samples,
                                                 int format, bool mipmaps, TesseraTexture** target) {
    return Give(target, [&] {
        return new TesseraTexture{
            RenderTargetCube(Get(device), {size, DepthFormat(depthFormat), samples, SurfaceFormat(format), mipmaps})};
    });
}

TesseraResult tessera_texture_create_from_depth(TesseraTexture* target, TesseraTexture** texture) {
    return Give(texture, [&] { return new TesseraTexture{As<RenderTarget2D>(target).DepthTexture()}; });
}

TesseraResult tessera_texture_load(TesseraDevice* device, const char* path, const TesseraTextureLoadOptions* options,
                                   TesseraTexture** texture) {
    return Give(texture, [&] {
        return new TesseraTexture{Texture2D::FromFile(Get(device), PathFromText(NotNull(path)), LoadOptions(options))};
    });
}

TesseraResult tessera_texture_load_memory(TesseraDevice* device, const void* file, size_t bytes,
                                          const TesseraTextureLoadOptions* options, TesseraTexture** texture) {
    return Give(texture, [&] {
        return new TesseraTexture{Texture2D::FromMemory(Get(device), BytesAt(file, bytes), LoadOptions(options))};
    });
}

TesseraResult tessera_texture_load_cube(TesseraDevice* device, const char* path,
                                        const TesseraTextureLoadOptions* options, TesseraTexture** texture) {
    return Give(texture, [&] {
        return new TesseraTexture{
            TextureCube::FromFile(Get(device), PathFromText(NotNull(path)), LoadOptions(options))};
    });
}

void tessera_texture_destroy(TesseraTexture* texture) { delete texture; }

TesseraResult tessera_texture_info(TesseraTexture* texture, TesseraTextureInfo* info) {
    return Give(info, [&] {
        const auto sized = [&](int width, int height, int depth) {
            return TesseraTextureInfo{width, height, depth, int(As<Texture>(texture).Format()),
                                      As<Texture>(texture).LevelCount()};
        };
        if (const auto* cube = GetIf<TextureCube>(texture)) return sized(cube->Size(), cube->Size(), 1);
        if (const auto* flat = GetIf<Texture2D>(texture)) return sized(flat->Width(), flat->Height(), 1);
        const Texture3D& volume = As<Texture3D>(texture);
        return sized(volume.Width(), volume.Height(), volume.Depth());
    });
}

TesseraResult tessera_texture_set_data(TesseraTexture* texture, const TesseraRegion* region, const void* data,
                                       size_t bytes) {
    return Guarded([&] {
        Transfer(texture, region, BytesAt(data, bytes), [](auto& to, auto... arguments) { to.SetData(arguments...); });
    });
}

TesseraResult tessera_texture_get_data(TesseraTexture* texture, const TesseraRegion* region, void* data, size_t bytes) {
    return Guarded([&] {
        Transfer(texture, region, BytesAt(data, bytes),
                 [](auto& from, auto... arguments) { from.GetData(arguments...); });
    });
}

TesseraResult tessera_texture_generate_mips(TesseraTexture* texture) {
    return Guarded([&] { As<Texture>(texture).GenerateMips(); });
}

// ---- Buffers

TesseraResult tessera_buffer_create_vertex(TesseraDevice* device, const TesseraVertices* vertices,
                                           TesseraBuffer** buffer) {
    return Give(buffer, [&] {
        const auto& [elements, elementCount, stride, data, bytes] = *NotNull(vertices);
        const VertexDeclaration layout = Layout(elements, elementCount, stride);
        return NewBuffer(
            VertexBuffer(Get(device),
                         {.declaration = layout, .count = RecordCount(bytes, layout.Stride()), .dynamic = !data}),
            data, bytes);
    });
}

TesseraResult tessera_buffer_create_index(TesseraDevice* device, const TesseraIndices* indices,
                                          TesseraBuffer** buffer) {
    return Give(buffer, [&] {
        const auto& [indexBytes, data, bytes] = *NotNull(indices);
        return NewBuffer(
            IndexBuffer(Get(device),
                        {.size = IndexSize(indexBytes), .count = RecordCount(bytes, indexBytes), .dynamic = !data}),
            data, bytes);
    });
}

TesseraResult tessera_buffer_create_storage(TesseraDevice* device, const void* data, size_t bytes,
                                            TesseraBuffer** buffer) {
    return Give(buffer, [&] { return NewBuffer(StorageBuffer(Get(device), bytes), data, bytes); });
}

TesseraResult tessera_buffer_create_vertex_view(TesseraBuffer* storage, const TesseraVertexElement* elements,
                                                size_t elementCount, int stride, TesseraBuffer** buffer) {
    return Give(buffer, [&] {
        return new TesseraBuffer{VertexBuffer(As<StorageBuffer>(storage), Layout(elements, elementCount, stride))};
    });
}

TesseraResult tessera_buffer_create_index_view(TesseraBuffer* storage, size_t indexBytes, TesseraBuffer** buffer) {
    return Give(buffer,
                [&] { return new TesseraBuffer{IndexBuffer(As<StorageBuffer>(storage), IndexSize(indexBytes))}; });
}

void tessera_buffer_destroy(TesseraBuffer* buffer) { delete buffer; }

TesseraResult tessera_buffer_set_data(TesseraBuffer* buffer, int start, const void* data, size_t bytes, int options) {
    return Guarded([&] { As<Buffer>(buffer).SetData(BytesAt(data, bytes), start, SetDataOptions(options)); });
}

TesseraResult tessera_buffer_get_data(TesseraBuffer* buffer, int start, void* data, size_t bytes) {
    return Guarded([&] { As<Buffer>(buffer).GetData(BytesAt(data, bytes), start); });
}

// ---- Queries

TesseraResult tessera_occlusion_query_create(TesseraDevice* device, TesseraOcclusionQuery** query) {
    return Give(query, [&] { return new TesseraOcclusionQuery{OcclusionQuery(Get(device))}; });
}

void tessera_occlusion_query_destroy(TesseraOcclusionQuery* query) { delete query; }

TesseraResult tessera_occlusion_query_begin(TesseraOcclusionQuery* query) {
    return Guarded([&] { Get(query).Begin(); });
}

TesseraResult tessera_occlusion_query_end(TesseraOcclusionQuery* query) {
    return Guarded([&] { Get(query).End(); });
}

TesseraResult tessera_occlusion_query_is_complete(TesseraOcclusionQuery* query, bool* complete) {
    return Give(complete, [&] { return Get(query).IsComplete(); });
}

TesseraResult tessera_occlusion_query_pixel_count(TesseraOcclusionQuery* query, uint64_t* count) {
    return Give(count, [&] { return Get(query).PixelCount(); });
}
