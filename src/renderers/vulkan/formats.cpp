#include "renderers/vulkan/formats.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "renderers/gpu/profile.hpp"
#include "shader/program.hpp"

namespace tessera::vulkan {
namespace {

constexpr std::array<VkFormat, kSurfaceFormatCount> kSurfaceFormats{
    VK_FORMAT_R8G8B8A8_UNORM,
    VK_FORMAT_R5G6B5_UNORM_PACK16,
    VK_FORMAT_A1R5G5B5_UNORM_PACK16,
    VK_FORMAT_A4R4G4B4_UNORM_PACK16_EXT,
    VK_FORMAT_BC1_RGBA_UNORM_BLOCK,
    VK_FORMAT_BC2_UNORM_BLOCK,
    VK_FORMAT_BC3_UNORM_BLOCK,
    VK_FORMAT_R8G8_SNORM,
    VK_FORMAT_R8G8B8A8_SNORM,
    VK_FORMAT_A2B10G10R10_UNORM_PACK32,
    VK_FORMAT_R16G16_UNORM,
    VK_FORMAT_R16G16B16A16_UNORM,
    VK_FORMAT_R8_UNORM,
    VK_FORMAT_R32_SFLOAT,
    VK_FORMAT_R32G32_SFLOAT,
    VK_FORMAT_R32G32B32A32_SFLOAT,
    VK_FORMAT_R16_SFLOAT,
    VK_FORMAT_R16G16_SFLOAT,
    VK_FORMAT_R16G16B16A16_SFLOAT,
    VK_FORMAT_R16G16B16A16_SFLOAT,
    VK_FORMAT_R8G8B8A8_SRGB,
    VK_FORMAT_B8G8R8A8_UNORM,
    VK_FORMAT_R8_UNORM,
};

constexpr std::array kVertexFormats{
    VK_FORMAT_R32_SFLOAT,     VK_FORMAT_R32G32_SFLOAT,      VK_FORMAT_R32G32B32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT,
    VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_USCALED,   VK_FORMAT_R16G16_SSCALED,   VK_FORMAT_R16G16B16A16_SSCALED,
    VK_FORMAT_R16G16_SNORM,   VK_FORMAT_R16G16B16A16_SNORM, VK_FORMAT_R16G16_SFLOAT,    VK_FORMAT_R16G16B16A16_SFLOAT,
};

/// Every device has this order of Bgra4444's channels, which a swizzle can mend for sampling but not for drawing.
constexpr VkFormat kReversed4444 = VK_FORMAT_B4G4R4A4_UNORM_PACK16;

VkFormatProperties PropertiesOf(const Device& vk, VkFormat format) {
    VkFormatProperties properties{};
    vk.GetPhysicalDeviceFormatProperties(vk.physical, format, &properties);
    return properties;
}

bool Offers(const Device& vk, VkFormat format, VkFormatFeatureFlags features) {
    return (PropertiesOf(vk, format).optimalTilingFeatures & features) == features;
}

VkFormat DepthFormatOf(const Device& vk, DepthFormat depth) {
    if (depth == DepthFormat::Depth16) return VK_FORMAT_D16_UNORM;
    constexpr VkFormatFeatureFlags kNeeded =
        VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT;
    const bool stencil = depth == DepthFormat::Depth24Stencil8;
    if (!stencil && Offers(vk, VK_FORMAT_X8_D24_UNORM_PACK32, kNeeded)) return VK_FORMAT_X8_D24_UNORM_PACK32;
    if (Offers(vk, VK_FORMAT_D24_UNORM_S8_UINT, kNeeded)) return VK_FORMAT_D24_UNORM_S8_UINT;
    return stencil ? VK_FORMAT_D32_SFLOAT_S8_UINT : VK_FORMAT_D32_SFLOAT;
}

int SampleCountsOf(const Device& vk, VkFormat format, VkImageUsageFlags attachment) {
    VkImageFormatProperties properties{};
    const VkResult result = vk.GetPhysicalDeviceImageFormatProperties(
        vk.physical, format, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
        attachment | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT, 0, &properties);
    if (result == VK_ERROR_FORMAT_NOT_SUPPORTED) return 1;
    Check(result, "examine a format");
    return int(properties.sampleCounts);
}

void DescribeFormats(const Device& vk, CapabilityProfile& profile) {
    int depthSampleCounts = ~0;
    for (const DepthFormat depth : {DepthFormat::Depth16, DepthFormat::Depth24, DepthFormat::Depth24Stencil8})
        depthSampleCounts &= SampleCountsOf(vk, DepthFormatOf(vk, depth), VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);

    for (int index = 0; index < kSurfaceFormatCount; ++index) {
        const auto surfaceFormat = SurfaceFormat(index);
        if (Describe(surfaceFormat).blockSide > 1 && !vk.features.textureCompressionBC) continue;
        const VkFormat format = FormatOf(vk, {.format = surfaceFormat});
        const auto offers = [&](VkFormatFeatureFlags features) { return Offers(vk, format, features); };
        FormatSupport& support = profile.formats[index];
        support.Set(FormatUsage::Sampled,
                    offers(VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_TRANSFER_SRC_BIT |
                           VK_FORMAT_FEATURE_TRANSFER_DST_BIT));
        support.Set(FormatUsage::Filterable, offers(VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT));
        support.Set(FormatUsage::RenderTarget,
                    format != kReversed4444 && offers(VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT |
                                                      VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT));
        support.Set(FormatUsage::Blendable, offers(VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT));
        // Every device has atomics on the integer views of a Single texture.
        support.Set(FormatUsage::StorageAtomic, true);
        support.Set(FormatUsage::StorageWrite, offers(VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT));
        if (support.Has(FormatUsage::RenderTarget))
            support.sampleCounts = SampleCountsOf(vk, format, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) & depthSampleCounts;
    }
}

void DescribeLimits(const Device& vk, CapabilityProfile& profile) {
    using enum Limit;
    const VkPhysicalDeviceLimits& limits = vk.properties.limits;
    const std::uint32_t framebuffer = std::min(limits.maxFramebufferWidth, limits.maxFramebufferHeight);
    profile.Set(MaxTextureDimension, std::min(limits.maxImageDimension2D, framebuffer));
    profile.Set(MaxCubeDimension, std::min(limits.maxImageDimensionCube, framebuffer));
    profile.Set(MaxVolumeDimension, limits.maxImageDimension3D);
    // A target that an effect does not write is masked, which makes its blend state differ from the others'.
    profile.Set(MaxRenderTargets, vk.features.independentBlend ? limits.maxColorAttachments : 1);
    profile.Set(MaxAnisotropy, vk.features.samplerAnisotropy ? int(limits.maxSamplerAnisotropy) : 1);
    // Each stage is given all of a program's samplers.
    const std::int64_t samplers =
        std::min(limits.maxPerStageDescriptorSamplers, limits.maxPerStageDescriptorSampledImages);
    profile.Set(MaxTextureSlots, samplers - shader::kVertexTextureSlots);
    profile.Set(MaxVertexTextureSlots, shader::kVertexTextureSlots);
    profile.Set(MaxVertexStreams, limits.maxVertexInputBindings);
    profile.Set(MaxVertexAttributes, limits.maxVertexInputAttributes);
    // An element can lie anywhere in a vertex, and Intel allows longer strides than offsets.
    profile.Set(MaxVertexStride, std::min(std::int64_t{limits.maxVertexInputBindingStride},
                                          std::int64_t{limits.maxVertexInputAttributeOffset} + 1));
    profile.Set(MaxUniformBlockBytes, limits.maxUniformBufferRange);
    profile.Set(MaxBufferBytes, limits.maxStorageBufferRange);
    profile.Set(MaxComputeWorkGroupInvocations, limits.maxComputeWorkGroupInvocations);
    profile.Set(MaxComputeSharedBytes, limits.maxComputeSharedMemorySize);
    for (int axis = 0; axis < 3; ++axis) {
        profile.Set(Limit(int(MaxComputeWorkGroupCountX) + axis), limits.maxComputeWorkGroupCount[axis]);
        profile.Set(Limit(int(MaxComputeWorkGroupSizeX) + axis), limits.maxComputeWorkGroupSize[axis]);
    }
}

}  // namespace

VkFormat FormatOf(const Device& vk, const frame::TextureDesc& desc) {
    if (desc.depth != DepthFormat::None) return DepthFormatOf(vk, desc.depth);
    if (desc.format == SurfaceFormat::Bgra4444 && !vk.hasArgb4444) return kReversed4444;
    return kSurfaceFormats[std::size_t(desc.format)];
}

VkImageAspectFlags AspectsOf(VkFormat format) {
    switch (format) {
        case VK_FORMAT_D16_UNORM:
        case VK_FORMAT_X8_D24_UNORM_PACK32:
        case VK_FORMAT_D32_SFLOAT: return VK_IMAGE_ASPECT_DEPTH_BIT;
        case VK_FORMAT_D24_UNORM_S8_UINT:
        case VK_FORMAT_D32_SFLOAT_S8_UINT: return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
        default: return VK_IMAGE_ASPECT_COLOR_BIT;
    }
}

VkComponentMapping SwizzleOf(const Device& vk, const frame::TextureDesc& desc) {
    constexpr VkComponentSwizzle kZero = VK_COMPONENT_SWIZZLE_ZERO, kOne = VK_COMPONENT_SWIZZLE_ONE,
                                 kOwn = VK_COMPONENT_SWIZZLE_IDENTITY;
    if (desc.depth != DepthFormat::None) return {kOwn, kOne, kOne, kOwn};
    if (desc.format == SurfaceFormat::Alpha8) return {kZero, kZero, kZero, VK_COMPONENT_SWIZZLE_R};
    if (FormatOf(vk, desc) == kReversed4444)
        return {VK_COMPONENT_SWIZZLE_G, VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_A, VK_COMPONENT_SWIZZLE_B};
    const int channels = Describe(desc.format).channels;
    return {kOwn, channels > 1 ? kOwn : kOne, channels > 2 ? kOwn : kOne, kOwn};
}

VkFormat FormatOf(const Device& vk, VertexElementFormat format) {
    const VkFormat native = kVertexFormats[std::size_t(format)];
    if (!(PropertiesOf(vk, native).bufferFeatures & VK_FORMAT_FEATURE_VERTEX_BUFFER_BIT))
        Fail<NotSupportedError>("this Vulkan device cannot read Byte4, Short2 or Short4 vertex elements as floats");
    return native;
}

VkCompareOp CompareOpOf(CompareFunction function) {
    constexpr std::array kOperations{VK_COMPARE_OP_ALWAYS,  VK_COMPARE_OP_NEVER,
                                     VK_COMPARE_OP_LESS,    VK_COMPARE_OP_LESS_OR_EQUAL,
                                     VK_COMPARE_OP_EQUAL,   VK_COMPARE_OP_GREATER_OR_EQUAL,
                                     VK_COMPARE_OP_GREATER, VK_COMPARE_OP_NOT_EQUAL};
    return kOperations[std::size_t(function)];
}

frame::RendererInfo DescribeDevice(const Device& vk) {
    const bool emulated = vk.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    frame::RendererInfo info{{vk.properties.deviceName, vk.driverVersion,
                              emulated ? DriverKind::CpuEmulator : gpu::KindOfDriver(vk.properties.deviceName)}};
    CapabilityProfile& profile = info.profile;
    using enum Feature;
    for (const Feature feature :
         {ShaderEffects, ComputeShaders, ComputeImageBinding, SampleMask, BorderAddressing, MipBias})
        profile.Set(feature, true);
    profile.Set(IndirectDrawing, true, vk.readsZerosPastBuffers ? "" : gpu::kUncheckedCounts);
    profile.Set(WireFrameRasterization, vk.features.fillModeNonSolid);
    profile.Set(IndependentWriteMasks, vk.features.independentBlend);
    profile.Set(ExactOcclusionCounts, vk.features.occlusionQueryPrecise);
    profile.Set(GpuTimers, vk.timestampBits != 0);
    profile.Set(AliasedRasterization, false, "Vulkan always tests each sample of a multisampled target");
    DescribeFormats(vk, profile);
    DescribeLimits(vk, profile);
    return info;
}

}  // namespace tessera::vulkan
