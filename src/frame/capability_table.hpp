// The one list of capabilities. ROW gets each one's name, the Feature that answers it, and its question.
//
// The probe of capability X is the function ProbeX, so a row without a probe does not compile.
#pragma once

#define TESSERA_CAPABILITIES(ROW)                                                                                      \
    ROW(ThreeD, ThreeDimensionalPipeline, "Are triangles drawn from vertex buffers, with an effect?")                  \
    ROW(DepthStencilBuffer, DepthStencilBuffer, "Does a depth buffer hide what lies behind?")                          \
    ROW(MultiSampleAntiAliasing, MultiSampleAntiAliasing, "Are a target's samples kept apart, and then resolved?")     \
    ROW(MultipleRenderTargets, MultipleRenderTargets, "Does each of several targets receive its own output?")          \
    ROW(AnisotropicFiltering, AnisotropicFiltering, "Does a texture squeezed along one axis stay sharp on the other?") \
    ROW(WireFrame, WireFrameRasterization, "Can triangles be drawn as their edges alone?")                             \
    ROW(OcclusionQuery, OcclusionQueries, "Are the samples that pass the depth test counted?")                         \
    ROW(CustomEffects, ShaderEffects, "Does a shader given as source at run time run?")                                \
    ROW(Texture3D, Texture3DStorage, "Are volume textures stored and sampled?")                                        \
    ROW(MultiStreamVertexInput, MultiStreamVertexInput, "Can one vertex come from several buffers?")                   \
    ROW(Instancing, InstancedDrawing, "Does a stream advance once for every so many instances?")                       \
    ROW(StencilBuffer, StencilBuffer, "Does a stencil buffer mask later draws?")                                       \
    ROW(AdditiveBlending, AdditiveBlending, "Can colour be added to the target?")                                      \
    ROW(CompiledEffects, CompiledXnaEffects, "Does a Direct3D 9 effect binary run?")                                   \
    ROW(FloatRenderTargets, Float32RenderTargets, "Does a target keep 32-bit floats?")                                 \
    ROW(HalfFloatRenderTargets, Float16RenderTargets, "Does a target keep 16-bit floats?")                             \
    ROW(HalfFloatTextureLinearFiltering, Float16TextureLinearFiltering, "Are 16-bit float textures filtered?")         \
    ROW(ComputeShaders, ComputeShaders, "Does a compute shader write a storage buffer?")                               \
    ROW(IndirectDraw, IndirectDrawing, "Can a draw take its counts from a buffer?")
