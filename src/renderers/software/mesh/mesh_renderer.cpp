#include "renderers/software/mesh/mesh_renderer.hpp"

#include <algorithm>
#include <cstring>

#include "base/fail.hpp"
#include "frame/sprite_lowering.hpp"
#include "renderers/software/mesh/assembly.hpp"

namespace tessera::software {
namespace {

// Weights are in primitives. None of these numbers changes a pixel.

/// What a piece costs before its first primitive.
constexpr std::uint32_t kPieceWeight = 12;
constexpr std::uint32_t kFullChunk = 1024;
/// Large pieces shade fewer vertices twice; small ones share better between threads.
constexpr std::uint32_t kSmallestPiece = 512, kLargestPiece = 4096;
/// Geometry is drawn in waves, so that memory stays bounded and what one stage writes is still cached for the next.
constexpr std::uint32_t kFullWave = 1 << 18;
static_assert(kFullChunk + kLargestPiece <= Chunk::kMostPrimitives);

/// Arguments in a buffer are not validated by the device, and a wild count would draw for hours.
constexpr std::uint64_t kMostIndirectElements = 1 << 28;

struct DrawArguments {
    frame::Range elements;
    std::int32_t baseVertex;
    std::uint32_t instances;
};

DrawArguments ArgumentsOf(const FrameContext& context, const frame::MeshGeometry& mesh) {
    if (mesh.arguments.bytes.count == 0) return {mesh.elements, mesh.baseVertex, mesh.instances};
    const std::span bytes = context.BytesOf(mesh.arguments);
    std::array<std::uint32_t, 4> words{};
    std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof words));
    if (std::uint64_t{words[0]} * words[1] > kMostIndirectElements)
        Fail<InvalidOperationError>("an indirect draw asks for {} instances of {} vertices; the limit is {} in all",
                                    words[1], words[0], kMostIndirectElements);
    return {{words[2], words[0]}, mesh.indices.bytes.count > 0 ? std::int32_t(words[3]) : 0, words[1]};
}

}  // namespace

void MeshRenderer::Draw(const FrameContext& context, const Targets& targets, std::span<const frame::Draw> draws,
                        const TileHooks& hooks) {
    context_ = &context;
    targets_ = &targets;
    hooks_ = &hooks;
    firstWave_ = true;
    chunkCount_ = chunkWeight_ = waveWeight_ = 0;
    for (const frame::Draw& draw : draws) {
        if (const auto* mesh = std::get_if<frame::MeshGeometry>(&draw.geometry)) PlanMesh(draw, *mesh);
        else PlanSprites(draw, std::get<frame::SpriteGeometry>(draw.geometry));
    }
    DrawWave(true);
}

void MeshRenderer::PlanMesh(const frame::Draw& draw, const frame::MeshGeometry& mesh) {
    const auto [elements, baseVertex, instances] = ArgumentsOf(*context_, mesh);
    const std::uint32_t primitives = PrimitiveCount(mesh.type, elements.count);
    if (primitives == 0 || instances == 0) return;
    if (primitives <= kSmallestPiece && instances == 1)
        return Add({&draw, baseVertex, elements.first, {0, primitives}, {0, 1}}, primitives);

    const std::uint64_t share = std::uint64_t{primitives} * instances / (4 * std::uint64_t(workers_.ThreadCount()));
    const auto pieceSize = std::uint32_t(std::clamp<std::uint64_t>(share, kSmallestPiece, kLargestPiece));
    const std::uint32_t together = std::max(1U, pieceSize / primitives);
    for (std::uint32_t instance = 0; instance < instances;) {
        const std::uint32_t copies = std::min(together, instances - instance);
        for (std::uint32_t first = 0; first < primitives;) {
            const std::uint32_t count = std::min(pieceSize, primitives - first);
            Add({&draw, baseVertex, elements.first, {first, count}, {instance, copies}}, count * copies);
            first += count;
        }
        instance += copies;
    }
}

void MeshRenderer::PlanSprites(const frame::Draw& draw, const frame::SpriteGeometry& sprites) {
    const std::span quads = sprites.quads.In(context_->frame.sprites);
    for (std::uint32_t first = 0; first < quads.size();) {
        const std::span next = quads.subspan(first, std::min<std::size_t>(kSmallestPiece / 2, quads.size() - first));
        const auto count = std::uint32_t(frame::SameTextureRun(next));
        Add({&draw, 0, 0, {first, count}, {0, 1}}, 2 * count);
        first += count;
    }
}

void MeshRenderer::Add(const Piece& piece, std::uint32_t primitives) {
    if (chunkCount_ == 0 || chunkWeight_ >= kFullChunk) {
        if (waveWeight_ >= kFullWave) DrawWave(false);
        if (chunkCount_ == chunks_.size()) chunks_.emplace_back();
        chunks_[chunkCount_++].pieces.clear();
        chunkWeight_ = 0;
    }
    PrefetchForWriting(&chunks_[chunkCount_ - 1].pieces.emplace_back(piece), 512);
    chunkWeight_ += primitives + kPieceWeight;
    waveWeight_ += primitives + kPieceWeight;
}

void MeshRenderer::DrawWave(bool last) {
    const std::span chunks(chunks_.data(), chunkCount_);
    workers_.ForEach(int(chunks.size()), [&](int chunk, int thread) {
        std::unique_ptr<GeometryStage>& stage = threads_[thread].geometry;
        if (!stage) stage = MakeGeometryStage(context_->level);
        stage->Run(*context_, *targets_, chunks[chunk]);
    });

    const TileGrid& grid = targets_->grid;
    const bool before = firstWave_ && hooks_->before, after = last && hooks_->after;
    Bounds drawn = Bounds::Nothing();
    for (const Chunk& chunk : chunks) drawn = drawn.Joined(chunk.tiles);
    const Bounds visited = before || after ? Bounds{0, 0, grid.Columns() - 1, grid.Rows() - 1} : drawn;
    if (!visited.IsEmpty()) {
        const int columns = visited.right - visited.left + 1;
        workers_.ForEach(columns * (visited.bottom - visited.top + 1), [&](int item, int thread) {
            const int x = visited.left + item % columns, y = visited.top + item / columns,
                      tile = y * grid.Columns() + x;
            if (before) hooks_->before(tile);
            if (!drawn.Cut({x, y, x, y}).IsEmpty()) {
                std::unique_ptr<TileStage>& stage = threads_[thread].tile;
                if (!stage) stage = MakeTileStage(context_->level);
                stage->Run(*targets_, chunks, tile);
            }
            if (after) hooks_->after(tile);
        });
    }
    firstWave_ = false;
    chunkCount_ = waveWeight_ = 0;
}

}  // namespace tessera::software
