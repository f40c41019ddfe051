// All that a GraphicsDevice is made of.
#pragma once

#include <array>
#include <memory>

#include "device/pipeline.hpp"
#include "device/recorder.hpp"
#include "device/registry.hpp"
#include "device/rules.hpp"
#include "device/targets.hpp"
#include "startup/output.hpp"
#include "tessera/graphics_device.hpp"

namespace tessera::device {

/// What presentation.cpp keeps between calls.
struct Presenter;

class Core : public std::enable_shared_from_this<Core> {
public:
    Core(GraphicsDevice& owner, const DeviceOptions& options, const startup::Environment& environment);
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;
    ~Core();

    /// A new resource of this device.
    template <class State>
    std::shared_ptr<State> Make(std::string_view kind) {
        std::shared_ptr<State> state(new State(kind), &Registry::Delete);
        registry->Add(*state, *this);
        return state;
    }

    /// Makes the renderer's texture, with no checks.
    std::shared_ptr<TextureState> MakeTexture(std::string_view kind, const frame::TextureDesc& desc);
    /// The same, with a depth buffer unless `depth` is None.
    std::shared_ptr<TextureState> MakeTarget(std::string_view kind, const frame::TextureDesc& desc, DepthFormat depth,
                                             RenderTargetUsage usage, bool sampledDepth = false);
    /// Exactly as asked. It is not in use until Targets::InstallBackBuffer.
    std::shared_ptr<TextureState> MakeBackBuffer(const PresentationParameters& parameters);

    GraphicsDevice* owner;
    startup::Output output;
    Rules rules;
    std::shared_ptr<Registry> registry = std::make_shared<Registry>();
    Recorder recorder;
    Pipeline pipeline;
    Targets targets;
    std::shared_ptr<Presenter> presenter;

    Event<> resetting, wasReset, disposing;
    bool disposingRaised = false;
};

}  // namespace tessera::device
