#include "renderers/gpu/transient_pool.hpp"

#include <algorithm>
#include <iterator>

#include "base/fail.hpp"

namespace tessera::gpu {
namespace {

constexpr std::size_t kBlockBytes = 2 << 20;
constexpr std::size_t kMaxBlockBytes = std::size_t{1} << 31;
/// Idle blocks beyond this are given back, so that loading a level does not set the memory use for good.
constexpr std::size_t kMaxFreeBytes = 64 << 20;

std::size_t RoundUp(std::size_t value, std::size_t step) { return (value + step - 1) / step * step; }

}  // namespace

Slice TransientPool::Allocate(std::size_t bytes, std::uint32_t alignment) {
    if (open_.empty() || RoundUp(open_.back().used, alignment) + bytes >= open_.back().buffer->desc.bytes)
        OpenBlock(bytes);
    Block& block = open_.back();
    const auto offset = std::uint32_t(RoundUp(block.used, alignment));
    block.used = offset + std::uint32_t(bytes);
    return {block.buffer.get(), offset, std::uint32_t(bytes)};
}

Slice TransientPool::Copy(std::span<const std::byte> bytes, std::uint32_t alignment) {
    const Slice slice = Allocate(bytes.size(), alignment);
    std::ranges::copy(bytes, MemoryOf(slice));
    return slice;
}

void TransientPool::OpenBlock(std::size_t bytes) {
    if (bytes > kMaxBlockBytes) Fail<NotSupportedError>("{} bytes are too many to send to the GPU at once", bytes);
    const std::size_t size = RoundUp(std::max<std::size_t>(bytes, 1), kBlockBytes);
    // The most recently used block is the likeliest to be in the cache.
    const auto fits = std::find_if(free_.rbegin(), free_.rend(), [&](const Block& block) {
        return block.buffer->desc.bytes >= size && block.buffer->desc.bytes / 2 < size;
    });
    if (fits == free_.rend()) {
        open_.push_back({backend_.CreateTransientBlock(std::uint32_t(size))});
    } else {
        fits->used = fits->published = 0;
        open_.splice(open_.end(), free_, std::next(fits).base());
    }
}

void TransientPool::Publish() {
    for (Block& block : open_) {
        if (block.used > block.published)
            backend_.Publish({block.buffer.get(), block.published, block.used - block.published});
        block.published = block.used;
    }
}

void TransientPool::Close(int batch) { submitted_[batch].splice(submitted_[batch].end(), open_); }

void TransientPool::Recycle(int batch) {
    free_.splice(free_.end(), submitted_[batch]);
    std::size_t kept = 0;
    const auto surplus = std::find_if(free_.rbegin(), free_.rend(), [&](const Block& block) {
        return (kept += block.buffer->desc.bytes) > kMaxFreeBytes;
    });
    free_.erase(free_.begin(), surplus.base());
}

}  // namespace tessera::gpu
