// Stock sprites whose texture or target is not of bytes. The results are those of the general path.
#if defined(TESSERA_SPRITES_FLOAT_PAINTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_FLOAT_PAINTER_INL
#undef TESSERA_SPRITES_FLOAT_PAINTER_INL
#else
#define TESSERA_SPRITES_FLOAT_PAINTER_INL
#endif

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "renderers/software/pixels/codec-inl.hpp"
#include "renderers/software/pixels/texel_spans.hpp"
#include "renderers/software/pixels/texture.hpp"
#include "renderers/software/sprites/resampling-inl.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {
namespace records = simd::HWY_NAMESPACE;

/// Tints and blends one part.
class FloatPainter {
public:
    /// `stride` is in pixels.
    FloatPainter(const Scene& scene, const Tile& tile, const Part& part, const Material& material, std::byte* pixels,
                 int stride)
        : scene_(scene),
          tile_(tile),
          part_(part),
          material_(material),
          blender_(part.opaque ? *scene.replacer : material.pipeline->blender),
          pixels_(pixels),
          stride_(stride),
          keepsClear_(part.opaque || material.blending == Blending::Replace || material.blending == Blending::Other),
          tint_(std::bit_cast<Color>(part.sprite->tint).ToVector()) {}

    /// From texels that the fused kernels have fetched, to the part's place in a plane.
    void PaintFetched(const std::uint32_t* plane) {
        Spans spans;
        FindSpans(part_, tile_, spans);
        int count = 0;
        for (int row = 0, y = part_.top; y < part_.bottom; ++row, ++y) {
            const int end = spans.rights[row] + spans.toTile;
            for (int x = spans.lefts[row] + spans.toTile; x < end; x += kLanes) {
                const Words texels = hn::LoadU(kWords, plane + y * kTileStride + x);
                Put({UnitFromByte<0>(texels), UnitFromByte<1>(texels), UnitFromByte<2>(texels),
                     UnitFromByte<3>(texels)},
                    texels, x, y, end, count);
            }
        }
        Flush(count);
    }

    /// An upright sprite, whose texels are each decoded once and filtered across once. False if it is not such, or is
    /// too shrunk for that to pay.
    bool PaintResampled() {
        const Mapping& mapping = *part_.sprite->mapping;
        const PixelBuffer texels = material_.texture->Texels(mapping.level);
        const Area area = AreaFromAnchor(part_, tile_);
        const Footprint footprint = FootprintOf(mapping, material_, area, texels.width, texels.height);
        if (mapping.turned || mapping.levelFraction != 0 || footprint.x.mode != TextureAddressMode::Clamp ||
            std::abs(mapping.perX.x) * float(texels.width) > kMostTexelsPerPixel)
            return false;
        for (int left = area.left; left < area.right; left += kBandWidth) {
            const Area band = Area::Of(left, area.top, std::min<int>(left + kBandWidth, area.right), area.bottom);
            if (mapping.linear) PaintBand<true>(texels, footprint, band, part_.left + left - area.left);
            else PaintBand<false>(texels, footprint, band, part_.left + left - area.left);
        }
        return true;
    }

private:
    static constexpr int kVectors = shader::kBatchLanes / kLanes;
    /// A band's texels are decoded in one call.
    static constexpr int kBandWidth = 48, kBandStrips = kBandWidth / kLanes;
    static constexpr float kMostTexelsPerPixel = 2.5f;

    /// A vector of pixels with their channels side by side, as records::Transpose takes them. Any texel is then one
    /// load away.
    using Strip = std::array<Floats, 4>;

    /// Filters rows of texels across.
    template <bool kLinear>
    class Across {
    public:
        HWY_INLINE Across(const PixelBuffer& texels, const Columns& columns, int strips, simd::Level level)
            : texels_(texels),
              columns_(columns),
              strips_(strips),
              decode_(TexelSpansFor(level).CodecOf(texels.format).decodeRecords) {
            const int ends[] = {columns.column[0][0], columns.column[strips - 1][kLanes - 1]};
            first_ = std::min(ends[0], ends[1]);
            count_ = std::abs(ends[1] - ends[0]) + 1 + kLinear;
            texelBytes_ = Describe(texels.format).blockBytes;
            for (int strip = 0; kLinear && strip < strips; ++strip) {
                const Floats weights = FractionOf(columns.weight[strip]);
                weights_[strip] = {hn::Broadcast<0>(weights), hn::Broadcast<1>(weights), hn::Broadcast<2>(weights),
                                   hn::Broadcast<3>(weights)};
            }
        }

        /// The last two rows are kept.
        HWY_INLINE const Strip* operator()(int row) {
            if (std::exchange(held_[row & 1], row) != row)
                Filter(texels_.Row(row) + first_ * texelBytes_, filtered_[row & 1]);
            return filtered_[row & 1];
        }

