#include "frame/capabilities.hpp"

#include <algorithm>
#include <array>

#include "base/fail.hpp"
#include "frame/capability_table.hpp"

namespace tessera {
namespace {

struct CapabilityRow {
    Capability capability;
    std::string_view name;
    Feature feature;
    std::string_view question;
};

#define TESSERA_ROW(name, feature, question) CapabilityRow{Capability::name, #name, Feature::feature, question},
constexpr std::array kCapabilities{TESSERA_CAPABILITIES(TESSERA_ROW)};
#undef TESSERA_ROW
static_assert(kCapabilities.size() == kCapabilityCount);
static_assert(std::ranges::is_sorted(kCapabilities, {}, &CapabilityRow::capability));

constexpr std::array kFeatureNames{"ThreeDimensionalPipeline",
                                   "DepthStencilBuffer",
                                   "MultiSampleAntiAliasing",
                                   "MultipleRenderTargets",
                                   "AnisotropicFiltering",
                                   "WireFrameRasterization",
                                   "OcclusionQueries",
                                   "ShaderEffects",
                                   "ShaderEffectSourceExecution",
                                   "Texture3DStorage",
                                   "MultiStreamVertexInput",
                                   "InstancedDrawing",
                                   "StencilBuffer",
                                   "AdditiveBlending",
                                   "CompiledXnaEffects",
                                   "Float32RenderTargets",
                                   "Float16RenderTargets",
                                   "Float16TextureLinearFiltering",
                                   "ComputeShaders",
                                   "ComputeImageBinding",
                                   "IndirectDrawing",
                                   "ShadowSampling",
                                   "ImageBasedLighting",
                                   "GpuTimers",
                                   "ShaderDialectGlslDesktop",
                                   "ShaderDialectGlslEs",
                                   "ShaderDialectGlslVulkan",
                                   "ShaderDialectHlsl",
                                   "ShaderDialectMsl",
                                   "ShaderDialectWgsl",
                                   "SpirvEffects",
                                   "CppEffects",
                                   "ReadBack",
                                   "CubeTextures",
                                   "VertexTextures",
                                   "ExactOcclusionCounts",
                                   "CustomBlending",
                                   "ExtendedBlending",
                                   "ColorWriteMasks",
                                   "IndependentWriteMasks",
                                   "SampleMask",
                                   "AliasedRasterization",
                                   "WrapAddressing",
                                   "MirrorAddressing",
                                   "BorderAddressing",
                                   "MixedFilters",
                                   "MipBias",
                                   "SpriteSourceClamp",
                                   "MappedBackBuffer"};
static_assert(kFeatureNames.size() == kFeatureCount);

constexpr std::array kLimitNames{"MaxTextureDimension",
                                 "MaxVertexStreams",
                                 "MaxComputeWorkGroupCountX",
                                 "MaxComputeWorkGroupCountY",
                                 "MaxComputeWorkGroupCountZ",
                                 "MaxComputeWorkGroupSizeX",
                                 "MaxComputeWorkGroupSizeY",
                                 "MaxComputeWorkGroupSizeZ",
                                 "MaxComputeWorkGroupInvocations",
                                 "MaxVertexShaderStorageBlocks",
                                 "MaxCubeDimension",
                                 "MaxVolumeDimension",
                                 "MaxRenderTargets",
                                 "MaxSamples",
                                 "MaxAnisotropy",
                                 "MaxTextureSlots",
                                 "MaxVertexTextureSlots",
                                 "MaxVertexAttributes",
                                 "MaxVertexStride",
                                 "MaxPrimitivesPerDraw",
                                 "MaxIndexBits",
                                 "MaxUniformBlockBytes",
                                 "MaxBufferBytes",
                                 "MaxComputeSharedBytes"};
static_assert(kLimitNames.size() == kLimitCount);

constexpr std::array kUsageNames{
    "TextureStorage", "Sampled",       "Filterable",     "RenderTarget",        "Blendable", "StorageRead",
    "StorageWrite",   "StorageAtomic", "TransferSource", "TransferDestination", "Mipmapped", "Multisample"};
static_assert(kUsageNames.size() == kFormatUsageCount);

constexpr std::array kSupportNames{"Unknown", "Unsupported", "Supported", "Restricted"};
constexpr std::array kDriverKindNames{"Hardware", "CpuEmulator", "TranslationLayer", "BuiltIn"};
constexpr std::array kProfileNames{"Reach", "HiDef", "Native"};

template <class Table, class Enum>
const auto& Row(const Table& table, Enum value, std::string_view type) {
    if (std::size_t(value) >= table.size()) Fail<ArgumentError>("{} is not a {}", int(value), type);
    return table[std::size_t(value)];
}

}  // namespace

std::string_view Name(Capability capability) { return Row(kCapabilities, capability, "Capability").name; }
std::string_view Name(Feature feature) { return Row(kFeatureNames, feature, "Feature"); }
std::string_view Name(Support support) { return Row(kSupportNames, support, "Support"); }
std::string_view Name(Limit limit) { return Row(kLimitNames, limit, "Limit"); }
std::string_view Name(FormatUsage usage) { return Row(kUsageNames, usage, "FormatUsage"); }
std::string_view Name(DriverKind kind) { return Row(kDriverKindNames, kind, "DriverKind"); }
std::string_view Question(Capability capability) { return Row(kCapabilities, capability, "Capability").question; }

bool CapabilityProfile::Supports(Capability capability) const {
    return Has(Row(kCapabilities, capability, "Capability").feature);
}

namespace frame {

std::string_view Name(GraphicsProfile profile) { return Row(kProfileNames, profile, "GraphicsProfile"); }

std::optional<Capability> CapabilityOf(Feature feature) {
    const auto* row = std::ranges::find(kCapabilities, feature, &CapabilityRow::feature);
    return row == kCapabilities.end() ? std::nullopt : std::optional(row->capability);
}

CapabilityProfile Narrow(CapabilityProfile renderer, GraphicsProfile profile) {
#ifdef TESSERA_WITHOUT_GLSL_COMPILER
    for (const Feature feature :
         {Feature::ShaderEffects, Feature::ShaderEffectSourceExecution, Feature::ShaderDialectGlslVulkan})
        renderer.Set(feature, false, "this build has no GLSL compiler; use tessera_add_effect");
    if (renderer.Has(Feature::SpirvEffects)) renderer.Set(Feature::SpirvEffects, true, "only from tessera_add_effect");
#endif
#ifdef TESSERA_WITHOUT_COMPILED_EFFECTS
    renderer.Set(Feature::CompiledXnaEffects, false, "this build cannot translate Direct3D 9 bytecode");
#endif
    if (profile == GraphicsProfile::Native) return renderer;
    const bool reach = profile == GraphicsProfile::Reach;

    const auto remove = [&](std::initializer_list<Feature> features) {
        for (const Feature feature : features)
            if (renderer.Has(feature))
                renderer.Set(feature, false, fmt::format("not in the {} profile", Name(profile)));
    };
    remove({Feature::ComputeShaders, Feature::ComputeImageBinding, Feature::IndirectDrawing,
            Feature::Float16TextureLinearFiltering});
    if (reach)
        remove({Feature::MultipleRenderTargets, Feature::IndependentWriteMasks, Feature::OcclusionQueries,
                Feature::ExactOcclusionCounts, Feature::Texture3DStorage, Feature::InstancedDrawing,
                Feature::Float32RenderTargets, Feature::Float16RenderTargets, Feature::VertexTextures});

    const auto cap = [&](Limit limit, std::int64_t inReach, std::int64_t inHiDef) {
        if (auto& value = renderer.limits[int(limit)]) value = std::min(*value, reach ? inReach : inHiDef);
    };
    cap(Limit::MaxTextureDimension, 2048, 4096);
    cap(Limit::MaxCubeDimension, 512, 4096);
    cap(Limit::MaxVolumeDimension, 0, 256);
    cap(Limit::MaxRenderTargets, 1, 4);
    cap(Limit::MaxVertexTextureSlots, 0, 4);
    cap(Limit::MaxPrimitivesPerDraw, 65535, 1048575);
    cap(Limit::MaxIndexBits, 16, 32);
    cap(Limit::MaxVertexStride, 255, 255);
    for (int limit = int(Limit::MaxComputeWorkGroupCountX); limit <= int(Limit::MaxVertexShaderStorageBlocks); ++limit)
        cap(Limit(limit), 0, 0);
    cap(Limit::MaxComputeSharedBytes, 0, 0);

    for (int index = 0; index < kSurfaceFormatCount; ++index) {
        FormatSupport& format = renderer.formats[index];
        for (const FormatUsage usage :
             {FormatUsage::StorageRead, FormatUsage::StorageWrite, FormatUsage::StorageAtomic})
            format.Set(usage, false);
        if (Describe(SurfaceFormat(index)).floatBits != 0) format.Set(FormatUsage::Filterable, false);
        if (reach && index > int(SurfaceFormat::NormalizedByte4)) {
            format.usages.fill(Support::Unsupported);
            format.sampleCounts = 0;
        }
    }
    return renderer;
}

}  // namespace frame
}  // namespace tessera
