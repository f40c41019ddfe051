#include "tessera/imgui/backend.hpp"

#include <limits>
#include <random>

#include "support/conformance.hpp"
#include "support/scoped_variable.hpp"

namespace tessera::test {
namespace {

constexpr ImU32 kRed = IM_COL32(255, 0, 0, 255), kGreen = IM_COL32(0, 255, 0, 255);
constexpr Feature kNeeded = Feature::ThreeDimensionalPipeline;
using Kind = InputEvent::Kind;

class Gui {
public:
    explicit Gui(GraphicsDevice& device) : backend(device), device_(device) { ImGui::GetIO().IniFilename = nullptr; }

    /// `build` gets the background's draw list.
    template <class Build>
    Image Frame(Build build, std::vector<InputEvent> events = {}, float scale = 1) {
        backend.NewFrame({.events = std::move(events)}, 1.0f / 60, scale);
        build(*ImGui::GetBackgroundDrawList());
        device_.Clear(Color::Black);
        backend.Render();
        return device_.ReadBackBuffer();
    }

    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context{ImGui::CreateContext(), ImGui::DestroyContext};
    imgui::Backend backend;

private:
    GraphicsDevice& device_;
};

/// Starts each triangle at another corner, which draws the same but hides the quads.
void DisguiseQuads(ImDrawData& data) {
    for (ImDrawList* list : data.CmdLists)
        for (ImDrawIdx* index = list->IdxBuffer.begin(); index != list->IdxBuffer.end(); index += 3)
            std::rotate(index, index + 1, index + 3);
}

CONFORMANCE(ImGui, SpritesAndReorderingDrawWhatPlainTrianglesDo, kNeeded) {
    Restart({.width = 700, .height = 500});
    Gui gui(device);
    const auto build = [](ImDrawList& list) {
        std::mt19937 random(1);
        for (int i = 0; i < 200; ++i) {
            const ImVec2 at(float(random() % 120), float(random() % 400));
            if (random() % 2) list.AddCircleFilled(at, float(random() % 9), random());
            else list.AddRectFilled(at, {at.x + float(random() % 20), at.y + float(random() % 20)}, random());
        }
        ImGui::ShowDemoWindow();
        ImGui::SetWindowPos("Dear ImGui Demo", {140, 10});
    };
    gui.Frame(build);
    const std::uint64_t before = device.GetStatistics().sprites;
    const Image withSprites = gui.Frame(build);
    const std::uint64_t after = device.GetStatistics().sprites;
    EXPECT_GT(after - before, 200U);

    DisguiseQuads(*ImGui::GetDrawData());
    device.Clear(Color::Black);
    gui.backend.Draw(*ImGui::GetDrawData());
    EXPECT_EQ(device.GetStatistics().sprites, after);
    EXPECT_TRUE(IsSame(withSprites, Picture(), 2));
}

CONFORMANCE(ImGui, DrawsUserImagesAndRefusesUnknownOnes, kNeeded) {
    Gui gui(device);
    const ImTextureID id = gui.backend.AddTexture(Texel(device, Color::Blue));
    const auto build = [&](ImDrawList& list) { list.AddImage(id, {1, 2}, {4, 6}); };
    EXPECT_TRUE(Covers(gui.Frame(build, {}, 2), {2, 4, 6, 8}, Color::Blue));
    gui.backend.RemoveTexture(id);
    EXPECT_THAT([&] { gui.Frame(build); }, Throws<ArgumentError>("AddTexture"));
    EXPECT_EQ(device.GetRasterizerState(), RasterizerState::CullCounterClockwise);
}

CONFORMANCE(ImGui, ListsLongerThanSixteenBitIndicesUseVertexOffsets, kNeeded) {
    Gui gui(device);
    const Image picture = gui.Frame([](ImDrawList& list) {
        for (int i = 0; i < 17'000; ++i) list.AddRectFilled({0, 0}, {1, 1}, kRed);
        list.AddRectFilled({4, 4}, {6, 6}, kGreen);
        EXPECT_GT(list.CmdBuffer.back().VtxOffset, 0U);
    });
    EXPECT_TRUE(Covers(picture, {4, 4, 2, 2}, Color::Lime));
}

CONFORMANCE(ImGui, OddClipRectanglesAreCutToTheViewport, kNeeded) {
    constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
    Gui gui(device);
    device.SetViewport({2, 2, 12, 12});
    const Image picture = gui.Frame([](ImDrawList& list) {
        for (const ImVec4& clip : {ImVec4{9, 9, 3, 3}, {50, 0, 90, 9}, {kNan, 0, kNan, 9}, {-1e30f, 8, 3, 1e30f}}) {
            list.AddDrawCmd();
            list.AddRectFilled({-9, -9}, {99, 99}, kGreen);
            list.CmdBuffer.back().ClipRect = clip;
        }
    });
    EXPECT_TRUE(Covers(picture, {2, 10, 3, 4}, Color::Lime));
}

CONFORMANCE(ImGui, GlyphsThatArriveLaterReachTheAtlas, kNeeded) {
    Restart({.width = 64, .height = 64});
    const auto letter = [](float size) {
        return [=](ImDrawList& list) { list.AddText(ImGui::GetFont(), size, {2, 2}, kGreen, "W"); };
    };
    const Image fresh = Gui(device).Frame(letter(39));
    EXPECT_LT(Count(fresh, Color::Black), 64 * 64 - 100);
    Gui gui(device);
    // Enough new sizes to outgrow the first atlas.
    for (int size = 60; size < 300; size += 20) gui.Frame(letter(float(size)));
    EXPECT_TRUE(IsSame(gui.Frame(letter(39)), fresh, 1));
}

CONFORMANCE(ImGui, ClicksKeysAndTextReachWidgets, kNeeded) {
    Restart({.width = 200, .height = 100});
    Gui gui(device);
    std::array<char, 32> text{"old"};
    const auto run = [&](const std::vector<InputEvent>& events) {
        // ImGui spreads events over frames.
        for (int frame = 0; frame < 6; ++frame) {
            const auto build = [&](ImDrawList&) {
                ImGui::SetNextWindowPos({0, 0});
                ImGui::SetNextWindowSize({100, 50});
                ImGui::Begin("Form", nullptr, ImGuiWindowFlags_NoDecoration);
                ImGui::InputText("##name", text.data(), text.size());
                ImGui::End();
            };
            gui.Frame(build, frame == 0 ? events : std::vector<InputEvent>{}, 2);
        }
    };
    const auto key = [](Keys which, bool down) { return InputEvent{Kind::Key, down, which, which}; };
    run({});
    run({{.kind = Kind::MouseButton, .down = true, .pointer = {{60, 34}}},
         {.kind = Kind::MouseButton, .pointer = {{60, 34}}}});
    run({key(Keys::RightControl, true), key(Keys::A, true), key(Keys::A, false), key(Keys::RightControl, false)});
    run({{.kind = Kind::Text, .text = "caf\xC3\xA9!"}});
    run({key(Keys::Back, true), key(Keys::Back, false)});
    EXPECT_STREQ(text.data(), "caf\xC3\xA9");
}

CONFORMANCE(ImGui, TheWheelScrollsBothWays, kNeeded) {
    Restart({.width = 200, .height = 200});
    Gui gui(device);
    ImVec2 scroll;
    const auto run = [&](const std::vector<InputEvent>& events) {
        for (int frame = 0; frame < 4; ++frame) {
            const auto build = [&](ImDrawList&) {
                ImGui::SetNextWindowPos({0, 0});
                ImGui::SetNextWindowSize({200, 200});
                ImGui::Begin("Large", nullptr, ImGuiWindowFlags_HorizontalScrollbar);
                ImGui::Dummy({900, 900});
                scroll = {ImGui::GetScrollX(), ImGui::GetScrollY()};
                ImGui::End();
            };
            gui.Frame(build, frame == 0 ? events : std::vector<InputEvent>{});
        }
    };
    run({{.kind = Kind::MouseMove, .pointer = {{90, 90}}}});
    run({{.kind = Kind::MouseWheel, .wheel = {0, -1}}});
    EXPECT_TRUE(scroll.x == 0 && scroll.y > 0);
    run({{.kind = Kind::MouseWheel, .wheel = {1, 0}}});
    EXPECT_GT(scroll.x, 0);
}

CONFORMANCE(ImGui, TheFirstFingerIsThePointerUntilItLifts, kNeeded) {
    Gui gui(device);
    const auto touch = [&](std::uint64_t finger, bool down, float x) {
        gui.Frame([](ImDrawList&) {}, {{.kind = Kind::Touch, .down = down, .pointer = {{x, 1}}, .touchId = finger}});
        // ImGui lets a finger hover for a frame before it presses.
        gui.Frame([](ImDrawList&) {});
        return std::pair(ImGui::IsMouseDown(ImGuiMouseButton_Left), ImGui::GetMousePos().x);
    };
    EXPECT_EQ(touch(7, true, 2), std::pair(true, 2.0f));
    EXPECT_EQ(ImGui::GetIO().MouseSource, ImGuiMouseSource_TouchScreen);
    EXPECT_EQ(touch(8, true, 9), std::pair(true, 2.0f));
    EXPECT_EQ(touch(7, true, 4), std::pair(true, 4.0f));
    EXPECT_EQ(touch(7, false, 4), std::pair(false, 4.0f));
    EXPECT_EQ(touch(9, true, 6), std::pair(true, 6.0f));
}

CONFORMANCE(ImGui, CallbacksRunInOrderAndTheirStatesDoNotLeak, kNeeded) {
    Gui gui(device);
    const Image picture = gui.Frame([&](ImDrawList& list) {
        list.AddRectFilled({0, 0}, {16, 16}, kRed);
        list.AddCallback(
            [](const ImDrawList*, const ImDrawCmd* command) {
                GraphicsDevice& own = *static_cast<GraphicsDevice*>(command->UserCallbackData);
                own.Clear(Color::Black);
                own.SetBlendState({.writeChannels = {}});
                own.SetScissorRect({});
                own.SetViewport({0, 0, 1, 1});
            },
            &device);
        list.AddRectFilled({4, 4}, {6, 6}, kGreen);
    });
    EXPECT_TRUE(Covers(picture, {4, 4, 2, 2}, Color::Lime));
}

#if IMGUI_VERSION_NUM >= 19280
CONFORMANCE(ImGui, TheStandardCallbacksChooseTheFilter, kNeeded) {
    Gui gui(device);
    const ImTextureID id = gui.backend.AddTexture(Texture2D::FromImage(device, Image(2, 1, {Color::Red, Color::Blue})));
    const Image picture = gui.Frame([&](ImDrawList& list) {
        list.AddCallback(ImGui::GetPlatformIO().DrawCallback_SetSamplerNearest, nullptr);
        list.AddImage(id, {0, 0}, {16, 1});
        list.AddCallback(ImGui::GetPlatformIO().DrawCallback_ResetRenderState, nullptr);
        list.AddImage(id, {0, 1}, {16, 2});
    });
    EXPECT_EQ(picture.At(7, 0), Color::Red);
    EXPECT_GT(picture.At(7, 1).b, 90);
}
#endif

class ImGuiInAWindow : public testing::Test {
protected:
    void SetUp() override {
        try {
            device.emplace(DeviceOptions{.renderers = {"software"},
                                         .window = WindowOptions{},
                                         .mode = PresentationMode::MatchWindow,
                                         .useEnvironment = false});
        } catch (const StartupError& error) {
            GTEST_SKIP() << error.what();
        }
    }

    ScopedVariable driver{"SDL_VIDEO_DRIVER", "offscreen"};
    std::optional<GraphicsDevice> device;
};

TEST_F(ImGuiInAWindow, NextFrameFollowsTheWindowsSize) {
    Gui gui(*device);
    device->GetWindow()->SetSize({300, 200});
    ASSERT_TRUE(gui.backend.NextFrame(true));
    EXPECT_EQ(ImGui::GetIO().DisplaySize.x, 300);
    gui.backend.Render();
}

TEST_F(ImGuiInAWindow, TheClipboardIsTheWindowSystems) {
    const Gui gui(*device);
    ImGui::SetClipboardText("copied é");
    EXPECT_EQ(device->GetWindow()->GetClipboardText(), "copied é");
    device->GetWindow()->SetClipboardText("pasted");
    EXPECT_STREQ(ImGui::GetClipboardText(), "pasted");
}

CONFORMANCE(ImGui, AsksToSleepOnlyOnceInputHasStopped, kNeeded) {
    using namespace std::chrono_literals;
    Gui gui(device);
    for (int frame = 0; frame < 60; ++frame) gui.Frame([](ImDrawList&) {});
    EXPECT_GE(gui.backend.IdleWait(), 1s);
    gui.Frame([](ImDrawList&) {}, {{.kind = Kind::MouseMove}});
    EXPECT_LT(gui.backend.IdleWait(), 20ms);
}

TEST(ImGuiKeys, RunsOfKeysEndWhereTheyShould) {
    EXPECT_EQ(imgui::KeyOf(Keys::Z), ImGuiKey_Z);
    EXPECT_EQ(imgui::KeyOf(Keys::D9), ImGuiKey_9);
    EXPECT_EQ(imgui::KeyOf(Keys::F12), ImGuiKey_F12);
    EXPECT_EQ(imgui::KeyOf(Keys::NumPad9), ImGuiKey_Keypad9);
    EXPECT_EQ(imgui::KeyOf(Keys::NumPadEnter), ImGuiKey_KeypadEnter);
    EXPECT_EQ(imgui::KeyOf(Keys::RightWindows), ImGuiKey_RightSuper);
}

}  // namespace
}  // namespace tessera::test
