#include "renderers/vulkan/pipelines.hpp"

#include <algorithm>
#include <cstring>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "platform/system.hpp"
#include "renderers/vulkan/formats.hpp"

namespace tessera::vulkan {
namespace {

constexpr std::array kBlendFactors{VK_BLEND_FACTOR_ONE,
                                   VK_BLEND_FACTOR_ZERO,
                                   VK_BLEND_FACTOR_SRC_COLOR,
                                   VK_BLEND_FACTOR_ONE_MINUS_SRC_COLOR,
                                   VK_BLEND_FACTOR_SRC_ALPHA,
                                   VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                   VK_BLEND_FACTOR_DST_COLOR,
                                   VK_BLEND_FACTOR_ONE_MINUS_DST_COLOR,
                                   VK_BLEND_FACTOR_DST_ALPHA,
                                   VK_BLEND_FACTOR_ONE_MINUS_DST_ALPHA,
                                   VK_BLEND_FACTOR_CONSTANT_COLOR,
                                   VK_BLEND_FACTOR_ONE_MINUS_CONSTANT_COLOR,
                                   VK_BLEND_FACTOR_SRC_ALPHA_SATURATE};
constexpr std::array kBlendFunctions{VK_BLEND_OP_ADD, VK_BLEND_OP_SUBTRACT, VK_BLEND_OP_REVERSE_SUBTRACT,
                                     VK_BLEND_OP_MIN, VK_BLEND_OP_MAX};
constexpr std::array kStencilOperations{VK_STENCIL_OP_KEEP,
                                        VK_STENCIL_OP_ZERO,
                                        VK_STENCIL_OP_REPLACE,
                                        VK_STENCIL_OP_INCREMENT_AND_WRAP,
                                        VK_STENCIL_OP_DECREMENT_AND_WRAP,
                                        VK_STENCIL_OP_INCREMENT_AND_CLAMP,
                                        VK_STENCIL_OP_DECREMENT_AND_CLAMP,
                                        VK_STENCIL_OP_INVERT};
constexpr std::array kTopologies{VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP,
                                 VK_PRIMITIVE_TOPOLOGY_LINE_LIST, VK_PRIMITIVE_TOPOLOGY_LINE_STRIP};
constexpr std::array kCullModes{VK_CULL_MODE_NONE, VK_CULL_MODE_FRONT_BIT, VK_CULL_MODE_BACK_BIT};
constexpr std::array kDynamicStates{VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR, VK_DYNAMIC_STATE_DEPTH_BIAS,
                                    VK_DYNAMIC_STATE_BLEND_CONSTANTS, VK_DYNAMIC_STATE_STENCIL_REFERENCE};

VkStencilOpState StencilStateOf(const DepthStencilState& state, const StencilFace& face) {
    return {.failOp = kStencilOperations[std::size_t(face.fail)],
            .passOp = kStencilOperations[std::size_t(face.pass)],
            .depthFailOp = kStencilOperations[std::size_t(face.depthFail)],
            .compareOp = CompareOpOf(face.function),
            .compareMask = std::uint32_t(state.stencilMask & 0xFF),
            .writeMask = std::uint32_t(state.stencilWriteMask & 0xFF)};
}

VkPipelineDepthStencilStateCreateInfo DepthStencilStateOf(const DepthStencilState& state) {
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
            .depthTestEnable = state.depthEnable,
            .depthWriteEnable = state.depthEnable && state.depthWriteEnable,
            .depthCompareOp = CompareOpOf(state.depthFunction),
            .stencilTestEnable = state.stencilEnable,
            .front = StencilStateOf(state, state.stencil),
            .back = StencilStateOf(state, state.twoSidedStencil ? state.counterClockwiseStencil : state.stencil)};
}

VkPipelineColorBlendAttachmentState BlendStateOf(const BlendState& blend, ColorWriteChannels channels) {
    return {gpu::Blends(blend),
            kBlendFactors[std::size_t(blend.colorSource)],
            kBlendFactors[std::size_t(blend.colorDestination)],
            kBlendFunctions[std::size_t(blend.colorFunction)],
            kBlendFactors[std::size_t(blend.alphaSource)],
            kBlendFactors[std::size_t(blend.alphaDestination)],
            kBlendFunctions[std::size_t(blend.alphaFunction)],
            VkColorComponentFlags(channels)};
}

struct VertexLayout {
    VertexLayout(const Device& vk, const PipelineKey& key, const shader::Reflection& reflection) {
        for (std::uint32_t i = 0; i < key.streamCount; ++i) {
            const PipelineKey::Stream& stream = key.streams[i];
            bindings.push_back(
                {i, stream.stride, stream.frequency ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX});
            if (stream.frequency > 1) divisors.push_back({i, stream.frequency});
        }
        for (const frame::VertexAttribute& attribute : std::span(key.attributes).first(key.attributeCount))
            attributes.push_back(
                {attribute.location, attribute.stream, FormatOf(vk, attribute.format), attribute.offset});
        // Vulkan wants a source even for an input that this variant never reads.
        for (const shader::VertexInput& input : reflection.inputs) {
            const auto location = std::uint32_t(input.location);
            if (attributes.empty() ||
                std::ranges::count(attributes, location, &VkVertexInputAttributeDescription::location))
                continue;
            attributes.push_back(attributes.front());
            attributes.back().location = location;
        }
        divisorState = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr,
                        std::uint32_t(divisors.size()), divisors.data()};
        state = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                 .pNext = divisors.empty() ? nullptr : &divisorState,
                 .vertexBindingDescriptionCount = std::uint32_t(bindings.size()),
                 .pVertexBindingDescriptions = bindings.data(),
                 .vertexAttributeDescriptionCount = std::uint32_t(attributes.size()),
                 .pVertexAttributeDescriptions = attributes.data()};
    }

    std::vector<VkVertexInputBindingDescription> bindings;
    std::vector<VkVertexInputBindingDivisorDescriptionEXT> divisors;
    std::vector<VkVertexInputAttributeDescription> attributes;
    VkPipelineVertexInputDivisorStateCreateInfoEXT divisorState{};
    VkPipelineVertexInputStateCreateInfo state{};
};

