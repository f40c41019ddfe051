#include "renderers/software/multisample_buffer.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "renderers/software/pixels/texel_spans.hpp"

namespace tessera::software {

MultisampleBuffer::MultisampleBuffer(const frame::TextureDesc& desc)
    : grid_{desc.width, desc.height},
      samples_(desc.samples),
      pixelBytes_(Describe(desc.format).blockBytes),
      open_(grid_.Count()),
      isSplit_(std::make_unique_for_overwrite<std::uint8_t[]>(open_.size() * kTilePixels)),
      values_(std::make_unique_for_overwrite<std::byte[]>(open_.size() * kTilePixels * samples_ * pixelBytes_)) {}

MultisampleBuffer::Tile MultisampleBuffer::Open(int tile) {
    const std::size_t first = std::size_t(tile) * kTilePixels;
    if (!open_[tile]) {
        std::memset(&isSplit_[first], 0, kTilePixels);
        open_[tile] = 1;
    }
    return {&isSplit_[first], &values_[first * samples_ * pixelBytes_]};
}

void MultisampleBuffer::Resolve(int tile, const PixelBuffer& texels, simd::Level level) {
    if (IsOpen(tile)) WithPixelBytes(pixelBytes_, [&](auto bytes) { ResolveAs<bytes>(tile, texels, level); });
}

template <std::size_t kBytes>
void MultisampleBuffer::ResolveAs(int tile, const PixelBuffer& texels, simd::Level level) {
    const Tile stored = Open(tile);
    std::array<std::uint16_t, kTilePixels> split;
    int total = 0;
    for (int first = 0; first < kTilePixels; first += 8) {
        std::uint64_t eight = 0;
        std::memcpy(&eight, stored.isSplit + first, sizeof eight);
        for (int i = 0; eight && i < 8; ++i) {
            split[total] = std::uint16_t(first + i);
            total += stored.isSplit[first + i];
        }
    }

    const TexelSpans& spans = TexelSpansFor(level);
    const Rect area = grid_.AreaOf(tile);
    const int samples = samples_;
    constexpr std::size_t kRunBytes = shader::kBatchLanes * kBytes;
    alignas(64) std::byte runs[kMaxSamples][kRunBytes] = {}, means[kRunBytes];
    for (int first = 0; first < total; first += shader::kBatchLanes) {
        const int count = std::min(shader::kBatchLanes, total - first);
        for (int sample = 0; sample < samples; ++sample)
            for (int i = 0; i < count; ++i)
                std::memcpy(runs[sample] + i * kBytes, stored.samples + (split[first + i] * samples + sample) * kBytes,
                            kBytes);
        if (IsByteColor(texels.format)) {
            spans.averageBytes(runs[0], kRunBytes, samples, count, means);
        } else {
            shader::Row colors[4];
            spans.averageColors(spans.CodecOf(texels.format), runs[0], kRunBytes, samples, count, colors);
            spans.CodecOf(texels.format).encode(colors, count, means);
        }
        for (int i = 0; i < count; ++i) {
            const int x = area.x + split[first + i] % kTileSide, y = area.y + split[first + i] / kTileSide;
            std::memcpy(texels.Row(y) + x * kBytes, means + i * kBytes, kBytes);
        }
    }
}

}  // namespace tessera::software
