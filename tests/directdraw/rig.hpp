// What the DirectDraw tests share. On Windows they run against the system's library, and elsewhere against ours.
#pragma once

#include <ddraw.h>
#include <gmock/gmock.h>

#include <cstring>
#include <memory>
#include <vector>

#ifndef _WIN32
#include <ddraw_window.h>
#endif

#define EXPECT_RESULT(call, expected) EXPECT_EQ(Code{call}, Code{expected})
#define EXPECT_OK(call) EXPECT_RESULT(call, DD_OK)
#define ASSERT_OK(call) ASSERT_EQ(Code{call}, Code{DD_OK})

namespace directdraw_test {

struct Code {
    HRESULT value;

    bool operator==(const Code&) const = default;
    friend std::ostream& operator<<(std::ostream& out, Code code) {
        return out << std::hex << DWORD(code.value) << std::dec << " (" << (code.value & 0xFFFF) << ")";
    }
};

struct Release {
    void operator()(IUnknown* object) const { object->Release(); }
};
template <class T>
using Held = std::unique_ptr<T, Release>;
using Surface = Held<IDirectDrawSurface>;

template <class T>
T Sized() {
    T value{};
    value.dwSize = sizeof value;
    return value;
}

/// 15 bits stands for 5-5-5 in 16.
inline DDPIXELFORMAT FormatOf(int bits) {
    auto format = Sized<DDPIXELFORMAT>();
    format.dwFlags = DDPF_RGB | (bits == 8 ? DDPF_PALETTEINDEXED8 : 0);
    format.dwRGBBitCount = bits == 15 ? 16 : bits;
    if (bits == 8) return format;
    format.dwRBitMask = bits == 15 ? 0x7C00 : bits == 16 ? 0xF800 : 0xFF0000;
    format.dwGBitMask = bits == 15 ? 0x03E0 : bits == 16 ? 0x07E0 : 0xFF00;
    format.dwBBitMask = bits == 32 ? 0xFF : 0x1F;
    return format;
}

/// The other bits of a pixel mean nothing.
inline DWORD MaskOf(int bits) { return (1U << (bits == 32 ? 24 : bits)) - 1; }

inline DDSURFACEDESC OffScreen(int width, int height, int bits) {
    auto desc = Sized<DDSURFACEDESC>();
    desc.dwFlags = DDSD_CAPS | DDSD_WIDTH | DDSD_HEIGHT | DDSD_PIXELFORMAT;
    desc.ddsCaps.dwCaps = DDSCAPS_OFFSCREENPLAIN | DDSCAPS_SYSTEMMEMORY;
    desc.dwWidth = width;
    desc.dwHeight = height;
    desc.ddpfPixelFormat = FormatOf(bits);
    return desc;
}

inline DDSURFACEDESC Primary(int backBuffers) {
    auto desc = Sized<DDSURFACEDESC>();
    desc.dwFlags = DDSD_CAPS | (backBuffers ? DDSD_BACKBUFFERCOUNT : 0);
    desc.ddsCaps.dwCaps = DDSCAPS_PRIMARYSURFACE | (backBuffers ? DDSCAPS_FLIP | DDSCAPS_COMPLEX : 0);
    desc.dwBackBufferCount = backBuffers;
    return desc;
}

using Pixels = std::vector<DWORD>;

/// Calls `visit(address, bytes, mask)` for each pixel, in rows.
template <class Visit>
void ForEachPixel(IDirectDrawSurface* surface, const Visit& visit) {
    auto desc = Sized<DDSURFACEDESC>();
    ASSERT_OK(surface->Lock(nullptr, &desc, DDLOCK_WAIT, nullptr));
    const DDPIXELFORMAT& format = desc.ddpfPixelFormat;
    const DWORD bytes = format.dwRGBBitCount / 8;
    const DWORD mask = bytes == 1 ? 0xFF : format.dwRBitMask | format.dwGBitMask | format.dwBBitMask;
    for (DWORD y = 0; y < desc.dwHeight; ++y)
        for (DWORD x = 0; x < desc.dwWidth; ++x)
            visit(static_cast<BYTE*>(desc.lpSurface) + y * desc.lPitch + x * bytes, bytes, mask);
    ASSERT_OK(surface->Unlock(nullptr));
}

inline Pixels Read(const Surface& surface) {
    Pixels pixels;
    ForEachPixel(surface.get(), [&](const BYTE* at, DWORD bytes, DWORD mask) {
        DWORD value = 0;
        std::memcpy(&value, at, bytes);
        pixels.push_back(value & mask);
    });
    return pixels;
}

inline void Write(const Surface& surface, const Pixels& pixels) {
    const DWORD* next = pixels.data();
    ForEachPixel(surface.get(), [&](BYTE* at, DWORD bytes, DWORD) { std::memcpy(at, next++, bytes); });
}

inline HRESULT Fill(const Surface& surface, DWORD color, RECT* rect = nullptr) {
    auto effects = Sized<DDBLTFX>();
    effects.dwFillColor = color;
    return surface->Blt(rect, nullptr, nullptr, DDBLT_COLORFILL | DDBLT_WAIT, &effects);
}

inline HRESULT SetClipList(IDirectDrawClipper* clipper, const std::vector<RECT>& rects) {
    std::vector<RECT> storage(sizeof(RGNDATAHEADER) / sizeof(RECT));
    storage.insert(storage.end(), rects.begin(), rects.end());
    const RGNDATAHEADER header{sizeof header, RDH_RECTANGLES, DWORD(rects.size()), 0, {0, 0, 8192, 8192}};
    std::memcpy(storage.data(), &header, sizeof header);
    return clipper->SetClipList(reinterpret_cast<RGNDATA*>(storage.data()), 0);
}

class DirectDrawTest : public testing::Test {
protected:
    void SetUp() override {
#ifdef _WIN32
        window_ =
            CreateWindowA("static", "test", WS_POPUP | WS_VISIBLE, 0, 0, 64, 64, nullptr, nullptr, nullptr, nullptr);
#else
        window_ = DDrawOpenWindow("test", 64, 64, DDRAWWINDOW_OFFSCREEN);
#endif
        IDirectDraw* draw = nullptr;
        ASSERT_OK(DirectDrawCreate(nullptr, &draw, nullptr));
        draw_.reset(draw);
        ASSERT_OK(draw_->SetCooperativeLevel(window_, DDSCL_NORMAL));
    }
    void TearDown() override {
        EXPECT_EQ(draw_.release()->Release(), 0U);
#ifdef _WIN32
        DestroyWindow(window_);
#else
        DDrawCloseWindow(window_);
#endif
    }

