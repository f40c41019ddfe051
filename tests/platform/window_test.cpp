// Real windows, driven and photographed from outside.
#include "platform/sdl.hpp"
#include "platform/system.hpp"
#include "support/fake_output.hpp"
#include "support/virtual_display.hpp"

namespace tessera::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

constexpr const char* kTitle = "tessera test";

std::uintptr_t Xlib(const char* name, auto... arguments) {
    void* function = platform::FindSymbol(platform::OpenLibrary("libX11.so.6"), name);
    return reinterpret_cast<std::uintptr_t (*)(decltype(arguments)...)>(function)(arguments...);
}

class Windows : public OnSharedDisplay {
protected:
    Windows() {
        options_.renderers = {"software"};
        options_.window = WindowOptions{kTitle, 200, 200};
        options_.smooth = false;
    }
    void TearDown() override { device_.reset(); }

    void Start() {
        device_.emplace(options_);
        ASSERT_TRUE(Eventually([&] { return !(id_ = VirtualDisplay::FindWindows(kTitle)).empty(); }));
        // SDL moves the window once it has learnt the width of its frame.
        VirtualDisplay::Settle();
        Own().PollInput();
        VirtualDisplay::Settle();
        ASSERT_TRUE(PollUntil([&](const InputState&) { return Own().HasFocus(); }));
    }
    Window& Own() const { return *device_->GetWindow(); }
    /// `{}` stands for the window.
    void Act(const std::string& command) const { RunCommand("xdotool " + fmt::format(fmt::runtime(command), id_)); }
    template <class Condition>
    bool PollUntil(Condition condition) {
        return Eventually([&] { return condition(input_ = Own().PollInput()); });
    }
    void Resize(Size size) {
        Act(fmt::format("windowsize {{}} {} {}", size.width, size.height));
        ASSERT_TRUE(PollUntil([&](const InputState&) { return Own().GetPixelSize() == size; }));
    }
    void Draw() {
        device_->Clear(kRed);
        Fill(*device_, {0, 0, 20, 10}, kGreen);
        device_->Present();
        device_->Finish();
    }
    void DrawWhileMinimised() {
        Own().SetMinimized(true);
        EXPECT_TRUE(PollUntil([&](const InputState&) { return Own().GetPixelSize().IsEmpty(); }));
        Draw();
        Own().SetMinimized(false);
        EXPECT_TRUE(PollUntil([&](const InputState&) { return !Own().IsMinimized(); }));
    }
    /// Draws until the screen has that many pixels of each colour.
    testing::AssertionResult Shows(int green, int red, int black) {
        std::array<std::ptrdiff_t, 3> counts{};
        const bool shown = Eventually([&] {
            Draw();
            shot_ = display->Screenshot(id_);
            counts = {CountPixels(shot_, kGreen), CountPixels(shot_, kRed), CountPixels(shot_, Color::Black)};
            return counts == std::array<std::ptrdiff_t, 3>{green, red, black};
        });
        return testing::AssertionResult(shown) << testing::PrintToString(counts);
    }
    MouseState PointAt(int x, int y) {
        // The key shows that the move has arrived.
        Act(fmt::format("mousemove --window {{}} {} {} key --window 0 F9", x, y));
        EXPECT_TRUE(PollUntil([](const InputState& input) { return input.keyboard.WasReleased(Keys::F9); }));
        return input_.mouse;
    }

    DeviceOptions options_ = Windowed(40, 20);
    std::optional<GraphicsDevice> device_;
    std::string id_;
    InputState input_;
    Image shot_;
};

TEST_F(Windows, EveryRendererShowsTheSamePictureThroughMinimisingAndResizing) {
    for (const std::string& renderer : RendererNames()) {
        for (const bool renderThread : {false, true}) {
            if (renderer == "headless") continue;
            SCOPED_TRACE(renderer + (renderThread ? " on a thread" : ""));
            options_.renderers = {renderer};
            options_.renderThread = renderThread;
            options_.debug = true;
            // DirectDraw stretches by a truncated step, which is exact only for a power of two.
            const int side = renderer == "freedirect" ? 160 : 200, area = side * side;
            options_.window->width = options_.window->height = side;
            Start();
            EXPECT_TRUE(Shows(area / 8, area * 3 / 8, area / 2));
            EXPECT_EQ(shot_.At(0, side / 4), kGreen) << "the top row is at the top";
            DrawWhileMinimised();
            Resize({1, 1});
            Draw();
            Resize({320, 80});
            EXPECT_TRUE(Shows(3200, 9600, 12800));
            device_.reset();
        }
    }
}

