// Keeps dropped objects for as long as the GPU may use them. It never allocates, so dropping one cannot fail.
#pragma once

#include <memory>
#include <utility>

#include "renderers/gpu/backend.hpp"

namespace tessera::gpu {

class Garbage {
public:
    Garbage() = default;
    Garbage(const Garbage&) = delete;
    Garbage& operator=(const Garbage&) = delete;
    ~Garbage() { Clear(); }

    void Add(Resource* object) noexcept { object->nextInGarbage = std::exchange(first_, object); }
    void TakeAll(Garbage& other) noexcept {
        while (other.first_) Add(other.Pop());
    }
    void Clear() noexcept {
        while (first_) delete Pop();
    }

private:
    Resource* Pop() noexcept { return std::exchange(first_, first_->nextInGarbage); }

    Resource* first_ = nullptr;
};

struct Discard {
    Garbage* garbage = nullptr;

    void operator()(Resource* object) const noexcept { garbage->Add(object); }
};

/// Owns an object that a batch may name, as one does from the moment that it clears it.
template <class T>
using Kept = std::unique_ptr<T, Discard>;

}  // namespace tessera::gpu
