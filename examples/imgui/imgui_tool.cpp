// Dear ImGui's demo in a window that sleeps while nothing happens.
#include <cstdio>
#include <memory>
#include <tessera/imgui/backend.hpp>

using namespace tessera;

int main() try {
    GraphicsDevice device({.width = 1280,
                           .height = 720,
                           .window = WindowOptions{.title = "Dear ImGui"},
                           .mode = PresentationMode::MatchWindow});
    const std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context(ImGui::CreateContext(), ImGui::DestroyContext);
    ImGui::GetIO().IniFilename = nullptr;
    imgui::Backend gui(device);

    while (gui.NextFrame()) {
        ImGui::ShowDemoWindow();
        device.Clear(Color::CornflowerBlue);
        gui.Render();
        device.Present();
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
