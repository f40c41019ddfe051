#include "capture/records.hpp"

#include <bit>
#include <cstring>
#include <type_traits>

#include "base/fail.hpp"

namespace tessera::capture {
namespace {

using namespace frame;

static_assert(std::endian::native == std::endian::little);

// Each list names all of its type's fields, so a change to the type stops the build here. Then raise kVersion.
#define FIELDS(Type, ...)                                                                 \
    template <class Archive>                                                              \
    void Fields(Archive& archive, Type& value) { /* NOLINT(bugprone-macro-parentheses) */ \
        auto& [__VA_ARGS__] = value;                                                      \
        archive(__VA_ARGS__);                                                             \
    }

template <class Archive, class Tag>
void Fields(Archive& archive, Id<Tag>& id) {
    archive(id.index, id.generation);
}

FIELDS(Rect, x, y, width, height)
FIELDS(Viewport, x, y, width, height, minDepth, maxDepth)
FIELDS(BlendState, colorSource, colorDestination, colorFunction, alphaSource, alphaDestination, alphaFunction, channels,
       factor, sampleMask)
FIELDS(StencilFace, function, pass, fail, depthFail)
FIELDS(DepthStencilState, test, write, function, stencil, front, twoSided, back, reference, mask, writeMask)
FIELDS(RasterizerState, cull, scissor, fill, bias, slopeBias, antiAlias)
FIELDS(SamplerState, filter, u, v, w, anisotropy, maxLevel, bias, border, comparison)
FIELDS(TextureDesc, shape, width, height, layers, levels, format, depth, samples, renderTarget, sampled, storage)
FIELDS(TextureRegion, texture, level, x, y, layer, width, height, layers)
FIELDS(BufferDesc, kind, bytes, dynamic)
FIELDS(Range, first, count)
FIELDS(BufferRange, buffer, bytes)
FIELDS(RenderState, blend, depthStencil, rasterizer, viewport, clip, pixelOffset, occlusion)
FIELDS(TextureBinding, texture, sampler)
FIELDS(StorageBinding, buffer, image, level)
FIELDS(Shading, program, uniforms, textures, storage)
FIELDS(SpriteTransform, xAxis, yAxis, translation, depthScale, depthOffset)
FIELDS(SpriteGeometry, quads, textures, transform)
FIELDS(VertexAttribute, location, stream, offset, format)
FIELDS(VertexStream, records, stride, frequency)
FIELDS(MeshGeometry, type, indexSize, attributes, streams, indices, baseVertex, elements, instances, arguments)
FIELDS(Draw, state, shading, geometry)
FIELDS(ColorAttachment, texture, layer, clear, resolve)
FIELDS(DepthAttachment, texture, clearDepth, clearStencil, store)
FIELDS(Pass, colors, colorCount, depth, clearColor, clearDepth, clearStencil, draws)
FIELDS(TextureUpload, region, data)
FIELDS(BufferUpload, buffer, offset, data)
FIELDS(TextureCopy, source, destination)
FIELDS(GenerateMips, texture)
FIELDS(Dispatch, shading, groups)
FIELDS(Timestamp, query)
FIELDS(Frame, serial, commands, draws, states, samplers, textures, storage, attributes, streams, sprites, data)
FIELDS(Origin, renderer, driver)
FIELDS(NewTexture, id, desc)
FIELDS(NewBuffer, id, desc)
FIELDS(NewProgram, id, variant, stock, vertex, fragment, compute, samplerSlots, inputsOfVariant)
FIELDS(Destruction, id)
FIELDS(Picture, presented, region)

/// The greatest value of each type that is stored in one byte.
constexpr auto kLastValues =
    std::tuple(true, Blend::SourceAlphaSaturation, BlendFunction::Max, ColorWriteChannels::All,
               CompareFunction::NotEqual, StencilOperation::Invert, CullMode::CullCounterClockwiseFace,
               FillMode::WireFrame, TextureFilter::MinPointMagLinearMipPoint, TextureAddressMode::Border,
               BorderColor::White, TextureShape::Volume, SurfaceFormat(kSurfaceFormatCount - 1),
               DepthFormat::Depth24Stencil8, BufferKind::Storage, VertexElementFormat::HalfVector4,
               PrimitiveType::LineStrip, IndexElementSize::ThirtyTwoBits, shader::StockEffect::Pbr);

template <class T, class... Options>
constexpr bool kIsOneOf = (std::is_same_v<T, Options> || ...);

/// It has no padding, and any bytes make a valid one.
template <class T>
concept Plain = (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) ||
                kIsOneOf<T, std::byte, Color, Vector2, Vector4, SpriteQuad>;
static_assert(sizeof(SpriteQuad) == 52);

template <class T>
concept Choice = !Plain<T> && (std::is_enum_v<T> || std::is_same_v<T, bool>);

template <class T>
concept List = requires(T list) { list.push_back({}); };

/// Walks a value, to write it or to read it. `Stream` is a Writer or a Reader.
template <class Stream>
class Archive : public Stream {
public:
    template <class... Values>
    void operator()(Values&... values) {
        (Visit(values), ...);
    }

private:
    std::uint8_t VisitSmall(std::size_t value, std::size_t last) {
        auto small = std::uint8_t(value);
        Visit(small);
        if (small > last) Fail<LoadError>("a value of {} is out of range", small);
        return small;
    }

