/* Calls through the C tables, from their first entries to their last. */
#include <ddraw.h>

HRESULT FillAndReadFromC(IDirectDraw* draw, DWORD color, DWORD* pixel) {
    DDSURFACEDESC desc = {.dwSize = sizeof desc,
                          .dwFlags = DDSD_CAPS | DDSD_WIDTH | DDSD_HEIGHT,
                          .dwWidth = 2,
                          .dwHeight = 2,
                          .ddsCaps = {DDSCAPS_OFFSCREENPLAIN | DDSCAPS_SYSTEMMEMORY}};
    DDBLTFX effects = {.dwSize = sizeof effects, .dwFillColor = color};
    IDirectDrawSurface* first = NULL;
    IDirectDrawSurface2* second = NULL;
    HRESULT result = draw->lpVtbl->CreateSurface(draw, &desc, &first, NULL);
    if (FAILED(result)) return result;
    result = IDirectDrawSurface_QueryInterface(first, &IID_IDirectDrawSurface2, (void**)&second);
    if (SUCCEEDED(result)) {
        result = IDirectDrawSurface_Blt(first, NULL, NULL, NULL, DDBLT_COLORFILL | DDBLT_WAIT, &effects);
        if (SUCCEEDED(result)) result = IDirectDrawSurface2_Lock(second, NULL, &desc, DDLOCK_WAIT, NULL);
        if (SUCCEEDED(result)) {
            *pixel = *(const DWORD*)desc.lpSurface;
            result = IDirectDrawSurface2_Unlock(second, NULL);
        }
        if (SUCCEEDED(result)) result = IDirectDrawSurface2_PageLock(second, 0);
        IDirectDrawSurface2_Release(second);
    }
    IDirectDrawSurface_Release(first);
    return result;
}
