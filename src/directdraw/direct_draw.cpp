// IDirectDraw and IDirectDraw2.
#include <algorithm>

#include "directdraw/surface.hpp"

namespace tessera::directdraw {
namespace {

/// What EnumDisplayModes lists. Any other size can be set too.
constexpr Size kModeSizes[] = {{320, 200}, {320, 240},  {400, 300},  {512, 384},  {640, 400},   {640, 480},
                               {800, 600}, {1024, 768}, {1152, 864}, {1280, 960}, {1280, 1024}, {1600, 1200}};
constexpr Format kModeFormats[] = {Format::Indexed8, Format::Rgb565, Format::Xrgb8888};

/// Surfaces live in ordinary memory. This much keeps the signed arithmetic of old programs from overflowing.
constexpr DWORD kVideoMemory = 1U << 30;
constexpr double kBlankShare = 0.08;

bool Matches(const DDSURFACEDESC& filter, const DDSURFACEDESC& desc) {
    const auto differs = [&](DWORD field, DWORD a, DWORD b) { return (filter.dwFlags & field) && a != b; };
    return !differs(DDSD_WIDTH, filter.dwWidth, desc.dwWidth) &&
           !differs(DDSD_HEIGHT, filter.dwHeight, desc.dwHeight) &&
           !differs(DDSD_PIXELFORMAT, filter.ddpfPixelFormat.dwRGBBitCount, desc.ddpfPixelFormat.dwRGBBitCount) &&
           !differs(DDSD_CAPS & desc.dwFlags, filter.ddsCaps.dwCaps, filter.ddsCaps.dwCaps & desc.ddsCaps.dwCaps);
}

DDCAPS MakeCaps() {
    DDCAPS caps{};
    caps.dwCaps = caps.dwSVBCaps = caps.dwVSBCaps = caps.dwSSBCaps =
        DDCAPS_BLT | DDCAPS_BLTSTRETCH | DDCAPS_BLTCOLORFILL | DDCAPS_COLORKEY | DDCAPS_PALETTE | DDCAPS_CANCLIP |
        DDCAPS_CANCLIPSTRETCHED | DDCAPS_CANBLTSYSMEM;
    caps.dwCKeyCaps = caps.dwSVBCKeyCaps = caps.dwVSBCKeyCaps = caps.dwSSBCKeyCaps =
        DDCKEYCAPS_SRCBLT | DDCKEYCAPS_DESTBLT;
    caps.dwFXCaps = caps.dwSVBFXCaps = caps.dwVSBFXCaps = caps.dwSSBFXCaps =
        DDFXCAPS_BLTMIRRORLEFTRIGHT | DDFXCAPS_BLTMIRRORUPDOWN | DDFXCAPS_BLTSHRINKX | DDFXCAPS_BLTSHRINKXN |
        DDFXCAPS_BLTSHRINKY | DDFXCAPS_BLTSHRINKYN | DDFXCAPS_BLTSTRETCHX | DDFXCAPS_BLTSTRETCHXN |
        DDFXCAPS_BLTSTRETCHY | DDFXCAPS_BLTSTRETCHYN;
    caps.dwPalCaps = DDPCAPS_8BIT | DDPCAPS_ALLOW256 | DDPCAPS_PRIMARYSURFACE;
    caps.dwVidMemTotal = caps.dwVidMemFree = kVideoMemory;
    caps.ddsCaps.dwCaps = DDSCAPS_PRIMARYSURFACE | DDSCAPS_OFFSCREENPLAIN | DDSCAPS_FRONTBUFFER | DDSCAPS_BACKBUFFER |
                          DDSCAPS_COMPLEX | DDSCAPS_FLIP | DDSCAPS_PALETTE | DDSCAPS_SYSTEMMEMORY |
                          DDSCAPS_VIDEOMEMORY | DDSCAPS_VISIBLE;
    for (const DWORD operation : {SRCCOPY, BLACKNESS, WHITENESS})
        caps.dwRops[(operation >> 16) / 32] |= 1U << (operation >> 16) % 32;
    return caps;
}

class DirectDraw final : public ComObject<IDirectDraw, IDirectDraw2> {
public:
    DirectDraw() { display_->owner = this; }
    ~DirectDraw() override {
        Guarded([&] { return LeaveScreen(); });
        display_->owner = nullptr;
    }

