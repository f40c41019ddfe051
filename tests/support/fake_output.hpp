// A window in memory, and renderers that fail on request.
#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "frame/forwarding_renderer.hpp"
#include "platform/null_window.hpp"
#include "renderers/renderers.hpp"
#include "startup/environment.hpp"
#include "support/eventually.hpp"
#include "tessera/tessera.hpp"

namespace tessera::test {

/// Counts the steps that windows and renderers take, and makes one of them fail.
struct Faults {
    /// Counts down; the step at which it reaches 0 throws.
    std::atomic<int> stepsLeft = -1;
    std::atomic<int> windows = 0, renderers = 0;
    /// The step that threw.
    std::string failed;

    void Step(const char* name) {
        if (stepsLeft-- != 0) return;
        failed = name;
        throw Error("injected at " + failed);
    }
};

class FakeWindow final : public platform::NullWindow {
public:
    FakeWindow(const platform::WindowDesc& desc, Faults& faults)
        : NullWindow(desc), faults_(faults), size_(NullWindow::GetSize()) {
        faults_.Step("window");
        ++faults_.windows;
    }
    ~FakeWindow() override {
        EXPECT_EQ(faults_.renderers, 0) << "the renderer must go before its window";
        --faults_.windows;
    }

    Size GetSize() const override { return IsFullScreen() ? kScreen : size_; }
    Size GetPixelSize() const override {
        return IsMinimized() ? Size{} : Size{GetSize().width * scale, GetSize().height * scale};
    }
    /// Stands for the desktop too, which can leave a window no area.
    void SetSize(Size size) override {
        faults_.Step("size");
        size_ = size;
    }
    void SetFullScreen(bool on) override {
        faults_.Step("full screen");
        NullWindow::SetFullScreen(on);
    }
    void MoveToDisplay(std::uint32_t display) override {
        faults_.Step("move");
        NullWindow::MoveToDisplay(display);
    }
    void Show() override { faults_.Step("show"); }

    Pixels MapPixels() override {
        const Size size = GetPixelSize();
        if (size.IsEmpty()) return {};
        const bool lost = size != Size{memory_.Width(), memory_.Height()};
        if (lost) screen = memory_ = Image(size.width, size.height, Color{255, 0, 255});
        return {
            {reinterpret_cast<std::byte*>(memory_.Pixels().data()), size.width, size.height, size.width * 4, format},
            lost};
    }
    void ShowPixels(std::span<const Rect> changed) override {
        for (const Rect& rect : changed) {
            pixelsSent += rect.width * rect.height;
            for (int y = rect.y; y < rect.y + rect.height; ++y) {
                for (int x = rect.x; x < rect.x + rect.width; ++x) {
                    Color& pixel = screen.Pixels()[y * screen.Width() + x] = memory_.At(x, y);
                    if (format == SurfaceFormat::ColorBgra) std::swap(pixel.r, pixel.b);
                }
            }
        }
    }

    void Send(const InputEvent& event) { input_.Add(event); }

    static constexpr Size kScreen{128, 72};
    int scale = 1;
    SurfaceFormat format = SurfaceFormat::ColorBgra;
    /// What a user would see.
    Image screen;
    int pixelsSent = 0;

private:
    Faults& faults_;
    Size size_;
    Image memory_;
};

/// The software renderer, with every call that may fail counted as a step.
class FaultyRenderer : public frame::ForwardingRenderer {
public:
    FaultyRenderer(const frame::RendererOptions& options, Faults& faults)
        : ForwardingRenderer(CreateSoftwareRenderer(options)), info(inner_->Info()), faults_(faults) {
        faults_.Step("renderer");
        ++faults_.renderers;
    }
    ~FaultyRenderer() override { --faults_.renderers; }

    const frame::RendererInfo& Info() const override { return info; }
    void HoldContext(bool /*hold*/) override { faults_.Step("context"); }
    frame::SurfaceDesc ConfigureSurface(const frame::SurfaceDesc& surface) override {
        faults_.Step("surface");
        // Like most drivers, it waits for one refresh at most.
        return inner_->ConfigureSurface({surface.width, surface.height, std::min(surface.swapInterval, 1)});
    }
    void CreateTexture(frame::TextureId id, const frame::TextureDesc& desc) override {
        faults_.Step("texture");
        inner_->CreateTexture(id, desc);
    }
    void CreateProgram(frame::ProgramId id, const frame::ProgramDesc& desc) override {
        faults_.Step("program");
        inner_->CreateProgram(id, desc);
    }
    void Submit(const frame::Frame& frame) override {
        faults_.Step("submit");
        inner_->Submit(frame);
    }
    bool Wait(std::uint64_t serial, std::chrono::nanoseconds timeout) override {
        faults_.Step("wait");
        return inner_->Wait(serial, timeout);
    }
    void Present(const frame::Presentation& presentation) override {
        faults_.Step("present");
        inner_->Present(presentation);
    }

    frame::RendererInfo info;

private:
    Faults& faults_;
};

/// Its windows are FakeWindows, and its "software" is a FaultyRenderer.
inline startup::Environment FakeEnvironment(Faults& faults) {
    const auto create = [&](const frame::RendererOptions& options) {
        return std::make_unique<FaultyRenderer>(options, faults);
    };
    return {.renderers = {{.name = "software", .create = create, .automatic = true}},
            .openWindow = [&](const platform::WindowDesc& desc) { return std::make_unique<FakeWindow>(desc, faults); }};
}

inline DeviceOptions Windowed(int width, int height) {
    return {.width = width, .height = height, .window = WindowOptions{}, .swapInterval = 0, .useEnvironment = false};
}

inline FakeWindow& FakeWindowOf(const GraphicsDevice& device) { return dynamic_cast<FakeWindow&>(*device.GetWindow()); }

/// Of this process, such as its threads in "task" or its open files in "fd".
inline std::ptrdiff_t CountOwn(const char* things) {
    using std::filesystem::directory_iterator;
    return std::distance(directory_iterator(std::filesystem::path("/proc/self") / things), directory_iterator());
}

/// A sanitizer starts a lasting thread of its own along with the first, so this has one come and go before it counts.
inline std::ptrdiff_t CountLastingThreads() {
    std::filesystem::path first = "/proc";
    std::thread([&] { first /= std::filesystem::read_symlink("/proc/thread-self"); }).join();
    EXPECT_TRUE(Eventually([&] { return !std::filesystem::exists(first); }));
    return CountOwn("task");
}

/// A thread that has been joined can still be listed for a moment.
inline bool ThreadsFallTo(std::ptrdiff_t count) {
    return Eventually([&] { return CountOwn("task") <= count; });
}

inline void Fill(GraphicsDevice& device, const Rect& area, Color color) {
    Texture2D white(device, {.width = 1, .height = 1});
    white.SetData(std::array{Color::White});
    SpriteBatch batch(device);
    batch.Begin({.blend = BlendState::Opaque});
    batch.Draw(white, {.position = {area.x, area.y}, .size = Vector2(area.width, area.height), .color = color});
    batch.End();
}

inline std::ptrdiff_t CountPixels(const Image& image, Color color) { return std::ranges::count(image.Pixels(), color); }

/// For EXPECT_THAT([&] { ... }, Refuses<ArgumentError>("words")).
template <class ErrorType>
auto Refuses(const std::string& words) {
    return testing::ThrowsMessage<ErrorType>(testing::HasSubstr(words));
}

inline constexpr Color kRed{255, 0, 0}, kGreen{0, 255, 0}, kBlue{0, 0, 255};

}  // namespace tessera::test
