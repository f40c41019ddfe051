// toml++ 3.3 asserts things that a damaged file makes false, and with NDEBUG has the compiler assume them.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "startup/settings.hpp"

namespace tessera::startup {
namespace {

constexpr std::size_t kMaxSettingsBytes = 1 << 20;
/// Each dot in a key nests a table, and toml++ walks them recursively.
constexpr int kMaxDots = 4096;
constexpr std::array<std::string_view, 4> kPlatforms{"linux", "windows", "macos", "web"};
#if defined(_WIN32)
constexpr std::string_view kThisPlatform = "windows";
#elif defined(__APPLE__)
constexpr std::string_view kThisPlatform = "macos";
#elif defined(__EMSCRIPTEN__)
constexpr std::string_view kThisPlatform = "web";
#else
constexpr std::string_view kThisPlatform = "linux";
#endif

/// As it would be written in a variable, so that one parser serves every source.
std::string ValueText(const toml::node& node, const std::string& origin) {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* number = node.as_integer()) return std::to_string(number->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    if (!node.is_array()) Fail<StartupError>("{}: expected text, a whole number, true, false or a list", origin);
    std::vector<std::string> items;
    for (const toml::node& item : *node.as_array()) items.push_back(ValueText(item, origin));
    return fmt::format("{}", fmt::join(items, ","));
}

}  // namespace

std::vector<SettingsLayer> ReadSettingsFile(const std::filesystem::path& path) {
    const auto origin = [&](const toml::source_region& source) {
        return fmt::format("{:?}, line {}", PathToText(path), source.begin.line);
    };
    toml::table file;
    try {
        const std::vector<std::byte> bytes = ReadFile(path, kMaxSettingsBytes);
        if (std::ranges::count(bytes, std::byte{'.'}) > kMaxDots)
            Fail<StartupError>("{:?} has more than {} dots", PathToText(path), kMaxDots);
        file = toml::parse(AsText(bytes));
    } catch (const toml::parse_error& error) {
        Fail<StartupError>("{}: {:?}", origin(error.source()), error.description());
    } catch (const LoadError& error) {
        throw StartupError(error.what());
    }

    std::vector<SettingsLayer> layers(1);
    const auto add = [&](SettingsLayer& layer, const toml::key& key, const toml::node& value) {
        const std::string place = origin(key.source());
        layer.assignments.push_back({std::string(key.str()), ValueText(value, place), place});
    };
    for (const auto& [key, value] : file) {
        if (!value.is_table()) {
            add(layers.front(), key, value);
            continue;
        }
        if (std::ranges::find(kPlatforms, key.str()) == kPlatforms.end())
            Fail<StartupError>("{}: there is no platform {:?}; choose from {}", origin(key.source()), key.str(),
                               fmt::join(kPlatforms, ", "));
        SettingsLayer& section = layers.emplace_back(SettingsLayer{.applies = key.str() == kThisPlatform});
        for (const auto& [innerKey, innerValue] : *value.as_table()) add(section, innerKey, innerValue);
    }
    return layers;
}

}  // namespace tessera::startup
