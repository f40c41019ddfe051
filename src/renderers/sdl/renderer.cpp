// The sdl renderer: sprites and nothing else, on SDL_Renderer.
#include "base/fail.hpp"
#include "frame/resource_table.hpp"
#include "frame/sprite_lowering.hpp"
#include "renderers/renderers.hpp"
#include "renderers/sdl/canvas.hpp"
#include "renderers/sdl/sprites.hpp"
#include "shader/program.hpp"

namespace tessera::sdl {
namespace {

using frame::Frame;
using frame::TextureRegion;
using platform::CheckSdl;

/// The device refuses these first, from the capability profile.
[[noreturn]] void Refuse(std::string_view what) { Fail<NotSupportedError>("the sdl renderer has no {}", what); }

SDL_Rect RectOf(const TextureRegion& region) { return {region.x, region.y, region.width, region.height}; }
SDL_FRect FloatRect(const SDL_Rect& rect) { return {float(rect.x), float(rect.y), float(rect.w), float(rect.h)}; }

SDL_TextureAddressMode AddressModeOf(TextureAddressMode mode) {
    return mode == TextureAddressMode::Wrap ? SDL_TEXTURE_ADDRESS_WRAP : SDL_TEXTURE_ADDRESS_CLAMP;
}

constexpr int kTexelBytes = 4;

class Renderer final : public frame::Renderer {
public:
    explicit Renderer(const frame::RendererOptions& options) : canvas_(options), info_(canvas_.Describe()) {}

    const frame::RendererInfo& Info() const override { return info_; }
    void HoldContext(bool hold) override { canvas_.HoldContext(hold); }

    frame::SurfaceDesc ConfigureSurface(const frame::SurfaceDesc& surface) override {
        const auto lock = Enter();
        surface_ = surface;
        const auto setInterval = TESSERA_SDL(SetRenderVSync);
        if (!setInterval(canvas_, surface.swapInterval)) setInterval(canvas_, 1);
        CheckSdl(TESSERA_SDL(GetRenderVSync)(canvas_, &surface_.swapInterval), "reading the swap interval");
        return surface_;
    }

    void CreateTexture(frame::TextureId id, const frame::TextureDesc& desc) override {
        const auto lock = Enter();
        // SDL can clear, copy to and read back only a target.
        SDL_Texture* texture = canvas_.CreateTarget(desc);
        try {
            SetTarget(texture);
            Clear(Vector4{0});
            textures_.Emplace(id, texture);
        } catch (...) {
            TESSERA_SDL(DestroyTexture)(texture);
            throw;
        }
    }

    void CreateBuffer(frame::BufferId /*id*/, const frame::BufferDesc& /*desc*/) override { Refuse("buffers"); }

    void CreateProgram(frame::ProgramId /*id*/, const frame::ProgramDesc& desc) override {
        if (desc.program->stock != shader::StockEffect::Sprite || (desc.variant & shader::kSpritePalette))
            Refuse("effect but the plain sprite one");
    }

    void Destroy(frame::ResourceId resource) override {
        const auto* id = std::get_if<frame::TextureId>(&resource);
        const auto texture = id ? textures_.Erase(*id) : nullptr;
        if (!texture) return;
        try {
            const auto lock = Enter();
            TESSERA_SDL(DestroyTexture)(*texture);
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the canvas frees it in the end
        }
    }

    void Submit(const Frame& frame) override {
        const auto lock = Enter();
        for (const frame::Command& command : frame.commands)
            std::visit([&](const auto& specific) { Run(frame, specific); }, command);
        Flush();
        submitted_ = frame.serial;
    }

    /// SDL has no fences, so this always waits, by reading a pixel of what was drawn last.
    bool Wait(std::uint64_t serial, std::chrono::nanoseconds /*timeout*/) override {
        if (serial > finished_ && textures_.Find(lastDrawn_)) {
            std::array<std::byte, kTexelBytes> texel{};
            ReadTexture({.texture = lastDrawn_, .width = 1, .height = 1}, texel);
        }
        if (serial > finished_) finished_ = submitted_;
        return true;
    }

