// Dear ImGui's demo in a window that sleeps while nothing happens.
#include <chrono>
#include <cstdio>
#include <tessera/imgui/backend.hpp>

using namespace tessera;

int main() try {
    GraphicsDevice device({.width = 1280, .height = 720, .window = WindowOptions{.title = "Dear ImGui"}});
    const std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context(ImGui::CreateContext(), ImGui::DestroyContext);
    ImGui::GetIO().IniFilename = nullptr;
    imgui::Backend gui(device);

    for (auto last = std::chrono::steady_clock::now();;) {
        const InputState& input = device.GetWindow()->PollInput(gui.IdleWait());
        if (input.closeRequested) break;
        const auto now = std::chrono::steady_clock::now();
        gui.NewFrame(input, std::chrono::duration<float>(now - last).count());
        last = now;

        ImGui::ShowDemoWindow();
        device.Clear(Color::CornflowerBlue);
        gui.Render();
        device.Present();
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
