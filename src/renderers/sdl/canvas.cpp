#include "renderers/sdl/canvas.hpp"

// SDL's own copy of the declarations, which are named only for their types.
#define SDL_USE_BUILTIN_OPENGL_DEFINITIONS
#include <SDL3/SDL_opengles2.h>

#include <string>

#include "base/fail.hpp"
#include "platform/system.hpp"
#include "platform/window.hpp"
#include "renderers/gpu/profile.hpp"

namespace tessera::sdl {
namespace {

using platform::CheckSdl;

/// What the program or its user asks SDL for, or else all of SDL's drivers but the software one. That one snaps sprites
/// to whole pixels and has few blend states, and Tessera's own is exact and faster.
std::string DriverNames() {
    if (const char* asked = TESSERA_SDL(GetHint)(SDL_HINT_RENDER_DRIVER)) return asked;
    std::string names, last;
    for (int i = 0; i < TESSERA_SDL(GetNumRenderDrivers)(); ++i) {
        const std::string name = TESSERA_SDL(GetRenderDriver)(i);
        // SDL's desktop OpenGL driver cannot give colour and alpha different blend functions.
        if (name != SDL_SOFTWARE_RENDERER) (name == "opengl" ? last : names) += name + ",";
    }
    return names + last;
}

#define TESSERA_GLES(name) reinterpret_cast<decltype(&gl##name)>(TESSERA_SDL(GL_GetProcAddress)("gl" #name))

std::string OpenGlDeviceName() {
    const GLubyte* name = TESSERA_GLES(GetString)(GL_RENDERER);
    return name ? reinterpret_cast<const char*>(name) : "";
}

/// Makes a texture and a framebuffer as SDL's OpenGL ES driver does, and deletes them again.
bool HasRoomForTarget(int width, int height) {
    GLint boundTexture = 0, boundFramebuffer = 0;
    TESSERA_GLES(GetIntegerv)(GL_TEXTURE_BINDING_2D, &boundTexture);
    TESSERA_GLES(GetIntegerv)(GL_FRAMEBUFFER_BINDING, &boundFramebuffer);
    GLuint texture = 0, framebuffer = 0;
    TESSERA_GLES(GenTextures)(1, &texture);
    TESSERA_GLES(BindTexture)(GL_TEXTURE_2D, texture);
    TESSERA_GLES(TexParameteri)(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    TESSERA_GLES(TexImage2D)(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    TESSERA_GLES(GenFramebuffers)(1, &framebuffer);
    TESSERA_GLES(BindFramebuffer)(GL_FRAMEBUFFER, framebuffer);
    TESSERA_GLES(FramebufferTexture2D)(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    const bool complete = TESSERA_GLES(CheckFramebufferStatus)(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    TESSERA_GLES(BindFramebuffer)(GL_FRAMEBUFFER, GLuint(boundFramebuffer));
    TESSERA_GLES(BindTexture)(GL_TEXTURE_2D, GLuint(boundTexture));
    TESSERA_GLES(DeleteFramebuffers)(1, &framebuffer);
    TESSERA_GLES(DeleteTextures)(1, &texture);
    return complete;
}

}  // namespace

SDL_BlendMode BlendModeOf(const BlendState& blend) {
    // Both enums list the same factors and functions in one order, but SDL counts from 1 and begins with zero.
    const auto factor = [](Blend value) {
        if (value == Blend::Zero) return SDL_BLENDFACTOR_ZERO;
        return value == Blend::One ? SDL_BLENDFACTOR_ONE : SDL_BlendFactor(int(value) + 1);
    };
    const auto function = [](BlendFunction value) { return SDL_BlendOperation(int(value) + 1); };
    return TESSERA_SDL(ComposeCustomBlendMode)(factor(blend.colorSource), factor(blend.colorDestination),
                                               function(blend.colorFunction), factor(blend.alphaSource),
                                               factor(blend.alphaDestination), function(blend.alphaFunction));
}

SDL_PixelFormat PixelFormatOf(SurfaceFormat format) {
    if (format == SurfaceFormat::Color) return SDL_PIXELFORMAT_RGBA32;
    return format == SurfaceFormat::ColorBgra ? SDL_PIXELFORMAT_BGRA32 : SDL_PIXELFORMAT_UNKNOWN;
}

Canvas::Canvas(const frame::RendererOptions& options)
    : claim_([this] {
          if (context_) TESSERA_SDL(GL_MakeCurrent)(window_, nullptr);
      }) {
    if (TESSERA_SDL(GetVersion)() < SDL_VERSIONNUM(3, 4, 0))
        Fail<StartupError>("the sdl renderer needs SDL 3.4 or later");
    if (options.gpuIndex.value_or(0) != 0) Fail<StartupError>("SDL cannot choose a GPU, so the GPU index must be 0");
    try {
        if (options.window) window_ = options.window->SdlWindow();
        else OpenHiddenWindow();
        if (!window_) Fail<StartupError>("the sdl renderer needs a window of SDL's");
        CreateRenderer();
    } catch (...) {
        Close();
        throw;
    }
}

Canvas::~Canvas() {
    closing_ = platform::LockDrivers();
    try {
        HoldContext(true);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): SDL frees its own memory without the context
    }
    Close();
}

void Canvas::HoldContext(bool hold) {
    const auto lock = platform::LockDrivers();
    claim_.Hold(hold);
    // SDL binds its context only before some calls, and goes on if it cannot. It then frees a new texture twice.
    if (hold && context_) CheckSdl(TESSERA_SDL(GL_MakeCurrent)(window_, context_), "binding SDL's OpenGL context");
}

void Canvas::OpenHiddenWindow() {
    // A display's driver comes first, since SDL has only one and the program may go on to open a real window.
    const bool hasDisplay =
        !platform::EnvironmentVariable("DISPLAY").empty() || !platform::EnvironmentVariable("WAYLAND_DISPLAY").empty();
    const platform::ScopedSdlHint drivers(SDL_HINT_VIDEO_DRIVER, hasDisplay ? "x11,wayland,offscreen" : "offscreen");
    video_.emplace();
    window_ = TESSERA_SDL(CreateWindow)("Tessera", 1, 1, SDL_WINDOW_HIDDEN);
    CheckSdl(ownsWindow_ = window_ != nullptr, "making a hidden window");
}

void Canvas::CreateRenderer() {
    // SDL would unload it with the window, but it leaves a destructor behind for every thread that used it.
    platform::OpenLibrary("libEGL.so.1");
    renderer_ = TESSERA_SDL(CreateRenderer)(window_, DriverNames().c_str());
    CheckSdl(renderer_ != nullptr, "making an SDL_Renderer");
    const std::string_view driver = TESSERA_SDL(GetRendererName)(renderer_);
    if (driver.starts_with("opengl")) context_ = TESSERA_SDL(GL_GetCurrentContext)();
    if (driver == SDL_SOFTWARE_RENDERER)
        Fail<StartupError>("SDL's software driver cannot place sprites exactly: use the software renderer");
}

void Canvas::Close() noexcept {
    if (renderer_) TESSERA_SDL(DestroyRenderer)(renderer_);
    if (ownsWindow_) TESSERA_SDL(DestroyWindow)(window_);
    video_.reset();
}

SDL_Texture* Canvas::CreateTarget(const frame::TextureDesc& desc) const {
    // SDL 3.4 frees a texture twice if it cannot draw to it.
    if (std::string_view(TESSERA_SDL(GetRendererName)(renderer_)) == "opengles2" &&
        !HasRoomForTarget(desc.width, desc.height))
        Fail<Error>("SDL cannot make a texture of {}x{}: its driver is out of memory, or has lost its context",
                    desc.width, desc.height);
    SDL_Texture* texture = TESSERA_SDL(CreateTexture)(renderer_, PixelFormatOf(desc.format), SDL_TEXTUREACCESS_TARGET,
                                                      desc.width, desc.height);
    CheckSdl(texture != nullptr, "making a texture");
    return texture;
}

frame::RendererInfo Canvas::Describe() const {
    const std::string driver = TESSERA_SDL(GetRendererName)(renderer_), device = context_ ? OpenGlDeviceName() : "";
    const int version = TESSERA_SDL(GetVersion)();
    frame::RendererInfo info{{device.empty() ? driver : fmt::format("{} on {}", driver, device),
                              fmt::format("SDL {}.{}.{}", SDL_VERSIONNUM_MAJOR(version), SDL_VERSIONNUM_MINOR(version),
                                          SDL_VERSIONNUM_MICRO(version)),
                              device.empty() ? DriverKind::TranslationLayer : gpu::KindOfDriver(device)}};

    CapabilityProfile& profile = info.profile;
    const SDL_PropertiesID properties = TESSERA_SDL(GetRendererProperties)(renderer_);
    profile.Set(Feature::ReadBack, true);
    profile.Set(Feature::AdditiveBlending, true);
    profile.Set(Feature::WrapAddressing,
                TESSERA_SDL(GetBooleanProperty)(properties, SDL_PROP_RENDERER_TEXTURE_WRAPPING_BOOLEAN, false));
    const BlendState demanding{Blend::DestinationColor, Blend::InverseSourceColor,      BlendFunction::Subtract,
                               Blend::DestinationAlpha, Blend::InverseDestinationAlpha, BlendFunction::ReverseSubtract};
    profile.Set(Feature::CustomBlending, TESSERA_SDL(SetRenderDrawBlendMode)(renderer_, BlendModeOf(demanding)));

    profile.limits.fill(0);
    profile.Set(Limit::MaxTextureDimension,
                TESSERA_SDL(GetNumberProperty)(properties, SDL_PROP_RENDERER_MAX_TEXTURE_SIZE_NUMBER, 2048));
    for (const Limit limit : {Limit::MaxRenderTargets, Limit::MaxSamples, Limit::MaxAnisotropy, Limit::MaxTextureSlots})
        profile.Set(limit, 1);
    for (int format = 0; format < kSurfaceFormatCount; ++format) {
        if (PixelFormatOf(SurfaceFormat(format)) == SDL_PIXELFORMAT_UNKNOWN) continue;
        using enum FormatUsage;
        for (const FormatUsage usage :
             {TextureStorage, Sampled, Filterable, RenderTarget, Blendable, TransferSource, TransferDestination})
            profile.formats[format].Set(usage, true);
        profile.formats[format].sampleCounts = 1;
    }
    gpu::RefuseTheRest(profile, "SDL's 2D API cannot express it");
    return info;
}

}  // namespace tessera::sdl
