// Dear ImGui's demo window and style editor. The time includes ImGui's own work.
#include <memory>
#include <tessera/imgui/backend.hpp>

#include "../wide/wide.hpp"

namespace wide {
namespace {

using namespace tessera;

constexpr double kTarget = 3;

struct Demo {
    explicit Demo(GraphicsDevice& device) : context(ImGui::CreateContext()) {
        ImGui::SetCurrentContext(context);
        ImGui::GetIO().IniFilename = nullptr;
        gui.emplace(device);
    }
    Demo(const Demo&) = delete;
    Demo& operator=(const Demo&) = delete;
    ~Demo() {
        ImGui::SetCurrentContext(context);
        gui.reset();
        ImGui::DestroyContext(context);
    }

    void Draw() {
        ImGui::SetCurrentContext(context);
        gui->NewFrame({}, 1.0f / 60);
        ImGui::ShowDemoWindow();
        ImGui::SetNextWindowPos({20, 20});
        ImGui::SetNextWindowSize({600, 680});
        ImGui::Begin("Style");
        ImGui::ShowStyleEditor();
        ImGui::End();
        gui->Render();
    }

    ImGuiContext* context;
    std::optional<imgui::Backend> gui;
};

DrawFrame DemoWindow(GraphicsDevice& device) {
    const auto demo = std::make_shared<Demo>(device);
    // Windows take their size in their first frame.
    demo->Draw();
    return [&device, demo](int) {
        device.Clear(Color::CornflowerBlue);
        demo->Draw();
    };
}

const Registration registration{{"imgui-demo", kTarget, DemoWindow, 1280, 720}};

}  // namespace
}  // namespace wide
