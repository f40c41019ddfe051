// Runs a stock effect's vertex shader on the CPU, for a pipeline that has none.
#pragma once

#include <functional>

#include "frame/sprite_lowering.hpp"
#include "renderers/software/bindings.hpp"
#include "renderers/software/mesh/assembly.hpp"

namespace tessera::directx {

/// The first row of each of the stock shaders' varyings.
enum VaryingRow : int { kUvRow = 0, kColorRow = 4, kAlphaRow = 7, kFogRow = 8, kNormalRow = 12, kSpecularRow = 20 };

inline bool Reads(const software::Program& program, int row) { return program.fragment->Info().inputs >> row & 1; }

/// A float uniform of a draw, with zeros after its last component; `fallback` if the program has none of that name.
Vector4 UniformOf(const software::FrameContext& context, const frame::Shading& shading, std::string_view name,
                  Vector4 fallback = Vector4(0));

struct ShadedVertex {
    /// In clip space.
    Vector4 position;
    Vector4 color;
    /// The highlight, then the amount of fog.
    Vector4 specularAndFog;
    Vector2 uv;
};

/// Part of a draw, with one texture.
struct ShadedBatch {
    std::span<const ShadedVertex> vertices;
    /// Numbers in `vertices`: two for each line, or three for each triangle.
    std::span<const std::uint32_t> corners;
    std::uint32_t cornersEach;
    /// Null if the effect reads none.
    const frame::TextureBinding* texture;
};

class VertexStage {
public:
    using Consume = std::function<void(const ShadedBatch&)>;

    void Run(const software::FrameContext& context, const frame::Draw& draw, const Consume& consume);

private:
    void RunMesh(const software::FrameContext& context, const frame::Draw& draw, const Consume& consume);
    void RunSprites(const software::FrameContext& context, const frame::Draw& draw, const Consume& consume);
    void Shade(const software::FrameContext& context, const frame::Draw& draw, const shader::Bindings& bindings);
    ShadedBatch Batch(const frame::TextureBinding* texture) const;

    software::Assembly assembly_;
    software::Arena arena_;
    software::Scratch<shader::Row> rows_;
    std::vector<ShadedVertex> vertices_;
};

}  // namespace tessera::directx