    void TakeScreen(int width, int height, int bits) {
        ASSERT_OK(draw_->SetCooperativeLevel(window_, DDSCL_EXCLUSIVE | DDSCL_FULLSCREEN));
        ASSERT_OK(draw_->SetDisplayMode(width, height, bits));
    }

    Surface Make(DDSURFACEDESC desc) {
        IDirectDrawSurface* surface = nullptr;
        EXPECT_OK(draw_->CreateSurface(&desc, &surface, nullptr));
        if (!surface) throw std::runtime_error("no surface");
        return Surface(surface);
    }
    Surface Make(int width, int height, int bits, const Pixels& pixels) {
        Surface surface = Make(OffScreen(width, height, bits));
        Write(surface, pixels);
        return surface;
    }
    HRESULT TryToMake(DDSURFACEDESC desc) {
        IDirectDrawSurface* surface = nullptr;
        const HRESULT result = draw_->CreateSurface(&desc, &surface, nullptr);
        if (SUCCEEDED(result)) surface->Release();
        return result;
    }

    /// Entry i is (i, 255 - i, 7).
    Held<IDirectDrawPalette> MakePalette(DWORD flags = DDPCAPS_8BIT | DDPCAPS_ALLOW256) {
        PALETTEENTRY entries[256];
        for (int i = 0; i < 256; ++i) entries[i] = {BYTE(i), BYTE(255 - i), 7, 0};
        IDirectDrawPalette* palette = nullptr;
        EXPECT_OK(draw_->CreatePalette(flags, entries, &palette, nullptr));
        return Held<IDirectDrawPalette>(palette);
    }

    Held<IDirectDrawClipper> MakeClipper() {
        IDirectDrawClipper* clipper = nullptr;
        EXPECT_OK(draw_->CreateClipper(0, &clipper, nullptr));
        return Held<IDirectDrawClipper>(clipper);
    }

    HWND window_ = nullptr;
    Held<IDirectDraw> draw_;
};

}  // namespace directdraw_test
