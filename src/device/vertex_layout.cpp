#include "device/vertex_layout.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "device/rules.hpp"

namespace tessera {
namespace device {
namespace {

constexpr int kUsageCount = int(VertexElementUsage::TessellateFactor) + 1;
constexpr int kUsageIndices = 16;
constexpr int kMaxElements = 32, kMaxStride = 65532;
/// The sprite vertex shader's bounds, which only a batch that clamps to its source reads.
constexpr int kSpriteBoundsLocation = 3;

struct Source {
    const VertexElement* element = nullptr;
    int stream = 0;
};

/// Calls `visit(source, usageIndex)` for each element in turn until it returns true, and returns that element.
template <class Visit>
Source FindElement(std::span<const VertexDeclaration* const> declarations, Visit visit) {
    std::array<std::uint32_t, kUsageCount> taken{};
    for (int stream = 0; stream < std::ssize(declarations); ++stream)
        for (const VertexElement& element : declarations[stream]->Elements()) {
            std::uint32_t& indices = taken[int(element.usage)];
            const int index = indices >> element.usageIndex & 1 ? std::countr_one(indices) : element.usageIndex;
            if (index < kUsageIndices) indices |= 1U << index;
            if (visit(element, index)) return {&element, stream};
        }
    return {};
}

Source BySemantic(std::span<const VertexDeclaration* const> declarations, const shader::VertexInput& input) {
    if (!input.semantic) return {};
    return FindElement(declarations, [&](const VertexElement& element, int index) {
        return shader::Semantic{element.usage, index} == *input.semantic;
    });
}

Source ByNumber(std::span<const VertexDeclaration* const> declarations, int number) {
    return FindElement(declarations, [&](const VertexElement&, int) { return number-- == 0; });
}

Source SourceOf(const Program& program, const shader::VertexInput& input,
                std::span<const VertexDeclaration* const> declarations) {
    if (program.options.forSprites && input.location == kSpriteBoundsLocation) {
        const Source bounds = ByNumber(declarations, input.location);
        return bounds.element ? bounds : ByNumber(declarations, 0);
    }
    if (const Source source = BySemantic(declarations, input); source.element) return source;

    const ProgramOrigin origin = program.options.origin;
    if (program.options.forSprites || origin == ProgramOrigin::Stock || origin == ProgramOrigin::CompiledXna) return {};
    const Source source = ByNumber(declarations, input.location);
    const bool claimed = std::ranges::any_of(program.code->reflection.inputs, [&](const shader::VertexInput& other) {
        const Source claim = BySemantic(declarations, other);
        return claim.element == source.element && claim.stream == source.stream;
    });
    return claimed ? Source() : source;
}

}  // namespace

void AppendAttributes(const Program& program, std::uint32_t variant,
                      std::span<const VertexDeclaration* const> declarations,
                      std::vector<frame::VertexAttribute>& attributes) {
    const shader::Program& code = *program.code;
    const unsigned read = variant < code.inputsOfVariant.size() ? code.inputsOfVariant[variant] : ~0U;
    for (const shader::VertexInput& input : code.reflection.inputs) {
        if ((read >> input.location & 1) == 0) continue;
        const auto [element, stream] = SourceOf(program, input, declarations);
        if (!element)
            Fail<InvalidOperationError>("the effect reads {:?}, but the vertex declaration has no {}", input.name,
                                        input.semantic
                                            ? fmt::format("{}{}", NameOf(input.semantic->usage), input.semantic->index)
                                            : fmt::format("unclaimed element number {}", input.location));
        attributes.push_back(
            {std::uint8_t(input.location), std::uint8_t(stream), std::uint16_t(element->offset), element->format});
    }
}

std::string_view NameOf(VertexElementFormat format) {
    constexpr std::array kNames{"Single",      "Vector2",    "Vector3", "Vector4",          "Color",
                                "Byte4",       "Short2",     "Short4",  "NormalizedShort2", "NormalizedShort4",
                                "HalfVector2", "HalfVector4"};
    return kNames[int(format)];
}

std::string_view NameOf(VertexElementUsage usage) {
    constexpr std::array kNames{"Position",  "Color",        "TextureCoordinate", "Normal", "Binormal",
                                "Tangent",   "BlendIndices", "BlendWeight",       "Depth",  "Fog",
                                "PointSize", "Sample",       "TessellateFactor"};
    return kNames[int(usage)];
}

}  // namespace device

VertexDeclaration::VertexDeclaration(std::vector<VertexElement> elements, int stride) : stride_(stride) {
    if (elements.empty() || elements.size() > device::kMaxElements)
        Fail<ArgumentError>("a vertex declaration has 1 to {} elements, not {}", device::kMaxElements, elements.size());
    const auto endOf = [](const VertexElement& element) { return element.offset + ByteSize(element.format); };
    int end = 0;
    for (const VertexElement& element : elements) {
        device::CheckEnum(element.usage, VertexElementUsage::TessellateFactor, "VertexElementUsage");
        const auto name = [&] { return fmt::format("{}{}", device::NameOf(element.usage), element.usageIndex); };
        if (element.usageIndex < 0 || element.usageIndex >= device::kUsageIndices)
            Fail<ArgumentError>("{} needs a usage index from 0 to {}", name(), device::kUsageIndices - 1);
        if (element.offset < 0 || element.offset > device::kMaxStride || element.offset % 4 != 0)
            Fail<ArgumentError>("{} is at offset {}; it must be a multiple of 4, from 0 to {}", name(), element.offset,
                                device::kMaxStride);
        for (const VertexElement& earlier : std::span(std::as_const(elements).data(), &element)) {
            if (earlier.usage == element.usage && earlier.usageIndex == element.usageIndex)
                Fail<ArgumentError>("the vertex declaration has {} twice", name());
            if (earlier.offset < endOf(element) && element.offset < endOf(earlier))
                Fail<ArgumentError>("{} overlaps the element at offset {}", name(), earlier.offset);
        }
        end = std::max(end, endOf(element));
    }
    if (stride_ == 0) stride_ = end;
    if (stride_ < end || stride_ > device::kMaxStride || stride_ % 4 != 0)
        Fail<ArgumentError>("the stride is {}; it must be a multiple of 4, from {} to {}", stride_, end,
                            device::kMaxStride);
    elements_ = std::make_shared<const std::vector<VertexElement>>(std::move(elements));
}

namespace {

using Format = VertexElementFormat;
using Usage = VertexElementUsage;
constexpr VertexElement kPosition{0, Format::Vector3, Usage::Position};
constexpr VertexElement kColor{12, Format::Color, Usage::Color};
constexpr VertexElement UvAt(int offset) { return {offset, Format::Vector2, Usage::TextureCoordinate}; }

}  // namespace

VertexDeclaration VertexPosition::Declaration() { return {kPosition}; }
VertexDeclaration VertexPositionColor::Declaration() { return {kPosition, kColor}; }
VertexDeclaration VertexPositionTexture::Declaration() { return {kPosition, UvAt(12)}; }
VertexDeclaration VertexPositionColorTexture::Declaration() { return {kPosition, kColor, UvAt(16)}; }
VertexDeclaration VertexPositionNormalTexture::Declaration() {
    return {kPosition, {12, Format::Vector3, Usage::Normal}, UvAt(24)};
}

}  // namespace tessera
