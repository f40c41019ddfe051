// directx1 and freedirect: the software renderer's sprite code, on locked surfaces.
#include "renderers/directx/painter.hpp"
#include "renderers/directx/renderers.hpp"
#include "renderers/software/float_mode.hpp"
#include "renderers/software/sprites/sprite_renderer.hpp"

namespace tessera::directx {
namespace {

class SpritePainter final : public Painter {
public:
    SpritePainter(Draw& draw, const software::Resources& resources, int threads)
        : draw_(draw), workers_(threads), sprites_(resources, workers_, simd::ChooseLevel()) {}

    void Describe(CapabilityProfile& profile) const override {
        using enum Feature;
        for (const Feature feature : {CustomBlending, ExtendedBlending, ColorWriteMasks, BorderAddressing,
                                      SpriteSourceClamp, Float16TextureLinearFiltering})
            profile.Set(feature, true);
        profile.Set(ThreeDimensionalPipeline, false, "DirectDraw draws only sprites");
        // The second is a palette's.
        profile.Set(Limit::MaxTextureSlots, 2);
    }

    /// In system memory, which can always be locked and is never lost, and in the primary surface's format.
    Com<IDirectDrawSurface> MakeTarget(const frame::TextureDesc& desc) override {
        auto surface = draw_.MakeSurface(
            ColorSurface(desc.width, desc.height, DDSCAPS_OFFSCREENPLAIN | DDSCAPS_SYSTEMMEMORY, false));
        sprites_.Draw({}, {}, {Locked(*surface, 0).Pixels()}, Vector4(0));
        return surface;
    }

    std::string_view Lacks(const software::Program& program) const override {
        return program.source->stock == shader::StockEffect::Sprite ? "" : "effect but the sprite one";
    }

    void Forget(frame::TextureId) override {}

    void Paint(const software::FrameContext& context, const frame::Pass& pass, IDirectDrawSurface& color,
               IDirectDrawSurface*) override {
        const software::StandardFloatMode floatMode;
        sprites_.Draw(context.frame, pass.draws.In(context.frame.draws), {Locked(color, 0).Pixels()},
                      pass.colors[0].clear ? std::optional(pass.clearColor) : std::nullopt);
    }

private:
    Draw& draw_;
    software::WorkerPool workers_;
    software::SpriteRenderer sprites_;
};

std::unique_ptr<Painter> MakePainter(Draw& draw, const software::Resources& resources,
                                     const frame::RendererOptions& options) {
    return std::make_unique<SpritePainter>(draw, resources, options.threads);
}

#ifdef _WIN32
constexpr std::string_view kName = "directx1";
#else
constexpr std::string_view kName = "freedirect";
#endif

}  // namespace
}  // namespace tessera::directx

std::unique_ptr<tessera::frame::Renderer> tessera::CreateDirectDrawRenderer(const frame::RendererOptions& options) {
    return directx::CreateRenderer({directx::kName, directx::Draw::Generation::First, directx::MakePainter}, options);
}
