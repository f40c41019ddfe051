// IDirectDrawPalette.
#pragma once

#include "directdraw/com.hpp"
#include "directdraw/display.hpp"

namespace tessera::directdraw {

class Palette final : public ComObject<IDirectDrawPalette> {
public:
    Palette(std::shared_ptr<Display> display, DWORD caps, const PALETTEENTRY* entries)
        : display_(std::move(display)), caps_(caps) {
        Store(0, kEntries, entries);
    }

    const ColorTable& Colors() const { return colors_; }

    HRESULT GetCaps(LPDWORD caps) override;
    HRESULT GetEntries(DWORD flags, DWORD first, DWORD count, LPPALETTEENTRY entries) override;
    HRESULT SetEntries(DWORD flags, DWORD first, DWORD count, LPPALETTEENTRY entries) override;
    HRESULT Initialize(LPDIRECTDRAW, DWORD, LPPALETTEENTRY) override { return DDERR_ALREADYINITIALIZED; }

private:
    static constexpr DWORD kEntries = 256;

    void Store(DWORD first, DWORD count, const PALETTEENTRY* entries);

    std::shared_ptr<Display> display_;
    DWORD caps_;
    std::array<PALETTEENTRY, kEntries> entries_{};
    ColorTable colors_{};
};

}  // namespace tessera::directdraw
