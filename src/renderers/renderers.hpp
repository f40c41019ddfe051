// Starts each renderer. A failure throws an Error that gives the reason, and leaves nothing behind.
//
// The build defines TESSERA_WITH_VULKAN, TESSERA_WITH_OPENGL and TESSERA_WITH_SDL for the optional ones that it has.
#pragma once

#include <memory>

#include "frame/renderer.hpp"

namespace tessera {

std::unique_ptr<frame::Renderer> CreateSoftwareRenderer(const frame::RendererOptions& options);
std::unique_ptr<frame::Renderer> CreateHeadlessRenderer(const frame::RendererOptions& options);
std::unique_ptr<frame::Renderer> CreateVulkanRenderer(const frame::RendererOptions& options);
/// Desktop OpenGL 3.3 core or later.
std::unique_ptr<frame::Renderer> CreateOpenGlRenderer(const frame::RendererOptions& options);
/// The same implementation on OpenGL ES 3.0 or later.
std::unique_ptr<frame::Renderer> CreateOpenGlEsRenderer(const frame::RendererOptions& options);
std::unique_ptr<frame::Renderer> CreateSdlRenderer(const frame::RendererOptions& options);

}  // namespace tessera
