#include "replay/frame_check.hpp"

#include <algorithm>
#include <climits>

#include "device/texture_access.hpp"

namespace tessera::replay {
namespace {

using namespace frame;

/// A few damaged bytes could otherwise ask for hours of drawing.
constexpr double kMaxWork = 1 << 26;

bool Within(const Range& range, std::uint64_t size) { return std::uint64_t{range.first} + range.count <= size; }

template <class T>
std::span<const T> Items(const Range& range, const std::vector<T>& array) {
    Expect(Within(range, array.size()), "a range leaves the frame");
    return range.In(array);
}

template <class T>
const T& Item(std::uint32_t index, const std::vector<T>& array) {
    return Items({index, 1}, array)[0];
}

bool IsUnset(const BufferRange& range) { return !range.buffer && range.bytes.count == 0; }

class FrameCheck {
public:
    FrameCheck(const Frame& frame, const device::Rules& rules, Catalog& catalog)
        : frame_(frame), rules_(rules), catalog_(catalog) {}

    void operator()(const Pass& pass) {
        CheckAttachments(pass);
        // Also keeps the work in proportion to the file.
        Expect(pass.draws.count == 0 || pass.draws.first >= nextDraw_, "two passes share draws");
        for (const Draw& draw : Items(pass.draws, frame_.draws)) {
            CheckState(Item(draw.state, frame_.states), pass);
            const ProgramDesc& program = CheckShading(draw.shading, false);
            std::visit([&](const auto& geometry) { CheckGeometry(geometry, draw.shading, program); }, draw.geometry);
        }
        if (pass.draws.count > 0) nextDraw_ = pass.draws.first + pass.draws.count;
        written_.clear();
    }

    void operator()(const TextureUpload& upload) const {
        const device::TextureState& texture = catalog_[upload.region];
        device::CheckWritable(texture);
        rules_.Require(texture.desc.format, FormatUsage::TransferDestination, "an upload");
        const std::size_t bytes =
            ByteSize(texture.desc.format, upload.region.width, upload.region.height) * upload.region.layers;
        Expect(Items(upload.data, frame_.data).size() == bytes, "an upload does not fill its region");
    }

    void operator()(const BufferUpload& upload) const {
        Expect(!Items(upload.data, frame_.data).empty() &&
                   Within({upload.offset, upload.data.count}, catalog_[upload.buffer].bytes),
               "an upload leaves its buffer");
    }

    void operator()(const TextureCopy& copy) const {
        const TextureRegion &from = copy.source, &to = copy.destination;
        const SurfaceFormat format = catalog_[from].desc.format;
        device::CheckWritable(catalog_[to]);
        Expect(from.texture != to.texture && format == catalog_[to].desc.format && Describe(format).blockSide == 1 &&
                   from.width == to.width && from.height == to.height && from.layers == 1 && to.layers == 1,
               "the two sides of a copy do not match");
        for (const FormatUsage usage : {FormatUsage::TransferSource, FormatUsage::TransferDestination})
            rules_.Require(format, usage, "a copy");
    }

    void operator()(const GenerateMips& mips) const {
        const TextureDesc& desc = catalog_[mips.texture].desc;
        Expect(desc.levels > 1, "a texture has no mips to generate");
        rules_.RequireMipGeneration(desc.format, "generating mips");
    }

    void operator()(const Dispatch& dispatch) {
        Expect(std::ranges::min(dispatch.groups) > 0, "a dispatch has no groups");
        rules_.CheckDispatch(dispatch.groups);
        AddWork(double(dispatch.groups[0]) * dispatch.groups[1] * dispatch.groups[2]);
        for (const StorageBinding& binding : Items(dispatch.shading.storage, frame_.storage))
            if (binding.image) written_.push_back(binding.image);
        CheckShading(dispatch.shading, true);
        written_.clear();
    }

    void operator()(const Timestamp& timestamp) const { catalog_.UseQuery(timestamp.query, true); }

private:
    void AddWork(double amount) {
        work_ += amount;
        if (work_ > kMaxWork)
            Fail<LoadError>("a frame has more than {} primitives and work groups, the limit for a replay", kMaxWork);
    }

