#include "device/draw_claim.hpp"

#include <fmt/ranges.h>

#include "base/printable.hpp"
#include "device/core.hpp"
#include "device/vertex_layout.hpp"
#include "frame/capabilities.hpp"

#if defined(_WIN32)
#include <windows.h>
#else
#include <sys/utsname.h>
#endif

namespace tessera::device {
namespace {

std::string Host() {
#if defined(_WIN32)
    const bool wine = GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version") != nullptr;
    return wine ? "Windows programs under Wine, a translation layer" : "Windows";
#else
    utsname system{};
    uname(&system);
    return fmt::format("{} {} on {}", system.sysname, system.release, system.machine);
#endif
}

std::string_view Family(const Core& core) {
    if (!core.rules.Has(Feature::ReadBack)) return "validation only";
    if (!core.rules.Has(Feature::ThreeDimensionalPipeline)) return "2D";
    if (!core.rules.Has(Feature::SpirvEffects)) return "fixed function";
    return core.output.Renderer().Info().driver.kind == DriverKind::BuiltIn ? "CPU" : "GPU shaders";
}

std::string_view InWords(DriverKind kind) {
    constexpr std::array kWords{"hardware", "a CPU emulator", "a translation layer", "built in"};
    return kWords[int(kind)];
}

std::string EffectOf(const Core& core) {
    constexpr std::array kStock{"",
                                "sprite",
                                "BasicEffect",
                                "AlphaTestEffect",
                                "DualTextureEffect",
                                "EnvironmentMapEffect",
                                "SkinnedEffect",
                                "PbrEffect"};
    constexpr std::array kOrigins{"stock ", "GLSL", "SPIR-V", "C++", "compiled XNA"};
    const Program& program = *core.pipeline.LastProgram();
    const std::string_view family = Family(core);
    std::string_view path = "the driver's shaders";
    if (family == "CPU") path = program.code->native ? "native kernels" : "the interpreter";
    if (family == "fixed function") path = "the CPU's vertex stage and the driver's fixed functions";
    if (family == "2D") path = "the driver's textured quads";
    if (family == "validation only") path = "nothing";
    return fmt::format("{}{}, variant {}, run by {}", kOrigins[int(program.options.origin)],
                       kStock[int(program.code->stock)], core.pipeline.LastVariant(), path);
}

std::string GeometryOf(const DrawRecord& record, const Program& program) {
    const auto* mesh = std::get_if<frame::MeshGeometry>(&record.draw.geometry);
    if (!mesh) {
        const auto& sprites = std::get<frame::SpriteGeometry>(record.draw.geometry);
        return fmt::format("{} sprites from {} textures", sprites.quads.count, sprites.textures.count);
    }
    constexpr std::array kTypes{"TriangleList", "TriangleStrip", "LineList", "LineStrip"};
    const char* indices = mesh->indexSize == IndexElementSize::SixteenBits ? "16-bit indices" : "32-bit indices";
    std::string text =
        fmt::format("{}, {}, ", kTypes[int(mesh->type)], mesh->indices.bytes.count != 0 ? indices : "no indices");
    text += mesh->arguments.buffer
                ? "counts from a buffer"
                : fmt::format("{} elements from {}, base vertex {}, {} instances", mesh->elements.count,
                              mesh->elements.first, mesh->baseVertex, mesh->instances);
    for (int index = 0; const frame::VertexStream& stream : record.streams) {
        text += fmt::format("\n  stream {}: stride {}, {}", index, stream.stride,
                            stream.frequency == 0 ? "per vertex" : fmt::format("every {} instances", stream.frequency));
        for (const frame::VertexAttribute& attribute : record.attributes)
            for (const shader::VertexInput& input : program.code->reflection.inputs)
                if (attribute.stream == index && input.location == attribute.location)
                    text += fmt::format("; {:?} {} at {}", input.name, NameOf(attribute.format), attribute.offset);
        ++index;
    }
    return text;
}

std::vector<std::string_view> ReliedOn(const DrawRecord& record, const Pipeline& pipeline) {
    const Program& program = *pipeline.LastProgram();
    const auto* mesh = std::get_if<frame::MeshGeometry>(&record.draw.geometry);
    const frame::RenderState& state = record.state;
    const int floatBits = Describe(record.target.format).floatBits;

    std::vector<std::string_view> names;
    const auto add = [&](Capability capability, bool used) {
        if (used) names.push_back(Name(capability));
    };
    add(Capability::ThreeD, mesh != nullptr);
    add(Capability::DepthStencilBuffer, state.depthStencil.depthEnable);
    add(Capability::MultiSampleAntiAliasing, record.target.samples > 1);
    add(Capability::MultipleRenderTargets, record.targetCount > 1);
    add(Capability::AnisotropicFiltering,
        std::ranges::count(record.samplers, TextureFilter::Anisotropic, &SamplerState::filter) > 0);
    add(Capability::WireFrame, state.rasterizer.fillMode == FillMode::WireFrame);
    add(Capability::OcclusionQuery, bool(state.occlusion));
    add(Capability::CustomEffects, program.options.origin == ProgramOrigin::Glsl);
    add(Capability::Texture3D, std::ranges::count(program.code->reflection.samplers, shader::SamplerShape::Volume,
                                                  &shader::Sampler::shape) > 0);
    add(Capability::MultiStreamVertexInput, record.streams.size() > 1);
    add(Capability::Instancing,
        (mesh && mesh->instances > 1) || std::ranges::any_of(record.streams, &frame::VertexStream::frequency));
    add(Capability::StencilBuffer, state.depthStencil.stencilEnable);
    add(Capability::AdditiveBlending, IsAdditive(state.blend));
    add(Capability::CompiledEffects, program.options.origin == ProgramOrigin::CompiledXna);
    add(Capability::FloatRenderTargets, floatBits == 32);
    add(Capability::HalfFloatRenderTargets, floatBits == 16);
    add(Capability::HalfFloatTextureLinearFiltering, pipeline.LastFilteredHalfFloats());
    add(Capability::IndirectDraw, mesh && mesh->arguments.buffer);
    if (names.empty()) names.emplace_back("none");
    return names;
}

}  // namespace

std::string DescribeLastDraw(Core& core) {
    const DriverInfo& driver = core.output.Renderer().Info().driver;
    const std::string device =
        fmt::format("renderer: {} ({}), profile {}\ndriver: {} {} ({})\nhost: {}\n", core.output.RendererName(),
                    Family(core), frame::Name(core.rules.XnaProfile()), Printable(driver.name),
                    Printable(driver.version), InWords(driver.kind), Host());
    const DrawRecord* record = core.recorder.LastDraw();
    if (!record) return device + "draw: none so far\n";

    constexpr std::array kDepths{"no depth", "Depth16", "Depth24", "Depth24Stencil8"};
    const TargetDescription& target = record->target;
    const Viewport& viewport = record->state.viewport;
    const Rect& clip = record->state.clip;
    return device +
           fmt::format("target: {} of {} x {}, {}, {}, {} samples\n", record->targetCount, target.width, target.height,
                       Describe(target.format).name, kDepths[int(target.depth)], target.samples) +
           fmt::format("viewport: ({}, {}, {}, {}), depth {} to {}, clipped to ({}, {}, {}, {}), pixel offset {}\n",
                       viewport.x, viewport.y, viewport.width, viewport.height, viewport.minDepth, viewport.maxDepth,
                       clip.x, clip.y, clip.width, clip.height, record->state.pixelOffset) +
           fmt::format("draw: {}\neffect: {}\ncapabilities: {}\n", GeometryOf(*record, *core.pipeline.LastProgram()),
                       EffectOf(core), fmt::join(ReliedOn(*record, core.pipeline), ", "));
}

}  // namespace tessera::device
