// A back end's object for each combination of attachments that has been drawn to.
#pragma once

#include <algorithm>
#include <map>

#include "renderers/gpu/backend.hpp"

namespace tessera::gpu {

template <class Framebuffer>
class FramebufferCache {
public:
    /// Calls `make` if the combination is new.
    template <class Make>
    Framebuffer& Get(const frame::Pass& pass, const Targets& targets, Make make) {
        Key key{};
        for (int i = 0; i < pass.colorCount; ++i) key[i] = {std::uintptr_t(targets.colors[i]), pass.colors[i].layer};
        key.back() = {std::uintptr_t(targets.depth), 0};
        const auto found = framebuffers_.find(key);
        return found != framebuffers_.end() ? found->second : framebuffers_.emplace(key, make()).first->second;
    }

    /// For a texture's destructor.
    void Forget(const Texture& texture) {
        if (!texture.desc.renderTarget && texture.desc.depth == DepthFormat::None) return;
        std::erase_if(framebuffers_, [&](const auto& entry) {
            return std::ranges::count(entry.first, std::uintptr_t(&texture), &Attachment::first) != 0;
        });
    }

private:
    /// A texture's address, and a layer.
    using Attachment = std::pair<std::uintptr_t, int>;
    using Key = std::array<Attachment, kMaxRenderTargets + 1>;

    std::map<Key, Framebuffer> framebuffers_;
};

}  // namespace tessera::gpu
