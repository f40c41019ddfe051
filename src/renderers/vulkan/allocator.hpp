// Memory for images and buffers, from the Vulkan Memory Allocator.
#pragma once

#include "renderers/vulkan/device.hpp"

VK_DEFINE_HANDLE(VmaAllocator)
VK_DEFINE_HANDLE(VmaAllocation)

namespace tessera::vulkan {

enum class HostAccess { None, Write, Read };

/// An image or a buffer with its memory.
class Allocation {
public:
    Allocation() = default;
    Allocation(Allocation&& other) noexcept { *this = std::move(other); }
    Allocation& operator=(Allocation&& other) noexcept;
    ~Allocation();

    VkImage Image() const { return parts_.image; }
    VkBuffer Buffer() const { return parts_.buffer; }
    /// Coherent, if host access was asked for.
    std::byte* Memory() const { return parts_.memory; }

private:
    friend class Allocator;

    struct Parts {
        VmaAllocator allocator{};
        VmaAllocation allocation{};
        VkImage image{};
        VkBuffer buffer{};
        std::byte* memory = nullptr;
    };

    Parts parts_;
};

class Allocator {
public:
    explicit Allocator(const Device& vk);
    Allocator(const Allocator&) = delete;
    Allocator& operator=(const Allocator&) = delete;
    ~Allocator();

    Allocation MakeImage(const VkImageCreateInfo& info) const;
    Allocation MakeBuffer(VkDeviceSize bytes, VkBufferUsageFlags usage, HostAccess access) const;

private:
    VmaAllocator allocator_{};
};

}  // namespace tessera::vulkan
