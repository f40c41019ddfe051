/* What a DirectDraw program takes from Win32, for systems that lack it: a window, and its input. */
#pragma once

#include "ddraw.h"

/* A window on no screen. It needs no display, gets no input, and never waits for a flip. */
#define DDRAWWINDOW_OFFSCREEN 0x1U
/* Stays a window when the program asks for the whole screen. */
#define DDRAWWINDOW_NEVERFULLSCREEN 0x2U

enum DDRAWEVENTTYPE {
    DDRAWEVENT_CLOSE = 1,
    DDRAWEVENT_FOCUS,
    DDRAWEVENT_KEY,
    DDRAWEVENT_MOUSEMOVE,
    DDRAWEVENT_MOUSEBUTTON
};

typedef struct DDRAWEVENT {
    enum DDRAWEVENTTYPE type;
    /* Of a key or a button; for DDRAWEVENT_FOCUS, whether it was gained. */
    BOOL down;
    /* A key's USB usage code (41 is Escape), or a button: 0 left, 1 middle, 2 right. */
    DWORD code;
    /* The pointer, in pixels of the primary surface. It is not clamped. */
    POINT position;
    /* False while the pointer is in the bars beside the picture. */
    BOOL inside;
} DDRAWEVENT;

struct SDL_Window;

/* The title is UTF-8. Null if it fails: see DDrawGetError. */
DDRAW_API HWND DDrawOpenWindow(const char* title, int width, int height, DWORD flags);
/* The same for the program's own SDL3 window, which must outlive the handle. */
DDRAW_API HWND DDrawBorrowWindow(struct SDL_Window* window, DWORD flags);
/* DirectDraw objects that used the window go on working, off screen. */
DDRAW_API void DDrawCloseWindow(HWND window);
/* Takes the next event, if there is one. Call it until it gives FALSE, once a frame. */
DDRAW_API BOOL DDrawPollEvent(HWND window, DDRAWEVENT* event);
/* Where the window lies on the primary surface, which is all of it. */
DDRAW_API BOOL DDrawGetClientRect(HWND window, LPRECT rect);
/* The reason for this thread's last null window or DDERR_GENERIC. */
DDRAW_API const char* DDrawGetError(void);
