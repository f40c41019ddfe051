// Runs passes and dispatches, telling the driver only what changes from one draw to the next.
#pragma once

#include <vector>

#include "renderers/opengl/textures.hpp"

namespace tessera::opengl {

struct Buffer final : gpu::Buffer {
    Object name;
    /// A transient block's memory, if the driver cannot keep a buffer mapped.
    std::vector<std::byte> staging;
};

/// The driver's queries of one kind in one batch, made as they are needed.
class Queries {
public:
    GLuint At(const Driver& gl, int number) {
        while (int(names_.size()) <= number) names_.emplace_back(gl, gl.GenQueries, gl.DeleteQueries);
        return names_[number];
    }

private:
    std::vector<Object> names_;
};

/// Between calls the scissor test is off, every write mask is open, and no program is in use: NVIDIA would check its
/// samplers at each clear. No binding is assumed to last.
class Passes {
public:
    Passes(const Driver& gl, Framebuffers& framebuffers);

    void Draw(const frame::Pass& pass, const gpu::Targets& targets, const gpu::WorkList& work, Queries& occlusion);
    void Dispatch(const gpu::Bindings& bindings, const gpu::WorkList& work, std::array<std::uint32_t, 3> groups);

private:
    struct Attribute {
        gpu::Stream stream{};
        frame::VertexAttribute element{};

        bool operator==(const Attribute&) const = default;
    };

    /// What the driver has, as far as this pass has set it.
    struct Bound {
        const frame::RenderState* state = nullptr;
        gpu::Bindings bindings{};
        std::array<gpu::TextureUse, shader::kTextureSlots + shader::kVertexTextureSlots> textures{};
        std::array<Attribute, frame::kMaxVertexAttributes> attributes{};
        const gpu::Buffer* indices = nullptr;
        std::uint32_t outputs = 0;
        int query = gpu::kNoQuery;
    };

    Object MakeFramebuffer(const frame::Pass& pass, const gpu::Targets& targets) const;
    void Clear(const frame::Pass& pass, const gpu::Targets& targets) const;
    void SelectOutputs(std::uint32_t outputs) const;
    void SetState(const frame::RenderState& state, const gpu::Targets& targets);
    void SetBlend(const BlendState& blend, bool multisampled) const;
    void SetDepthStencil(const DepthStencilState& state) const;
    void SetRasterizer(const RasterizerState& state, float depthBiasUnits) const;
    void Bind(const gpu::Bindings& bindings, const gpu::WorkList& work);
    void BindStorage(const gpu::Bindings& bindings, const gpu::WorkList& work) const;
    void BindVertices(const gpu::DrawCall& call, const gpu::WorkList& work);
    void SetQuery(int query, Queries& occlusion);
    void Issue(const gpu::DrawCall& call);

    const Driver& gl_;
    Framebuffers& framebuffers_;
    Object vertexArray_;
    std::uint32_t enabledAttributes_ = 0;
    Bound bound_;
};

}  // namespace tessera::opengl
