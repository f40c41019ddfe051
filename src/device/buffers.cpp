#include "tessera/buffers.hpp"

#include <climits>

#include "device/core.hpp"

namespace tessera {
namespace {

using device::BufferState;
using frame::BufferKind;

struct BufferPlan {
    std::string_view kind;
    BufferKind use;
    std::int64_t count;
    std::size_t recordSize;
    BufferUsage usage = BufferUsage::None;
    bool dynamic = false;
    const VertexDeclaration* declaration = nullptr;
};

void CheckIndexSize(const device::Rules& rules, std::size_t bytes) {
    if (bytes != 2 && bytes != 4) Fail<ArgumentError>("an index has 2 or 4 bytes, not {}", bytes);
    if (rules.Has(Feature::ThreeDimensionalPipeline))
        rules.RequireAtMost(Limit::MaxIndexBits, std::int64_t(bytes * 8), "IndexBuffer");
}

int BytesOf(IndexElementSize size) {
    device::CheckEnum(size, IndexElementSize::ThirtyTwoBits, "IndexElementSize");
    return size == IndexElementSize::SixteenBits ? 2 : 4;
}

std::int64_t RecordsIn(std::size_t bytes, std::size_t recordSize) {
    if (recordSize == 0 || bytes % recordSize != 0)
        Fail<ArgumentError>("{} bytes are not whole records of {} bytes", bytes, recordSize);
    return std::int64_t(bytes / recordSize);
}

std::shared_ptr<BufferState> NewBuffer(GraphicsDevice& device, const BufferPlan& plan) {
    device::Core& core = device::Access::CoreOf(device);
    device::Rules& rules = core.rules;
    // Indirect draws need somewhere to keep their arguments, even where nothing can compute them.
    const bool forCompute = plan.use == BufferKind::Storage && !rules.Has(Feature::IndirectDrawing);
    const bool stub = rules.Stubs(forCompute ? Feature::ComputeShaders : Feature::ThreeDimensionalPipeline, plan.kind);
    device::CheckEnum(plan.usage, BufferUsage::WriteOnly, "BufferUsage");
    if (plan.use == BufferKind::Index) CheckIndexSize(rules, plan.recordSize);
    if (plan.count < 1 || plan.count > std::int64_t(INT_MAX / plan.recordSize))
        Fail<ArgumentError>("a {} holds 1 to {} records of {} bytes, not {}", plan.kind, INT_MAX / plan.recordSize,
                            plan.recordSize, plan.count);
    const auto bytes = std::uint32_t(plan.count * plan.recordSize);
    if (plan.use == BufferKind::Storage) RecordsIn(bytes, 4);
    if (!stub) rules.RequireAtMost(Limit::MaxBufferBytes, bytes, plan.kind);
    if (!stub && plan.declaration) rules.Check(*plan.declaration);

    auto buffer = core.Make<BufferState>(plan.kind);
    buffer->desc = {plan.use, bytes, plan.dynamic};
    buffer->writeOnly = plan.usage == BufferUsage::WriteOnly;
    if (stub) rules.Warn(plan.kind);
    else buffer->id = core.recorder.CreateBuffer(buffer->desc);
    return buffer;
}

/// Another handle's share of a storage buffer, which holds at least one record.
std::shared_ptr<device::Resource> ViewOf(const StorageBuffer& storage, std::size_t recordSize) {
    const device::Resource& buffer = device::Live(storage);
    if (storage.SizeInBytes() < recordSize)
        Fail<ArgumentError>("the {} is smaller than one record of {} bytes", buffer.Label(), recordSize);
    return device::Access::Share(storage);
}

/// The offset in bytes of records that must lie inside the buffer.
std::uint32_t OffsetOf(const BufferState& buffer, int recordSize, int count, int start, std::size_t bytes) {
    const std::int64_t records = RecordsIn(bytes, recordSize);
    if (start < 0 || start + records > count)
        Fail<ArgumentError>("{} records from number {} on are not all among the {} of the {}", records, start, count,
                            buffer.Label());
    return std::uint32_t(start) * recordSize;
}

}  // namespace

Buffer::Buffer(std::shared_ptr<device::Resource> buffer, int recordSize)
    : GraphicsResource(std::move(buffer)),
      recordSize_(recordSize),
      count_(int(device::Held<BufferState>(*this).desc.bytes / recordSize)) {}

BufferUsage Buffer::Usage() const {
    return device::Held<BufferState>(*this).writeOnly ? BufferUsage::WriteOnly : BufferUsage::None;
}

void Buffer::SetData(DataSource data, int start, SetDataOptions options) {
    auto& buffer = device::Live<BufferState>(*this);
    device::CheckEnum(options, SetDataOptions::NoOverwrite, "SetDataOptions");
    const std::uint32_t offset = OffsetOf(buffer, recordSize_, count_, start, data.bytes.size());
    if (buffer.desc.kind == BufferKind::Index && data.elementSize != 1 && data.elementSize != std::size_t(recordSize_))
        Fail<ArgumentError>("the {} has indices of {} bytes, not {}", buffer.Label(), recordSize_, data.elementSize);
    device::Rules& rules = buffer.core->rules;
    if (!buffer.id && rules.Stubs(Feature::ThreeDimensionalPipeline, "Buffer::SetData"))
        return rules.Warn("Buffer::SetData");
    if (!data.bytes.empty()) buffer.core->recorder.Upload(buffer, offset, data.bytes, options);
}

void Buffer::GetData(DataDestination data, int start) const {
    const auto& buffer = device::Live<BufferState>(*this);
    if (buffer.writeOnly) Fail<NotSupportedError>("the {} is BufferUsage::WriteOnly", buffer.Label());
    const std::uint32_t offset = OffsetOf(buffer, recordSize_, count_, start, data.bytes.size());
    device::Rules& rules = buffer.core->rules;
    if (!buffer.id && rules.Stubs(Feature::ThreeDimensionalPipeline, "Buffer::GetData")) {
        std::ranges::fill(data.bytes, std::byte{0});
        return rules.Warn("Buffer::GetData");
    }
    rules.Require(Feature::ReadBack, "Buffer::GetData");
    if (!data.bytes.empty()) buffer.core->recorder.Read(buffer, offset, data.bytes);
}

StorageBuffer::StorageBuffer(GraphicsDevice& device, std::size_t bytes)
    : Buffer(NewBuffer(device, {"StorageBuffer", BufferKind::Storage, std::int64_t(bytes), 1}), 1) {}

StorageBuffer::StorageBuffer(GraphicsDevice& device, DataSource data) : StorageBuffer(device, data.bytes.size()) {
    SetData(data);
}

VertexBuffer::VertexBuffer(GraphicsDevice& device, const VertexBufferOptions& options)
    : Buffer(NewBuffer(device,
                       {"VertexBuffer", BufferKind::Vertex, options.count, std::size_t(options.declaration.Stride()),
                        options.usage, options.dynamic, &options.declaration}),
             options.declaration.Stride()),
      declaration_(options.declaration) {}

VertexBuffer::VertexBuffer(GraphicsDevice& device, const VertexDeclaration& declaration, DataSource vertices,
                           BufferUsage usage)
    : Buffer(
          NewBuffer(device, {"VertexBuffer", BufferKind::Vertex, RecordsIn(vertices.bytes.size(), declaration.Stride()),
                             std::size_t(declaration.Stride()), usage, false, &declaration}),
          declaration.Stride()),
      declaration_(declaration) {
    SetData(vertices);
}

VertexBuffer::VertexBuffer(const StorageBuffer& storage, const VertexDeclaration& declaration)
    : Buffer(ViewOf(storage, declaration.Stride()), declaration.Stride()), declaration_(declaration) {
    if (const auto& buffer = device::Live<BufferState>(storage); buffer.id) buffer.core->rules.Check(declaration);
}

IndexBuffer::IndexBuffer(GraphicsDevice& device, const IndexBufferOptions& options)
    : Buffer(NewBuffer(device, {"IndexBuffer", BufferKind::Index, options.count, std::size_t(BytesOf(options.size)),
                                options.usage, options.dynamic}),
             BytesOf(options.size)) {}

IndexBuffer::IndexBuffer(GraphicsDevice& device, DataSource indices, BufferUsage usage)
    : Buffer(NewBuffer(device, {"IndexBuffer", BufferKind::Index, RecordsIn(indices.bytes.size(), indices.elementSize),
                                indices.elementSize, usage}),
             int(indices.elementSize)) {
    SetData(indices);
}

IndexBuffer::IndexBuffer(const StorageBuffer& storage, IndexElementSize size)
    : Buffer(ViewOf(storage, BytesOf(size)), BytesOf(size)) {
    CheckIndexSize(device::Live(storage).core->rules, recordSize_);
}

}  // namespace tessera
