// Starts the renderers that stand on DirectDraw. A failure throws an Error that gives the reason.
#pragma once

#include <memory>

#include "frame/renderer.hpp"

namespace tessera {

/// Sprites only: `directx1` on Windows' DirectDraw, and `freedirect` elsewhere, on ours.
std::unique_ptr<frame::Renderer> CreateDirectDrawRenderer(const frame::RendererOptions& options);

// Windows only: fixed-function Direct3D, reached through IDirectDraw and through IDirectDraw2.
std::unique_ptr<frame::Renderer> CreateDirectX2Renderer(const frame::RendererOptions& options);
std::unique_ptr<frame::Renderer> CreateDirectX3Renderer(const frame::RendererOptions& options);

}  // namespace tessera
