#include "renderers/software/mesh/geometry_stage.hpp"

#include "frame/sprite_lowering.hpp"
#include "renderers/software/mesh/assembly.hpp"
#include "renderers/software/mesh/clipper.hpp"
#include "renderers/software/pixels/texture.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "renderers/software/mesh/geometry_stage.cpp"
#include <hwy/foreach_target.h>

#include "renderers/software/mesh/vertex_fetch-inl.hpp"
#include "simd/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::software::HWY_NAMESPACE {
namespace {

using shader::Row;

constexpr Row kZeroRow{};

/// Of all of a piece's vertices.
struct ClipSummary {
    std::int32_t any = 0, all = ~0;
};

Ints ClipFlagsOf(const Fields& p, const ViewportMap& viewport) {
    const auto flag = [](auto outside, std::int32_t bit)
                          HWY_ATTR { return hn::IfThenElseZero(hn::RebindMask(kInts, outside), hn::Set(kInts, bit)); };
    const Floats zero = hn::Zero(kFloats), negativeW = hn::Neg(p.w);
    const auto beyondGuard = hn::Or(hn::Or(hn::Abs(p.x) > p.w * hn::Set(kFloats, viewport.guardBand.x),
                                           hn::Abs(p.y) > p.w * hn::Set(kFloats, viewport.guardBand.y)),
                                    p.w < hn::Set(kFloats, kLeastW));
    const auto notFinite = hn::IsNaN((p.x * zero + p.y * zero) + (p.z * zero + p.w * zero));
    return hn::Or3(
        hn::Or3(flag(p.x < negativeW, kLeftOfView), flag(p.x > p.w, kRightOfView), flag(p.y < negativeW, kBelowView)),
        hn::Or3(flag(p.y > p.w, kAboveView), flag(p.z < zero, kBeforeNear), flag(p.z > p.w, kBeyondFar)),
        flag(beyondGuard, kBeyondGuardBand) | flag(notFinite, kNotFinite));
}

Fields ToWindow(const Fields& p, const ViewportMap& viewport) {
    const Floats inverseW = hn::Set(kFloats, 1) / p.w;
    const auto mapped = [&](Floats value, int axis) HWY_ATTR {
        return value * inverseW * hn::Set(kFloats, viewport.scale[axis]) + hn::Set(kFloats, viewport.offset[axis]);
    };
    return {hn::BitCast(kFloats, hn::NearestInt(mapped(p.x, 0))), hn::BitCast(kFloats, hn::NearestInt(mapped(p.y, 1))),
            mapped(p.z, 2), inverseW};
}

class SimdGeometryStage final : public GeometryStage {
public:
    void Run(const FrameContext& context, const Targets& targets, Chunk& chunk) override {
        chunk.arena.Reset();
        chunk.shadings.clear();
        chunk.vertices.Reset();
        chunk.primitives.Reset();
        chunk_ = &chunk;
        sampleReach_ = SampleReach(targets.samples);
        binner_.Begin(chunk, targets);
        const frame::Draw* lastMesh = nullptr;
        for (const Piece& piece : chunk.pieces) {
            const frame::Draw& draw = *piece.draw;
            if (const auto* mesh = std::get_if<frame::MeshGeometry>(&draw.geometry)) {
                if (!lastMesh || !SharePipeline(*lastMesh, draw))
                    pipeline_ = MakePipeline(context, targets, draw, nullptr, chunk.arena);
                if (!lastMesh || !ShareVertices(*(&piece - 1), piece)) ReadMesh(context, piece, *mesh);
                lastMesh = &draw;
            } else {
                ReadSprites(context, targets, piece);
                lastMesh = nullptr;
            }
            RunPiece(context, draw.shading);
        }
        binner_.End();
    }

private:
    static bool SharePipeline(const frame::Draw& a, const frame::Draw& b) {
        return a.state == b.state && a.shading.program == b.shading.program &&
               a.shading.textures == b.shading.textures && a.shading.storage == b.shading.storage;
    }

