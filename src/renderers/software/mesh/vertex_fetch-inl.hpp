// Reads vertex attributes into a shader's input rows.
#if defined(TESSERA_SOFTWARE_VERTEX_FETCH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TESSERA_SOFTWARE_VERTEX_FETCH_INL
#undef TESSERA_SOFTWARE_VERTEX_FETCH_INL
#else
#define TESSERA_SOFTWARE_VERTEX_FETCH_INL
#endif

#include <hwy/highway.h>

#include <cstring>
#include <span>

#include "frame/frame.hpp"
#include "shader/cpu_kernel.hpp"
#include "simd/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using namespace simd::HWY_NAMESPACE;

/// One attribute of every record of a stream.
struct AttributeSource {
    const std::byte* first;
    std::uint32_t stride, frequency;
    /// The records from here on read as zeros.
    std::uint32_t recordCount;
    VertexElementFormat format;
    int firstRow;
};

inline AttributeSource SourceOf(const frame::VertexAttribute& attribute, std::span<const std::byte> records,
                                std::uint32_t stride, std::uint32_t frequency) {
    const auto end = std::uint32_t(attribute.offset + ByteSize(attribute.format)),
               bytes = std::uint32_t(records.size());
    const std::uint32_t count = bytes < end ? 0 : stride == 0 ? ~0U : (bytes - end) / stride + 1;
    return {records.data() + (count ? attribute.offset : 0),
            stride,
            frequency,
            count,
            attribute.format,
            4 * attribute.location};
}

/// Reads exactly `kWords` words; the rest are zero.
template <int kWords>
HWY_INLINE Record LoadWords(const std::byte* at) {
    const auto* words = reinterpret_cast<const float*>(at);
    const hn::FixedTag<float, 2> two;
    if constexpr (kWords == 4) return hn::LoadU(kRecord, words);
    if constexpr (kWords == 3)
        return hn::Combine(kRecord, hn::ZeroExtendVector(two, hn::LoadU(hn::FixedTag<float, 1>(), words + 2)),
                           hn::LoadU(two, words));
    if constexpr (kWords == 2) return hn::ZeroExtendVector(kRecord, hn::LoadU(two, words));
    if constexpr (kWords == 1)
        return hn::ZeroExtendVector(kRecord, hn::ZeroExtendVector(two, hn::LoadU(hn::FixedTag<float, 1>(), words)));
}

template <int kWords>
void FetchWords(const AttributeSource& source, const std::uint32_t* records, int count, shader::Row* rows) {
    const std::byte* const first = source.first;
    const std::size_t stride = source.stride;
    const hn::RebindToUnsigned<decltype(kFloats)> unsigneds;
    for (int at = 0; at < count; at += kLanes) {
        const std::uint32_t* group = records + at;
        Fields fields;
        if (hn::AllTrue(unsigneds, hn::LoadU(unsigneds, group) < hn::Set(unsigneds, source.recordCount))) {
            fields = LoadRecords([&](int lane) HWY_ATTR { return LoadWords<kWords>(first + group[lane] * stride); });
        } else {
            alignas(16) std::byte copies[kLanes][16] = {};
            for (int lane = 0; lane < kLanes; ++lane)
                if (group[lane] < source.recordCount)
                    std::memcpy(copies[lane], first + group[lane] * stride, 4 * kWords);
            fields = LoadRecords([&](int lane) HWY_ATTR { return LoadWords<4>(copies[lane]); });
        }
        hn::Store(fields.x, kFloats, rows[0].lanes + at);
        hn::Store(kWords > 1 ? fields.y : hn::Zero(kFloats), kFloats, rows[1].lanes + at);
        hn::Store(kWords > 2 ? fields.z : hn::Zero(kFloats), kFloats, rows[2].lanes + at);
        hn::Store(kWords > 3 ? fields.w : hn::Set(kFloats, 1), kFloats, rows[3].lanes + at);
    }
}

/// Turns the raw words in the first rows into `components` floats of `kBits` bits each. `convert` gets a component in
/// the top bits of a word.
template <int kBits, class Convert>
void Unpack(int components, int count, shader::Row* rows, const Convert& convert) {
    // Backwards, so that no word is overwritten before it is read.
    for (int component = components - 1; component >= 0; --component) {
        const int bit = component * kBits;
        for (int at = 0; at < count; at += kLanes) {
            const Ints word = hn::BitCast(kInts, hn::Load(kFloats, rows[bit / 32].lanes + at));
            hn::Store(convert(hn::ShiftLeftSame(word, 32 - kBits - bit % 32)), kFloats, rows[component].lanes + at);
        }
    }
}

/// Fills the attribute's four rows, up to the next whole vector.
inline void FetchAttribute(const AttributeSource& source, const std::uint32_t* records, int count,
                           shader::Row* inputs) {
    shader::Row* rows = inputs + source.firstRow;
    switch (source.format) {
        case VertexElementFormat::Single: return FetchWords<1>(source, records, count, rows);
        case VertexElementFormat::Vector2: return FetchWords<2>(source, records, count, rows);
        case VertexElementFormat::Vector3: return FetchWords<3>(source, records, count, rows);
        case VertexElementFormat::Vector4: return FetchWords<4>(source, records, count, rows);
        default: break;
    }
    const bool wide = ByteSize(source.format) == 8;
    (wide ? FetchWords<2> : FetchWords<1>)(source, records, count, rows);

    const auto byte = [](Ints top)
                          HWY_ATTR { return hn::ConvertTo(kFloats, hn::ShiftRight<24>(top) & hn::Set(kInts, 255)); };
    const auto integer = [](Ints top) HWY_ATTR { return hn::ConvertTo(kFloats, hn::ShiftRight<16>(top)); };
    switch (source.format) {
        case VertexElementFormat::Color:
            return Unpack<8>(4, count, rows, [&](Ints top) HWY_ATTR { return byte(top) / hn::Set(kFloats, 255); });
        case VertexElementFormat::Byte4: return Unpack<8>(4, count, rows, byte);
        case VertexElementFormat::Short2:
        case VertexElementFormat::Short4: return Unpack<16>(wide ? 4 : 2, count, rows, integer);
        case VertexElementFormat::NormalizedShort2:
        case VertexElementFormat::NormalizedShort4:
            return Unpack<16>(wide ? 4 : 2, count, rows, [&](Ints top) HWY_ATTR {
                return hn::Max(integer(top) / hn::Set(kFloats, 32767), hn::Set(kFloats, -1));
            });
        default:
            return Unpack<16>(wide ? 4 : 2, count, rows, [](Ints top) HWY_ATTR {
                // Moving the exponent's bias by a multiplication gets subnormal halves right too.
                const Ints magnitude = hn::ShiftRight<3>(top & hn::Set(kInts, 0x7FFF0000));
                const Floats finite = hn::BitCast(kFloats, magnitude) * hn::Set(kFloats, 0x1p112f);
                const Floats special = hn::IfThenElseZero(finite >= hn::Set(kFloats, 65536), hn::Inf(kFloats));
                return hn::CopySignToAbs(hn::Or(finite, special), hn::BitCast(kFloats, top));
            });
    }
}

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
