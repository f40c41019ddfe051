// What lies behind the public handles.
#pragma once

#include <any>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "frame/resources.hpp"
#include "tessera/render_target.hpp"

namespace tessera::device {

class Core;
class Registry;

struct Resource : std::enable_shared_from_this<Resource> {
    explicit Resource(std::string_view kind) : kind(kind) {}
    Resource(const Resource&) = delete;
    Resource& operator=(const Resource&) = delete;
    virtual ~Resource() = default;

    /// Hands over the ids of all that the renderer holds for it.
    virtual void GiveUpIds(std::vector<frame::ResourceId>& /*ids*/) {}
    /// Its kind, and its name if it has one.
    std::string Label() const;

    /// Null once disposed.
    Core* core = nullptr;
    /// The open pass has used it if this is the recorder's pass number.
    std::uint64_t usedInPass = 0;

    std::string_view kind;
    std::string name;
    std::any tag;
    Event<> disposing;
    bool disposingRaised = false;
    /// Made by the device for itself, and so not listed.
    bool internal = false;
    std::shared_ptr<Registry> registry;
    std::size_t registryIndex = 0;
};

/// A resource whose storage is exchanged when it is overwritten while the open pass still needs the old contents.
template <class IdType>
struct Renamable : Resource {
    using Resource::Resource;

    struct Spare {
        IdType id;
        std::uint64_t usedInPass;
    };

    void GiveUpIds(std::vector<frame::ResourceId>& ids) override {
        if (id) ids.emplace_back(id);
        for (const Spare& spare : spares) ids.emplace_back(spare.id);
    }

    /// None for a stub, which stands in for what a 2D renderer cannot make.
    IdType id{};
    /// A ring, with the one unused for longest at `nextSpare`.
    std::vector<Spare> spares;
    std::size_t nextSpare = 0;
};

/// A clear that has not been recorded, because no draw has needed its result yet.
struct PendingDepthClear {
    bool depth = false, stencil = false;
    float depthValue = 1;
    int stencilValue = 0;
};

struct TextureState : Renamable<frame::TextureId> {
    using Renamable::Renamable;

    frame::TextureDesc desc;
    /// Where it last stood in a SpriteTextures.
    std::uint32_t spriteIndex = 0;
    /// It is, or is the depth buffer of, a bound target.
    bool bound = false;

    // Of a render target.
    std::shared_ptr<TextureState> depthBuffer;
    RenderTargetUsage usage = RenderTargetUsage::PreserveContents;
    /// Bit n is set if layer n has been drawn to since it was resolved and the mips were made.
    std::uint8_t unsettledLayers = 0;

    // Of a depth buffer.
    PendingDepthClear pendingClear;

    /// The index among the commands of frame `lastPassFrame` of the last pass that had it attached.
    std::size_t lastPass = 0;
    std::uint64_t lastPassFrame = 0;
};

struct BufferState : Renamable<frame::BufferId> {
    using Renamable::Renamable;

    frame::BufferDesc desc;
    bool writeOnly = false;
    /// The end of what has been written since the last discard.
    std::uint32_t writtenEnd = 0;
};

/// The way into the public classes.
struct Access {
    /// Null for a moved-from handle.
    static Resource* Peek(const GraphicsResource& handle) { return handle.resource_.get(); }
    static const std::shared_ptr<Resource>& Share(const GraphicsResource& handle) { return handle.resource_; }
    static GraphicsResource Handle(std::shared_ptr<Resource> resource) { return GraphicsResource(std::move(resource)); }
    static Texture2D TextureHandle(std::shared_ptr<Resource> texture) { return Texture2D(std::move(texture)); }
    static RenderTargetBinding Binding(std::shared_ptr<Resource> target, CubeMapFace face) {
        return {TextureHandle(std::move(target)), face};
    }
    /// Throws ObjectDisposedError if the device is disposed or moved from.
    static Core& CoreOf(const GraphicsDevice& device);
};

[[noreturn]] void FailDisposed(const Resource* resource);
[[noreturn]] void FailForeign(const Resource& resource);

/// What stays readable after disposal. Throws ObjectDisposedError only for a moved-from handle.
template <class State = Resource>
State& Held(const GraphicsResource& handle) {
    Resource* resource = Access::Peek(handle);
    if (!resource) FailDisposed(nullptr);
    return static_cast<State&>(*resource);
}

/// Throws ObjectDisposedError unless the resource is alive.
template <class State = Resource>
State& Live(const GraphicsResource& handle) {
    Resource* resource = Access::Peek(handle);
    if (!resource || !resource->core) FailDisposed(resource);
    return static_cast<State&>(*resource);
}

/// Also throws ArgumentError unless it belongs to `core`.
template <class State = Resource>
State& Live(const GraphicsResource& handle, const Core& core) {
    State& state = Live<State>(handle);
    if (state.core != &core) FailForeign(state);
    return state;
}

template <class State>
std::shared_ptr<State> Share(const GraphicsResource& handle) {
    return std::static_pointer_cast<State>(Access::Share(handle));
}

}  // namespace tessera::device
