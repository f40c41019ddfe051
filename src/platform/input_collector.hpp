// Turns any window system's events into an InputState.
#pragma once

#include <mutex>

#include "platform/presentation_transform.hpp"
#include "tessera/input.hpp"

namespace tessera::platform {

/// Events may come from any thread. Their pointer positions are in the window's points.
class InputCollector {
public:
    /// For a program that never polls: past this many, the oldest events are kept only as the state that they leave.
    static constexpr std::size_t kMaxEvents = 16384;

    void Add(InputEvent event);
    /// Calls `edit` with the GamePadState.
    template <class Edit>
    void EditGamePad(int index, Edit edit) {
        const std::lock_guard lock(mutex_);
        edit(next_.gamePads.at(index));
        hasNews_ = true;
    }
    bool HasNews() const;

    /// All that was added since the last call, with positions in the back buffer.
    const InputState& Take(const PresentationTransform& transform);

private:
    void Apply(const InputEvent& event);

    mutable std::mutex mutex_;
    InputState next_, taken_;
    bool hasNews_ = false;
};

}  // namespace tessera::platform
