// Blends a shaded batch into a colour target.
#if defined(TESSERA_SOFTWARE_PIXEL_STORE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SOFTWARE_PIXEL_STORE_INL
#undef TESSERA_SOFTWARE_PIXEL_STORE_INL
#else
#define TESSERA_SOFTWARE_PIXEL_STORE_INL
#endif

#include <hwy/highway.h>

#include <cstring>

#include "renderers/software/mesh/tile_state.hpp"
#include "renderers/software/pixels/blender.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace simd::HWY_NAMESPACE;

/// For each byte, the numbers of its set bits.
inline constexpr auto kSetBits = [] {
    std::array<std::array<std::uint8_t, 8>, 256> table{};
    for (int mask = 0; mask < 256; ++mask)
        for (int bit = 0, found = 0; bit < 8; ++bit)
            if (mask >> bit & 1) table[mask][found++] = std::uint8_t(bit);
    return table;
}();

inline constexpr hn::Full128<std::uint8_t> kSixteen;
inline constexpr hn::Full64<std::uint8_t> kEight;

/// Some of a batch's lanes.
class LaneList {
public:
    /// `select(first)` gives the mask of sixteen lanes.
    template <class Select>
    HWY_INLINE LaneList(int lanes, const Select& select) {
        std::size_t count = 0;
        for (int first = 0; first < lanes; first += 16) {
            const std::uint32_t bits = BitsOf(kSixteen, select(first));
            for (const int half : {0, 8}) {
                const std::uint32_t eight = bits >> half & 255;
                hn::StoreU(hn::LoadU(kEight, kSetBits[eight].data()) + hn::Set(kEight, std::uint8_t(first + half)),
                           kEight, lanes_ + count);
                count += std::popcount(eight);
            }
        }
        count_ = count;
    }

    const std::uint8_t* begin() const { return lanes_; }
    const std::uint8_t* end() const { return lanes_ + count_; }
    bool IsEmpty() const { return count_ == 0; }

private:
    std::size_t count_;
    std::uint8_t lanes_[shader::kBatchLanes];
};

/// The lanes whose byte of `coverage` has any of `samples`.
HWY_INLINE LaneList LanesWith(const std::uint8_t* coverage, int lanes, int samples) {
    return {lanes, [&](int first) HWY_ATTR {
                return (hn::Load(kSixteen, coverage + first) & hn::Set(kSixteen, std::uint8_t(samples))) !=
                       hn::Zero(kSixteen);
            }};
}

template <std::size_t kBytes>
class PixelStore {
public:
    PixelStore(const TileState& tile, int target, const Blender& blender, const BatchPixels& batch,
               const shader::Row* rgba)
        : tile_(tile),
          target_(tile.targets->colors[target]),
          blender_(blender),
          batch_(batch),
          rgba_(rgba),
          first_(target_.texels.Row(tile.area.y) + tile.area.x * kBytes),
          reads_(blender.ReadsDestination()),
          allSamples_(std::uint8_t((1 << tile.targets->samples) - 1)) {}

    HWY_NOINLINE void Run() {
        if (!reads_) blender_.Apply(rgba_, staged_, batch_.count);
        if (batch_.whole && !(target_.samples && target_.samples->IsOpen(tile_.index))) return StoreEveryLane();
        FindOffsets();
        if (target_.samples) StoreSamples();
        else StoreTexels(LanesWith(batch_.coverage.data(), batch_.count, 1));
    }

private:
    void FindOffsets() {
        const hn::Rebind<std::uint16_t, decltype(kInts)> words;
        const Ints stride = hn::Set(kInts, std::int32_t(target_.texels.stride));
        for (int at = 0; at < batch_.count; at += kLanes) {
            const Ints pixel = hn::PromoteTo(kInts, hn::Load(words, &batch_.pixels[at]));
            const Ints x = pixel & hn::Set(kInts, kTileSide - 1), y = hn::ShiftRight<kTileShift>(pixel);
            hn::Store(y * stride + hn::ShiftLeft<hwy::FloorLog2(kBytes)>(x), kInts, offsets_ + at);
        }
    }

