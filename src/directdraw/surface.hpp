// IDirectDrawSurface and IDirectDrawSurface2.
#pragma once

#include "directdraw/clipper.hpp"
#include "directdraw/palette.hpp"

namespace tessera::directdraw {

/// A surface's size, pitch and pixel format, or a display mode's.
DDSURFACEDESC Describe(const Mode& mode);

/// The methods that name their own interface, passed on to the one implementation that both generations share.
template <class Self, class Interface>
class SurfaceGeneration : public Interface {  // NOLINT(bugprone-crtp-constructor-accessibility)
public:
    HRESULT Blt(LPRECT to, Interface* source, LPRECT from, DWORD flags, LPDDBLTFX effects) final {
        return Guarded([&] { return This().BltFrom(to, ObjectOf<Self>(source), from, flags, effects); });
    }
    HRESULT BltFast(DWORD x, DWORD y, Interface* source, LPRECT from, DWORD flags) final {
        return Guarded([&] { return This().BltFastFrom(x, y, ObjectOf<Self>(source), from, flags); });
    }
    HRESULT Flip(Interface* target, DWORD flags) final {
        return Guarded([&] { return This().FlipTo(ObjectOf<Self>(target), flags); });
    }
    HRESULT GetAttachedSurface(LPDDSCAPS caps, Interface** surface) final {
        if (!caps) return DDERR_INVALIDPARAMS;
        if (This().IsLost()) return DDERR_SURFACELOST;
        return HandOut(surface, This().Attached(caps->dwCaps), DDERR_NOTFOUND);
    }
    HRESULT AddAttachedSurface(Interface*) final { return DDERR_CANNOTATTACHSURFACE; }
    HRESULT DeleteAttachedSurface(DWORD, Interface*) final { return DDERR_CANNOTDETACHSURFACE; }
    HRESULT UpdateOverlay(LPRECT, Interface*, LPRECT, DWORD, LPDDOVERLAYFX) final { return DDERR_NOTAOVERLAYSURFACE; }
    HRESULT UpdateOverlayZOrder(DWORD, Interface*) final { return DDERR_NOTAOVERLAYSURFACE; }

private:
    Self& This() { return static_cast<Self&>(*this); }
};

using Surface1 = SurfaceGeneration<Surface, IDirectDrawSurface>;
using Surface2 = SurfaceGeneration<Surface, IDirectDrawSurface2>;
template <>
inline constexpr const GUID* kIdOf<Surface1> = &IID_IDirectDrawSurface;
template <>
inline constexpr const GUID* kIdOf<Surface2> = &IID_IDirectDrawSurface2;

class Surface final : public ComObject<Surface1, Surface2> {
public:
    /// With the back buffers that `desc` asks for. Throws only if memory runs out.
    static HRESULT Create(const std::shared_ptr<Display>& display, const DDSURFACEDESC& desc,
                          LPDIRECTDRAWSURFACE* surface);
    ~Surface() override;

    DDSURFACEDESC Description() const;
    /// Null without a palette.
    const ColorTable* Colors() const;
    bool IsLocked() const { return locked_.has_value(); }
    /// Makes the primary surface the screen's source.
    void Show();

    HRESULT BltFrom(const RECT* to, Surface* source, const RECT* from, DWORD flags, const DDBLTFX* effects);
    HRESULT BltFastFrom(DWORD x, DWORD y, Surface* source, const RECT* from, DWORD flags);
    HRESULT FlipTo(Surface* target, DWORD flags);
    /// The next of the flip chain, if it has all of `caps`.
    Surface* Attached(DWORD caps) const;

