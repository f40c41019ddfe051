// The sums of interpolation, for vectors of pixels of one primitive. `D` is a Highway tag for floats.
#if defined(TESSERA_SOFTWARE_WEIGHTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SOFTWARE_WEIGHTS_INL
#undef TESSERA_SOFTWARE_WEIGHTS_INL
#else
#define TESSERA_SOFTWARE_WEIGHTS_INL
#endif

#include <hwy/highway.h>

#include <bit>

#include "renderers/software/mesh/tile_state.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// One load. Given floats, GCC would do the sums that follow on scalars and then need a shuffle for each.
template <class D>
HWY_INLINE hn::Vec<D> Spread(const float& value) {
    return hn::BitCast(D(), hn::Set(hn::RebindToSigned<D>(), std::bit_cast<std::int32_t>(value)));
}

/// One primitive's part of a group's planes. Its x and y are measured from its first corner.
template <class D>
struct PlanesOf {
    using V = hn::Vec<D>;

    const Planes& group;
    std::size_t index;

    HWY_INLINE V Of(GroupFloats Planes::* field) const { return Spread<D>((group.*field)[index]); }

    // Pixels are as in BatchPixels.

    HWY_INLINE V ColumnsOf(const std::uint16_t* pixels) const {
        return hn::ConvertTo(D(), Load(pixels) & hn::Set(hn::RebindToSigned<D>(), kTileSide - 1)) -
               Of(&Planes::originX);
    }
    HWY_INLINE V RowsOf(const std::uint16_t* pixels) const {
        return hn::ConvertTo(D(), hn::ShiftRight<kTileShift>(Load(pixels))) - Of(&Planes::originY);
    }

    /// All of it has one w, as a billboard does, or anything that is drawn without perspective.
    HWY_INLINE bool FacesViewer() const { return group.inverseWX[index] == 0 && group.inverseWY[index] == 0; }

    HWY_INLINE V DepthAt(V x, V y) const {
        return (Of(&Planes::depth) + Of(&Planes::depthY) * y) + Of(&Planes::depthX) * x;
    }

private:
    static HWY_INLINE auto Load(const std::uint16_t* pixels) {
        return hn::PromoteTo(hn::RebindToSigned<D>(), hn::LoadU(hn::Rebind<std::uint16_t, D>(), pixels));
    }
};

/// The weights of the second and third corners, or how they change from pixel to pixel.
template <class D>
struct Weights {
    hn::Vec<D> second, third;
};

template <class D, bool kPerspective>
class Weigher {
    using V = hn::Vec<D>;

public:
    HWY_INLINE Weigher(const TilePrimitive& primitive, const PlanesOf<D>& planes)
        : inverseW_(planes.Of(&Planes::inverseW)),
          inverseWX_(kPerspective ? planes.Of(&Planes::inverseWX) : hn::Zero(D())),
          inverseWY_(kPerspective ? planes.Of(&Planes::inverseWY) : hn::Zero(D())),
          perX_{planes.Of(&Planes::secondX), planes.Of(&Planes::thirdX)},
          perY_{planes.Of(&Planes::secondY), planes.Of(&Planes::thirdY)},
          cornerW_{hn::Set(D(), 1 / primitive.corners[1][kVertexInverseW]),
                   hn::Set(D(), 1 / primitive.corners[2][kVertexInverseW])} {}

    HWY_INLINE V InverseWAt(V x, V y) const { return inverseW_ + (inverseWX_ * x + inverseWY_ * y); }
    HWY_INLINE V WAt(V x, V y) const { return hn::Set(D(), 1) / InverseWAt(x, y); }
    HWY_INLINE Weights<D> At(V x, V y, V w) const {
        return Scaled(perX_.second * x + perY_.second * y, perX_.third * x + perY_.third * y, w);
    }
    HWY_INLINE Weights<D> SlopeX(const Weights<D>& at, V w) const { return Slope(perX_, inverseWX_, at, w); }
    HWY_INLINE Weights<D> SlopeY(const Weights<D>& at, V w) const { return Slope(perY_, inverseWY_, at, w); }

private:
    HWY_INLINE Weights<D> Scaled(V second, V third, V w) const {
        return {second * (kPerspective ? w : cornerW_.second), third * (kPerspective ? w : cornerW_.third)};
    }
    /// The quotient rule.
    HWY_INLINE Weights<D> Slope(const Weights<D>& along, V inverseWAlong, const Weights<D>& at, V w) const {
        return Scaled(along.second - at.second * inverseWAlong, along.third - at.third * inverseWAlong, w);
    }

    V inverseW_, inverseWX_, inverseWY_;
    Weights<D> perX_, perY_, cornerW_;
};

template <class D>
class Varying {
public:
    HWY_INLINE Varying(const TilePrimitive& primitive, std::size_t number)
        : first_(Spread<D>(primitive.corners[0][kVertexVaryings + number])),
          toSecond_(Spread<D>(primitive.corners[1][kVertexVaryings + number]) - first_),
          toThird_(Spread<D>(primitive.corners[2][kVertexVaryings + number]) - first_) {}

    HWY_INLINE hn::Vec<D> Change(const Weights<D>& by) const { return toSecond_ * by.second + toThird_ * by.third; }
    HWY_INLINE hn::Vec<D> At(const Weights<D>& weights) const { return first_ + Change(weights); }

private:
    hn::Vec<D> first_, toSecond_, toThird_;
};

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
