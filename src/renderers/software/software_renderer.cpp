// The renderer that needs no driver. A frame is complete when Submit returns.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <optional>

#include "base/overloaded.hpp"
#include "platform/pixel_presenter.hpp"
#include "renderers/renderers.hpp"
#include "renderers/software/compute_runner.hpp"
#include "renderers/software/float_mode.hpp"
#include "renderers/software/pass_runner.hpp"
#include "renderers/software/pixels/texture.hpp"
#include "renderers/software/profile.hpp"

namespace tessera::software {
namespace {

using namespace frame;

/// Shaders sample a copy in the usual layout, which is made only for frames that bind it.
struct DepthTexture {
    explicit DepthTexture(const TextureDesc& desc) : desc(desc), buffer(desc) {}

    TextureDesc desc;
    DepthBuffer buffer;
    bool copyIsStale = true;
    std::uint64_t lastBoundIn = 0;
};

class SoftwareRenderer final : public Renderer {
public:
    explicit SoftwareRenderer(const RendererOptions& options)
        : level_(simd::ChooseLevel()),
          workers_(options.threads),
          passes_(resources_, workers_, level_),
          compute_(workers_) {
        const int threads = workers_.ThreadCount();
        info_.driver = {
            fmt::format("Tessera software ({}, {} thread{})", simd::NameOf(level_), threads, threads == 1 ? "" : "s"),
            TESSERA_VERSION, DriverKind::BuiltIn};
        info_.profile = MakeProfile();
        info_.submitsFreely = true;
        if (options.window) presenter_.emplace(*options.window);
    }

    const RendererInfo& Info() const override { return info_; }
    void HoldContext(bool) override {}
    SurfaceDesc ConfigureSurface(const SurfaceDesc& surface) override { return presenter_->Configure(surface); }

    void CreateTexture(TextureId id, const TextureDesc& desc) override {
        if (desc.depth != DepthFormat::None) {
            depthTextures_.Emplace(id, desc);
            return;
        }
        if (desc.samples > 1) {
            std::vector<MultisampleBuffer>& layers = resources_.samples.Emplace(id);
            for (int layer = 0; layer < desc.layers; ++layer) layers.emplace_back(desc);
        }
        Texture& texture = resources_.textures.Emplace(id, desc, level_);
        if (desc.renderTarget) texture.PutOffGuards();
    }

    void CreateBuffer(BufferId id, const BufferDesc& desc) override { resources_.buffers.Emplace(id, desc.bytes); }

    void CreateProgram(ProgramId id, const ProgramDesc& desc) override {
        const StandardFloatMode floatMode;
        const auto kernel = [&](shader::Stage stage) {
            return shader::MakeCpuKernel(*desc.program, stage, desc.variant, level_);
        };
        Program program{desc.program, desc.variant};
        if (desc.program->compute.empty()) {
            program.vertex = kernel(shader::Stage::Vertex);
            program.fragment = kernel(shader::Stage::Fragment);
        } else {
            program.compute = kernel(shader::Stage::Compute);
        }
        resources_.programs.Emplace(id, std::move(program));
    }

    void Destroy(ResourceId id) override {
        std::visit(Overloaded{[&](TextureId texture) {
                                  resources_.textures.Erase(texture);
                                  resources_.samples.Erase(texture);
                                  depthTextures_.Erase(texture);
                              },
                              [&](BufferId buffer) { resources_.buffers.Erase(buffer); },
                              [&](ProgramId program) { resources_.programs.Erase(program); },
                              [&](QueryId query) { resources_.queries.Erase(query); }},
                   id);
    }

    void Submit(const Frame& frame) override {
        const StandardFloatMode floatMode;
        ++submitted_;
        for (const RenderState& state : frame.states)
            if (state.occlusion) Query(state.occlusion);
        for (const TextureBinding& binding : frame.textures) {
            if (Texture* texture = resources_.textures.Find(binding.texture)) texture->KeepGuards();
            if (DepthTexture* depth = depthTextures_.Find(binding.texture)) {
                depth->lastBoundIn = submitted_;
                RefreshCopy(binding.texture, *depth);
            }
        }
        const FrameContext context{frame, resources_, level_};
        for (const Command& command : frame.commands)
            std::visit([&](const auto& each) { Execute(context, each); }, command);
    }