TEST_F(Windows, InEveryModeThePointerAgreesWithTheScreen) {
    struct Case {
        PresentationMode mode;
        int green, red, black;
        Vector2 underPointer;
    };
    using enum PresentationMode;
    options_.window->width = 180;
    options_.window->height = 120;
    for (const Case& expected :
         {Case{Letterbox, 90 * 45, 180 * 90 - 90 * 45, 180 * 30, {18, 8}},
          Case{Overscan, 90 * 60, 180 * 120 - 90 * 60, 0, {18.5, 8.5}},
          Case{Stretch, 90 * 60, 180 * 120 - 90 * 60, 0, {18, 8.5}}, Case{Native, 200, 600, 180 * 120 - 800, {11, 1}},
          Case{FixedHeight, 120 * 60, 180 * 120 - 120 * 60, 0, {13.5, 8.5}},
          Case{Integer, 80 * 40, 3 * 80 * 40, 180 * 120 - 160 * 80, {17.75, 7.75}},
          Case{MatchWindow, 200, 180 * 120 - 200, 0, {81, 51}}}) {
        SCOPED_TRACE(int(expected.mode));
        options_.mode = expected.mode;
        Start();
        const MouseState mouse = PointAt(81, 51);
        EXPECT_EQ(mouse.position, expected.underPointer) << "before the first Present";
        EXPECT_TRUE(mouse.inside);
        EXPECT_EQ(device_->BackBufferToWindow(mouse.position), Vector2(81, 51));
        EXPECT_TRUE(Shows(expected.green, expected.red, expected.black));
        EXPECT_EQ(PointAt(5, 5).inside, shot_.At(5, 5) != Color::Black);
        device_.reset();
    }
}

TEST_F(Windows, ThePointerIsRightAfterAResizeWithNoPresent) {
    Start();
    Resize({400, 100});
    EXPECT_EQ(PointAt(150, 50).position, Vector2(10, 10));
    EXPECT_FALSE(PointAt(50, 50).inside);
}

TEST_F(Windows, KeysTextWheelAndClosingArrive) {
    Start();
    Act("keydown Left");
    EXPECT_TRUE(PollUntil([](const InputState& input) { return input.keyboard.WasPressed(Keys::Left); }));
    Act("keyup Left");
    EXPECT_TRUE(PollUntil([](const InputState& input) { return !input.keyboard.IsDown(Keys::Left); }));

    Own().SetTextInput(true);
    Act("type Hi!");
    std::string typed;
    EXPECT_TRUE(PollUntil([&](const InputState& input) { return (typed += input.text) == "Hi!"; })) << typed;
    Act("mousemove --window {} 9 9 click 4");
    EXPECT_TRUE(PollUntil([](const InputState& input) { return input.mouse.wheel.y == 1; }));
    Own().SetClipboardText("é");
    EXPECT_EQ(Own().GetClipboardText(), "é");
    Act("key alt+F4");
    EXPECT_TRUE(PollUntil([](const InputState& input) { return input.closeRequested; }));
}

TEST_F(Windows, APollSleepsUntilSomethingHappens) {
    Start();
    EXPECT_TRUE(Eventually([&] {
        const auto begin = std::chrono::steady_clock::now();
        return Own().PollInput(50ms).events.empty() && std::chrono::steady_clock::now() - begin >= 50ms;
    }));
    const std::jthread user([&] { Act("sleep 0.1 key space"); });
    const auto begin = std::chrono::steady_clock::now();
    EXPECT_FALSE(Own().PollInput(kPatience).events.empty());
    EXPECT_LT(std::chrono::steady_clock::now() - begin, kPatience);
}

TEST_F(Windows, ClicksThatOutrunTheWindowManagerArriveOnce) {
    Start();
    PointAt(50, 75);
    display->WithManagerStalled([&] { Act("click 1 click 3 click 1"); });
    // The pointer moves again only once the manager has let every click through.
    Act("mousemove --window {} 100 100");
    std::string seen;
    EXPECT_TRUE(PollUntil([&](const InputState& input) {
        for (const InputEvent& event : input.events)
            if (event.kind == InputEvent::Kind::MouseButton)
                seen += (event.button == MouseButton::Left ? "lL" : "rR")[event.down];
        return input.mouse.position == Vector2(20, 10);
    }));
    EXPECT_EQ(seen, "LlRrLl");
}

TEST_F(Windows, TheClickThatGivesTheFocusIsKept) {
    Start();
    options_.window = WindowOptions{"small, in the middle", 20, 20};
    const GraphicsDevice other(options_);
    ASSERT_TRUE(PollUntil([&](const InputState&) { return other.GetWindow()->HasFocus(); }));
    Act("mousemove --window {} 10 10 click 1");
    VirtualDisplay::Settle();
    EXPECT_TRUE(PollUntil([](const InputState& input) { return input.mouse.WasPressed(MouseButton::Left); }));
}