    template <class T>
    void Visit(T& value) {
        if constexpr (Plain<T>) {
            this->Bytes(&value, sizeof value);
        } else if constexpr (Choice<T>) {
            const T stored = T(VisitSmall(std::size_t(value), std::size_t(std::get<T>(kLastValues))));
            if constexpr (Stream::kReads) value = stored;
        } else if constexpr (List<T>) {
            VisitList(value);
        } else {
            Fields(*this, value);
        }
    }

    template <class T>
    void VisitList(T& list) {
        using Item = typename T::value_type;
        auto count = std::uint32_t(list.size());
        Visit(count);
        if constexpr (Plain<Item>) {
            if constexpr (Stream::kReads) list.resize(this->Expect(count * sizeof(Item)) / sizeof(Item));
            this->Bytes(list.data(), count * sizeof(Item));
        } else {
            // Grown one at a time, so that a false count runs out of bytes and not of memory.
            for (std::size_t i = 0; i < count; ++i) Visit(Stream::kReads ? list.emplace_back() : list[i]);
        }
    }

    template <class T, std::size_t Count>
    void Visit(std::array<T, Count>& items) {
        for (T& item : items) Visit(item);
    }

    template <class T>
    void Visit(std::optional<T>& value) {
        if (VisitSmall(value.has_value(), 1)) Visit(value ? *value : value.emplace());
    }

    template <class... Options>
    void Visit(std::variant<Options...>& value) {
        const std::size_t stored = VisitSmall(value.index(), sizeof...(Options) - 1);
        if constexpr (Stream::kReads) {
            std::size_t index = 0;
            ((index++ == stored ? void(value.template emplace<Options>()) : void()), ...);
        }
        std::visit([&](auto& chosen) { Visit(chosen); }, value);
    }
};

struct Writer {
    static constexpr bool kReads = false;
    std::vector<std::byte>& bytes;

    void Bytes(const void* data, std::size_t size) {
        const auto* first = static_cast<const std::byte*>(data);
        bytes.insert(bytes.end(), first, first + size);
    }
};

struct Reader {
    static constexpr bool kReads = true;
    std::span<const std::byte> rest;

    std::size_t Expect(std::size_t size) const {
        if (size > rest.size()) Fail<LoadError>("a record is shorter than its contents");
        return size;
    }
    void Bytes(void* data, std::size_t size) {
        if (Expect(size)) std::memcpy(data, rest.data(), size);
        rest = rest.subspan(size);
    }
};

}  // namespace

// A Writer changes nothing, though it shares the Reader's walk.

void Encode(const Record& record, std::vector<std::byte>& bytes) {
    bytes.clear();
    Archive<Writer>{{bytes}}(const_cast<Record&>(record));
}

void Encode(const Frame& frame, std::vector<std::byte>& bytes) {
    bytes.assign(1, std::byte(Record(Frame{}).index()));
    Archive<Writer>{{bytes}}(const_cast<Frame&>(frame));
}

Record Decode(std::span<const std::byte> bytes) {
    Record record;
    Archive<Reader> archive{{bytes}};
    archive(record);
    if (!archive.rest.empty()) Fail<LoadError>("a record is longer than its contents");
    return record;
}

}  // namespace tessera::capture
