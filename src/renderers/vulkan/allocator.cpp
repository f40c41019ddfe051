#include "renderers/vulkan/allocator.hpp"

#define VMA_IMPLEMENTATION
#define VMA_STATS_STRING_ENABLED 0
#include <vk_mem_alloc.h>

namespace tessera::vulkan {

Allocation& Allocation::operator=(Allocation&& other) noexcept {
    std::swap(parts_, other.parts_);
    return *this;
}

Allocation::~Allocation() {
    if (parts_.image) vmaDestroyImage(parts_.allocator, parts_.image, parts_.allocation);
    if (parts_.buffer) vmaDestroyBuffer(parts_.allocator, parts_.buffer, parts_.allocation);
}

Allocator::Allocator(const Device& vk) {
    const VmaVulkanFunctions functions{.vkGetInstanceProcAddr = vk.GetInstanceProcAddr,
                                       .vkGetDeviceProcAddr = vk.GetDeviceProcAddr};
    const VmaAllocatorCreateInfo info{.flags = VMA_ALLOCATOR_CREATE_EXTERNALLY_SYNCHRONIZED_BIT,
                                      .physicalDevice = vk.physical,
                                      .device = vk.handle,
                                      .preferredLargeHeapBlockSize = 64 << 20,
                                      .pVulkanFunctions = &functions,
                                      .instance = vk.instance,
                                      .vulkanApiVersion = VK_API_VERSION_1_1};
    Check(vmaCreateAllocator(&info, &allocator_), "manage its memory");
}

Allocator::~Allocator() { vmaDestroyAllocator(allocator_); }

Allocation Allocator::MakeImage(const VkImageCreateInfo& info) const {
    const VmaAllocationCreateInfo memory{.usage = VMA_MEMORY_USAGE_AUTO};
    Allocation::Parts parts{allocator_};
    Check(vmaCreateImage(allocator_, &info, &memory, &parts.image, &parts.allocation, nullptr), "make a texture");
    Allocation result;
    result.parts_ = parts;
    return result;
}

Allocation Allocator::MakeBuffer(VkDeviceSize bytes, VkBufferUsageFlags usage, HostAccess access) const {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage};
    VmaAllocationCreateInfo memory{.usage = VMA_MEMORY_USAGE_AUTO};
    if (access != HostAccess::None) {
        memory.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT |
                       (access == HostAccess::Read ? VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT
                                                   : VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT);
        memory.requiredFlags = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    }
    Allocation::Parts parts{allocator_};
    VmaAllocationInfo where{};
    Check(vmaCreateBuffer(allocator_, &info, &memory, &parts.buffer, &parts.allocation, &where), "make a buffer");
    parts.memory = static_cast<std::byte*>(where.pMappedData);
    Allocation result;
    result.parts_ = parts;
    return result;
}

}  // namespace tessera::vulkan
