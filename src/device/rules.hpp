// What a device refuses, and why. The answers that it gives come from the same profile.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

#include "base/fail.hpp"
#include "frame/frame.hpp"
#include "shader/program.hpp"
#include "tessera/graphics_device.hpp"

namespace tessera::device {

inline constexpr int kSamplerSlots = shader::kTextureSlots + shader::kVertexTextureSlots;
inline constexpr int kStorageSlots = 16;

/// Throws ArgumentError unless `value` is one of its enum's members, of which `last` is the last.
template <class Enum>
void CheckEnum(Enum value, Enum last, std::string_view type) {
    if (unsigned(value) > unsigned(last)) Fail<ArgumentError>("{} is not a {}", int(value), type);
}

/// The factors and functions of `state`, with everything else at its default.
BlendState EquationOf(const BlendState& state);
bool IsAdditive(const BlendState& state);
/// True if such a sampler can read such a texture.
bool Fits(shader::SamplerShape shape, const frame::TextureDesc& desc);

/// `call` names what the program asked for, and is the subject of the message.
class Rules {
public:
    Rules(std::string rendererName, const CapabilityProfile& renderer, GraphicsProfile profile);

    const CapabilityProfile& Profile() const { return answers_; }
    GraphicsProfile XnaProfile() const { return profile_; }
    bool Has(Feature feature) const { return answers_.Has(feature); }

    void Require(Feature feature, std::string_view call) const {
        if (!Has(feature)) Refuse(feature, call);
    }
    void Require(SurfaceFormat format, FormatUsage usage, std::string_view call) const {
        if (!answers_.Get(format).Has(usage)) Refuse(format, usage, call);
    }
    void RequireAtMost(Limit limit, std::int64_t value, std::string_view call) const {
        if (value > answers_.Get(limit)) Refuse(limit, value, call);
    }
    void RequireSamples(SurfaceFormat format, int samples, std::string_view call) const;
    void RequireMipGeneration(SurfaceFormat format, std::string_view call) const;
    void RefuseInReach(std::string_view call) const;

    /// For 3D calls: as Require, but true if the policy turns the call into a stub. The caller checks the arguments all
    /// the same, and ends with Warn.
    [[nodiscard]] bool Stubs(Feature feature, std::string_view call) const {
        if (Has(feature)) return false;
        if (policy_ == Unsupported3DPolicy::Throw || Has(Feature::ThreeDimensionalPipeline)) Refuse(feature, call);
        return true;
    }
    void Warn(std::string_view call);
    Unsupported3DPolicy Policy() const { return policy_; }
    void SetPolicy(Unsupported3DPolicy policy);
    Event<std::string_view> warning;

    // Each throws ArgumentError for a value that means nothing, and NotSupportedError for one that cannot be done.
    void Check(const BlendState& state) const;
    void Check(const SamplerState& state) const;
    void Check(const VertexDeclaration& declaration) const;
    static void Check(const DepthStencilState& state);
    /// True if wireframe is asked for and stubbed.
    [[nodiscard]] bool Check(const RasterizerState& state) const;

    // These take well-formed descriptions, and refuse what cannot be done.
    /// Of a colour texture.
    void Check(const frame::TextureDesc& desc, std::string_view kind) const;
    void Check(const shader::Program& code) const;
    void CheckSampling(const shader::Sampler& sampler, const SamplerState& state, const frame::TextureDesc& desc) const;
    /// `state` is as a frame holds it, and `format` is that of one of its targets.
    void CheckOutput(const frame::RenderState& state, SurfaceFormat format) const;
    void CheckDispatch(const std::array<std::uint32_t, 3>& groups) const;

private:
    [[noreturn]] void Refuse(Feature feature, std::string_view call) const;
    [[noreturn]] void Refuse(SurfaceFormat format, FormatUsage usage, std::string_view call) const;
    [[noreturn]] void Refuse(Limit limit, std::int64_t value, std::string_view call) const;
    /// Whichever of the two says no.
    std::string Culprit(bool rendererCould) const;

    std::string rendererName_;
    const CapabilityProfile& renderer_;
    CapabilityProfile answers_;
    GraphicsProfile profile_;
    Unsupported3DPolicy policy_ = Unsupported3DPolicy::Throw;
    std::set<std::string, std::less<>> warned_;
};

}  // namespace tessera::device