    void Present(const frame::Presentation& presentation) override {
        if (surface_.width == 0 || surface_.height == 0) return;
        const auto lock = Enter();
        SetTarget(nullptr);
        Clear({0, 0, 0, 1});
        // The window stays opaque whatever the back buffer's alpha is.
        const BlendState colorOnly{.alphaSource = Blend::Zero, .alphaDestination = Blend::One};
        SDL_Texture* source = Prepare(presentation.source, colorOnly,
                                      presentation.smooth ? SamplerState::LinearClamp : SamplerState::PointClamp);
        const Rect& to = presentation.destination;
        const SDL_FRect destination = FloatRect({to.x, to.y, to.width, to.height});
        CheckSdl(
            TESSERA_SDL(RenderTexture)(canvas_, source, nullptr, &destination) && TESSERA_SDL(RenderPresent)(canvas_),
            "presenting");
    }

    void ReadTexture(const TextureRegion& region, std::span<std::byte> bytes) override {
        const auto lock = Enter();
        SDL_Texture* texture = textures_[region.texture];
        SetTarget(texture);
        const SDL_Rect rect = RectOf(region);
        const std::unique_ptr<SDL_Surface, void (*)(SDL_Surface*)> read(TESSERA_SDL(RenderReadPixels)(canvas_, &rect),
                                                                        TESSERA_SDL(DestroySurface));
        CheckSdl(read && TESSERA_SDL(ConvertPixels)(read->w, read->h, read->format, read->pixels, read->pitch,
                                                    texture->format, bytes.data(), region.width * kTexelBytes),
                 "reading a texture");
    }

    void ReadBuffer(frame::BufferId /*id*/, std::uint32_t /*offset*/, std::span<std::byte> /*bytes*/) override {
        Refuse("buffers");
    }
    std::uint64_t ReadQuery(frame::QueryId /*id*/) override { Refuse("queries"); }
    PixelBuffer MapTexture(frame::TextureId /*id*/, const PixelBuffer& /*replacement*/) override {
        Refuse("back buffer that can be mapped");
    }

private:
    /// Another device may have used this thread since the last call.
    [[nodiscard]] platform::DriverLock Enter() {
        platform::DriverLock lock = platform::LockDrivers();
        canvas_.HoldContext(true);
        return lock;
    }
    void Flush() { CheckSdl(TESSERA_SDL(FlushRenderer)(canvas_), "drawing"); }
    void SetClip(const SDL_Rect* clip) { CheckSdl(TESSERA_SDL(SetRenderClipRect)(canvas_, clip), "clipping"); }

    void SetTarget(SDL_Texture* target) {
        CheckSdl(TESSERA_SDL(SetRenderTarget)(canvas_, target), "binding a target");
        SetClip(nullptr);
    }

    void Clear(Vector4 color) {
        CheckSdl(TESSERA_SDL(SetRenderDrawColorFloat)(canvas_, color.x, color.y, color.z, color.w) &&
                     TESSERA_SDL(RenderClear)(canvas_),
                 "clearing");
    }

    /// Returns the texture, set to be drawn that way.
    SDL_Texture* Prepare(frame::TextureId id, const BlendState& blend, const SamplerState& sampler) {
        SDL_Texture* texture = textures_[id];
        const SDL_ScaleMode filter = PartsOf(sampler.filter).magLinear ? SDL_SCALEMODE_LINEAR : SDL_SCALEMODE_NEAREST;
        CheckSdl(TESSERA_SDL(SetTextureBlendMode)(texture, BlendModeOf(blend)), "setting the blend state");
        CheckSdl(TESSERA_SDL(SetTextureScaleMode)(texture, filter) &&
                     TESSERA_SDL(SetRenderTextureAddressMode)(canvas_, AddressModeOf(sampler.addressU),
                                                              AddressModeOf(sampler.addressV)),
                 "setting the sampler state");
        return texture;
    }

