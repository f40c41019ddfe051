#include "directdraw/clipper.hpp"

#include <algorithm>

namespace tessera::directdraw {
namespace {

constexpr Rect kEverywhere{INT32_MIN / 2, INT32_MIN / 2, INT32_MAX, INT32_MAX};

}  // namespace

HRESULT Clipper::Create(LPDIRECTDRAWCLIPPER* clipper, const IUnknown* outer) {
    if (outer) return CLASS_E_NOAGGREGATION;
    if (!clipper) return DDERR_INVALIDPARAMS;
    return Guarded([&] { return Answer(clipper, new Clipper); });
}

bool Clipper::Clip(const Rect& area, std::vector<Rect>& parts) const {
    parts.clear();
    const auto add = [&](const Rect& visible) {
        if (const Rect part = Intersect(visible, area); !part.IsEmpty()) parts.push_back(part);
    };
    if (window_) {
        const Size size = window_->CurrentMode().size;
        add({0, 0, size.width, size.height});
    } else if (list_) {
        std::ranges::for_each(*list_, add);
    }
    return window_ || list_;
}

HRESULT Clipper::GetClipList(LPRECT within, LPRGNDATA list, LPDWORD bytes) {
    if (!bytes) return DDERR_INVALIDPARAMS;
    return Guarded([&] {
        std::vector<Rect> parts;
        if (!Clip(within ? ToRect(*within) : kEverywhere, parts)) return DDERR_NOCLIPLIST;
        const auto listBytes = DWORD(parts.size() * sizeof(RECT));
        const DWORD room = std::exchange(*bytes, sizeof(RGNDATAHEADER) + listBytes);
        if (!list) return DD_OK;
        if (room < *bytes) return DDERR_REGIONTOOSMALL;

        RECT bound = parts.empty() ? RECT{} : ToCorners(parts[0]);
        char* next = reinterpret_cast<char*>(list) + sizeof(RGNDATAHEADER);
        for (const Rect& part : parts) {
            const RECT rect = ToCorners(part);
            bound = {std::min(bound.left, rect.left), std::min(bound.top, rect.top), std::max(bound.right, rect.right),
                     std::max(bound.bottom, rect.bottom)};
            std::memcpy(next, &rect, sizeof rect);
            next += sizeof rect;
        }
        list->rdh = {sizeof(RGNDATAHEADER), RDH_RECTANGLES, DWORD(parts.size()), listBytes, bound};
        return DD_OK;
    });
}

HRESULT Clipper::SetClipList(LPRGNDATA list, DWORD /*flags*/) {
    if (window_) return DDERR_CLIPPERISUSINGHWND;
    if (!list) {
        list_.reset();
        return DD_OK;
    }
    if (list->rdh.dwSize < sizeof(RGNDATAHEADER) || list->rdh.iType != RDH_RECTANGLES) return DDERR_INVALIDCLIPLIST;
    return Guarded([&] {
        const auto* corners = reinterpret_cast<const RECT*>(&list->rdh + 1);
        std::vector<Rect> rects(list->rdh.nCount);
        std::transform(corners, corners + rects.size(), rects.begin(), ToRect);
        list_ = std::move(rects);
        return DD_OK;
    });
}

HRESULT Clipper::SetHWnd(DWORD flags, HWND window) {
    std::shared_ptr<Screen> screen = Screen::Find(window);
    if (flags || (window && !screen)) return DDERR_INVALIDPARAMS;
    handle_ = window;
    window_ = std::move(screen);
    return DD_OK;
}

}  // namespace tessera::directdraw
