// Memory that is refilled in every frame, so it is kept and never initialised.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/prefetch.hpp"

namespace tessera::software {

/// A growing array of plain data.
template <class T>
class Scratch {
public:
    /// Makes room for `count` more elements and returns the first of them. The array may move.
    T* Reserve(std::size_t count) {
        if (size_ + count > capacity_) Grow(size_ + count);
        return items_.get() + size_;
    }
    T* Append(std::size_t count) {
        T* first = Reserve(count);
        size_ += count;
        return first;
    }
    /// Forgets the contents.
    T* Reset(std::size_t count = 0) {
        size_ = 0;
        return Append(count);
    }
    void Truncate(std::size_t size) { size_ = size; }

    std::size_t Size() const { return size_; }
    T* Data() const { return items_.get(); }
    T& operator[](std::size_t index) const { return items_[index]; }

private:
    [[gnu::noinline]] void Grow(std::size_t needed) {
        const std::size_t capacity = std::max(needed, capacity_ + capacity_ / 2);
        auto items = std::make_unique_for_overwrite<T[]>(capacity);
        std::copy_n(items_.get(), size_, items.get());
        items_ = std::move(items);
        capacity_ = capacity;
    }

    std::unique_ptr<T[]> items_;
    std::size_t size_ = 0, capacity_ = 0;
};

/// Objects that keep their addresses until Reset, and are never destroyed.
class Arena {
public:
    /// On a multiple of 16.
    std::byte* Allocate(std::size_t bytes) {
        bytes = (bytes + 15) & ~std::size_t{15};
        while (current_ < blocks_.size() && used_ + bytes > blocks_[current_].Size()) ++current_, used_ = 0;
        if (current_ == blocks_.size()) blocks_.emplace_back().Reset(std::max(bytes, kBlockBytes));
        std::byte* first = blocks_[current_].Data() + std::exchange(used_, used_ + bytes);
        for (std::size_t ahead = 0; ahead < bytes; ahead += 64) PrefetchForWriting(first, 1024 + ahead);
        return first;
    }

    template <class T>
    T* AllocateArray(std::size_t count) {
        static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= 16);
        return reinterpret_cast<T*>(Allocate(sizeof(T[1]) * count));
    }

    template <class T, class... Arguments>
    T* Make(Arguments&&... arguments) {
        return new (AllocateArray<T>(1)) T(std::forward<Arguments>(arguments)...);
    }

    void Reset() { current_ = used_ = 0; }

private:
    static constexpr std::size_t kBlockBytes = 16 << 10;

    std::vector<Scratch<std::byte>> blocks_;
    std::size_t current_ = 0, used_ = 0;
};

}  // namespace tessera::software
