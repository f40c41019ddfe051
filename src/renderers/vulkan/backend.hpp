// The vulkan renderer, on any loader.
#pragma once

#include <memory>

#include "renderers/gpu/backend.hpp"
#include "renderers/vulkan/device.hpp"

namespace tessera::vulkan {

std::unique_ptr<gpu::Backend> CreateBackend(const frame::RendererOptions& options, PFN_vkGetInstanceProcAddr loader);

}  // namespace tessera::vulkan