    void CheckAttachments(const Pass& pass) {
        Expect(pass.colorCount >= 1 && pass.colorCount <= kMaxRenderTargets, "a pass has the wrong number of targets");
        rules_.RequireAtMost(Limit::MaxRenderTargets, pass.colorCount, "a pass");
        const TextureDesc& first = catalog_[pass.colors[0].texture].desc;
        const auto attach = [&](TextureId id, int layer, bool isDepth) {
            const TextureDesc& desc = catalog_[id].desc;
            Expect(
                desc.renderTarget && (desc.depth != DepthFormat::None) == isDepth && layer >= 0 && layer < desc.layers,
                "a pass draws to what is no target");
            Expect(desc.width == first.width && desc.height == first.height && desc.samples == first.samples,
                   "a pass's targets differ in size");
            written_.push_back(id);
        };
        for (int i = 0; i < pass.colorCount; ++i) {
            const ColorAttachment& color = pass.colors[i];
            attach(color.texture, color.layer, false);
            Expect(!color.resolve || first.samples > 1, "a pass resolves a target that has one sample");
            for (int earlier = 0; earlier < i; ++earlier)
                Expect(pass.colors[earlier].texture != color.texture || pass.colors[earlier].layer != color.layer,
                       "a target is bound twice");
        }
        if (pass.depth.texture) attach(pass.depth.texture, 0, true);
        Expect(pass.clearDepth >= 0 && pass.clearDepth <= 1 && unsigned(pass.clearStencil) <= 0xFF,
               "a pass clears depth or stencil to an impossible value");
    }

    void CheckState(const RenderState& state, const Pass& pass) const {
        rules_.Check(state.blend);
        device::Rules::Check(state.depthStencil);
        std::ignore = rules_.Check(state.rasterizer);
        for (int i = 0; i < pass.colorCount; ++i)
            rules_.CheckOutput(state, catalog_[pass.colors[i].texture].desc.format);
        if (state.occlusion) catalog_.UseQuery(state.occlusion, false);

        const DepthStencilState& tests = state.depthStencil;
        const DepthFormat depth = pass.depth.texture ? catalog_[pass.depth.texture].desc.depth : DepthFormat::None;
        Expect((!tests.depthEnable || depth != DepthFormat::None) &&
                   (!tests.stencilEnable || depth == DepthFormat::Depth24Stencil8) &&
                   (tests.depthEnable || !tests.depthWriteEnable),
               "a draw tests depth or stencil that its pass lacks");
        Expect(unsigned(tests.referenceStencil | tests.stencilMask | tests.stencilWriteMask) <= 0xFF,
               "a stencil value is out of range");
        Expect(state.pixelOffset == 0 || state.pixelOffset == 0.5F, "a draw's pixel offset is impossible");

        const Viewport& viewport = state.viewport;
        const TextureDesc& target = catalog_[pass.colors[0].texture].desc;
        Expect(viewport.minDepth >= 0 && viewport.minDepth <= viewport.maxDepth && viewport.maxDepth <= 1,
               "a viewport's depths are out of range");
        rules_.RequireAtMost(Limit::MaxTextureDimension, std::max(viewport.width, viewport.height), "a viewport");
        const Rect drawable = Intersect(viewport.Bounds(), {0, 0, target.width, target.height});
        Expect(!state.clip.IsEmpty() && Intersect(state.clip, drawable) == state.clip,
               "a draw's clip rectangle leaves its viewport or its target");
    }

    void CheckTexture(const TextureBinding& binding, const shader::Sampler& sampler) const {
        const SamplerState& state = Item(binding.sampler, frame_.samplers);
        rules_.Check(state);
        Expect(state.comparison.has_value() == (sampler.shape == shader::SamplerShape::FlatShadow),
               "a sampler's comparison does not suit its shader");
        if (!binding.texture) return;
        const TextureDesc& desc = catalog_[binding.texture].desc;
        Expect(std::ranges::find(written_, binding.texture) == written_.end(),
               "a texture is sampled while it is written");
        Expect(desc.sampled && device::Fits(sampler.shape, desc), "a sampler cannot read its texture");
        rules_.CheckSampling(sampler, state, desc);
    }