/// The one capability that effects may have and that Vulkan 1.1 does not promise.
bool DeclaresExtendedGathers(std::span<const std::uint32_t> spirv) {
    constexpr std::size_t kHeaderWords = 5;
    constexpr std::uint32_t kOpCapability = 2 << 16 | 17, kImageGatherExtended = 25;
    for (std::size_t word = kHeaderWords; word + 1 < spirv.size() && spirv[word] == kOpCapability; word += 2)
        if (spirv[word + 1] == kImageGatherExtended) return true;
    return false;
}

/// The file ends with this. A driver should ignore a cache that is damaged or is another version's, but some crash.
std::size_t Checksum(const VkPhysicalDeviceProperties& gpu, std::span<const std::byte> bytes) {
    const auto hash = [](std::span<const std::byte> part) { return std::hash<std::string_view>{}(AsText(part)); };
    return hash(bytes) ^ (hash(std::as_bytes(std::span(gpu.pipelineCacheUUID))) + gpu.driverVersion);
}

constexpr std::size_t kMaxCacheBytes = 128 << 20;

std::vector<std::byte> LoadCache(const VkPhysicalDeviceProperties& gpu, const std::filesystem::path& path) {
    std::vector<std::byte> bytes;
    try {
        bytes = ReadFile(path, kMaxCacheBytes);
    } catch (const LoadError&) {
        return {};
    }
    std::size_t stated = 0;
    if (bytes.size() < sizeof stated) return {};
    std::memcpy(&stated, &bytes[bytes.size() - sizeof stated], sizeof stated);
    bytes.resize(bytes.size() - sizeof stated);
    if (stated != Checksum(gpu, bytes)) bytes.clear();
    return bytes;
}

}  // namespace

// ---- PipelineCache

PipelineCache::PipelineCache(const Device& vk) : vk_(vk), path_(platform::CacheFolder()) {
    std::vector<std::byte> bytes;
    if (!path_.empty()) {
        path_ /= fmt::format("vulkan-{:04x}-{:04x}.pipelines", vk.properties.vendorID, vk.properties.deviceID);
        bytes = LoadCache(vk.properties, path_);
    }
    loadedBytes_ = bytes.size();
    handle_ = TESSERA_VK_MAKE(vk, PipelineCache,
                              {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, bytes.size(), bytes.data()});
}

