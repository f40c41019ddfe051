#include "renderers/software/pass_runner.hpp"

#include <algorithm>

#include "renderers/software/pixels/blender.hpp"
#include "renderers/software/pixels/texture.hpp"

namespace tessera::software {
namespace {

/// A pass's colour attachments, with their load and store actions.
class ColorTargets {
public:
    ColorTargets(const FrameContext& context, const frame::Pass& pass, DepthBuffer* depth)
        : pass_(pass), level_(context.level) {
        targets_.colorCount = pass.colorCount;
        targets_.depth = depth;
        for (int i = 0; i < pass.colorCount; ++i) {
            const frame::ColorAttachment& attachment = pass.colors[i];
            Texture& texture = *(textures_[i] = &context.resources.textures[attachment.texture]);
            const frame::TextureDesc& desc = texture.Desc();
            targets_.grid = {desc.width, desc.height};
            targets_.samples = desc.samples;
            std::vector<MultisampleBuffer>* layers = context.resources.samples.Find(attachment.texture);
            targets_.colors[i] = {texture.Texels(0, attachment.layer), Describe(desc.format).blockBytes,
                                  layers ? &(*layers)[attachment.layer] : nullptr};
            if (attachment.clear) fillers_[i].emplace(pass.clearColor, desc.format, context.level);
            clears_ |= attachment.clear;
            resolves_ |= attachment.resolve && desc.samples > 1;
        }
    }
    ColorTargets(const ColorTargets&) = delete;
    ColorTargets& operator=(const ColorTargets&) = delete;
    /// Also when a shader fails half way.
    ~ColorTargets() {
        for (int i = 0; i < pass_.colorCount; ++i) textures_[i]->Touch();
    }

    const Targets& Get() const { return targets_; }
    SpriteTarget ForSprites() const {
        return {targets_.colors[0].texels, textures_[0]->SpareColumns(), targets_.colors[0].samples, targets_.depth};
    }
    bool Clears() const { return clears_; }

    TileHooks Hooks(bool first, bool last) const {
        TileHooks hooks;
        if (first && clears_) hooks.before = [this](int tile) { Clear(tile); };
        if (last && resolves_) hooks.after = [this](int tile) { Resolve(tile); };
        return hooks;
    }

private:
    void Clear(int tile) const {
        for (int i = 0; i < pass_.colorCount; ++i) {
            if (!fillers_[i]) continue;
            const ColorTarget& target = targets_.colors[i];
            fillers_[i]->Fill(target.texels, targets_.grid.AreaOf(tile));
            if (target.samples) target.samples->Clear(tile);
        }
    }

    void Resolve(int tile) const {
        for (int i = 0; i < pass_.colorCount; ++i)
            if (pass_.colors[i].resolve) targets_.colors[i].samples->Resolve(tile, targets_.colors[i].texels, level_);
    }

    const frame::Pass& pass_;
    simd::Level level_;
    Targets targets_;
    std::array<Texture*, kMaxRenderTargets> textures_{};
    std::array<std::optional<Filler>, kMaxRenderTargets> fillers_;
    bool clears_ = false, resolves_ = false;
};

}  // namespace

void PassRunner::Run(const FrameContext& context, const frame::Pass& pass, DepthBuffer* depth) {
    if (depth && pass.depth.clearDepth) depth->ClearDepth(pass.clearDepth);
    if (depth && pass.depth.clearStencil) depth->ClearStencil(pass.clearStencil);
    const ColorTargets targets(context, pass, depth);
    // One thread asks this of every draw, so a run of meshes looks at their program only once.
    frame::ProgramId ofMeshes;
    const auto isSprites = [&](const frame::Draw& draw) {
        if (std::holds_alternative<frame::MeshGeometry>(draw.geometry)) {
            if (draw.shading.program == ofMeshes) return false;
            if (context.resources.programs[draw.shading.program].source->stock != shader::StockEffect::Sprite)
                ofMeshes = draw.shading.program;
        }
        return sprites_.Accepts(context.frame, pass, draw);
    };

    std::span left = pass.draws.In(context.frame.draws);
    bool first = true, sprites = !left.empty() && isSprites(left.front());
    do {
        const std::span run(left.begin(), std::ranges::find(left.subspan(left.empty() ? 0 : 1), !sprites, isSprites));
        left = left.subspan(run.size());
        if (sprites) {
            const bool clears = first && targets.Clears();
            sprites_.Draw(context.frame, run, targets.ForSprites(),
                          clears ? std::optional(pass.clearColor) : std::nullopt);
            if (const TileHooks hooks = targets.Hooks(false, left.empty()); hooks.after)
                meshes_.Draw(context, targets.Get(), {}, hooks);
        } else {
            meshes_.Draw(context, targets.Get(), run, targets.Hooks(first, left.empty()));
        }
        first = false;
        sprites = !sprites;
    } while (!left.empty());
}

}  // namespace tessera::software
