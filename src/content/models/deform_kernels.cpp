#include "content/models/deform_kernels.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "content/models/deform_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::content::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void Morph(const float* rest, std::span<const WeightedOffsets> targets, std::size_t count, float* result) {
    const auto step = [&](auto d, std::size_t i) HWY_ATTR {
        auto sum = hn::LoadU(d, rest + i);
        for (const WeightedOffsets& target : targets)
            sum = hn::Add(sum, hn::Mul(hn::LoadU(d, target.offsets + i), hn::Set(d, target.weight)));
        hn::StoreU(sum, d, result + i);
    };
    const hn::ScalableTag<float> wide;
    std::size_t i = 0;
    for (; i + hn::Lanes(wide) <= count; i += hn::Lanes(wide)) step(wide, i);
    for (; i < count; ++i) step(hn::CappedTag<float, 1>(), i);
}

// A vector is one column of a vertex's matrix, so that joints are loaded and not gathered.
void Skin(const float* matrices, std::span<const Influences> sets, const SkinnedArrays& vertices) {
    const hn::FixedTag<float, 4> d;
    for (std::size_t i = 0; i < vertices.count; ++i) {
        auto x = hn::Zero(d), y = x, z = x, origin = x;
        for (const Influences& set : sets) {
            for (std::size_t k = 4 * i; k < 4 * i + 4; ++k) {
                const float* joint = matrices + 16 * std::ptrdiff_t(set.joints[k]);
                const auto weight = hn::Set(d, set.weights[k]);
                x = hn::Add(x, hn::Mul(hn::LoadU(d, joint), weight));
                y = hn::Add(y, hn::Mul(hn::LoadU(d, joint + 4), weight));
                z = hn::Add(z, hn::Mul(hn::LoadU(d, joint + 8), weight));
                origin = hn::Add(origin, hn::Mul(hn::LoadU(d, joint + 12), weight));
            }
        }
        const auto transform = [&](float* v, decltype(x) offset) HWY_ATTR {
            const auto turned = hn::Add(hn::Add(hn::Mul(x, hn::Set(d, v[0])), hn::Mul(y, hn::Set(d, v[1]))),
                                        hn::Mul(z, hn::Set(d, v[2])));
            float result[4];
            hn::StoreU(hn::Add(turned, offset), d, result);
            std::memcpy(v, result, 3 * sizeof(float));
        };
        transform(vertices.positions + 3 * i, origin);
        if (vertices.normals) transform(vertices.normals + 3 * i, hn::Zero(d));
        if (vertices.tangents) transform(vertices.tangents + 4 * i, hn::Zero(d));
    }
}

constexpr DeformKernels kKernels{Morph, Skin};

}  // namespace tessera::content::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::content {

const DeformKernels& DeformKernelsFor(simd::Level level) { return *TESSERA_SIMD_PICK(level, kKernels); }

}  // namespace tessera::content
#endif
