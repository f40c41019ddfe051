#include "renderers/opengl/textures.hpp"

#include <algorithm>
#include <cstring>

#include "renderers/opengl/formats.hpp"

namespace tessera::opengl {
namespace {

using frame::TextureRegion;
using frame::TextureShape;

GLenum ImageTarget(const Texture& texture, int layer) {
    return texture.desc.shape == TextureShape::Cube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer : texture.target;
}

std::size_t LayerBytes(const frame::TextureDesc& desc, int level) {
    return ByteSize(desc.format, desc.WidthAt(level), desc.HeightAt(level));
}

/// Calls `visit` with the offset in the whole level, the offset in the tightly packed region, and the length of each
/// row.
template <class Visit>
void ForEachRow(const frame::TextureDesc& desc, const TextureRegion& region, Visit visit) {
    const int side = Describe(desc.format).blockSide;
    const std::size_t pitch = ByteSize(desc.format, desc.WidthAt(region.level), 1);
    const std::size_t length = ByteSize(desc.format, region.width, 1), left = ByteSize(desc.format, region.x, 1);
    std::size_t packed = 0;
    for (int layer = region.layer; layer < region.layer + region.layers; ++layer)
        for (int y = region.y; y < region.y + region.height; y += side, packed += length)
            visit(layer * LayerBytes(desc, region.level) + y / side * pitch + left, packed, length);
}

GLint WrapOf(TextureAddressMode mode) {
    constexpr std::array kModes{GL_REPEAT, GL_CLAMP_TO_EDGE, GL_MIRRORED_REPEAT, GL_CLAMP_TO_BORDER};
    return kModes[std::size_t(mode)];
}

}  // namespace

GLenum CompareFunctionOf(CompareFunction function) {
    constexpr std::array kFunctions{GL_ALWAYS, GL_NEVER,  GL_LESS,    GL_LEQUAL,
                                    GL_EQUAL,  GL_GEQUAL, GL_GREATER, GL_NOTEQUAL};
    return kFunctions[std::size_t(function)];
}

void Texture::AttachForDrawing(const Driver& gl, GLenum framebuffer, GLenum attachment, int layer) const {
    if (!samples.empty()) gl.FramebufferRenderbuffer(framebuffer, attachment, GL_RENDERBUFFER, samples[layer]);
    else AttachTexels(gl, framebuffer, attachment, 0, layer);
}

void Texture::AttachTexels(const Driver& gl, GLenum framebuffer, GLenum attachment, int level, int layer) const {
    if (desc.shape == TextureShape::Volume) gl.FramebufferTextureLayer(framebuffer, attachment, name, level, layer);
    else gl.FramebufferTexture2D(framebuffer, attachment, ImageTarget(*this, layer), name, level);
}

GLenum Texture::DepthAttachment() const {
    return desc.depth == DepthFormat::Depth24Stencil8 ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT;
}

class Textures::Scratch {
public:
    Scratch(const Textures& textures, GLenum binding, GLenum attachment = GL_COLOR_ATTACHMENT0)
        : gl_(textures.gl_), binding_(binding), attachment_(attachment) {
        gl_.BindFramebuffer(binding,
                            binding == GL_READ_FRAMEBUFFER ? textures.readFramebuffer_ : textures.drawFramebuffer_);
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    /// An attachment would keep a deleted texture's memory.
    ~Scratch() { gl_.FramebufferRenderbuffer(binding_, attachment_, GL_RENDERBUFFER, 0); }

    void AttachForDrawing(const Texture& texture, int layer) const {
        texture.AttachForDrawing(gl_, binding_, attachment_, layer);
    }
    void AttachTexels(const Texture& texture, int level, int layer) const {
        texture.AttachTexels(gl_, binding_, attachment_, level, layer);
    }

private:
    const Driver& gl_;
    GLenum binding_, attachment_;
};

Textures::Textures(const Driver& gl, Framebuffers& framebuffers,
                   const std::array<FormatSupport, kSurfaceFormatCount>& formats)
    : gl_(gl),
      framebuffers_(framebuffers),
      formats_(formats),
      readFramebuffer_(gl, gl.GenFramebuffers, gl.DeleteFramebuffers),
      drawFramebuffer_(gl, gl.GenFramebuffers, gl.DeleteFramebuffers),
      maxMipBias_(float(gl.Integer(GL_MAX_TEXTURE_LOD_BIAS))) {
    if (gl.Has(
            {.desktop = 46, .extensions = {"GL_EXT_texture_filter_anisotropic", "GL_ARB_texture_filter_anisotropic"}}))
        maxAnisotropy_ = int(gl.Integer(GL_MAX_TEXTURE_MAX_ANISOTROPY));
    // Before OpenGL 4.1, a read buffer with nothing attached makes a framebuffer incomplete, even for drawing.
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, drawFramebuffer_);
    gl.ReadBuffer(GL_NONE);
    gl.PixelStorei(GL_PACK_ALIGNMENT, 1);
    gl.PixelStorei(GL_UNPACK_ALIGNMENT, 1);
    if (!gl.es) gl.Enable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
}

bool Textures::HasBorders() const {
    return gl_.Has({33, 32, {"GL_OES_texture_border_clamp", "GL_EXT_texture_border_clamp"}});
}

bool Textures::CanSkipSrgbDecoding() const { return gl_.Has({.extensions = {"GL_EXT_texture_sRGB_decode"}}); }

std::unique_ptr<Texture> Textures::Create(const frame::TextureDesc& desc) {
    auto texture = std::make_unique<Texture>(framebuffers_);
    texture->desc = desc;
    const bool depth = desc.depth != DepthFormat::None;
    const GLenum internal = depth ? InternalFormatOf(desc.depth) : FormatOf(desc.format).internal;
    if (desc.samples > 1) {
        for (int layer = 0; layer < desc.layers; ++layer) {
            gl_.BindRenderbuffer(GL_RENDERBUFFER,
                                 texture->samples.emplace_back(gl_, gl_.GenRenderbuffers, gl_.DeleteRenderbuffers));
            gl_.RenderbufferStorageMultisample(GL_RENDERBUFFER, desc.samples, internal, desc.width, desc.height);
        }
    }
    if (!depth || desc.samples == 1) {
        constexpr std::array kTargets{GL_TEXTURE_2D, GL_TEXTURE_CUBE_MAP, GL_TEXTURE_3D};
        const GLenum target = texture->target = kTargets[std::size_t(desc.shape)];
        texture->name = Object(gl_, gl_.GenTextures, gl_.DeleteTextures);
        gl_.BindTexture(target, texture->name);
        if (target == GL_TEXTURE_3D)
            gl_.TexStorage3D(target, desc.levels, internal, desc.width, desc.height, desc.layers);
        else gl_.TexStorage2D(target, desc.levels, internal, desc.width, desc.height);
        for (GLenum channel = GL_TEXTURE_SWIZZLE_R; const GLint source : SwizzleOf(desc))
            gl_.TexParameteri(target, channel++, source);
    }

    texture->cleared = texture->attachable = depth || formats_[std::size_t(desc.format)].Has(FormatUsage::RenderTarget);
    if (texture->attachable) {
        Clear(*texture);
    } else if (!gl_.GetTexImage) {
        for (int level = 0; level < desc.levels; ++level)
            texture->levels.emplace_back(LayerBytes(desc, level) * desc.LayersAt(level));
    }
    return texture;
}

void Textures::Clear(const Texture& texture) {
    const frame::TextureDesc& desc = texture.desc;
    if (desc.depth != DepthFormat::None) {
        const Scratch scratch(*this, GL_DRAW_FRAMEBUFFER, texture.DepthAttachment());
        scratch.AttachForDrawing(texture, 0);
        // Before OpenGL 4.1, a draw buffer with nothing attached makes a framebuffer incomplete.
        const GLenum none = GL_NONE, first = GL_COLOR_ATTACHMENT0;
        gl_.DrawBuffers(1, &none);
        gl_.ClearBufferfi(GL_DEPTH_STENCIL, 0, 1, 0);
        return gl_.DrawBuffers(1, &first);
    }
    constexpr std::array<float, 4> kZeros{};
    const Scratch scratch(*this, GL_DRAW_FRAMEBUFFER);
    for (int level = 0; level < desc.levels; ++level) {
        for (int layer = 0; layer < desc.LayersAt(level); ++layer) {
            scratch.AttachTexels(texture, level, layer);
            gl_.ClearBufferfv(GL_COLOR, 0, kZeros.data());
        }
    }
    for (int layer = 0; layer < int(texture.samples.size()); ++layer) {
        scratch.AttachForDrawing(texture, layer);
        gl_.ClearBufferfv(GL_COLOR, 0, kZeros.data());
    }
}

std::unique_ptr<Sampler> Textures::CreateSampler(const gpu::SamplerDesc& desc) const {
    auto sampler = std::make_unique<Sampler>();
    sampler->desc = desc;
    const GLuint name = sampler->name = Object(gl_, gl_.GenSamplers, gl_.DeleteSamplers);
    const SamplerState& state = desc.state;

    const FilterParts filter = PartsOf(state.filter);
    const GLint minFilter = filter.minLinear ? GL_LINEAR : GL_NEAREST;
    constexpr std::array kMipFilters{GL_NEAREST_MIPMAP_NEAREST, GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_LINEAR,
                                     GL_LINEAR_MIPMAP_LINEAR};
    gl_.SamplerParameteri(name, GL_TEXTURE_MIN_FILTER,
                          desc.firstLevelOnly ? minFilter : kMipFilters[2 * filter.mipLinear + filter.minLinear]);
    gl_.SamplerParameteri(name, GL_TEXTURE_MAG_FILTER, filter.magLinear ? GL_LINEAR : GL_NEAREST);
    if (state.filter == TextureFilter::Anisotropic && maxAnisotropy_ > 1)
        gl_.SamplerParameterf(name, GL_TEXTURE_MAX_ANISOTROPY,
                              float(std::clamp(state.maxAnisotropy, 1, maxAnisotropy_)));
    if (state.maxMipLevel > 0) gl_.SamplerParameterf(name, GL_TEXTURE_MIN_LOD, float(state.maxMipLevel));
    if (state.mipBias != 0 && !gl_.es)
        gl_.SamplerParameterf(name, GL_TEXTURE_LOD_BIAS, std::clamp(state.mipBias, -maxMipBias_, maxMipBias_));

    gl_.SamplerParameteri(name, GL_TEXTURE_WRAP_S, WrapOf(state.addressU));
    gl_.SamplerParameteri(name, GL_TEXTURE_WRAP_T, WrapOf(state.addressV));
    gl_.SamplerParameteri(name, GL_TEXTURE_WRAP_R, WrapOf(state.addressW));
    if (state.borderColor != BorderColor::Transparent && HasBorders()) {
        const Vector4 border = (state.borderColor == BorderColor::White ? Color::White : Color::Black).ToVector();
        gl_.SamplerParameterfv(name, GL_TEXTURE_BORDER_COLOR, &border.x);
    }
    if (state.comparison) {
        gl_.SamplerParameteri(name, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
        gl_.SamplerParameteri(name, GL_TEXTURE_COMPARE_FUNC, GLint(CompareFunctionOf(*state.comparison)));
    }
    if (desc.undecoded && CanSkipSrgbDecoding())
        gl_.SamplerParameteri(name, GL_TEXTURE_SRGB_DECODE_EXT, GL_SKIP_DECODE_EXT);
    return sampler;
}

void Textures::Upload(Texture& texture, const TextureRegion& region, std::span<const std::byte> bytes) {
    const SurfaceFormat format = texture.desc.format;
    if (IsReordered(format)) {
        converted_.assign(bytes.begin(), bytes.end());
        ReorderForDriver(format, converted_);
        bytes = converted_;
    }
    if (!texture.levels.empty()) {
        ForEachRow(texture.desc, region, [&](std::size_t inLevel, std::size_t packed, std::size_t length) {
            std::memcpy(&texture.levels[region.level][inLevel], &bytes[packed], length);
        });
    }

    const Format& native = FormatOf(format);
    gl_.BindTexture(texture.target, texture.name);
    if (texture.target == GL_TEXTURE_3D) {
        return gl_.TexSubImage3D(GL_TEXTURE_3D, region.level, region.x, region.y, region.layer, region.width,
                                 region.height, region.layers, native.layout, native.type, bytes.data());
    }
    const std::size_t faceBytes = bytes.size() / region.layers;
    for (int i = 0; i < region.layers; ++i) {
        const GLenum target = ImageTarget(texture, region.layer + i);
        if (native.type == 0) {
            gl_.CompressedTexSubImage2D(target, region.level, region.x, region.y, region.width, region.height,
                                        native.internal, GLsizei(faceBytes), &bytes[i * faceBytes]);
        } else {
            gl_.TexSubImage2D(target, region.level, region.x, region.y, region.width, region.height, native.layout,
                              native.type, &bytes[i * faceBytes]);
        }
    }
}

void Textures::Read(Texture& texture, const TextureRegion& region, std::span<std::byte> bytes) {
    if (texture.attachable) {
        ReadAttachable(texture, region, bytes);
    } else {
        if (texture.levels.empty()) converted_ = ReadLevel(texture, region.level);
        const std::vector<std::byte>& level = texture.levels.empty() ? converted_ : texture.levels[region.level];
        ForEachRow(texture.desc, region, [&](std::size_t inLevel, std::size_t packed, std::size_t length) {
            std::memcpy(&bytes[packed], &level[inLevel], length);
        });
    }
    ReorderFromDriver(texture.desc.format, bytes);
}

void Textures::ReadAttachable(const Texture& texture, const TextureRegion& region, std::span<std::byte> bytes) {
    const SurfaceFormat format = texture.desc.format;
    const Format& native = FormatOf(format);
    const bool direct = !gl_.es || (native.layout == GL_RGBA && native.type == WideTypeOf(format));
    const std::size_t layerBytes = bytes.size() / region.layers;
    const Scratch scratch(*this, GL_READ_FRAMEBUFFER);
    for (int i = 0; i < region.layers; ++i) {
        scratch.AttachTexels(texture, region.level, region.layer + i);
        const std::span<std::byte> texels = bytes.subspan(i * layerBytes, layerBytes);
        if (direct) {
            gl_.ReadPixels(region.x, region.y, region.width, region.height, native.layout, native.type, texels.data());
            continue;
        }
        converted_.resize(WideTexelBytes(format) * region.width * region.height);
        gl_.ReadPixels(region.x, region.y, region.width, region.height, GL_RGBA, WideTypeOf(format), converted_.data());
        Narrow(format, converted_, texels);
    }
}

std::vector<std::byte> Textures::ReadLevel(const Texture& texture, int level) const {
    const frame::TextureDesc& desc = texture.desc;
    const Format& native = FormatOf(desc.format);
    std::vector<std::byte> bytes(LayerBytes(desc, level) * desc.LayersAt(level));
    gl_.BindTexture(texture.target, texture.name);
    for (int face = 0; face < (desc.shape == TextureShape::Cube ? desc.layers : 1); ++face) {
        std::byte* out = &bytes[face * LayerBytes(desc, level)];
        if (native.type == 0) gl_.GetCompressedTexImage(ImageTarget(texture, face), level, out);
        else gl_.GetTexImage(ImageTarget(texture, face), level, native.layout, native.type, out);
    }
    return bytes;
}

void Textures::Copy(Texture& source, Texture& destination, const frame::TextureCopy& regions) {
    const TextureRegion &from = regions.source, &to = regions.destination;
    if (!source.attachable) {
        std::vector<std::byte> bytes(ByteSize(source.desc.format, from.width, from.height));
        Read(source, from, bytes);
        return Upload(destination, to, bytes);
    }
    const Scratch read(*this, GL_READ_FRAMEBUFFER), draw(*this, GL_DRAW_FRAMEBUFFER);
    read.AttachTexels(source, from.level, from.layer);
    draw.AttachTexels(destination, to.level, to.layer);
    gl_.BlitFramebuffer(from.x, from.y, from.x + from.width, from.y + from.height, to.x, to.y, to.x + to.width,
                        to.y + to.height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void Textures::Resolve(const Texture& texture, int layer) {
    const Scratch read(*this, GL_READ_FRAMEBUFFER), draw(*this, GL_DRAW_FRAMEBUFFER);
    read.AttachForDrawing(texture, layer);
    draw.AttachTexels(texture, 0, layer);
    const int width = texture.desc.width, height = texture.desc.height;
    gl_.BlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
}

void Textures::GenerateMips(const Texture& texture) const {
    gl_.BindTexture(texture.target, texture.name);
    gl_.GenerateMipmap(texture.target);
}

}  // namespace tessera::opengl
