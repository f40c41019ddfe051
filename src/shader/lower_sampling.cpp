#include <algorithm>

#include "base/fail.hpp"
#include "shader/lower_values.hpp"

namespace tessera::shader {
namespace {

constexpr int kMaxSlopeDepth = 5;

/// How fast `term` changes from pixel to pixel, where that follows from the rasteriser's slopes by linear steps.
/// Elsewhere it is a difference across a quad, for which the rasteriser must shade pixels that it would rather not.
Term SlopeOf(Term term, int axis, int depth = 0) {
    Builder& builder = *term.builder;
    if (builder.IsInvariant(term)) return builder.Constant(0.f);
    const Instruction in = builder.ir[term.value];
    const Term a{&builder, in.operands[0]}, b{&builder, in.operands[1]}, c{&builder, in.operands[2]};
    const auto slope = [&](Term operand) { return SlopeOf(operand, axis, depth + 1); };
    if (in.op == Op::Input) {
        const int row = int(in.immediate);
        if (row == kFragCoordRow || row == kFragCoordRow + 1)
            return builder.Constant(float(row - kFragCoordRow == axis));
        if (row < kLocationRows && builder.ir.flatInputs >> row & 1) return builder.Constant(0.f);
        if (row < kLocationRows) return builder.Leaf(Op::Input, std::uint32_t((axis ? kSlopeYRow : kSlopeXRow) + row));
    } else if (in.op == Op::Select && builder.IsInvariant(a) && depth < kMaxSlopeDepth) {
        return Select(a, slope(b), slope(c));
    } else if (in.op == Op::Add || in.op == Op::Sub || in.op == Op::Mul || in.op == Op::Div) {
        const bool sum = in.op == Op::Add || in.op == Op::Sub;
        if (depth < kMaxSlopeDepth && builder.IsInvariant(b)) return sum ? slope(a) : Apply(in.op, slope(a), b);
        if (depth < kMaxSlopeDepth && builder.IsInvariant(a) && in.op != Op::Div)
            return in.op == Op::Mul ? a * slope(b) : in.op == Op::Sub ? -slope(b) : slope(b);
    }
    return Apply(axis ? Op::AcrossY : Op::AcrossX, term);
}

/// A derivative that only chooses a mip level is no reason to shade in quads.
Term AsSlope(Term gradient) {
    const Instruction in = gradient.builder->ir[gradient.value];
    if (in.op != Op::AcrossX && in.op != Op::AcrossY) return gradient;
    return SlopeOf({gradient.builder, in.operands[0]}, in.op == Op::AcrossY);
}

/// How fast a direction moves over the face of a cube that it points at, as a share of the face's side.
Terms SlopesOnFace(const Terms& direction, Terms slopes) {
    const Term onY = Less(Abs(direction[0]), Abs(direction[1]));
    const Term offZ = Less(Abs(direction[2]), Max(Abs(direction[0]), Abs(direction[1])));
    const auto major = [&](const Terms& parts) { return Select(offZ, Select(onY, parts[1], parts[0]), parts[2]); };
    const Term length = major(direction), outward = major(slopes) / length;
    for (std::size_t axis = 0; axis < 3; ++axis)
        slopes[axis] = (slopes[axis] - direction[axis] * outward) * 0.5f / length;
    return slopes;
}

class Sampling {
public:
    Sampling(const Scope& scope, const SpirvInstruction& in) : scope_(scope), builder_(scope.builder), in_(in) {
        const std::optional<std::uint32_t> binding = scope[in[0]].at(0).Known();
        if (!binding) Fail<NotSupportedError>("the CPU cannot run a shader that chooses between samplers as it runs");
        options_.sampler = int(*binding);
        const SpirvInstruction* type = &scope.module[scope.module[in[0]].type];
        if (type->op == spv::OpTypeSampledImage) type = &scope.module[(*type)[0]];
        cube_ = (*type)[1] == spv::DimCube;
        dimensions_ = (*type)[1] == spv::Dim2D ? 2 : 3;
    }

    Terms Result() {
        switch (in_.op) {
            case spv::OpImageQuerySizeLod: return Shortened(Size(scope_[in_[1]][0]));
            case spv::OpImageQueryLevels: return {Size(builder_.Constant(0u))[3]};
            case spv::OpImageQueryLod: return LevelOfDetail();
            default: break;
        }
        ReadOperands();
        if (gatherOffsets_.empty()) return Shortened(Emit(options_, rows_));
        Terms texels;
        for (std::size_t index = 0; index < gatherOffsets_.size(); index += 2) {
            options_.offset = {int(gatherOffsets_[index].Known().value_or(0)),
                               int(gatherOffsets_[index + 1].Known().value_or(0))};
            // The last of a gather's four texels is the one at the offset itself.
            texels.push_back(Emit(options_, rows_)[3]);
        }
        return texels;
    }

private:
    using Rows = std::array<Term, kCallOperands>;

    bool Is(std::initializer_list<spv::Op> ops) const { return std::ranges::count(ops, in_.op) != 0; }

    Terms Shortened(const std::array<Term, 4>& results) const {
        return {results.begin(), results.begin() + scope_.module.ScalarCount(in_.type)};
    }

