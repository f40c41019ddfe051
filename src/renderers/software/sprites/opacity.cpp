#include "renderers/software/sprites/opacity.hpp"

#include <algorithm>
#include <atomic>
#include <functional>

#include "renderers/software/sprites/scene.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/sprites/opacity.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/sprites/lanes-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::sprites::HWY_NAMESPACE {

/// Sets `bit` in the words of the texels that are visible, and clears it in those of the texels that are not opaque.
void SurveyRow(const std::uint32_t* texels, int width, std::uint32_t bit, std::uint32_t* visible,
               std::uint32_t* opaque) {
    const Words bits = hn::Set(kWords, bit), alpha = hn::Set(kWords, 0xFF000000);
    for (int x = 0; x < width; x += kLanes) {
        const Words colors = hn::LoadU(kWords, texels + x);
        const Words seen = hn::IfThenZeroElse(hn::Eq(colors, hn::Zero(kWords)), bits);
        const Words soft = hn::IfThenZeroElse(hn::Eq(hn::And(colors, alpha), alpha), bits);
        hn::StoreU(hn::Or(hn::LoadU(kWords, visible + x), seen), kWords, visible + x);
        hn::StoreU(hn::AndNot(soft, hn::LoadU(kWords, opaque + x)), kWords, opaque + x);
    }
}

}  // namespace tessera::software::sprites::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software::sprites {

// Rows and columns beyond the edges are left clear and opaque at once, which changes no neighbour when they are merged.
Opacity::Opacity(const PixelBuffer& texels, bool linear, std::uint64_t serial, WorkerPool& workers, simd::Level level)
    : planeStride_(texels.width + 2 + kMaxLanes), serial_(serial) {
    const int groups = (texels.height + kGroupRows - 1) / kGroupRows;
    words_.resize(2 * planeStride_ * (groups + 2));
    for (int group = 0; group < groups + 2; ++group)
        std::fill_n(words_.begin() + (2 * group + 1) * planeStride_, planeStride_, ~0U);

    const auto surveyRow = TESSERA_SIMD_PICK(level, SurveyRow);
    std::atomic<bool> anySoft = false;
    workers.ForEach(groups, [&](int group, int) {
        std::uint32_t *visible = words_.data() + 2 * planeStride_ * (group + 1) + 1, *opaque = visible + planeStride_;
        for (int y = group * kGroupRows; y < std::min(texels.height, (group + 1) * kGroupRows); ++y)
            surveyRow(reinterpret_cast<const std::uint32_t*>(texels.Row(y)), texels.width, 1U << y % kGroupRows,
                      visible, opaque);
        std::fill_n(visible + texels.width, kMaxLanes, 0);
        std::fill_n(opaque + texels.width, kMaxLanes, ~0U);
        if (std::any_of(opaque, opaque + texels.width, [](std::uint32_t word) { return word != ~0U; })) anySoft = true;
    });
    allOpaque_ = !anySoft;
    if (linear) Widen(texels.width);
}

void Opacity::Widen(int width) {
    const std::ptrdiff_t groupStride = 2 * planeStride_;
    const auto widen = [&](std::uint32_t* words, auto merge) {
        for (int x = 0; x <= width; ++x) words[x] = merge(words[x], words[x] >> 1 | words[x + groupStride] << 31);
        for (int x = 0; x <= width; ++x) words[x] = merge(words[x], words[x + 1]);
    };
    for (std::size_t group = 0; group + groupStride < words_.size(); group += groupStride) {
        widen(&words_[group], std::bit_or());
        widen(&words_[group + planeStride_], std::bit_and());
    }
}

}  // namespace tessera::software::sprites
#endif
