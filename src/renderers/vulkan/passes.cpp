#include "renderers/vulkan/passes.hpp"

#include <algorithm>

#include "renderers/vulkan/formats.hpp"

namespace tessera::vulkan {
namespace {

constexpr Use kColorTarget{VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT, VK_ACCESS_COLOR_ATTACHMENT_READ_BIT,
                           VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
constexpr Use kDepthTarget{VK_PIPELINE_STAGE_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT,
                           VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_READ_BIT, VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT,
                           VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL};
constexpr Use kSampled{kShaderStages, VK_ACCESS_SHADER_READ_BIT, 0, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
/// A dispatch may sample one level of a storage image and write another, so both uses have one layout.
constexpr Use kStorageRead{kShaderStages, VK_ACCESS_SHADER_READ_BIT, 0, VK_IMAGE_LAYOUT_GENERAL};
constexpr Use kStorageWritten{kShaderStages, VK_ACCESS_SHADER_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT,
                              VK_IMAGE_LAYOUT_GENERAL};
/// One use for every way to read a buffer, so that no barrier comes between them.
constexpr Use kBufferRead{kShaderStages | VK_PIPELINE_STAGE_VERTEX_INPUT_BIT | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
                          VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_VERTEX_ATTRIBUTE_READ_BIT | VK_ACCESS_INDEX_READ_BIT |
                              VK_ACCESS_INDIRECT_COMMAND_READ_BIT};

Program& NativeProgram(const gpu::Bindings& bindings) { return static_cast<Program&>(*bindings.program); }
VkBuffer HandleOf(const gpu::Slice& slice) { return Native(*slice.buffer).tracked.handle; }

bool SamePipeline(const gpu::DrawCall& a, const gpu::DrawCall& b, const gpu::WorkList& work) {
    const auto sameLayout = [](const gpu::Stream& x, const gpu::Stream& y) {
        return x.stride == y.stride && x.frequency == y.frequency;
    };
    return a.state == b.state && a.bindings.program == b.bindings.program && a.type == b.type &&
           std::ranges::equal(a.attributes, b.attributes) &&
           std::ranges::equal(a.streams.In(work.streams), b.streams.In(work.streams), sameLayout);
}

}  // namespace

void Passes::Draw(const frame::Pass& pass, const gpu::Targets& targets, const gpu::WorkList& work) {
    const frame::TextureDesc& first = targets.colors[0]->desc;
    const auto samples = VkSampleCountFlagBits(first.samples);
    // Pipelines and framebuffers are made for the form that loads and stores everything, and fit all the others.
    Attachments plain{}, actual{};
    std::array<VkClearValue, kMaxRenderTargets + 1> clearValues{};
    for (int i = 0; i < pass.colorCount; ++i) {
        actual[i] = plain[i] = {Native(*targets.colors[i]).format, samples};
        actual[i].clear = pass.colors[i].clear;
        clearValues[i].color = {{pass.clearColor.x, pass.clearColor.y, pass.clearColor.z, pass.clearColor.w}};
    }
    if (const int i = pass.colorCount; targets.depth) {
        plain[i] = {Native(*targets.depth).format, samples};
        actual[i] = {plain[i].format, samples, pass.depth.clearDepth, pass.depth.clearStencil, pass.depth.store};
        clearValues[i].depthStencil = {pass.clearDepth, std::uint32_t(pass.clearStencil & 0xFF)};
    }
    VkRenderPass compatible = RenderPassFor(plain);
    const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                      .renderPass = RenderPassFor(actual),
                                      .framebuffer = FramebufferFor(pass, targets, compatible),
                                      .renderArea = {{}, {std::uint32_t(first.width), std::uint32_t(first.height)}},
                                      .clearValueCount = std::uint32_t(pass.colorCount + (targets.depth ? 1 : 0)),
                                      .pClearValues = clearValues.data()};

    PrepareDraws(compatible, targets, work);
    for (int i = 0; i < pass.colorCount; ++i) commands_.Prepare(Native(*targets.colors[i]).Drawn(), kColorTarget);
    if (targets.depth) commands_.Prepare(Native(*targets.depth).Drawn(), kDepthTarget);
    vk_.CmdBeginRenderPass(commands_.Buffer(), &begin, VK_SUBPASS_CONTENTS_INLINE);
    RecordDraws(targets, work);
    vk_.CmdEndRenderPass(commands_.Buffer());
}

void Passes::Dispatch(const gpu::Bindings& bindings, const gpu::WorkList& work, std::array<std::uint32_t, 3> groups) {
    Prepared prepared{.pipeline = NativeProgram(bindings).ComputePipeline()};
    PrepareBindings(bindings, work, prepared);
    Bind(VK_PIPELINE_BIND_POINT_COMPUTE, prepared, {}, work);
    vk_.CmdDispatch(commands_.Buffer(), groups[0], groups[1], groups[2]);
}

// ---- Before the render pass

VkRenderPass Passes::RenderPassFor(const Attachments& attachments) {
    if (const auto found = renderPasses_.find(attachments); found != renderPasses_.end()) return found->second;
    std::vector<VkAttachmentDescription> descriptions;
    std::vector<VkAttachmentReference> colors, depth;
    for (const Attachment& attachment : attachments) {
        if (attachment.format == VK_FORMAT_UNDEFINED) break;
        const bool color = AspectsOf(attachment.format) == VK_IMAGE_ASPECT_COLOR_BIT;
        const VkImageLayout layout = (color ? kColorTarget : kDepthTarget).layout;
        const auto load = [](bool clear) { return clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD; };
        const auto store = attachment.store ? VK_ATTACHMENT_STORE_OP_STORE : VK_ATTACHMENT_STORE_OP_DONT_CARE;
        (color ? colors : depth).push_back({std::uint32_t(descriptions.size()), layout});
        descriptions.push_back({0, attachment.format, attachment.samples, load(attachment.clear), store,
                                load(attachment.clearStencil), store, layout, layout});
    }
    const VkSubpassDescription subpass{.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS,
                                       .colorAttachmentCount = std::uint32_t(colors.size()),
                                       .pColorAttachments = colors.data(),
                                       .pDepthStencilAttachment = depth.empty() ? nullptr : depth.data()};
    const VkRenderPassCreateInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      .attachmentCount = std::uint32_t(descriptions.size()),
                                      .pAttachments = descriptions.data(),
                                      .subpassCount = 1,
                                      .pSubpasses = &subpass};
    return renderPasses_.emplace(attachments, TESSERA_VK_MAKE(vk_, RenderPass, info)).first->second;
}

VkFramebuffer Passes::FramebufferFor(const frame::Pass& pass, const gpu::Targets& targets, VkRenderPass renderPass) {
    return framebuffers_.Get(pass, targets, [&] {
        std::vector<VkImageView> views(pass.colorCount);
        for (int i = 0; i < pass.colorCount; ++i)
            views[i] = Native(*targets.colors[i]).AttachmentView(pass.colors[i].layer);
        if (targets.depth) views.push_back(Native(*targets.depth).AttachmentView(0));
        const frame::TextureDesc& desc = targets.colors[0]->desc;
        return TESSERA_VK_MAKE(
            vk_, Framebuffer,
            {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, renderPass, std::uint32_t(views.size()),
             views.data(), std::uint32_t(desc.width), std::uint32_t(desc.height), 1});
    });
}

void Passes::PrepareDraws(VkRenderPass renderPass, const gpu::Targets& targets, const gpu::WorkList& work) {
    prepared_.clear();
    for (const gpu::Stream& stream : work.streams) PrepareBuffer(stream.records, kBufferRead);
    Prepared prepared;
    const gpu::DrawCall none;
    for (const gpu::DrawCall* last = &none; const gpu::DrawCall& call : work.draws) {
        if (!SamePipeline(call, *last, work))
            prepared.pipeline = NativeProgram(call.bindings).GraphicsPipeline({renderPass, targets, call, work});
        PrepareBuffer(call.indices, kBufferRead);
        PrepareBuffer(call.arguments, kBufferRead);
        PrepareBindings(call.bindings, work, prepared);
        if (call.query != last->query)
            prepared.query =
                call.query == gpu::kNoQuery ? Query{} : commands_.PrepareQuery(gpu::QueryKind::Occlusion, call.query);
        prepared_.push_back(prepared);
        last = &call;
    }
}

void Passes::PrepareBuffer(const gpu::Slice& slice, const Use& use) const {
    // Submitting makes the CPU's writes to a transient block visible.
    if (slice.buffer && !slice.buffer->memory) commands_.Prepare(Native(*slice.buffer).tracked, use);
}

void Passes::PrepareBindings(const gpu::Bindings& bindings, const gpu::WorkList& work, Prepared& prepared) {
    const gpu::Bindings last = std::exchange(prepared.bindings, bindings);
    const Program& program = NativeProgram(bindings);
    const bool newProgram = bindings.program != last.program;
    // Offsets are given when the set is bound, so it serves for as long as the blocks stay in the same buffers.
    const auto blocks = bindings.uniforms.In(work.uniforms);
    if (newProgram ||
        !std::ranges::equal(blocks, last.uniforms.In(work.uniforms), {}, &gpu::Slice::buffer, &gpu::Slice::buffer))
        prepared.sets[shader::kUniformSet] = UniformSet(program, blocks);
    if (newProgram || bindings.textures != last.textures)
        prepared.sets[shader::kSamplerSet] = TextureSet(program, bindings.textures.In(work.textures));
    if (newProgram || bindings.storage != last.storage)
        prepared.sets[shader::kStorageSet] = StorageSet(program, bindings.storage.In(work.storage));
}

void Passes::Write(VkDescriptorSet set, std::size_t binding, VkDescriptorType type, const VkDescriptorImageInfo* image,
                   const VkDescriptorBufferInfo* buffer) const {
    const VkWriteDescriptorSet write{
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, std::uint32_t(binding), 0, 1, type, image, buffer};
    vk_.UpdateDescriptorSets(vk_.handle, 1, &write, 0, nullptr);
}

VkDescriptorSet Passes::UniformSet(const Program& program, std::span<const gpu::Slice> blocks) {
    if (blocks.empty()) return {};
    VkDescriptorSet set = commands_.AllocateSet(program.SetLayout(shader::kUniformSet));
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        const VkDescriptorBufferInfo buffer{HandleOf(blocks[i]), 0, blocks[i].bytes};
        Write(set, i, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, nullptr, &buffer);
    }
    return set;
}

