#include "startup/output.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "base/fail.hpp"
#include "startup/parameters.hpp"

namespace tessera {

std::string StartupReport::ToString() const {
    std::string text;
    for (const StartupAttempt& attempt : attempts)
        text += fmt::format("{}: {}: {}\n", attempt.renderer, attempt.started ? "started" : "not used", attempt.reason);
    return text;
}

namespace startup {

Output::Output(const DeviceOptions& options, const Environment& environment) : options_(options) {
    CheckParameters(ParametersOf(options_));
    if (options_.window) Fail<StartupError>("this build has no window system");
    const char* chosen = options_.useEnvironment ? std::getenv("TESSERA_RENDERER") : nullptr;
    if (chosen) options_.renderers = {chosen};
    if (options_.renderers.empty()) options_.renderers = {"software"};
    for (const std::string& name : options_.renderers) {
        const auto entry = std::ranges::find(environment.renderers, name, &RendererEntry::name);
        if (entry == environment.renderers.end())
            Fail<StartupError>("there is no renderer {:?}; choose from {}", name, fmt::join(RendererNames(), ", "));
        try {
            auto renderer =
                entry->create({.threads = options_.threads, .gpuIndex = options_.gpuIndex, .debug = options_.debug});
            if (environment.wrap) renderer = environment.wrap(std::move(renderer));
            parameters_ = StepDown(ParametersOf(options_), renderer->Info().profile, false);
            report_.attempts.push_back({name, true, renderer->Info().driver.name});
            renderer_ = std::move(renderer);
            return;
        } catch (const Error& error) {
            report_.attempts.push_back({name, false, error.what()});
        }
    }
    Fail<StartupError>("no renderer could be started:\n{}", report_.ToString());
}

Output::~Output() = default;

}  // namespace startup
}  // namespace tessera
