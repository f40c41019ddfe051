#include "renderers/opengl/passes.hpp"

#include <algorithm>
#include <bit>

#include "base/fail.hpp"
#include "renderers/opengl/formats.hpp"
#include "renderers/opengl/programs.hpp"

namespace tessera::opengl {
namespace {

struct VertexFormat {
    GLint size;
    GLenum type;
    GLboolean normalized = GL_FALSE;
};

constexpr std::array<VertexFormat, 12> kVertexFormats{{
    {1, GL_FLOAT},
    {2, GL_FLOAT},
    {3, GL_FLOAT},
    {4, GL_FLOAT},
    {4, GL_UNSIGNED_BYTE, GL_TRUE},
    {4, GL_UNSIGNED_BYTE},
    {2, GL_SHORT},
    {4, GL_SHORT},
    {2, GL_SHORT, GL_TRUE},
    {4, GL_SHORT, GL_TRUE},
    {2, GL_HALF_FLOAT},
    {4, GL_HALF_FLOAT},
}};

constexpr std::array kBlendFactors{GL_ONE,
                                   GL_ZERO,
                                   GL_SRC_COLOR,
                                   GL_ONE_MINUS_SRC_COLOR,
                                   GL_SRC_ALPHA,
                                   GL_ONE_MINUS_SRC_ALPHA,
                                   GL_DST_COLOR,
                                   GL_ONE_MINUS_DST_COLOR,
                                   GL_DST_ALPHA,
                                   GL_ONE_MINUS_DST_ALPHA,
                                   GL_CONSTANT_COLOR,
                                   GL_ONE_MINUS_CONSTANT_COLOR,
                                   GL_SRC_ALPHA_SATURATE};
constexpr std::array kBlendFunctions{GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT, GL_MIN, GL_MAX};
constexpr std::array kStencilOperations{GL_KEEP,      GL_ZERO, GL_REPLACE, GL_INCR_WRAP,
                                        GL_DECR_WRAP, GL_INCR, GL_DECR,    GL_INVERT};
constexpr std::array kPrimitives{GL_TRIANGLES, GL_TRIANGLE_STRIP, GL_LINES, GL_LINE_STRIP};

template <class Table, class Enum>
GLenum Lookup(const Table& table, Enum value) {
    return GLenum(table[std::size_t(value)]);
}

GLuint NameOf(const gpu::Buffer* buffer) { return static_cast<const Buffer*>(buffer)->name; }
const Texture& Native(const gpu::Texture* texture) { return *static_cast<const Texture*>(texture); }
const void* AsPointer(std::size_t offset) { return reinterpret_cast<const void*>(offset); }

}  // namespace

Passes::Passes(const Driver& gl, Framebuffers& framebuffers)
    : gl_(gl), framebuffers_(framebuffers), vertexArray_(gl, gl.GenVertexArrays, gl.DeleteVertexArrays) {
    gl.BindVertexArray(vertexArray_);
    gl.Disable(GL_DITHER);
    if (!gl.es) gl.Enable(GL_FRAMEBUFFER_SRGB);
    if (gl.ClipControl) gl.ClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    if (gl.ProvokingVertex) gl.ProvokingVertex(GL_FIRST_VERTEX_CONVENTION);
}

Object Passes::MakeFramebuffer(const frame::Pass& pass, const gpu::Targets& targets) const {
    Object framebuffer(gl_, gl_.GenFramebuffers, gl_.DeleteFramebuffers);
    gl_.BindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    for (int i = 0; i < pass.colorCount; ++i)
        Native(targets.colors[i])
            .AttachForDrawing(gl_, GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0 + i, pass.colors[i].layer);
    if (targets.depth)
        Native(targets.depth).AttachForDrawing(gl_, GL_DRAW_FRAMEBUFFER, Native(targets.depth).DepthAttachment(), 0);
    SelectOutputs((1U << pass.colorCount) - 1);
    const GLenum status = gl_.CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER);
    if (status != GL_FRAMEBUFFER_COMPLETE)
        Fail<NotSupportedError>("the OpenGL driver cannot draw to these targets together (status {:#06x})", status);
    return framebuffer;
}

void Passes::SelectOutputs(std::uint32_t outputs) const {
    std::array<GLenum, kMaxRenderTargets> buffers{};
    for (int i = 0; i < kMaxRenderTargets; ++i) buffers[i] = outputs >> i & 1 ? GL_COLOR_ATTACHMENT0 + i : GL_NONE;
    gl_.DrawBuffers(kMaxRenderTargets, buffers.data());
}

