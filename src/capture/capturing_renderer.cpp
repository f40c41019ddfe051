#include "capture/capturing_renderer.hpp"

#include <map>
#include <mutex>

namespace tessera::capture {
namespace {

using namespace frame;

std::filesystem::path UnusedName(const std::filesystem::path& path) {
    static std::mutex mutex;
    static std::map<std::filesystem::path, int> uses;
    const std::lock_guard lock(mutex);
    const int use = ++uses[path];
    if (use == 1) return path;
    return (path.parent_path() / path.stem()).concat("-" + std::to_string(use)).concat(path.extension().native());
}

TextureRegion WholeOf(TextureId id, const TextureDesc& desc) {
    return {.texture = id, .width = desc.width, .height = desc.height};
}

NewProgram RecordOf(ProgramId id, const ProgramDesc& desc) {
    const shader::Program& program = *desc.program;
    if (program.stock != shader::StockEffect::None) return {id, desc.variant, program.stock};
    NewProgram record{id, desc.variant, program.stock, program.vertex, program.fragment, program.compute};
    for (const shader::Sampler& sampler : program.reflection.samplers) record.samplerSlots.push_back(sampler.slot);
    record.inputsOfVariant = program.inputsOfVariant;
    return record;
}

}  // namespace

CapturingRenderer::CapturingRenderer(std::unique_ptr<Renderer> inner, const std::filesystem::path& path,
                                     const Origin& origin)
    : ForwardingRenderer(std::move(inner)), file_(UnusedName(path)) {
    file_.Write(origin);
}

void CapturingRenderer::EndFrame(TextureId backBuffer) {
    RecordMappedMemory();
    file_.Write(Picture{true, WholeOf(backBuffer, textures_[backBuffer])});
    file_.ReportFailure();
}

// A creation is recorded once it has succeeded, since a program may go on after one that fails.

void CapturingRenderer::CreateTexture(TextureId id, const TextureDesc& desc) {
    textures_.Emplace(id, desc);
    inner_->CreateTexture(id, desc);
    file_.Write(NewTexture{id, desc});
}

void CapturingRenderer::CreateBuffer(BufferId id, const BufferDesc& desc) {
    inner_->CreateBuffer(id, desc);
    file_.Write(NewBuffer{id, desc});
}

void CapturingRenderer::CreateProgram(ProgramId id, const ProgramDesc& desc) {
    inner_->CreateProgram(id, desc);
    file_.WriteMade([&] { return RecordOf(id, desc); });
}

void CapturingRenderer::Destroy(ResourceId id) {
    if (id == ResourceId(mapped_)) mapped_ = {};
    inner_->Destroy(id);
    file_.Write(Destruction{id});
}

void CapturingRenderer::Submit(const Frame& frame) {
    RecordMappedMemory();
    file_.Write(frame);
    inner_->Submit(frame);
}

void CapturingRenderer::ReadTexture(const TextureRegion& region, std::span<std::byte> bytes) {
    RecordMappedMemory();
    if (textures_[region.texture].renderTarget) file_.Write(Picture{false, region});
    file_.ReportFailure();
    inner_->ReadTexture(region, bytes);
}

PixelBuffer CapturingRenderer::MapTexture(TextureId id, const PixelBuffer& replacement) {
    const PixelBuffer memory = inner_->MapTexture(id, replacement);
    if (textures_[id].samples == 1) mapped_ = id;
    return memory;
}

void CapturingRenderer::RecordMappedMemory() {
    if (!mapped_) return;
    const TextureDesc& desc = textures_[mapped_];
    Frame upload;
    upload.data.resize(ByteSize(desc.format, desc.width, desc.height));
    upload.commands = {TextureUpload{WholeOf(mapped_, desc), {0, std::uint32_t(upload.data.size())}}};
    inner_->ReadTexture(WholeOf(mapped_, desc), upload.data);
    file_.Write(upload);
}

}  // namespace tessera::capture
