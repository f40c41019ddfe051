#include <utility>

#include "base/fail.hpp"
#include "base/scoped_flag.hpp"
#include "game/game_state.hpp"
#include "startup/parameters.hpp"

namespace tessera {
namespace {

/// The first option that differs and that a Reset cannot change; empty if there is none.
std::string_view FixedDifference(const DeviceOptions& a, const DeviceOptions& b) {
    const WindowOptions windowA = a.window.value_or(WindowOptions()), windowB = b.window.value_or(WindowOptions());
    const std::pair<std::string_view, bool> options[] = {
        {"renderers", a.renderers != b.renderers},
        {"window", a.window.has_value() != b.window.has_value()},
        {"window->width", windowA.width != windowB.width},
        {"window->height", windowA.height != windowB.height},
        {"window->resizable", windowA.resizable != windowB.resizable},
        {"window->highDpi", windowA.highDpi != windowB.highDpi},
        {"window->sdlWindow", windowA.sdlWindow != windowB.sdlWindow},
        {"window->nativeHandle", windowA.nativeHandle != windowB.nativeHandle},
        {"pixelCenter", a.pixelCenter != b.pixelCenter},
        {"threads", a.threads != b.threads},
        {"profile", a.profile != b.profile},
        {"allowLowerProfile", a.allowLowerProfile != b.allowLowerProfile},
        {"required", a.required != b.required},
        {"gpuIndex", a.gpuIndex != b.gpuIndex},
        {"renderThread", a.renderThread != b.renderThread},
        {"debug", a.debug != b.debug},
        {"flushEveryCommand", a.flushEveryCommand != b.flushEveryCommand},
        {"capture", a.capture != b.capture},
        {"settingsFile", a.settingsFile != b.settingsFile},
        {"arguments", a.arguments != b.arguments},
        {"useEnvironment", a.useEnvironment != b.useEnvironment},
    };
    for (const auto& [name, differs] : options)
        if (differs) return name;
    return {};
}

/// `current`, with what changed from `before` to `now`. The rest stays as the user, the settings or the window made it.
PresentationParameters WithChanges(PresentationParameters current, const PresentationParameters& before,
                                   const PresentationParameters& now) {
    const auto take = [&](auto... members) {
        if (((before.*members != now.*members) || ...)) ((current.*members = now.*members), ...);
    };
    using Parameters = PresentationParameters;
    take(&Parameters::width, &Parameters::height);
    take(&Parameters::format, &Parameters::samples);
    take(&Parameters::depth);
    take(&Parameters::discardContents);
    take(&Parameters::fullScreen);
    take(&Parameters::swapInterval);
    take(&Parameters::mode);
    take(&Parameters::smooth);
    return current;
}

/// One that is not connected is refused by Reset.
Adapter AdapterOf(std::uint32_t id) { return id == 0 ? Adapter::Default() : Adapter{.id = id}; }

}  // namespace

struct GraphicsDeviceManager::State {
    Game* game;
    /// Says whether `game` still exists.
    std::weak_ptr<Game::State> gameState;
    /// `preferred` as it was when the device was made.
    DeviceOptions atCreation{};
    /// What the last attempt that succeeded asked for.
    PresentationParameters asked{};
    std::uint32_t adapter = 0;
    std::string title{};
    Subscription resetting{}, reset{};
    bool attached = false;
};

GraphicsDeviceManager::GraphicsDeviceManager(Game& game) : state_(std::make_unique<State>(State{&game, game.state_})) {
    if (game.state_->manager) Fail<ArgumentError>("the game already has a GraphicsDeviceManager");
    game.services.Add(*this);
    game.state_->manager = this;
    if (game.HasDevice()) Attach(game.GetDevice(), preferred);
}

GraphicsDeviceManager::~GraphicsDeviceManager() {
    const auto game = state_->gameState.lock();
    if (!game) return;
    game->manager = nullptr;
    state_->game->services.Remove<GraphicsDeviceManager>();
    try {
        Detach();
    } catch (...) {
        return;  // A listener threw, and there is nobody to tell.
    }
}

void GraphicsDeviceManager::Attach(GraphicsDevice& device, const DeviceOptions& asked) {
    state_->atCreation = preferred;
    state_->asked = startup::ParametersOf(asked);
    state_->adapter = asked.adapter;
    if (asked.window) state_->title = asked.window->title;
    state_->resetting = device.Resetting().Subscribe([this] { deviceResetting.Raise(); });
    state_->reset = device.WasReset().Subscribe([this] { deviceReset.Raise(); });
    state_->attached = true;
}

void GraphicsDeviceManager::Detach() {
    state_->resetting.Cancel();
    state_->reset.Cancel();
    if (std::exchange(state_->attached, false)) deviceDisposing.Raise();
}

void GraphicsDeviceManager::ApplyChanges() {
    const auto game = state_->gameState.lock();
    if (!game) Fail<ObjectDisposedError>("the manager's game has been destroyed");
    if (game->changingDevice)
        Fail<InvalidOperationError>("ApplyChanges cannot be called while the device is being changed");
    {
        const ScopedFlag changing(game->changingDevice);
        DeviceOptions options = preferred;
        preparingDeviceSettings.Raise(options);
        if (game->device) return Reset(*game->device, options);
        if (game->offScreen) options.window.reset();
        Attach(game->device.emplace(options), options);
    }
    deviceCreated.Raise();
}

void GraphicsDeviceManager::Reset(GraphicsDevice& device, const DeviceOptions& options) {
    if (const std::string_view name = FixedDifference(state_->atCreation, preferred); !name.empty())
        Fail<InvalidOperationError>("preferred.{} cannot change while the device exists; Dispose the game first", name);
    const PresentationParameters asked = startup::ParametersOf(options);
    const PresentationParameters wanted = WithChanges(device.GetPresentationParameters(), state_->asked, asked);
    if (options.adapter != state_->adapter) device.Reset(wanted, AdapterOf(options.adapter));
    else if (wanted != device.GetPresentationParameters()) device.Reset(wanted);
    state_->asked = asked;
    state_->adapter = options.adapter;
    if (!options.window || options.window->title == state_->title || device.IsDisposed()) return;
    if (Window* window = device.GetWindow()) window->SetTitle(options.window->title);
    state_->title = options.window->title;
}

void GraphicsDeviceManager::ToggleFullScreen() {
    const auto game = state_->gameState.lock();
    const bool before = preferred.fullScreen;
    // The user or a setting may have switched it since the manager last did.
    const bool isFull = game && game->device ? game->device->GetPresentationParameters().fullScreen : before;
    const bool askedBefore = std::exchange(state_->asked.fullScreen, isFull);
    preferred.fullScreen = !isFull;
    try {
        ApplyChanges();
    } catch (...) {
        preferred.fullScreen = before;
        state_->asked.fullScreen = askedBefore;
        throw;
    }
}

}  // namespace tessera