PipelineCache::~PipelineCache() {
    std::size_t size = 0;
    if (path_.empty() || vk_.GetPipelineCacheData(vk_.handle, handle_, &size, nullptr) != VK_SUCCESS ||
        size == loadedBytes_)
        return;
    try {
        std::vector<std::byte> bytes(size);
        if (vk_.GetPipelineCacheData(vk_.handle, handle_, &size, bytes.data()) != VK_SUCCESS) return;
        const std::size_t checksum = Checksum(vk_.properties, std::span(bytes).first(size));
        bytes.resize(size + sizeof checksum);
        std::memcpy(&bytes[size], &checksum, sizeof checksum);
        WriteFile(path_, bytes);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next start compiles its pipelines again
    }
}

// ---- Program

PipelineKey::PipelineKey(VkRenderPass pass, const gpu::Targets& targets, const gpu::DrawCall& call,
                         const gpu::WorkList& work)
    : renderPass(pass),
      colorCount(int(std::ranges::find(targets.colors, nullptr) - targets.colors.begin())),
      samples(targets.colors[0]->desc.samples),
      blend(call.state->blend),
      depthStencil(call.state->depthStencil),
      cullMode(call.state->rasterizer.cullMode),
      fillMode(call.state->rasterizer.fillMode),
      biased(call.DrawsTriangles() &&
             (call.state->rasterizer.depthBias != 0 || call.state->rasterizer.slopeScaleDepthBias != 0)),
      type(call.type),
      attributeCount(call.attributes.size()),
      streamCount(call.streams.count) {
    blend.blendFactor = {};
    if (samples == 1) blend.multiSampleMask = ~0U;
    depthStencil.referenceStencil = 0;
    std::ranges::copy(call.attributes, attributes.begin());
    std::ranges::transform(call.streams.In(work.streams), streams.begin(),
                           [](const gpu::Stream& stream) { return Stream{stream.stride, stream.frequency}; });
}

std::size_t Program::KeyHash::operator()(const PipelineKey& key) const {
    std::size_t hash = std::hash<VkRenderPass>{}(key.renderPass);
    for (const int part : {int(key.blend.colorSource), int(key.blend.colorDestination), int(key.blend.colorFunction),
                           int(key.depthStencil.depthFunction), int(key.depthStencil.stencil.pass), int(key.cullMode),
                           int(key.type), int(key.streams[0].stride)})
        hash = hash * 31 + std::size_t(part);
    return hash;
}

Program::Program(const Device& vk, const PipelineCache& cache, const frame::ProgramDesc& source)
    : vk_(vk), cache_(cache) {
    desc = source;
    static constexpr VkSpecializationMapEntry kVariant{0, 0, sizeof desc.variant};
    variant_ = {1, &kVariant, sizeof desc.variant, &desc.variant};
    AddStage(VK_SHADER_STAGE_VERTEX_BIT, desc.program->vertex);
    AddStage(VK_SHADER_STAGE_FRAGMENT_BIT, desc.program->fragment);
    AddStage(VK_SHADER_STAGE_COMPUTE_BIT, desc.program->compute);
    MakeLayouts();
    if (desc.program->compute.empty()) return;

    const VkComputePipelineCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages_.front(), .layout = layout_};
    VkPipeline pipeline{};
    Check(vk.CreateComputePipelines(vk.handle, cache_, 1, &info, nullptr, &pipeline), "compile a compute effect");
    compute_ = {vk.handle, pipeline, vk.DestroyPipeline};
}

void Program::AddStage(VkShaderStageFlagBits stage, const std::vector<std::uint32_t>& spirv) {
    if (spirv.empty()) return;
    if (!vk_.features.shaderImageGatherExtended && DeclaresExtendedGathers(spirv))
        Fail<NotSupportedError>("this Vulkan device cannot gather at a computed offset, or at four offsets");
    modules_.push_back(TESSERA_VK_MAKE(
        vk_, ShaderModule,
        {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, std::span(spirv).size_bytes(), spirv.data()}));
    stages_.push_back(
        {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, modules_.back(), "main", &variant_});
}

