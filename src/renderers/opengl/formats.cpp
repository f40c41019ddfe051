#include "renderers/opengl/formats.hpp"

#include <bit>
#include <cstring>
#include <glm/gtc/packing.hpp>

namespace tessera::opengl {
namespace {

using enum SurfaceFormat;

constexpr std::array<Format, kSurfaceFormatCount> kFormats{{
    {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE},
    {GL_RGB565, GL_RGB, GL_UNSIGNED_SHORT_5_6_5},
    {GL_RGB5_A1, GL_RGBA, GL_UNSIGNED_SHORT_5_5_5_1},
    {GL_RGBA4, GL_RGBA, GL_UNSIGNED_SHORT_4_4_4_4},
    {GL_COMPRESSED_RGBA_S3TC_DXT1_EXT},
    {GL_COMPRESSED_RGBA_S3TC_DXT3_EXT},
    {GL_COMPRESSED_RGBA_S3TC_DXT5_EXT},
    {GL_RG8_SNORM, GL_RG, GL_BYTE},
    {GL_RGBA8_SNORM, GL_RGBA, GL_BYTE},
    {GL_RGB10_A2, GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV},
    {GL_RG16, GL_RG, GL_UNSIGNED_SHORT},
    {GL_RGBA16, GL_RGBA, GL_UNSIGNED_SHORT},
    {GL_R8, GL_RED, GL_UNSIGNED_BYTE},
    {GL_R32F, GL_RED, GL_FLOAT},
    {GL_RG32F, GL_RG, GL_FLOAT},
    {GL_RGBA32F, GL_RGBA, GL_FLOAT},
    {GL_R16F, GL_RED, GL_HALF_FLOAT},
    {GL_RG16F, GL_RG, GL_HALF_FLOAT},
    {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT},
    {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT},
    {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE},
    {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE},
    {GL_R8, GL_RED, GL_UNSIGNED_BYTE},
}};

template <class From, class To, class Convert>
void ConvertEach(std::span<const std::byte> from, std::span<std::byte> to, Convert convert) {
    for (std::size_t i = 0; i < to.size() / sizeof(To); ++i) {
        From value;
        std::memcpy(&value, from.data() + i * sizeof(From), sizeof(From));
        const To converted = convert(value);
        std::memcpy(to.data() + i * sizeof(To), &converted, sizeof(To));
    }
}

/// XNA has alpha in the top bits, and OpenGL ES in the bottom ones.
void Reorder(SurfaceFormat format, std::span<std::byte> texels, int direction) {
    if (format == ColorBgra) {
        for (std::size_t i = 0; i < texels.size(); i += 4) std::swap(texels[i], texels[i + 2]);
    } else if (IsReordered(format)) {
        const int turn = direction * (format == Bgra5551 ? 1 : 4);
        ConvertEach<std::uint16_t, std::uint16_t>(texels, texels,
                                                  [&](std::uint16_t texel) { return std::rotl(texel, turn); });
    }
}

/// The bits of each channel of a format that packs them in 16.
std::optional<std::array<int, 4>> PackedBits(GLenum type) {
    if (type == GL_UNSIGNED_SHORT_5_6_5) return {{5, 6, 5, 0}};
    if (type == GL_UNSIGNED_SHORT_5_5_5_1) return {{5, 5, 5, 1}};
    if (type == GL_UNSIGNED_SHORT_4_4_4_4) return {{4, 4, 4, 4}};
    return std::nullopt;
}

bool IsOffered(const Driver& gl, SurfaceFormat format) {
    switch (format) {
        case Bgr565: return gl.Has({41, 30, {"GL_ARB_ES2_compatibility"}});
        case Dxt1:
        case Dxt3:
        case Dxt5: return gl.Has({.extensions = {"GL_EXT_texture_compression_s3tc"}});
        case Rg32:
        case Rgba64: return gl.Has({.desktop = 33, .extensions = {"GL_EXT_texture_norm16"}});
        default: return true;
    }
}

bool IsComplete(const Driver& gl) { return gl.CheckFramebufferStatus(GL_READ_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE; }

constexpr int kProbeSide = 4;

bool CanAttach(const Driver& gl, GLenum internal) {
    const Object texture(gl, gl.GenTextures, gl.DeleteTextures);
    gl.BindTexture(GL_TEXTURE_2D, texture);
    gl.TexStorage2D(GL_TEXTURE_2D, 1, internal, kProbeSide, kProbeSide);
    gl.FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return gl.TakeError() == GL_NO_ERROR && IsComplete(gl);
}

/// A driver may round a count up, which would be a different answer from the one given.
int ExactSampleCounts(const Driver& gl, GLenum internal) {
    int counts = 1;
    for (const int samples : {2, 4, 8}) {
        const Object renderbuffer(gl, gl.GenRenderbuffers, gl.DeleteRenderbuffers);
        gl.BindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
        gl.RenderbufferStorageMultisample(GL_RENDERBUFFER, samples, internal, kProbeSide, kProbeSide);
        GLint given = 0;
        gl.GetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_SAMPLES, &given);
        if (gl.TakeError() == GL_NO_ERROR && given == samples) counts += samples;
    }
    return counts;
}

}  // namespace

const Format& FormatOf(SurfaceFormat format) { return kFormats[std::size_t(format)]; }

GLenum InternalFormatOf(DepthFormat format) {
    if (format == DepthFormat::Depth16) return GL_DEPTH_COMPONENT16;
    return format == DepthFormat::Depth24 ? GL_DEPTH_COMPONENT24 : GL_DEPTH24_STENCIL8;
}

std::array<GLint, 4> SwizzleOf(const frame::TextureDesc& desc) {
    if (desc.depth == DepthFormat::None && desc.format == Alpha8) return {GL_ZERO, GL_ZERO, GL_ZERO, GL_RED};
    const int channels = desc.depth == DepthFormat::None ? Describe(desc.format).channels : 1;
    return {GL_RED, channels > 1 ? GL_GREEN : GL_ONE, channels > 2 ? GL_BLUE : GL_ONE,
            channels > 3 ? GL_ALPHA : GL_ONE};
}

bool IsReordered(SurfaceFormat format) { return format == Bgra5551 || format == Bgra4444 || format == ColorBgra; }
void ReorderForDriver(SurfaceFormat format, std::span<std::byte> texels) { Reorder(format, texels, 1); }
void ReorderFromDriver(SurfaceFormat format, std::span<std::byte> texels) { Reorder(format, texels, -1); }

GLenum WideTypeOf(SurfaceFormat format) {
    const GLenum type = FormatOf(format).type;
    if (PackedBits(type)) return GL_UNSIGNED_BYTE;
    return type == GL_HALF_FLOAT ? GL_FLOAT : type;
}

std::size_t WideTexelBytes(SurfaceFormat format) {
    const GLenum type = WideTypeOf(format);
    if (type == GL_FLOAT) return 16;
    return type == GL_UNSIGNED_SHORT ? 8 : 4;
}

void Narrow(SurfaceFormat format, std::span<const std::byte> wide, std::span<std::byte> texels) {
    const GLenum type = FormatOf(format).type;
    if (const auto bits = PackedBits(type)) {
        using Bytes = std::array<std::uint8_t, 4>;
        return ConvertEach<Bytes, std::uint16_t>(wide, texels, [&](const Bytes& channels) {
            int packed = 0;
            for (int i = 0; i < 4; ++i)
                packed = packed << (*bits)[i] | (channels[i] * ((1 << (*bits)[i]) - 1) + 127) / 255;
            return std::uint16_t(packed);
        });
    }
    const auto texelBytes = std::size_t(Describe(format).blockBytes);
    const std::size_t wideBytes = WideTexelBytes(format);
    for (std::size_t i = 0; i < texels.size() / texelBytes; ++i) {
        const auto from = wide.subspan(i * wideBytes, wideBytes);
        const auto to = texels.subspan(i * texelBytes, texelBytes);
        if (type == GL_HALF_FLOAT) ConvertEach<float, std::uint16_t>(from, to, glm::packHalf1x16);
        else std::memcpy(to.data(), from.data(), texelBytes);
    }
}

std::array<FormatSupport, kSurfaceFormatCount> ProbeFormats(const Driver& gl) {
    const Object framebuffer(gl, gl.GenFramebuffers, gl.DeleteFramebuffers);
    gl.BindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    int depthSampleCounts = ~0;
    for (const DepthFormat depth : {DepthFormat::Depth16, DepthFormat::Depth24, DepthFormat::Depth24Stencil8})
        depthSampleCounts &= ExactSampleCounts(gl, InternalFormatOf(depth));

    std::array<FormatSupport, kSurfaceFormatCount> formats{};
    for (int index = 0; index < kSurfaceFormatCount; ++index) {
        const auto format = SurfaceFormat(index);
        if (!IsOffered(gl, format)) continue;
        const Format& native = FormatOf(format);
        const bool float32 = Describe(format).floatBits == 32;
        // Reading a signed framebuffer loses its negative values.
        const bool target = native.type != 0 && native.type != GL_BYTE && CanAttach(gl, native.internal);
        FormatSupport& support = formats[index];
        support.Set(FormatUsage::Sampled, true);
        support.Set(FormatUsage::Filterable,
                    !float32 || gl.Has({.desktop = 33, .extensions = {"GL_OES_texture_float_linear"}}));
        support.Set(FormatUsage::RenderTarget, target);
        support.Set(FormatUsage::Blendable, !float32 || gl.Has({.desktop = 33, .extensions = {"GL_EXT_float_blend"}}));
        support.Set(FormatUsage::StorageWrite, true);
        support.Set(FormatUsage::StorageAtomic,
                    gl.Has({.desktop = 42, .es = 32, .extensions = {"GL_OES_shader_image_atomic"}}));
        if (target) support.sampleCounts = ExactSampleCounts(gl, native.internal) & depthSampleCounts;
    }
    return formats;
}

}  // namespace tessera::opengl
