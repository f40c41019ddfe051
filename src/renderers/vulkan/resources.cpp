#include "renderers/vulkan/resources.hpp"

#include <algorithm>
#include <cstring>

#include "renderers/vulkan/formats.hpp"

namespace tessera::vulkan {
namespace {

using frame::TextureRegion;
using frame::TextureShape;

constexpr VkImageUsageFlags kCopyable = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
constexpr VkBufferUsageFlags kAnyUse = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                                       VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                       VK_BUFFER_USAGE_TRANSFER_SRC_BIT;

/// A cube's faces are layers to Vulkan, and a volume's slices are its third axis.
struct Box {
    VkImageSubresourceLayers layers;
    VkOffset3D offset;
    VkExtent3D extent;
};

Box BoxOf(const frame::TextureDesc& desc, const TextureRegion& region) {
    const bool volume = desc.shape == TextureShape::Volume;
    const auto layers = std::uint32_t(region.layers);
    return {{VK_IMAGE_ASPECT_COLOR_BIT, std::uint32_t(region.level), volume ? 0U : region.layer, volume ? 1 : layers},
            {region.x, region.y, volume ? region.layer : 0},
            {std::uint32_t(region.width), std::uint32_t(region.height), volume ? layers : 1}};
}

Box WholeLevel(const frame::TextureDesc& desc, int level) {
    return BoxOf(
        desc,
        {.level = level, .width = desc.WidthAt(level), .height = desc.HeightAt(level), .layers = desc.LayersAt(level)});
}

VkOffset3D FarCorner(const Box& box) { return {int(box.extent.width), int(box.extent.height), int(box.extent.depth)}; }

VkImageViewType ViewTypeOf(TextureShape shape) {
    constexpr std::array kTypes{VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_CUBE, VK_IMAGE_VIEW_TYPE_3D};
    return kTypes[std::size_t(shape)];
}

VkSamplerAddressMode AddressModeOf(TextureAddressMode mode) {
    constexpr std::array kModes{VK_SAMPLER_ADDRESS_MODE_REPEAT, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER};
    return kModes[std::size_t(mode)];
}

}  // namespace

// ---- Views

VkImageView Texture::MakeView(Owned<VkImageView>& view, VkImageViewCreateInfo info) const {
    info.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO;
    return view = TESSERA_VK_MAKE(vk_, ImageView, info);
}

VkImageView Texture::SampledView(bool undecoded) {
    undecoded = undecoded && format == VK_FORMAT_R8G8B8A8_SRGB;
    Owned<VkImageView>& view = sampledViews_[undecoded];
    if (view) return view;
    return MakeView(view, {.image = texels.handle,
                           .viewType = ViewTypeOf(desc.shape),
                           .format = undecoded ? VK_FORMAT_R8G8B8A8_UNORM : format,
                           .components = SwizzleOf(vk_, desc),
                           .subresourceRange = {texels.aspects & ~VK_IMAGE_ASPECT_STENCIL_BIT, 0,
                                                VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS}});
}

VkImageView Texture::AttachmentView(int layer) {
    attachmentViews_.resize(desc.layers);
    if (attachmentViews_[layer]) return attachmentViews_[layer];
    return MakeView(attachmentViews_[layer], {.image = Drawn().handle,
                                              .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                              .format = format,
                                              .subresourceRange = {Drawn().aspects, 0, 1, std::uint32_t(layer), 1}});
}

VkImageView Texture::StorageView(int level, shader::ScalarType type) {
    const std::array formats{format, VK_FORMAT_R32_SINT, VK_FORMAT_R32_UINT};
    storageViews_.resize(desc.levels * formats.size());
    Owned<VkImageView>& view = storageViews_[level * formats.size() + std::size_t(type)];
    if (view) return view;
    return MakeView(view,
                    {.image = texels.handle,
                     .viewType = ViewTypeOf(desc.shape),
                     .format = formats.at(std::size_t(type)),
                     .subresourceRange = {texels.aspects, std::uint32_t(level), 1, 0, VK_REMAINING_ARRAY_LAYERS}});
}

// ---- Creation

std::unique_ptr<Texture> Resources::CreateTexture(const frame::TextureDesc& desc) {
    auto texture = std::make_unique<Texture>(vk_, framebuffers_);
    texture->desc = desc;
    texture->format = FormatOf(vk_, desc);
    const bool depth = desc.depth != DepthFormat::None, multisampled = desc.samples > 1;
    const VkImageUsageFlags attachment =
        depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    const Box box = WholeLevel(desc, 0);
    VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                           .imageType = desc.shape == TextureShape::Volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                           .format = texture->format,
                           .extent = box.extent,
                           .mipLevels = 1,
                           .arrayLayers = box.layers.layerCount,
                           .samples = VkSampleCountFlagBits(desc.samples),
                           .usage = kCopyable | attachment};
    if (multisampled) {
        texture->sampleMemory = allocator_.MakeImage(info);
        texture->samples = {texture->sampleMemory.Image(), AspectsOf(info.format)};
    }
    if (!depth || !multisampled) {
        info.mipLevels = std::uint32_t(desc.levels);
        info.samples = VK_SAMPLE_COUNT_1_BIT;
        info.usage = kCopyable;
        // Any colour texture may be presented.
        if (desc.sampled || !depth) info.usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
        if (desc.storage) info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
        if (desc.storage && info.format == VK_FORMAT_R32_SFLOAT) info.flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
        if (desc.renderTarget || depth) info.usage |= attachment;
        if (desc.shape == TextureShape::Cube) info.flags |= VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
        if (info.format == VK_FORMAT_R8G8B8A8_SRGB && vk_.surface) info.flags |= VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
        texture->texelMemory = allocator_.MakeImage(info);
        texture->texels = {texture->texelMemory.Image(), AspectsOf(info.format)};
    }

