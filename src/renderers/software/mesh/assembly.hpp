// Finds which vertices a piece needs, and how its primitives join them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "renderers/software/mesh/chunk.hpp"
#include "shader/cpu_kernel.hpp"

namespace tessera::software {

inline std::uint32_t PrimitiveCount(PrimitiveType type, std::uint32_t elements) {
    switch (type) {
        case PrimitiveType::TriangleList: return elements / 3;
        case PrimitiveType::TriangleStrip: return std::max(elements, 2U) - 2;
        case PrimitiveType::LineList: return elements / 2;
        default: return std::max(elements, 1U) - 1;
    }
}

/// Each array can be read on to the next multiple of shader::kLaneGroup entries, or primitives, and holds valid numbers
/// there.
class Assembly {
public:
    void AssembleMesh(const FrameContext& context, const Piece& piece, const frame::MeshGeometry& mesh);
    void AssembleQuads(std::uint32_t quads);

    std::uint32_t vertexCount = 0, primitiveCount = 0;
    /// 2 or 3.
    std::uint32_t cornersEach = 3;
    /// For each vertex to shade.
    Scratch<std::uint32_t> records, instances;
    /// For each primitive, numbers in those two arrays.
    Scratch<std::uint32_t> corners;

private:
    void NumberInOrder(std::uint32_t firstRecord, std::uint32_t count);
    void NumberDistinct(std::uint32_t* indices, std::uint32_t count, std::uint32_t baseVertex);
    void UnrollStrip(std::uint32_t firstPrimitive);
    void Instantiate(frame::Range range);

    Scratch<std::uint32_t> strip_;
    /// For the low bits of a record, the number that it was last given. Entries are checked, so none is ever cleared.
    std::array<std::uint16_t, 4096> recent_{};
};

}  // namespace tessera::software
