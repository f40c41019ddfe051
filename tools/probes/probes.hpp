// Puts a device's answers to the test, through the public API alone.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "tessera/graphics_device.hpp"

namespace tessera::probes {

/// The highest rung that a probe reached.
enum class Proof {
    /// The answer is no.
    None,
    /// The answer is yes.
    Reported,
    /// What the probe needs could be made.
    Created,
    /// Its calls were accepted, and the device finished them.
    Completed,
    /// The renderer that was asked for ran the frame: a mark that was drawn with it came back.
    Engaged,
    /// The result is the right one, and not a plausible wrong one.
    Pixels,
};

std::string_view Name(Proof proof);

struct Finding {
    /// "capabilities", "features", "formats" or "limits".
    std::string group{};
    /// Of a format, "Color.Sampled".
    std::string name{};
    bool supported = false;
    Proof proof = Proof::None;
    /// Empty unless the answer was false: a yes that fell short, or a no that was not refused by name.
    std::string problem{};
    /// With a problem, the last draw's claim.
    std::string claim{};
    /// Empty below Proof::Engaged. Counts and bytes are shown as pixels too.
    Image expected{}, actual{};
};

/// Is told of each probe before it runs, in case it never ends, and after.
struct Observer {
    std::function<void(const Finding&)> starting = [](const Finding&) {};
    std::function<void(const Finding&)> found{};
};

// `renderer` is the name that the device was asked for. Probes leave its state changed.

Finding Examine(GraphicsDevice& device, std::string_view renderer, Capability capability);
/// Every capability, feature, format usage and limit.
void ExamineAll(GraphicsDevice& device, std::string_view renderer, const Observer& observer);

}  // namespace tessera::probes