void Program::MakeLayouts() {
    const shader::Reflection& reflection = Reflection();
    const auto require = [](std::size_t count, std::size_t most, std::string_view what) {
        if (count > most)
            Fail<NotSupportedError>("the effect has {} {}, and this Vulkan device allows {}", count, what, most);
    };
    const VkPhysicalDeviceLimits& limits = vk_.properties.limits;
    const auto images = std::size_t(std::ranges::count_if(
        reflection.storage, [](const auto& resource) { return resource.imageFormat.has_value(); }));
    require(reflection.blocks.size(), kMaxUniformBlocks, "uniform blocks");
    require(images, limits.maxPerStageDescriptorStorageImages, "storage images");
    require(reflection.storage.size() - images, limits.maxPerStageDescriptorStorageBuffers, "storage buffers");

    VkShaderStageFlags stages = 0;
    for (const VkPipelineShaderStageCreateInfo& stage : stages_) stages |= stage.stage;
    std::array<std::vector<VkDescriptorSetLayoutBinding>, kSetCount> sets;
    const auto add = [&](std::uint32_t set, VkDescriptorType type) {
        sets[set].push_back({std::uint32_t(sets[set].size()), type, 1, stages});
    };
    for (std::size_t i = 0; i < reflection.blocks.size(); ++i)
        add(shader::kUniformSet, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC);
    for (std::size_t i = 0; i < reflection.samplers.size(); ++i)
        add(shader::kSamplerSet, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
    for (const shader::StorageResource& resource : reflection.storage)
        add(shader::kStorageSet,
            resource.imageFormat ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);

    std::array<VkDescriptorSetLayout, kSetCount> handles{};
    for (std::size_t set = 0; set < kSetCount; ++set) {
        handles[set] = setLayouts_[set] = TESSERA_VK_MAKE(vk_, DescriptorSetLayout,
                                                          {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
                                                           0, std::uint32_t(sets[set].size()), sets[set].data()});
    }
    layout_ = TESSERA_VK_MAKE(vk_, PipelineLayout,
                              {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, kSetCount, handles.data()});
}

VkPipeline Program::GraphicsPipeline(const PipelineKey& key) {
    const auto found = graphics_.find(key);
    return found != graphics_.end() ? found->second : graphics_.emplace(key, MakeGraphicsPipeline(key)).first->second;
}

Owned<VkPipeline> Program::MakeGraphicsPipeline(const PipelineKey& key) const {
    const VertexLayout vertices(vk_, key, Reflection());
    const VkPipelineInputAssemblyStateCreateInfo assembly{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = kTopologies[std::size_t(key.type)]};
    const VkPipelineViewportStateCreateInfo viewport{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, .viewportCount = 1, .scissorCount = 1};
    // Vulkan's own lines are thin rectangles. These follow XNA's diamond-exit rule.
    const VkPipelineRasterizationLineStateCreateInfoEXT lines{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT,
        .lineRasterizationMode = VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT};
    const VkPipelineRasterizationStateCreateInfo rasterizer{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .pNext = vk_.hasBresenhamLines && key.samples == 1 ? &lines : nullptr,
        .polygonMode = key.fillMode == FillMode::WireFrame ? VK_POLYGON_MODE_LINE : VK_POLYGON_MODE_FILL,
        .cullMode = kCullModes[std::size_t(key.cullMode)],
        .frontFace = VK_FRONT_FACE_CLOCKWISE,
        .depthBiasEnable = key.biased,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VkSampleCountFlagBits(key.samples),
        .pSampleMask = &key.blend.multiSampleMask};
    const VkPipelineDepthStencilStateCreateInfo depthStencil = DepthStencilStateOf(key.depthStencil);
    std::array<VkPipelineColorBlendAttachmentState, kMaxRenderTargets> targets{};
    for (int i = 0; i < key.colorCount; ++i)
        if (Reflection().colorOutputs >> i & 1) targets[i] = BlendStateOf(key.blend, key.blend.writeChannels[i]);
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = std::uint32_t(key.colorCount),
                                                    .pAttachments = targets.data()};
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                   kDynamicStates.size(), kDynamicStates.data()};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .stageCount = std::uint32_t(stages_.size()),
                                            .pStages = stages_.data(),
                                            .pVertexInputState = &vertices.state,
                                            .pInputAssemblyState = &assembly,
                                            .pViewportState = &viewport,
                                            .pRasterizationState = &rasterizer,
                                            .pMultisampleState = &multisample,
                                            .pDepthStencilState = &depthStencil,
                                            .pColorBlendState = &blend,
                                            .pDynamicState = &dynamic,
                                            .layout = layout_,
                                            .renderPass = key.renderPass};
    VkPipeline pipeline{};
    Check(vk_.CreateGraphicsPipelines(vk_.handle, cache_, 1, &info, nullptr, &pipeline), "compile an effect");
    return {vk_.handle, pipeline, vk_.DestroyPipeline};
}

}  // namespace tessera::vulkan