    texture->cleared = depth || Describe(desc.format).blockSide == 1;
    for (Image* image : {&texture->texels, &texture->samples})
        if (image->handle && texture->cleared) Clear(*image);
    return texture;
}

void Resources::Clear(Image& image) const {
    commands_.Prepare(image, kCopyDestination);
    const VkImageSubresourceRange all{image.aspects, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS};
    constexpr VkClearColorValue kZeros{};
    constexpr VkClearDepthStencilValue kFar{1, 0};
    if (image.aspects == VK_IMAGE_ASPECT_COLOR_BIT)
        vk_.CmdClearColorImage(commands_.Buffer(), image.handle, image.last.layout, &kZeros, 1, &all);
    else vk_.CmdClearDepthStencilImage(commands_.Buffer(), image.handle, image.last.layout, &kFar, 1, &all);
}

std::unique_ptr<Buffer> Resources::NewBuffer(const frame::BufferDesc& desc, VkBufferUsageFlags usage,
                                             HostAccess access) const {
    auto buffer = std::make_unique<Buffer>();
    buffer->desc = desc;
    // Whole words can be filled, and an empty range at the very end can still be bound.
    buffer->allocation = allocator_.MakeBuffer((VkDeviceSize{desc.bytes} | 3) + 1, kAnyUse | usage, access);
    buffer->tracked.handle = buffer->allocation.Buffer();
    buffer->memory = buffer->allocation.Memory();
    return buffer;
}

std::unique_ptr<Buffer> Resources::CreateBuffer(const frame::BufferDesc& desc) {
    auto buffer = NewBuffer(desc, VK_BUFFER_USAGE_TRANSFER_DST_BIT, HostAccess::None);
    commands_.Prepare(buffer->tracked, kCopyDestination);
    vk_.CmdFillBuffer(commands_.Buffer(), buffer->tracked.handle, 0, VK_WHOLE_SIZE, 0);
    return buffer;
}

std::unique_ptr<Buffer> Resources::CreateTransientBlock(std::uint32_t bytes) const {
    return NewBuffer({.bytes = bytes}, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, HostAccess::Write);
}

std::unique_ptr<Sampler> Resources::CreateSampler(const gpu::SamplerDesc& desc) const {
    constexpr std::array kBorders{VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK, VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK,
                                  VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE};
    const SamplerState& state = desc.state;
    const FilterParts filter = PartsOf(state.filter);
    const VkPhysicalDeviceLimits& limits = vk_.properties.limits;
    const VkSamplerCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
        .magFilter = filter.magLinear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .minFilter = filter.minLinear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
        .mipmapMode =
            filter.mipLinear && !desc.firstLevelOnly ? VK_SAMPLER_MIPMAP_MODE_LINEAR : VK_SAMPLER_MIPMAP_MODE_NEAREST,
        .addressModeU = AddressModeOf(state.addressU),
        .addressModeV = AddressModeOf(state.addressV),
        .addressModeW = AddressModeOf(state.addressW),
        .mipLodBias = std::clamp(state.mipBias, -limits.maxSamplerLodBias, limits.maxSamplerLodBias),
        .anisotropyEnable = state.filter == TextureFilter::Anisotropic && vk_.features.samplerAnisotropy,
        .maxAnisotropy = std::clamp(float(state.maxAnisotropy), 1.0f, limits.maxSamplerAnisotropy),
        .compareEnable = state.comparison.has_value(),
        .compareOp = CompareOpOf(state.comparison.value_or(CompareFunction::Never)),
        .minLod = desc.firstLevelOnly ? 0 : std::min(float(state.maxMipLevel), VK_LOD_CLAMP_NONE),
        .maxLod = desc.firstLevelOnly ? 0 : VK_LOD_CLAMP_NONE,
        .borderColor = kBorders[std::size_t(state.borderColor)]};
    auto sampler = std::make_unique<Sampler>();
    sampler->desc = desc;
    sampler->handle = TESSERA_VK_MAKE(vk_, Sampler, info);
    return sampler;
}

