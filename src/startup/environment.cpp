#include "startup/environment.hpp"

#include <algorithm>

#include "renderers/directx/renderers.hpp"
#include "renderers/renderers.hpp"

namespace tessera {

std::vector<startup::RendererEntry> startup::BuiltInRenderers() {
    using enum platform::WindowApi;
    return {
#ifdef TESSERA_WITH_VULKAN
        {.name = "vulkan", .create = CreateVulkanRenderer, .api = Vulkan, .hasDriver = true, .automatic = true},
#endif
#ifdef TESSERA_WITH_OPENGL
        {.name = "opengl", .create = CreateOpenGlRenderer, .api = OpenGl, .hasDriver = true, .automatic = true},
#ifndef _WIN32
        {.name = "opengles", .create = CreateOpenGlEsRenderer, .api = OpenGlEs, .hasDriver = true, .automatic = true},
#endif
#endif
        {.name = "software", .create = CreateSoftwareRenderer, .automatic = true},
#ifdef TESSERA_WITH_SDL
        {.name = "sdl", .create = CreateSdlRenderer, .api = SdlRenderer, .hasDriver = true},
#endif
#ifdef _WIN32
        {.name = "directx1", .create = CreateDirectDrawRenderer, .hasDriver = true},
        {.name = "directx2", .create = CreateDirectX2Renderer, .hasDriver = true, .immediate = true},
        {.name = "directx3", .create = CreateDirectX3Renderer, .hasDriver = true, .immediate = true},
#else
        {.name = "freedirect", .create = CreateDirectDrawRenderer},
#endif
        {.name = "headless", .create = CreateHeadlessRenderer, .api = None},
    };
}

const startup::RendererEntry* startup::Environment::Find(std::string_view name) const {
    const auto found = std::ranges::find(renderers, name, &RendererEntry::name);
    return found == renderers.end() ? nullptr : &*found;
}

std::vector<std::string> RendererNames() {
    std::vector<std::string> names;
    for (const auto& entry : startup::BuiltInRenderers()) names.push_back(entry.name);
    return names;
}

}  // namespace tessera
