#include "probes/probes.hpp"

#include <fmt/format.h>

#include "probes/climb.hpp"

namespace tessera::probes {
namespace {

#define TESSERA_PROBE(name, feature, question) std::pair{Feature::feature, &Probe##name},
constexpr std::array kCapabilityProbes{TESSERA_CAPABILITIES(TESSERA_PROBE)};
#undef TESSERA_PROBE

bool NamesItsCause(std::string_view message) {
    return std::ranges::any_of(std::array{"Capability::", "Feature::", "FormatUsage::", "Limit::"},
                               [&](std::string_view prefix) { return message.find(prefix) != message.npos; });
}

class Examiner {
public:
    Examiner(GraphicsDevice& device, std::string_view renderer) : device_(device), renderer_(renderer) {}

    /// Fills in the rest of a finding that has only its answer.
    Finding Judge(Finding finding, const Probe& probe, bool refuses = true) const {
        if (finding.supported) {
            finding.proof = Proof::Reported;
            Prove(finding, probe);
        } else if (probe && refuses) {
            finding.problem = WhyNotRefused<NotSupportedError>(probe, NamesItsCause);
        }
        return finding;
    }

    /// A limit must be reachable, and one more must be refused.
    Finding Judge(Finding finding, Limit limit) const {
        const std::int64_t amount = device_.GetCapabilities().Get(limit);
        if (finding.supported) finding.proof = Proof::Reported;
        if (const Probe within = LimitProbe(limit, amount); within && finding.supported) Prove(finding, within);
        if (const Probe beyond = LimitProbe(limit, amount + 1, true); beyond && finding.problem.empty())
            finding.problem = WhyNotRefused<Error>(beyond, [](std::string_view) { return true; });
        return finding;
    }

private:
    void Prove(Finding& finding, const Probe& probe) const {
        try {
            if (!probe) throw Error("the answer is yes, but no call can use it");
            Climb climb(device_, renderer_, finding);
            probe(climb);
            finding.claim.clear();
        } catch (const std::exception& error) {
            // Most probes draw with a few lines of GLSL, which some builds and renderers cannot take.
            const bool wantsGlsl =
                std::string_view(error.what()).find("Capability::CustomEffects") != std::string_view::npos;
            if (wantsGlsl && !device_.Supports(Capability::CustomEffects)) return;
            finding.problem = error.what();
            if (finding.claim.empty()) finding.claim = device_.DescribeLastDraw();
        }
    }

    template <class Refusal>
    std::string WhyNotRefused(const Probe& probe, bool (*isClear)(std::string_view)) const {
        Finding scratch;
        try {
            Climb climb(device_, renderer_, scratch);
            probe(climb);
        } catch (const std::exception& error) {
            const bool refused = dynamic_cast<const Refusal*>(&error) && isClear(error.what());
            if (scratch.proof < Proof::Completed)
                return refused ? "" : fmt::format("it is not refused by name: {}", error.what());
        }
        return "what the answer rules out was accepted";
    }

    GraphicsDevice& device_;
    std::string_view renderer_;
};

Finding AnswerOf(const GraphicsDevice& device, Capability capability) {
    return {"capabilities", std::string(Name(capability)), device.Supports(capability)};
}

}  // namespace

std::string_view Name(Proof proof) {
    constexpr std::array kNames{"none", "reported", "created", "completed", "engaged", "pixels"};
    return kNames.at(int(proof));
}

Finding Examine(GraphicsDevice& device, std::string_view renderer, Capability capability) {
    return Examiner(device, renderer).Judge(AnswerOf(device, capability), kCapabilityProbes.at(int(capability)).second);
}

void ExamineAll(GraphicsDevice& device, std::string_view renderer, const Observer& observer) {
    const Examiner examiner(device, renderer);
    const CapabilityProfile& profile = device.GetCapabilities();
    const auto run = [&](const Finding& answer, const auto&... how) {
        observer.starting(answer);
        observer.found(examiner.Judge(answer, how...));
    };

    for (int index = 0; index < kCapabilityCount; ++index)
        run(AnswerOf(device, Capability(index)), Probe(kCapabilityProbes[index].second));

    const std::vector<FeatureProbe> known = FeatureProbes();
    for (int index = 0; index < kFeatureCount; ++index) {
        const auto feature = Feature(index);
        if (std::ranges::any_of(kCapabilityProbes, [&](const auto& row) { return row.first == feature; })) continue;
        const auto found = std::ranges::find(known, feature, &FeatureProbe::feature);
        const FeatureProbe row = found == known.end() ? FeatureProbe{feature} : *found;
        run({"features", std::string(Name(feature)), profile.Has(feature)}, row.probe, row.refuses);
    }

    for (int index = 0; index < kSurfaceFormatCount * kFormatUsageCount; ++index) {
        const auto format = SurfaceFormat(index / kFormatUsageCount);
        const auto usage = FormatUsage(index % kFormatUsageCount);
        // With nothing to read, no call is refused for want of this usage alone.
        const bool refuses = usage != FormatUsage::TransferSource || profile.Has(Feature::ReadBack);
        run({"formats", fmt::format("{}.{}", Describe(format).name, Name(usage)), profile.Get(format).Has(usage)},
            FormatProbe(format, usage), refuses);
    }

    for (int index = 0; index < kLimitCount; ++index)
        run({"limits", std::string(Name(Limit(index))), profile.Get(Limit(index)) > 0}, Limit(index));
}

}  // namespace tessera::probes
