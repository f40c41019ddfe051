#include "renderers/software/mesh/assembly.hpp"

#include <algorithm>
#include <cstring>

#include "frame/sprite_lowering.hpp"

namespace tessera::software {
namespace {

/// Loops run in whole groups of this, a form that compilers turn into vector code.
constexpr std::uint32_t kGroup = shader::kLaneGroup;

template <class Index>
void ReadIndices(std::span<const std::byte> bytes, std::uint64_t first, std::uint32_t count, std::uint32_t* indices) {
    const std::uint64_t available = bytes.size() / sizeof(Index);
    const auto inside = std::uint32_t(std::min<std::uint64_t>(count, available - std::min(first, available)));
    const auto copy = [&](std::uint32_t at, std::size_t taken) {
        Index group[kGroup] = {};
        std::memcpy(group, bytes.data() + (first + at) * sizeof(Index), taken * sizeof(Index));
        for (std::uint32_t i = 0; i < kGroup; ++i) indices[at + std::size_t{i}] = group[i];
    };
    std::uint32_t done = 0;
    for (; done + kGroup <= inside; done += kGroup) copy(done, kGroup);
    if (done < inside) copy(done, inside - done);
    std::fill(indices + inside, indices + count, 0);
    std::fill_n(indices + count, kGroup, indices[0]);
}

template <class Operation>
void ForEachInGroups(std::uint32_t* items, std::size_t count, Operation operation) {
    const std::size_t rounded = (count + kGroup - 1) / kGroup * kGroup;
    for (std::size_t i = 0; i < rounded; ++i) operation(items[i], std::uint32_t(i));
}

}  // namespace

void Assembly::NumberInOrder(std::uint32_t firstRecord, std::uint32_t count) {
    vertexCount = count;
    ForEachInGroups(records.Reset(count + kGroup), count,
                    [=](std::uint32_t& record, std::uint32_t i) { record = firstRecord + i; });
}

void Assembly::NumberDistinct(std::uint32_t* indices, std::uint32_t count, std::uint32_t baseVertex) {
    std::uint32_t* distinct = records.Reset(count + kGroup);
    std::uint32_t found = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
        const std::uint32_t record = indices[i] + baseVertex;
        std::uint16_t& recent = recent_[record % recent_.size()];
        distinct[found] = record;
        const std::uint32_t candidate = std::min<std::uint32_t>(recent, found);
        const std::uint32_t number = distinct[candidate] == record ? candidate : found;
        found += number == found;
        indices[i] = recent = std::uint16_t(number);
    }
    vertexCount = found;
}

void Assembly::UnrollStrip(std::uint32_t firstPrimitive) {
    std::swap(strip_, corners);
    std::uint32_t* out = corners.Reset(std::size_t{primitiveCount} * cornersEach);
    for (std::uint32_t i = 0; i < primitiveCount; ++i) {
        // Every other triangle is turned round, keeping its first corner first.
        const std::uint32_t turned = cornersEach == 3 ? (firstPrimitive + i) & 1 : 0;
        *out++ = strip_[i];
        *out++ = strip_[i + 1 + turned];
        if (cornersEach == 3) *out++ = strip_[i + 2 - turned];
    }
}

void Assembly::Instantiate(frame::Range range) {
    const std::size_t vertices = vertexCount, cornerCount = std::size_t{primitiveCount} * cornersEach;
    records.Truncate(vertices);
    corners.Truncate(cornerCount);
    records.Reserve(vertices * (range.count - 1) + kGroup);
    corners.Reserve(cornerCount * (range.count - 1) + 3 * kGroup);
    std::uint32_t* instance = instances.Reset(vertices * range.count + kGroup);
    for (std::uint32_t copy = 0; copy < range.count; ++copy) {
        ForEachInGroups(instance + copy * vertices, vertices,
                        [=](std::uint32_t& number, std::uint32_t) { number = range.first + copy; });
        if (copy == 0) continue;
        std::copy_n(records.Data(), vertices, &records[copy * vertices]);
        for (std::size_t i = 0; i < cornerCount; ++i) corners[copy * cornerCount + i] = corners[i] + copy * vertexCount;
    }
    vertexCount *= range.count;
    primitiveCount *= range.count;
    std::fill_n(&records[vertexCount], kGroup, records[0]);
    std::fill_n(instance + vertexCount, kGroup, range.first);
    std::fill_n(&corners[cornerCount * range.count], 3 * kGroup, 0);
}

void Assembly::AssembleMesh(const FrameContext& context, const Piece& piece, const frame::MeshGeometry& mesh) {
    const bool strip = mesh.type == PrimitiveType::TriangleStrip || mesh.type == PrimitiveType::LineStrip;
    cornersEach = mesh.type == PrimitiveType::TriangleList || mesh.type == PrimitiveType::TriangleStrip ? 3 : 2;
    primitiveCount = piece.primitives.count;
    const std::uint64_t first = piece.firstElement + std::uint64_t{piece.primitives.first} * (strip ? 1 : cornersEach);
    const std::uint32_t count = strip ? primitiveCount + cornersEach - 1 : primitiveCount * cornersEach;

    std::uint32_t* indices = corners.Reset(count + kGroup);
    if (mesh.indices.bytes.count == 0) {
        ForEachInGroups(indices, count, [](std::uint32_t& index, std::uint32_t i) { index = i; });
        NumberInOrder(std::uint32_t(first), count);
    } else {
        const auto read =
            mesh.indexSize == IndexElementSize::SixteenBits ? ReadIndices<std::uint16_t> : ReadIndices<std::uint32_t>;
        read(context.BytesOf(mesh.indices), first, count, indices);
        std::uint32_t least = ~0U, greatest = 0;
        ForEachInGroups(indices, count, [&](std::uint32_t index, std::uint32_t) {
            least = std::min(least, index);
            greatest = std::max(greatest, index);
        });
        // Shading a few unused vertices costs less than finding the distinct ones.
        if (greatest - least < count / 3 + 2 * kGroup) {
            ForEachInGroups(indices, count, [=](std::uint32_t& index, std::uint32_t) { index -= least; });
            NumberInOrder(least + piece.baseVertex, greatest - least + 1);
        } else {
            NumberDistinct(indices, count, piece.baseVertex);
        }
    }
    if (strip) UnrollStrip(piece.primitives.first);
    Instantiate(piece.instances);
}

void Assembly::AssembleQuads(std::uint32_t quads) {
    cornersEach = 3;
    primitiveCount = 2 * quads;
    NumberInOrder(0, 4 * quads);
    std::uint32_t* out = corners.Reset(std::size_t{quads} * frame::kSpriteIndices.size());
    for (std::uint32_t quad = 0; quad < quads; ++quad)
        for (const std::uint32_t corner : frame::kSpriteIndices) *out++ = 4 * quad + corner;
    Instantiate({0, 1});
}

}  // namespace tessera::software
