#include "tessera/adapter.hpp"

#include "startup/output.hpp"
#include "startup/parameters.hpp"
#include "startup/settings.hpp"

namespace tessera {
namespace {

/// Starts what `options` would, but shows nothing and records nothing.
startup::Output StartUnseen(const Adapter& adapter, const DeviceOptions& options) {
    DeviceOptions unseen = startup::ResolveForSideTask(options);
    unseen.adapter = adapter.id;
    if (unseen.window) unseen.window = WindowOptions{};
    return startup::Output(unseen, {.showsWindow = false});
}

}  // namespace

std::vector<Adapter> Adapter::All() {
    std::vector<Adapter> adapters = platform::ListDisplays();
    if (adapters.empty()) adapters.emplace_back();
    return adapters;
}

Adapter Adapter::Default() { return All().front(); }

bool Adapter::IsProfileSupported(GraphicsProfile profile, const DeviceOptions& options) const {
    DeviceOptions unlimited = options;
    unlimited.profile = GraphicsProfile::Native;
    return startup::MissingFor(profile, StartUnseen(*this, unlimited).Renderer().Info().profile).empty();
}

BackBufferFormat Adapter::QueryBackBufferFormat(const BackBufferFormat& wanted, const DeviceOptions& options) const {
    const PresentationParameters given =
        StartUnseen(*this, options)
            .Plan({.width = 1, .height = 1, .format = wanted.format, .depth = wanted.depth, .samples = wanted.samples});
    return {given.format, given.depth, given.samples};
}

}  // namespace tessera