    void CheckStorage(const StorageBinding& binding, const shader::StorageResource& wanted) const {
        if (wanted.imageFormat) {
            const TextureDesc& desc = catalog_[binding.image].desc;
            Expect(desc.storage && desc.format == *wanted.imageFormat && binding.level >= 0 &&
                       binding.level < desc.levels && IsUnset(binding.buffer),
                   "a storage image does not suit its shader");
        } else {
            const BufferDesc& desc = catalog_[binding.buffer.buffer];
            Expect(desc.kind == BufferKind::Storage && binding.buffer.bytes == Range{0, desc.bytes} && !binding.image,
                   "a storage buffer does not suit its shader");
        }
    }

    const ProgramDesc& CheckShading(const Shading& shading, bool isCompute) const {
        const ProgramDesc& program = catalog_[shading.program];
        const shader::Reflection& reflection = program.program->reflection;
        const auto textures = Items(shading.textures, frame_.textures);
        const auto storage = Items(shading.storage, frame_.storage);
        Expect(program.program->compute.empty() != isCompute, "a draw has a compute program, or a dispatch has none");
        Expect(Items(shading.uniforms, frame_.data).size() == reflection.uniformBytes &&
                   shading.uniforms.first % 16 == 0 && textures.size() == reflection.samplers.size() &&
                   storage.size() == reflection.storage.size(),
               "a program is not given what it reads");
        for (std::size_t i = 0; i < textures.size(); ++i) CheckTexture(textures[i], reflection.samplers[i]);
        for (std::size_t i = 0; i < storage.size(); ++i) CheckStorage(storage[i], reflection.storage[i]);
        return program;
    }

    void CheckGeometry(const SpriteGeometry& sprites, const Shading& shading, const ProgramDesc& program) {
        const shader::Program& code = *program.program;
        const bool isStock = code.stock == shader::StockEffect::Sprite;
        Expect(isStock || code.vertex == shader::StockProgram(shader::StockEffect::Sprite)->vertex,
               "sprites are drawn with a program that is not for them");
        const auto textures = Items(sprites.textures, frame_.textures);
        const auto quads = Items(sprites.quads, frame_.sprites);
        AddWork(double(quads.size() + textures.size()));
        Expect(!quads.empty() &&
                   std::ranges::all_of(quads, [&](const SpriteQuad& quad) { return quad.texture < textures.size(); }),
               "a sprite has no texture");

        const auto& samplers = code.reflection.samplers;
        const auto slot0 = std::ranges::find(samplers, 0, &shader::Sampler::slot);
        const bool hasPalette = isStock && (program.variant & shader::kSpritePalette) != 0;
        for (const TextureBinding& binding : textures) {
            const TextureDesc& desc = catalog_[binding.texture].desc;
            CheckTexture(binding, slot0 == samplers.end() ? shader::Sampler{} : *slot0);
            Expect(desc.shape == TextureShape::Flat, "a sprite's texture is not flat");
            Expect(!isStock || hasPalette == (desc.format == SurfaceFormat::Indexed8),
                   "a sprite's texture does not suit its palette");
        }
        if (!hasPalette) return;
        const auto slot1 = std::ranges::find(samplers, 1, &shader::Sampler::slot) - samplers.begin();
        const TextureDesc& palette = catalog_[shading.textures.In(frame_.textures)[slot1].texture].desc;
        Expect(palette.format == SurfaceFormat::Color && palette.depth == DepthFormat::None && palette.width == 256 &&
                   palette.height == 1,
               "a palette is malformed");
    }

    /// Storage buffers stand in for any kind.
    void CheckBytes(const BufferRange& range, BufferKind kind, std::uint32_t alignment) const {
        const BufferDesc* buffer = range.buffer ? &catalog_[range.buffer] : nullptr;
        Expect(!buffer || buffer->kind == kind || buffer->kind == BufferKind::Storage,
               "a draw reads the wrong kind of buffer");
        Expect(range.bytes.count > 0 && range.bytes.first % alignment == 0 &&
                   Within(range.bytes, buffer ? buffer->bytes : frame_.data.size()),
               "a draw reads outside its buffer");
    }

