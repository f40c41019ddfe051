#include "directdraw/palette.hpp"

#include <algorithm>

#include "directdraw/surface.hpp"

namespace tessera::directdraw {

HRESULT Palette::GetCaps(LPDWORD caps) {
    const bool shown = display_->primary && display_->primary->Colors() == &colors_;
    return Answer(caps, caps_ | (shown ? DDPCAPS_PRIMARYSURFACE : 0));
}

HRESULT Palette::GetEntries(DWORD flags, DWORD first, DWORD count, LPPALETTEENTRY entries) {
    if (flags || !entries || first > kEntries || count > kEntries - first) return DDERR_INVALIDPARAMS;
    std::copy_n(entries_.begin() + first, count, entries);
    return DD_OK;
}

HRESULT Palette::SetEntries(DWORD /*flags*/, DWORD first, DWORD count, LPPALETTEENTRY entries) {
    if (!entries || first > kEntries || count > kEntries - first) return DDERR_INVALIDPARAMS;
    Store(first, count, entries);
    return Guarded([&] {
        display_->screen->InvalidateColors(&colors_);
        return DD_OK;
    });
}

void Palette::Store(DWORD first, DWORD count, const PALETTEENTRY* entries) {
    std::copy_n(entries, count, entries_.begin() + first);
    if (!(caps_ & DDPCAPS_ALLOW256)) {
        // Windows keeps these two for itself.
        entries_.front() = {0, 0, 0, entries_.front().peFlags};
        entries_.back() = {255, 255, 255, entries_.back().peFlags};
    }
    std::ranges::transform(entries_, colors_.begin(), [](const PALETTEENTRY& entry) {
        return std::uint32_t(entry.peRed << 16 | entry.peGreen << 8 | entry.peBlue);
    });
}

}  // namespace tessera::directdraw