    bool Wait(std::uint64_t, std::chrono::nanoseconds) override { return true; }

    void Present(const Presentation& presentation) override {
        presenter_->Present(resources_.textures[presentation.source].Texels(), presentation);
    }

    void ReadTexture(const TextureRegion& region, std::span<std::byte> bytes) override {
        resources_.textures[region.texture].Read(region, bytes, &workers_);
    }

    void ReadBuffer(BufferId id, std::uint32_t offset, std::span<std::byte> bytes) override {
        CopyBytes(resources_.buffers[id].Bytes().subspan(offset, bytes.size()), bytes.data());
    }

    std::uint64_t ReadQuery(QueryId id) override { return Query(id); }

    PixelBuffer MapTexture(TextureId id, const PixelBuffer& replacement) override {
        Texture& texture = resources_.textures[id];
        if (replacement.pixels) texture.Adopt(replacement);
        texture.Touch();
        return texture.Texels();
    }

private:
    std::atomic<std::uint64_t>& Query(QueryId id) {
        std::atomic<std::uint64_t>* known = resources_.queries.Find(id);
        return known ? *known : resources_.queries.Emplace(id, 0);
    }

    /// The first touch of a page costs far more than the copy, and threads can share that.
    void CopyBytes(std::span<const std::byte> from, std::byte* to) {
        constexpr std::size_t kJobBytes = 128 << 10;
        workers_.ForEach(int((from.size() + kJobBytes - 1) / kJobBytes), [&](int job, int /*thread*/) {
            const std::size_t first = job * kJobBytes;
            std::copy_n(&from[first], std::min(kJobBytes, from.size() - first), to + first);
        });
    }

    void RefreshCopy(TextureId id, DepthTexture& depth) {
        if (!depth.copyIsStale || depth.lastBoundIn != submitted_) return;
        Texture* copy = resources_.textures.Find(id);
        if (!copy) copy = &resources_.textures.Emplace(id, depth.desc, level_);
        const PixelBuffer texels = copy->Texels();
        workers_.ForEach(depth.buffer.Grid().Count(), [&](int tile, int) { depth.buffer.CopyDepth(tile, texels); });
        copy->Touch();
        depth.copyIsStale = false;
    }

    void Execute(const FrameContext& context, const Pass& pass) {
        DepthTexture* depth = depthTextures_.Find(pass.depth.texture);
        if (depth) depth->copyIsStale = true;
        passes_.Run(context, pass, depth ? &depth->buffer : nullptr);
        if (depth) RefreshCopy(pass.depth.texture, *depth);
    }

    void Execute(const FrameContext& context, const TextureUpload& upload) {
        resources_.textures[upload.region.texture].Upload(upload.region, upload.data.In(context.frame.data), &workers_);
    }

    void Execute(const FrameContext& context, const BufferUpload& upload) {
        CopyBytes(upload.data.In(context.frame.data), &resources_.buffers[upload.buffer].Bytes()[upload.offset]);
    }

    void Execute(const FrameContext&, const TextureCopy& copy) {
        resources_.textures[copy.destination.texture].Copy(resources_.textures[copy.source.texture], copy.source,
                                                           copy.destination, &workers_);
    }

    void Execute(const FrameContext&, const GenerateMips& mips) {
        resources_.textures[mips.texture].GenerateMips(workers_);
    }

    void Execute(const FrameContext& context, const Dispatch& dispatch) { compute_.Run(context, dispatch); }

    void Execute(const FrameContext&, const Timestamp& timestamp) {
        Query(timestamp.query) = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
    }

    simd::Level level_;
    RendererInfo info_;
    Resources resources_;
    ResourceTable<TextureId, DepthTexture> depthTextures_;
    WorkerPool workers_;
    PassRunner passes_;
    ComputeRunner compute_;
    std::optional<platform::PixelPresenter> presenter_;
    std::uint64_t submitted_ = 0;
};

}  // namespace
}  // namespace tessera::software

std::unique_ptr<tessera::frame::Renderer> tessera::CreateSoftwareRenderer(const frame::RendererOptions& options) {
    return std::make_unique<software::SoftwareRenderer>(options);
}
