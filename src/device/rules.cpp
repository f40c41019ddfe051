#include "device/rules.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>

#include "frame/capabilities.hpp"

namespace tessera::device {
namespace {

constexpr BlendState kPlainAddition{.colorDestination = Blend::One, .alphaDestination = Blend::One};

/// What the factor comes to when it is applied to alpha.
Blend ForAlpha(Blend factor) {
    switch (factor) {
        case Blend::SourceColor: return Blend::SourceAlpha;
        case Blend::InverseSourceColor: return Blend::InverseSourceAlpha;
        case Blend::DestinationColor: return Blend::DestinationAlpha;
        case Blend::InverseDestinationColor: return Blend::InverseDestinationAlpha;
        default: return factor;
    }
}

bool BlendsAlphaSeparately(const BlendState& state) {
    return ForAlpha(state.colorSource) != ForAlpha(state.alphaSource) ||
           ForAlpha(state.colorDestination) != ForAlpha(state.alphaDestination) ||
           state.colorFunction != state.alphaFunction;
}

}  // namespace

BlendState EquationOf(const BlendState& state) {
    return {state.colorSource, state.colorDestination, state.colorFunction,
            state.alphaSource, state.alphaDestination, state.alphaFunction};
}

bool IsAdditive(const BlendState& state) {
    const BlendState equation = EquationOf(state);
    return equation == BlendState::Additive || equation == kPlainAddition;
}

bool Fits(shader::SamplerShape shape, const frame::TextureDesc& desc) {
    switch (shape) {
        case shader::SamplerShape::Flat: return desc.shape == frame::TextureShape::Flat;
        case shader::SamplerShape::Cube: return desc.shape == frame::TextureShape::Cube;
        case shader::SamplerShape::Volume: return desc.shape == frame::TextureShape::Volume;
        default: return desc.depth != DepthFormat::None;
    }
}

Rules::Rules(std::string rendererName, const CapabilityProfile& renderer, GraphicsProfile profile)
    : rendererName_(std::move(rendererName)),
      renderer_(renderer),
      answers_(frame::Narrow(renderer, profile)),
      profile_(profile) {}

std::string Rules::Culprit(bool rendererCould) const {
    return rendererCould ? fmt::format("the {} profile", frame::Name(profile_))
                         : fmt::format("the {} renderer", rendererName_);
}

void Rules::Refuse(Feature feature, std::string_view call) const {
    std::string needs = fmt::format("Feature::{}", Name(feature));
    if (const auto capability = frame::CapabilityOf(feature)) needs = fmt::format("Capability::{}", Name(*capability));
    const std::string& note = answers_.features[int(feature)].note;
    const bool rendererCould = frame::Narrow(renderer_, GraphicsProfile::Native).Has(feature);
    Fail<NotSupportedError>("{} needs {}, which {} lacks{}", call, needs, Culprit(rendererCould),
                            rendererCould || note.empty() ? "" : ": " + note);
}

void Rules::Refuse(SurfaceFormat format, FormatUsage usage, std::string_view call) const {
    Fail<NotSupportedError>("{} needs SurfaceFormat::{} to have FormatUsage::{}, which {} lacks", call,
                            Describe(format).name, Name(usage), Culprit(renderer_.Get(format).Has(usage)));
}

void Rules::Refuse(Limit limit, std::int64_t value, std::string_view call) const {
    Fail<NotSupportedError>("{} needs Limit::{} to be {}, but for {} it is {}", call, Name(limit), value,
                            Culprit(value <= renderer_.Get(limit)), answers_.Get(limit));
}

void Rules::RequireSamples(SurfaceFormat format, int samples, std::string_view call) const {
    if (samples == 1) return;
    Require(Feature::MultiSampleAntiAliasing, call);
    Require(format, FormatUsage::Multisample, call);
    RequireAtMost(Limit::MaxSamples, samples, call);
    if ((answers_.Get(format).sampleCounts & samples) == 0)
        Fail<NotSupportedError>("{} needs {} samples of SurfaceFormat::{}, which {} lacks", call, samples,
                                Describe(format).name, Culprit(false));
}

void Rules::RequireMipGeneration(SurfaceFormat format, std::string_view call) const {
    // GPUs make each level by drawing the last, filtered. That is no filtering of the kind that a profile forbids.
    for (const FormatUsage usage : {FormatUsage::RenderTarget, FormatUsage::Filterable})
        if (!renderer_.Get(format).Has(usage)) Refuse(format, usage, call);
}

void Rules::RefuseInReach(std::string_view call) const {
    if (profile_ == GraphicsProfile::Reach) Fail<NotSupportedError>("the Reach profile does not allow {}", call);
}

void Rules::Warn(std::string_view call) {
    if (warned_.contains(call)) return;
    warned_.emplace(call);
    const std::string message =
        fmt::format("{} is a stub: the {} renderer lacks Capability::ThreeD", call, rendererName_);
    if (warning.HasListeners()) warning.Raise(message);
    else fmt::print(stderr, "tessera: {}\n", message);
}

void Rules::SetPolicy(Unsupported3DPolicy policy) {
    CheckEnum(policy, Unsupported3DPolicy::WarnAndStub, "Unsupported3DPolicy");
    policy_ = policy;
    warned_.clear();
}

void Rules::Check(const BlendState& state) const {
    if (state == BlendState::Opaque || state == BlendState::AlphaBlend) return;
    bool extended = false;
    for (const Blend factor : {state.colorSource, state.colorDestination, state.alphaSource, state.alphaDestination}) {
        CheckEnum(factor, Blend::SourceAlphaSaturation, "Blend");
        extended |= factor >= Blend::BlendFactor;
    }
    for (const BlendFunction function : {state.colorFunction, state.alphaFunction}) {
        CheckEnum(function, BlendFunction::Max, "BlendFunction");
        extended |= function >= BlendFunction::Min;
    }
    for (const ColorWriteChannels channels : state.writeChannels) {
        CheckEnum(channels, ColorWriteChannels::All, "set of ColorWriteChannels");
        if (channels != ColorWriteChannels::All) Require(Feature::ColorWriteMasks, "a write mask");
    }

    const BlendState equation = EquationOf(state);
    if (equation == BlendState::Opaque || equation == BlendState::AlphaBlend ||
        equation == BlendState::NonPremultiplied)
        return;
    Require(IsAdditive(state) ? Feature::AdditiveBlending : Feature::CustomBlending, "this BlendState");
    if (extended) Require(Feature::ExtendedBlending, "this BlendState");
    if (BlendsAlphaSeparately(state)) RefuseInReach("separate alpha blending");
}

void Rules::Check(const SamplerState& state) const {
    CheckEnum(state.filter, TextureFilter::MinPointMagLinearMipPoint, "TextureFilter");
    CheckEnum(state.borderColor, BorderColor::White, "BorderColor");
    if (state.comparison) CheckEnum(*state.comparison, CompareFunction::NotEqual, "CompareFunction");
    if (state.maxAnisotropy < 1) Fail<ArgumentError>("maxAnisotropy is {}; it must be at least 1", state.maxAnisotropy);
    if (state.maxMipLevel < 0) Fail<ArgumentError>("maxMipLevel is {}; it cannot be negative", state.maxMipLevel);
    if (!std::isfinite(state.mipBias)) Fail<ArgumentError>("mipBias is {}; it must be finite", state.mipBias);

    // Wrap is the default, so it is refused only when a texture is sampled with it.
    for (const TextureAddressMode mode : {state.addressU, state.addressV, state.addressW}) {
        CheckEnum(mode, TextureAddressMode::Border, "TextureAddressMode");
        if (mode == TextureAddressMode::Mirror) Require(Feature::MirrorAddressing, "TextureAddressMode::Mirror");
        if (mode == TextureAddressMode::Border) Require(Feature::BorderAddressing, "TextureAddressMode::Border");
    }
    if (state.filter == TextureFilter::Anisotropic)
        Require(Feature::AnisotropicFiltering, "TextureFilter::Anisotropic");
    if (const FilterParts parts = PartsOf(state.filter); parts.minLinear != parts.magLinear)
        Require(Feature::MixedFilters, "this TextureFilter");
    if (state.mipBias != 0) Require(Feature::MipBias, "SamplerState::mipBias");
    if (state.comparison) Require(Feature::ShadowSampling, "SamplerState::comparison");
}

void Rules::Check(const VertexDeclaration& declaration) const {
    RequireAtMost(Limit::MaxVertexStride, declaration.Stride(), "the vertex declaration");
    for (const VertexElement& element : declaration.Elements())
        if (element.format >= VertexElementFormat::HalfVector2) RefuseInReach("half-float vertex elements");
}

void Rules::Check(const DepthStencilState& state) {
    CheckEnum(state.depthFunction, CompareFunction::NotEqual, "CompareFunction");
    for (const StencilFace& face : {state.stencil, state.counterClockwiseStencil}) {
        CheckEnum(face.function, CompareFunction::NotEqual, "CompareFunction");
        for (const StencilOperation operation : {face.pass, face.fail, face.depthFail})
            CheckEnum(operation, StencilOperation::Invert, "StencilOperation");
    }
}

bool Rules::Check(const RasterizerState& state) const {
    CheckEnum(state.cullMode, CullMode::CullCounterClockwiseFace, "CullMode");
    CheckEnum(state.fillMode, FillMode::WireFrame, "FillMode");
    if (!std::isfinite(state.depthBias) || !std::isfinite(state.slopeScaleDepthBias))
        Fail<ArgumentError>("the depth biases are {} and {}; they must be finite", state.depthBias,
                            state.slopeScaleDepthBias);
    return state.fillMode == FillMode::WireFrame && Stubs(Feature::WireFrameRasterization, "FillMode::WireFrame");
}

void Rules::Check(const frame::TextureDesc& desc, std::string_view kind) const {
    constexpr std::array kLimits{Limit::MaxTextureDimension, Limit::MaxCubeDimension, Limit::MaxVolumeDimension};
    const bool isVolume = desc.shape == frame::TextureShape::Volume;
    RequireAtMost(kLimits[int(desc.shape)], std::max({desc.width, desc.height, isVolume ? desc.layers : 1}), kind);

    const SurfaceFormatInfo& format = Describe(desc.format);
    if (desc.renderTarget && format.floatBits != 0)
        Require(format.floatBits == 32 ? Feature::Float32RenderTargets : Feature::Float16RenderTargets, kind);
    Require(desc.format, FormatUsage::TextureStorage, kind);
    if (desc.levels > 1) Require(desc.format, FormatUsage::Mipmapped, kind);
    if (desc.renderTarget) {
        Require(desc.format, FormatUsage::RenderTarget, kind);
        RequireSamples(desc.format, desc.samples, kind);
        if (desc.levels > 1) RequireMipGeneration(desc.format, kind);
    }
    if (desc.storage) {
        Require(Feature::ComputeImageBinding, kind);
        Require(desc.format, FormatUsage::StorageWrite, kind);
    }
    if (isVolume && format.blockSide > 1) Fail<NotSupportedError>("a Texture3D cannot be compressed");

    if (std::has_single_bit(unsigned(desc.width)) && std::has_single_bit(unsigned(desc.height))) return;
    if (desc.shape != frame::TextureShape::Flat || desc.levels > 1 || format.blockSide > 1)
        RefuseInReach("a cube, mips or compression with a size that is not a power of two");
}

void Rules::Check(const shader::Program& code) const {
    const shader::Reflection& reflection = code.reflection;
    const bool isCompute = !code.compute.empty();
    if (isCompute) {
        Require(Feature::ComputeShaders, "a compute effect");
        const auto& size = reflection.groupSize;
        for (int axis = 0; axis < 3; ++axis)
            RequireAtMost(Limit(int(Limit::MaxComputeWorkGroupSizeX) + axis), size[axis], "the effect's local_size");
        RequireAtMost(Limit::MaxComputeWorkGroupInvocations, std::int64_t{size[0]} * size[1] * size[2],
                      "the effect's local_size");
        RequireAtMost(Limit::MaxComputeSharedBytes, reflection.sharedBytes, "the effect's shared memory");
    }
    for (const shader::UniformBlock& block : reflection.blocks)
        RequireAtMost(Limit::MaxUniformBlockBytes, block.bytes, "the effect's uniform block");
    for (const shader::Sampler& sampler : reflection.samplers) {
        if (sampler.slot < 0 || sampler.slot >= kSamplerSlots)
            Fail<ArgumentError>("the sampler {:?} has binding {}; the last is {}", sampler.name, sampler.slot,
                                kSamplerSlots - 1);
        if (sampler.slot >= shader::kTextureSlots) Require(Feature::VertexTextures, "a sampler in the vertex stage");
        else RequireAtMost(Limit::MaxTextureSlots, sampler.slot + 1, "the effect's sampler");
        if (sampler.shape == shader::SamplerShape::Cube) Require(Feature::CubeTextures, "a samplerCube");
        if (sampler.shape == shader::SamplerShape::Volume) Require(Feature::Texture3DStorage, "a sampler3D");
        if (sampler.shape == shader::SamplerShape::FlatShadow) Require(Feature::ShadowSampling, "a shadow sampler");
    }
    for (const shader::StorageResource& storage : reflection.storage) {
        if (storage.slot < 0 || storage.slot >= kStorageSlots)
            Fail<ArgumentError>("{:?} has binding {}; the last is {}", storage.name, storage.slot, kStorageSlots - 1);
        Require(storage.imageFormat ? Feature::ComputeImageBinding : Feature::ComputeShaders, "storage in a shader");
        if (storage.imageFormat)
            Require(*storage.imageFormat, storage.written ? FormatUsage::StorageWrite : FormatUsage::StorageRead,
                    "a storage image");
        if (isCompute) continue;
        // Draws of one pass are not ordered against each other's memory.
        if (storage.written || storage.imageFormat)
            Fail<NotSupportedError>("outside a compute effect, {:?} must be a readonly buffer", storage.name);
        RequireAtMost(Limit::MaxVertexShaderStorageBlocks, std::ssize(reflection.storage), "the effect");
    }
}

void Rules::CheckSampling(const shader::Sampler& sampler, const SamplerState& state,
                          const frame::TextureDesc& desc) const {
    if (desc.depth == DepthFormat::None) {
        Require(desc.format, FormatUsage::Sampled, "drawing with this texture");
        if (state.filter != TextureFilter::Point) {
            const bool isHalf = Describe(desc.format).floatBits == 16;
            if (isHalf) Require(Feature::Float16TextureLinearFiltering, "a filter other than Point");
            Require(desc.format, FormatUsage::Filterable, "a filter other than Point");
        }
    } else if (sampler.shape != shader::SamplerShape::FlatShadow && state.filter != TextureFilter::Point) {
        Fail<NotSupportedError>("depth can be filtered only by a shadow sampler; use TextureFilter::Point in slot {}",
                                sampler.slot);
    }
    if (state.addressU == TextureAddressMode::Wrap || state.addressV == TextureAddressMode::Wrap)
        Require(Feature::WrapAddressing, "TextureAddressMode::Wrap");
    if (profile_ == GraphicsProfile::Reach &&
        (state.addressU != TextureAddressMode::Clamp || state.addressV != TextureAddressMode::Clamp) &&
        !(std::has_single_bit(unsigned(desc.width)) && std::has_single_bit(unsigned(desc.height))))
        RefuseInReach("addressing other than Clamp on a texture whose size is not a power of two");
}

void Rules::CheckOutput(const frame::RenderState& state, SurfaceFormat format) const {
    const BlendState& blend = state.blend;
    // No profile forbids blending to a target that it allows, and the back buffer is outside its list of formats.
    if (!renderer_.Get(format).Has(FormatUsage::Blendable) && EquationOf(blend) != BlendState::Opaque)
        Refuse(format, FormatUsage::Blendable, "blending");
    if (std::ranges::count(blend.writeChannels, blend.writeChannels[0]) != kMaxRenderTargets)
        Require(Feature::IndependentWriteMasks, "a write mask for each target");
    if (blend.multiSampleMask != ~0U) Require(Feature::SampleMask, "BlendState::multiSampleMask");
    if (!state.rasterizer.multiSampleAntiAlias)
        Require(Feature::AliasedRasterization, "turning multiSampleAntiAlias off");
}

void Rules::CheckDispatch(const std::array<std::uint32_t, 3>& groups) const {
    for (int axis = 0; axis < 3; ++axis)
        RequireAtMost(Limit(int(Limit::MaxComputeWorkGroupCountX) + axis), groups[axis], "Dispatch");
}

}  // namespace tessera::device
