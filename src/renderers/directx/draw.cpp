#include "renderers/directx/draw.hpp"

#include <algorithm>
#include <utility>

#include "base/fail.hpp"
#include "platform/null_window.hpp"
#include "platform/pixel_presenter.hpp"

namespace tessera::directx {
namespace {

constexpr DWORD kRedMask = 0xFF0000;

}  // namespace

void Check(HRESULT result, std::string_view what) {
    if (result == DDERR_OUTOFMEMORY || result == DDERR_OUTOFVIDEOMEMORY)
        Fail<Error>("{} failed: DirectDraw is out of memory", what);
    if (FAILED(result)) Fail<Error>("{} failed with DirectDraw's error {:#x}", what, DWORD(result));
}

DDSURFACEDESC ColorSurface(int width, int height, DWORD caps, bool alphaMask) {
    DDSURFACEDESC desc{sizeof desc, DDSD_CAPS | DDSD_WIDTH | DDSD_HEIGHT | DDSD_PIXELFORMAT, DWORD(height),
                       DWORD(width)};
    desc.ddsCaps.dwCaps = caps;
    DDPIXELFORMAT& format = desc.ddpfPixelFormat;
    format.dwSize = sizeof format;
    format.dwFlags = DDPF_RGB | (alphaMask ? DDPF_ALPHAPIXELS : 0);
    format.dwRGBBitCount = 32;
    format.dwRBitMask = kRedMask;
    format.dwGBitMask = 0xFF00;
    format.dwBBitMask = 0xFF;
    format.dwRGBAlphaBitMask = alphaMask ? 0xFF000000 : 0;
    return desc;
}

HRESULT Fill(IDirectDrawSurface& surface, RECT* area, DWORD value, DWORD flag) {
    DDBLTFX effects{sizeof effects};
    effects.dwFillColor = value;
    return surface.Blt(area, nullptr, nullptr, flag | DDBLT_WAIT, &effects);
}

void RestoreIfLost(IDirectDrawSurface& surface) {
    if (surface.IsLost() == DDERR_SURFACELOST) Check(surface.Restore(), "restoring a surface");
}

Locked::Locked(IDirectDrawSurface& surface, DWORD flags) : surface_(surface) {
    DDSURFACEDESC desc{sizeof desc};
    RestoreIfLost(surface);
    Check(surface.Lock(nullptr, &desc, flags | DDLOCK_WAIT, nullptr), "locking a surface");
    pixels_ = {static_cast<std::byte*>(desc.lpSurface), int(desc.dwWidth), int(desc.dwHeight), desc.lPitch,
               SurfaceFormat::ColorBgra};
}

/// The window's picture, bars and all. Whether DirectDraw smooths a stretch is up to its driver, so it is never asked
/// to.
class Draw::Canvas final : private platform::NullWindow {
public:
    explicit Canvas(Com<IDirectDrawSurface> surface) : NullWindow({}), surface_(std::move(surface)) {}

    IDirectDrawSurface& Compose(IDirectDrawSurface& source, const frame::Presentation& presentation) {
        const Locked from(source, DDLOCK_READONLY), to(*surface_, 0);
        pixels_ = to.Pixels();
        presenter_.Present(from.Pixels(), presentation);
        return *surface_;
    }

private:
    // In system memory it is never lost.
    Pixels MapPixels() override { return {pixels_}; }
    void ShowPixels(std::span<const Rect> /*changed*/) override {}

    Com<IDirectDrawSurface> surface_;
    PixelBuffer pixels_;
    platform::PixelPresenter presenter_{*this};
};

Draw::~Draw() { direct3d.reset(); }

Draw::Draw(platform::Window* window, Generation generation)
    : system_(OpenSystem(window)), first_(system_->CreateDirectDraw()) {
    if (generation == Generation::Second) second_ = Query<IDirectDraw2>(*first_, IID_IDirectDraw2);
    Check(With([&](auto& draw) { return draw.SetCooperativeLevel(system_->Window(), DDSCL_NORMAL); }),
          "sharing the screen");
    if (!window) return;

    IDirectDrawClipper* clipper = nullptr;
    Check(With([&](auto& draw) { return draw.CreateClipper(0, &clipper, nullptr); }), "making a clipper");
    clipper_.reset(clipper);
    Check(clipper_->SetHWnd(0, system_->Window()), "clipping to the window");
    Check(MakePrimary(), "making the primary surface");
    DDPIXELFORMAT format{sizeof format};
    Check(primary_->GetPixelFormat(&format), "reading the desktop's format");
    // Drivers need not convert as they blit.
    if (format.dwRGBBitCount != 32 || format.dwRBitMask != kRedMask)
        Fail<StartupError>("it needs a desktop of 32 bits a pixel, and this one has {}", format.dwRGBBitCount);
}

Com<IDirectDrawSurface> Draw::MakeSurface(DDSURFACEDESC desc) const {
    IDirectDrawSurface* surface = nullptr;
    Check(With([&](auto& draw) { return draw.CreateSurface(&desc, &surface, nullptr); }),
          fmt::format("making a surface of {}x{}", desc.dwWidth, desc.dwHeight));
    return Com<IDirectDrawSurface>(surface);
}

HRESULT Draw::MakePrimary() {
    primary_.reset();
    DDSURFACEDESC desc{sizeof desc, DDSD_CAPS};
    desc.ddsCaps.dwCaps = DDSCAPS_PRIMARYSURFACE;
    IDirectDrawSurface* surface = nullptr;
    const HRESULT result = With([&](auto& draw) { return draw.CreateSurface(&desc, &surface, nullptr); });
    if (FAILED(result)) return result;
    primary_.reset(surface);
    return primary_->SetClipper(clipper_.get());
}

frame::SurfaceDesc Draw::Configure(const frame::SurfaceDesc& surface) {
    canvas_.reset();
    surface_ = {std::min(surface.width, kLargestSurface), std::min(surface.height, kLargestSurface),
                surface.swapInterval};
    return surface_;
}

void Draw::Present(IDirectDrawSurface& source, Size size, const frame::Presentation& presentation) {
    const Rect window{0, 0, surface_.width, surface_.height};
    if (window.IsEmpty()) return;
    const bool fits = presentation.destination == window && size == Size{window.width, window.height};
    if (!fits && !canvas_)
        canvas_ = std::make_unique<Canvas>(MakeSurface(
            ColorSurface(window.width, window.height, DDSCAPS_OFFSCREENPLAIN | DDSCAPS_SYSTEMMEMORY, false)));
    IDirectDrawSurface& picture = fits ? source : canvas_->Compose(source, presentation);

    for (int i = 0; i < surface_.swapInterval; ++i)
        With([](auto& draw) { return draw.WaitForVerticalBlank(DDWAITVB_BLOCKBEGIN, nullptr); });
    HRESULT result = primary_ ? Blit(picture) : DDERR_SURFACELOST;
    if (result == DDERR_SURFACELOST) {
        // After a change of mode it must be made anew. While another program has the screen, nothing can be shown.
        picture.Restore();
        if ((!primary_ || FAILED(primary_->Restore())) && FAILED(MakePrimary())) return;
        result = Blit(picture);
    }
    if (result != DDERR_SURFACELOST) Check(result, "presenting");
    system_->EndFrame();
}

HRESULT Draw::Blit(IDirectDrawSurface& picture) const {
    const POINT origin = system_->WindowOrigin();
    RECT to{origin.x, origin.y, origin.x + surface_.width, origin.y + surface_.height};
    return primary_->Blt(&to, &picture, nullptr, DDBLT_WAIT, nullptr);
}

}  // namespace tessera::directx
