// The game loop, and the manager of its device's settings.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <typeindex>
#include <unordered_map>

#include "tessera/device_options.hpp"
#include "tessera/event.hpp"
#include "tessera/export.hpp"
#include "tessera/input.hpp"

namespace tessera {

class GraphicsDevice;

struct GameTime {
    /// Since the game began, including `elapsed`.
    std::chrono::nanoseconds total{0};
    /// Since the last Update or, in Draw, since the last Draw.
    std::chrono::nanoseconds elapsed{0};
    /// A fixed time step is catching up, so some Updates get no Draw.
    bool isRunningSlowly = false;

    float TotalSeconds() const { return std::chrono::duration<float>(total).count(); }
    float ElapsedSeconds() const { return std::chrono::duration<float>(elapsed).count(); }
};

/// Objects that the parts of a game find by type. It owns none of them.
class GameServices {
public:
    /// Throws ArgumentError if there is one of that type already.
    template <class T>
    void Add(T& service) {
        if (!services_.emplace(typeid(T), &service).second) throw ArgumentError("the game already has such a service");
    }
    /// Null if there is none.
    template <class T>
    T* Get() const {
        const auto found = services_.find(typeid(T));
        return found == services_.end() ? nullptr : static_cast<T*>(found->second);
    }
    template <class T>
    void Remove() {
        services_.erase(typeid(T));
    }

private:
    std::unordered_map<std::type_index, void*> services_;
};

struct RunOptions {
    /// Stops after drawing this many.
    std::optional<int> frames{};
    /// Opens no window, and does not wait for the clock: each frame is one Update of exactly `targetElapsedTime`.
    bool offScreen = false;
    /// Edits the input before each Update, to play a game from a script. Updates count from 0.
    std::function<void(std::int64_t update, InputState& input)> script{};
};

/// Derive from it, override what you need, and call Run. It owns its device.
class TESSERA_API Game {
public:
    Game();
    Game(const Game&) = delete;
    Game& operator=(const Game&) = delete;
    virtual ~Game();

    /// Makes the device; calls Initialize and LoadContent; then Update, Draw and Present until Exit is called or the
    /// window is closed; then UnloadContent, even after an exception. The device remains, with the last frame in it.
    void Run(const RunOptions& options = {});
    /// Ends Run: no Update or Draw begins after it.
    void Exit();
    /// Forgets the time that has passed and the Updates that are owed, so that a long load is not caught up on.
    void ResetElapsedTime();
    /// Leaves out the next Draw and Present.
    void SuppressDraw();
    /// Destroys the device and its window now. The next Run makes new ones. Not allowed during Run.
    void Dispose();

    /// Throws InvalidOperationError until Run, or the manager's ApplyChanges, has made it.
    GraphicsDevice& GetDevice() const;
    bool HasDevice() const;
    /// Null off screen, and while there is no device.
    Window* GetWindow() const;
    /// What is held, and what has happened since the last Update. Positions are in back-buffer pixels.
    const InputState& GetInput() const;

    GameServices services;
    /// On, every Update is one `targetElapsedTime` long, and the loop sleeps or skips Draws to keep to the clock.
    bool isFixedTimeStep = true;
    std::chrono::nanoseconds targetElapsedTime{16'666'667};
    /// A longer pause, as in a debugger, counts as only this long.
    std::chrono::nanoseconds maxElapsedTime{500'000'000};

protected:
    virtual void Initialize() {}
    virtual void LoadContent() {}
    virtual void Update(const GameTime& /*time*/) {}
    /// Not called while the window is minimised.
    virtual void Draw(const GameTime& /*time*/) {}
    virtual void UnloadContent() {}

private:
    friend class GraphicsDeviceManager;
    struct State;

    void Loop(const RunOptions& options);

    std::shared_ptr<State> state_;
};

/// Holds the settings of a game's device. A game without one gets the defaults of `preferred`.
class TESSERA_API GraphicsDeviceManager {
public:
    /// Adds itself to the game's services. Throws ArgumentError if the game has a manager already.
    explicit GraphicsDeviceManager(Game& game);
    GraphicsDeviceManager(const GraphicsDeviceManager&) = delete;
    GraphicsDeviceManager& operator=(const GraphicsDeviceManager&) = delete;
    /// The device lives on with the game.
    ~GraphicsDeviceManager();

    /// Makes the device if there is none. Otherwise resets it, if its presentation or adapter in `preferred` has
    /// changed, and gives the window a changed title. A change to anything else, such as the renderer, throws
    /// InvalidOperationError.
    void ApplyChanges();
    void ToggleFullScreen();

    DeviceOptions preferred{.window = WindowOptions{}, .depth = DepthFormat::Depth24};

    /// Before the device is made or reset. Edits apply to that attempt only.
    Event<DeviceOptions&> preparingDeviceSettings;
    /// The device has its first settings, with no reset raised for them.
    Event<> deviceCreated;
    Event<> deviceResetting, deviceReset;
    /// Once, when the device or the manager is about to go, whichever is first.
    Event<> deviceDisposing;

private:
    friend class Game;
    struct State;

    void Attach(GraphicsDevice& device, const DeviceOptions& asked);
    void Reset(GraphicsDevice& device, const DeviceOptions& options);
    void Detach();

    std::unique_ptr<State> state_;
};

}  // namespace tessera