// ---- Transfers

void Resources::Upload(Texture& texture, const TextureRegion& region, const gpu::Slice& staged) const {
    commands_.Prepare(texture.texels, kCopyDestination);
    const Box box = BoxOf(texture.desc, region);
    const VkBufferImageCopy copy{staged.offset, 0, 0, box.layers, box.offset, box.extent};
    vk_.CmdCopyBufferToImage(commands_.Buffer(), Native(*staged.buffer).tracked.handle, texture.texels.handle,
                             kCopyDestination.layout, 1, &copy);
}

void Resources::Upload(Buffer& buffer, std::uint32_t offset, const gpu::Slice& staged) const {
    commands_.Prepare(buffer.tracked, kCopyDestination);
    const VkBufferCopy copy{staged.offset, offset, staged.bytes};
    vk_.CmdCopyBuffer(commands_.Buffer(), Native(*staged.buffer).tracked.handle, buffer.tracked.handle, 1, &copy);
}

void Resources::Copy(Texture& source, Texture& destination, const frame::TextureCopy& regions) const {
    commands_.Prepare(source.texels, kCopySource);
    commands_.Prepare(destination.texels, kCopyDestination);
    const Box from = BoxOf(source.desc, regions.source), to = BoxOf(destination.desc, regions.destination);
    const VkImageCopy copy{from.layers, from.offset, to.layers, to.offset, from.extent};
    vk_.CmdCopyImage(commands_.Buffer(), source.texels.handle, kCopySource.layout, destination.texels.handle,
                     kCopyDestination.layout, 1, &copy);
}

void Resources::Resolve(Texture& texture, int layer) const {
    commands_.Prepare(texture.samples, kCopySource);
    commands_.Prepare(texture.texels, kCopyDestination);
    const Box box = BoxOf(texture.desc, {.layer = layer, .width = texture.desc.width, .height = texture.desc.height});
    const VkImageResolve resolve{box.layers, {}, box.layers, {}, box.extent};
    vk_.CmdResolveImage(commands_.Buffer(), texture.samples.handle, kCopySource.layout, texture.texels.handle,
                        kCopyDestination.layout, 1, &resolve);
}

void Resources::GenerateMips(Texture& texture) const {
    // Each level becomes a source once it has been filled, so in the end they all have one layout again.
    commands_.Prepare(texture.texels, kCopyDestination);
    commands_.Transition(texture.texels, kCopySource, 0, 1);
    for (int level = 1; level < texture.desc.levels; ++level) {
        const Box from = WholeLevel(texture.desc, level - 1), to = WholeLevel(texture.desc, level);
        const VkImageBlit blit{from.layers, {{}, FarCorner(from)}, to.layers, {{}, FarCorner(to)}};
        vk_.CmdBlitImage(commands_.Buffer(), texture.texels.handle, kCopySource.layout, texture.texels.handle,
                         kCopyDestination.layout, 1, &blit, VK_FILTER_LINEAR);
        commands_.Transition(texture.texels, kCopySource, std::uint32_t(level), 1);
    }
    texture.texels.last = kCopySource;
}

template <class Record>
void Resources::ReadBack(std::span<std::byte> bytes, Record record) const {
    const Allocation received = allocator_.MakeBuffer(bytes.size(), VK_BUFFER_USAGE_TRANSFER_DST_BIT, HostAccess::Read);
    record(received.Buffer());
    commands_.Finish();
    std::memcpy(bytes.data(), received.Memory(), bytes.size());
}

void Resources::Read(Texture& texture, const TextureRegion& region, std::span<std::byte> bytes) const {
    ReadBack(bytes, [&](VkBuffer received) {
        commands_.Prepare(texture.texels, kCopySource);
        const Box box = BoxOf(texture.desc, region);
        const VkBufferImageCopy copy{0, 0, 0, box.layers, box.offset, box.extent};
        vk_.CmdCopyImageToBuffer(commands_.Buffer(), texture.texels.handle, kCopySource.layout, received, 1, &copy);
    });
}

void Resources::Read(Buffer& buffer, std::uint32_t offset, std::span<std::byte> bytes) const {
    ReadBack(bytes, [&](VkBuffer received) {
        commands_.Prepare(buffer.tracked, kCopySource);
        const VkBufferCopy copy{offset, 0, bytes.size()};
        vk_.CmdCopyBuffer(commands_.Buffer(), buffer.tracked.handle, received, 1, &copy);
    });
}

}  // namespace tessera::vulkan