TEST_F(Windows, FingersAndGamePadsArrive) {
    const ScopedVariable background("SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS", "1");
    Start();
    Own().PollInput();
    SDL_Event finger{.tfinger = {.type = SDL_EVENT_FINGER_DOWN, .fingerID = 3, .x = 0.5F, .y = 0.5F}};
    finger.tfinger.windowID = TESSERA_SDL(GetWindowID)(dynamic_cast<platform::Window&>(Own()).SdlWindow());
    TESSERA_SDL(PushEvent)(&finger);
    EXPECT_EQ(Own().PollInput().touches.at(0).position, Vector2(20, 10));

    const SDL_VirtualJoystickDesc desc{
        .version = sizeof desc, .type = SDL_JOYSTICK_TYPE_GAMEPAD, .naxes = 6, .nbuttons = 15};
    const SDL_JoystickID id = TESSERA_SDL(AttachVirtualJoystick)(&desc);
    const auto pad = [](const InputState& input) { return input.gamePads[0]; };
    ASSERT_TRUE(PollUntil([&](const InputState& input) { return pad(input).connected; }));
    SDL_Joystick* joystick = TESSERA_SDL(GetJoystickFromID)(id);
    TESSERA_SDL(SetJoystickVirtualButton)(joystick, SDL_GAMEPAD_BUTTON_SOUTH, true);
    TESSERA_SDL(SetJoystickVirtualAxis)(joystick, SDL_GAMEPAD_AXIS_LEFTY, SDL_JOYSTICK_AXIS_MIN);
    EXPECT_TRUE(PollUntil(
        [&](const InputState& input) { return pad(input).IsDown(Buttons::A) && pad(input).leftStick.y == 1; }));
    TESSERA_SDL(DetachVirtualJoystick)(id);
    EXPECT_TRUE(
        PollUntil([&](const InputState& input) { return !pad(input).connected && !pad(input).IsDown(Buttons::A); }));
}

TEST_F(Windows, FullScreenAndMinimisingComeAndGo) {
    Start();
    // A reset reports what the desktop has done by then, so one that is very slow has to be asked again.
    const auto switchTo = [&](bool fullScreen) {
        return Eventually([&] {
            PresentationParameters parameters = device_->GetPresentationParameters();
            parameters.fullScreen = fullScreen;
            device_->Reset(parameters);
            return device_->GetPresentationParameters().fullScreen == fullScreen;
        });
    };
    EXPECT_TRUE(switchTo(true));
    EXPECT_TRUE(Shows(320 * 160, 3 * 320 * 160, 640 * 160));
    EXPECT_TRUE(switchTo(false));
    EXPECT_TRUE(PollUntil([&](const InputState&) { return Own().GetSize() == Size{200, 200}; }));

    DrawWhileMinimised();
    EXPECT_TRUE(Shows(5000, 15000, 20000)) << "an unchanged picture is sent again once it has been lost";
}

TEST_F(Windows, TheAutomaticChoiceEndsInOneWindow) {
    options_.renderers = {};
    Start();
    EXPECT_THAT(id_, testing::Not(HasSubstr("\n")));
    EXPECT_NE(device_->GetDriver().kind, DriverKind::CpuEmulator);
    EXPECT_TRUE(Shows(5000, 15000, 20000));
}

TEST_F(Windows, ABorrowedWindowFeedsInputAndOutlivesTheDevice) {
    const ScopedVariable keepsEveryClick("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1");
    ASSERT_TRUE(TESSERA_SDL(InitSubSystem)(SDL_INIT_VIDEO));
    SDL_Window* window = TESSERA_SDL(CreateWindow)(kTitle, 200, 200, 0);
    options_.window = WindowOptions{.sdlWindow = window};
    Start();
    EXPECT_TRUE(Shows(5000, 15000, 20000));

    Act("mousemove --window {} 50 75 click 1");
    EXPECT_TRUE(Eventually([] {
        SDL_Event event;
        while (TESSERA_SDL(PollEvent)(&event))
            if (event.type == SDL_EVENT_MOUSE_BUTTON_UP) return true;
        return false;
    })) << "the program still gets its events";
    EXPECT_TRUE(Own().PollInput().mouse.WasPressed(MouseButton::Left));
    EXPECT_EQ(Own().PollInput().mouse.position, Vector2(10, 5));

    device_.reset();
    EXPECT_EQ(VirtualDisplay::FindWindows(kTitle), id_);
    TESSERA_SDL(DestroyWindow)(window);
    TESSERA_SDL(QuitSubSystem)(SDL_INIT_VIDEO);
}

