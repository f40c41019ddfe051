#include <climits>
#include <cstring>
#include <limits>

#include "device/pipeline.hpp"
#include "device/vertex_layout.hpp"

namespace tessera::device {
namespace {

constexpr std::size_t kMaxUserBytes = std::size_t{1} << 30;

template <class Index>
std::pair<std::uint32_t, std::uint32_t> IndexBounds(std::span<const std::byte> bytes) {
    Index least = std::numeric_limits<Index>::max(), greatest = 0;
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Index)) {
        Index index = 0;
        std::memcpy(&index, &bytes[at], sizeof index);
        least = std::min(least, index);
        greatest = std::max(greatest, index);
    }
    return {least, greatest};
}

int ElementCount(std::string_view call, PrimitiveType type, int primitiveCount) {
    if (primitiveCount < 1) Fail<ArgumentError>("{} needs at least 1 primitive, not {}", call, primitiveCount);
    return VertexCount(type, primitiveCount);
}

/// How many primitives there are in exactly `elements` vertices or indices.
int WholePrimitives(std::string_view call, PrimitiveType type, std::int64_t elements) {
    const int first = VertexCount(type, 1), step = VertexCount(type, 2) - first;
    if (elements < first || elements > INT_MAX || (elements - first) % step != 0)
        Fail<ArgumentError>("{} was given {} vertices or indices, which do not make whole primitives", call, elements);
    return int((elements - first) / step) + 1;
}

// Apart from its check, which then keeps its numbers in registers.
[[noreturn, gnu::cold]] void FailRange(std::string_view call, std::string_view things, std::int64_t first,
                                       std::int64_t count, std::int64_t available) {
    Fail<ArgumentError>("{} reads {} {} from number {} on, but there are {}", call, count, things, first, available);
}

void CheckRange(std::string_view call, std::string_view things, std::int64_t first, std::int64_t count,
                std::int64_t available) {
    if (first < 0 || first + count > available) FailRange(call, things, first, count, available);
}

}  // namespace

// ---- Binding

void Pipeline::CheckStream(const VertexBuffer& buffer, int vertexOffset, int frequency) const {
    const Resource& resource = Live(buffer, core_);
    if (vertexOffset < 0 || vertexOffset >= buffer.VertexCount())
        Fail<ArgumentError>("the {} has {} vertices, so its offset cannot be {}", resource.Label(),
                            buffer.VertexCount(), vertexOffset);
    if (frequency < 0) Fail<ArgumentError>("an instance frequency cannot be {}", frequency);
    if (frequency > 0) (void)rules_.Stubs(Feature::InstancedDrawing, "an instance frequency");
}

void Pipeline::SetStream(const VertexBuffer& buffer, int vertexOffset) {
    if (streams_.size() != 1) return SetStreams(std::array{VertexBufferBinding{buffer, vertexOffset}});
    CheckStream(buffer, vertexOffset, 0);
    VertexBufferBinding& stream = streams_[0];
    stale_ |= stream.buffer.Declaration() == buffer.Declaration() ? kStreams : kStreams | kBufferLayout;
    stream.vertexOffset = vertexOffset;
    stream.instanceFrequency = 0;
    stream.buffer = buffer;
}

void Pipeline::SetStreams(std::span<const VertexBufferBinding> streams) {
    if (streams.size() > frame::kMaxVertexStreams)
        Fail<ArgumentError>("there can be {} vertex streams, not {}", frame::kMaxVertexStreams, streams.size());
    for (const auto& [buffer, offset, frequency] : streams) CheckStream(buffer, offset, frequency);
    if (streams.size() > 1 && !rules_.Stubs(Feature::MultiStreamVertexInput, "SetVertexBuffers"))
        rules_.RequireAtMost(Limit::MaxVertexStreams, std::ssize(streams), "SetVertexBuffers");
    stale_ |= kStreams | kBufferLayout;
    streams_.assign(streams.begin(), streams.end());
}

void Pipeline::SetIndices(const IndexBuffer* indices) {
    if (!indices) return indices_.reset();
    Live(*indices, core_);
    indices_ = *indices;
}

// ---- Translating

frame::Range Pipeline::TranslateLayout(std::span<const VertexDeclaration* const> declarations) {
    std::vector<frame::VertexAttribute>& attributes = recorder_.frame.attributes;
    const std::size_t first = attributes.size();
    AppendAttributes(*graphics_.program, graphics_.variant, declarations, attributes);
    rules_.RequireAtMost(Limit::MaxVertexAttributes, std::int64_t(attributes.size() - first), "the effect");
    return Recorder::InternTail(attributes, first);
}

