// Textures, buffers and samplers, and the commands that move their bytes.
#pragma once

#include <vector>

#include "renderers/gpu/framebuffer_cache.hpp"
#include "renderers/vulkan/allocator.hpp"
#include "renderers/vulkan/commands.hpp"

namespace tessera::vulkan {

using Framebuffers = gpu::FramebufferCache<Owned<VkFramebuffer>>;

class Texture final : public gpu::Texture {
public:
    Texture(const Device& vk, Framebuffers& framebuffers) : vk_(vk), framebuffers_(framebuffers) {}
    ~Texture() override { framebuffers_.Forget(*this); }

    /// What passes draw to.
    Image& Drawn() { return samples.handle ? samples : texels; }

    // Views are made on first use.
    VkImageView SampledView(bool undecoded);
    VkImageView AttachmentView(int layer);
    VkImageView StorageView(int level, shader::ScalarType type);

    VkFormat format{};
    /// A multisampled depth texture has no texels, and the swap chain owns its own.
    Image texels, samples;
    Allocation texelMemory, sampleMemory;

private:
    using Views = std::vector<Owned<VkImageView>>;

    VkImageView MakeView(Owned<VkImageView>& view, VkImageViewCreateInfo info) const;

    const Device& vk_;
    Framebuffers& framebuffers_;
    std::array<Owned<VkImageView>, 2> sampledViews_;
    Views attachmentViews_, storageViews_;
};

struct Buffer final : gpu::Buffer {
    Allocation allocation;
    TrackedBuffer tracked;
};

struct Sampler final : gpu::Sampler {
    Owned<VkSampler> handle;
};

inline Texture& Native(gpu::Texture& texture) { return static_cast<Texture&>(texture); }
inline Buffer& Native(gpu::Buffer& buffer) { return static_cast<Buffer&>(buffer); }

class Resources {
public:
    Resources(const Device& vk, Commands& commands, Framebuffers& framebuffers)
        : vk_(vk), commands_(commands), framebuffers_(framebuffers), allocator_(vk) {}

    std::unique_ptr<Texture> CreateTexture(const frame::TextureDesc& desc);
    std::unique_ptr<Buffer> CreateBuffer(const frame::BufferDesc& desc);
    std::unique_ptr<Buffer> CreateTransientBlock(std::uint32_t bytes) const;
    std::unique_ptr<Sampler> CreateSampler(const gpu::SamplerDesc& desc) const;

    void Upload(Texture& texture, const frame::TextureRegion& region, const gpu::Slice& staged) const;
    void Upload(Buffer& buffer, std::uint32_t offset, const gpu::Slice& staged) const;
    void Copy(Texture& source, Texture& destination, const frame::TextureCopy& regions) const;
    void Resolve(Texture& texture, int layer) const;
    void GenerateMips(Texture& texture) const;
    void Read(Texture& texture, const frame::TextureRegion& region, std::span<std::byte> bytes) const;
    void Read(Buffer& buffer, std::uint32_t offset, std::span<std::byte> bytes) const;

private:
    std::unique_ptr<Buffer> NewBuffer(const frame::BufferDesc& desc, VkBufferUsageFlags usage, HostAccess access) const;
    void Clear(Image& image) const;
    /// `record` adds a command that fills the buffer that it is given.
    template <class Record>
    void ReadBack(std::span<std::byte> bytes, Record record) const;

    const Device& vk_;
    Commands& commands_;
    Framebuffers& framebuffers_;
    Allocator allocator_;
};

}  // namespace tessera::vulkan
