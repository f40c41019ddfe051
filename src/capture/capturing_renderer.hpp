// Records all that a renderer is asked to do.
#pragma once

#include "capture/capture_file.hpp"
#include "frame/forwarding_renderer.hpp"
#include "frame/resource_table.hpp"

namespace tessera::capture {

class CapturingRenderer final : public frame::ForwardingRenderer {
public:
    /// If the process has captured to `path` before, a number is added to the name.
    CapturingRenderer(std::unique_ptr<frame::Renderer> inner, const std::filesystem::path& path, const Origin& origin);

    /// Marks a Present, with or without a window. Throws Error, once, if the file could not be written.
    void EndFrame(frame::TextureId backBuffer);

    void CreateTexture(frame::TextureId id, const frame::TextureDesc& desc) override;
    void CreateBuffer(frame::BufferId id, const frame::BufferDesc& desc) override;
    void CreateProgram(frame::ProgramId id, const frame::ProgramDesc& desc) override;
    void Destroy(frame::ResourceId id) override;
    void Submit(const frame::Frame& frame) override;
    void ReadTexture(const frame::TextureRegion& region, std::span<std::byte> bytes) override;
    PixelBuffer MapTexture(frame::TextureId id, const PixelBuffer& replacement) override;

private:
    /// The program can write to mapped memory unseen, so whatever is there is recorded as an upload.
    void RecordMappedMemory();

    CaptureWriter file_;
    frame::ResourceTable<frame::TextureId, frame::TextureDesc> textures_;
    frame::TextureId mapped_{};
};

}  // namespace tessera::capture
