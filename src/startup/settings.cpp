#include "startup/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "frame/capabilities.hpp"
#include "platform/system.hpp"
#include "startup/parameters.hpp"

namespace tessera::startup {
namespace {

constexpr int kMaxThreads = 1024;

struct Settings : DeviceOptions {
    bool headless = false;
    /// Who chose the renderers.
    std::string rendererOrigin = "DeviceOptions::renderers";
};

std::string_view Trim(std::string_view text) {
    constexpr std::string_view kSpace = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
    return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

/// Case, hyphens and underscores do not matter in a name.
std::string Fold(std::string_view name) {
    std::string folded;
    for (const char letter : Trim(name))
        if (letter != '-' && letter != '_')
            folded += letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
    return folded;
}

template <class Names>
std::optional<int> IndexOf(std::string_view name, const Names& names) {
    const auto found = std::ranges::find(names, Fold(name), [](std::string_view known) { return Fold(known); });
    return found == std::end(names) ? std::nullopt : std::optional(int(found - std::begin(names)));
}

template <class Names>
int ParseChoice(const Assignment& given, const Names& names) {
    if (const auto index = IndexOf(given.value, names)) return *index;
    Fail<StartupError>("{}: {} cannot be {:?}; choose from {}", given.origin, given.key, given.value,
                       fmt::join(names, ", "));
}

constexpr std::array kSwitchWords{"off", "on", "false", "true", "no", "yes", "0", "1"};

bool ParseSwitch(const Assignment& given) {
    // Fold would read -1 as 1.
    if (Trim(given.value).starts_with('-'))
        Fail<StartupError>("{}: {} must be on or off, not {:?}", given.origin, given.key, given.value);
    return ParseChoice(given, kSwitchWords) % 2 == 1;
}

int ParseNumber(const Assignment& given, int least, int most) {
    const std::string_view text = Trim(given.value);
    int number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || number < least || number > most)
        Fail<StartupError>("{}: {} must be a whole number from {} to {}, not {:?}", given.origin, given.key, least,
                           most, given.value);
    return number;
}

void SetRenderers(Settings& settings, const Assignment& given) {
    settings.renderers.clear();
    for (std::string_view rest = given.value; !rest.empty();) {
        const std::string_view name = rest.substr(0, rest.find(','));
        if (!Trim(name).empty()) settings.renderers.emplace_back(Trim(name));
        rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    }
    if (settings.renderers.size() == 1 && Fold(settings.renderers[0]) == "auto") settings.renderers.clear();
    settings.rendererOrigin = given.origin;
    settings.headless = false;
}

template <auto Member>
void SetSwitch(Settings& settings, const Assignment& given) {
    settings.*Member = ParseSwitch(given);
}

template <auto Member, int Least, int Most>
void SetNumber(Settings& settings, const Assignment& given) {
    settings.*Member = ParseNumber(given, Least, Most);
}

void SetProfile(Settings& settings, const Assignment& given) {
    settings.profile = GraphicsProfile(ParseChoice(given, std::array{"reach", "hidef", "native"}));
}

void SetMode(Settings& settings, const Assignment& given) {
    constexpr std::array kModes{"letterbox",    "overscan", "stretch",     "native",
                                "fixed-height", "integer",  "match-window"};
    settings.mode = PresentationMode(ParseChoice(given, kModes));
}

void SetCapture(Settings& settings, const Assignment& given) { settings.capture = PathFromText(given.value); }

enum class Flag { None, WithValue, Switch };

struct Setting {
    std::string_view key;
    const char* variable;
    void (*apply)(Settings&, const Assignment&);
    /// Few are flags, since the rest of the command line is the program's.
    Flag flag = Flag::None;
};

/// Within a layer they are applied in this order, so `headless` follows `renderer`, which clears it.
constexpr Setting kSettings[] = {
    {"renderer", "TESSERA_RENDERER", SetRenderers, Flag::WithValue},
    {"headless", "TESSERA_HEADLESS", SetSwitch<&Settings::headless>, Flag::Switch},
    {"profile", "TESSERA_PROFILE", SetProfile, Flag::WithValue},
    {"render-thread", "TESSERA_RENDER_THREAD", SetSwitch<&Settings::renderThread>, Flag::Switch},
    {"gpu-index", "TESSERA_GPU_INDEX", SetNumber<&Settings::gpuIndex, 0, 255>, Flag::WithValue},
    {"allow-lower-profile", "TESSERA_ALLOW_LOWER_PROFILE", SetSwitch<&Settings::allowLowerProfile>},
    {"threads", "TESSERA_THREADS", SetNumber<&Settings::threads, 0, kMaxThreads>},
    {"width", "TESSERA_WIDTH", SetNumber<&Settings::width, 1, 65536>},
    {"height", "TESSERA_HEIGHT", SetNumber<&Settings::height, 1, 65536>},
    {"samples", "TESSERA_SAMPLES", SetNumber<&Settings::samples, 0, 64>},
    {"full-screen", "TESSERA_FULL_SCREEN", SetSwitch<&Settings::fullScreen>},
    {"swap-interval", "TESSERA_SWAP_INTERVAL", SetNumber<&Settings::swapInterval, 0, kMaxSwapInterval>},
    {"presentation-mode", "TESSERA_PRESENTATION_MODE", SetMode},
    {"debug", "TESSERA_DEBUG", SetSwitch<&Settings::debug>},
    {"flush-every-command", "TESSERA_FLUSH_EVERY_COMMAND", SetSwitch<&Settings::flushEveryCommand>},
    {"capture", "TESSERA_CAPTURE", SetCapture},
};

const Setting& FindSetting(const Assignment& given) {
    std::vector<std::string_view> keys;
    for (const Setting& setting : kSettings) keys.push_back(setting.key);
    if (const auto index = IndexOf(given.key, keys)) return kSettings[*index];
    Fail<StartupError>("{}: there is no setting {:?}; choose from {}", given.origin, given.key, fmt::join(keys, ", "));
}

SettingsLayer ReadVariables() {
    SettingsLayer layer;
    for (const Setting& setting : kSettings)
        if (std::string value = platform::EnvironmentVariable(setting.variable); !value.empty())
            layer.assignments.push_back({std::string(setting.key), std::move(value), setting.variable});
    return layer;
}

SettingsLayer ReadFlags(const std::vector<std::string>& arguments) {
    SettingsLayer layer;
    for (auto word = arguments.begin(); word != arguments.end() && *word != "--"; ++word) {
        const std::size_t equals = word->find('=');
        const std::string flag = word->substr(0, equals);
        const auto* setting = std::ranges::find_if(kSettings, [&](const Setting& known) {
            return known.flag != Flag::None && flag == fmt::format("--{}", known.key);
        });
        if (setting == std::end(kSettings)) continue;

        const bool hasNext = word + 1 != arguments.end() && !word[1].starts_with('-');
        std::string value = "on";
        if (equals != std::string::npos) value = word->substr(equals + 1);
        else if (hasNext && (setting->flag == Flag::WithValue || IndexOf(word[1], kSwitchWords))) value = *++word;
        else if (setting->flag == Flag::WithValue) Fail<StartupError>("{} needs a value", flag);
        layer.assignments.push_back({std::string(setting->key), value, flag});
    }
    return layer;
}

std::vector<SettingsLayer> ReadLayers(const DeviceOptions& options) {
    std::vector<SettingsLayer> layers;
    const std::string named = options.useEnvironment ? platform::EnvironmentVariable("TESSERA_SETTINGS") : "";
    std::error_code error;
    if (!named.empty()) layers = ReadSettingsFile(PathFromText(named));
    else if (!options.settingsFile.empty() && (std::filesystem::exists(options.settingsFile, error) || error))
        layers = ReadSettingsFile(options.settingsFile);
    if (options.useEnvironment) layers.push_back(ReadVariables());
    layers.push_back(ReadFlags(options.arguments));
    return layers;
}

/// A stronger source may overrule a weaker one, but none may contradict itself.
void Apply(const SettingsLayer& layer, const Environment& environment, Settings& settings) {
    std::map<const Setting*, const Assignment*> given;
    for (const Assignment& assignment : layer.assignments) {
        // A flag may be repeated, and the last one counts. Two spellings in a file have no order.
        const Assignment* earlier = std::exchange(given[&FindSetting(assignment)], &assignment);
        if (earlier && earlier->key != assignment.key)
            Fail<StartupError>("{}: {} is set twice", assignment.origin, assignment.key);
    }
    Settings alone;
    for (const auto& [setting, assignment] : given) {
        setting->apply(alone, *assignment);
        if (layer.applies) setting->apply(settings, *assignment);
    }

    const auto isHeadless = [](const std::string& name) { return Fold(name) == "headless"; };
    if (alone.headless && !std::ranges::all_of(alone.renderers, isHeadless))
        Fail<StartupError>("{}: headless draws nothing, so it cannot go with another renderer", alone.rendererOrigin);
    const auto hasNoGpu = [&](const std::string& name) {
        const RendererEntry* entry = environment.Find(Fold(name));
        return entry && !entry->hasDriver;
    };
    if (alone.gpuIndex &&
        (alone.headless || (!alone.renderers.empty() && std::ranges::all_of(alone.renderers, hasNoGpu))))
        Fail<StartupError>("gpu-index cannot go with the {} renderer, which uses no GPU",
                           alone.headless ? "headless" : Fold(alone.renderers[0]));
}

void CheckOptions(const DeviceOptions& options) {
    CheckParameters(ParametersOf(options));
    if (options.threads < 0 || options.threads > kMaxThreads)
        Fail<ArgumentError>("threads must be from 0 to {}, not {}", kMaxThreads, options.threads);
    if (options.gpuIndex.value_or(0) < 0)
        Fail<ArgumentError>("gpuIndex cannot be negative, and is {}", *options.gpuIndex);
    if (unsigned(options.profile) > unsigned(GraphicsProfile::Native))
        Fail<ArgumentError>("{} is not a GraphicsProfile", int(options.profile));
    if (unsigned(options.pixelCenter) > unsigned(PixelCenter::Integer))
        Fail<ArgumentError>("{} is not a PixelCenter", int(options.pixelCenter));
    for (const Capability capability : options.required)
        if (unsigned(capability) >= kCapabilityCount) Fail<ArgumentError>("{} is not a Capability", int(capability));
    if (!options.window) return;
    if (options.window->width < 0 || options.window->height < 0)
        Fail<ArgumentError>("a window cannot be {}x{}", options.window->width, options.window->height);
    if (options.window->sdlWindow && options.window->nativeHandle)
        Fail<ArgumentError>("a window is borrowed by sdlWindow or by nativeHandle, not by both");
}

void CheckProfileAllowsRequirements(const DeviceOptions& options) {
    if (options.required.empty()) return;
    CapabilityProfile everything;
    for (int feature = 0; feature < kFeatureCount; ++feature) everything.Set(Feature(feature), true);
    for (int limit = 0; limit < kLimitCount; ++limit) everything.Set(Limit(limit), INT32_MAX);
    const CapabilityProfile allowed = frame::Narrow(everything, options.profile);
    for (const Capability capability : options.required)
        if (everything.Supports(capability) && !allowed.Supports(capability))
            Fail<StartupError>("{} is required, but the {} profile does not have it", Name(capability),
                               frame::Name(options.profile));
}

}  // namespace

DeviceOptions ResolveSettings(const DeviceOptions& options, const Environment& environment) {
    Settings settings{options};
    for (const SettingsLayer& layer : ReadLayers(options)) Apply(layer, environment, settings);
    if (settings.headless) settings.renderers = {"headless"};
    CheckOptions(settings);
    CheckProfileAllowsRequirements(settings);

    std::vector<std::string_view> names;
    names.reserve(environment.renderers.size());
    for (const RendererEntry& entry : environment.renderers) names.push_back(entry.name);
    for (std::string& name : settings.renderers)
        name = names[ParseChoice({"renderer", name, settings.rendererOrigin}, names)];
    return std::move(static_cast<DeviceOptions&>(settings));
}

DeviceOptions ResolveForSideTask(const DeviceOptions& options) {
    DeviceOptions resolved = ResolveSettings(options, {});
    resolved.useEnvironment = resolved.fullScreen = false;
    resolved.arguments.clear();
    resolved.settingsFile.clear();
    resolved.capture.clear();
    return resolved;
}

}  // namespace tessera::startup