    /// True for one mesh that is drawn again and again.
    static bool ShareVertices(const Piece& a, const Piece& b) {
        const auto &first = std::get<frame::MeshGeometry>(a.draw->geometry),
                   &second = std::get<frame::MeshGeometry>(b.draw->geometry);
        return first.type == second.type && first.indexSize == second.indexSize &&
               first.attributes == second.attributes && first.streams == second.streams &&
               first.indices == second.indices && a.baseVertex == b.baseVertex && a.firstElement == b.firstElement &&
               a.primitives == b.primitives && a.instances == b.instances;
    }

    void ReadMesh(const FrameContext& context, const Piece& piece, const frame::MeshGeometry& mesh) {
        assembly_.AssembleMesh(context, piece, mesh);
        sources_.clear();
        for (const frame::VertexAttribute& attribute : mesh.attributes.In(context.frame.attributes)) {
            const frame::VertexStream& stream = context.frame.streams[mesh.streams.first + attribute.stream];
            sources_.push_back(SourceOf(attribute, context.BytesOf(stream.records), stream.stride, stream.frequency));
        }
        fetchedFrom_ = kNothingFetched;
    }

    void ReadSprites(const FrameContext& context, const Targets& targets, const Piece& piece) {
        const auto& sprites = std::get<frame::SpriteGeometry>(piece.draw->geometry);
        const std::span quads =
            sprites.quads.In(context.frame.sprites).subspan(piece.primitives.first, piece.primitives.count);
        const frame::TextureBinding& binding = context.frame.textures[sprites.textures.first + quads[0].texture];
        const frame::TextureDesc& texture = context.resources.textures[binding.texture].Desc();
        pipeline_ = MakePipeline(context, targets, *piece.draw, &binding, chunk_->arena);

        const std::span vertices(spriteVertices_.Reset(4 * quads.size()), 4 * quads.size());
        frame::LowerSprites(quads, sprites.transform, pipeline_->state->viewport, {texture.width, texture.height},
                            vertices.data());
        assembly_.AssembleQuads(piece.primitives.count);
        sources_.clear();
        for (const frame::VertexAttribute& attribute : frame::kSpriteAttributes)
            sources_.push_back(SourceOf(attribute, std::as_bytes(vertices), sizeof(frame::SpriteVertex), 0));
        fetchedFrom_ = kNothingFetched;
    }

    void RunPiece(const FrameContext& context, const frame::Shading& shading) {
        const Program& program = *pipeline_->program;
        const std::size_t primitivesBefore = chunk_->primitives.Size();
        const ClipSummary summary =
            ShadeVertices(context.BindUniforms(pipeline_->bindings, shading, *program.vertex, chunk_->arena));

        const bool sharesShading = ShadesAsBefore(shading.uniforms.In(context.frame.data).data());
        if (!sharesShading) chunk_->shadings.push_back({pipeline_, {}});
        binner_.BeginPiece();
        if (!(summary.all & ~kBeyondGuardBand)) AddPrimitives(summary.any & kNeedsClipping);

        if (chunk_->primitives.Size() == primitivesBefore) {
            if (!sharesShading) chunk_->shadings.pop_back();
            chunk_->vertices.Truncate(space_.first);
        } else if (!sharesShading && pipeline_->needsShading) {
            chunk_->shadings.back().bindings =
                context.BindUniforms(pipeline_->bindings, shading, *program.fragment, chunk_->arena);
        }
    }

    /// Draws that differ only in what the vertex shader reads, such as their matrices, can then share batches.
    bool ShadesAsBefore(const std::byte* uniforms) const {
        if (chunk_->shadings.empty() || chunk_->shadings.back().pipeline != pipeline_) return false;
        const std::byte* before = chunk_->shadings.back().bindings.uniforms;
        if (!pipeline_->needsShading || uniforms == before) return true;
        std::uint64_t registers = pipeline_->fragmentRegisters;
        if (registers >> 63) return false;
        for (; registers; registers &= registers - 1) {
            const int first = 16 * std::countr_zero(registers);
            if (std::memcmp(uniforms + first, before + first, 16) != 0) return false;
        }
        return true;
    }

