// The library of operations as the interpreter calls it: each over a row of lanes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "shader/ir.hpp"
#include "simd/level.hpp"

namespace tessera::shader {

/// A value that is the same in every lane takes one group of lanes, not a row.
inline constexpr std::uint32_t kGroupBytes = kLaneGroup * sizeof(float);

/// The blocks of memory that operands lie in.
enum RowBase : std::uint16_t {
    kScratchBase,
    kInputBase,
    kOutputBase,
    kLiteralBase,
    kUniformBase,
    kTableBase,
    kNullBase,
    kBases
};

struct RowOperand {
    std::uint32_t offset = 0;
    RowBase base = kScratchBase;
    /// From one group of lanes to the next: kGroupBytes, or 0.
    std::uint16_t step = 0;

    bool operator==(const RowOperand&) const = default;
};

struct RowFrame {
    std::array<std::byte*, kBases> bases{};
    /// Of a row's lanes, rounded up to whole groups.
    std::size_t bytes = kGroupBytes;
    std::uint32_t* turnsLeft = nullptr;

    float* Find(const RowOperand& operand) const {
        return reinterpret_cast<float*>(bases[operand.base] + operand.offset);
    }
};

/// What one lane operation works on.
struct RowArguments {
    RowOperand result{};
    std::array<RowOperand, 4> operands{};
};

using RowFunction = void (*)(const RowArguments& arguments, const RowFrame& frame);

struct RowOperations {
    std::array<RowFunction, kLaneOperationCount> lanes;
    void (*loadFour)(const std::byte* array, std::uint32_t last, const float* offsets,
                     const std::array<float*, 4>& results, int count);
    bool (*any)(const float* lanes, int count, bool truth);
    void (*validLanes)(float* lanes, int count);
    /// Fills a group of lanes from each word.
    void (*broadcast)(const std::byte* words, std::size_t count, float* groups);
};

const RowOperations& RowOperationsFor(simd::Level level);

/// What a lane operation gives for constant operands.
std::uint32_t Evaluate(Op op, const std::array<std::uint32_t, 4>& operands);

}  // namespace tessera::shader
