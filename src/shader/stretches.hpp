// Compiled code takes a few lanes at a time through many steps, in registers. Calls and barriers need all the lanes of
// a batch at once, and so cut it into stretches. Only the values that pass from one to another go to memory.
#pragma once

#include "shader/schedule.hpp"

namespace tessera::shader {

/// Wraps the steps of `schedule.run` in Stretch steps, apart from calls, barriers, the instructions that `leftOut`
/// picks, and the control flow around those. Gives, for each value, whether more than one stretch touches it.
std::vector<bool> CutIntoStretches(Schedule& schedule, const std::function<bool(Value)>& leftOut = {});

bool HasLoop(const Steps& steps);

}  // namespace tessera::shader