    HRESULT SetCooperativeLevel(HWND window, DWORD flags) override {
        const bool exclusive = flags & DDSCL_EXCLUSIVE;
        std::shared_ptr<Screen> screen = window ? Screen::Find(window) : display_->screen;
        if (!screen || !(flags & (DDSCL_NORMAL | DDSCL_EXCLUSIVE)) ||
            (exclusive && (!window || !(flags & DDSCL_FULLSCREEN))))
            return DDERR_INVALIDPARAMS;
        return Guarded([&] {
            if (exclusive && !screen->TakeExclusive(display_.get())) return DDERR_EXCLUSIVEMODEALREADYSET;
            if (!exclusive) screen->LeaveExclusive(display_.get());
            if (screen != display_->screen) {
                const std::optional<Mode> mode = mode_;
                LeaveScreen();
                if (display_->primary) display_->screen->SetSource(nullptr, nullptr);
                display_->screen = screen;
                if (display_->primary) display_->primary->Show();
                SetMode(mode);
            }
            cooperating_ = true;
            return DD_OK;
        });
    }

    HRESULT SetDisplayMode(DWORD width, DWORD height, DWORD bits) override {
        const auto* format =
            std::ranges::find(kModeFormats, bits, [](Format each) { return DWORD(8 * BytesOf(each)); });
        if (format == std::end(kModeFormats) || !width || !height || width > kLargestSide || height > kLargestSide)
            return DDERR_UNSUPPORTED;
        if (std::ranges::any_of(display_->surfaces, &Surface::IsLocked)) return DDERR_SURFACEBUSY;
        return Guarded([&] { return SetMode(Mode{{int(width), int(height)}, *format}); });
    }
    HRESULT SetDisplayMode(DWORD width, DWORD height, DWORD bits, DWORD /*hertz*/, DWORD /*flags*/) override {
        return SetDisplayMode(width, height, bits);
    }
    HRESULT RestoreDisplayMode() override {
        return Guarded([&] { return SetMode(std::nullopt); });
    }
    HRESULT GetDisplayMode(LPDDSURFACEDESC desc) override {
        if (!desc || desc->dwSize != sizeof *desc) return DDERR_INVALIDPARAMS;
        return Answer(desc, DescribeMode(GetScreen().CurrentMode(), true));
    }
    HRESULT EnumDisplayModes(DWORD flags, LPDDSURFACEDESC filter, LPVOID context,
                             LPDDENUMMODESCALLBACK callback) override {
        if (!callback) return DDERR_INVALIDPARAMS;
        for (const Format format : kModeFormats) {
            for (const Size size : kModeSizes) {
                DDSURFACEDESC desc = DescribeMode({size, format}, flags & DDEDM_REFRESHRATES);
                if ((!filter || Matches(*filter, desc)) && callback(&desc, context) == DDENUMRET_CANCEL) return DD_OK;
            }
        }
        return DD_OK;
    }

    HRESULT CreateSurface(LPDDSURFACEDESC desc, LPDIRECTDRAWSURFACE* surface, IUnknown* outer) override {
        if (!cooperating_) return DDERR_NOCOOPERATIVELEVELSET;
        if (outer) return CLASS_E_NOAGGREGATION;
        if (!desc || desc->dwSize != sizeof *desc || !surface) return DDERR_INVALIDPARAMS;
        *surface = nullptr;
        return Guarded([&] { return Surface::Create(display_, *desc, surface); });
    }
    HRESULT CreatePalette(DWORD flags, LPPALETTEENTRY entries, LPDIRECTDRAWPALETTE* palette, IUnknown* outer) override {
        if (outer) return CLASS_E_NOAGGREGATION;
        if (!cooperating_) return DDERR_NOCOOPERATIVELEVELSET;
        if (flags & (DDPCAPS_1BIT | DDPCAPS_2BIT | DDPCAPS_4BIT | DDPCAPS_8BITENTRIES)) return DDERR_UNSUPPORTED;
        if (!(flags & DDPCAPS_8BIT) || !entries || !palette) return DDERR_INVALIDPARAMS;
        return Guarded([&] { return Answer(palette, new Palette(display_, flags, entries)); });
    }
    HRESULT CreateClipper(DWORD /*flags*/, LPDIRECTDRAWCLIPPER* clipper, IUnknown* outer) override {
        return Clipper::Create(clipper, outer);
    }
    HRESULT DuplicateSurface(LPDIRECTDRAWSURFACE, LPDIRECTDRAWSURFACE*) override { return DDERR_CANTDUPLICATE; }

    HRESULT EnumSurfaces(DWORD flags, LPDDSURFACEDESC filter, LPVOID context,
                         LPDDENUMSURFACESCALLBACK callback) override {
        const bool all = flags & DDENUMSURFACES_ALL;
        if (!callback || (!all && !filter)) return DDERR_INVALIDPARAMS;
        if (flags == (DDENUMSURFACES_CANBECREATED | DDENUMSURFACES_MATCH))
            return EnumPossible(*filter, context, callback);
        if ((flags & (DDENUMSURFACES_DOESEXIST | DDENUMSURFACES_CANBECREATED)) != DDENUMSURFACES_DOESEXIST)
            return DDERR_INVALIDPARAMS;
        return Guarded([&] {
            // The callback may release any of them.
            std::vector<Reference<Surface>> surfaces;
            surfaces.reserve(display_->surfaces.size());
            for (Surface* surface : display_->surfaces) surfaces.push_back(Share(surface));
            for (Reference<Surface>& surface : surfaces) {
                DDSURFACEDESC desc = surface->Description();
                if (!all && Matches(*filter, desc) != bool(flags & DDENUMSURFACES_MATCH)) continue;
                if (callback(surface.release(), &desc, context) == DDENUMRET_CANCEL) break;
            }
            return DD_OK;
        });
    }

