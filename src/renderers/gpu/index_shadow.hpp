// The CPU's copy of an index buffer, which tells whether a draw stays inside its vertex buffers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "frame/frame.hpp"

namespace tessera::gpu {

struct IndexBounds {
    std::uint32_t least = 0, greatest = 0;
};

constexpr std::uint32_t IndexBytes(IndexElementSize size) { return size == IndexElementSize::SixteenBits ? 2 : 4; }

std::uint32_t IndexAt(std::span<const std::byte> indices, IndexElementSize size, std::size_t position);
IndexBounds BoundsOf(std::span<const std::byte> indices, IndexElementSize size);

class IndexShadow {
public:
    explicit IndexShadow(std::size_t bytes) : bytes_(bytes) {}

    void Write(std::uint32_t offset, std::span<const std::byte> bytes);
    std::span<const std::byte> Read(frame::Range range) const { return range.In(bytes_); }
    /// Remembers recent answers until their bytes are written again.
    IndexBounds Bounds(frame::Range range, IndexElementSize size);

private:
    struct Answer {
        frame::Range range{};
        IndexElementSize size{};
        IndexBounds bounds{};
    };

    static constexpr int kAnswerBits = 6;

    std::vector<std::byte> bytes_;
    std::array<Answer, 1 << kAnswerBits> answers_{};
};

}  // namespace tessera::gpu
