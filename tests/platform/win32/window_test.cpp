// Win32's windows, driven by messages and photographed through GDI.
#include <gmock/gmock.h>

#include <tessera/tessera.hpp>

#include "platform/win32/win32.hpp"
#include "platform/window.hpp"
#include "support/eventually.hpp"

namespace tessera::test {
namespace {

class Win32Window : public testing::Test {
protected:
    void Start() { device_.emplace(options_); }
    Window& Own() const { return *device_->GetWindow(); }
    HWND Handle() const { return platform::HandleOf(dynamic_cast<platform::Window&>(Own())); }

    const InputState& After(UINT message, WPARAM word, LPARAM number) const {
        PostMessageW(Handle(), message, word, number);
        return Own().PollInput();
    }

    /// Green, red and black.
    using Counts = std::array<std::ptrdiff_t, 3>;

    Counts Photograph() const {
        const Size size = Own().GetPixelSize();
        POINT origin{};
        ClientToScreen(Handle(), &origin);
        HDC screen = GetDC(nullptr), memory = CreateCompatibleDC(screen);
        const BITMAPINFO info{{sizeof info.bmiHeader, size.width, -size.height, 1, 32, BI_RGB}};
        void* bits = nullptr;
        HBITMAP bitmap = CreateDIBSection(memory, &info, DIB_RGB_COLORS, &bits, nullptr, 0);
        SelectObject(memory, bitmap);
        BitBlt(memory, 0, 0, size.width, size.height, screen, origin.x, origin.y, SRCCOPY);
        const std::span pixels(static_cast<const DWORD*>(bits), std::size_t(size.width) * size.height);
        const auto count = [&](DWORD color) {
            return std::ranges::count(pixels, color, [](DWORD pixel) { return pixel & 0xFFFFFF; });
        };
        const Counts counts{count(0x00FF00), count(0xFF0000), count(0)};
        DeleteDC(memory);
        DeleteObject(bitmap);
        ReleaseDC(nullptr, screen);
        return counts;
    }

    /// Draws until the screen has those counts.
    testing::AssertionResult Shows(const Counts& wanted) {
        Texture2D green(*device_, {1, 1});
        green.SetData(std::array{Color::Lime});
        SpriteBatch batch(*device_);
        Counts seen{};
        const bool shown = Eventually([&] {
            device_->Clear(Color::Red);
            batch.Begin();
            batch.Draw(green, Rect{0, 0, 20, 10}, Color::White);
            batch.End();
            device_->Present();
            device_->Finish();
            Own().PollInput();
            return (seen = Photograph()) == wanted;
        });
        return testing::AssertionResult(shown) << testing::PrintToString(seen);
    }

