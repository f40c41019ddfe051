#include "renderers/gpu/profile.hpp"

#include <algorithm>
#include <bit>
#include <climits>

#include "frame/frame.hpp"
#include "shader/link.hpp"

namespace tessera::gpu {
namespace {

void Cap(CapabilityProfile& profile, Limit limit, std::int64_t most) {
    profile.Set(limit, std::min(profile.Get(limit), most));
}

bool AllHave(const CapabilityProfile& profile, std::initializer_list<SurfaceFormat> formats, FormatUsage usage) {
    return std::ranges::all_of(formats, [&](SurfaceFormat format) { return profile.Get(format).Has(usage); });
}

void CompleteFormat(CapabilityProfile& profile, SurfaceFormat format) {
    using enum FormatUsage;
    FormatSupport& support = profile.formats[int(format)];
    constexpr int kSampleCounts = 1 + 2 + 4 + 8;
    const bool stored = support.Has(Sampled);
    // One holds its alpha in the red channel; blending or filtering the other's indices would mean nothing.
    const bool oneChannel = format == SurfaceFormat::Alpha8 || format == SurfaceFormat::Indexed8;
    // The device offers the float targets of one width all together or not at all.
    const int floatBits = Describe(format).floatBits;
    const bool offered =
        floatBits == 0 || profile.Has(floatBits == 32 ? Feature::Float32RenderTargets : Feature::Float16RenderTargets);
    const bool target = stored && support.Has(RenderTarget) && offered && !oneChannel;
    for (const FormatUsage usage : {TextureStorage, TransferSource, TransferDestination, Mipmapped})
        support.Set(usage, stored);
    support.Set(Filterable, stored && support.Has(Filterable) && format != SurfaceFormat::Indexed8);
    support.Set(RenderTarget, target);
    support.Set(Blendable, target && support.Has(Blendable));
    support.sampleCounts = target ? (support.sampleCounts | 1) & kSampleCounts : 0;
    support.Set(Multisample, support.sampleCounts > 1);
    // Those that a shader can declare an image to have.
    const bool declarable = format == SurfaceFormat::Color || format == SurfaceFormat::Single ||
                            format == SurfaceFormat::Vector4 || format == SurfaceFormat::HalfVector4;
    const bool image = profile.Has(Feature::ComputeImageBinding) && stored && declarable && support.Has(StorageWrite);
    support.Set(StorageRead, image);
    support.Set(StorageWrite, image);
    support.Set(StorageAtomic, image && format == SurfaceFormat::Single && support.Has(StorageAtomic));
}

}  // namespace

void CompleteProfile(CapabilityProfile& profile) {
    using enum Feature;
    for (const Feature feature : {ThreeDimensionalPipeline,
                                  DepthStencilBuffer,
                                  StencilBuffer,
                                  OcclusionQueries,
                                  ShaderEffectSourceExecution,
                                  ShaderDialectGlslVulkan,
                                  SpirvEffects,
                                  CompiledXnaEffects,
                                  Texture3DStorage,
                                  CubeTextures,
                                  VertexTextures,
                                  MultiStreamVertexInput,
                                  InstancedDrawing,
                                  AdditiveBlending,
                                  CustomBlending,
                                  ExtendedBlending,
                                  ColorWriteMasks,
                                  ShadowSampling,
                                  ImageBasedLighting,
                                  ReadBack,
                                  WrapAddressing,
                                  MirrorAddressing,
                                  MixedFilters,
                                  SpriteSourceClamp})
        profile.Set(feature, true);
    for (const Feature feature : {CppEffects, MappedBackBuffer}) profile.Set(feature, false, "only on the CPU");
    for (const Feature feature :
         {ShaderDialectGlslDesktop, ShaderDialectGlslEs, ShaderDialectHlsl, ShaderDialectMsl, ShaderDialectWgsl})
        profile.Set(feature, false, "effects are written in Vulkan's GLSL");

    using enum SurfaceFormat;
    profile.Set(Float32RenderTargets, AllHave(profile, {Single, Vector2, Vector4}, FormatUsage::RenderTarget));
    profile.Set(Float16RenderTargets,
                AllHave(profile, {HalfSingle, HalfVector2, HalfVector4}, FormatUsage::RenderTarget));
    profile.Set(Float16TextureLinearFiltering,
                AllHave(profile, {HalfSingle, HalfVector2, HalfVector4}, FormatUsage::Filterable));
    for (int format = 0; format < kSurfaceFormatCount; ++format) CompleteFormat(profile, SurfaceFormat(format));
    profile.Set(Limit::MaxSamples, std::bit_floor(unsigned(profile.Get(Color).sampleCounts)));
    profile.Set(MultiSampleAntiAliasing, profile.Get(Limit::MaxSamples) > 1);
    profile.Set(MultipleRenderTargets, profile.Get(Limit::MaxRenderTargets) > 1);
    profile.Set(AnisotropicFiltering, profile.Get(Limit::MaxAnisotropy) > 1);

    Cap(profile, Limit::MaxRenderTargets, kMaxRenderTargets);
    Cap(profile, Limit::MaxVertexStreams, frame::kMaxVertexStreams);
    Cap(profile, Limit::MaxVertexAttributes, frame::kMaxVertexAttributes);
    Cap(profile, Limit::MaxTextureSlots, shader::kTextureSlots);
    Cap(profile, Limit::MaxVertexTextureSlots, shader::kVertexTextureSlots);
    Cap(profile, Limit::MaxUniformBlockBytes, shader::kMaxUniformBlockBytes);
    Cap(profile, Limit::MaxComputeSharedBytes, shader::kMaxSharedBytes);
    for (const Limit limit :
         {Limit::MaxComputeWorkGroupInvocations, Limit::MaxComputeWorkGroupSizeX, Limit::MaxComputeWorkGroupSizeY})
        Cap(profile, limit, shader::kMaxGroupInvocations);
    // The GLSL compiler's own limit.
    Cap(profile, Limit::MaxComputeWorkGroupSizeZ, 64);
    Cap(profile, Limit::MaxBufferBytes, INT_MAX);
    profile.Set(Limit::MaxPrimitivesPerDraw, INT_MAX / 3);
    profile.Set(Limit::MaxIndexBits, 32);
    for (std::optional<std::int64_t>& limit : profile.limits) limit = limit.value_or(0);
    RefuseTheRest(profile, "the driver does not offer it");
}

void RefuseTheRest(CapabilityProfile& profile, std::string_view reason) {
    for (FeatureAnswer& answer : profile.features) {
        if (answer.support == Support::Unknown) answer.support = Support::Unsupported;
        if (answer.support == Support::Unsupported && answer.note.empty()) answer.note = reason;
    }
    for (FormatSupport& format : profile.formats)
        std::ranges::replace(format.usages, Support::Unknown, Support::Unsupported);
}

DriverKind KindOfDriver(std::string_view deviceName) {
    const auto names = [&](std::initializer_list<std::string_view> parts) {
        return std::ranges::any_of(parts,
                                   [&](std::string_view part) { return deviceName.find(part) != deviceName.npos; });
    };
    if (names(
            {"llvmpipe", "softpipe", "SwiftShader", "Software Rasterizer", "Software Renderer", "Basic Render Driver"}))
        return DriverKind::CpuEmulator;
    if (names({"zink", "ANGLE", "D3D12", "Direct3D12", "virgl", "Venus"})) return DriverKind::TranslationLayer;
    return DriverKind::Hardware;
}

}  // namespace tessera::gpu
