// A DirectDraw object: its off-screen surfaces, and the window on its primary one.
#pragma once

#include <memory>
#include <string_view>

#include "renderers/directx/system.hpp"
#include "tessera/window.hpp"

namespace tessera::directx {

inline constexpr int kLargestSurface = 8192;

/// Throws an Error if `result` is a failure. `what` is such as "making a surface".
void Check(HRESULT result, std::string_view what);

template <class Interface>
Com<Interface> Query(IUnknown& object, REFIID id) {
    void* found = nullptr;
    Check(object.QueryInterface(id, &found), "finding an interface");
    return Com<Interface>(static_cast<Interface*>(found));
}

/// 32 bits a pixel, in the order of SurfaceFormat::ColorBgra. If it has no alpha mask, only locks may use the top byte.
DDSURFACEDESC ColorSurface(int width, int height, DWORD caps, bool alphaMask);

HRESULT Fill(IDirectDrawSurface& surface, RECT* area, DWORD value, DWORD flag = DDBLT_COLORFILL);

/// What it held is gone, but it can be used again.
void RestoreIfLost(IDirectDrawSurface& surface);

/// A surface's memory, for as long as this lives. A lost surface is restored first.
class Locked {
public:
    Locked(IDirectDrawSurface& surface, DWORD flags);
    Locked(const Locked&) = delete;
    Locked& operator=(const Locked&) = delete;
    ~Locked() { surface_.Unlock(nullptr); }

    const PixelBuffer& Pixels() const { return pixels_; }

private:
    IDirectDrawSurface& surface_;
    PixelBuffer pixels_;
};

class Direct3d;

class Draw {
public:
    enum class Generation { First, Second };

    Draw(platform::Window* window, Generation generation);
    ~Draw();

    DriverInfo Describe() const { return system_->Describe(); }
    IUnknown& Object() const { return second_ ? static_cast<IUnknown&>(*second_) : *first_; }
    Com<IDirectDrawSurface> MakeSurface(DDSURFACEDESC desc) const;

    frame::SurfaceDesc Configure(const frame::SurfaceDesc& surface);
    /// Shows `source`, which has that size, with one unscaled blit to the primary surface.
    void Present(IDirectDrawSurface& source, Size size, const frame::Presentation& presentation);

    /// An object has at most one Direct3D device, which the first painter that needs it leaves here.
    std::shared_ptr<Direct3d> direct3d;

private:
    class Canvas;

    /// Calls `use` with the interface of this generation.
    template <class Use>
    HRESULT With(const Use& use) const {
        return second_ ? use(*second_) : use(*first_);
    }
    HRESULT MakePrimary();
    HRESULT Blit(IDirectDrawSurface& picture) const;

    std::unique_ptr<System> system_;
    Com<IDirectDraw> first_;
    Com<IDirectDraw2> second_;
    Com<IDirectDrawClipper> clipper_;
    Com<IDirectDrawSurface> primary_;
    std::unique_ptr<Canvas> canvas_;
    frame::SurfaceDesc surface_;
};

/// `window` may be null. The result may be one that an earlier renderer has finished with.
std::shared_ptr<Draw> OpenDraw(platform::Window* window, Draw::Generation generation);

}  // namespace tessera::directx