void Passes::Clear(const frame::Pass& pass, const gpu::Targets& targets) const {
    for (int i = 0; i < pass.colorCount; ++i)
        if (pass.colors[i].clear) gl_.ClearBufferfv(GL_COLOR, i, &pass.clearColor.x);
    if (!targets.depth) return;
    const GLint stencil = pass.clearStencil & 0xFF;
    if (pass.depth.clearDepth && pass.depth.clearStencil)
        gl_.ClearBufferfi(GL_DEPTH_STENCIL, 0, pass.clearDepth, stencil);
    else if (pass.depth.clearDepth) gl_.ClearBufferfv(GL_DEPTH, 0, &pass.clearDepth);
    else if (pass.depth.clearStencil) gl_.ClearBufferiv(GL_STENCIL, 0, &stencil);
}

void Passes::Draw(const frame::Pass& pass, const gpu::Targets& targets, const gpu::WorkList& work, Queries& occlusion) {
    // Nothing may fail between the first change of state and the last.
    if (work.lastQuery != gpu::kNoQuery) occlusion.At(gl_, work.lastQuery);
    const bool window = Native(targets.colors[0]).name == 0;
    gl_.BindFramebuffer(GL_DRAW_FRAMEBUFFER,
                        window ? 0U : framebuffers_.Get(pass, targets, [&] { return MakeFramebuffer(pass, targets); }));
    // Some drivers give a window that encodes sRGB without being asked to.
    if (window && !gl_.es) gl_.Disable(GL_FRAMEBUFFER_SRGB);
    Clear(pass, targets);

    const std::uint32_t allOutputs = (1U << pass.colorCount) - 1;
    bound_ = {.outputs = allOutputs};
    for (const gpu::DrawCall& call : work.draws) {
        if (call.state != bound_.state) SetState(*call.state, targets);
        Bind(call.bindings, work);
        auto& program = static_cast<Program&>(*call.bindings.program);
        const Viewport& viewport = call.state->viewport;
        program.SetOffset(2 * call.pixelOffset / Vector2(viewport.width, viewport.height));
        const std::uint32_t outputs = program.Reflection().colorOutputs & allOutputs;
        if (std::exchange(bound_.outputs, outputs) != outputs) SelectOutputs(outputs);
        BindVertices(call, work);
        SetQuery(call.query, occlusion);
        Issue(call);
    }

    SetQuery(gpu::kNoQuery, occlusion);
    if (bound_.outputs != allOutputs) SelectOutputs(allOutputs);
    gl_.UseProgram(0);
    gl_.Disable(GL_SCISSOR_TEST);
    gl_.ColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    gl_.DepthMask(GL_TRUE);
    gl_.StencilMask(~0U);
    if (gl_.SampleMaski) gl_.Disable(GL_SAMPLE_MASK);
    if (window && !gl_.es) gl_.Enable(GL_FRAMEBUFFER_SRGB);
}

void Passes::Dispatch(const gpu::Bindings& bindings, const gpu::WorkList& work, std::array<std::uint32_t, 3> groups) {
    bound_ = {};
    Bind(bindings, work);
    gl_.DispatchCompute(groups[0], groups[1], groups[2]);
    gl_.Barrier(GL_ALL_BARRIER_BITS);
    gl_.UseProgram(0);
}

// ---- Fixed-function state

void Passes::SetState(const frame::RenderState& state, const gpu::Targets& targets) {
    const frame::RenderState* last = std::exchange(bound_.state, &state);
    const frame::TextureDesc& target = targets.colors[0]->desc;
    if (!last || last->blend != state.blend) SetBlend(state.blend, target.samples > 1);
    if (!last || last->depthStencil != state.depthStencil) SetDepthStencil(state.depthStencil);
    if (!last || last->rasterizer != state.rasterizer) SetRasterizer(state.rasterizer, targets.depthBiasUnits);
    if (!last || last->viewport != state.viewport) {
        const Viewport& viewport = state.viewport;
        gl_.Viewport(viewport.x, viewport.y, viewport.width, viewport.height);
        if (gl_.es) gl_.DepthRangef(viewport.minDepth, viewport.maxDepth);
        else gl_.DepthRange(viewport.minDepth, viewport.maxDepth);
    }
    if (!last || last->clip != state.clip) {
        gl_.SetEnabled(GL_SCISSOR_TEST, state.clip != Rect{0, 0, target.width, target.height});
        gl_.Scissor(state.clip.x, state.clip.y, state.clip.width, state.clip.height);
    }
}