void Pipeline::TranslateStreams(int firstInstance) {
    std::vector<frame::VertexStream>& streams = recorder_.frame.streams;
    const std::size_t first = streams.size();
    for (const auto& [buffer, offset, frequency] : streams_) {
        auto& state = Live<BufferState>(buffer);
        recorder_.Use(state);
        const auto stride = std::uint32_t(buffer.Declaration().Stride());
        const std::uint32_t start = (offset + (frequency > 0 ? firstInstance : 0)) * stride;
        // In place, since a copy of fields that were just written one by one would stall.
        frame::VertexStream& stream = streams.emplace_back();
        stream.records.buffer = state.id;
        stream.records.bytes = {start, std::uint32_t(buffer.SizeInBytes()) - start};
        stream.stride = stride;
        stream.frequency = frequency;
    }
    streamRange_.Set(Recorder::InternTail(streams, first));
    streamFirstInstance_ = firstInstance;
}

// ---- Drawing

void Pipeline::CheckRanges(const BufferDraw& call, int elements) const {
    if (call.instanceCount < 1)
        Fail<ArgumentError>("{} needs at least 1 instance, not {}", call.call, call.instanceCount);
    if (call.firstInstance < 0) Fail<ArgumentError>("{} cannot start at instance {}", call.call, call.firstInstance);
    if (call.indexed) CheckRange(call.call, "indices", call.start, elements, indices_->IndexCount());
    for (const auto& [buffer, offset, frequency] : streams_) {
        Live(buffer);
        const int records = buffer.VertexCount() - offset;
        if (frequency > 0)
            CheckRange(call.call, "instance records", call.firstInstance, 1 + (call.instanceCount - 1) / frequency,
                       records);
        else if (call.indexed) CheckRange(call.call, "vertices or more", std::max(0, call.baseVertex), 1, records);
        else CheckRange(call.call, "vertices", call.start, elements, records);
    }
    if (call.start < 0) Fail<ArgumentError>("{} cannot start at vertex {}", call.call, call.start);
}

void Pipeline::Draw(const BufferDraw& call) {
    const bool stub = rules_.Stubs(Feature::ThreeDimensionalPipeline, call.call);
    const int elements = ElementCount(call.call, call.type, call.arguments ? 1 : call.primitiveCount);
    DrawProgram(call.call);
    if (streams_.empty()) Fail<InvalidOperationError>("{} needs a vertex buffer", call.call);
    if (call.indexed && !indices_) Fail<InvalidOperationError>("{} needs an index buffer", call.call);

    BufferState* indices = call.indexed ? &Live<BufferState>(*indices_) : nullptr;
    BufferState* arguments = call.arguments ? &Live<BufferState>(*call.arguments, core_) : nullptr;
    const std::uint32_t argumentBytes = indices ? sizeof(DrawIndexedArguments) : sizeof(DrawArguments);
    if (arguments) {
        if (call.argumentOffset % 4 != 0) Fail<ArgumentError>("{} needs an offset that is a multiple of 4", call.call);
        CheckRange(call.call, "bytes", call.argumentOffset, argumentBytes, arguments->desc.bytes);
    } else {
        CheckRanges(call, elements);
    }
    if (stub) return rules_.Warn(call.call);
    if (call.arguments) rules_.Require(Feature::IndirectDrawing, call.call);
    if (call.instanceCount > 1) rules_.Require(Feature::InstancedDrawing, call.call);
    rules_.RequireAtMost(Limit::MaxPrimitivesPerDraw, call.primitiveCount, call.call);

    Prepare(false);
    if (stale_ & kBufferLayout) {
        std::array<const VertexDeclaration*, frame::kMaxVertexStreams> declarations{};
        std::ranges::transform(streams_, declarations.begin(),
                               [](auto& stream) { return &stream.buffer.Declaration(); });
        bufferLayout_ = TranslateLayout({declarations.data(), streams_.size()});
    }
    if ((stale_ & kStreams) != 0 || streamFirstInstance_ != call.firstInstance) TranslateStreams(call.firstInstance);
    stale_ &= ~(kBufferLayout | kStreams);
    Commit<frame::MeshGeometry>([&](frame::MeshGeometry& mesh) {
        mesh.type = call.type;
        mesh.attributes = bufferLayout_;
        mesh.streams = streamRange_.Get();
        if (indices) {
            recorder_.Use(*indices);
            mesh.indexSize = indices_->ElementSize();
            mesh.indices = {indices->id, {0, std::uint32_t(indices_->SizeInBytes())}};
        }
        if (arguments) {
            recorder_.Use(*arguments);
            mesh.arguments = {arguments->id, {std::uint32_t(call.argumentOffset), argumentBytes}};
        } else {
            mesh.baseVertex = call.baseVertex;
            mesh.elements = {std::uint32_t(call.start), std::uint32_t(elements)};
            mesh.instances = call.instanceCount;
        }
    });
}

