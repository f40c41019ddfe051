// A Direct3D device, and the surfaces that it draws on.
#pragma once

#include "renderers/directx/draw.hpp"
// It needs <ddraw.h> first.
#include <d3d.h>

namespace tessera::directx {

class Direct3d {
public:
    explicit Direct3d(Draw& draw);

    IDirect3DDevice2& Device() const { return *device_; }
    /// The longest side of a texture.
    int LargestTexture() const;

    void Set(D3DRENDERSTATETYPE state, DWORD value) const;
    void SetClip(const Rect& clip) const;
    /// They stay bound until others are, or until Unbind. `depth` may be null if depth is not tested.
    void Bind(IDirectDrawSurface& color, IDirectDrawSurface* depth);
    /// Afterwards it refers to no target and no texture.
    void Unbind() noexcept;

private:
    Com<IDirect3D2> direct3d_;
    /// A device cannot be without one.
    Com<IDirectDrawSurface> idleTarget_;
    Com<IDirect3DDevice2> device_;
    Com<IDirect3DViewport2> viewport_;
    IDirectDrawSurface *color_ = nullptr, *depth_ = nullptr;
};

}  // namespace tessera::directx