    ClipSummary ShadeVertices(const shader::Bindings& bindings) {
        const shader::CpuKernel& kernel = *pipeline_->program->vertex;
        const shader::KernelInfo& info = kernel.Info();
        const Varyings& varyings = pipeline_->varyings;
        const std::uint32_t total = assembly_.vertexCount, padded = total + shader::kLaneGroup;
        space_.first = std::uint32_t(chunk_->vertices.Size());
        space_.stride = kVertexVaryings + varyings.count;
        space_.flags.Reset(padded);
        for (Scratch<float>& axis : space_.position) axis.Reset(padded);
        chunk_->vertices.Reserve(std::size_t{padded} * space_.stride + 4);
        chunk_->vertices.Append(std::size_t{total} * space_.stride);

        for (int i = 0; i < varyings.count + 3; ++i) {
            const bool written = i < varyings.count && (info.outputs >> varyings.rows[i] & 1);
            varyingRows_[i] = written ? outputs_[varyings.rows[i]].lanes : kZeroRow.lanes;
        }
        Row* scratch = scratch_.Reset(info.scratchRows);
        ClipSummary summary;
        for (std::uint32_t first = 0; first < total; first += shader::kBatchLanes) {
            const int count = int(std::min<std::uint32_t>(shader::kBatchLanes, total - first));
            if (fetchedFrom_ != first) Fetch(first, count);
            kernel.Run(bindings, {count, inputs_.data(), outputs_.data(), scratch});
            StoreVertices(first, count, summary);
        }
        return summary;
    }

    void Fetch(std::uint32_t first, int count) {
        const std::uint32_t *records = &assembly_.records[first], *instances = &assembly_.instances[first];
        const int rounded = (count + kLanes - 1) / kLanes * kLanes;
        for (const AttributeSource& source : sources_) {
            std::array<std::uint32_t, shader::kBatchLanes> divided;
            if (source.frequency > 1)
                for (int i = 0; i < rounded; ++i) divided[i] = instances[i] / source.frequency;
            const std::uint32_t* read = source.frequency == 0   ? records
                                        : source.frequency == 1 ? instances
                                                                : divided.data();
            FetchAttribute(source, read, count, inputs_.data());
        }
        for (int at = 0; at < count; at += kLanes) {
            std::memcpy(inputs_[shader::kVertexIndexRow].lanes + at, records + at, sizeof(Floats));
            std::memcpy(inputs_[shader::kInstanceIndexRow].lanes + at, instances + at, sizeof(Floats));
        }
        fetchedFrom_ = first;
    }

    HWY_NOINLINE HWY_FLATTEN void StoreVertices(std::uint32_t first, int count, ClipSummary& summary) {
        const ViewportMap viewport = pipeline_->viewport;
        const std::size_t stride = space_.stride;
        const int lastGroup = (pipeline_->varyings.count + 3) / 4 * 4 - 4;
        const Row* position = &outputs_[shader::kPositionRow];
        Ints any = hn::Zero(kInts), all = hn::Set(kInts, ~0);
        for (int at = 0; at < count; at += kLanes) {
            const std::uint32_t number = first + at;
            float* vertices = &chunk_->vertices[space_.Stored(number)];
            for (std::size_t ahead = 0; ahead < kLanes * stride * sizeof(float); ahead += 64)
                PrefetchForWriting(vertices, 2048 + ahead);
            const auto load = [&](const float* row) HWY_ATTR { return hn::Load(kFloats, row + at); };
            const auto store = [&](const Fields& fields, int word) HWY_ATTR {
                StoreRecords(fields, [&](int lane, Record record)
                                         HWY_ATTR { hn::StoreU(record, kRecord, vertices + lane * stride + word); });
            };
            // A last, partial group runs into the next vertex's position, so that is written afterwards.
            for (int i = lastGroup; i >= 0; i -= 4)
                store({load(varyingRows_[i]), load(varyingRows_[i + 1]), load(varyingRows_[i + 2]),
                       load(varyingRows_[i + 3])},
                      kVertexVaryings + i);
            const Fields clip{load(position[0].lanes), load(position[1].lanes), load(position[2].lanes),
                              load(position[3].lanes)};
            store(ToWindow(clip, viewport), 0);

            const Ints flags = ClipFlagsOf(clip, viewport);
            hn::StoreU(flags, kInts, &space_.flags[number]);
            hn::StoreU(clip.x, kFloats, &space_.position[0][number]);
            hn::StoreU(clip.y, kFloats, &space_.position[1][number]);
            hn::StoreU(clip.z, kFloats, &space_.position[2][number]);
            hn::StoreU(clip.w, kFloats, &space_.position[3][number]);
            const auto live = hn::FirstN(kInts, count - at);
            any = any | hn::IfThenElseZero(live, flags);
            all = all & hn::IfThenElse(live, flags, hn::Set(kInts, ~0));
        }
        if (hn::AllTrue(kInts, any == hn::Zero(kInts))) {
            summary.all = 0;
            return;
        }
        HWY_ALIGN std::int32_t anyLanes[kLanes], allLanes[kLanes];
        hn::Store(any, kInts, anyLanes);
        hn::Store(all, kInts, allLanes);
        for (int lane = 0; lane < kLanes; ++lane) summary.any |= anyLanes[lane], summary.all &= allLanes[lane];
    }