VkDescriptorSet Passes::TextureSet(const Program& program, std::span<const gpu::TextureUse> textures) {
    if (textures.empty()) return {};
    VkDescriptorSet set = commands_.AllocateSet(program.SetLayout(shader::kSamplerSet));
    for (std::size_t i = 0; i < textures.size(); ++i) {
        Texture& texture = Native(*textures[i].texture);
        const auto& sampler = static_cast<const Sampler&>(*textures[i].sampler);
        const Use& use = texture.desc.storage ? kStorageRead : kSampled;
        commands_.Prepare(texture.texels, use);
        const VkDescriptorImageInfo image{sampler.handle, texture.SampledView(sampler.desc.undecoded), use.layout};
        Write(set, i, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, &image, nullptr);
    }
    return set;
}

VkDescriptorSet Passes::StorageSet(const Program& program, std::span<const gpu::StorageUse> resources) {
    if (resources.empty()) return {};
    VkDescriptorSet set = commands_.AllocateSet(program.SetLayout(shader::kStorageSet));
    // Writes come last, so that they are what is remembered of something that is bound twice.
    for (const bool written : {false, true}) {
        for (std::size_t i = 0; i < resources.size(); ++i) {
            if (program.Reflection().storage[i].written != written) continue;
            const gpu::StorageUse& resource = resources[i];
            if (resource.image) {
                Texture& texture = Native(*resource.image);
                commands_.Prepare(texture.texels, written ? kStorageWritten : kStorageRead);
                const VkDescriptorImageInfo image{
                    {},
                    texture.StorageView(resource.level, program.Reflection().storage[i].imageType),
                    VK_IMAGE_LAYOUT_GENERAL};
                Write(set, i, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, &image, nullptr);
            } else {
                PrepareBuffer(resource.buffer, written ? kStorageWritten : kBufferRead);
                const VkDescriptorBufferInfo buffer{HandleOf(resource.buffer), resource.buffer.offset,
                                                    resource.buffer.bytes};
                Write(set, i, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, nullptr, &buffer);
            }
        }
    }
    return set;
}

