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
        Sort();
        FindOffsets();
        Store(whole_, [&](int lane) { return first_ + offsets_[lane]; });
        if (split_.count > 0) StoreSplit();
    }

private:
    struct LaneList {
        int count = 0;
        std::uint8_t lanes[shader::kBatchLanes];
    };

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
    HWY_INLINE void Store(const LaneList& list, const AddressOf& addressOf) {
        const std::span lanes(list.lanes, list.count);
        if (lanes.empty()) return;
        Blend([&] {
            std::memset(staged_, 0, batch_.count * kBytes);
            for (const int lane : lanes) std::memcpy(staged_ + lane * kBytes, addressOf(lane), kBytes);
        });
        for (const int lane : lanes) std::memcpy(addressOf(lane), staged_ + lane * kBytes, kBytes);
    }

    /// Into the lanes that leave their pixel's samples all alike, and those that do not.
    void Sort() {
        int whole = 0, split = 0;
        const int count = batch_.count;
        if (!target_.samples) {
            for (int lane = 0; lane < count; ++lane) {
                whole_.lanes[whole] = std::uint8_t(lane);
                whole += batch_.coverage[lane];
            }
        } else {
            std::uint8_t* const isSplit = target_.samples->Open(tile_.index).isSplit;
            const int all = allSamples_, reads = reads_;
            for (int lane = 0; lane < count; ++lane) {
                const int coverage = batch_.coverage[lane], pixel = batch_.pixels[lane];
                const int alike = (coverage == all) & ~(isSplit[pixel] & reads);
                isSplit[pixel] &= ~alike;
                whole_.lanes[whole] = split_.lanes[split] = std::uint8_t(lane);
                whole += alike;
                split += (coverage != 0) & ~alike;
            }
        }
        whole_.count = whole;
        split_.count = split;
    }

    void StoreSplit() {
        const MultisampleBuffer::Tile stored = target_.samples->Open(tile_.index);
        const int samples = tile_.targets->samples;
        const std::span lanes(split_.lanes, split_.count);
        const auto samplesOf = [&](int lane) { return stored.samples + batch_.pixels[lane] * samples * kBytes; };

        LaneList listed;
        for (const int lane : lanes) {
            listed.lanes[listed.count] = std::uint8_t(lane);
            listed.count += !std::exchange(stored.isSplit[batch_.pixels[lane]], 1);
        }
        for (int sample = 0; sample < samples; ++sample)
            for (const int lane : std::span(listed.lanes, listed.count))
                std::memcpy(samplesOf(lane) + sample * kBytes, first_ + offsets_[lane], kBytes);

        for (int sample = 0; sample < samples; ++sample) {
            int count = 0;
            for (const int lane : lanes) {
                listed.lanes[count] = std::uint8_t(lane);
                count += batch_.coverage[lane] >> sample & 1;
            }
            listed.count = count;
            Store(listed, [&](int lane) { return samplesOf(lane) + sample * kBytes; });
        }
    }

    const TileState& tile_;
    const ColorTarget& target_;
    const Blender& blender_;
    const BatchPixels& batch_;
    const shader::Row* rgba_;
    std::byte* first_;
    bool reads_;
    std::uint8_t allSamples_;
    LaneList whole_, split_;
    /// Of each lane's texel, in bytes from the tile's first.
    alignas(64) std::int32_t offsets_[shader::kBatchLanes];
    alignas(64) std::byte staged_[shader::kBatchLanes * kBytes];
};

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
