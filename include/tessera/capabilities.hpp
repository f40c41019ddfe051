// What a device can do. Everything is unknown, and so refused, until a renderer says otherwise.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tessera/formats.hpp"

namespace tessera {

/// The coarse questions, each derived from the CapabilityProfile.
enum class Capability {
    ThreeD,
    DepthStencilBuffer,
    MultiSampleAntiAliasing,
    MultipleRenderTargets,
    AnisotropicFiltering,
    WireFrame,
    OcclusionQuery,
    CustomEffects,
    Texture3D,
    MultiStreamVertexInput,
    Instancing,
    StencilBuffer,
    AdditiveBlending,
    CompiledEffects,
    FloatRenderTargets,
    HalfFloatRenderTargets,
    HalfFloatTextureLinearFiltering,
    ComputeShaders,
    IndirectDraw,
};
inline constexpr int kCapabilityCount = int(Capability::IndirectDraw) + 1;

enum class Feature {
    ThreeDimensionalPipeline,
    DepthStencilBuffer,
    MultiSampleAntiAliasing,
    MultipleRenderTargets,
    AnisotropicFiltering,
    WireFrameRasterization,
    OcclusionQueries,
    ShaderEffects,
    ShaderEffectSourceExecution,
    Texture3DStorage,
    MultiStreamVertexInput,
    InstancedDrawing,
    StencilBuffer,
    AdditiveBlending,
    CompiledXnaEffects,
    Float32RenderTargets,
    Float16RenderTargets,
    Float16TextureLinearFiltering,
    ComputeShaders,
    ComputeImageBinding,
    IndirectDrawing,
    ShadowSampling,
    ImageBasedLighting,
    GpuTimers,
    ShaderDialectGlslDesktop,
    ShaderDialectGlslEs,
    ShaderDialectGlslVulkan,
    ShaderDialectHlsl,
    ShaderDialectMsl,
    ShaderDialectWgsl,
    SpirvEffects,
    CppEffects,
    ReadBack,
    CubeTextures,
    VertexTextures,
    ExactOcclusionCounts,
    /// Blend states other than the four presets and plain addition.
    CustomBlending,
    /// The factors BlendFactor, InverseBlendFactor and SourceAlphaSaturation, and the functions Min and Max.
    ExtendedBlending,
    ColorWriteMasks,
    /// Write masks that differ between targets.
    IndependentWriteMasks,
    SampleMask,
    /// RasterizerState::multiSampleAntiAlias can be off on a multisampled target.
    AliasedRasterization,
    WrapAddressing,
    MirrorAddressing,
    BorderAddressing,
    /// Filters that minify and magnify differently.
    MixedFilters,
    MipBias,
    SpriteSourceClamp,
    /// The back buffer lies in memory that the program can address.
    MappedBackBuffer,
};
inline constexpr int kFeatureCount = int(Feature::MappedBackBuffer) + 1;

enum class Support { Unknown, Unsupported, Supported, Restricted };

struct FeatureAnswer {
    Support support = Support::Unknown;
    /// What the restriction is, or why the answer is no.
    std::string note{};
};

enum class Limit {
    MaxTextureDimension,
    MaxVertexStreams,
    MaxComputeWorkGroupCountX,
    MaxComputeWorkGroupCountY,
    MaxComputeWorkGroupCountZ,
    MaxComputeWorkGroupSizeX,
    MaxComputeWorkGroupSizeY,
    MaxComputeWorkGroupSizeZ,
    MaxComputeWorkGroupInvocations,
    MaxVertexShaderStorageBlocks,
    MaxCubeDimension,
    MaxVolumeDimension,
    MaxRenderTargets,
    MaxSamples,
    MaxAnisotropy,
    MaxTextureSlots,
    MaxVertexTextureSlots,
    MaxVertexAttributes,
    MaxVertexStride,
    MaxPrimitivesPerDraw,
    MaxIndexBits,
    MaxUniformBlockBytes,
    MaxBufferBytes,
    MaxComputeSharedBytes,
};
inline constexpr int kLimitCount = int(Limit::MaxComputeSharedBytes) + 1;

enum class FormatUsage {
    TextureStorage,
    Sampled,
    Filterable,
    RenderTarget,
    Blendable,
    StorageRead,
    StorageWrite,
    StorageAtomic,
    TransferSource,
    TransferDestination,
    Mipmapped,
    Multisample,
};
inline constexpr int kFormatUsageCount = int(FormatUsage::Multisample) + 1;

struct FormatSupport {
    /// Indexed by FormatUsage.
    std::array<Support, kFormatUsageCount> usages{};
    /// The sample counts that a target can have, added up: 1 + 4 means 1 or 4.
    int sampleCounts = 0;

    bool Has(FormatUsage usage) const { return usages[int(usage)] == Support::Supported; }
    void Set(FormatUsage usage, bool yes) { usages[int(usage)] = yes ? Support::Supported : Support::Unsupported; }
};

/// The detailed answers. The device refuses calls from this same data.
struct TESSERA_API CapabilityProfile {
    std::array<FeatureAnswer, kFeatureCount> features{};
    /// Empty where the limit is not known.
    std::array<std::optional<std::int64_t>, kLimitCount> limits{};
    std::array<FormatSupport, kSurfaceFormatCount> formats{};

    /// True if the feature is supported, with or without a restriction.
    bool Has(Feature feature) const {
        const Support support = features[int(feature)].support;
        return support == Support::Supported || support == Support::Restricted;
    }
    /// 0 where the limit is not known.
    std::int64_t Get(Limit limit) const { return limits[int(limit)].value_or(0); }
    const FormatSupport& Get(SurfaceFormat format) const { return formats[int(format)]; }

    bool Supports(Capability capability) const;

    /// Every answer, as a table for people or as a JSON object.
    std::string ToText() const;
    std::string ToJson() const;

    /// A yes with a note is a restriction.
    void Set(Feature feature, bool yes, std::string note = {}) {
        const Support ifYes = note.empty() ? Support::Supported : Support::Restricted;
        features[int(feature)] = {yes ? ifYes : Support::Unsupported, std::move(note)};
    }
    void Set(Limit limit, std::int64_t value) { limits[int(limit)] = value; }
};

enum class DriverKind {
    Hardware,
    /// A GPU interface implemented on the CPU, such as llvmpipe.
    CpuEmulator,
    /// One graphics interface on top of another, such as Wine's.
    TranslationLayer,
    /// One of Tessera's own renderers that needs no driver.
    BuiltIn,
};

struct DriverInfo {
    std::string name{}, version{};
    DriverKind kind = DriverKind::BuiltIn;
};

// The enumerator's name. Each throws ArgumentError for a value outside its enum.
TESSERA_API std::string_view Name(Capability capability);
TESSERA_API std::string_view Name(Feature feature);
TESSERA_API std::string_view Name(Support support);
TESSERA_API std::string_view Name(Limit limit);
TESSERA_API std::string_view Name(FormatUsage usage);
TESSERA_API std::string_view Name(DriverKind kind);

/// What a yes promises, as a question.
TESSERA_API std::string_view Question(Capability capability);

}  // namespace tessera
