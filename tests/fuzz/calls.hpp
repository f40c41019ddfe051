// Makes the calls on a device that a string of bytes spells out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "base/byte_reader.hpp"
#include "startup/environment.hpp"
#include "tessera/device_options.hpp"

namespace tessera::fuzz {

struct CallRecord {
    /// The bytes from this call's on.
    Bytes bytes;
    /// Empty unless it threw.
    std::string error;
    /// A hash of what it read back.
    std::size_t seen = 0;
};

struct Transcript {
    std::vector<CallRecord> calls;
    /// A hash of the state and of each resource at the end.
    std::vector<std::size_t> ending;
    std::uint64_t draws = 0;
};

/// A small software device on one thread.
DeviceOptions SmallOptions();

/// Makes the call that it is given, and may try it again if it throws. No shader is compiled or validated
/// inside one, since glslang and SPIRV-Tools do not survive a failed allocation.
using CallWrapper = std::function<void(const std::function<void()>& call)>;

/// Tessera's errors are noted. Any other exception passes through.
Transcript MakeCalls(Bytes bytes, const DeviceOptions& options, const startup::Environment& environment = {},
                     const CallWrapper& wrapper = {});

/// Makes again the calls of `first` that did not throw. Describes the first difference in what they saw, or gives "".
std::string RepeatCalls(const Transcript& first, const DeviceOptions& options);

std::vector<std::byte> RandomBytes(std::uint32_t seed, std::size_t count);

}  // namespace tessera::fuzz
