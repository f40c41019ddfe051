#include "renderers/gpu/index_shadow.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace tessera::gpu {
namespace {

template <class Index>
Index Load(const std::byte* indices, std::size_t position) {
    Index index;
    std::memcpy(&index, indices + position * sizeof(Index), sizeof(Index));
    return index;
}

template <class Index>
IndexBounds Scan(std::span<const std::byte> indices) {
    Index least = std::numeric_limits<Index>::max(), greatest = 0;
    const auto include = [&](std::size_t position) {
        const auto index = Load<Index>(indices.data(), position);
        least = std::min(least, index), greatest = std::max(greatest, index);
    };
    // Compilers vectorise a loop of fixed length even at -O2.
    constexpr std::size_t kRun = 64;
    const std::size_t count = indices.size() / sizeof(Index);
    std::size_t done = 0;
    for (; done + kRun <= count; done += kRun)
        for (std::size_t i = 0; i < kRun; ++i) include(done + i);
    for (; done < count; ++done) include(done);
    return {least, greatest};
}

}  // namespace

std::uint32_t IndexAt(std::span<const std::byte> indices, IndexElementSize size, std::size_t position) {
    return size == IndexElementSize::SixteenBits ? Load<std::uint16_t>(indices.data(), position)
                                                 : Load<std::uint32_t>(indices.data(), position);
}

IndexBounds BoundsOf(std::span<const std::byte> indices, IndexElementSize size) {
    return size == IndexElementSize::SixteenBits ? Scan<std::uint16_t>(indices) : Scan<std::uint32_t>(indices);
}

void IndexShadow::Write(std::uint32_t offset, std::span<const std::byte> bytes) {
    std::ranges::copy(bytes, bytes_.begin() + offset);
    for (Answer& answer : answers_) {
        if (answer.range.first < offset + bytes.size() && offset < answer.range.first + answer.range.count) answer = {};
    }
}

IndexBounds IndexShadow::Bounds(frame::Range range, IndexElementSize size) {
    constexpr std::uint32_t kGoldenRatio = 0x9E3779B9;
    Answer& answer = answers_[(range.first * 31 + range.count) * kGoldenRatio >> (32 - kAnswerBits)];
    if (answer.range != range || answer.size != size) answer = {range, size, BoundsOf(Read(range), size)};
    return answer.bounds;
}

}  // namespace tessera::gpu
