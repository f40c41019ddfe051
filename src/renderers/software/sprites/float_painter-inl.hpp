// Stock sprites whose texture or target is not of bytes. The results are those of the general path.
#if defined(TESSERA_SPRITES_FLOAT_PAINTER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SPRITES_FLOAT_PAINTER_INL
#undef TESSERA_SPRITES_FLOAT_PAINTER_INL
#else
#define TESSERA_SPRITES_FLOAT_PAINTER_INL
#endif

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "renderers/software/pixels/codec-inl.hpp"
#include "renderers/software/pixels/texel_spans.hpp"
#include "renderers/software/pixels/texture.hpp"
#include "renderers/software/sprites/resampling-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {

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
    /// A band's texels fit a shader::Row, with room for two vectors to overhang; and a strip's fit those two.
    static constexpr int kBandWidth = 48, kBandStrips = kBandWidth / kLanes;
    static constexpr float kMostTexelsPerPixel = 1.75f;

    template <bool kLinear>
    HWY_NOINLINE void PaintBand(const PixelBuffer& texels, const Footprint& footprint, Area band, int tileLeft) {
        const Mapping& mapping = *part_.sprite->mapping;
        Columns columns;
        ChooseColumns<kLinear>(mapping, band, footprint.x, columns);
        alignas(64) std::int32_t rows[kTileHeight];
        LocateRows<kLinear>(mapping, band, footprint.y,
                            [&](int y, Ints positions) HWY_ATTR { hn::Store(positions, kInts, rows + y); });
        const int strips = (band.Width() + kLanes - 1) / kLanes;
        const int ends[] = {columns.column[0][0], columns.column[strips - 1][kLanes - 1]};
        const int first = std::min(ends[0], ends[1]), last = std::max(ends[0], ends[1]);
        const std::ptrdiff_t start = std::ptrdiff_t{first} * material_.texture->Layout().texelBytes;
        const auto decode = TexelSpansFor(scene_.level).CodecOf(texels.format).decode;

        // The last two rows of texels, filtered across.
        codec::Rgba across[2][kBandStrips];
        int held[2] = {-1, -1};
        const auto filtered = [&](int row) HWY_ATTR {
            codec::Rgba* result = across[row & 1];
            if (std::exchange(held[row & 1], row) == row) return result;
            shader::Row decoded[4];
            decode(texels.Row(row) + start, last - first + 1 + kLinear, decoded);
            for (int strip = 0; strip < strips; ++strip) {
                const Floats weight = kLinear ? FractionOf(columns.weight[strip]) : hn::Zero(kFloats);
                WithPermutes(columns, strip, [&](auto pick) HWY_ATTR {
#pragma GCC unroll 4
                    for (int c = 0; c < 4; ++c) {
                        const std::uint32_t* values = reinterpret_cast<const std::uint32_t*>(decoded[c].lanes) - first;
                        const Floats left = hn::BitCast(kFloats, pick(values));
                        result[strip].channels[c] =
                            kLinear ? codec::Lerp(left, hn::BitCast(kFloats, pick(values + 1)), weight) : left;
                    }
                });
            }
            return result;
        };

        int count = 0;
        for (int y = 0; y < band.Height(); ++y) {
            const int row = rows[y] >> kSubtexelBits;
            const bool mixes = kLinear && rows[y] % kSubtexels != 0;
            const codec::Rgba *above = filtered(row), *below = mixes ? filtered(row + 1) : above;
            const Floats weight = codec::FractionOf(hn::Set(kInts, rows[y]));
            for (int strip = 0; strip < strips; ++strip) {
                codec::Rgba color;
                Floats bits = hn::Zero(kFloats);
#pragma GCC unroll 4
                for (int c = 0; c < 4; ++c) {
                    const Floats from = above[strip].channels[c];
                    color.channels[c] =
                        mixes ? hn::Add(from, hn::Mul(hn::Sub(below[strip].channels[c], from), weight)) : from;
                    bits = hn::Or(bits, color.channels[c]);
                }
                Put(color, hn::BitCast(kWords, bits), tileLeft + strip * kLanes, part_.top + y, tileLeft + band.Width(),
                    count);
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
#pragma GCC unroll 4
        for (int c = 0; c < 4; ++c)
            hn::Store(hn::Mul(color.channels[c], hn::Set(kFloats, tint_[c])), kFloats, rgba_[c].lanes + count * kLanes);
        hn::Store(inside, kWords, masks_ + count * kLanes);
        offsets_[count] = y * stride_ + x;
        count += keepsClear_ | !IsZero(hn::And(bits, inside));
        if (count == kVectors) Flush(std::exchange(count, 0));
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
