#include <random>

#include "platform/pixel_presenter.hpp"
#include "support/fake_output.hpp"

namespace tessera::test {
namespace {

using platform::PresentationTransform;
using enum PresentationMode;

TEST(Transform, EachModePlacesThePicture) {
    const auto place = [](PresentationMode mode, Size window) {
        return PresentationTransform({320, 180}, mode, window, window).Destination();
    };
    EXPECT_EQ(place(Letterbox, {800, 600}), (Rect{0, 75, 800, 450}));
    EXPECT_EQ(place(Letterbox, {1000, 360}), (Rect{180, 0, 640, 360}));
    EXPECT_EQ(place(Overscan, {800, 720}), (Rect{-240, 0, 1280, 720}));
    EXPECT_EQ(place(Stretch, {800, 600}), (Rect{0, 0, 800, 600}));
    EXPECT_EQ(place(Native, {800, 100}), (Rect{240, -40, 320, 180}));
    EXPECT_EQ(place(Integer, {800, 600}), (Rect{80, 120, 640, 360}));
    EXPECT_EQ(place(Integer, {160, 160}), (Rect{0, 35, 160, 90}));
    EXPECT_EQ(platform::FitBackBuffer({320, 180}, FixedHeight, {801, 600}, 4096), (Size{240, 180}));
    EXPECT_EQ(platform::FitBackBuffer({320, 180}, FixedHeight, {9000, 1}, 4096), (Size{4096, 180}));
}

TEST(Input, EdgesLastOnePollAndTouchesEndOnce) {
    using Kind = InputEvent::Kind;
    platform::InputCollector collector;
    const PresentationTransform halved({10, 10}, Stretch, {20, 20}, {20, 20});
    collector.Add({.kind = Kind::Key, .down = true, .key = Keys::A});
    collector.Add({.kind = Kind::Key, .down = false, .key = Keys::A});
    collector.Add({.kind = Kind::Key, .down = true, .key = Keys::B});
    collector.Add({.kind = Kind::Touch, .down = true, .pointer = {{4, 6}}, .touchId = 9});
    InputState input = collector.Take(halved);
    EXPECT_TRUE(input.keyboard.WasPressed(Keys::A) && input.keyboard.WasReleased(Keys::A) &&
                !input.keyboard.IsDown(Keys::A));
    ASSERT_EQ(input.touches.size(), 1);
    EXPECT_TRUE(input.touches[0].began);
    EXPECT_EQ(input.touches[0].position, Vector2(2, 3));

    collector.Add({.kind = Kind::Touch, .down = false, .pointer = {{8, 8}}, .touchId = 9});
    input = collector.Take(halved);
    EXPECT_TRUE(input.keyboard.IsDown(Keys::B) && !input.keyboard.WasPressed(Keys::B));
    EXPECT_TRUE(input.touches.at(0).ended && !input.touches.at(0).began);
    EXPECT_TRUE(collector.Take(halved).touches.empty());

    for (int i = 0; i < 50000; ++i) collector.Add({.kind = Kind::MouseWheel, .wheel = {0, 1}});
    input = collector.Take(halved);
    EXPECT_EQ(input.mouse.wheel.y, 50000);
    EXPECT_LE(input.events.size(), platform::InputCollector::kMaxEvents);
}

struct Screen {
    explicit Screen(Size size) : window({{.width = size.width, .height = size.height}}, faults) {}

    const Image& Show(Image& picture, const Rect& destination, bool smooth) {
        presenter.Present({reinterpret_cast<std::byte*>(picture.Pixels().data()), picture.Width(), picture.Height(),
                           picture.Width() * 4},
                          {{}, destination, smooth});
        return window.screen;
    }

    Faults faults;
    FakeWindow window;
    platform::PixelPresenter presenter{window};
};

/// Bilinear, with the edges clamped.
Vector4 Sample(const Image& picture, Vector2 at) {
    const Vector2 first = glm::floor(at - 0.5F), share = at - 0.5F - first;
    const auto texel = [&](int dx, int dy) {
        return picture
            .At(std::clamp(int(first.x) + dx, 0, picture.Width() - 1),
                std::clamp(int(first.y) + dy, 0, picture.Height() - 1))
            .ToVector();
    };
    return glm::mix(glm::mix(texel(0, 0), texel(1, 0), share.x), glm::mix(texel(0, 1), texel(1, 1), share.x), share.y);
}

TEST(Presenter, ShowsUnderEachPointWhatThePointerTransformSaysIsThere) {
    std::mt19937 random(11);
    const auto upTo = [&](int most) { return 1 + int(random() % most); };
    const auto anyColor = [&] {
        return Color{std::uint8_t(random()), std::uint8_t(random()), std::uint8_t(random()), std::uint8_t(random())};
    };
    for (int round = 0; round < 60; ++round) {
        Image picture(upTo(140), upTo(40));
        std::ranges::generate(picture.Pixels(), anyColor);
        const Size size{upTo(150), upTo(50)};
        const PresentationTransform transform({picture.Width(), picture.Height()}, PresentationMode(round % 6), size,
                                              size);
        const bool smooth = random() % 2 == 0;
        SCOPED_TRACE(round);

        Screen screen(size);
        screen.window.format = random() % 2 == 0 ? SurfaceFormat::Color : SurfaceFormat::ColorBgra;
        for (int frame = 0; frame < 4; ++frame) {
            for (int i = 0; i < 3; ++i) picture.Pixels()[random() % picture.Pixels().size()] = anyColor();
            screen.Show(picture, transform.Destination(), smooth);
        }
        ASSERT_TRUE(screen.window.screen == Screen(size).Show(picture, transform.Destination(), smooth))
            << "a change was missed";

        for (int i = 0; i < 500; ++i) {
            const int x = upTo(size.width) - 1, y = upTo(size.height) - 1;
            const auto [at, inside] = transform.ToBackBuffer(Vector2(x, y) + 0.5F);
            Vector4 expected(0);
            if (inside) expected = smooth ? Sample(picture, at) : picture.At(int(at.x), int(at.y)).ToVector();
            const Vector4 shown = screen.window.screen.At(x, y).ToVector();
            for (int channel = 0; channel < 3; ++channel)
                ASSERT_NEAR(shown[channel], expected[channel], smooth ? 3 / 255.0 : 0);
            ASSERT_EQ(shown.a, 1);
            ASSERT_LT(glm::distance(transform.ToWindow(at), Vector2(x, y) + 0.5F), 0.01);
        }
    }
}

TEST(Presenter, SendsOnlyWhatChanged) {
    Screen screen({256, 128});
    Image picture(256, 128, kRed);
    const auto sent = [&] {
        screen.Show(picture, {0, 0, 256, 128}, false);
        return std::exchange(screen.window.pixelsSent, 0);
    };
    EXPECT_EQ(sent(), 256 * 128);
    EXPECT_EQ(sent(), 0);
    picture.Pixels().front() = picture.Pixels().back() = kGreen;
    EXPECT_EQ(sent(), 2 * 64 * 16);
}

TEST(Presenter, KeepsTheSwapIntervalByTheClock) {
    for (const bool minimized : {false, true}) {
        Screen screen({4, 4});
        screen.window.SetMinimized(minimized);
        Image picture(4, 4);
        screen.presenter.Configure({4, 4, 2});
        const auto begin = std::chrono::steady_clock::now();
        for (int frame = 0; frame < 4; ++frame) screen.Show(picture, {0, 0, 4, 4}, false);
        EXPECT_GE(std::chrono::steady_clock::now() - begin, std::chrono::milliseconds(99)) << minimized;
    }
}

}  // namespace
}  // namespace tessera::test
