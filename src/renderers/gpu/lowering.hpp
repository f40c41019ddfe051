// Turns a frame's draws into calls that any GPU can make as they stand.
#pragma once

#include <span>
#include <vector>

#include "renderers/gpu/objects.hpp"
#include "renderers/gpu/transient_pool.hpp"

namespace tessera::gpu {

/// What each call returns is valid until the next.
class Lowering {
public:
    Lowering(Backend& backend, Objects& objects, TransientPool& transients)
        : backend_(backend), traits_(backend.GetTraits()), objects_(objects), transients_(transients) {}

    /// Appends to `occlusion` the query that each of the batch's new occlusion queries counts for.
    const WorkList& LowerPass(const frame::Frame& frame, const frame::Pass& pass,
                              std::vector<frame::QueryId>& occlusion);
    /// The work is one call, of which only the bindings mean anything.
    const WorkList& LowerDispatch(const frame::Frame& frame, const frame::Dispatch& dispatch);
    /// For the renderer's own drawing, with the stock sprite program and no tint. The state must outlive the work.
    const WorkList& LowerOwnSprites(std::span<const frame::SpriteQuad> quads, const frame::RenderState& state,
                                    TextureUse texture);

private:
    void Begin(const frame::Frame* frame);
    const WorkList& End();

    Bindings LowerShading(const frame::Shading& shading);
    frame::Range LowerUniforms(const shader::Reflection& reflection, const std::byte* bytes);
    TextureUse LowerTexture(const frame::TextureBinding& binding, shader::SamplerShape shape);

    template <class TextureOf>
    void AddSprites(DrawCall call, std::span<const frame::SpriteQuad> quads, const frame::SpriteTransform& transform,
                    TextureOf textureOf);
    void AddMesh(DrawCall call, const frame::MeshGeometry& mesh);
    /// Returns true if the call is no longer indexed, and its per-vertex streams have been made afresh.
    bool LowerIndices(DrawCall& call, const frame::MeshGeometry& mesh, std::span<Stream> streams);
    /// A new stream whose record i is a copy of record `recordOf(i)`, or zeros if there is no such record.
    template <class RecordOf>
    Slice Gather(const frame::VertexStream& stream, std::size_t count, RecordOf recordOf);

    Slice OnGpu(const frame::BufferRange& range, std::uint32_t alignment);
    /// Waits for the GPU if only it has the bytes, which it then puts in `scratch`.
    std::span<const std::byte> OnCpu(const frame::BufferRange& range, std::vector<std::byte>& scratch);

    Backend& backend_;
    Traits traits_;
    Objects& objects_;
    TransientPool& transients_;

    const frame::Frame* frame_ = nullptr;
    WorkList work_;
    frame::Shading lastShading_{};
    Bindings lastBindings_{};
    /// Of the mesh being lowered.
    std::vector<Stream> streams_;
};

}  // namespace tessera::gpu
