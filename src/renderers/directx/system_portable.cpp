#include "directdraw/display.hpp"
#include "renderers/directx/draw.hpp"

namespace tessera::directx {
namespace {

class PortableSystem final : public System {
public:
    explicit PortableSystem(platform::Window* window)
        : screen_(window ? std::make_shared<directdraw::Screen>(*window, directdraw::Screen::Options{}) : nullptr) {}

    Com<IDirectDraw> CreateDirectDraw() override { return Com<IDirectDraw>(directdraw::MakeDirectDraw()); }
    DriverInfo Describe() const override { return {"Tessera DirectDraw", TESSERA_VERSION, DriverKind::BuiltIn}; }
    HWND Window() override { return screen_ ? screen_->Handle() : nullptr; }
    POINT WindowOrigin() const override { return {}; }
    void EndFrame() override { screen_->Repaint(); }

private:
    std::shared_ptr<directdraw::Screen> screen_;
};

}  // namespace

std::unique_ptr<System> OpenSystem(platform::Window* window) { return std::make_unique<PortableSystem>(window); }

std::shared_ptr<Draw> OpenDraw(platform::Window* window, Draw::Generation generation) {
    return std::make_shared<Draw>(window, generation);
}

}  // namespace tessera::directx