    HWY_NOINLINE void AddPrimitives(bool someNeedClipping) {
        Clipper clipper(space_, *pipeline_, *chunk_, binner_);
        const std::uint32_t* corners = assembly_.corners.Data();
        const std::uint32_t count = assembly_.primitiveCount;
        if (assembly_.cornersEach == 2) {
            for (std::uint32_t i = 0; i < count; ++i, corners += 2)
                clipper.AddLine(corners[0], corners[1], corners[0], 0);
        } else if (pipeline_->state->rasterizer.fillMode == FillMode::WireFrame) {
            for (std::uint32_t i = 0; i < count; ++i, corners += 3) clipper.AddWireframe(corners);
        } else {
            for (std::uint32_t i = 0; i < count; i += kLanes, corners += 3 * kLanes)
                AddTriangles(corners, someNeedClipping ? FindClipped(corners) : 0, clipper);
        }
    }

    std::uint32_t FindClipped(const std::uint32_t* corners) const {
        const auto end =
            std::min<std::size_t>(kLanes, assembly_.primitiveCount - (corners - assembly_.corners.Data()) / 3);
        std::uint32_t lanes = 0;
        for (std::size_t lane = 0; lane < end; ++lane, corners += 3) {
            const std::int32_t any = space_.flags[corners[0]] | space_.flags[corners[1]] | space_.flags[corners[2]];
            lanes |= std::uint32_t((any & kNeedsClipping) != 0) << lane;
        }
        return lanes;
    }

