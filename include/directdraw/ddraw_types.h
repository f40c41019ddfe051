/* DirectDraw's structures, and the few types of Win32 and COM that they need. Include <ddraw.h>. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* ---- Win32 */

#define WINAPI
#define CALLBACK
#define PASCAL
#define FAR
#ifndef TRUE
#define TRUE 1
#define FALSE 0
#endif

typedef uint8_t BYTE, *LPBYTE;
typedef uint16_t WORD;
typedef uint32_t DWORD, *LPDWORD, ULONG;
typedef int32_t LONG, *LPLONG, HRESULT;
typedef int BOOL, *LPBOOL;
typedef char* LPSTR;
typedef void *LPVOID, *HANDLE;
typedef struct HWND__* HWND;
typedef struct HDC__* HDC;

#define SUCCEEDED(result) ((HRESULT)(result) >= 0)
#define FAILED(result) ((HRESULT)(result) < 0)
#define S_OK ((HRESULT)0)
#define S_FALSE ((HRESULT)1)
#define E_NOTIMPL ((HRESULT)0x80004001U)
#define E_NOINTERFACE ((HRESULT)0x80004002U)
#define E_FAIL ((HRESULT)0x80004005U)
#define E_OUTOFMEMORY ((HRESULT)0x8007000EU)
#define E_INVALIDARG ((HRESULT)0x80070057U)
#define CLASS_E_NOAGGREGATION ((HRESULT)0x80040110U)
#define CO_E_NOTINITIALIZED ((HRESULT)0x800401F0U)

#define ZeroMemory(memory, bytes) memset((memory), 0, (bytes))

#define SRCCOPY 0x00CC0020U
#define BLACKNESS 0x00000042U
#define WHITENESS 0x00FF0062U

typedef struct tagRECT {
    LONG left, top, right, bottom;
} RECT, *LPRECT;

typedef struct tagPOINT {
    LONG x, y;
} POINT, *LPPOINT;

#define PC_RESERVED 1
#define PC_EXPLICIT 2
#define PC_NOCOLLAPSE 4

typedef struct tagPALETTEENTRY {
    BYTE peRed, peGreen, peBlue, peFlags;
} PALETTEENTRY, *LPPALETTEENTRY;

#define RDH_RECTANGLES 1

typedef struct _RGNDATAHEADER {
    DWORD dwSize, iType, nCount, nRgnSize;
    RECT rcBound;
} RGNDATAHEADER;

/* The header is followed by `nCount` rectangles. */
typedef struct _RGNDATA {
    RGNDATAHEADER rdh;
    char Buffer[1];
} RGNDATA, *LPRGNDATA;

/* ---- COM. An interface has the same layout in both languages: a pointer to a table of functions. */

typedef struct _GUID {
    DWORD Data1;
    WORD Data2, Data3;
    BYTE Data4[8];
} GUID, IID, *LPGUID;

#define DDRAW_GUID(name, a, b, c, ...) static const GUID name __attribute__((unused)) = {a, b, c, {__VA_ARGS__}}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types. */
#ifdef __cplusplus
typedef const IID& REFIID;

struct __attribute__((visibility("default"))) IUnknown {
    virtual HRESULT QueryInterface(REFIID id, LPVOID* object) = 0;
    virtual ULONG AddRef() = 0;
    virtual ULONG Release() = 0;
};

#define DDRAW_API extern "C" __attribute__((visibility("default")))
#define DDRAW_METHOD(Self, name, ...) virtual HRESULT name(__VA_ARGS__) = 0;
#define DDRAW_METHOD0(Self, name) virtual HRESULT name() = 0;
#define DDRAW_INTERFACE(Self, methods)                              \
    struct __attribute__((visibility("default"))) Self : IUnknown { \
        methods                                                     \
    }
#else
typedef const IID* REFIID;
typedef struct IUnknown IUnknown;

