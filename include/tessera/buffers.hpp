// Vertex, index and storage buffers. Uploads take effect in call order. A new buffer holds zeros.
#pragma once

#include <cstdint>
#include <vector>

#include "tessera/resource.hpp"
#include "tessera/vertex.hpp"

namespace tessera {

/// GetData on a WriteOnly buffer throws NotSupportedError.
enum class BufferUsage { None, WriteOnly };

/// Hints that spare the device from ordering an upload after the draws before it.
enum class SetDataOptions {
    None,
    /// What the call does not write is unspecified from now on.
    Discard,
    /// No draw so far reads what the call writes.
    NoOverwrite,
};

/// Offsets and counts are in the buffer's own records: vertices, indices or, in a storage buffer, bytes.
class TESSERA_API Buffer : public GraphicsResource {
public:
    std::size_t SizeInBytes() const { return std::size_t(count_) * recordSize_; }
    BufferUsage Usage() const;

    /// `data` holds whole records.
    void SetData(DataSource data, int start = 0, SetDataOptions options = SetDataOptions::None);
    void GetData(DataDestination data, int start = 0) const;
    /// Everything.
    template <class T>
    std::vector<T> GetData() const {
        std::vector<T> data((SizeInBytes() + sizeof(T) - 1) / sizeof(T));
        GetData(data);
        return data;
    }

protected:
    Buffer(std::shared_ptr<device::Resource> buffer, int recordSize);

    int recordSize_, count_;
};

/// Bytes that compute shaders read and write, and that draws can take as vertices, indices or arguments.
class TESSERA_API StorageBuffer : public Buffer {
public:
    /// `bytes` is a multiple of 4.
    StorageBuffer(GraphicsDevice& device, std::size_t bytes);
    StorageBuffer(GraphicsDevice& device, DataSource data);
};

struct VertexBufferOptions {
    VertexDeclaration declaration;
    int count = 0;
    BufferUsage usage = BufferUsage::None;
    /// A hint that it is rewritten often.
    bool dynamic = false;
};

class TESSERA_API VertexBuffer : public Buffer {
public:
    VertexBuffer(GraphicsDevice& device, const VertexBufferOptions& options);
    VertexBuffer(GraphicsDevice& device, const VertexDeclaration& declaration, DataSource vertices,
                 BufferUsage usage = BufferUsage::None);
    /// The vertex declaration comes from the range's element type.
    template <DataRange Range>
    VertexBuffer(GraphicsDevice& device, const Range& vertices, BufferUsage usage = BufferUsage::None)
        : VertexBuffer(device, DeclarationOf<ElementOf<Range>>(), vertices, usage) {}
    /// Another handle of `storage`, which reads it as vertices.
    VertexBuffer(const StorageBuffer& storage, const VertexDeclaration& declaration);

    const VertexDeclaration& Declaration() const { return declaration_; }
    int VertexCount() const { return count_; }

private:
    VertexDeclaration declaration_;
};

struct IndexBufferOptions {
    IndexElementSize size = IndexElementSize::SixteenBits;
    int count = 0;
    BufferUsage usage = BufferUsage::None;
    bool dynamic = false;
};

class TESSERA_API IndexBuffer : public Buffer {
public:
    IndexBuffer(GraphicsDevice& device, const IndexBufferOptions& options);
    /// A range of 16-bit or 32-bit integers, which are read as unsigned.
    IndexBuffer(GraphicsDevice& device, DataSource indices, BufferUsage usage = BufferUsage::None);
    /// Another handle of `storage`, which reads it as indices.
    IndexBuffer(const StorageBuffer& storage, IndexElementSize size);

    IndexElementSize ElementSize() const {
        return recordSize_ == 2 ? IndexElementSize::SixteenBits : IndexElementSize::ThirtyTwoBits;
    }
    int IndexCount() const { return count_; }
};

/// One vertex stream.
struct VertexBufferBinding {
    VertexBuffer buffer;
    /// In vertices.
    int vertexOffset = 0;
    /// 0 for one record a vertex; otherwise the stream moves on once every so many instances.
    int instanceFrequency = 0;
};

/// What GraphicsDevice::DrawPrimitivesIndirect reads from its buffer.
struct DrawArguments {
    std::uint32_t vertexCount = 0, instanceCount = 1, startVertex = 0;
    /// Must be 0.
    std::uint32_t reserved = 0;
};

/// What GraphicsDevice::DrawIndexedPrimitivesIndirect reads from its buffer.
struct DrawIndexedArguments {
    std::uint32_t indexCount = 0, instanceCount = 1, startIndex = 0;
    std::int32_t baseVertex = 0;
    /// Must be 0.
    std::uint32_t reserved = 0;
};

}  // namespace tessera