    /// One vector of triangles. Those past the end of the piece have no area.
    HWY_INLINE void AddTriangles(const std::uint32_t* corners, std::uint32_t clipped, Clipper& clipper) {
        const hn::RebindToUnsigned<decltype(kInts)> numbers;
        HWY_ALIGN std::uint32_t stored[3 * kLanes];
        for (int at = 0; at < 3 * kLanes; at += kLanes)
            hn::Store(
                hn::LoadU(numbers, corners + at) * hn::Set(numbers, space_.stride) + hn::Set(numbers, space_.first),
                numbers, stored + at);
        const float* vertices = chunk_->vertices.Data();
        Ints x[3], y[3];
        for (int k = 0; k < 3; ++k) {
            const Fields corner =
                LoadRecords([&](int lane) HWY_ATTR { return hn::LoadU(kRecord, vertices + stored[3 * lane + k]); });
            x[k] = hn::BitCast(kInts, corner.x);
            y[k] = hn::BitCast(kInts, corner.y);
        }
        const Ints minX = hn::Min(x[0], hn::Min(x[1], x[2])), maxX = hn::Max(x[0], hn::Max(x[1], x[2]));
        const Ints minY = hn::Min(y[0], hn::Min(y[1], y[2])), maxY = hn::Max(y[0], hn::Max(y[1], y[2]));
        const Bounds clip = Bounds::Of(pipeline_->state->clip);
        const Ints before = hn::Set(kInts, kSubpixels - 1 - sampleReach_), after = hn::Set(kInts, sampleReach_);
        const Ints left = hn::Max(hn::ShiftRight<kSubpixelBits>(minX + before), hn::Set(kInts, clip.left));
        const Ints top = hn::Max(hn::ShiftRight<kSubpixelBits>(minY + before), hn::Set(kInts, clip.top));
        const Ints right = hn::Min(hn::ShiftRight<kSubpixelBits>(maxX + after), hn::Set(kInts, clip.right));
        const Ints bottom = hn::Min(hn::ShiftRight<kSubpixelBits>(maxY + after), hn::Set(kInts, clip.bottom));
        const std::uint32_t missed = BitsOf(kInts, hn::Or(left > right, top > bottom));
        const std::uint32_t large = BitsOf(kInts, hn::Max(maxX - minX, maxY - minY) > hn::Set(kInts, kSmallSpan - 1));

        const Ints area = (x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0]);
        const std::uint32_t front = binner_.Culls(true) ? 0 : BitsOf(kInts, area > hn::Zero(kInts));
        const std::uint32_t back = binner_.Culls(false) ? 0 : BitsOf(kInts, area < hn::Zero(kInts));
        std::uint32_t kept = ((front | back | large) & ~missed) | clipped;
        if (!kept) return;

        HWY_ALIGN std::int32_t firstTiles[kLanes], lastTiles[kLanes];
        hn::Store(hn::ShiftRight<kTileShift>(left) | hn::ShiftLeft<8>(hn::ShiftRight<kTileShift>(top)), kInts,
                  firstTiles);
        hn::Store(hn::ShiftRight<kTileShift>(right) | hn::ShiftLeft<8>(hn::ShiftRight<kTileShift>(bottom)), kInts,
                  lastTiles);
        while (kept) {
            // The small ones that come before the next of another kind, then that one.
            const std::uint32_t others = kept & (clipped | large), other = others & -others;
            if (std::uint32_t small = kept & (other - 1)) {
                Binner::SmallTriangles binned(binner_, kLanes);
                for (; small; small &= small - 1) {
                    const std::size_t lane = std::countr_zero(small), turned = back >> lane & 1;
                    const std::uint32_t* triangle = stored + 3 * lane;
                    binned.Add({triangle[0], triangle[1 + turned], triangle[2 - turned]},
                               turned * Primitive::kBackFacing, firstTiles[lane], lastTiles[lane]);
                }
            }
            if (!other) break;
            const std::size_t first = 3 * std::size_t(std::countr_zero(other));
            if (clipped & other) clipper.AddTriangle(corners + first);
            else binner_.AddTriangle({stored[first], stored[first + 1], stored[first + 2]});
            kept &= ~(2 * other - 1);
        }
    }

    static constexpr std::uint32_t kNothingFetched = ~0U;

    Chunk* chunk_ = nullptr;
    const Pipeline* pipeline_ = nullptr;
    int sampleReach_ = 0;
    Assembly assembly_;
    std::vector<AttributeSource> sources_;
    /// The first vertex of the batch that `inputs_` holds.
    std::uint32_t fetchedFrom_ = kNothingFetched;
    Scratch<frame::SpriteVertex> spriteVertices_;
    std::array<const float*, shader::kLocationRows + 3> varyingRows_{};
    ClipSpace space_;
    Binner binner_;
    Scratch<Row> scratch_;
    std::array<Row, shader::kInputRows> inputs_{};
    std::array<Row, shader::kOutputRows> outputs_{};
};

}  // namespace

std::unique_ptr<GeometryStage> MakeSimdGeometryStage() { return std::make_unique<SimdGeometryStage>(); }

}  // namespace tessera::software::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tessera::software {

std::unique_ptr<GeometryStage> MakeGeometryStage(simd::Level level) {
    return TESSERA_SIMD_PICK(level, MakeSimdGeometryStage)();
}

}  // namespace tessera::software
#endif