    void StoreEveryLane() {
        std::byte* const first = first_;
        const std::ptrdiff_t stride = target_.texels.stride;
        const int count = batch_.count;
        if (batch_.wholeBlocks) {
            const auto forEachRow = [&](const auto& copy) {
                for (int lane = 0; lane < count; lane += kBlockPixels) {
                    std::byte* const block =
                        first + batch_.pixels[lane] / kTileSide * stride + batch_.pixels[lane] % kTileSide * kBytes;
                    for (int y = 0; y < kBlockSide; ++y)
                        copy(block + y * stride, staged_ + (lane + y * kBlockSide) * kBytes);
                }
            };
            Blend([&] {
                forEachRow(
                    [](const std::byte* row, std::byte* lanes) { std::memcpy(lanes, row, kBlockSide * kBytes); });
            });
            return forEachRow(
                [](std::byte* row, const std::byte* lanes) { std::memcpy(row, lanes, kBlockSide * kBytes); });
        }
        FindOffsets();
        Blend([&] {
            HWY_UNROLL(4)
            for (int lane = 0; lane < count; ++lane)
                std::memcpy(staged_ + lane * kBytes, first + offsets_[lane], kBytes);
        });
        HWY_UNROLL(4)
        for (int lane = 0; lane < count; ++lane) std::memcpy(first + offsets_[lane], staged_ + lane * kBytes, kBytes);
    }

    template <class Gather>
    HWY_INLINE void Blend(const Gather& gather) {
        if (!reads_) return;
        gather();
        blender_.Apply(rgba_, staged_, batch_.count);
    }

    template <class AddressOf>
    HWY_INLINE void Store(const LaneList& lanes, const AddressOf& addressOf) {
        if (lanes.IsEmpty()) return;
        Blend([&] {
            std::memset(staged_, 0, batch_.count * kBytes);
            for (const std::size_t lane : lanes) std::memcpy(staged_ + lane * kBytes, addressOf(lane), kBytes);
        });
        for (const std::size_t lane : lanes) std::memcpy(addressOf(lane), staged_ + lane * kBytes, kBytes);
    }

    void StoreTexels(const LaneList& lanes) {
        Store(lanes, [first = first_, offsets = offsets_](std::size_t lane) { return first + offsets[lane]; });
    }

    void StoreSamples() {
        const MultisampleBuffer::Tile stored = target_.samples->Open(tile_.index);
        const std::uint16_t* const pixels = batch_.pixels.data();
        const int count = batch_.count;
        // Both are bytes for each lane. The second is the coverage of the lanes that leave their pixel split.
        alignas(16) std::uint8_t wasSplit[shader::kBatchLanes], splitCoverage[shader::kBatchLanes];
        for (int first = 0; first < count; first += 16)
            for (int lane = first; lane < first + 16; ++lane) wasSplit[lane] = stored.isSplit[pixels[lane]];
        const auto split = [&](int first)
                               HWY_ATTR { return hn::Load(kSixteen, wasSplit + first) != hn::Zero(kSixteen); };
        const auto alike = [&](int first) HWY_ATTR {
            const auto whole = hn::Load(kSixteen, &batch_.coverage[first]) == hn::Set(kSixteen, allSamples_);
            return reads_ ? hn::AndNot(split(first), whole) : whole;
        };
        StoreTexels({count, alike});
        for (const std::size_t lane :
             LaneList(count, [&](int first) HWY_ATTR { return hn::And(alike(first), split(first)); }))
            stored.isSplit[pixels[lane]] = 0;

        for (int first = 0; first < count; first += 16)
            hn::Store(hn::IfThenZeroElse(alike(first), hn::Load(kSixteen, &batch_.coverage[first])), kSixteen,
                      splitCoverage + first);
        if (LanesWith(splitCoverage, count, allSamples_).IsEmpty()) return;
        const LaneList fresh(count, [&](int first) HWY_ATTR {
            return hn::AndNot(split(first), hn::Load(kSixteen, splitCoverage + first) != hn::Zero(kSixteen));
        });
        const std::size_t sampleBytes = tile_.targets->samples * kBytes;
        for (const std::size_t lane : fresh) {
            stored.isSplit[pixels[lane]] = 1;
            for (std::size_t at = 0; at < sampleBytes; at += kBytes)
                std::memcpy(stored.samples + pixels[lane] * sampleBytes + at, first_ + offsets_[lane], kBytes);
        }
        for (int sample = 0; sample < tile_.targets->samples; ++sample)
            Store(LanesWith(splitCoverage, count, 1 << sample),
                  [=](std::size_t lane) { return stored.samples + pixels[lane] * sampleBytes + sample * kBytes; });
    }

    const TileState& tile_;
    const ColorTarget& target_;
    const Blender& blender_;
    const BatchPixels& batch_;
    const shader::Row* rgba_;
    std::byte* first_;
    bool reads_;
    std::uint8_t allSamples_;
    /// Of each lane's texel, in bytes from the tile's first.
    alignas(64) std::int32_t offsets_[shader::kBatchLanes];
    alignas(64) std::byte staged_[shader::kBatchLanes * kBytes];
};

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
