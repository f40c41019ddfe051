// IDirectDrawClipper.
#pragma once

#include <optional>
#include <vector>

#include "directdraw/com.hpp"
#include "directdraw/screen.hpp"

namespace tessera::directdraw {

class Clipper final : public ComObject<IDirectDrawClipper> {
public:
    static HRESULT Create(LPDIRECTDRAWCLIPPER* clipper, const IUnknown* outer);

    /// Replaces `parts` with what may be drawn of `area`. False if there is neither a list nor a window.
    bool Clip(const Rect& area, std::vector<Rect>& parts) const;

    HRESULT GetClipList(LPRECT within, LPRGNDATA list, LPDWORD bytes) override;
    HRESULT SetClipList(LPRGNDATA list, DWORD flags) override;
    HRESULT GetHWnd(HWND* window) override { return Answer(window, handle_); }
    HRESULT SetHWnd(DWORD flags, HWND window) override;
    HRESULT IsClipListChanged(BOOL* changed) override { return Answer(changed, FALSE); }
    HRESULT Initialize(LPDIRECTDRAW, DWORD) override { return DDERR_ALREADYINITIALIZED; }

private:
    HWND handle_ = nullptr;
    std::shared_ptr<Screen> window_;
    std::optional<std::vector<Rect>> list_;
};

}  // namespace tessera::directdraw
