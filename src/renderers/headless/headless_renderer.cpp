#include "renderers/headless/headless_renderer.hpp"

#include "base/fail.hpp"
#include "base/overloaded.hpp"
#include "renderers/renderers.hpp"
#include "renderers/software/profile.hpp"
#include "shader/program.hpp"

namespace tessera::headless {
namespace {

using namespace frame;

/// It accepts what the software renderer does, so a program that runs here runs there.
CapabilityProfile MakeProfile() {
    CapabilityProfile profile = software::MakeProfile();
    using enum Feature;
    for (const Feature feature :
         {ReadBack, MappedBackBuffer, ExactOcclusionCounts, GpuTimers, ShaderEffectSourceExecution})
        profile.Set(feature, false, "it draws nothing");
    return profile;
}

[[noreturn]] void RefuseToRead(std::string_view what) {
    Fail<NotSupportedError>("the headless renderer draws nothing, so it has no {} to read", what);
}

}  // namespace

HeadlessRenderer::HeadlessRenderer() : info_{.driver = {.name = "Tessera headless"}, .profile = MakeProfile()} {
    lines_.reserve(kTraceLines);
}

void HeadlessRenderer::Note(const Line& line) {
    const std::lock_guard lock(mutex_);
    if (lines_.size() < kTraceLines) lines_.emplace_back();
    lines_[noted_++ % kTraceLines] = line;
}

std::string HeadlessRenderer::Trace() const {
    const std::lock_guard lock(mutex_);
    const std::size_t first = noted_ - lines_.size();
    std::string text = first ? fmt::format("({} earlier lines)\n", first) : "";
    for (std::size_t i = first; i < noted_; ++i) {
        const auto& [format, name, n] = lines_[i % kTraceLines];
        text += fmt::format(fmt::runtime(format), name, n[0], n[1], n[2], n[3], n[4]) + '\n';
    }
    return text;
}

SurfaceDesc HeadlessRenderer::ConfigureSurface(const SurfaceDesc& surface) {
    Note({"configure surface: {1}x{2}, swap interval {3}", {}, {surface.width, surface.height, surface.swapInterval}});
    return surface;
}

void HeadlessRenderer::CreateTexture(TextureId id, const TextureDesc& desc) {
    Note({"create texture {1}: {2}x{3}x{4} {0}, levels {5}",
          desc.depth == DepthFormat::None ? Describe(desc.format).name : "depth",
          {id.index, desc.width, desc.height, desc.layers, desc.levels}});
}

void HeadlessRenderer::CreateBuffer(BufferId id, const BufferDesc& desc) {
    constexpr std::array kKinds{"vertex", "index", "storage"};
    Note({"create {0} buffer {1}: {2} bytes", kKinds.at(int(desc.kind)), {id.index, desc.bytes}});
}

void HeadlessRenderer::CreateProgram(ProgramId id, const ProgramDesc& desc) {
    constexpr std::array kEffects{"custom",      "Sprite",         "Basic",   "AlphaTest",
                                  "DualTexture", "EnvironmentMap", "Skinned", "Pbr"};
    Note({"create program {1}: {0} effect, variant {2}",
          kEffects.at(int(desc.program->stock)),
          {id.index, desc.variant}});
}

void HeadlessRenderer::Destroy(ResourceId id) {
    constexpr std::array kKinds{"texture", "buffer", "program", "query"};
    Note({"destroy {0} {1}", kKinds[id.index()], {std::visit([](auto typed) { return typed.index; }, id)}});
}

void HeadlessRenderer::NotePass(const Frame& frame, const Pass& pass) {
    Note({"  pass to texture {1}{0}: targets {2}, draws {3}",
          pass.colors[0].clear ? ", cleared" : "",
          {pass.colors[0].texture.index, pass.colorCount, pass.draws.count}});
    constexpr std::array kPrimitives{"TriangleList", "TriangleStrip", "LineList", "LineStrip"};
    for (const Draw& draw : pass.draws.In(frame.draws)) {
        const std::uint32_t program = draw.shading.program.index;
        if (const auto* sprites = std::get_if<SpriteGeometry>(&draw.geometry)) {
            Note({"    draw sprites: count {1}, textures {2}, program {3}",
                  {},
                  {sprites->quads.count, sprites->textures.count, program}});
            continue;
        }
        const auto& mesh = std::get<MeshGeometry>(draw.geometry);
        const char* format = mesh.arguments.bytes.count ? "    draw {0}: indirect, program {3}"
                             : mesh.indices.bytes.count ? "    draw {0}: indices {1}, instances {2}, program {3}"
                                                        : "    draw {0}: vertices {1}, instances {2}, program {3}";
        Note({format, kPrimitives.at(int(mesh.type)), {mesh.elements.count, mesh.instances, program}});
    }
}

void HeadlessRenderer::Submit(const Frame& frame) {
    Note({"frame {1}", {}, {std::int64_t(frame.serial)}});
    const Overloaded note{
        [&](const Pass& pass) { NotePass(frame, pass); },
        [&](const TextureUpload& upload) {
            const TextureRegion& region = upload.region;
            Note({"  upload to texture {1}: {2}x{3}, level {4}",
                  {},
                  {region.texture.index, region.width, region.height, region.level}});
        },
        [&](const BufferUpload& upload) {
            Note({"  upload to buffer {1}: {2} bytes at {3}",
                  {},
                  {upload.buffer.index, upload.data.count, upload.offset}});
        },
        [&](const TextureCopy& copy) {
            Note(
                {"  copy texture {1} to texture {2}", {}, {copy.source.texture.index, copy.destination.texture.index}});
        },
        [&](const GenerateMips& mips) { Note({"  generate mips of texture {1}", {}, {mips.texture.index}}); },
        [&](const Dispatch& dispatch) {
            const auto [x, y, z] = dispatch.groups;
            Note({"  dispatch program {1}: {2}x{3}x{4} groups", {}, {dispatch.shading.program.index, x, y, z}});
        },
        [&](const Timestamp& timestamp) { Note({"  timestamp {1}", {}, {timestamp.query.index}}); },
    };
    for (const Command& command : frame.commands) std::visit(note, command);
}

void HeadlessRenderer::Present(const Presentation& presentation) {
    Note({"present texture {1}", {}, {presentation.source.index}});
}

void HeadlessRenderer::ReadTexture(const TextureRegion& /*region*/, std::span<std::byte> /*bytes*/) {
    RefuseToRead("pixels");
}

void HeadlessRenderer::ReadBuffer(BufferId /*id*/, std::uint32_t /*offset*/, std::span<std::byte> /*bytes*/) {
    RefuseToRead("buffer contents");
}

std::uint64_t HeadlessRenderer::ReadQuery(QueryId /*id*/) { RefuseToRead("query results"); }

PixelBuffer HeadlessRenderer::MapTexture(TextureId /*id*/, const PixelBuffer& /*replacement*/) {
    RefuseToRead("pixels");
}

}  // namespace tessera::headless

std::unique_ptr<tessera::frame::Renderer> tessera::CreateHeadlessRenderer(const frame::RendererOptions& /*options*/) {
    return std::make_unique<headless::HeadlessRenderer>();
}