#define DDRAW_API extern
#define DDRAW_METHOD(Self, name, ...) HRESULT (*name)(Self*, __VA_ARGS__);
#define DDRAW_METHOD0(Self, name) HRESULT (*name)(Self*);
#define DDRAW_INTERFACE(Self, methods)                               \
    typedef struct Self##Vtbl {                                      \
        HRESULT (*QueryInterface)(Self*, REFIID id, LPVOID* object); \
        ULONG (*AddRef)(Self*);                                      \
        ULONG (*Release)(Self*);                                     \
        methods                                                      \
    } Self##Vtbl;                                                    \
    struct Self {                                                    \
        const Self##Vtbl* lpVtbl;                                    \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- DirectDraw */

typedef struct IDirectDraw IDirectDraw, *LPDIRECTDRAW;
typedef struct IDirectDraw2 IDirectDraw2, *LPDIRECTDRAW2;
typedef struct IDirectDrawSurface IDirectDrawSurface, *LPDIRECTDRAWSURFACE;
typedef struct IDirectDrawSurface2 IDirectDrawSurface2, *LPDIRECTDRAWSURFACE2;
typedef struct IDirectDrawPalette IDirectDrawPalette, *LPDIRECTDRAWPALETTE;
typedef struct IDirectDrawClipper IDirectDrawClipper, *LPDIRECTDRAWCLIPPER;
/* Overlays and batches are refused, so these are never read. */
typedef struct _DDOVERLAYFX* LPDDOVERLAYFX;
typedef struct _DDBLTBATCH* LPDDBLTBATCH;

typedef struct _DDSCAPS {
    DWORD dwCaps;
} DDSCAPS, *LPDDSCAPS;

typedef struct _DDCOLORKEY {
    DWORD dwColorSpaceLowValue, dwColorSpaceHighValue;
} DDCOLORKEY, *LPDDCOLORKEY;

typedef struct _DDPIXELFORMAT {
    DWORD dwSize, dwFlags, dwFourCC;
    union {
        DWORD dwRGBBitCount, dwYUVBitCount, dwZBufferBitDepth, dwAlphaBitDepth;
    };
    DWORD dwRBitMask, dwGBitMask, dwBBitMask, dwRGBAlphaBitMask;
} DDPIXELFORMAT, *LPDDPIXELFORMAT;

typedef struct _DDSURFACEDESC {
    DWORD dwSize, dwFlags, dwHeight, dwWidth;
    union {
        LONG lPitch;
        DWORD dwLinearSize;
    };
    DWORD dwBackBufferCount;
    union {
        DWORD dwMipMapCount, dwZBufferBitDepth, dwRefreshRate;
    };
    DWORD dwAlphaBitDepth, dwReserved;
    LPVOID lpSurface;
    DDCOLORKEY ddckCKDestOverlay, ddckCKDestBlt, ddckCKSrcOverlay, ddckCKSrcBlt;
    DDPIXELFORMAT ddpfPixelFormat;
    DDSCAPS ddsCaps;
} DDSURFACEDESC, *LPDDSURFACEDESC;

typedef struct _DDBLTFX {
    DWORD dwSize, dwDDFX, dwROP, dwDDROP, dwRotationAngle;
    DWORD dwZBufferOpCode, dwZBufferLow, dwZBufferHigh, dwZBufferBaseDest, dwZDestConstBitDepth;
    union {
        DWORD dwZDestConst;
        LPDIRECTDRAWSURFACE lpDDSZBufferDest;
    };
    DWORD dwZSrcConstBitDepth;
    union {
        DWORD dwZSrcConst;
        LPDIRECTDRAWSURFACE lpDDSZBufferSrc;
    };
    DWORD dwAlphaEdgeBlendBitDepth, dwAlphaEdgeBlend, dwReserved, dwAlphaDestConstBitDepth;
    union {
        DWORD dwAlphaDestConst;
        LPDIRECTDRAWSURFACE lpDDSAlphaDest;
    };
    DWORD dwAlphaSrcConstBitDepth;
    union {
        DWORD dwAlphaSrcConst;
        LPDIRECTDRAWSURFACE lpDDSAlphaSrc;
    };
    union {
        DWORD dwFillColor, dwFillDepth, dwFillPixel;
        LPDIRECTDRAWSURFACE lpDDSPattern;
    };
    DDCOLORKEY ddckDestColorkey, ddckSrcColorkey;
} DDBLTFX, *LPDDBLTFX;

#define DD_ROP_SPACE 8

/* As DirectX 3 has it. */
typedef struct _DDCAPS {
    DWORD dwSize, dwCaps, dwCaps2, dwCKeyCaps, dwFXCaps, dwFXAlphaCaps, dwPalCaps, dwSVCaps;
    DWORD dwAlphaBltConstBitDepths, dwAlphaBltPixelBitDepths, dwAlphaBltSurfaceBitDepths;
    DWORD dwAlphaOverlayConstBitDepths, dwAlphaOverlayPixelBitDepths, dwAlphaOverlaySurfaceBitDepths;
    DWORD dwZBufferBitDepths, dwVidMemTotal, dwVidMemFree, dwMaxVisibleOverlays, dwCurrVisibleOverlays;
    DWORD dwNumFourCCCodes, dwAlignBoundarySrc, dwAlignSizeSrc, dwAlignBoundaryDest, dwAlignSizeDest;
    DWORD dwAlignStrideAlign, dwRops[DD_ROP_SPACE];
    DDSCAPS ddsCaps;
    DWORD dwMinOverlayStretch, dwMaxOverlayStretch, dwMinLiveVideoStretch, dwMaxLiveVideoStretch;
    DWORD dwMinHwCodecStretch, dwMaxHwCodecStretch, dwReserved1, dwReserved2, dwReserved3;
    DWORD dwSVBCaps, dwSVBCKeyCaps, dwSVBFXCaps, dwSVBRops[DD_ROP_SPACE];
    DWORD dwVSBCaps, dwVSBCKeyCaps, dwVSBFXCaps, dwVSBRops[DD_ROP_SPACE];
    DWORD dwSSBCaps, dwSSBCKeyCaps, dwSSBFXCaps, dwSSBRops[DD_ROP_SPACE];
    DWORD dwReserved4, dwReserved5, dwReserved6;
} DDCAPS, DDCAPS_DX3, *LPDDCAPS;

typedef BOOL (*LPDDENUMCALLBACKA)(GUID* driver, LPSTR description, LPSTR name, LPVOID context);
typedef LPDDENUMCALLBACKA LPDDENUMCALLBACK;
typedef HRESULT (*LPDDENUMMODESCALLBACK)(LPDDSURFACEDESC mode, LPVOID context);
typedef HRESULT (*LPDDENUMSURFACESCALLBACK)(LPDIRECTDRAWSURFACE surface, LPDDSURFACEDESC desc, LPVOID context);