    void ReadOperands() {
        using namespace spv;
        const bool compares = Is({OpImageSampleDrefImplicitLod, OpImageSampleDrefExplicitLod, OpImageDrefGather,
                                  OpImageSampleProjDrefImplicitLod, OpImageSampleProjDrefExplicitLod});
        const Terms& coordinates = scope_[in_[1]];
        std::copy_n(coordinates.begin(), dimensions_, rows_.begin() + kCoordinates);
        std::size_t next = 2;
        if (compares) rows_[kReference] = scope_[in_[next++]][0];
        if (in_.op == OpImageGather) options_.gatherChannel = int(scope_[in_[next++]][0].Known().value_or(0) & 3);
        if (in_.op >= OpImageSampleProjImplicitLod && in_.op <= OpImageSampleProjDrefExplicitLod)
            for (Term& row : rows_)
                if (row) row = row / coordinates[dimensions_];

        const bool implicit = Is({OpImageSampleImplicitLod, OpImageSampleDrefImplicitLod, OpImageSampleProjImplicitLod,
                                  OpImageSampleProjDrefImplicitLod});
        options_.kind = in_.op == OpImageFetch                   ? SampleKind::Fetch
                        : Is({OpImageGather, OpImageDrefGather}) ? SampleKind::Gather
                                                                 : SampleKind::Slopes;
        if (next < in_.operands.size()) ReadOptions(in_.operands.subspan(next));
        if (implicit) FindSlopes();
    }

    void FindSlopes() {
        options_.slopesFromQuads = true;
        for (std::size_t axis = 0; axis < dimensions_; ++axis) {
            const Term coordinate = rows_[kCoordinates + axis], slope = SlopeOf(coordinate, 0);
            rows_[kSlopesX + axis] = slope;
            rows_[kSlopesY + axis] = SlopeOf(coordinate, 1);
            options_.slopesFromQuads &= builder_.ir[slope.value] == MakeInstruction(Op::AcrossX, 0, {coordinate});
        }
        // The sampler can take those differences itself, and most need none.
        if (options_.slopesFromQuads) std::fill(&rows_[kSlopesX], &rows_[kLod], Term{});
    }

    void ReadOptions(std::span<const std::uint32_t> words) {
        const std::uint32_t mask = words[0];
        std::size_t next = 1;
        const auto take = [&]() -> const Terms& { return scope_[words[next++]]; };
        if (mask & (spv::ImageOperandsBiasMask | spv::ImageOperandsLodMask)) rows_[kLod] = take()[0];
        if (mask & spv::ImageOperandsLodMask && options_.kind == SampleKind::Slopes) options_.kind = SampleKind::Level;
        if (mask & spv::ImageOperandsGradMask) {
            std::ranges::transform(take(), rows_.begin() + kSlopesX, AsSlope);
            std::ranges::transform(take(), rows_.begin() + kSlopesY, AsSlope);
        }
        if (mask & (spv::ImageOperandsConstOffsetMask | spv::ImageOperandsOffsetMask)) AddOffset(take());
        if (mask & spv::ImageOperandsConstOffsetsMask) gatherOffsets_ = take();
    }

    void AddOffset(const Terms& offset) {
        for (std::size_t axis = 0; axis < offset.size(); ++axis) {
            Term& coordinate = rows_[kCoordinates + axis];
            if (options_.kind == SampleKind::Fetch) coordinate = IAdd(coordinate, offset[axis]);
            else if (const auto known = offset[axis].Known()) options_.offset[axis] = std::clamp(int(*known), -64, 64);
            else coordinate = coordinate + ToFloat(offset[axis]) / ToFloat(Size(builder_.Constant(0u))[axis]);
        }
    }

    std::array<Term, 4> Size(Term level) const {
        Rows rows{};
        rows[kLod] = level;
        return Emit({.sampler = options_.sampler, .kind = SampleKind::Size}, rows);
    }

    /// The level that would be read, then the same before it is limited to those that exist.
    Terms LevelOfDetail() const {
        const std::array<Term, 4> size = Size(builder_.Constant(0u));
        const Terms& at = scope_[in_[1]];
        std::array<Term, 2> squares{builder_.Constant(0.f), builder_.Constant(0.f)};
        for (const Op across : {Op::AcrossX, Op::AcrossY}) {
            Terms slopes;
            for (std::size_t axis = 0; axis < dimensions_; ++axis)
                slopes.push_back(builder_.Share(MakeInstruction(across, kExplicitDerivative, {at[axis]})));
            if (cube_) slopes = SlopesOnFace(at, slopes);
            for (std::size_t axis = 0; axis < dimensions_; ++axis) {
                const Term texels = slopes[axis] * ToFloat(size[cube_ ? 0 : axis]);
                Term& square = squares[across == Op::AcrossY];
                square = square + texels * texels;
            }
        }
        const Term level = Apply(Op::Log2, Max(squares[0], squares[1])) * 0.5f;
        return {Clamp(level, 0.f, ToFloat(size[3]) - 1.f), level};
    }

    std::array<Term, 4> Emit(const SampleOptions& options, const Rows& rows) const {
        std::vector<SampleOptions>& samples = builder_.ir.samples;
        const auto index = std::size_t(std::ranges::find(samples, options) - samples.begin());
        if (index == samples.size()) samples.push_back(options);
        Instruction sample{Op::Sample, std::uint32_t(index)};
        // A level that is left out is 0.
        for (std::size_t row = 0; row < rows.size(); ++row)
            if (rows[row] && (row != kLod || rows[row].Known() != 0u))
                sample.operands[row] = builder_.Share(MakeInstruction(Op::Spread, 0, {rows[row]})).value;
        if (rows[kSlopesX])
            sample.operands[kUsesSlopesOperand] = builder_.Leaf(Op::UsesSlopes, std::uint32_t(options.sampler)).value;
        return builder_.ShareFour(sample);
    }

    const Scope& scope_;
    Builder& builder_;
    const SpirvInstruction& in_;
    SampleOptions options_;
    Rows rows_{};
    Terms gatherOffsets_;
    std::size_t dimensions_ = 2;
    bool cube_ = false;
};

}  // namespace

Terms LowerSampling(const Scope& scope, const SpirvInstruction& instruction) {
    return Sampling(scope, instruction).Result();
}

}  // namespace tessera::shader
