// The renderer that draws nothing.
#pragma once

#include <array>
#include <mutex>
#include <string>
#include <vector>

#include "frame/renderer.hpp"

namespace tessera::headless {

/// Accepts all that the device does, notes each call, and refuses to make up results.
class HeadlessRenderer final : public frame::Renderer {
public:
    static constexpr std::size_t kTraceLines = 16384;

    HeadlessRenderer();

    /// The latest calls, one a line. Any thread may ask.
    std::string Trace() const;

    const frame::RendererInfo& Info() const override { return info_; }
    void HoldContext(bool /*hold*/) override {}
    frame::SurfaceDesc ConfigureSurface(const frame::SurfaceDesc& surface) override;
    void CreateTexture(frame::TextureId id, const frame::TextureDesc& desc) override;
    void CreateBuffer(frame::BufferId id, const frame::BufferDesc& desc) override;
    void CreateProgram(frame::ProgramId id, const frame::ProgramDesc& desc) override;
    void Destroy(frame::ResourceId id) override;
    void Submit(const frame::Frame& frame) override;
    bool Wait(std::uint64_t /*serial*/, std::chrono::nanoseconds /*timeout*/) override { return true; }
    void Present(const frame::Presentation& presentation) override;
    void ReadTexture(const frame::TextureRegion& region, std::span<std::byte> bytes) override;
    void ReadBuffer(frame::BufferId id, std::uint32_t offset, std::span<std::byte> bytes) override;
    std::uint64_t ReadQuery(frame::QueryId id) override;
    PixelBuffer MapTexture(frame::TextureId id, const PixelBuffer& replacement) override;

private:
    /// Formatted only when it is read, so that tracing costs a frame next to nothing.
    struct Line {
        /// `{0}` is the name, and the numbers follow.
        const char* format;
        std::string_view name;
        std::array<std::int64_t, 5> numbers;
    };

    void Note(const Line& line);
    void NotePass(const frame::Frame& frame, const frame::Pass& pass);

    frame::RendererInfo info_;
    mutable std::mutex mutex_;
    /// A ring.
    std::vector<Line> lines_;
    std::size_t noted_ = 0;
};

}  // namespace tessera::headless
