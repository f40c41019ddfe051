// Writes a schedule as C++ that calls the library of operations.
#pragma once

#include <string>

#include "shader/schedule.hpp"

namespace tessera::kernelgen {

struct KernelSource {
    /// Defines `Prepare<name>` and `Run<name>`, for whichever instruction set it is compiled for.
    std::string text;
    int scratchRows = 0;
    std::size_t constantBytes = 0;
};

/// `table` names the array that holds Ir::table.
KernelSource WriteKernel(const shader::Schedule& schedule, std::string_view name, std::string_view table);

/// The words that make a kernel run `variant`: see NativeVariant::choices.
std::vector<std::uint64_t> ChoicesOf(const shader::Schedule& schedule, std::size_t variant);

}  // namespace tessera::kernelgen