    void CheckInputs(const MeshGeometry& mesh, const ProgramDesc& program) const {
        const auto streams = Items(mesh.streams, frame_.streams);
        const auto attributes = Items(mesh.attributes, frame_.attributes);
        rules_.RequireAtMost(Limit::MaxVertexStreams, std::ssize(streams), "a draw");
        rules_.RequireAtMost(Limit::MaxVertexAttributes, std::ssize(attributes), "a draw");
        for (const VertexStream& stream : streams) {
            CheckBytes(stream.records, BufferKind::Vertex, 4);
            Expect(stream.stride > 0 && stream.stride % 4 == 0 && stream.stride <= stream.records.bytes.count &&
                       stream.frequency <= INT_MAX,
                   "a vertex stream is malformed");
            rules_.RequireAtMost(Limit::MaxVertexStride, stream.stride, "a draw");
            if (stream.frequency > 0) rules_.Require(Feature::InstancedDrawing, "an instance frequency");
        }

        const shader::Program& code = *program.program;
        const unsigned read =
            program.variant < code.inputsOfVariant.size() ? code.inputsOfVariant[program.variant] : ~0U;
        auto attribute = attributes.begin();
        for (const shader::VertexInput& input : code.reflection.inputs) {
            if ((read >> input.location & 1) == 0) continue;
            Expect(
                attribute != attributes.end() && attribute->location == input.location &&
                    attribute->stream < streams.size() && attribute->offset % 4 == 0 &&
                    std::uint32_t(attribute->offset + ByteSize(attribute->format)) <= streams[attribute->stream].stride,
                "a vertex input has no attribute");
            ++attribute;
        }
        Expect(!streams.empty() && attribute == attributes.end(), "a draw's attributes do not suit its program");
    }

    void CheckGeometry(const MeshGeometry& mesh, const Shading& /*shading*/, const ProgramDesc& program) {
        rules_.Require(Feature::ThreeDimensionalPipeline, "a mesh");
        CheckInputs(mesh, program);
        const bool indexed = !IsUnset(mesh.indices);
        const std::uint32_t indexBytes = mesh.indexSize == IndexElementSize::SixteenBits ? 2 : 4;
        if (indexed) CheckBytes(mesh.indices, BufferKind::Index, indexBytes);
        if (indexed) rules_.RequireAtMost(Limit::MaxIndexBits, indexBytes * 8, "a draw");

        if (!IsUnset(mesh.arguments)) {
            rules_.Require(Feature::IndirectDrawing, "a draw");
            CheckBytes(mesh.arguments, BufferKind::Storage, 4);
            Expect(mesh.arguments.buffer &&
                       mesh.arguments.bytes.count == (indexed ? sizeof(DrawIndexedArguments) : sizeof(DrawArguments)),
                   "a draw's arguments are malformed");
            return;
        }

        const std::int64_t first = VertexCount(mesh.type, 1), step = VertexCount(mesh.type, 2) - first;
        Expect(mesh.elements.count >= first && (mesh.elements.count - first) % step == 0 && mesh.instances >= 1 &&
                   mesh.instances <= INT_MAX,
               "a draw has no whole number of primitives");
        const std::int64_t primitives = (mesh.elements.count - first) / step + 1;
        rules_.RequireAtMost(Limit::MaxPrimitivesPerDraw, primitives, "a draw");
        AddWork(double(primitives) * mesh.instances);
        if (mesh.instances > 1) rules_.Require(Feature::InstancedDrawing, "a draw");
        Expect(indexed ? Within(mesh.elements, mesh.indices.bytes.count / indexBytes) : mesh.baseVertex == 0,
               "a draw reads past its indices");
        for (const VertexStream& stream : mesh.streams.In(frame_.streams)) {
            const std::uint32_t records = stream.records.bytes.count / stream.stride;
            Expect(stream.frequency > 0 ? (mesh.instances - 1) / stream.frequency < records
                   : indexed            ? mesh.baseVertex < std::int64_t{records}
                                        : Within(mesh.elements, records),
                   "a draw reads past its vertices");
        }
    }

    const Frame& frame_;
    const device::Rules& rules_;
    Catalog& catalog_;
    /// By the command that is being checked.
    std::vector<TextureId> written_;
    std::uint32_t nextDraw_ = 0;
    double work_ = 0;
};

}  // namespace

void CheckFrame(const Frame& frame, const device::Rules& rules, Catalog& catalog) {
    // A renderer may translate these whether or not a draw names them.
    for (const SamplerState& sampler : frame.samplers) rules.Check(sampler);
    FrameCheck check(frame, rules, catalog);
    for (const Command& command : frame.commands) std::visit(check, command);
}

}  // namespace tessera::replay
