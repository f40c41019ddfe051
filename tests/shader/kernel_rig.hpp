// Runs CPU kernels on made-up inputs, with no renderer.
#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <random>

#include "shader/cpu_kernel.hpp"

namespace tessera::shader {

/// Answers with a mixture of all of a request's operands, so that a wrong one shows.
inline void SampleOperands(const CpuSampler&, const SampleRequest& request) {
    for (int lane = 0; lane < request.count; ++lane) {
        const auto at = [&](const float* row) {
            if (!row) return 0.f;
            const bool integer = request.kind == SampleKind::Fetch || request.kind == SampleKind::Size;
            return integer ? float(std::bit_cast<std::int32_t>(row[lane])) : row[lane];
        };
        const float rest =
            at(request.coordinates[2]) + at(request.lod) + at(request.reference) + float(request.offset[0]);
        // The slopes of u across and of v down.
        const auto slope = [&](int axis, const float* row) {
            const float* coordinate = request.coordinates[axis];
            return request.slopesFromQuads ? coordinate[lane | (1 << axis)] - coordinate[lane & ~(1 << axis)] : at(row);
        };
        const float values[]{at(request.coordinates[0]), at(request.coordinates[1]), rest,
                             1 + slope(0, request.slopeX[0]) + 2 * slope(1, request.slopeY[1])};
        for (int channel = 0; channel < 4; ++channel) request.results[channel][lane] = values[channel];
    }
}

struct KernelRig {
    std::vector<Row> inputs{kInputRows}, outputs{kOutputRows};
    /// Rows, for their alignment.
    std::vector<Row> uniforms{64};
    CpuSampler sampler{SampleOperands};

    void Randomise(std::mt19937& random) {
        std::uniform_real_distribution<float> number(-2, 2);
        for (std::vector<Row>* rows : {&inputs, &uniforms})
            for (Row& row : *rows)
                for (float& lane : row.lanes) lane = number(random);
        for (float& lane : inputs[kFrontFacingRow].lanes) lane = std::bit_cast<float>(random() % 2 ? ~0u : 0u);
    }

    template <class T>
    void SetUniform(std::uint32_t offset, const T& value) {
        std::memcpy(reinterpret_cast<std::byte*>(uniforms.data()) + offset, &value, sizeof value);
    }

    void Run(const CpuKernel& kernel, int count) {
        const KernelInfo& info = kernel.Info();
        // Whatever the kernel has not asked for is poisoned.
        Row poison;
        std::ranges::fill(poison.lanes, std::bit_cast<float>(~0u));
        std::vector<Row> scratch(info.scratchRows, poison), constants(info.constantBytes / sizeof(Row) + 1, poison);
        std::vector<Row> given = inputs;
        std::uint64_t slopes = 0;
        for (const SlopeNeeds& needs : info.slopes) slopes |= sampler.usesSlopes ? needs.varyings : 0;
        for (int row = 0; row < kLocationRows; ++row) {
            if (!(info.inputs >> row & 1)) given[row] = poison;
            if (!(slopes >> row & 1)) given[kSlopeXRow + row] = given[kSlopeYRow + row] = poison;
        }
        std::ranges::fill(outputs, poison);

        const std::vector<const CpuSampler*> samplers(kTextureSlots, &sampler);
        auto* constantBytes = reinterpret_cast<std::byte*>(constants.data());
        const Bindings bindings{constantBytes, reinterpret_cast<const std::byte*>(uniforms.data()), samplers.data()};
        kernel.Prepare(bindings.uniforms, constantBytes);
        kernel.Run(bindings, {count, given.data(), outputs.data(), scratch.data()});
    }

    /// The bits of the rows that a kernel says it writes, with all NaNs alike.
    std::vector<std::uint32_t> Written(const KernelInfo& info, Stage stage, int count) const {
        std::vector<std::uint32_t> words;
        for (int row = 0; row < kOutputRows; ++row) {
            const bool written = row < kLocationRows
                                     ? info.outputs >> row & 1
                                     : stage == Stage::Vertex || (row == kDiscardRow && info.discards) ||
                                           (row == kFragDepthRow && info.writesDepth);
            for (const float lane : std::span(outputs[row].lanes, written ? count : 0))
                words.push_back(lane != lane ? ~0u : std::bit_cast<std::uint32_t>(lane));
        }
        return words;
    }
};

}  // namespace tessera::shader
