// Textures and samplers. A texture's first row is its top one, since everything is drawn upside down to OpenGL's mind.
#pragma once

#include <vector>

#include "renderers/gpu/framebuffer_cache.hpp"
#include "renderers/opengl/driver.hpp"

namespace tessera::opengl {

using Framebuffers = gpu::FramebufferCache<Object>;

/// With neither a texture nor samples, it stands for the window.
struct Texture final : gpu::Texture {
    explicit Texture(Framebuffers& cache) : framebuffers(cache) {}
    ~Texture() override { framebuffers.Forget(*this); }

    Framebuffers& framebuffers;
    GLenum target = GL_TEXTURE_2D;
    Object name;
    /// If it is multisampled, a renderbuffer for each layer.
    std::vector<Object> samples;
    /// The driver's format can be part of a framebuffer.
    bool attachable = false;
    /// The bytes of each level, kept if the driver has no way to read them back.
    std::vector<std::vector<std::byte>> levels;

    /// Attaches what passes draw to.
    void AttachForDrawing(const Driver& gl, GLenum framebuffer, GLenum attachment, int layer) const;
    void AttachTexels(const Driver& gl, GLenum framebuffer, GLenum attachment, int level, int layer) const;
    GLenum DepthAttachment() const;
};

struct Sampler final : gpu::Sampler {
    Object name;
};

GLenum CompareFunctionOf(CompareFunction function);

/// Each call may change which framebuffers and which texture are bound. It needs the scissor test off, and every write
/// mask open.
class Textures {
public:
    Textures(const Driver& gl, Framebuffers& framebuffers,
             const std::array<FormatSupport, kSurfaceFormatCount>& formats);

    std::unique_ptr<Texture> Create(const frame::TextureDesc& desc);
    std::unique_ptr<Sampler> CreateSampler(const gpu::SamplerDesc& desc) const;
    void Upload(Texture& texture, const frame::TextureRegion& region, std::span<const std::byte> bytes);
    void Read(Texture& texture, const frame::TextureRegion& region, std::span<std::byte> bytes);
    void Copy(Texture& source, Texture& destination, const frame::TextureCopy& regions);
    void Resolve(const Texture& texture, int layer);
    void GenerateMips(const Texture& texture) const;

    bool HasBorders() const;
    /// Presenting an sRGB texture needs it.
    bool CanSkipSrgbDecoding() const;
    int MaxAnisotropy() const { return maxAnisotropy_; }

private:
    /// Binds one of the two framebuffers that transfers use, and empties it afterwards.
    class Scratch;

    void Clear(const Texture& texture);
    void ReadAttachable(const Texture& texture, const frame::TextureRegion& region, std::span<std::byte> bytes);
    std::vector<std::byte> ReadLevel(const Texture& texture, int level) const;

    const Driver& gl_;
    Framebuffers& framebuffers_;
    const std::array<FormatSupport, kSurfaceFormatCount>& formats_;
    Object readFramebuffer_, drawFramebuffer_;
    int maxAnisotropy_ = 1;
    float maxMipBias_ = 0;
    std::vector<std::byte> converted_;
};

}  // namespace tessera::opengl
