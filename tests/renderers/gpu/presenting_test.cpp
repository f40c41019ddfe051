// What each driver puts on a real screen, with its validation on.
#include "renderers/gpu/helpers.hpp"
#include "startup/output.hpp"
#include "support/virtual_display.hpp"

namespace tessera::test {
namespace {

constexpr const char* kTitle = "tessera presenting";

class Presenting : public OnSharedDisplay, public testing::WithParamInterface<std::string> {
protected:
    Presenting() {
        options_.window = WindowOptions{kTitle, 128, 64};
        options_.smooth = false;
    }

    /// Presents until the screen has these colours at the window's top left and bottom right.
    static testing::AssertionResult Shows(GraphicsDevice& device, Color topLeft, Color bottomRight) {
        std::array<Color, 2> seen;
        const bool shown = Eventually([&] {
            device.Present();
            device.Finish();
            const std::string window = VirtualDisplay::FindWindows(kTitle);
            if (window.empty()) return false;
            const Image shot = display->Screenshot(window);
            seen = {shot.At(0, 0), shot.At(shot.Width() - 1, shot.Height() - 1)};
            return seen == std::array{topLeft, bottomRight};
        });
        return testing::AssertionResult(shown) << testing::PrintToString(seen);
    }

    DeviceOptions options_ = OptionsFor(GetParam());
};

TEST_P(Presenting, ShowsTheBackBuffersBytesWhateverItsFormatAndAlpha) {
    options_.mode = PresentationMode::Stretch;
    GraphicsDevice device(options_);
    for (const SurfaceFormat format : {SurfaceFormat::ColorSrgb, SurfaceFormat::ColorBgra, SurfaceFormat::Color}) {
        PresentationParameters parameters = device.GetPresentationParameters();
        parameters.format = format;
        device.Reset(parameters);
        device.Clear(Color{20, 90, 200, 0});
        Color stored = device.ReadBackBuffer().At(0, 0);
        stored.a = 255;
        EXPECT_TRUE(Shows(device, stored, stored)) << Describe(format).name;
    }
}

TEST_P(Presenting, OverscanLosesTheSameRowsAtTheTopAndTheBottom) {
    options_.mode = PresentationMode::Overscan;
    GraphicsDevice device(options_);
    Texture2D rows(device, {.width = 1, .height = 16});
    std::array<Color, 16> shades;
    for (int row = 0; Color & shade : shades) shade = {std::uint8_t(10 * row++), 0, 0};
    rows.SetData(shades);
    SpriteBatch batch(device);
    batch.Begin({.sampler = SamplerState::PointClamp});
    batch.Draw(rows, Rect{0, 0, 16, 16}, Color::White);
    batch.End();
    EXPECT_TRUE(Shows(device, shades[4], shades[11]));
}

TEST_P(Presenting, ASurfaceWithNoAreaIsRoutine) {
    frame::Renderer* renderer = nullptr;
    options_.mode = PresentationMode::Stretch;
    GraphicsDevice device(options_, {.wrap = [&](std::unique_ptr<frame::Renderer> started) {
                              renderer = started.get();
                              return started;
                          }});
    device.Clear(Color::Red);
    for (const Size size : {Size{0, 0}, Size{128, 0}, Size{1, 1}, Size{128, 64}}) {
        const frame::SurfaceDesc applied = renderer->ConfigureSurface({size.width, size.height, 0});
        EXPECT_EQ((Size{applied.width, applied.height}), size);
        for (int i = 0; i < 3; ++i) device.Present();
    }
    EXPECT_TRUE(Shows(device, Color::Red, Color::Red));
}

TEST_P(Presenting, AWindowAndADeviceOffScreenShareAThread) {
    GraphicsDevice device(options_), offScreen(OptionsFor(GetParam()));
    for (int i = 0; i < 2; ++i) {
        EXPECT_TRUE(DrawsCorrectly(device));
        EXPECT_TRUE(DrawsCorrectly(offScreen));
        device.Present();
    }
}

INSTANTIATE_TEST_SUITE_P(, Presenting, testing::ValuesIn(DriverRenderers()),
                         [](const auto& test) { return test.param; });
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(Presenting);

}  // namespace
}  // namespace tessera::test
