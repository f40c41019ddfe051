#include "renderers/directx/draw.hpp"

#include "base/fail.hpp"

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

frame::SurfaceDesc Draw::Configure(const frame::SurfaceDesc& surface) { return surface_ = surface; }

void Draw::Present(IDirectDrawSurface& source, const Rect& destination) {
    if (surface_.width == 0 || surface_.height == 0) return;
    for (int i = 0; i < surface_.swapInterval; ++i)
        With([](auto& draw) { return draw.WaitForVerticalBlank(DDWAITVB_BLOCKBEGIN, nullptr); });
    HRESULT result = primary_ ? Blit(source, destination) : DDERR_SURFACELOST;
    if (result == DDERR_SURFACELOST) {
        // After a change of mode it must be made anew. While another program has the screen, nothing can be shown.
        source.Restore();
        if ((!primary_ || FAILED(primary_->Restore())) && FAILED(MakePrimary())) return;
        result = Blit(source, destination);
    }
    if (result != DDERR_SURFACELOST) Check(result, "presenting");
    system_->EndFrame();
}

HRESULT Draw::Blit(IDirectDrawSurface& source, const Rect& destination) const {
    const POINT origin = system_->WindowOrigin();
    const auto onPrimary = [&](int left, int top, int right, int bottom) {
        return RECT{origin.x + left, origin.y + top, origin.x + right, origin.y + bottom};
    };
    const int left = destination.x, top = destination.y, width = surface_.width, height = surface_.height;
    const int right = left + destination.width, bottom = top + destination.height;
    for (RECT bar : {onPrimary(0, 0, width, top), onPrimary(0, bottom, width, height), onPrimary(0, 0, left, height),
                     onPrimary(right, 0, width, height)}) {
        if (bar.left >= bar.right || bar.top >= bar.bottom) continue;
        if (const HRESULT result = Fill(*primary_, &bar, 0); FAILED(result)) return result;
    }
    RECT to = onPrimary(left, top, right, bottom);
    return primary_->Blt(&to, &source, nullptr, DDBLT_WAIT, nullptr);
}

}  // namespace tessera::directx
