/* DirectDraw 1 and 2, for systems that lack them, from C or C++. Link Tessera::DirectDraw.
 *
 * Names, values, layouts and error codes are the SDK's. Use a DirectDraw object, and all that it made, on one thread at
 * a time. Windows and input are in <ddraw_window.h>. */
#pragma once

#include "ddraw_constants.h"
#include "ddraw_types.h"

#define DIRECTDRAW_VERSION 0x0300

/* clang-format off */
#define DDRAW_METHODS(Self, ...) \
    DDRAW_METHOD0(Self, Compact) \
    DDRAW_METHOD(Self, CreateClipper, DWORD flags, LPDIRECTDRAWCLIPPER* clipper, IUnknown* outer) \
    DDRAW_METHOD(Self, CreatePalette, DWORD flags, LPPALETTEENTRY entries, LPDIRECTDRAWPALETTE* palette, IUnknown* outer) \
    DDRAW_METHOD(Self, CreateSurface, LPDDSURFACEDESC desc, LPDIRECTDRAWSURFACE* surface, IUnknown* outer) \
    DDRAW_METHOD(Self, DuplicateSurface, LPDIRECTDRAWSURFACE surface, LPDIRECTDRAWSURFACE* duplicate) \
    DDRAW_METHOD(Self, EnumDisplayModes, DWORD flags, LPDDSURFACEDESC filter, LPVOID context, LPDDENUMMODESCALLBACK callback) \
    DDRAW_METHOD(Self, EnumSurfaces, DWORD flags, LPDDSURFACEDESC filter, LPVOID context, LPDDENUMSURFACESCALLBACK callback) \
    DDRAW_METHOD0(Self, FlipToGDISurface) \
    DDRAW_METHOD(Self, GetCaps, LPDDCAPS driver, LPDDCAPS emulation) \
    DDRAW_METHOD(Self, GetDisplayMode, LPDDSURFACEDESC desc) \
    DDRAW_METHOD(Self, GetFourCCCodes, LPDWORD count, LPDWORD codes) \
    DDRAW_METHOD(Self, GetGDISurface, LPDIRECTDRAWSURFACE* surface) \
    DDRAW_METHOD(Self, GetMonitorFrequency, LPDWORD hertz) \
    DDRAW_METHOD(Self, GetScanLine, LPDWORD line) \
    DDRAW_METHOD(Self, GetVerticalBlankStatus, LPBOOL inBlank) \
    DDRAW_METHOD(Self, Initialize, GUID* driver) \
    DDRAW_METHOD0(Self, RestoreDisplayMode) \
    DDRAW_METHOD(Self, SetCooperativeLevel, HWND window, DWORD flags) \
    DDRAW_METHOD(Self, SetDisplayMode, __VA_ARGS__) \
    DDRAW_METHOD(Self, WaitForVerticalBlank, DWORD flags, HANDLE event)

#define DDRAW_SURFACE_METHODS(Self) \
    DDRAW_METHOD(Self, AddAttachedSurface, Self* surface) \
    DDRAW_METHOD(Self, AddOverlayDirtyRect, LPRECT rect) \
    DDRAW_METHOD(Self, Blt, LPRECT to, Self* source, LPRECT from, DWORD flags, LPDDBLTFX effects) \
    DDRAW_METHOD(Self, BltBatch, LPDDBLTBATCH batch, DWORD count, DWORD flags) \
    DDRAW_METHOD(Self, BltFast, DWORD x, DWORD y, Self* source, LPRECT from, DWORD flags) \
    DDRAW_METHOD(Self, DeleteAttachedSurface, DWORD flags, Self* surface) \
    DDRAW_METHOD(Self, EnumAttachedSurfaces, LPVOID context, LPDDENUMSURFACESCALLBACK callback) \
    DDRAW_METHOD(Self, EnumOverlayZOrders, DWORD flags, LPVOID context, LPDDENUMSURFACESCALLBACK callback) \
    DDRAW_METHOD(Self, Flip, Self* target, DWORD flags) \
    DDRAW_METHOD(Self, GetAttachedSurface, LPDDSCAPS caps, Self** surface) \
    DDRAW_METHOD(Self, GetBltStatus, DWORD flags) \
    DDRAW_METHOD(Self, GetCaps, LPDDSCAPS caps) \
    DDRAW_METHOD(Self, GetClipper, LPDIRECTDRAWCLIPPER* clipper) \
    DDRAW_METHOD(Self, GetColorKey, DWORD flags, LPDDCOLORKEY key) \
    DDRAW_METHOD(Self, GetDC, HDC* context) \
    DDRAW_METHOD(Self, GetFlipStatus, DWORD flags) \
    DDRAW_METHOD(Self, GetOverlayPosition, LPLONG x, LPLONG y) \
    DDRAW_METHOD(Self, GetPalette, LPDIRECTDRAWPALETTE* palette) \
    DDRAW_METHOD(Self, GetPixelFormat, LPDDPIXELFORMAT format) \
    DDRAW_METHOD(Self, GetSurfaceDesc, LPDDSURFACEDESC desc) \
    DDRAW_METHOD(Self, Initialize, LPDIRECTDRAW owner, LPDDSURFACEDESC desc) \
    DDRAW_METHOD0(Self, IsLost) \
    DDRAW_METHOD(Self, Lock, LPRECT rect, LPDDSURFACEDESC desc, DWORD flags, HANDLE event) \
    DDRAW_METHOD(Self, ReleaseDC, HDC context) \
    DDRAW_METHOD0(Self, Restore) \
    DDRAW_METHOD(Self, SetClipper, LPDIRECTDRAWCLIPPER clipper) \
    DDRAW_METHOD(Self, SetColorKey, DWORD flags, LPDDCOLORKEY key) \
    DDRAW_METHOD(Self, SetOverlayPosition, LONG x, LONG y) \
    DDRAW_METHOD(Self, SetPalette, LPDIRECTDRAWPALETTE palette) \
    DDRAW_METHOD(Self, Unlock, LPVOID pixels) \
    DDRAW_METHOD(Self, UpdateOverlay, LPRECT from, Self* destination, LPRECT to, DWORD flags, LPDDOVERLAYFX effects) \
    DDRAW_METHOD(Self, UpdateOverlayDisplay, DWORD flags) \
    DDRAW_METHOD(Self, UpdateOverlayZOrder, DWORD flags, Self* reference)