TEST_F(Windows, ANativeWindowIsBorrowedToo) {
    const std::uintptr_t server = Xlib("XOpenDisplay", nullptr);
    const std::uintptr_t window =
        Xlib("XCreateSimpleWindow", server, Xlib("XDefaultRootWindow", server), 0, 0, 200, 200, 0, 0L, 0L);
    Xlib("XStoreName", server, window, kTitle);
    Xlib("XMapWindow", server, window);
    Xlib("XSync", server, 0);
    ASSERT_TRUE(Eventually([] { return !VirtualDisplay::FindWindows(kTitle).empty(); }));

    options_.window = WindowOptions{.nativeHandle = window};
    Start();
    EXPECT_TRUE(Shows(5000, 15000, 20000));
    EXPECT_EQ(PointAt(50, 75).position, Vector2(10, 5));
    device_.reset();
    EXPECT_EQ(VirtualDisplay::FindWindows(kTitle), id_);
    Xlib("XCloseDisplay", server);
}

TEST_F(Windows, AskingAboutAWindowThatHasVanishedDoesNotEndTheProgram) {
    static int passedOn = 0;
    const auto count = +[](void* /*server*/, void* /*error*/) { return ++passedOn; };
    const std::uintptr_t before = Xlib("XSetErrorHandler", count);
    const auto askAboutVanished = [](std::uintptr_t server) {
        const std::uintptr_t root = Xlib("XDefaultRootWindow", server);
        std::uintptr_t window = Xlib("XCreateSimpleWindow", server, root, 0, 0, 8, 8, 0, 0L, 0L);
        Xlib("XDestroyWindow", server, window);
        int x = 0, y = 0;
        Xlib("XTranslateCoordinates", server, window, root, 0, 0, &x, &y, &window);
    };
    passedOn = 0;
    Start();
    int windows = 0;
    const platform::SdlMemory<SDL_Window*> list(TESSERA_SDL(GetWindows)(&windows));
    ASSERT_EQ(windows, 1);
    askAboutVanished(reinterpret_cast<std::uintptr_t>(TESSERA_SDL(GetPointerProperty)(
        TESSERA_SDL(GetWindowProperties)(*list), SDL_PROP_WINDOW_X11_DISPLAY_POINTER, nullptr)));
    EXPECT_EQ(passedOn, 0);

    const std::uintptr_t programs = Xlib("XOpenDisplay", nullptr);
    askAboutVanished(programs);
    EXPECT_EQ(passedOn, 1) << "the program's own connection keeps its errors";
    Xlib("XCloseDisplay", programs);
    device_.reset();
    EXPECT_EQ(Xlib("XSetErrorHandler", before), reinterpret_cast<std::uintptr_t>(count));
}

TEST_F(Windows, AnAdapterThatWasListedEarlierStillWorks) {
    const std::vector<Adapter> adapters = Adapter::All();
    ASSERT_EQ(adapters.size(), 1);
    EXPECT_TRUE(adapters[0].isDefault);
    EXPECT_EQ(adapters[0].currentMode.width, VirtualDisplay::kWidth);
    EXPECT_THAT(adapters[0].modes, testing::Contains(adapters[0].currentMode));
    EXPECT_EQ(adapters[0].QueryBackBufferFormat({SurfaceFormat::Vector4}, options_).format, SurfaceFormat::Color);

    options_.adapter = adapters[0].id;
    Start();
    EXPECT_EQ(device_->GetAdapter().id, adapters[0].id);
    device_->Reset(device_->GetPresentationParameters(), adapters[0]);
    EXPECT_THAT([&] { device_->Reset(device_->GetPresentationParameters(), {.id = adapters[0].id + 1}); },
                Refuses<ArgumentError>("not connected"));
    EXPECT_TRUE(Shows(5000, 15000, 20000));
}

TEST_F(Windows, ASixteenBitDisplayGetsItsPicture) {
    const VirtualDisplay shallow(16);
    Start();
    EXPECT_TRUE(Eventually([&] {
        Draw();
        const auto isGreen = [](Color pixel) { return pixel.r < 16 && pixel.g >= 240 && pixel.b < 16; };
        return std::ranges::count_if(shallow.Screenshot(id_).Pixels(), isGreen) == 5000;
    }));
    device_.reset();
}

TEST_F(Windows, WithNoDisplayTheErrorSaysSo) {
    const ScopedVariable none("DISPLAY", {});
    EXPECT_THAT([&] { device_.emplace(options_); }, Refuses<StartupError>("there is no display"));
    EXPECT_EQ(Adapter::Default().id, 0);
}

}  // namespace
}  // namespace tessera::test
