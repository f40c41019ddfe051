#include "replay/catalog.hpp"

#include <bit>

#include "base/overloaded.hpp"
#include "device/texture_access.hpp"
#include "shader/compiler.hpp"

namespace tessera::replay {
namespace {

using namespace frame;

/// Renderers keep arrays that an id indexes. A device's ids are dense, but for queries that no frame has named.
constexpr std::uint32_t kMaxUnseenIds = 1 << 16;

void CheckShape(const TextureDesc& desc) {
    const bool isVolume = desc.shape == TextureShape::Volume, isCube = desc.shape == TextureShape::Cube;
    Expect(std::min({desc.width, desc.height, desc.layers, desc.levels, desc.samples}) >= 1, "a texture has no size");
    Expect(isVolume || desc.layers == (isCube ? 6 : 1), "a texture has the wrong number of layers");
    Expect(!isCube || desc.width == desc.height, "a cube is not square");
    const auto longest = unsigned(std::max({desc.width, desc.height, isVolume ? desc.layers : 1}));
    Expect(desc.levels <= int(std::bit_width(longest)), "a texture has too many levels");
    Expect(std::has_single_bit(unsigned(desc.samples)) && (desc.samples == 1 || desc.renderTarget),
           "a texture's sample count is impossible");
    Expect(!isVolume || !desc.renderTarget, "a volume is a render target");
    Expect(!desc.storage || (desc.shape == TextureShape::Flat && desc.samples == 1),
           "a storage image is not a plain 2D texture");
}

void CheckDepth(const device::Rules& rules, const TextureDesc& desc) {
    constexpr std::string_view kCall = "a depth buffer";
    Expect(desc.shape == TextureShape::Flat && desc.levels == 1 && desc.renderTarget && !desc.storage &&
               desc.format == SurfaceFormat::Color && (desc.samples == 1 || !desc.sampled),
           "a depth texture is malformed");
    rules.Require(Feature::DepthStencilBuffer, kCall);
    if (desc.depth == DepthFormat::Depth24Stencil8) rules.Require(Feature::StencilBuffer, kCall);
    rules.RequireAtMost(Limit::MaxTextureDimension, std::max(desc.width, desc.height), kCall);
    rules.RequireSamples(SurfaceFormat::Color, desc.samples, kCall);
}

std::uint64_t BytesOf(const TextureDesc& desc) {
    std::uint64_t bytes = 0;
    for (int level = 0; level < desc.levels; ++level)
        bytes += std::uint64_t{ByteSize(desc.format, desc.WidthAt(level), desc.HeightAt(level))} * desc.LayersAt(level);
    return bytes * desc.samples;
}

std::shared_ptr<const shader::Program> Relink(const capture::NewProgram& record) {
    if (record.fragment.empty() && record.compute.empty())
        Fail<NotSupportedError>("an effect that is written in C++ cannot be replayed: its code is in the program");
    Expect(record.compute.empty() ? !record.vertex.empty() : record.vertex.empty() && record.fragment.empty(),
           "a program has the wrong stages");
    for (const auto* stage : {&record.vertex, &record.fragment, &record.compute})
        if (!stage->empty()) shader::ValidateSpirv(*stage);

    auto program = std::make_shared<shader::Program>(shader::Link({record.vertex, record.fragment, record.compute}));
    auto& samplers = program->reflection.samplers;
    Expect(record.samplerSlots.size() == samplers.size(), "a program has the wrong number of samplers");
    for (std::size_t i = 0; i < samplers.size(); ++i) samplers[i].slot = record.samplerSlots[i];
    program->inputsOfVariant = record.inputsOfVariant;
    return program;
}

}  // namespace

template <class T, class Tag>
const T& Catalog::Insert(Table<T>& table, Id<Tag> id, T resource) {
    Expect(id && id.index < kMaxUnseenIds + ++resourcesSeen_ && !table.contains(id.index),
           "a new resource's id is not free");
    return table.emplace(id.index, std::pair(id.generation, std::move(resource))).first->second.second;
}

void Catalog::Charge(std::uint64_t bytes) {
    Expect(bytes <= bytesLeft_, "its resources take more memory than the limit for a replay");
    bytesLeft_ -= bytes;
}

void Catalog::Add(const capture::NewTexture& record) {
    const TextureDesc& desc = record.desc;
    CheckShape(desc);
    if (desc.shape != TextureShape::Flat)
        rules_.Require(desc.shape == TextureShape::Cube ? Feature::CubeTextures : Feature::Texture3DStorage,
                       "a texture");
    if (desc.depth == DepthFormat::None) rules_.Check(desc, "a texture");
    else CheckDepth(rules_, desc);
    Charge(BytesOf(desc));
    auto texture = std::make_unique<device::TextureState>("texture");
    texture->desc = desc;
    Insert(textures_, record.id, std::move(texture));
}

void Catalog::Add(const capture::NewBuffer& record) {
    Expect(record.desc.bytes > 0, "a buffer has no size");
    rules_.Require(
        record.desc.kind == BufferKind::Storage ? Feature::ComputeShaders : Feature::ThreeDimensionalPipeline,
        "a buffer");
    rules_.RequireAtMost(Limit::MaxBufferBytes, record.desc.bytes, "a buffer");
    Charge(record.desc.bytes);
    Insert(buffers_, record.id, record.desc);
}

const ProgramDesc& Catalog::Add(const capture::NewProgram& record) {
    const bool isStock = record.stock != shader::StockEffect::None;
    if (record.stock != shader::StockEffect::Sprite)
        rules_.Require(isStock ? Feature::ThreeDimensionalPipeline : Feature::SpirvEffects, "an effect");
    else if (record.variant & shader::kSpriteClampToSource)
        rules_.Require(Feature::SpriteSourceClamp, "clamping to the source");
    const auto program = isStock ? shader::StockProgram(record.stock) : Relink(record);
    if (!isStock) rules_.Check(*program);
    Expect(record.variant < unsigned(shader::VariantCount(*program)), "a program has no such variant");
    return Insert(programs_, record.id, ProgramDesc{program, record.variant});
}

void Catalog::UseQuery(QueryId id, bool isTimestamp) {
    rules_.Require(isTimestamp ? Feature::GpuTimers : Feature::OcclusionQueries, "a query");
    if (!queries_.contains(id.index)) Insert(queries_, id, isTimestamp);
    Expect(Find(queries_, id) == isTimestamp, "a query is both a count and a timestamp");
}

bool Catalog::Remove(const ResourceId& id) {
    const auto erase = [](auto& table, auto typed) {
        Find(table, typed);
        return table.erase(typed.index) != 0;
    };
    const Overloaded remove{
        [&](TextureId texture) {
            bytesLeft_ += BytesOf((*this)[texture].desc);
            return erase(textures_, texture);
        },
        [&](BufferId buffer) {
            bytesLeft_ += (*this)[buffer].bytes;
            return erase(buffers_, buffer);
        },
        [&](ProgramId program) { return erase(programs_, program); },
        [&](QueryId query) { return queries_.contains(query.index) && erase(queries_, query); },
    };
    return std::visit(remove, id);
}

const device::TextureState& Catalog::operator[](const TextureRegion& region) const {
    const device::TextureState& texture = (*this)[region.texture];
    const bool isCube = texture.desc.shape == TextureShape::Cube;
    Expect(texture.desc.depth == DepthFormat::None, "a depth texture can only be drawn to and sampled");
    device::RegionOf(texture, region.level,
                     Box{region.x, region.y, isCube ? 0 : region.layer, region.width, region.height, region.layers},
                     isCube ? region.layer : 0);
    return texture;
}

}  // namespace tessera::replay
