#include "renderers/software/profile.hpp"

#include "renderers/software/mesh/binner.hpp"
#include "renderers/software/pixels/formats.hpp"
#include "shader/link.hpp"

namespace tessera::software {
namespace {

using enum Feature;
using enum Limit;

constexpr Feature kSupported[] = {ThreeDimensionalPipeline,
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
                                  ShaderDialectGlslVulkan,
                                  SpirvEffects,
                                  CppEffects,
                                  ReadBack,
                                  CubeTextures,
                                  VertexTextures,
                                  ExactOcclusionCounts,
                                  CustomBlending,
                                  ExtendedBlending,
                                  ColorWriteMasks,
                                  IndependentWriteMasks,
                                  SampleMask,
                                  AliasedRasterization,
                                  WrapAddressing,
                                  MirrorAddressing,
                                  BorderAddressing,
                                  MixedFilters,
                                  MipBias,
                                  SpriteSourceClamp,
                                  MappedBackBuffer};

constexpr Feature kOtherDialects[] = {ShaderDialectGlslDesktop, ShaderDialectGlslEs, ShaderDialectHlsl,
                                      ShaderDialectMsl, ShaderDialectWgsl};

constexpr std::pair<Limit, std::int64_t> kLimits[] = {
    {MaxTextureDimension, kLargestTarget},
    {MaxVertexStreams, frame::kMaxVertexStreams},
    {MaxComputeWorkGroupCountX, 65535},
    {MaxComputeWorkGroupCountY, 65535},
    {MaxComputeWorkGroupCountZ, 65535},
    {MaxComputeWorkGroupSizeX, 1024},
    {MaxComputeWorkGroupSizeY, 1024},
    {MaxComputeWorkGroupSizeZ, 64},
    {MaxComputeWorkGroupInvocations, shader::kMaxGroupInvocations},
    {MaxVertexShaderStorageBlocks, 8},
    {MaxCubeDimension, 4096},
    {MaxVolumeDimension, 2048},
    {MaxRenderTargets, kMaxRenderTargets},
    {MaxSamples, kMaxSamples},
    {MaxAnisotropy, 16},
    {MaxTextureSlots, shader::kTextureSlots},
    {MaxVertexTextureSlots, shader::kVertexTextureSlots},
    {MaxVertexAttributes, frame::kMaxVertexAttributes},
    {MaxVertexStride, 2048},
    {MaxPrimitivesPerDraw, 1 << 26},
    {MaxIndexBits, 32},
    {MaxUniformBlockBytes, shader::kMaxUniformBlockBytes},
    {MaxBufferBytes, 1 << 30},
    {MaxComputeSharedBytes, shader::kMaxSharedBytes},
};

}  // namespace

CapabilityProfile MakeProfile() {
    CapabilityProfile profile;
    for (const Feature feature : kSupported) profile.Set(feature, true);
    for (const Feature dialect : kOtherDialects) profile.Set(dialect, false, "effects are GLSL 450 or SPIR-V");
    for (const auto& [limit, value] : kLimits) profile.Set(limit, value);
    DescribeFormats(profile);
    shader::DescribeStorageFormats(profile);
    return profile;
}

}  // namespace tessera::software