DDRAW_INTERFACE(IDirectDraw,
    DDRAW_METHODS(IDirectDraw, DWORD width, DWORD height, DWORD bits));

DDRAW_INTERFACE(IDirectDraw2,
    DDRAW_METHODS(IDirectDraw2, DWORD width, DWORD height, DWORD bits, DWORD hertz, DWORD flags)
    DDRAW_METHOD(IDirectDraw2, GetAvailableVidMem, LPDDSCAPS caps, LPDWORD total, LPDWORD available));

DDRAW_INTERFACE(IDirectDrawSurface,
    DDRAW_SURFACE_METHODS(IDirectDrawSurface));

DDRAW_INTERFACE(IDirectDrawSurface2,
    DDRAW_SURFACE_METHODS(IDirectDrawSurface2)
    DDRAW_METHOD(IDirectDrawSurface2, GetDDInterface, LPVOID* owner)
    DDRAW_METHOD(IDirectDrawSurface2, PageLock, DWORD flags)
    DDRAW_METHOD(IDirectDrawSurface2, PageUnlock, DWORD flags));

DDRAW_INTERFACE(IDirectDrawPalette,
    DDRAW_METHOD(IDirectDrawPalette, GetCaps, LPDWORD caps)
    DDRAW_METHOD(IDirectDrawPalette, GetEntries, DWORD flags, DWORD first, DWORD count, LPPALETTEENTRY entries)
    DDRAW_METHOD(IDirectDrawPalette, Initialize, LPDIRECTDRAW owner, DWORD flags, LPPALETTEENTRY entries)
    DDRAW_METHOD(IDirectDrawPalette, SetEntries, DWORD flags, DWORD first, DWORD count, LPPALETTEENTRY entries));

DDRAW_INTERFACE(IDirectDrawClipper,
    DDRAW_METHOD(IDirectDrawClipper, GetClipList, LPRECT within, LPRGNDATA list, LPDWORD bytes)
    DDRAW_METHOD(IDirectDrawClipper, GetHWnd, HWND* window)
    DDRAW_METHOD(IDirectDrawClipper, Initialize, LPDIRECTDRAW owner, DWORD flags)
    DDRAW_METHOD(IDirectDrawClipper, IsClipListChanged, BOOL* changed)
    DDRAW_METHOD(IDirectDrawClipper, SetClipList, LPRGNDATA list, DWORD flags)
    DDRAW_METHOD(IDirectDrawClipper, SetHWnd, DWORD flags, HWND window));
/* clang-format on */

DDRAW_GUID(IID_IUnknown, 0x00000000, 0x0000, 0x0000, 0xC0, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x46);
DDRAW_GUID(IID_IDirectDraw, 0x6C14DB80, 0xA733, 0x11CE, 0xA5, 0x21, 0x00, 0x20, 0xAF, 0x0B, 0xE5, 0x60);
DDRAW_GUID(IID_IDirectDraw2, 0xB3A6F3E0, 0x2B43, 0x11CF, 0xA2, 0xDE, 0x00, 0xAA, 0x00, 0xB9, 0x33, 0x56);
DDRAW_GUID(IID_IDirectDrawSurface, 0x6C14DB81, 0xA733, 0x11CE, 0xA5, 0x21, 0x00, 0x20, 0xAF, 0x0B, 0xE5, 0x60);
DDRAW_GUID(IID_IDirectDrawSurface2, 0x57805885, 0x6EEC, 0x11CF, 0x94, 0x41, 0xA8, 0x23, 0x03, 0xC1, 0x0E, 0x27);
DDRAW_GUID(IID_IDirectDrawPalette, 0x6C14DB84, 0xA733, 0x11CE, 0xA5, 0x21, 0x00, 0x20, 0xAF, 0x0B, 0xE5, 0x60);
DDRAW_GUID(IID_IDirectDrawClipper, 0x6C14DB85, 0xA733, 0x11CE, 0xA5, 0x21, 0x00, 0x20, 0xAF, 0x0B, 0xE5, 0x60);

DDRAW_API HRESULT DirectDrawCreate(GUID* driver, LPDIRECTDRAW* directDraw, IUnknown* outer);
DDRAW_API HRESULT DirectDrawCreateClipper(DWORD flags, LPDIRECTDRAWCLIPPER* clipper, IUnknown* outer);
DDRAW_API HRESULT DirectDrawEnumerateA(LPDDENUMCALLBACKA callback, LPVOID context);
#define DirectDrawEnumerate DirectDrawEnumerateA

#include "ddraw_calls.h"