void Pipeline::Draw(const UserDraw& call) {
    const bool stub = rules_.Stubs(Feature::ThreeDimensionalPipeline, call.call);
    const std::size_t stride = call.declaration.Stride();
    if (call.vertices.size() % stride != 0)
        Fail<ArgumentError>("{} was given {} bytes of vertices, with a stride of {}", call.call, call.vertices.size(),
                            stride);
    const std::size_t indexBytes = call.indices ? call.indices->elementSize : 0;
    if (call.indices && indexBytes != 2 && indexBytes != 4)
        Fail<ArgumentError>("an index has 2 or 4 bytes, not {}", indexBytes);

    const auto vertexCount = std::int64_t(call.vertices.size() / stride);
    const std::int64_t available = call.indices ? std::int64_t(call.indices->Count()) : vertexCount;
    const int first = call.indices ? call.indexOffset : call.vertexOffset;
    const int primitives =
        call.primitiveCount ? *call.primitiveCount : WholePrimitives(call.call, call.type, available - first);
    const int elements = ElementCount(call.call, call.type, primitives);
    CheckRange(call.call, call.indices ? "indices" : "vertices", first, elements, available);
    CheckRange(call.call, "vertices or more", call.vertexOffset, 1, vertexCount);
    DrawProgram(call.call);
    if (stub) return rules_.Warn(call.call);

    // Only the vertices that the indices reach are copied, so many small draws from one large array stay cheap.
    std::span<const std::byte> indices;
    std::int64_t lowest = 0, usedVertices = elements;
    if (call.indices) {
        indices = call.indices->bytes.subspan(first * indexBytes, elements * indexBytes);
        const auto [least, greatest] =
            indexBytes == 2 ? IndexBounds<std::uint16_t>(indices) : IndexBounds<std::uint32_t>(indices);
        const std::int64_t reachable = vertexCount - call.vertexOffset;
        lowest = std::min<std::int64_t>({least, reachable - 1, INT_MAX});
        usedVertices = std::min<std::int64_t>(greatest + std::int64_t{1}, reachable) - lowest;
        rules_.RequireAtMost(Limit::MaxIndexBits, std::int64_t(indexBytes * 8), call.call);
    }
    const auto vertices = call.vertices.subspan((call.vertexOffset + lowest) * stride, usedVertices * stride);
    rules_.RequireAtMost(Limit::MaxPrimitivesPerDraw, primitives, call.call);
    if (vertices.size() + indices.size() > kMaxUserBytes)
        Fail<ArgumentError>("{} takes at most {} bytes at a time", call.call, kMaxUserBytes);

    Prepare(false);
    DrawFromMemory(call.declaration, vertices, indices,
                   {.type = call.type,
                    .indexSize = indexBytes == 4 ? IndexElementSize::ThirtyTwoBits : IndexElementSize::SixteenBits,
                    .baseVertex = -std::int32_t(lowest),
                    .elements = {0, std::uint32_t(elements)}});
}

void Pipeline::DrawFromMemory(const VertexDeclaration& declaration, std::span<const std::byte> vertices,
                              std::span<const std::byte> indices, frame::MeshGeometry mesh) {
    if ((stale_ & kUserLayout) != 0 || userDeclaration_ != declaration) {
        rules_.Check(declaration);
        userLayout_ = TranslateLayout(std::array{&declaration});
        userDeclaration_ = declaration;
        stale_ &= ~kUserLayout;
    }
    std::vector<frame::VertexStream>& streams = recorder_.frame.streams;
    mesh.attributes = userLayout_;
    mesh.streams = {std::uint32_t(streams.size()), 1};
    streams.push_back({{{}, recorder_.AppendData(vertices)}, std::uint32_t(declaration.Stride())});
    if (!indices.empty()) mesh.indices.bytes = recorder_.AppendData(indices);
    Commit<frame::MeshGeometry>([&](frame::MeshGeometry& geometry) { geometry = mesh; });
}

}  // namespace tessera::device
