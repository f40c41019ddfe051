// Reset, presentation through a device, and back buffers in the program's memory.
#include <set>

#include "support/fake_output.hpp"

namespace tessera::test {
namespace {

class Presenting : public testing::Test {
protected:
    PresentationParameters Sized(int width, int height) const {
        PresentationParameters parameters = device_.GetPresentationParameters();
        parameters.width = width;
        parameters.height = height;
        return parameters;
    }
    void SetMode(PresentationMode mode) {
        PresentationParameters parameters = device_.GetPresentationParameters();
        parameters.mode = mode;
        device_.Reset(parameters);
    }
    FakeWindow& Window() const { return FakeWindowOf(device_); }

    Faults faults_;
    GraphicsDevice device_{Windowed(32, 32), FakeEnvironment(faults_)};
};

TEST_F(Presenting, ListenersSeeTheOldValuesAndThenTheApplied) {
    std::vector<std::string> seen;
    const auto note = [&](const char* event) {
        seen.push_back(
            fmt::format("{} {} {}", event, device_.GetPresentationParameters().width, device_.GetViewport().width));
    };
    const Subscription before = device_.Resetting().Subscribe([&] { note("resetting"); });
    const Subscription after = device_.WasReset().Subscribe([&] { note("reset"); });
    PresentationParameters wanted = Sized(64, 48);
    wanted.format = SurfaceFormat::Dxt1;
    wanted.samples = 1000;
    wanted.swapInterval = 3;
    device_.Reset(wanted);

    EXPECT_THAT(seen, testing::ElementsAre("resetting 32 32", "reset 64 64"));
    const PresentationParameters& applied = device_.GetPresentationParameters();
    EXPECT_EQ(applied.format, SurfaceFormat::Color);
    EXPECT_EQ(applied.samples, device_.GetCapabilities().Get(Limit::MaxSamples));
    EXPECT_EQ(applied.swapInterval, 1);
    EXPECT_EQ(Window().GetSize(), (Size{64, 48}));
}

TEST_F(Presenting, TheScissorFollowsAResizeAndResourcesSurvive) {
    Texture2D white(device_, {.width = 1, .height = 1});
    white.SetData(std::array{Color::White});
    device_.SetScissorRect({2, 2, 4, 4});
    device_.Reset(Sized(64, 48));
    EXPECT_EQ(device_.GetScissorRect(), (Rect{0, 0, 64, 48}));
    SpriteBatch batch(device_);
    batch.Begin({.rasterizer = {.scissorTestEnable = true}});
    batch.Draw(white, {.size = Vector2(99)});
    batch.End();
    EXPECT_EQ(CountPixels(device_.ReadBackBuffer(), Color::White), 3072);
}

TEST_F(Presenting, AFailureAtAnyStepOfAResetRestoresEverything) {
    const Subscription before = device_.Resetting().Subscribe([&] { faults_.Step("resetting"); });
    const Subscription after = device_.WasReset().Subscribe([&] { faults_.Step("reset"); });
    device_.Clear(kRed);
    device_.Finish();
    device_.SetViewport({1, 2, 3, 4});
    device_.SetScissorRect({4, 3, 2, 1});
    const PresentationParameters original = device_.GetPresentationParameters();
    PresentationParameters wanted = Sized(64, 48);
    wanted.fullScreen = true;

    std::set<std::string> steps;
    for (int step = 0;; ++step) {
        faults_.stepsLeft = step;
        try {
            device_.Reset(wanted, {.id = 5});
            break;
        } catch (const Error& error) {
            EXPECT_EQ(error.what(), "injected at " + faults_.failed);
        }
        SCOPED_TRACE(faults_.failed);
        steps.insert(faults_.failed);
        EXPECT_EQ(device_.GetPresentationParameters(), original);
        EXPECT_EQ(device_.GetViewport(), (Viewport{1, 2, 3, 4}));
        EXPECT_EQ(device_.GetScissorRect(), (Rect{4, 3, 2, 1}));
        EXPECT_EQ(Window().GetSize(), (Size{32, 32}));
        EXPECT_EQ(Window().GetDisplay(), 0);
        EXPECT_EQ(device_.WindowToBackBuffer({8, 8}).position, Vector2(8));
        device_.Present();
        EXPECT_EQ(CountPixels(Window().screen, kRed), 32 * 32);
    }
    EXPECT_THAT(steps,
                testing::IsSupersetOf({"resetting", "move", "size", "full screen", "surface", "texture", "reset"}));
    EXPECT_EQ(device_.GetPresentationParameters(), wanted);
    EXPECT_EQ(Window().GetDisplay(), 5);
}

TEST_F(Presenting, BadParametersRaiseNothing) {
    const Subscription before = device_.Resetting().Subscribe([] { ADD_FAILURE(); });
    EXPECT_THROW(device_.Reset(Sized(0, 8)), ArgumentError);
    EXPECT_THAT([&] { device_.Reset(Sized(1 << 20, 8)); }, Refuses<NotSupportedError>("MaxTextureDimension"));
}

TEST_F(Presenting, AListenerMayReenterOrDispose) {
    Subscription listener =
        device_.WasReset().Subscribe([&] { EXPECT_THROW(device_.Reset(Sized(8, 8)), InvalidOperationError); });
    device_.Reset(Sized(16, 16));
    EXPECT_EQ(device_.ReadBackBuffer().Width(), 16);
    listener = device_.Resetting().Subscribe([&] { device_.Dispose(); });
    EXPECT_THROW(device_.Reset(Sized(8, 8)), ObjectDisposedError);
    EXPECT_EQ(faults_.windows, 0);
}

TEST_F(Presenting, IsRefusedWhileATargetIsBound) {
    const RenderTarget2D target(device_, {.width = 4, .height = 4});
    device_.SetRenderTarget(target);
    EXPECT_THROW(device_.Present(), InvalidOperationError);
}

TEST_F(Presenting, AWindowWithNoAreaIsRoutine) {
    Texture2D texture(device_, {.width = 1, .height = 1});
    texture.SetData(std::array{kBlue});
    for (const auto mode :
         {PresentationMode::Letterbox, PresentationMode::FixedHeight, PresentationMode::MatchWindow}) {
        SetMode(mode);
        for (const Size size : {Size{64, 64}, Size{0, 0}, Size{64, 0}, Size{1, 1}, Size{64, 64}}) {
            Window().SetSize(size);
            for (int frame = 0; frame < 3; ++frame) {
                device_.Clear(kRed);
                device_.Present();
            }
            const PointerPosition pointer = device_.WindowToBackBuffer({0, 0});
            EXPECT_EQ(pointer.position, Vector2(0));
            EXPECT_EQ(pointer.inside, !size.IsEmpty());
        }
        EXPECT_EQ(CountPixels(Window().screen, kRed), 4096);
    }
    EXPECT_EQ(texture.GetData<Color>()[0], kBlue);
}

TEST_F(Presenting, TheMouseIsInBackBufferPixelsOnADenseDisplay) {
    device_.Reset(Sized(320, 180));
    Window().scale = 2;
    Window().SetSize({800, 600});
    const auto at = [&](Vector2 points) {
        Window().Send({.kind = InputEvent::Kind::MouseMove, .pointer = {points}});
        const MouseState mouse = device_.GetWindow()->PollInput().mouse;
        return std::tuple(int(std::floor(mouse.position.x)), int(std::floor(mouse.position.y)), mouse.inside);
    };
    EXPECT_EQ(at({400, 300}), std::tuple(160, 90, true));
    EXPECT_EQ(at({0, 75}), std::tuple(0, 0, true));
    EXPECT_EQ(at({799.5, 524.5}), std::tuple(319, 179, true));
    EXPECT_FALSE(std::get<bool>(at({400, 10})));
    EXPECT_EQ(device_.BackBufferToWindow({160, 90}), Vector2(400, 300));
}

TEST_F(Presenting, FixedHeightFollowsTheWindowAndLeavesItAlone) {
    SetMode(PresentationMode::FixedHeight);
    Window().SetSize({200, 64});
    device_.GetWindow()->PollInput();
    device_.Present();
    EXPECT_EQ(device_.GetViewport(), (Viewport{0, 0, 100, 32}));
    EXPECT_EQ(Window().GetSize(), (Size{200, 64}));
    EXPECT_FALSE(device_.GetWindow()->PollInput().events.empty()) << "an idle program must be woken to draw again";
}

TEST(BackBufferMemory, AnyStrideAndEitherByteOrderIsDrawnInPlace) {
    constexpr int kWidth = 37, kHeight = 5;
    for (const bool renderThread : {false, true})
        for (const SurfaceFormat format : {SurfaceFormat::Color, SurfaceFormat::ColorBgra})
            for (const int stride : {kWidth * 4, kWidth * 4 + 1, kWidth * 4 + 12, -kWidth * 4 - 4}) {
                SCOPED_TRACE(fmt::format("{} {}", int(format), stride));
                std::vector<std::byte> bytes(std::size_t(std::abs(stride)) * kHeight, std::byte{7});
                const PixelBuffer memory{bytes.data() + (stride < 0 ? -stride * (kHeight - 1) : 0), kWidth, kHeight,
                                         stride, format};
                GraphicsDevice device(
                    {.width = kWidth, .height = kHeight, .renderThread = renderThread, .useEnvironment = false});
                device.SetBackBufferMemory(memory);
                Fill(device, {1, 1, kWidth - 1, 1}, {10, 20, 30});
                device.Present();

                EXPECT_EQ(std::ranges::count(bytes, std::byte{7}), bytes.size() - (kWidth - 1) * 4);
                EXPECT_EQ(int(memory.Row(1)[4]), format == SurfaceFormat::Color ? 10 : 30);
                EXPECT_EQ(device.ReadBackBuffer().At(1, 1), (Color{10, 20, 30}));
                EXPECT_EQ(device.MapBackBuffer().pixels, memory.pixels);

                device.Reset(device.GetPresentationParameters());
                device.Clear(kRed);
                device.Finish();
                EXPECT_EQ(int(memory.Row(0)[0]), 7);
            }
}

TEST_F(Presenting, WhatIsWrittenToTheMappedBackBufferIsShown) {
    device_.Clear(kRed);
    device_.Present();
    const PixelBuffer memory = device_.MapBackBuffer();
    std::memcpy(memory.Row(3) + 8, &kGreen, 4);
    Fill(device_, {0, 0, 1, 1}, kBlue);
    device_.Present();
    EXPECT_EQ(Window().screen.At(2, 3), kGreen);
    EXPECT_EQ(CountPixels(Window().screen, kRed), 32 * 32 - 2);
}

TEST(BackBufferMemory, MistakesAreRefused) {
    std::array<std::byte, 64> bytes{};
    GraphicsDevice device({.useEnvironment = false});
    EXPECT_THROW(device.SetBackBufferMemory({nullptr, 4, 4, 16}), ArgumentError);
    EXPECT_THROW(device.SetBackBufferMemory({bytes.data(), 4, 4, 12}), ArgumentError);
    EXPECT_THROW(device.SetBackBufferMemory({bytes.data(), 0, 4, 16}), ArgumentError);
    EXPECT_THROW(device.SetBackBufferMemory({bytes.data(), 4, 4, 16, SurfaceFormat::Bgr565}), ArgumentError);
    EXPECT_EQ(device.GetPresentationParameters().width, 800);
    GraphicsDevice headless({.renderers = {"headless"}, .useEnvironment = false});
    EXPECT_THAT([&] { headless.MapBackBuffer(); }, Refuses<NotSupportedError>("MappedBackBuffer"));
}

TEST(Adapters, QueriesAreAnsweredByTheRenderer) {
    const DeviceOptions options{.useEnvironment = false};
    const GraphicsDevice device(options);
    const Adapter adapter = device.GetAdapter();
    EXPECT_TRUE(adapter.IsProfileSupported(GraphicsProfile::HiDef, options));
    EXPECT_EQ(adapter.QueryBackBufferFormat({SurfaceFormat::Dxt5, DepthFormat::Depth16, 3}, options),
              (BackBufferFormat{SurfaceFormat::Color, DepthFormat::Depth16,
                                device.BestSampleCount(SurfaceFormat::Color, 3)}));
}

}  // namespace
}  // namespace tessera::test