    HRESULT Lock(LPRECT rect, LPDDSURFACEDESC desc, DWORD flags, HANDLE event) override;
    HRESULT Unlock(LPVOID pixels) override;
    HRESULT IsLost() override { return Lost() ? DDERR_SURFACELOST : DD_OK; }
    HRESULT Restore() override;
    HRESULT EnumAttachedSurfaces(LPVOID context, LPDDENUMSURFACESCALLBACK callback) override;
    HRESULT GetSurfaceDesc(LPDDSURFACEDESC desc) override;
    HRESULT GetCaps(LPDDSCAPS caps) override { return Answer(caps, DDSCAPS{caps_}); }
    HRESULT GetPixelFormat(LPDDPIXELFORMAT format) override { return Answer(format, Describe(pixels_.GetFormat())); }
    HRESULT GetColorKey(DWORD flags, LPDDCOLORKEY key) override;
    HRESULT SetColorKey(DWORD flags, LPDDCOLORKEY key) override;
    HRESULT GetPalette(LPDIRECTDRAWPALETTE* palette) override {
        return Lost() ? DDERR_SURFACELOST : HandOut(palette, palette_.get(), DDERR_NOPALETTEATTACHED);
    }
    HRESULT SetPalette(LPDIRECTDRAWPALETTE palette) override;
    HRESULT GetClipper(LPDIRECTDRAWCLIPPER* clipper) override {
        return HandOut(clipper, clipper_.get(), DDERR_NOCLIPPERATTACHED);
    }
    HRESULT SetClipper(LPDIRECTDRAWCLIPPER clipper) override;
    HRESULT GetDDInterface(LPVOID* owner) override { return HandOut(owner, display_->owner, DDERR_INVALIDOBJECT); }

    // Blits and flips are complete when they return, and memory is never paged out from under one.
    HRESULT GetBltStatus(DWORD flags) override {
        return flags == DDGBS_CANBLT || flags == DDGBS_ISBLTDONE ? DD_OK : DDERR_INVALIDPARAMS;
    }
    HRESULT GetFlipStatus(DWORD flags) override { return GetBltStatus(flags); }
    HRESULT PageLock(DWORD) override { return DD_OK; }
    HRESULT PageUnlock(DWORD) override { return DD_OK; }

    // There is no GDI, and there are no overlays. No DirectDraw has ever had BltBatch.
    HRESULT GetDC(HDC*) override { return DDERR_CANTCREATEDC; }
    HRESULT ReleaseDC(HDC) override { return DDERR_NODC; }
    HRESULT AddOverlayDirtyRect(LPRECT) override { return DDERR_UNSUPPORTED; }
    HRESULT EnumOverlayZOrders(DWORD, LPVOID, LPDDENUMSURFACESCALLBACK) override { return DD_OK; }
    HRESULT GetOverlayPosition(LPLONG, LPLONG) override { return DDERR_NOTAOVERLAYSURFACE; }
    HRESULT SetOverlayPosition(LONG, LONG) override { return DDERR_NOTAOVERLAYSURFACE; }
    HRESULT UpdateOverlayDisplay(DWORD) override { return DDERR_UNSUPPORTED; }
    HRESULT BltBatch(LPDDBLTBATCH, DWORD, DWORD) override { return DDERR_UNSUPPORTED; }
    HRESULT Initialize(LPDIRECTDRAW, LPDDSURFACEDESC) override { return DDERR_ALREADYINITIALIZED; }

private:
    Surface(std::shared_ptr<Display> display, const Mode& mode, DWORD caps);

    Mode GetMode() const { return {{pixels_.Bounds().width, pixels_.Bounds().height}, pixels_.GetFormat()}; }
    bool IsPrimary() const { return display_->primary == this; }
    /// Only the primary surface and its back buffers can be lost: when they no longer fit the screen.
    bool Lost() const { return front_ && front_->IsPrimary() && GetMode() != display_->screen->CurrentMode(); }
    void SwapMemory(Surface& other);
    std::optional<DWORD>* KeySlot(DWORD flags);
    /// Checks what every blit needs. A null `blit.source` fills with `color`.
    HRESULT Draw(Blit& blit, const Surface* source, std::uint32_t color);

    std::shared_ptr<Display> display_;
    Bitmap pixels_;
    DWORD caps_;
    /// A flip chain is a ring, whose front holds a reference to the others.
    Surface *front_ = this, *next_ = nullptr;
    std::vector<Reference<Surface>> backBuffers_;
    Reference<Palette> palette_;
    Reference<Clipper> clipper_;
    std::optional<DWORD> sourceKey_, destinationKey_;
    /// What the holder of the lock may write.
    std::optional<Rect> locked_;
    std::vector<Rect> parts_;
};

}  // namespace tessera::directdraw
