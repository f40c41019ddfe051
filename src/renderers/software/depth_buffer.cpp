#include "renderers/software/depth_buffer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/large_vector.hpp"

namespace tessera::software {

Comparison Comparison::For(CompareFunction function) {
    constexpr std::uint32_t kHalf = 1U << 31;
    // The differences that pass are `count` values from `first` on, going round.
    const auto passing = [](std::uint32_t first, std::uint32_t count) {
        return Comparison{std::int32_t(kHalf - first), std::int32_t(kHalf + count)};
    };
    switch (function) {
        case CompareFunction::Never: return passing(0, 0);
        case CompareFunction::Less: return passing(kHalf, kHalf);
        case CompareFunction::LessEqual: return passing(kHalf, kHalf + 1);
        case CompareFunction::Equal: return passing(0, 1);
        case CompareFunction::GreaterEqual: return passing(0, kHalf);
        case CompareFunction::Greater: return passing(1, kHalf - 1);
        case CompareFunction::NotEqual: return passing(1, ~0U);
        default: return passing(kHalf + 1, ~0U);
    }
}

template <class T>
DepthBuffer::Aspect<T>::Aspect(int tiles, int samples, T value)
    : samples_(samples),
      clearValue_(value),
      planes_(std::make_unique_for_overwrite<Plane[]>(std::size_t(tiles) * samples)),
      cleared_(tiles, 1) {
    PreferHugePages(planes_.get(), sizeof(Plane) * tiles * samples);
}

template <class T>
void DepthBuffer::Aspect<T>::Clear(T value) {
    clearValue_ = value;
    std::ranges::fill(cleared_, 1);
}

template <class T>
void DepthBuffer::Aspect<T>::Fill(int tile) {
    const T value = clearValue_;
    for (int sample = 0; sample < samples_; ++sample)
        for (T& stored : planes_[std::size_t(tile) * samples_ + sample].values) stored = value;
    cleared_[tile] = 0;
}

template class DepthBuffer::Aspect<float>;
template class DepthBuffer::Aspect<std::uint8_t>;

DepthBuffer::DepthBuffer(const frame::TextureDesc& desc)
    : grid_{desc.width, desc.height},
      scale_(desc.depth == DepthFormat::Depth16 ? 0xFFFF : 0xFFFFFF),
      depth_(grid_.Count(), desc.samples, scale_),
      stencil_(desc.depth == DepthFormat::Depth24Stencil8 ? grid_.Count() : 0, desc.samples, 0) {}

void DepthBuffer::ClearDepth(float depth) { depth_.Clear(depth > 0 ? std::rint(std::min(depth, 1.0f) * scale_) : 0); }

void DepthBuffer::ClearStencil(int stencil) { stencil_.Clear(std::uint8_t(stencil)); }

void DepthBuffer::CopyDepth(int tile, const PixelBuffer& picture) {
    const Rect area = grid_.AreaOf(tile);
    const float* stored = Depth(tile);
    const float scale = scale_;
    for (int y = 0; y < area.height; ++y) {
        const float* blocks = stored + y / kBlockSide * kBlocksAcross * kBlockPixels + y % kBlockSide * kBlockSide;
        std::array<float, kTileSide> row;
        for (int block = 0; block < kBlocksAcross; ++block)
            for (int x = 0; x < kBlockSide; ++x) row[block * kBlockSide + x] = blocks[block * kBlockPixels + x] / scale;
        std::memcpy(picture.Row(area.y + y) + area.x * sizeof(float), row.data(), area.width * sizeof(float));
    }
}

}  // namespace tessera::software
