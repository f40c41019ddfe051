// Making, describing, locking and flipping surfaces.
#include "directdraw/surface.hpp"

#include <algorithm>

namespace tessera::directdraw {
namespace {

constexpr DWORD kMostBackBuffers = 16;
constexpr DWORD kVideoMemory = DDSCAPS_VIDEOMEMORY | DDSCAPS_LOCALVIDMEM;

HRESULT CheckCaps(const Display& display, const DDSURFACEDESC& desc, DWORD caps) {
    constexpr std::pair<DWORD, HRESULT> kLacking[] = {
        {DDSCAPS_OVERLAY, DDERR_NOOVERLAYHW}, {DDSCAPS_ZBUFFER, DDERR_NOZBUFFERHW}, {DDSCAPS_MIPMAP, DDERR_NOMIPMAPHW},
        {DDSCAPS_TEXTURE, DDERR_NOTEXTUREHW}, {DDSCAPS_3DDEVICE, DDERR_NO3D},       {DDSCAPS_ALPHA, DDERR_NOALPHAHW}};
    for (const auto& [cap, error] : kLacking)
        if (caps & cap) return error;
    if ((caps & DDSCAPS_SYSTEMMEMORY) && (caps & DDSCAPS_VIDEOMEMORY)) return DDERR_INVALIDCAPS;
    if (caps & DDSCAPS_FLIP) {
        if (!(caps & DDSCAPS_COMPLEX) || !(desc.dwFlags & DDSD_BACKBUFFERCOUNT) || desc.dwBackBufferCount == 0 ||
            desc.dwBackBufferCount > kMostBackBuffers)
            return DDERR_INVALIDCAPS;
    } else if ((caps & DDSCAPS_COMPLEX) || (desc.dwFlags & DDSD_BACKBUFFERCOUNT)) {
        return DDERR_INVALIDCAPS;
    }
    if (!(caps & DDSCAPS_PRIMARYSURFACE)) return DD_OK;
    if ((caps & DDSCAPS_FLIP) && !display.IsExclusive()) return DDERR_NOEXCLUSIVEMODE;
    return display.primary ? DDERR_PRIMARYSURFACEALREADYEXISTS : DD_OK;
}

bool IsRange(const DDCOLORKEY& key) { return key.dwColorSpaceLowValue != key.dwColorSpaceHighValue; }

/// Changes the display's mode into an off-screen surface's.
HRESULT ReadMode(const DDSURFACEDESC& desc, Mode& mode) {
    if (!(desc.dwFlags & DDSD_WIDTH) || !(desc.dwFlags & DDSD_HEIGHT) || !desc.dwWidth || !desc.dwHeight ||
        (desc.dwFlags & DDSD_LPSURFACE))
        return DDERR_INVALIDPARAMS;
    if (desc.dwWidth > kLargestSide) return DDERR_TOOBIGWIDTH;
    if (desc.dwHeight > kLargestSide) return DDERR_TOOBIGHEIGHT;
    const auto format = desc.dwFlags & DDSD_PIXELFORMAT ? FindFormat(desc.ddpfPixelFormat) : mode.format;
    if (!format) return DDERR_INVALIDPIXELFORMAT;
    mode = {{int(desc.dwWidth), int(desc.dwHeight)}, *format};
    return DD_OK;
}

}  // namespace

DDSURFACEDESC Describe(const Mode& mode) {
    DDSURFACEDESC desc{sizeof desc, DDSD_WIDTH | DDSD_HEIGHT | DDSD_PITCH | DDSD_PIXELFORMAT};
    desc.dwWidth = mode.size.width;
    desc.dwHeight = mode.size.height;
    desc.lPitch = Bitmap::PitchOf(mode.size.width, mode.format);
    desc.ddpfPixelFormat = Describe(mode.format);
    return desc;
}

HRESULT Surface::Create(const std::shared_ptr<Display>& display, const DDSURFACEDESC& desc,
                        LPDIRECTDRAWSURFACE* surface) {
    DWORD caps = desc.ddsCaps.dwCaps;
    if (const HRESULT result = CheckCaps(*display, desc, caps); FAILED(result)) return result;
    if (((desc.dwFlags & DDSD_CKSRCBLT) && IsRange(desc.ddckCKSrcBlt)) ||
        ((desc.dwFlags & DDSD_CKDESTBLT) && IsRange(desc.ddckCKDestBlt)))
        return DDERR_NOCOLORKEYHW;
    const bool primary = caps & DDSCAPS_PRIMARYSURFACE;
    Mode mode = display->screen->CurrentMode();
    if (const HRESULT result = primary ? DD_OK : ReadMode(desc, mode); FAILED(result)) return result;

    if (!(caps & DDSCAPS_SYSTEMMEMORY)) caps |= kVideoMemory;
    const DWORD frontCaps = (primary ? DDSCAPS_VISIBLE : 0) | (caps & DDSCAPS_FLIP ? DDSCAPS_FRONTBUFFER : 0);
    Reference<Surface> front(new Surface(display, mode, caps | frontCaps));
    if (desc.dwFlags & DDSD_CKSRCBLT) front->sourceKey_ = desc.ddckCKSrcBlt.dwColorSpaceLowValue;
    if (desc.dwFlags & DDSD_CKDESTBLT) front->destinationKey_ = desc.ddckCKDestBlt.dwColorSpaceLowValue;

    Surface* last = front.get();
    for (DWORD i = 0; (caps & DDSCAPS_FLIP) && i < desc.dwBackBufferCount; ++i) {
        const DWORD backCaps = (caps & ~DDSCAPS_PRIMARYSURFACE) | (i == 0 ? DDSCAPS_BACKBUFFER : 0);
        front->backBuffers_.push_back(Reference<Surface>(new Surface(display, mode, backCaps)));
        last = last->next_ = front->backBuffers_.back().get();
        last->front_ = last->next_ = front.get();
        last->sourceKey_ = front->sourceKey_;
        last->destinationKey_ = front->destinationKey_;
    }
    if (primary) {
        display->primary = display->gdiSurface = front.get();
        front->Show();
    }
    return Answer(surface, front.release());
}

Surface::Surface(std::shared_ptr<Display> display, const Mode& mode, DWORD caps)
    : display_(std::move(display)), pixels_(mode.size.width, mode.size.height, mode.format), caps_(caps) {
    display_->surfaces.push_back(this);
}

Surface::~Surface() {
    for (const Reference<Surface>& back : backBuffers_) back->front_ = back->next_ = nullptr;
    std::erase(display_->surfaces, this);
    if (!IsPrimary()) return;
    display_->primary = display_->gdiSurface = nullptr;
    display_->screen->SetSource(nullptr, nullptr);
}

DDSURFACEDESC Surface::Description() const {
    DDSURFACEDESC desc = Describe(GetMode());
    desc.dwFlags |= DDSD_CAPS | (backBuffers_.empty() ? 0 : DDSD_BACKBUFFERCOUNT) | (sourceKey_ ? DDSD_CKSRCBLT : 0) |
                    (destinationKey_ ? DDSD_CKDESTBLT : 0);
    desc.ddsCaps = {caps_};
    desc.dwBackBufferCount = DWORD(backBuffers_.size());
    desc.ddckCKSrcBlt = {sourceKey_.value_or(0), sourceKey_.value_or(0)};
    desc.ddckCKDestBlt = {destinationKey_.value_or(0), destinationKey_.value_or(0)};
    return desc;
}

HRESULT Surface::GetSurfaceDesc(LPDDSURFACEDESC desc) {
    return desc && desc->dwSize == sizeof *desc ? Answer(desc, Description()) : DDERR_INVALIDPARAMS;
}

const ColorTable* Surface::Colors() const { return palette_ ? &palette_->Colors() : nullptr; }

void Surface::Show() {
    if (IsPrimary()) display_->screen->SetSource(&pixels_, Colors());
}

HRESULT Surface::Lock(LPRECT rect, LPDDSURFACEDESC desc, DWORD flags, HANDLE /*event*/) {
    if (!desc || desc->dwSize != sizeof *desc) return DDERR_INVALIDPARAMS;
    const Rect bounds = pixels_.Bounds();
    if (rect && (rect->left < 0 || rect->top < 0 || rect->left > rect->right || rect->top > rect->bottom ||
                 rect->right > bounds.width || rect->bottom > bounds.height))
        return DDERR_INVALIDPARAMS;
    if (Lost()) return DDERR_SURFACELOST;
    if (locked_) return DDERR_SURFACEBUSY;
    *desc = Description();
    desc->lpSurface = rect ? pixels_.At(rect->left, rect->top) : pixels_.At(0, 0);
    locked_ = flags & DDLOCK_READONLY ? Rect{} : rect ? ToRect(*rect) : bounds;
    return DD_OK;
}

HRESULT Surface::Unlock(LPVOID /*pixels*/) {
    if (!locked_) return DDERR_NOTLOCKED;
    const Rect written = *std::exchange(locked_, std::nullopt);
    return Guarded([&] {
        if (IsPrimary() && !written.IsEmpty()) display_->screen->Invalidate(written);
        return DD_OK;
    });
}

HRESULT Surface::Restore() {
    if (!Lost()) return DD_OK;
    if (!IsPrimary()) return DDERR_IMPLICITLYCREATED;
    // The desktop changes size with its window, which a program cannot be expected to treat as a change of mode.
    const Mode mode = display_->screen->CurrentMode();
    if (display_->IsExclusive() || next_ || mode.format != pixels_.GetFormat()) return DDERR_WRONGMODE;
    if (locked_) return DDERR_SURFACEBUSY;
    return Guarded([&] {
        pixels_ = Bitmap(mode.size.width, mode.size.height, mode.format);
        Show();
        return DD_OK;
    });
}

Surface* Surface::Attached(DWORD caps) const { return next_ && (next_->caps_ & caps) == caps ? next_ : nullptr; }

HRESULT Surface::EnumAttachedSurfaces(LPVOID context, LPDDENUMSURFACESCALLBACK callback) {
    if (!callback) return DDERR_INVALIDPARAMS;
    if (!next_) return DD_OK;
    DDSURFACEDESC desc = next_->Description();
    callback(Share(next_).release(), &desc, context);
    return DD_OK;
}

HRESULT Surface::FlipTo(Surface* target, DWORD flags) {
    if (backBuffers_.empty() || target == this || (target && target->front_ != this)) return DDERR_NOTFLIPPABLE;
    if (Lost()) return DDERR_SURFACELOST;
    if (IsPrimary() && !display_->IsExclusive()) return DDERR_NOEXCLUSIVEMODE;
    if (locked_ || std::ranges::any_of(backBuffers_, &Surface::IsLocked)) return DDERR_SURFACEBUSY;

    Screen& screen = *display_->screen;
    if (IsPrimary() && screen.IsVisible() && !(flags & DDFLIP_NOVSYNC)) screen.WaitForBlank();
    if (target) SwapMemory(*target);
    else
        for (Surface* each = this; each->next_ != this; each = each->next_) each->SwapMemory(*each->next_);
    if (IsPrimary()) screen.Invalidate(pixels_.Bounds());
    return DD_OK;
}

void Surface::SwapMemory(Surface& other) {
    std::swap(pixels_, other.pixels_);
    Surface*& gdi = display_->gdiSurface;
    if (gdi == this || gdi == &other) gdi = gdi == this ? &other : this;
}

std::optional<DWORD>* Surface::KeySlot(DWORD flags) {
    return flags == DDCKEY_SRCBLT ? &sourceKey_ : flags == DDCKEY_DESTBLT ? &destinationKey_ : nullptr;
}

HRESULT Surface::GetColorKey(DWORD flags, LPDDCOLORKEY key) {
    if (flags == DDCKEY_SRCOVERLAY || flags == DDCKEY_DESTOVERLAY) return DDERR_NOCOLORKEY;
    const std::optional<DWORD>* slot = KeySlot(flags);
    if (!slot || !key) return DDERR_INVALIDPARAMS;
    return *slot ? Answer(key, DDCOLORKEY{**slot, **slot}) : DDERR_NOCOLORKEY;
}

HRESULT Surface::SetColorKey(DWORD flags, LPDDCOLORKEY key) {
    if (flags & (DDCKEY_SRCOVERLAY | DDCKEY_DESTOVERLAY)) return DDERR_NOOVERLAYHW;
    std::optional<DWORD>* slot = KeySlot(flags & ~DDCKEY_COLORSPACE);
    if (!slot) return DDERR_INVALIDPARAMS;
    if (key && (flags & DDCKEY_COLORSPACE) && IsRange(*key)) return DDERR_NOCOLORKEYHW;
    *slot = key ? std::optional(key->dwColorSpaceLowValue) : std::nullopt;
    return DD_OK;
}

HRESULT Surface::SetPalette(LPDIRECTDRAWPALETTE palette) {
    if (pixels_.GetFormat() != Format::Indexed8) return DDERR_INVALIDPIXELFORMAT;
    if (Lost()) return DDERR_SURFACELOST;
    palette_ = Share(ObjectOf<Palette>(palette));
    Show();
    return Guarded([&] {
        if (IsPrimary()) display_->screen->Flush();
        return DD_OK;
    });
}

HRESULT Surface::SetClipper(LPDIRECTDRAWCLIPPER clipper) {
    if (!clipper && !clipper_) return DDERR_NOCLIPPERATTACHED;
    clipper_ = Share(ObjectOf<Clipper>(clipper));
    return DD_OK;
}

}  // namespace tessera::directdraw
