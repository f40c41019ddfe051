#include "renderers/software/mesh/assembly.hpp"

#include <hwy/highway.h>

#include <algorithm>

#include "frame/sprite_lowering.hpp"

namespace tessera::software {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// These loops wait on memory, so the baseline instruction set serves.
constexpr hn::ScalableTag<std::uint32_t> kNumbers;
constexpr std::uint32_t kLanes = hn::MaxLanes(kNumbers), kGroup = shader::kLaneGroup;
using Numbers = hn::Vec<decltype(kNumbers)>;

/// Writes whole vectors: `make(i)` gives those from item i on.
template <class Make>
void Generate(std::uint32_t* items, std::size_t count, Make make) {
    for (std::size_t i = 0; i < count; i += kLanes) hn::StoreU(make(i), kNumbers, items + i);
}

void Fill(std::uint32_t* items, std::size_t count, std::uint32_t value) {
    Generate(items, count, [=](std::size_t) { return hn::Set(kNumbers, value); });
}

void CountUp(std::uint32_t* items, std::size_t count, std::uint32_t first) {
    const Numbers start = hn::Iota(kNumbers, 0) + hn::Set(kNumbers, first);
    Generate(items, count, [=](std::size_t i) { return start + hn::Set(kNumbers, std::uint32_t(i)); });
}

void CopyAdding(const std::uint32_t* from, std::size_t count, std::uint32_t amount, std::uint32_t* to) {
    Generate(to, count, [=](std::size_t i) { return hn::LoadU(kNumbers, from + i) + hn::Set(kNumbers, amount); });
}

struct IndexBounds {
    std::uint32_t least, greatest;
};

template <class Index>
IndexBounds ReadIndices(std::span<const std::byte> bytes, std::uint64_t first, std::uint32_t count,
                        std::uint32_t* indices) {
    const std::uint64_t available = bytes.size() / sizeof(Index);
    const auto inside = std::uint32_t(std::min<std::uint64_t>(count, available - std::min(first, available)));
    const auto* stored = reinterpret_cast<const Index*>(bytes.data()) + std::min(first, available);
    Numbers least = hn::Set(kNumbers, ~0U), greatest = hn::Zero(kNumbers);
    const std::uint32_t whole = inside / kLanes * kLanes;
    Generate(indices, whole, [&](std::size_t i) {
        Numbers read;
        if constexpr (sizeof(Index) == 4) read = hn::LoadU(kNumbers, stored + i);
        else read = hn::PromoteTo(kNumbers, hn::LoadU(hn::Rebind<Index, decltype(kNumbers)>(), stored + i));
        least = hn::Min(least, read);
        greatest = hn::Max(greatest, read);
        return read;
    });
    IndexBounds bounds{hn::GetLane(hn::MinOfLanes(kNumbers, least)), hn::GetLane(hn::MaxOfLanes(kNumbers, greatest))};
    for (std::uint32_t i = whole; i < count; ++i) {
        indices[i] = i < inside ? stored[i] : 0;
        bounds = {std::min(bounds.least, indices[i]), std::max(bounds.greatest, indices[i])};
    }
    return bounds;
}

}  // namespace

void Assembly::NumberInOrder(std::uint32_t firstRecord, std::uint32_t count) {
    vertexCount = count;
    CountUp(records.Reset(count + kGroup), count, firstRecord);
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
        Fill(instance + copy * vertices, vertices, range.first + copy);
        if (copy == 0) continue;
        CopyAdding(records.Data(), vertices, 0, &records[copy * vertices]);
        CopyAdding(corners.Data(), cornerCount, copy * vertexCount, &corners[copy * cornerCount]);
    }
    vertexCount *= range.count;
    primitiveCount *= range.count;
    Fill(&records[vertexCount], kGroup, records[0]);
    Fill(instance + vertexCount, kGroup, range.first);
    Fill(&corners[cornerCount * range.count], std::size_t{3} * kGroup, 0);
}

void Assembly::AssembleMesh(const FrameContext& context, const Piece& piece, const frame::MeshGeometry& mesh) {
    const bool strip = mesh.type == PrimitiveType::TriangleStrip || mesh.type == PrimitiveType::LineStrip;
    cornersEach = mesh.type == PrimitiveType::TriangleList || mesh.type == PrimitiveType::TriangleStrip ? 3 : 2;
    primitiveCount = piece.primitives.count;
    const std::uint64_t first = piece.firstElement + std::uint64_t{piece.primitives.first} * (strip ? 1 : cornersEach);
    const std::uint32_t count = strip ? primitiveCount + cornersEach - 1 : primitiveCount * cornersEach;

    std::uint32_t* indices = corners.Reset(count + kGroup);
    if (mesh.indices.bytes.count == 0) {
        CountUp(indices, count, 0);
        NumberInOrder(std::uint32_t(first), count);
    } else {
        const auto read =
            mesh.indexSize == IndexElementSize::SixteenBits ? ReadIndices<std::uint16_t> : ReadIndices<std::uint32_t>;
        const auto [least, greatest] = read(context.BytesOf(mesh.indices), first, count, indices);
        // Shading a few unused vertices costs less than finding the distinct ones.
        if (greatest - least < count / 3 + 2 * kGroup) {
            CopyAdding(indices, count, 0 - least, indices);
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