// ---- Inside the render pass

void Passes::RecordDraws(const gpu::Targets& targets, const gpu::WorkList& work) const {
    VkCommandBuffer buffer = commands_.Buffer();
    const gpu::DrawCall noCall;
    const Prepared nothing;
    const auto endQuery = [&](const Prepared& prepared) {
        if (prepared.query.pool) vk_.CmdEndQuery(buffer, prepared.query.pool, prepared.query.index);
    };
    for (std::size_t i = 0; i < work.draws.size(); ++i) {
        const gpu::DrawCall &call = work.draws[i], &last = i == 0 ? noCall : work.draws[i - 1];
        const Prepared &prepared = prepared_[i], &lastPrepared = i == 0 ? nothing : prepared_[i - 1];
        Bind(VK_PIPELINE_BIND_POINT_GRAPHICS, prepared, lastPrepared, work);
        if (call.state != last.state || call.pixelOffset != last.pixelOffset)
            SetDynamicState(call, targets.depthBiasUnits);
        BindGeometry(call, last, work);
        if (call.query != last.query) {
            endQuery(lastPrepared);
            if (prepared.query.pool) {
                vk_.CmdBeginQuery(buffer, prepared.query.pool, prepared.query.index,
                                  vk_.features.occlusionQueryPrecise ? VK_QUERY_CONTROL_PRECISE_BIT : 0);
            }
        }
        Issue(call);
    }
    if (!prepared_.empty()) endQuery(prepared_.back());
}