    void Run(const Frame& frame, const frame::Pass& pass) {
        SetTarget(textures_[lastDrawn_ = pass.colors[0].texture]);
        if (pass.colors[0].clear) Clear(pass.clearColor);
        for (const frame::Draw& draw : pass.draws.In(frame.draws)) {
            const auto* sprites = std::get_if<frame::SpriteGeometry>(&draw.geometry);
            if (!sprites) Refuse("meshes");
            DrawSprites(frame, frame.states[draw.state], *sprites);
        }
    }

    void DrawSprites(const Frame& frame, const frame::RenderState& state, const frame::SpriteGeometry& sprites) {
        const SDL_Rect clip{state.clip.x, state.clip.y, state.clip.width, state.clip.height};
        SetClip(&clip);
        for (auto quads = sprites.quads.In(frame.sprites); !quads.empty();) {
            const auto run = quads.first(frame::SameTextureRun(quads));
            quads = quads.subspan(run.size());
            const frame::TextureBinding& binding = sprites.textures.In(frame.textures)[run.front().texture];
            if (!binding.texture) Refuse("sprites without a texture");
            const SamplerState& sampler = frame.samplers[binding.sampler];
            SDL_Texture* texture = Prepare(binding.texture, state.blend, sampler);
            triangles_.Build(run, sprites.transform, state, Vector2(texture->w, texture->h),
                             !PartsOf(sampler.filter).magLinear);
            if (triangles_.indices.empty()) continue;
            CheckSdl(TESSERA_SDL(RenderGeometry)(canvas_, texture, triangles_.vertices.data(),
                                                 int(triangles_.vertices.size()), triangles_.indices.data(),
                                                 int(triangles_.indices.size())),
                     "drawing sprites");
        }
    }

    void Run(const Frame& frame, const frame::TextureUpload& upload) {
        // SDL runs its queue before an upload only if that samples the texture, not if it draws to it.
        Flush();
        const SDL_Rect rect = RectOf(upload.region);
        CheckSdl(TESSERA_SDL(UpdateTexture)(textures_[upload.region.texture], &rect, upload.data.In(frame.data).data(),
                                            rect.w * kTexelBytes),
                 "filling a texture");
    }

    void Run(const Frame& /*frame*/, const frame::TextureCopy& copy) {
        SetTarget(textures_[lastDrawn_ = copy.destination.texture]);
        SDL_Texture* source = Prepare(copy.source.texture, BlendState::Opaque, SamplerState::PointClamp);
        const SDL_FRect from = FloatRect(RectOf(copy.source)), to = FloatRect(RectOf(copy.destination));
        CheckSdl(TESSERA_SDL(RenderTexture)(canvas_, source, &from, &to), "copying a texture");
    }

    /// A texture here has one level, so there is nothing to fill.
    void Run(const Frame& /*frame*/, const frame::GenerateMips& /*mips*/) {}
    void Run(const Frame& /*frame*/, const frame::BufferUpload& /*upload*/) { Refuse("buffers"); }
    void Run(const Frame& /*frame*/, const frame::Dispatch& /*dispatch*/) { Refuse("compute effects"); }
    void Run(const Frame& /*frame*/, const frame::Timestamp& /*timestamp*/) { Refuse("timers"); }

    Canvas canvas_;
    frame::RendererInfo info_;
    frame::SurfaceDesc surface_;
    /// The canvas frees those that are left.
    frame::ResourceTable<frame::TextureId, SDL_Texture*> textures_;
    frame::TextureId lastDrawn_;
    std::uint64_t submitted_ = 0, finished_ = 0;
    Triangles triangles_;
};

}  // namespace
}  // namespace tessera::sdl

std::unique_ptr<tessera::frame::Renderer> tessera::CreateSdlRenderer(const frame::RendererOptions& options) {
    const auto lock = platform::LockDrivers();
    return std::make_unique<sdl::Renderer>(options);
}
