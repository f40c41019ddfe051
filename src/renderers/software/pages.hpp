// The memory of textures and buffers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>

namespace tessera::software {

/// Zeros that take up no memory until they are touched. They start on a cache line.
class Pages {
public:
    static constexpr std::size_t kCacheLine = 64;

    Pages() = default;
    /// `margin` more bytes can be read before and after them.
    explicit Pages(std::size_t size, std::size_t margin = 0) : block_(std::calloc(size + 2 * margin + kCacheLine, 1)) {
        if (!block_) throw std::bad_alloc();
        std::byte* first = static_cast<std::byte*>(block_.get()) + margin;
        bytes_ = {first + (0 - reinterpret_cast<std::uintptr_t>(first)) % kCacheLine, size};
    }

    std::span<std::byte> Bytes() const { return bytes_; }

private:
    struct Free {
        void operator()(void* block) const { std::free(block); }
    };

    std::unique_ptr<void, Free> block_;
    std::span<std::byte> bytes_;
};

}  // namespace tessera::software
