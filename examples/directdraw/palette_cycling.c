/* Rings that move only because the palette turns, and a keyed ball that bounces over them.
 *
 * usage: palette_cycling [FRAMES]. Escape quits. It builds against Windows' DirectDraw, or Tessera's elsewhere. */
#include <ddraw.h>
#include <stdio.h>
#include <stdlib.h>

enum { kWidth = 640, kHeight = 480, kBall = 64, kRingColors = 240 };

#ifdef _WIN32
static HWND OpenWindow(void) {
    return CreateWindowA("static", "Palette cycling", WS_POPUP | WS_VISIBLE, 0, 0, kWidth, kHeight, 0, 0, 0, 0);
}

static BOOL KeepRunning(HWND window) {
    MSG message;
    while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE)) {
        if (message.message == WM_KEYDOWN && message.wParam == VK_ESCAPE) return FALSE;
        DispatchMessageA(&message);
    }
    return IsWindow(window);
}
#else
#include <ddraw_window.h>

static HWND OpenWindow(void) {
    HWND window = DDrawOpenWindow("Palette cycling", kWidth, kHeight, DDRAWWINDOW_NEVERFULLSCREEN);
    if (!window) fprintf(stderr, "%s\n", DDrawGetError());
    return window;
}

static BOOL KeepRunning(HWND window) {
    enum { kEscape = 41 };
    DDRAWEVENT event;
    while (DDrawPollEvent(window, &event))
        if (event.type == DDRAWEVENT_CLOSE || (event.type == DDRAWEVENT_KEY && event.code == kEscape)) return FALSE;
    return TRUE;
}
#endif

static void Check(HRESULT result, const char* call) {
    if (SUCCEEDED(result)) return;
    fprintf(stderr, "%s failed with %08X\n", call, (unsigned)result);
    exit(EXIT_FAILURE);
}
#define CHECK(call) Check(call, #call)

/* Each takes a position from the centre. Index 0 is the key, the rings follow it, and the ball's shades are last. */
static int Rings(int x, int y) { return 1 + ((x * x + y * y) / 96 + abs(x * y) / 160) % kRingColors; }
static int Ball(int x, int y) {
    if (4 * (x * x + y * y) >= kBall * kBall) return 0;
    return 255 - ((x + 8) * (x + 8) + (y + 8) * (y + 8)) / 140;
}

static void Paint(LPDIRECTDRAWSURFACE surface, int (*indexAt)(int x, int y)) {
    DDSURFACEDESC desc = {.dwSize = sizeof desc};
    CHECK(IDirectDrawSurface_Lock(surface, NULL, &desc, DDLOCK_WAIT, NULL));
    const int width = (int)desc.dwWidth, height = (int)desc.dwHeight;
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x)
            ((BYTE*)desc.lpSurface)[y * desc.lPitch + x] = (BYTE)indexAt(x - width / 2, y - height / 2);
    CHECK(IDirectDrawSurface_Unlock(surface, NULL));
}

static LPDIRECTDRAWSURFACE MakePicture(LPDIRECTDRAW draw, DWORD width, DWORD height, int (*indexAt)(int x, int y)) {
    DDSURFACEDESC desc = {.dwSize = sizeof desc,
                          .dwFlags = DDSD_CAPS | DDSD_WIDTH | DDSD_HEIGHT | DDSD_CKSRCBLT,
                          .dwWidth = width,
                          .dwHeight = height,
                          .ddsCaps = {DDSCAPS_OFFSCREENPLAIN | DDSCAPS_SYSTEMMEMORY}};
    LPDIRECTDRAWSURFACE surface;
    CHECK(IDirectDraw_CreateSurface(draw, &desc, &surface, NULL));
    Paint(surface, indexAt);
    return surface;
}

/* Rises from 0 to `top`, falls back, and repeats. */
static int Bounce(long step, int top) { return top - abs((int)(step % (2 * top)) - top); }

static void TurnColors(PALETTEENTRY* entries, long frame) {
    for (int i = 0; i < kRingColors; ++i) {
        const long phase = (i + frame) * 2;
        entries[1 + i] = (PALETTEENTRY){Bounce(phase, 240), Bounce(phase + 160, 240), Bounce(phase + 320, 240), 0};
    }
    for (int i = 1 + kRingColors; i < 256; ++i) {
        const BYTE grey = (BYTE)(255 - 14 * (255 - i));
        entries[i] = (PALETTEENTRY){grey, grey, grey, 0};
    }
}

int main(int argc, char** argv) {
    const long frames = argc > 1 ? strtol(argv[1], NULL, 10) : -1;
    HWND window = OpenWindow();
    if (!window) return EXIT_FAILURE;

    LPDIRECTDRAW draw;
    CHECK(DirectDrawCreate(NULL, &draw, NULL));
    CHECK(IDirectDraw_SetCooperativeLevel(draw, window, DDSCL_EXCLUSIVE | DDSCL_FULLSCREEN));
    CHECK(IDirectDraw_SetDisplayMode(draw, kWidth, kHeight, 8));

    DDSURFACEDESC desc = {.dwSize = sizeof desc,
                          .dwFlags = DDSD_CAPS | DDSD_BACKBUFFERCOUNT,
                          .dwBackBufferCount = 1,
                          .ddsCaps = {DDSCAPS_PRIMARYSURFACE | DDSCAPS_FLIP | DDSCAPS_COMPLEX}};
    DDSCAPS backCaps = {DDSCAPS_BACKBUFFER};
    LPDIRECTDRAWSURFACE front, back;
    CHECK(IDirectDraw_CreateSurface(draw, &desc, &front, NULL));
    CHECK(IDirectDrawSurface_GetAttachedSurface(front, &backCaps, &back));

    PALETTEENTRY entries[256] = {{0}};
    LPDIRECTDRAWPALETTE palette;
    CHECK(IDirectDraw_CreatePalette(draw, DDPCAPS_8BIT | DDPCAPS_ALLOW256, entries, &palette, NULL));
    CHECK(IDirectDrawSurface_SetPalette(front, palette));
    LPDIRECTDRAWSURFACE rings = MakePicture(draw, kWidth, kHeight, Rings), ball = MakePicture(draw, kBall, kBall, Ball);

    for (long frame = 0; frame != frames && KeepRunning(window); ++frame) {
        if (IDirectDrawSurface_IsLost(front) && FAILED(IDirectDrawSurface_Restore(front))) continue;
        const DWORD x = Bounce(frame * 3, kWidth - kBall), y = Bounce(frame * 2, kHeight - kBall);
        CHECK(IDirectDrawSurface_BltFast(back, 0, 0, rings, NULL, DDBLTFAST_WAIT));
        CHECK(IDirectDrawSurface_BltFast(back, x, y, ball, NULL, DDBLTFAST_WAIT | DDBLTFAST_SRCCOLORKEY));
        TurnColors(entries, frame);
        CHECK(IDirectDrawPalette_SetEntries(palette, 0, 0, 256, entries));
        CHECK(IDirectDrawSurface_Flip(front, NULL, DDFLIP_WAIT));
    }

    IDirectDrawSurface_Release(ball);
    IDirectDrawSurface_Release(rings);
    IDirectDrawSurface_Release(back);
    IDirectDrawSurface_Release(front);
    IDirectDrawPalette_Release(palette);
    IDirectDraw_Release(draw);
    return EXIT_SUCCESS;
}
