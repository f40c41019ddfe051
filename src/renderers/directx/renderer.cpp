// What the DirectDraw renderers share. Targets are surfaces; everything else is held as the software renderer holds it.
#include <algorithm>
#include <bit>
#include <cstring>

#include "base/fail.hpp"
#include "base/overloaded.hpp"
#include "renderers/directx/painter.hpp"
#include "renderers/software/pixels/formats.hpp"
#include "renderers/software/pixels/texture.hpp"

namespace tessera::directx {
namespace {

using namespace frame;

constexpr int kPixelBytes = 4;

bool CanBeTarget(SurfaceFormat format) { return format == SurfaceFormat::Color || format == SurfaceFormat::ColorBgra; }

CapabilityProfile CommonProfile() {
    CapabilityProfile profile;
    for (int i = 0; i < kFeatureCount; ++i) profile.Set(Feature(i), false);
    for (int i = 0; i < kLimitCount; ++i) profile.Set(Limit(i), 0);
    for (const Feature feature : {Feature::ReadBack, Feature::AdditiveBlending, Feature::WrapAddressing,
                                  Feature::MirrorAddressing, Feature::MixedFilters})
        profile.Set(feature, true);
    for (const Limit limit : {Limit::MaxRenderTargets, Limit::MaxSamples, Limit::MaxAnisotropy, Limit::MaxTextureSlots})
        profile.Set(limit, 1);
    profile.Set(Limit::MaxTextureDimension, kLargestSurface);

    software::DescribeFormats(profile);
    for (int i = 0; i < kSurfaceFormatCount; ++i) {
        using enum FormatUsage;
        FormatSupport& support = profile.formats[i];
        const bool target = CanBeTarget(SurfaceFormat(i));
        for (const FormatUsage usage : {RenderTarget, Blendable}) support.Set(usage, target);
        for (const FormatUsage usage : {Mipmapped, Multisample, StorageRead, StorageWrite, StorageAtomic})
            support.Set(usage, false);
        support.sampleCounts = target;
    }
    return profile;
}

PixelBuffer PartOf(const PixelBuffer& whole, const TextureRegion& region) {
    return {whole.Row(region.y) + region.x * kPixelBytes, region.width, region.height, whole.stride, whole.format};
}

/// Between Color and ColorBgra, in any pairing.
void CopyPixels(const PixelBuffer& from, const PixelBuffer& to) {
    const int width = to.width;
    for (int y = 0; y < to.height; ++y) {
        std::memcpy(to.Row(y), from.Row(y), std::size_t(width) * kPixelBytes);
        if (from.format == to.format) continue;
        auto* row = reinterpret_cast<std::uint32_t*>(to.Row(y));
#pragma omp simd
        for (int x = 0; x < width; ++x) row[x] = (row[x] & 0xFF00FF00) | std::rotl(row[x] & 0x00FF00FF, 16);
    }
}

struct Target {
    Com<IDirectDrawSurface> surface;
    /// The texture of the same id, which draws sample, is behind the surface.
    bool textureIsStale = false;
};

class SurfaceRenderer final : public Renderer {
public:
    SurfaceRenderer(const Backend& backend, const RendererOptions& options)
        : name_(backend.name),
          draw_(OpenDraw(options.window, backend.generation)),
          painter_(backend.makePainter(*draw_, resources_, options)),
          info_{draw_->Describe(), CommonProfile()} {
        painter_->Describe(info_.profile);
    }

    const RendererInfo& Info() const override { return info_; }
    void HoldContext(bool) override {}
    SurfaceDesc ConfigureSurface(const SurfaceDesc& surface) override { return draw_->Configure(surface); }

    void CreateTexture(TextureId id, const TextureDesc& desc) override {
        const bool depth = desc.depth != DepthFormat::None;
        Com<IDirectDrawSurface> surface = desc.renderTarget || depth ? painter_->MakeTarget(desc) : nullptr;
        if (!depth) resources_.textures.Emplace(id, desc, level_);
        if (surface) targets_.Emplace(id, std::move(surface));
    }

    void CreateBuffer(BufferId id, const BufferDesc& desc) override { resources_.buffers.Emplace(id, desc.bytes); }

    void CreateProgram(ProgramId id, const ProgramDesc& desc) override {
        const auto kernel = [&](shader::Stage stage) {
            return MakeCpuKernel(*desc.program, stage, desc.variant, level_);
        };
        if (desc.program->stock == shader::StockEffect::None) Refuse("shaders");
        software::Program program{desc.program, desc.variant, kernel(shader::Stage::Vertex),
                                  kernel(shader::Stage::Fragment)};
        if (const std::string_view lacks = painter_->Lacks(program); !lacks.empty()) Refuse(lacks);
        resources_.programs.Emplace(id, std::move(program));
    }

