// A CapabilityProfile as text and as JSON.
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "tessera/capabilities.hpp"

namespace tessera {
namespace {

std::vector<int> SampleCountsOf(const FormatSupport& format) {
    std::vector<int> counts;
    for (int count = 1; count > 0 && count <= format.sampleCounts; count <<= 1)
        if (format.sampleCounts & count) counts.push_back(count);
    return counts;
}

std::vector<std::string_view> UsagesWith(const FormatSupport& format, Support support) {
    std::vector<std::string_view> names;
    for (int usage = 0; usage < kFormatUsageCount; ++usage)
        if (format.usages[usage] == support) names.push_back(Name(FormatUsage(usage)));
    return names;
}

}  // namespace

std::string CapabilityProfile::ToText() const {
    std::string text = "Capabilities\n";
    for (int index = 0; index < kCapabilityCount; ++index)
        text += fmt::format("  {:34}{}\n", Name(Capability(index)), Supports(Capability(index)) ? "yes" : "no");
    text += "Features\n";
    for (int index = 0; const auto& [support, note] : features)
        text += fmt::format("  {:34}{}{}{}\n", Name(Feature(index++)), Name(support), note.empty() ? "" : ": ", note);
    text += "Limits\n";
    for (int index = 0; const auto& limit : limits)
        text += fmt::format("  {:34}{}\n", Name(Limit(index++)), limit ? std::to_string(*limit) : "Unknown");
    text += "Formats\n";
    for (int index = 0; const FormatSupport& format : formats) {
        const auto yes = UsagesWith(format, Support::Supported), unknown = UsagesWith(format, Support::Unknown);
        text += fmt::format("  {:17}{}{}", Describe(SurfaceFormat(index++)).name, fmt::join(yes, " "),
                            yes.empty() ? "none" : "");
        if (format.sampleCounts > 1) text += fmt::format("; samples {}", fmt::join(SampleCountsOf(format), " "));
        if (!unknown.empty()) text += fmt::format("; unknown {}", fmt::join(unknown, " "));
        text += '\n';
    }
    return text;
}

std::string CapabilityProfile::ToJson() const {
    nlohmann::ordered_json json;
    for (int index = 0; index < kCapabilityCount; ++index)
        json["capabilities"][Name(Capability(index))] = Supports(Capability(index));
    for (int index = 0; const auto& [support, note] : features)
        json["features"][Name(Feature(index++))] = {{"support", Name(support)}, {"note", note}};
    for (int index = 0; const auto& limit : limits) {
        auto& value = json["limits"][Name(Limit(index++))];
        if (limit) value = *limit;
    }
    for (int index = 0; const FormatSupport& format : formats) {
        auto& entry = json["formats"][Describe(SurfaceFormat(index++)).name];
        for (int usage = 0; usage < kFormatUsageCount; ++usage)
            entry["usages"][Name(FormatUsage(usage))] = Name(format.usages[usage]);
        entry["sampleCounts"] = SampleCountsOf(format);
    }
    return json.dump(2, ' ', true, nlohmann::json::error_handler_t::replace);
}

}  // namespace tessera
