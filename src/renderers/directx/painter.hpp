// What sets one DirectDraw renderer apart from another: how a pass gets onto a surface.
#pragma once

#include "renderers/directx/draw.hpp"
#include "renderers/software/bindings.hpp"

namespace tessera::directx {

class Painter {
public:
    Painter() = default;
    Painter(const Painter&) = delete;
    Painter& operator=(const Painter&) = delete;
    virtual ~Painter() = default;

    /// Adds to a profile that has formats and read-back, and says no to every other feature.
    virtual void Describe(CapabilityProfile& profile) const = 0;
    /// For colour or for depth.
    virtual Com<IDirectDrawSurface> MakeTarget(const frame::TextureDesc& desc) = 0;
    /// Empty if it can draw with the program; otherwise what it lacks.
    virtual std::string_view Lacks(const software::Program& program) const = 0;
    /// Drops whatever it holds for a texture.
    virtual void Forget(frame::TextureId id) = 0;
    /// The context's textures are up to date. `depth` may be null.
    virtual void Paint(const software::FrameContext& context, const frame::Pass& pass, IDirectDrawSurface& color,
                       IDirectDrawSurface* depth) = 0;
};

struct Backend {
    std::string_view name;
    Draw::Generation generation;
    /// Its arguments outlive the painter.
    std::unique_ptr<Painter> (*makePainter)(Draw& draw, const software::Resources& resources,
                                            const frame::RendererOptions& options);
};

std::unique_ptr<frame::Renderer> CreateRenderer(const Backend& backend, const frame::RendererOptions& options);

}  // namespace tessera::directx