    void Destroy(ResourceId id) override {
        std::visit(Overloaded{[&](TextureId texture) {
                                  painter_->Forget(texture);
                                  targets_.Erase(texture);
                                  resources_.textures.Erase(texture);
                              },
                              [&](BufferId buffer) { resources_.buffers.Erase(buffer); },
                              [&](ProgramId program) { resources_.programs.Erase(program); }, [](QueryId) {}},
                   id);
    }

    void Submit(const Frame& frame) override {
        for (const Command& command : frame.commands) std::visit([&](const auto& each) { Run(frame, each); }, command);
    }

    bool Wait(std::uint64_t, std::chrono::nanoseconds) override { return true; }

    void Present(const Presentation& presentation) override {
        const TextureDesc& desc = resources_.textures[presentation.source].Desc();
        draw_->Present(*targets_[presentation.source].surface, {desc.width, desc.height}, presentation);
    }

    void ReadTexture(const TextureRegion& region, std::span<std::byte> bytes) override {
        const software::Texture& texture = resources_.textures[region.texture];
        const Target* target = targets_.Find(region.texture);
        if (!target) return texture.Read(region, bytes);
        CopyPixels(PartOf(Locked(*target->surface, DDLOCK_READONLY).Pixels(), region),
                   {bytes.data(), region.width, region.height, region.width * kPixelBytes, texture.Desc().format});
    }

    void ReadBuffer(BufferId id, std::uint32_t offset, std::span<std::byte> bytes) override {
        std::copy_n(resources_.buffers[id].Bytes().begin() + offset, bytes.size(), bytes.begin());
    }
    std::uint64_t ReadQuery(QueryId) override { Refuse("queries"); }
    PixelBuffer MapTexture(TextureId, const PixelBuffer&) override { Refuse("back buffer that can be mapped"); }

private:
    [[noreturn]] void Refuse(std::string_view what) const {
        Fail<NotSupportedError>("the {} renderer has no {}", name_, what);
    }

    /// Brings the texture up to date with its surface.
    void Refresh(TextureId id) {
        Target* target = targets_.Find(id);
        if (!target || !target->textureIsStale) return;
        software::Texture& texture = resources_.textures[id];
        CopyPixels(Locked(*target->surface, DDLOCK_READONLY).Pixels(), texture.Texels());
        texture.Touch();
        target->textureIsStale = false;
    }

    /// The reverse, for a part of the texture that was just written.
    void WriteBack(const TextureRegion& region) {
        if (const Target* target = targets_.Find(region.texture))
            CopyPixels(PartOf(resources_.textures[region.texture].Texels(), region),
                       PartOf(Locked(*target->surface, 0).Pixels(), region));
    }

    void Run(const Frame& frame, const Pass& pass) {
        for (const frame::Draw& draw : pass.draws.In(frame.draws)) {
            const auto* sprites = std::get_if<SpriteGeometry>(&draw.geometry);
            for (const Range& bindings : {draw.shading.textures, sprites ? sprites->textures : Range{}})
                for (const TextureBinding& binding : bindings.In(frame.textures)) Refresh(binding.texture);
        }
        Target& color = targets_[pass.colors[0].texture];
        const Target* depth = targets_.Find(pass.depth.texture);
        color.textureIsStale = true;
        painter_->Paint({frame, resources_, level_}, pass, *color.surface, depth ? depth->surface.get() : nullptr);
    }

    void Run(const Frame& frame, const TextureUpload& upload) {
        resources_.textures[upload.region.texture].Upload(upload.region, upload.data.In(frame.data));
        WriteBack(upload.region);
    }

    void Run(const Frame&, const TextureCopy& copy) {
        Refresh(copy.source.texture);
        resources_.textures[copy.destination.texture].Copy(resources_.textures[copy.source.texture], copy.source,
                                                           copy.destination);
        WriteBack(copy.destination);
    }

    void Run(const Frame& frame, const BufferUpload& upload) {
        std::ranges::copy(upload.data.In(frame.data),
                          resources_.buffers[upload.buffer].Bytes().begin() + upload.offset);
    }

    /// A texture here has one level, so there is nothing to fill.
    void Run(const Frame&, const GenerateMips&) {}
    void Run(const Frame&, const Dispatch&) { Refuse("compute effects"); }
    void Run(const Frame&, const Timestamp&) { Refuse("timers"); }

    std::string_view name_;
    simd::Level level_ = simd::ChooseLevel();
    std::shared_ptr<Draw> draw_;
    software::Resources resources_;
    ResourceTable<TextureId, Target> targets_;
    std::unique_ptr<Painter> painter_;
    RendererInfo info_;
};

}  // namespace

std::unique_ptr<Renderer> CreateRenderer(const Backend& backend, const RendererOptions& options) {
    return std::make_unique<SurfaceRenderer>(backend, options);
}

}  // namespace tessera::directx
