// What Blt and BltFast are asked, checked and turned into a Blit.
#include "directdraw/surface.hpp"

namespace tessera::directdraw {
namespace {

bool Holds(const Rect& bounds, const Rect& rect) {
    return !rect.IsEmpty() && rect.x >= 0 && rect.y >= 0 && rect.width <= bounds.width - rect.x &&
           rect.height <= bounds.height - rect.y;
}

ColorKey KeyOf(DWORD value, const Bitmap& pixels) {
    const std::uint32_t mask = KeyMask(pixels.GetFormat());
    return {value & mask, mask};
}

HRESULT CheckFlags(DWORD flags, const DDBLTFX* effects) {
    constexpr DWORD kReadEffects =
        DDBLT_COLORFILL | DDBLT_DDFX | DDBLT_ROP | DDBLT_KEYSRCOVERRIDE | DDBLT_KEYDESTOVERRIDE;
    constexpr DWORD kKnown = kReadEffects | DDBLT_KEYSRC | DDBLT_KEYDEST | DDBLT_WAIT | DDBLT_ASYNC;
    constexpr DWORD kKeys = DDBLT_KEYSRC | DDBLT_KEYDEST | DDBLT_KEYSRCOVERRIDE | DDBLT_KEYDESTOVERRIDE;
    const auto both = [flags](DWORD a, DWORD b) { return (flags & a) && (flags & b); };
    if (flags & (DDBLT_ALPHASRC | DDBLT_ALPHADEST)) return DDERR_NOALPHAHW;
    if (flags & (DDBLT_ZBUFFER | DDBLT_DEPTHFILL)) return DDERR_NOZBUFFERHW;
    if (flags & DDBLT_ROTATIONANGLE) return DDERR_NOROTATIONHW;
    if (flags & DDBLT_DDROPS) return DDERR_NODDROPSHW;
    if (flags & ~kKnown) return DDERR_UNSUPPORTED;
    if (((flags & kReadEffects) && !effects) || both(DDBLT_KEYSRC, DDBLT_KEYSRCOVERRIDE) ||
        both(DDBLT_KEYDEST, DDBLT_KEYDESTOVERRIDE) || both(DDBLT_COLORFILL, DDBLT_ROP | kKeys))
        return DDERR_INVALIDPARAMS;
    if ((flags & DDBLT_DDFX) && (effects->dwDDFX & (DDBLTFX_ROTATE90 | DDBLTFX_ROTATE270))) return DDERR_NOROTATIONHW;
    if ((flags & DDBLT_ROP) && effects->dwROP != SRCCOPY && effects->dwROP != BLACKNESS && effects->dwROP != WHITENESS)
        return DDERR_NORASTEROPHW;
    return DD_OK;
}

}  // namespace

HRESULT Surface::BltFrom(const RECT* to, Surface* source, const RECT* from, DWORD flags, const DDBLTFX* effects) {
    if (!effects) flags &= ~DDBLT_DDFX;
    if (const HRESULT result = CheckFlags(flags, effects); FAILED(result)) return result;
    Blit blit{.to = to ? ToRect(*to) : pixels_.Bounds()};
    if (flags & DDBLT_COLORFILL) return source ? DDERR_INVALIDPARAMS : Draw(blit, nullptr, effects->dwFillColor);
    if ((flags & DDBLT_ROP) && effects->dwROP != SRCCOPY)
        return Draw(blit, nullptr, effects->dwROP == WHITENESS ? ~0U : 0);

    if (!source || ((flags & DDBLT_KEYSRC) && !source->sourceKey_) || ((flags & DDBLT_KEYDEST) && !destinationKey_))
        return DDERR_INVALIDPARAMS;
    blit.from = from ? ToRect(*from) : source->pixels_.Bounds();
    if (flags & DDBLT_KEYSRC) blit.sourceKey = KeyOf(*source->sourceKey_, pixels_);
    if (flags & DDBLT_KEYSRCOVERRIDE) blit.sourceKey = KeyOf(effects->ddckSrcColorkey.dwColorSpaceLowValue, pixels_);
    if (flags & DDBLT_KEYDEST) blit.destinationKey = KeyOf(*destinationKey_, pixels_);
    if (flags & DDBLT_KEYDESTOVERRIDE)
        blit.destinationKey = KeyOf(effects->ddckDestColorkey.dwColorSpaceLowValue, pixels_);
    if (flags & DDBLT_DDFX) {
        const bool halfTurn = effects->dwDDFX & DDBLTFX_ROTATE180;
        blit.mirrorX = halfTurn != bool(effects->dwDDFX & DDBLTFX_MIRRORLEFTRIGHT);
        blit.mirrorY = halfTurn != bool(effects->dwDDFX & DDBLTFX_MIRRORUPDOWN);
    }
    return Draw(blit, source, 0);
}

HRESULT Surface::BltFastFrom(DWORD x, DWORD y, Surface* source, const RECT* from, DWORD flags) {
    if (!source) return DDERR_INVALIDPARAMS;
    Blit blit{.from = from ? ToRect(*from) : source->pixels_.Bounds()};
    blit.to = {int(x), int(y), blit.from.width, blit.from.height};
    if (!Holds(pixels_.Bounds(), blit.to)) return DDERR_INVALIDRECT;
    if (clipper_) return DDERR_BLTFASTCANTCLIP;
    // Unlike Blt, it takes a key that was never set as no key.
    if ((flags & DDBLTFAST_SRCCOLORKEY) && source->sourceKey_) blit.sourceKey = KeyOf(*source->sourceKey_, pixels_);
    if ((flags & DDBLTFAST_DESTCOLORKEY) && destinationKey_) blit.destinationKey = KeyOf(*destinationKey_, pixels_);
    return Draw(blit, source, 0);
}

HRESULT Surface::Draw(Blit& blit, const Surface* source, std::uint32_t color) {
    if (Lost() || (source && source->Lost())) return DDERR_SURFACELOST;
    if (blit.to.IsEmpty() || (source && !Holds(source->pixels_.Bounds(), blit.from))) return DDERR_INVALIDRECT;
    if (!clipper_ && !Holds(pixels_.Bounds(), blit.to)) return DDERR_INVALIDRECT;
    if (clipper_ && !clipper_->Clip(Intersect(blit.to, pixels_.Bounds()), parts_)) return DDERR_NOCLIPLIST;
    if (locked_ || (source && source->locked_)) return DDERR_SURFACEBUSY;
    const std::span<const Rect> parts = clipper_ ? std::span(parts_) : std::span(&blit.to, 1);

    if (source) {
        blit.source = &source->pixels_;
        if (blit.source->GetFormat() != pixels_.GetFormat()) {
            if (pixels_.GetFormat() == Format::Indexed8 || blit.sourceKey.mask || blit.destinationKey.mask)
                return DDERR_UNSUPPORTED;
            blit.colors = source->Colors();
            if (blit.source->GetFormat() == Format::Indexed8 && !blit.colors) return DDERR_NOPALETTEATTACHED;
        }
        display_->blitter.Draw(pixels_, blit, parts);
    } else {
        for (const Rect& part : parts) display_->blitter.Fill(pixels_, part, color);
    }
    if (IsPrimary() && !parts.empty()) display_->screen->Invalidate(Intersect(blit.to, pixels_.Bounds()));
    return DD_OK;
}

}  // namespace tessera::directdraw