void Passes::SetBlend(const BlendState& blend, bool multisampled) const {
    gl_.SetEnabled(GL_BLEND, gpu::Blends(blend));
    gl_.BlendFuncSeparate(Lookup(kBlendFactors, blend.colorSource), Lookup(kBlendFactors, blend.colorDestination),
                          Lookup(kBlendFactors, blend.alphaSource), Lookup(kBlendFactors, blend.alphaDestination));
    gl_.BlendEquationSeparate(Lookup(kBlendFunctions, blend.colorFunction),
                              Lookup(kBlendFunctions, blend.alphaFunction));
    const Vector4 factor = blend.blendFactor.ToVector();
    gl_.BlendColor(factor.x, factor.y, factor.z, factor.w);

    for (GLuint i = 0; i < kMaxRenderTargets; ++i) {
        const auto writes = [&](int channel) { return GLboolean(int(blend.writeChannels[i]) >> channel & 1); };
        if (i == 0) gl_.ColorMask(writes(0), writes(1), writes(2), writes(3));
        else if (gl_.ColorMaski && blend.writeChannels[i] != blend.writeChannels[0])
            gl_.ColorMaski(i, writes(0), writes(1), writes(2), writes(3));
    }
    if (multisampled && gl_.SampleMaski) {
        gl_.SetEnabled(GL_SAMPLE_MASK, blend.multiSampleMask != ~0U);
        gl_.SampleMaski(0, blend.multiSampleMask);
    }
}

void Passes::SetDepthStencil(const DepthStencilState& state) const {
    gl_.SetEnabled(GL_DEPTH_TEST, state.depthEnable);
    gl_.DepthMask(state.depthWriteEnable);
    gl_.DepthFunc(CompareFunctionOf(state.depthFunction));
    gl_.SetEnabled(GL_STENCIL_TEST, state.stencilEnable);
    if (!state.stencilEnable) return;
    gl_.StencilMask(GLuint(state.stencilWriteMask & 0xFF));
    // Upside down, clockwise faces are the counter-clockwise ones that OpenGL takes for the front.
    for (const GLenum side : {GL_FRONT, GL_BACK}) {
        const StencilFace& face =
            side == GL_BACK && state.twoSidedStencil ? state.counterClockwiseStencil : state.stencil;
        gl_.StencilFuncSeparate(side, CompareFunctionOf(face.function), state.referenceStencil & 0xFF,
                                GLuint(state.stencilMask & 0xFF));
        gl_.StencilOpSeparate(side, Lookup(kStencilOperations, face.fail), Lookup(kStencilOperations, face.depthFail),
                              Lookup(kStencilOperations, face.pass));
    }
}

void Passes::SetRasterizer(const RasterizerState& state, float depthBiasUnits) const {
    gl_.SetEnabled(GL_CULL_FACE, state.cullMode != CullMode::None);
    gl_.CullFace(state.cullMode == CullMode::CullClockwiseFace ? GL_FRONT : GL_BACK);
    const bool biased = state.depthBias != 0 || state.slopeScaleDepthBias != 0;
    gl_.SetEnabled(GL_POLYGON_OFFSET_FILL, biased);
    gl_.PolygonOffset(state.slopeScaleDepthBias, state.depthBias * depthBiasUnits);
    if (gl_.PolygonMode) {
        gl_.PolygonMode(GL_FRONT_AND_BACK, state.fillMode == FillMode::WireFrame ? GL_LINE : GL_FILL);
        gl_.SetEnabled(GL_POLYGON_OFFSET_LINE, biased);
    }
    if (!gl_.es) gl_.SetEnabled(GL_MULTISAMPLE, state.multiSampleAntiAlias);
}

// ---- Bindings

void Passes::Bind(const gpu::Bindings& bindings, const gpu::WorkList& work) {
    const gpu::Bindings last = std::exchange(bound_.bindings, bindings);
    auto& program = static_cast<Program&>(*bindings.program);
    if (&program != last.program) gl_.UseProgram(program.Name());
    if (&program != last.program || bindings.uniformBytes != last.uniformBytes)
        program.SetUniforms(bindings.uniformBytes);
    if (bindings.uniforms != last.uniforms) {
        for (GLuint index = 0; const gpu::Slice& block : bindings.uniforms.In(work.uniforms))
            gl_.BindBufferRange(GL_UNIFORM_BUFFER, index++, NameOf(block.buffer), block.offset, block.bytes);
    }
    if (bindings.textures != last.textures) {
        for (GLuint unit = 0; unit < bindings.textures.count; ++unit) {
            const gpu::TextureUse& use = work.textures[bindings.textures.first + unit];
            const gpu::TextureUse had = std::exchange(bound_.textures[unit], use);
            if (use.sampler != had.sampler) gl_.BindSampler(unit, static_cast<Sampler*>(use.sampler)->name);
            if (use.texture == had.texture) continue;
            gl_.ActiveTexture(GL_TEXTURE0 + unit);
            gl_.BindTexture(Native(use.texture).target, Native(use.texture).name);
        }
    }
    if (bindings.storage != last.storage) BindStorage(bindings, work);
}

