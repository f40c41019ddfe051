#include "renderers/directx/direct3d.hpp"

#include <algorithm>

namespace tessera::directx {

Direct3d::Direct3d(Draw& draw)
    : direct3d_(Query<IDirect3D2>(draw.Object(), IID_IDirect3D2)),
      idleTarget_(draw.MakeSurface(ColorSurface(16, 16, DDSCAPS_OFFSCREENPLAIN | DDSCAPS_3DDEVICE, true))) {
    IDirect3DDevice2* device = nullptr;
    Check(direct3d_->CreateDevice(IID_IDirect3DHALDevice, idleTarget_.get(), &device), "starting Direct3D");
    device_.reset(device);

    IDirect3DViewport2* viewport = nullptr;
    Check(direct3d_->CreateViewport(&viewport, nullptr), "making a viewport");
    viewport_.reset(viewport);
    Check(device_->AddViewport(viewport), "adding the viewport");
    Check(device_->SetCurrentViewport(viewport), "choosing the viewport");
    Set(D3DRENDERSTATE_TEXTUREPERSPECTIVE, TRUE);
    Set(D3DRENDERSTATE_SUBPIXEL, TRUE);
    Set(D3DRENDERSTATE_LASTPIXEL, FALSE);
    Set(D3DRENDERSTATE_COLORKEYENABLE, FALSE);
}

int Direct3d::LargestTexture() const {
    D3DDEVICEDESC caps{sizeof caps}, emulated{sizeof emulated};
    Check(device_->GetCaps(&caps, &emulated), "reading Direct3D's caps");
    // Old drivers do not say.
    const DWORD largest = std::min({caps.dwMaxTextureWidth, caps.dwMaxTextureHeight, DWORD{kLargestSurface}});
    return largest ? int(largest) : kLargestSurface;
}

void Direct3d::Set(D3DRENDERSTATETYPE state, DWORD value) const {
    Check(device_->SetRenderState(state, value), "setting a state");
}

void Direct3d::SetClip(const Rect& clip) const {
    D3DVIEWPORT2 viewport{
        sizeof viewport, DWORD(clip.x), DWORD(clip.y), DWORD(clip.width), DWORD(clip.height), -1, 1, 2, 2, 0, 1};
    Check(viewport_->SetViewport2(&viewport), "setting the viewport");
}

void Direct3d::Bind(IDirectDrawSurface& color, IDirectDrawSurface* depth) {
    if (&color == color_ && (!depth || depth == depth_)) return;
    Unbind();
    if (depth) Check(color.AddAttachedSurface(depth), "attaching the depth buffer");
    color_ = &color;
    depth_ = depth;
    const HRESULT result = device_->SetRenderTarget(&color, 0);
    if (FAILED(result)) Unbind();
    Check(result, "binding a target");
}

void Direct3d::Unbind() noexcept {
    if (!color_) return;
    device_->SetRenderState(D3DRENDERSTATE_TEXTUREHANDLE, 0);
    if (idleTarget_->IsLost() == DDERR_SURFACELOST) idleTarget_->Restore();
    device_->SetRenderTarget(idleTarget_.get(), 0);
    if (depth_) color_->DeleteAttachedSurface(0, depth_);
    color_ = depth_ = nullptr;
}

}  // namespace tessera::directx
