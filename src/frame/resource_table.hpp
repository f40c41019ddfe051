// A renderer's objects, found by id.
#pragma once

#include <cassert>
#include <memory>
#include <utility>
#include <vector>

#include "frame/resources.hpp"

namespace tessera::frame {

/// An object keeps its address until it is erased.
template <class IdType, class T>
class ResourceTable {
public:
    template <class... Arguments>
    T& Emplace(IdType id, Arguments&&... arguments) {
        if (id.index >= slots_.size()) slots_.resize(id.index + 1);
        slots_[id.index] = {std::make_unique<T>(std::forward<Arguments>(arguments)...), id.generation};
        return *slots_[id.index].object;
    }

    /// Null if the id is none, stale or unknown.
    T* Find(IdType id) const {
        const bool live = id.index < slots_.size() && slots_[id.index].generation == id.generation;
        return live ? slots_[id.index].object.get() : nullptr;
    }

    T& operator[](IdType id) const {
        assert(Find(id));
        return *slots_[id.index].object;
    }

    /// Hands the object over, if there is one.
    std::unique_ptr<T> Erase(IdType id) { return Find(id) ? std::exchange(slots_[id.index], {}).object : nullptr; }

    void Clear() { slots_.clear(); }

private:
    struct Slot {
        std::unique_ptr<T> object;
        std::uint32_t generation = 0;
    };

    std::vector<Slot> slots_;
};

}  // namespace tessera::frame