    HRESULT GetCaps(LPDDCAPS driver, LPDDCAPS emulation) override {
        // DirectX 1's structure ends before the caps for system memory.
        const auto fits = [](const DDCAPS* caps) {
            return !caps || caps->dwSize == sizeof *caps || caps->dwSize == offsetof(DDCAPS, dwSVBCaps);
        };
        if ((!driver && !emulation) || !fits(driver) || !fits(emulation)) return DDERR_INVALIDPARAMS;
        DDCAPS ours = MakeCaps();
        for (DDCAPS* caps : {driver, emulation}) {
            if (!caps) continue;
            ours.dwSize = caps->dwSize;
            std::memcpy(caps, &ours, ours.dwSize);
        }
        return DD_OK;
    }
    HRESULT GetAvailableVidMem(LPDDSCAPS /*caps*/, LPDWORD total, LPDWORD available) override {
        const HRESULT first = Answer(total, kVideoMemory), second = Answer(available, kVideoMemory);
        return SUCCEEDED(first) ? first : second;
    }
    HRESULT GetFourCCCodes(LPDWORD count, LPDWORD /*codes*/) override { return Answer(count, 0); }

    HRESULT GetMonitorFrequency(LPDWORD hertz) override { return Answer(hertz, GetScreen().RefreshRate()); }
    HRESULT GetVerticalBlankStatus(LPBOOL inBlank) override {
        return Answer(inBlank, GetScreen().BeamPosition() < kBlankShare);
    }
    HRESULT GetScanLine(LPDWORD line) override {
        const double down = (GetScreen().BeamPosition() - kBlankShare) / (1 - kBlankShare);
        return down < 0 ? DDERR_VERTICALBLANKINPROGRESS : Answer(line, down * GetScreen().CurrentMode().size.height);
    }
    HRESULT WaitForVerticalBlank(DWORD flags, HANDLE /*event*/) override {
        if (flags & DDWAITVB_BLOCKBEGINEVENT) return DDERR_UNSUPPORTED;
        return Guarded([&] {
            GetScreen().WaitForBlank();
            return DD_OK;
        });
    }

    HRESULT GetGDISurface(LPDIRECTDRAWSURFACE* surface) override {
        return HandOut(surface, display_->gdiSurface, DDERR_NOTFOUND);
    }
    HRESULT FlipToGDISurface() override {
        if (!display_->gdiSurface) return DDERR_NOTFOUND;
        if (!display_->primary->Attached(DDSCAPS_FLIP)) return DDERR_NOTFLIPPABLE;
        if (display_->gdiSurface == display_->primary) return DD_OK;
        return Guarded([&] { return display_->primary->FlipTo(display_->gdiSurface, 0); });
    }
    HRESULT Compact() override { return DD_OK; }
    HRESULT Initialize(GUID*) override { return DDERR_ALREADYINITIALIZED; }

private:
    Screen& GetScreen() const { return *display_->screen; }

    DDSURFACEDESC DescribeMode(const Mode& mode, bool withRate) const {
        DDSURFACEDESC desc = Describe(mode);
        desc.dwFlags |= DDSD_REFRESHRATE;
        desc.dwRefreshRate = withRate ? GetScreen().RefreshRate() : 0;
        return desc;
    }

    /// The callback is given a description, and no surface.
    HRESULT EnumPossible(DDSURFACEDESC wanted, LPVOID context, LPDDENUMSURFACESCALLBACK callback) {
        IDirectDrawSurface* surface = nullptr;
        if (FAILED(CreateSurface(&wanted, &surface, nullptr))) return DD_OK;
        surface->GetSurfaceDesc(&wanted);
        surface->Release();
        callback(nullptr, &wanted, context);
        return DD_OK;
    }

    HRESULT SetMode(const std::optional<Mode>& mode) {
        if (std::exchange(mode_, mode) != mode) GetScreen().SetMode(mode);
        return DD_OK;
    }

    HRESULT LeaveScreen() {
        GetScreen().LeaveExclusive(display_.get());
        return SetMode(std::nullopt);
    }

    std::shared_ptr<Display> display_ = std::make_shared<Display>();
    /// The one that this object set.
    std::optional<Mode> mode_;
    bool cooperating_ = false;
};

}  // namespace

IDirectDraw* MakeDirectDraw() { return new DirectDraw; }

}  // namespace tessera::directdraw
