#include "shader/row_operations.hpp"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "shader/row_operations.cpp"
#include <hwy/foreach_target.h>
// Must come after foreach_target.h.
#include "shader/operations-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tessera::shader::HWY_NAMESPACE {
namespace {

using ops::kLanes;

#define TESSERA_WRAP(name, operands, cost)                 \
    struct name {                                          \
        template <class... Values>                         \
        static HWY_INLINE ops::V Apply(Values... values) { \
            return ops::name(values...);                   \
        }                                                  \
    };
TESSERA_LANE_OPERATIONS(TESSERA_WRAP)
#undef TESSERA_WRAP

template <class Operation, std::size_t... kOperand>
HWY_INLINE void OverLanes(const RowArguments& arguments, const RowFrame& frame, std::index_sequence<kOperand...>) {
    const float* operands[]{frame.Find(arguments.operands[kOperand])...};
    const std::size_t steps[]{arguments.operands[kOperand].step / sizeof(float)...};
    float* result = frame.Find(arguments.result);
    const float* const end = result + (arguments.result.step ? frame.bytes / kGroupBytes : 1) * kLaneGroup;
    do {
#pragma GCC unroll 2
        for (int lane = 0; lane < kLaneGroup; lane += kLanes)
            ops::Store(Operation::Apply(ops::Load(operands[kOperand] + lane)...), result + lane);
        ((operands[kOperand] += steps[kOperand]), ...);
        result += kLaneGroup;
    } while (result != end);
}

template <class Operation, std::size_t kOperands>
void OverRow(const RowArguments& arguments, const RowFrame& frame) {
    OverLanes<Operation>(arguments, frame, std::make_index_sequence<kOperands>());
}

void LoadFour(const std::byte* array, std::uint32_t last, const float* offsets, const std::array<float*, 4>& results,
              int count) {
    for (int lane = 0; lane < count; lane += kLanes) {
        ops::V x, y, z, w;
        ops::LoadFour(array, last, ops::Load(offsets + lane), x, y, z, w);
        ops::Store(x, results[0] + lane);
        ops::Store(y, results[1] + lane);
        ops::Store(z, results[2] + lane);
        ops::Store(w, results[3] + lane);
    }
}

bool Any(const float* lanes, int count, bool truth) { return ops::AnyInRow(lanes, count, truth); }

void ValidLanes(float* lanes, int count) {
    for (int lane = 0; lane < kBatchLanes; lane += kLanes) ops::Store(ops::ValidLanes(lane, count), lanes + lane);
}

void Broadcast(const std::byte* words, std::size_t count, float* groups) {
    for (std::size_t index = 0; index < count; ++index) {
        const ops::V value = ops::Broadcast(words + 4 * index);
        for (int lane = 0; lane < kLaneGroup; lane += kLanes) ops::Store(value, groups + index * kLaneGroup + lane);
    }
}

#define TESSERA_INSTANTIATE(name, operands, cost) OverRow<name, operands>,
constexpr RowOperations kRowOperations{
    {TESSERA_LANE_OPERATIONS(TESSERA_INSTANTIATE)}, LoadFour, Any, ValidLanes, Broadcast};
#undef TESSERA_INSTANTIATE

}  // namespace
}  // namespace tessera::shader::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "simd/dispatch.hpp"

namespace tessera::shader {

const RowOperations& RowOperationsFor(simd::Level level) { return *TESSERA_SIMD_PICK(level, kRowOperations); }

std::uint32_t Evaluate(Op op, const std::array<std::uint32_t, 4>& operands) {
    static const RowOperations& operations = RowOperationsFor(simd::AvailableLevels().at(0));
    Row row;
    operations.broadcast(reinterpret_cast<const std::byte*>(operands.data()), operands.size(), row.lanes);
    const RowFrame frame{.bases = {reinterpret_cast<std::byte*>(row.lanes)}};
    operations.lanes[std::size_t(op)]({.operands = {{{0}, {kGroupBytes}, {2 * kGroupBytes}, {3 * kGroupBytes}}}},
                                      frame);
    return std::bit_cast<std::uint32_t>(row.lanes[0]);
}

}  // namespace tessera::shader
#endif
