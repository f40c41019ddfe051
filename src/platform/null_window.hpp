// A window on no screen, so that a program written for a window also runs headless.
#pragma once

#include <thread>

#include "base/fail.hpp"
#include "platform/window.hpp"

namespace tessera::platform {

/// Remembers what it is told, gets no input, and cannot be drawn in.
class NullWindow : public Window {
public:
    explicit NullWindow(const WindowDesc& desc)
        : title_(desc.options.title), size_{desc.options.width, desc.options.height}, display_(desc.display) {}

    Size GetSize() const override { return size_; }
    Size GetPixelSize() const override { return minimized_ ? Size{} : size_; }
    void SetSize(Size size) override {
        if (size.IsEmpty()) Fail<ArgumentError>("a window must be at least 1x1, not {}x{}", size.width, size.height);
        size_ = size;
    }
    float GetDisplayScale() const override { return 1; }
    bool HasFocus() const override { return !minimized_; }
    bool IsMinimized() const override { return minimized_; }
    void SetMinimized(bool minimized) override { minimized_ = minimized; }
    std::string GetTitle() const override { return title_; }
    void SetTitle(const std::string& title) override { title_ = title; }
    void SetMouseVisible(bool /*visible*/) override {}
    void SetTextInput(bool /*on*/) override {}
    std::string GetClipboardText() const override { return clipboard_; }
    void SetClipboardText(const std::string& text) override { clipboard_ = text; }

    void Pump(std::chrono::milliseconds wait) override {
        if (!input_.HasNews()) std::this_thread::sleep_for(wait);
    }
    void Show() override {}
    bool IsBorrowed() const override { return false; }
    bool IsFullScreen() const override { return fullScreen_; }
    void SetFullScreen(bool on) override { fullScreen_ = on; }
    std::uint32_t GetDisplay() const override { return display_; }
    void MoveToDisplay(std::uint32_t display) override { display_ = display; }
    float RefreshRate() const override { return 0; }

    std::vector<const char*> VulkanExtensions() override { Refuse(); }
    std::uint64_t CreateVulkanSurface(void* /*instance*/) override { Refuse(); }
    std::unique_ptr<GlContext> CreateGlContext(const GlVersion& /*version*/) override { Refuse(); }
    SDL_Window* SdlWindow() override { return nullptr; }
    Pixels MapPixels() override { Refuse(); }
    void ShowPixels(std::span<const Rect> /*changed*/) override { Refuse(); }

private:
    [[noreturn]] static void Refuse() { Fail<NotSupportedError>("a headless window cannot be drawn in"); }

    std::string title_, clipboard_;
    Size size_;
    std::uint32_t display_;
    bool minimized_ = false, fullScreen_ = false;
};

}  // namespace tessera::platform