    DeviceOptions options_{.width = 40,
                           .height = 20,
                           .renderers = {"software"},
                           .window = WindowOptions{"tëst", 200, 200},
                           .smooth = false};
    std::optional<GraphicsDevice> device_;
};

class EveryRenderer : public Win32Window, public testing::WithParamInterface<std::string> {};

TEST_P(EveryRenderer, ShowsThePictureThroughAResize) {
    options_.renderers = {GetParam()};
    Start();
    constexpr Counts kSquare{5000, 15000, 20000}, kWide{3200, 9600, 12800};
    EXPECT_TRUE(Shows(kSquare));
    Own().SetSize({320, 80});
    EXPECT_TRUE(Shows(kWide));
}

TEST_P(EveryRenderer, SmoothsThePictureIfAsked) {
    options_.renderers = {GetParam()};
    options_.window = WindowOptions{"smooth", 100, 50};
    options_.smooth = true;
    Start();
    // At this scale, two columns and two rows are a mixture of green and red.
    EXPECT_TRUE(Shows({49 * 24, 100 * 50 - 51 * 26, 0}));
}

INSTANTIATE_TEST_SUITE_P(Win32, EveryRenderer,
                         testing::Values("software", "vulkan", "opengl", "directx1", "directx2", "directx3"),
                         [](const auto& test) { return test.param; });

TEST_F(Win32Window, DirectDrawGoesOnAfterItsSurfacesAreLost) {
    for (const char* renderer : {"directx1", "directx3"}) {
        options_.renderers = {renderer};
        Start();
        constexpr Counts kSquare{5000, 15000, 20000};
        EXPECT_TRUE(Shows(kSquare));
        DEVMODEW mode{
            .dmSize = sizeof mode, .dmFields = DM_PELSWIDTH | DM_PELSHEIGHT, .dmPelsWidth = 800, .dmPelsHeight = 600};
        ASSERT_EQ(ChangeDisplaySettingsW(&mode, CDS_FULLSCREEN), DISP_CHANGE_SUCCESSFUL);
        EXPECT_TRUE(Shows(kSquare)) << renderer;
        ChangeDisplaySettingsW(nullptr, 0);
        device_.reset();
    }
}

TEST_F(Win32Window, KeysTextAndTheMouseArrive) {
    Start();
    // The key that is W on a US keyboard, and Z on a French one.
    const InputState& keys = After(WM_KEYDOWN, 'Z', 0x11 << 16);
    EXPECT_TRUE(keys.keyboard.IsDown(Keys::W));
    EXPECT_THAT(keys.events, testing::Contains(testing::Field(&InputEvent::layoutKey, Keys::Z)));
    EXPECT_TRUE(After(WM_KEYDOWN, VK_LEFT, (KF_EXTENDED | 0x4B) << 16).keyboard.IsDown(Keys::Left));
    EXPECT_TRUE(After(WM_KEYDOWN, VK_F12, 0x58 << 16).keyboard.IsDown(Keys::F12));
    EXPECT_TRUE(After(WM_KILLFOCUS, 0, 0).keyboard.WasReleased(Keys::W));

    EXPECT_EQ(After(WM_CHAR, 'a', 0).text, "");
    Own().SetTextInput(true);
    PostMessageW(Handle(), WM_CHAR, 0xD83D, 0);
    EXPECT_EQ(After(WM_CHAR, 0xDE00, 0).text, "\U0001F600");

    const auto click = [&](int x, int y) {
        PostMessageW(Handle(), WM_RBUTTONDOWN, MK_RBUTTON, MAKELPARAM(x, y));
        const InputState& input = After(WM_RBUTTONUP, 0, MAKELPARAM(x, y));
        EXPECT_TRUE(input.mouse.WasPressed(MouseButton::Right));
        const auto event = std::ranges::find(input.events, InputEvent::Kind::MouseButton, &InputEvent::kind);
        return event == input.events.end() ? PointerPosition{} : event->pointer;
    };
    EXPECT_EQ(click(50, 100).position, Vector2(10, 10));
    EXPECT_FALSE(click(50, 20).inside);
    EXPECT_TRUE(After(WM_MBUTTONDOWN, MK_MBUTTON, MAKELPARAM(50, 100)).mouse.IsDown(MouseButton::Middle));
    EXPECT_TRUE(After(WM_KILLFOCUS, 0, 0).mouse.WasReleased(MouseButton::Middle));
    EXPECT_EQ(After(WM_MOUSEWHEEL, MAKEWPARAM(0, 2 * WHEEL_DELTA), 0).mouse.wheel, Vector2(0, 2));
    EXPECT_TRUE(After(WM_CLOSE, 0, 0).closeRequested);
    EXPECT_TRUE(IsWindow(Handle()));
}

TEST_F(Win32Window, KeepsItsTitleSizeAndClipboard) {
    Start();
    EXPECT_EQ(Own().GetTitle(), "tëst");
    EXPECT_EQ(Own().GetSize(), (Size{200, 200}));
    EXPECT_EQ(Own().GetDisplayScale(), 1);
    Own().SetClipboardText("naïve");
    EXPECT_EQ(Own().GetClipboardText(), "naïve");

    Own().SetMinimized(true);
    EXPECT_TRUE(Own().GetPixelSize().IsEmpty());
    EXPECT_EQ(Own().GetSize(), (Size{200, 200}));
    device_->Present();
    Own().SetMinimized(false);

    PresentationParameters parameters = device_->GetPresentationParameters();
    parameters.fullScreen = true;
    device_->Reset(parameters);
    const DisplayMode desktop = Adapter::Default().currentMode;
    EXPECT_EQ(Own().GetPixelSize(), (Size{desktop.width, desktop.height}));
    parameters.fullScreen = false;
    device_->Reset(parameters);
    EXPECT_EQ(Own().GetPixelSize(), (Size{200, 200}));
}

TEST_F(Win32Window, ABorrowedOneIsDrawnInAndLeftAsItWas) {
    HWND lent =
        CreateWindowW(L"static", L"", WS_POPUP | WS_VISIBLE, 30, 30, 80, 40, nullptr, nullptr, nullptr, nullptr);
    const LONG_PTR procedure = GetWindowLongPtrW(lent, GWLP_WNDPROC);
    options_.window = WindowOptions{.nativeHandle = reinterpret_cast<std::uintptr_t>(lent)};
    Start();
    constexpr Counts kFilled{800, 2400, 0};
    EXPECT_TRUE(Shows(kFilled));
    EXPECT_TRUE(After(WM_KEYDOWN, 'A', 0x1E << 16).keyboard.IsDown(Keys::A));
    device_.reset();
    EXPECT_EQ(GetWindowLongPtrW(lent, GWLP_WNDPROC), procedure);
    EXPECT_TRUE(DestroyWindow(lent));
    EXPECT_THAT([&] { Start(); }, testing::ThrowsMessage<Error>(testing::HasSubstr("is not a window")));
}

TEST_F(Win32Window, TheAutomaticChoiceTriesTheGpuFirst) {
    options_.renderers.clear();
    Start();
    std::vector<std::string> tried, order{"vulkan", "opengl", "software"};
    for (const StartupAttempt& attempt : device_->GetStartupReport().attempts) tried.push_back(attempt.renderer);
    order.resize(tried.size());
    EXPECT_EQ(tried, order);
}

}  // namespace
}  // namespace tessera::test
