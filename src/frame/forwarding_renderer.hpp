// The base of renderers that wrap another.
#pragma once

#include <memory>
#include <utility>

#include "frame/renderer.hpp"

namespace tessera::frame {

/// Passes every call on. Override those that you need to see.
class ForwardingRenderer : public Renderer {
public:
    explicit ForwardingRenderer(std::unique_ptr<Renderer> inner) : inner_(std::move(inner)) {}

    const RendererInfo& Info() const override { return inner_->Info(); }
    void HoldContext(bool hold) override { inner_->HoldContext(hold); }
    SurfaceDesc ConfigureSurface(const SurfaceDesc& surface) override { return inner_->ConfigureSurface(surface); }
    void CreateTexture(TextureId id, const TextureDesc& desc) override { inner_->CreateTexture(id, desc); }
    void CreateBuffer(BufferId id, const BufferDesc& desc) override { inner_->CreateBuffer(id, desc); }
    void CreateProgram(ProgramId id, const ProgramDesc& desc) override { inner_->CreateProgram(id, desc); }
    void Destroy(ResourceId id) override { inner_->Destroy(id); }
    void Submit(const Frame& frame) override { inner_->Submit(frame); }
    bool Wait(std::uint64_t serial, std::chrono::nanoseconds timeout) override { return inner_->Wait(serial, timeout); }
    void Present(const Presentation& presentation) override { inner_->Present(presentation); }
    void ReadTexture(const TextureRegion& region, std::span<std::byte> bytes) override {
        inner_->ReadTexture(region, bytes);
    }
    void ReadBuffer(BufferId id, std::uint32_t offset, std::span<std::byte> bytes) override {
        inner_->ReadBuffer(id, offset, bytes);
    }
    std::uint64_t ReadQuery(QueryId id) override { return inner_->ReadQuery(id); }
    PixelBuffer MapTexture(TextureId id, const PixelBuffer& replacement) override {
        return inner_->MapTexture(id, replacement);
    }

protected:
    std::unique_ptr<Renderer> inner_;
};

}  // namespace tessera::frame
