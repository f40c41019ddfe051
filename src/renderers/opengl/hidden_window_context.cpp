// Takes the place of egl_context.cpp on Windows, where a context needs a window.
#include "base/fail.hpp"
#include "renderers/opengl/driver.hpp"

namespace tessera::opengl {
namespace {

class HiddenWindowContext final : public platform::GlContext {
public:
    HiddenWindowContext(std::span<const platform::GlVersion> versions, std::optional<int> deviceIndex)
        : window_(platform::OpenWindow({{.width = 1, .height = 1}, platform::WindowApi::OpenGl})),
          context_(CreateWindowContext(*window_, versions, deviceIndex)) {}

    void MakeCurrent(bool current) override { context_->MakeCurrent(current); }
    void* GetProcAddress(const char* name) override { return context_->GetProcAddress(name); }
    int SetSwapInterval(int interval) override { return context_->SetSwapInterval(interval); }
    void Swap() override { context_->Swap(); }

private:
    std::unique_ptr<platform::Window> window_;
    std::unique_ptr<platform::GlContext> context_;
};

}  // namespace

std::unique_ptr<platform::GlContext> CreateOffScreenContext(std::span<const platform::GlVersion> versions,
                                                            std::optional<int> deviceIndex) {
    return std::make_unique<HiddenWindowContext>(versions, deviceIndex);
}

}  // namespace tessera::opengl
