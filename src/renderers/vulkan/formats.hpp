// Tessera's formats and limits, as one Vulkan device has them.
#pragma once

#include "renderers/vulkan/device.hpp"

namespace tessera::vulkan {

VkFormat FormatOf(const Device& vk, const frame::TextureDesc& desc);
VkImageAspectFlags AspectsOf(VkFormat format);
/// What a shader sees in each channel.
VkComponentMapping SwizzleOf(const Device& vk, const frame::TextureDesc& desc);
/// Throws NotSupportedError if the device cannot fetch it.
VkFormat FormatOf(const Device& vk, VertexElementFormat format);
VkCompareOp CompareOpOf(CompareFunction function);

frame::RendererInfo DescribeDevice(const Device& vk);

}  // namespace tessera::vulkan
