#include "renderers/software/pixels/formats.hpp"

#include <algorithm>
#include <cassert>

#include "renderers/software/pixels/texel_spans.hpp"

namespace tessera::software {
namespace {

const TexelSpans& BestSpans() { return TexelSpansFor(simd::AvailableLevels().back()); }

/// Calls `use(first, count, rgba)` for each run of the texels of an uncompressed picture.
template <class Use>
void DecodeRuns(const TexelSpans& spans, SurfaceFormat format, std::span<const std::byte> bytes, const Use& use) {
    const std::size_t texelBytes = Describe(format).blockBytes, total = bytes.size() / texelBytes;
    shader::Row rgba[4];
    for (std::size_t first = 0; first < total; first += shader::kBatchLanes) {
        const int count = int(std::min<std::size_t>(shader::kBatchLanes, total - first));
        spans.DecodeExactly(format, bytes.data() + first * texelBytes, count, rgba);
        use(first, count, rgba);
    }
}

}  // namespace

void DescribeFormats(CapabilityProfile& profile) {
    for (int i = 0; i < kSurfaceFormatCount; ++i) {
        const auto format = SurfaceFormat(i);
        const bool indexed = format == SurfaceFormat::Indexed8;
        const bool isSigned = format == SurfaceFormat::NormalizedByte2 || format == SurfaceFormat::NormalizedByte4;
        const bool target = !IsCompressed(format) && !indexed && !isSigned;
        FormatSupport& support = profile.formats[i];
        using enum FormatUsage;
        for (const FormatUsage usage : {TextureStorage, Sampled, TransferSource, TransferDestination, Mipmapped})
            support.Set(usage, true);
        for (const FormatUsage usage : {RenderTarget, Blendable, Multisample}) support.Set(usage, target);
        support.Set(Filterable, !indexed);
        support.sampleCounts = target ? 1 + 2 + 4 + 8 : 0;
    }
}

std::vector<Vector4> DecodeToVectors(SurfaceFormat format, std::span<const std::byte> bytes, int width, int height) {
    if (IsCompressed(format)) {
        const std::vector<Color> colors = DecodeToColors(format, bytes, width, height);
        return DecodeToVectors(SurfaceFormat::Color, std::as_bytes(std::span(colors)), width, height);
    }
    assert(bytes.size() == ByteSize(format, width, height));
    std::vector<Vector4> colors(std::size_t(width) * height);
    DecodeRuns(BestSpans(), format, bytes, [&](std::size_t first, int count, const shader::Row* rgba) {
        for (int i = 0; i < count; ++i)
            colors[first + i] = {rgba[0].lanes[i], rgba[1].lanes[i], rgba[2].lanes[i], rgba[3].lanes[i]};
    });
    return colors;
}

std::vector<Color> DecodeToColors(SurfaceFormat format, std::span<const std::byte> bytes, int width, int height) {
    assert(bytes.size() == ByteSize(format, width, height));
    const TexelSpans& spans = BestSpans();
    std::vector<Color> colors(std::size_t(width) * height);
    auto* result = reinterpret_cast<std::byte*>(colors.data());
    if (IsCompressed(format)) {
        spans.decompress(format, bytes.data(), {result, width, height, 4 * std::ptrdiff_t(width)});
        return colors;
    }
    const SurfaceFormat stored = format == SurfaceFormat::ColorSrgb ? SurfaceFormat::Color : format;
    DecodeRuns(spans, stored, bytes, [&](std::size_t first, int count, const shader::Row* rgba) {
        spans.EncodeExactly(SurfaceFormat::Color, rgba, count, result + 4 * first);
    });
    return colors;
}

std::vector<std::byte> EncodeVectors(SurfaceFormat format, std::span<const Vector4> colors) {
    const TexelSpans& spans = BestSpans();
    const std::size_t texelBytes = Describe(format).blockBytes;
    std::vector<std::byte> bytes(colors.size() * texelBytes);
    shader::Row rgba[4]{};
    for (std::size_t first = 0; first < colors.size(); first += shader::kBatchLanes) {
        const int count = int(std::min<std::size_t>(shader::kBatchLanes, colors.size() - first));
        for (int i = 0; i < count; ++i)
            for (int c = 0; c < 4; ++c) rgba[c].lanes[i] = colors[first + i][c];
        spans.EncodeExactly(format, rgba, count, bytes.data() + first * texelBytes);
    }
    return bytes;
}

}  // namespace tessera::software
