// Events, and the tokens that keep listeners subscribed to them.
#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "tessera/errors.hpp"

namespace tessera {

/// Keeps a listener subscribed for as long as it lives. It may outlive its event.
class [[nodiscard]] Subscription {
public:
    Subscription() = default;
    Subscription(Subscription&&) noexcept = default;
    Subscription& operator=(Subscription&& other) noexcept {
        if (this != &other) {
            Cancel();
            listener_ = std::move(other.listener_);
        }
        return *this;
    }
    ~Subscription() { Cancel(); }

    /// The listener is not called again, even by a Raise that is under way.
    void Cancel() noexcept {
        if (listener_) std::exchange(listener_, nullptr)->active = false;
    }

private:
    template <class...>
    friend class Event;

    struct Listener {
        bool active = true;
    };

    explicit Subscription(std::shared_ptr<Listener> listener) : listener_(std::move(listener)) {}

    std::shared_ptr<Listener> listener_;
};

/// A listener may subscribe, cancel, raise the event again or destroy it.
template <class... Arguments>
class Event {
public:
    Event() = default;
    Event(Event&&) noexcept = default;
    Event& operator=(Event&&) noexcept = default;

    Subscription Subscribe(std::function<void(Arguments...)> call) {
        if (!call) throw ArgumentError("an event's listener cannot be empty");
        std::erase_if(listeners_, [](const auto& listener) { return listener.expired(); });
        auto listener = std::make_shared<Listener>();
        listener->call = std::move(call);
        listeners_.push_back(listener);
        return Subscription(std::move(listener));
    }

    /// Calls those who are subscribed now, oldest first. If some throw, the rest are still called, and then the first
    /// exception is rethrown.
    void Raise(Arguments... arguments) const {
        std::exception_ptr firstError;
        for (const auto& weak : std::vector(listeners_)) {
            const auto listener = weak.lock();
            try {
                if (listener && listener->active) listener->call(arguments...);
            } catch (...) {
                if (!firstError) firstError = std::current_exception();
            }
        }
        if (firstError) std::rethrow_exception(firstError);
    }

    bool HasListeners() const {
        for (const auto& listener : listeners_)
            if (!listener.expired()) return true;
        return false;
    }

private:
    struct Listener : Subscription::Listener {
        std::function<void(Arguments...)> call;
    };

    std::vector<std::weak_ptr<Listener>> listeners_;
};

}  // namespace tessera
