#include "renderers/gpu/lowering.hpp"

#include <algorithm>
#include <glm/common.hpp>

#include "frame/sprite_lowering.hpp"

namespace tessera::gpu {
namespace {

using frame::Range;

constexpr std::uint32_t kVertexAlignment = 16;
constexpr std::size_t kMaxTextures = shader::kTextureSlots + shader::kVertexTextureSlots;

/// Appends the items, unless the array already ends with them.
template <class T>
Range Intern(std::vector<T>& array, std::span<const T> items) {
    if (array.size() < items.size() || !std::equal(items.begin(), items.end(), array.end() - items.size()))
        array.insert(array.end(), items.begin(), items.end());
    return {std::uint32_t(array.size() - items.size()), std::uint32_t(items.size())};
}

/// Whether every per-vertex stream holds all of this vertex's attributes.
bool HasVertex(std::span<const frame::VertexAttribute> attributes, std::span<const frame::VertexStream> streams,
               std::int64_t vertex) {
    return std::ranges::all_of(attributes, [&](const frame::VertexAttribute& attribute) {
        const frame::VertexStream& stream = streams[attribute.stream];
        const std::int64_t end = vertex * stream.stride + attribute.offset + ByteSize(attribute.format);
        return stream.frequency != 0 || end <= stream.records.bytes.count;
    });
}

/// Whether each pixel of these sprites samples the very centre of a texel, as in tile maps and text.
bool CopiesTexels(std::span<const frame::SpriteQuad> quads, const frame::SpriteTransform& transform) {
    // Adding this rounds away a fraction, without the call that rounding is on the oldest x86-64.
    const auto isWhole = [](Vector2 value) { return (value + 0x1.8p23f) - 0x1.8p23f == value; };
    if (transform.xAxis != Vector2(1, 0) || transform.yAxis != Vector2(0, 1)) return false;
    return std::ranges::all_of(quads, [&](const frame::SpriteQuad& quad) {
        const Vector2 size = glm::abs(quad.sourceTo - quad.sourceFrom);
        return quad.xAxis == Vector2(size.x, 0) && quad.yAxis == Vector2(0, size.y) && isWhole(size) &&
               isWhole(quad.origin + transform.translation) && isWhole(quad.sourceFrom);
    });
}

}  // namespace

void Lowering::Begin(const frame::Frame* frame) {
    frame_ = frame;
    work_.draws.clear();
    work_.uniforms.clear();
    work_.textures.clear();
    work_.storage.clear();
    work_.streams.clear();
    work_.lastQuery = kNoQuery;
    lastShading_ = {};
}

const WorkList& Lowering::End() {
    transients_.Publish();
    return work_;
}

Slice Lowering::OnGpu(const frame::BufferRange& range, std::uint32_t alignment) {
    if (range.buffer) return {&objects_[range.buffer], range.bytes.first, range.bytes.count};
    return transients_.Copy(range.bytes.In(frame_->data), alignment);
}

std::span<const std::byte> Lowering::OnCpu(const frame::BufferRange& range, std::vector<std::byte>& scratch) {
    if (!range.buffer) return range.bytes.In(frame_->data);
    Buffer& buffer = objects_[range.buffer];
    if (buffer.shadow) return buffer.shadow->Read(range.bytes);
    scratch.resize(range.bytes.count);
    if (!scratch.empty()) backend_.Read(buffer, range.bytes.first, scratch);
    return scratch;
}

// ---- Shading

Range Lowering::LowerUniforms(const shader::Reflection& reflection, const std::byte* bytes) {
    const Range lowered{std::uint32_t(work_.uniforms.size()), std::uint32_t(reflection.blocks.size())};
    for (const shader::UniformBlock& block : reflection.blocks)
        work_.uniforms.push_back(transients_.Copy({bytes + block.offset, block.bytes}, traits_.uniformAlignment));
    return lowered;
}

TextureUse Lowering::LowerTexture(const frame::TextureBinding& binding, shader::SamplerShape shape) {
    if (!binding.texture) return objects_.Unbound(shape);
    Texture& texture = objects_[binding.texture];
    SamplerDesc sampler{frame_->samplers[binding.sampler]};
    // Vulkan reads only the first level by capping the level of detail, which also decides between the two filters.
    const FilterParts filter = PartsOf(sampler.state.filter);
    sampler.firstLevelOnly = texture.desc.levels == 1 && filter.minLinear == filter.magLinear &&
                             sampler.state.filter != TextureFilter::Anisotropic;
    // Drivers leave it undefined what a sampler does that disagrees with the shader about comparing.
    std::optional<CompareFunction>& comparison = sampler.state.comparison;
    if (shape == shader::SamplerShape::FlatShadow) comparison = comparison.value_or(CompareFunction::LessEqual);
    else comparison.reset();
    return {&texture, &objects_.SamplerFor(sampler)};
}

Bindings Lowering::LowerShading(const frame::Shading& shading) {
    const bool sameProgram = shading.program == lastShading_.program;
    Bindings& bindings = lastBindings_;
    bindings.program = &objects_[shading.program];
    const shader::Reflection& reflection = bindings.program->Reflection();

    if (!sameProgram || shading.uniforms != lastShading_.uniforms) {
        bindings.uniformBytes = shading.uniforms.In(frame_->data).data();
        bindings.uniforms =
            bindings.program->plainUniforms ? Range{} : LowerUniforms(reflection, bindings.uniformBytes);
    }
    if (!sameProgram ||
        !std::ranges::equal(shading.textures.In(frame_->textures), lastShading_.textures.In(frame_->textures))) {
        bindings.textures = {std::uint32_t(work_.textures.size()), shading.textures.count};
        for (std::size_t i = 0; const frame::TextureBinding& binding : shading.textures.In(frame_->textures))
            work_.textures.push_back(LowerTexture(binding, reflection.samplers[i++].shape));
    }
    if (!sameProgram || shading.storage != lastShading_.storage) {
        bindings.storage = {std::uint32_t(work_.storage.size()), std::uint32_t(reflection.storage.size())};
        for (const frame::StorageBinding& binding : shading.storage.In(frame_->storage)) {
            work_.storage.push_back(binding.image ? StorageUse{{}, &objects_[binding.image], binding.level}
                                                  : StorageUse{OnGpu(binding.buffer, traits_.storageAlignment)});
        }
        if (reflection.storage.size() > shading.storage.count) work_.storage.push_back(objects_.Loops().Flag());
    }
    lastShading_ = shading;
    return bindings;
}

// ---- Sprites

template <class TextureOf>
void Lowering::AddSprites(DrawCall call, std::span<const frame::SpriteQuad> quads,
                          const frame::SpriteTransform& transform, TextureOf textureOf) {
    const shader::Program& program = *call.bindings.program->desc.program;
    // A clamp or a tint that changes nothing still costs a CPU emulator a fifth of its time.
    if (const std::uint32_t asked = call.bindings.program->desc.variant;
        program.stock == shader::StockEffect::Sprite &&
        (asked == 0 || (asked == shader::kSpriteClampToSource && CopiesTexels(quads, transform)))) {
        const auto isTinted = [](const frame::SpriteQuad& quad) { return quad.color != Color::White; };
        call.bindings.program = &objects_.SpriteProgram(std::ranges::any_of(quads, isTinted));
    }
    const auto& samplers = program.reflection.samplers;
    const auto spriteSampler = std::size_t(std::ranges::find(samplers, 0, &shader::Sampler::slot) - samplers.begin());
    std::array<TextureUse, kMaxTextures + 1> textures;
    std::ranges::copy(call.bindings.textures.In(work_.textures), textures.begin());

    // Only the last attribute is ever unused, and fetching it would cost a CPU emulator dearly.
    const std::uint32_t variant = call.bindings.program->desc.variant;
    const bool bounded = variant >= program.inputsOfVariant.size() ||
                         (program.inputsOfVariant[variant] >> frame::kSpriteAttributes.back().location & 1) != 0;
    call.attributes = std::span(frame::kSpriteAttributes).first(frame::kSpriteAttributes.size() - (bounded ? 0 : 1));
    call.indices = objects_.SpriteIndices();

    constexpr std::uint32_t kIndicesPerQuad = frame::kSpriteIndices.size();
    while (!quads.empty()) {
        const auto run = quads.first(std::min<std::size_t>(quads.size(), kSpritesPerRun));
        quads = quads.subspan(run.size());
        const Slice slice = transients_.Allocate(run.size() * 4 * sizeof(frame::SpriteVertex), kVertexAlignment);
        auto* vertices = reinterpret_cast<frame::SpriteVertex*>(TransientPool::MemoryOf(slice));
        call.streams = {std::uint32_t(work_.streams.size()), 1};
        work_.streams.push_back({slice, sizeof(frame::SpriteVertex)});

        for (std::uint32_t done = 0; done < run.size();) {
            const auto count = std::uint32_t(frame::SameTextureRun(run.subspan(done)));
            textures[spriteSampler] = textureOf(run[done].texture);
            const frame::TextureDesc& desc = textures[spriteSampler].texture->desc;
            frame::LowerSprites(run.subspan(done, count), transform, call.state->viewport,
                                Vector2(desc.width, desc.height), vertices + 4 * done);
            call.bindings.textures = Intern<TextureUse>(work_.textures, {textures.data(), samplers.size()});
            call.elements = {kIndicesPerQuad * done, kIndicesPerQuad * count};
            work_.draws.push_back(call);
            done += count;
        }
    }
}

// ---- Meshes

template <class RecordOf>
Slice Lowering::Gather(const frame::VertexStream& stream, std::size_t count, RecordOf recordOf) {
    std::vector<std::byte> scratch;
    const std::span<const std::byte> records = OnCpu(stream.records, scratch);
    const Slice slice = transients_.Allocate(count * stream.stride, kVertexAlignment);
    std::byte* out = TransientPool::MemoryOf(slice);
    for (std::size_t i = 0; i < count; ++i, out += stream.stride) {
        const std::int64_t record = recordOf(i);
        const std::size_t from =
            record < 0 ? records.size() : std::min(records.size(), std::size_t(record) * stream.stride);
        const std::size_t present = std::min<std::size_t>(stream.stride, records.size() - from);
        std::fill_n(std::copy_n(records.data() + from, present, out), stream.stride - present, std::byte{});
    }
    return slice;
}

bool Lowering::LowerIndices(DrawCall& call, const frame::MeshGeometry& mesh, std::span<Stream> streams) {
    IndexShadow* shadow = mesh.indices.buffer ? objects_[mesh.indices.buffer].shadow.get() : nullptr;
    // Where only the GPU knows the indices, its robust buffer access keeps them in bounds.
    const bool onlyOnGpu = mesh.indices.buffer && !shadow && (traits_.baseVertex || mesh.baseVertex == 0);
    if (call.arguments.buffer || onlyOnGpu) {
        call.indices = OnGpu(mesh.indices, sizeof(std::uint32_t));
        return false;
    }

    const std::uint32_t step = IndexBytes(mesh.indexSize), count = mesh.elements.count;
    const frame::BufferRange used{mesh.indices.buffer,
                                  {mesh.indices.bytes.first + mesh.elements.first * step, count * step}};
    std::vector<std::byte> scratch;
    const std::span<const std::byte> indices = OnCpu(used, scratch);
    const IndexBounds bounds = shadow ? shadow->Bounds(used.bytes, mesh.indexSize) : BoundsOf(indices, mesh.indexSize);
    const std::int64_t base = mesh.baseVertex;
    const auto vertexOf = [&](std::size_t i) { return base + IndexAt(indices, mesh.indexSize, i); };
    const auto sources = mesh.streams.In(frame_->streams);

    // Even robust drivers may return any vertex of the buffer for an index past its end.
    if (base + bounds.least < 0 || !HasVertex(call.attributes, sources, base + bounds.greatest)) {
        for (std::size_t i = 0; i < sources.size(); ++i)
            if (sources[i].frequency == 0) streams[i].records = Gather(sources[i], count, vertexOf);
        call.baseVertex = 0;
        call.elements.first = 0;
        return true;
    }

    const bool restarts = traits_.restartsStrips && step == 2 && bounds.greatest == 0xFFFF;
    if (restarts || (base != 0 && !traits_.baseVertex)) {
        call.indices = transients_.Allocate(count * sizeof(std::uint32_t), sizeof(std::uint32_t));
        auto* out = reinterpret_cast<std::uint32_t*>(TransientPool::MemoryOf(call.indices));
        for (std::size_t i = 0; i < count; ++i) out[i] = std::uint32_t(vertexOf(i));
        call.indexSize = IndexElementSize::ThirtyTwoBits;
        call.baseVertex = 0;
        call.elements.first = 0;
    } else if (mesh.indices.buffer) {
        call.indices = OnGpu(mesh.indices, step);
    } else {
        call.indices = OnGpu(used, sizeof(std::uint32_t));
        call.elements.first = 0;
    }
    return false;
}

void Lowering::AddMesh(DrawCall call, const frame::MeshGeometry& mesh) {
    call.attributes = mesh.attributes.In(frame_->attributes);
    call.type = mesh.type;
    call.indexSize = mesh.indexSize;
    call.baseVertex = mesh.baseVertex;
    call.elements = mesh.elements;
    call.instances = mesh.instances;
    call.pixelOffset = call.state->pixelOffset;
    if (mesh.arguments.bytes.count != 0) call.arguments = OnGpu(mesh.arguments, sizeof(std::uint32_t));
    else if (mesh.elements.count == 0 || mesh.instances == 0) return;

    const auto sources = mesh.streams.In(frame_->streams);
    streams_.resize(sources.size());
    const bool gathered = mesh.indices.bytes.count != 0 && LowerIndices(call, mesh, streams_);
    for (std::size_t i = 0; i < sources.size(); ++i) {
        const frame::VertexStream& source = sources[i];
        Stream& stream = streams_[i];
        stream.stride = source.stride;
        stream.frequency = source.frequency;
        if (source.frequency > traits_.maxInstanceFrequency) {
            // An indirect draw may use all the instances that the stream can feed.
            const std::size_t instances =
                call.arguments.buffer
                    ? std::size_t(source.records.bytes.count / std::max(source.stride, 1U)) * source.frequency
                    : mesh.instances;
            stream.records = Gather(source, instances,
                                    [&](std::size_t instance) { return std::int64_t(instance / source.frequency); });
            stream.frequency = 1;
        } else if (!gathered || source.frequency != 0) {
            stream.records = OnGpu(source.records, kVertexAlignment);
        }
    }
    call.streams = Intern<Stream>(work_.streams, streams_);
    work_.draws.push_back(call);
}

// ---- Commands

const WorkList& Lowering::LowerPass(const frame::Frame& frame, const frame::Pass& pass,
                                    std::vector<frame::QueryId>& occlusion) {
    Begin(&frame);
    for (const frame::Draw& draw : pass.draws.In(frame.draws)) {
        DrawCall call{.state = &frame.states[draw.state], .bindings = LowerShading(draw.shading)};
        if (const auto* mesh = std::get_if<frame::MeshGeometry>(&draw.geometry)) {
            AddMesh(call, *mesh);
            continue;
        }
        const auto& sprites = std::get<frame::SpriteGeometry>(draw.geometry);
        AddSprites(call, sprites.quads.In(frame.sprites), sprites.transform, [&](std::uint32_t texture) {
            return LowerTexture(sprites.textures.In(frame.textures)[texture], shader::SamplerShape::Flat);
        });
    }
    frame::QueryId counting;
    for (DrawCall& call : work_.draws) {
        if (call.state->occlusion && call.state->occlusion != counting) occlusion.push_back(call.state->occlusion);
        counting = call.state->occlusion;
        if (counting) work_.lastQuery = call.query = int(occlusion.size()) - 1;
    }
    return End();
}

const WorkList& Lowering::LowerDispatch(const frame::Frame& frame, const frame::Dispatch& dispatch) {
    Begin(&frame);
    work_.draws.push_back({.bindings = LowerShading(dispatch.shading)});
    return End();
}

const WorkList& Lowering::LowerOwnSprites(std::span<const frame::SpriteQuad> quads, const frame::RenderState& state,
                                          TextureUse texture) {
    Begin(nullptr);
    Program& program = objects_.SpriteProgram(false);
    for (const shader::Sampler& sampler : program.Reflection().samplers)
        work_.textures.push_back(objects_.Unbound(sampler.shape));
    const Bindings bindings{.program = &program, .textures = {0, std::uint32_t(work_.textures.size())}};
    AddSprites({.state = &state, .bindings = bindings}, quads, {}, [&](std::uint32_t) { return texture; });
    return End();
}

}  // namespace tessera::gpu
