// Memory that the CPU writes and one batch reads: vertices of sprites, uniforms and uploads.
#pragma once

#include <array>
#include <list>
#include <memory>
#include <span>

#include "renderers/gpu/backend.hpp"

namespace tessera::gpu {

/// Large mapped blocks that go round with the ring of batches, so a steady frame allocates nothing.
class TransientPool {
public:
    explicit TransientPool(Backend& backend) : backend_(backend) {}

    /// For the open batch. The memory may be uncached, so it should only be written.
    Slice Allocate(std::size_t bytes, std::uint32_t alignment);
    Slice Copy(std::span<const std::byte> bytes, std::uint32_t alignment);
    static std::byte* MemoryOf(const Slice& slice) { return slice.buffer->memory + slice.offset; }

    /// Lets the GPU see all that has been written.
    void Publish();
    /// Gives what has been allocated to the batch that is being submitted.
    void Close(int batch);
    /// The batch has finished.
    void Recycle(int batch);

private:
    struct Block {
        std::unique_ptr<Buffer> buffer;
        std::uint32_t used = 0, published = 0;
    };

    void OpenBlock(std::size_t bytes);

    Backend& backend_;
    /// Lists, since passing blocks on must not fail once their batch has been submitted.
    std::list<Block> open_, free_;
    std::array<std::list<Block>, kBatchCount> submitted_;
};

}  // namespace tessera::gpu