void Passes::BindStorage(const gpu::Bindings& bindings, const gpu::WorkList& work) const {
    for (GLuint index = 0; const gpu::StorageUse& use : bindings.storage.In(work.storage)) {
        if (use.image) {
            const std::array<GLenum, 3> formats{FormatOf(use.image->desc.format).internal, GL_R32I, GL_R32UI};
            const GLenum format = formats.at(std::size_t(bindings.program->Reflection().storage[index].imageType));
            gl_.BindImageTexture(index++, Native(use.image).name, use.level,
                                 use.image->desc.shape != frame::TextureShape::Flat, 0, GL_READ_WRITE, format);
        } else {
            gl_.BindBufferRange(GL_SHADER_STORAGE_BUFFER, index++, NameOf(use.buffer.buffer), use.buffer.offset,
                                use.buffer.bytes);
        }
    }
}

void Passes::BindVertices(const gpu::DrawCall& call, const gpu::WorkList& work) {
    std::uint32_t enabled = 0;
    for (const frame::VertexAttribute& element : call.attributes) {
        enabled |= 1U << element.location;
        const Attribute attribute{work.streams[call.streams.first + element.stream], element};
        if (std::exchange(bound_.attributes[element.location], attribute) == attribute) continue;
        const gpu::Stream& stream = attribute.stream;
        const VertexFormat& format = kVertexFormats[std::size_t(element.format)];
        gl_.BindBuffer(GL_ARRAY_BUFFER, NameOf(stream.records.buffer));
        gl_.VertexAttribPointer(element.location, format.size, format.type, format.normalized, GLsizei(stream.stride),
                                AsPointer(std::size_t{stream.records.offset} + element.offset));
        gl_.VertexAttribDivisor(element.location, stream.frequency);
    }
    for (std::uint32_t changed = std::exchange(enabledAttributes_, enabled) ^ enabled; changed;
         changed &= changed - 1) {
        const auto location = GLuint(std::countr_zero(changed));
        enabled >> location & 1 ? gl_.EnableVertexAttribArray(location) : gl_.DisableVertexAttribArray(location);
    }
    if (call.indices.buffer && std::exchange(bound_.indices, call.indices.buffer) != call.indices.buffer)
        gl_.BindBuffer(GL_ELEMENT_ARRAY_BUFFER, NameOf(call.indices.buffer));
}

void Passes::SetQuery(int query, Queries& occlusion) {
    if (query == bound_.query) return;
    const GLenum target = gl_.es ? GL_ANY_SAMPLES_PASSED : GL_SAMPLES_PASSED;
    if (std::exchange(bound_.query, query) != gpu::kNoQuery) gl_.EndQuery(target);
    if (query != gpu::kNoQuery) gl_.BeginQuery(target, occlusion.At(gl_, query));
}

void Passes::Issue(const gpu::DrawCall& call) {
    const GLenum mode = Lookup(kPrimitives, call.type);
    const GLenum indexType = call.indexSize == IndexElementSize::SixteenBits ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT;
    if (call.arguments.buffer) {
        gl_.BindBuffer(GL_DRAW_INDIRECT_BUFFER, NameOf(call.arguments.buffer));
        if (call.indices.buffer) gl_.DrawElementsIndirect(mode, indexType, AsPointer(call.arguments.offset));
        else gl_.DrawArraysIndirect(mode, AsPointer(call.arguments.offset));
        return;
    }
    const auto count = GLsizei(call.elements.count), instances = GLsizei(call.instances);
    if (!call.indices.buffer) return gl_.DrawArraysInstanced(mode, GLint(call.elements.first), count, instances);
    const void* first =
        AsPointer(call.indices.offset + std::size_t{call.elements.first} * gpu::IndexBytes(call.indexSize));
    if (call.baseVertex == 0) gl_.DrawElementsInstanced(mode, count, indexType, first, instances);
    else gl_.DrawElementsInstancedBaseVertex(mode, count, indexType, first, instances, call.baseVertex);
}

}  // namespace tessera::opengl