void Passes::Bind(VkPipelineBindPoint point, const Prepared& prepared, const Prepared& last,
                  const gpu::WorkList& work) const {
    VkCommandBuffer buffer = commands_.Buffer();
    if (prepared.pipeline != last.pipeline) vk_.CmdBindPipeline(buffer, point, prepared.pipeline);
    for (std::uint32_t set = 0; set < Program::kSetCount; ++set) {
        const frame::Range blocks = set == shader::kUniformSet ? prepared.bindings.uniforms : frame::Range{};
        const bool moved = blocks.count != 0 && blocks != last.bindings.uniforms;
        if (!prepared.sets[set] || (prepared.sets[set] == last.sets[set] && !moved)) continue;
        std::array<std::uint32_t, Program::kMaxUniformBlocks> offsets{};
        std::ranges::transform(blocks.In(work.uniforms), offsets.begin(), &gpu::Slice::offset);
        vk_.CmdBindDescriptorSets(buffer, point, NativeProgram(prepared.bindings).Layout(), set, 1, &prepared.sets[set],
                                  blocks.count, offsets.data());
    }
}

void Passes::SetDynamicState(const gpu::DrawCall& call, float depthBiasUnits) const {
    VkCommandBuffer buffer = commands_.Buffer();
    const frame::RenderState& state = *call.state;
    const Viewport& area = state.viewport;
    // A negative height puts clip space's y upward.
    const VkViewport viewport{float(area.x) + call.pixelOffset,
                              float(area.y + area.height) + call.pixelOffset,
                              float(area.width),
                              -float(area.height),
                              area.minDepth,
                              area.maxDepth};
    const VkRect2D scissor{{state.clip.x, state.clip.y},
                           {std::uint32_t(state.clip.width), std::uint32_t(state.clip.height)}};
    const Vector4 factor = state.blend.blendFactor.ToVector();
    vk_.CmdSetViewport(buffer, 0, 1, &viewport);
    vk_.CmdSetScissor(buffer, 0, 1, &scissor);
    vk_.CmdSetDepthBias(buffer, state.rasterizer.depthBias * depthBiasUnits, 0, state.rasterizer.slopeScaleDepthBias);
    vk_.CmdSetBlendConstants(buffer, &factor.x);
    vk_.CmdSetStencilReference(buffer, VK_STENCIL_FACE_FRONT_AND_BACK,
                               std::uint32_t(state.depthStencil.referenceStencil & 0xFF));
}

void Passes::BindGeometry(const gpu::DrawCall& call, const gpu::DrawCall& last, const gpu::WorkList& work) const {
    if (call.streams != last.streams && call.streams.count != 0) {
        std::array<VkBuffer, frame::kMaxVertexStreams> buffers{};
        std::array<VkDeviceSize, frame::kMaxVertexStreams> offsets{};
        for (std::size_t i = 0; const gpu::Stream& stream : call.streams.In(work.streams)) {
            buffers[i] = HandleOf(stream.records);
            offsets[i++] = stream.records.offset;
        }
        vk_.CmdBindVertexBuffers(commands_.Buffer(), 0, call.streams.count, buffers.data(), offsets.data());
    }
    if (call.indices.buffer && (call.indices != last.indices || call.indexSize != last.indexSize)) {
        vk_.CmdBindIndexBuffer(
            commands_.Buffer(), HandleOf(call.indices), call.indices.offset,
            call.indexSize == IndexElementSize::SixteenBits ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
    }
}

void Passes::Issue(const gpu::DrawCall& call) const {
    VkCommandBuffer buffer = commands_.Buffer();
    if (call.arguments.buffer) {
        const auto draw = call.indices.buffer ? vk_.CmdDrawIndexedIndirect : vk_.CmdDrawIndirect;
        draw(buffer, HandleOf(call.arguments), call.arguments.offset, 1, 0);
    } else if (call.indices.buffer) {
        vk_.CmdDrawIndexed(buffer, call.elements.count, call.instances, call.elements.first, call.baseVertex, 0);
    } else {
        vk_.CmdDraw(buffer, call.elements.count, call.instances, call.elements.first, 0);
    }
}

}  // namespace tessera::vulkan