    private:
        static constexpr int kRowsAhead = 3;

        HWY_NOINLINE void Filter(const std::byte* row, Strip* result) const {
            alignas(64) float decoded[4 * shader::kBatchLanes];
            // The rows are too short for the CPU to learn where the next ones are.
            for (int at = 0, bytes = count_ * texelBytes_; at < bytes + 63; at += 64)
                hwy::Prefetch(row + kRowsAhead * texels_.stride + at);
            const bool ready = texels_.format == SurfaceFormat::Vector4;
            if (!ready) decode_(row, count_, decoded);
            const float* origin = (ready ? reinterpret_cast<const float*>(row) : decoded) - 4 * first_;
            for (int strip = 0, strips = strips_; strip < strips; ++strip) {
#pragma GCC unroll 4
                for (int i = 0; i < 4; ++i) {
                    const auto read = [&](const float* from) HWY_ATTR {
                        return records::JoinRecords(kFloats, i, [&](int lane) HWY_ATTR {
                            return hn::LoadU(records::kRecord, from + std::ptrdiff_t{4} * columns_.column[strip][lane]);
                        });
                    };
                    result[strip][i] =
                        kLinear ? codec::Lerp(read(origin), read(origin + 4), weights_[strip][i]) : read(origin);
                }
            }
        }

        Strip weights_[kBandStrips], filtered_[2][kBandStrips];
        int held_[2] = {-1, -1};
        const PixelBuffer& texels_;
        const Columns& columns_;
        int strips_, first_, count_, texelBytes_;
        decltype(SpanCodec::decodeRecords) decode_;
    };

    template <bool kLinear>
    HWY_NOINLINE void PaintBand(const PixelBuffer& texels, const Footprint& footprint, Area band, int tileLeft) {
        const Mapping& mapping = *part_.sprite->mapping;
        Columns columns;
        ChooseColumns<kLinear>(mapping, band, footprint.x, columns);
        alignas(64) std::int32_t rows[kTileHeight];
        LocateRows<kLinear>(mapping, band, footprint.y,
                            [&](int y, Ints positions) HWY_ATTR { hn::Store(positions, kInts, rows + y); });
        const int strips = (band.Width() + kLanes - 1) / kLanes;
        Across<kLinear> across(texels, columns, strips, scene_.level);

        int count = 0;
        for (int y = 0; y < band.Height(); ++y) {
            const int row = rows[y] >> kSubtexelBits;
            const bool mixes = kLinear && rows[y] % kSubtexels != 0;
            const Strip *above = across(row), *below = mixes ? across(row + 1) : above;
            const Floats weight = codec::FractionOf(hn::Set(kInts, rows[y]));
            for (int strip = 0; strip < strips; ++strip) {
                const auto down = [&](int i) HWY_ATTR {
                    const Floats from = above[strip][i];
                    return mixes ? hn::Add(from, hn::Mul(hn::Sub(below[strip][i], from), weight)) : from;
                };
                const auto [r, g, b, a] = records::Transpose({down(0), down(1), down(2), down(3)});
                Put({r, g, b, a}, hn::BitCast(kWords, hn::Or(hn::Or(r, g), hn::Or(b, a))), tileLeft + strip * kLanes,
                    part_.top + y, tileLeft + band.Width(), count);
            }
        }
        Flush(count);
    }

    static HWY_INLINE Floats FractionOf(Shorts mixWeight) {
        return codec::FractionOf(hn::ShiftRight<16 + 7>(hn::BitCast(kInts, mixWeight)));
    }

    /// Adds a vector to the batch, which has `count`, unless it changes nothing. `bits` is zero where it is clear.
    HWY_INLINE void Put(const codec::Rgba& color, Words bits, int x, int y, int end, int& count) {
        const Words inside = hn::VecFromMask(kWords, FirstLanes(end - x));
        if (!keepsClear_ && IsZero(hn::And(bits, inside))) return;
#pragma GCC unroll 4
        for (int c = 0; c < 4; ++c)
            hn::Store(hn::Mul(color.channels[c], hn::Set(kFloats, tint_[c])), kFloats, rgba_[c].lanes + count * kLanes);
        hn::Store(inside, kWords, masks_ + count * kLanes);
        offsets_[count] = y * stride_ + x;
        if (++count == kVectors) Flush(std::exchange(count, 0));
    }

    HWY_INLINE void Flush(int count) { blender_.Apply(rgba_, pixels_, count * kLanes, {offsets_, masks_}); }

    shader::Row rgba_[4];
    alignas(64) std::uint32_t masks_[shader::kBatchLanes];
    std::int32_t offsets_[kVectors];
    const Scene& scene_;
    const Tile& tile_;
    const Part& part_;
    const Material& material_;
    const Blender& blender_;
    std::byte* pixels_;
    int stride_;
    bool keepsClear_;
    Vector4 tint_;
};

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
