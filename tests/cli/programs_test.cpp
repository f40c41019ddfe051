// Runs the examples and `tessera view`, and looks at what they draw.
#include <gmock/gmock.h>

#include <future>
#include <set>

#include "support/test_data.hpp"
#include "support/virtual_display.hpp"
#include "tessera/testing.hpp"

namespace tessera::test {
namespace {

using testing::HasSubstr;

std::size_t CountColors(const Image& image) {
    std::set<std::uint32_t> colors;
    for (std::size_t i = 0; i < image.Pixels().size(); i += 7)
        colors.insert(std::bit_cast<std::uint32_t>(image.Pixels()[i]));
    return colors.size();
}

class Programs : public testing::Test {
protected:
    /// In the scratch folder. What it prints ends with "ok" if it succeeds.
    static std::string Run(std::string_view command) {
        return RunCommand(fmt::format(R"(cd "$WORK" && timeout 900 {} 2>&1 && echo ok)", command));
    }
    Image Picture(std::string_view command, std::string_view file = "out.png") const {
        EXPECT_THAT(Run(command), testing::EndsWith("ok"));
        return Image::FromFile(folder_ / file);
    }

    ScratchFolder folder_;
    ScopedVariable work_{"WORK", folder_.Path()}, build_{"BUILD", BINARY_FOLDER}, source_{"SOURCE", SOURCE_FOLDER};
};

TEST_F(Programs, HelloDrawsInEachLanguage) {
    Image(8, 8, Color::Yellow).Save(folder_ / "in.png");
    const Image cpp = Picture(R"("$BUILD/bin/hello" in.png out.png)");
    EXPECT_EQ(cpp.At(20, 20), Color::Yellow);
    EXPECT_GT(cpp.At(320, 45).r, 240);
    EXPECT_GT(Picture(R"("$BUILD/bin/hello_c" out.png)").At(160, 23).r, 240);
    const Image python = Picture(R"(python3 "$SOURCE/examples/hello.py" "$BUILD/lib/libtessera.so" out.png)");
    EXPECT_EQ(python.At(319, 179), Color::CornflowerBlue);
    EXPECT_GT(std::ranges::count(python.Pixels(), Color::White), 50);
}

TEST_F(Programs, TheTileMapHasNoSeams) {
    TESSERA_NEEDS_TEST_DATA();
    const ScopedVariable map("MAP", std::filesystem::absolute(TestDataFolder()) /
                                        "files/tiled/kenney-platformer/tiled_maps/test_map_7.json");
    const Image image = Picture(R"("$BUILD/bin/tilemap" "$MAP" out.png)");
    // The bottom is all earth, which is darker in blue than the sky or any neighbour in the atlas.
    for (int x = 0; x < image.Width(); ++x) {
        const Color earth = image.At(x, image.Height() - 20);
        ASSERT_TRUE(earth.r > 180 && earth.b < 115) << x;
    }
}

TEST_F(Programs, WithNoDisplayTheDemoWritesAPicture) {
    const ScopedVariable x11("DISPLAY", {}), wayland("WAYLAND_DISPLAY", {}), driver("SDL_VIDEO_DRIVER", "x11");
    EXPECT_THAT(Run(R"("$BUILD/bin/demo")"), testing::AllOf(HasSubstr("demo.png"), HasSubstr(" ms")));
    EXPECT_GT(CountColors(Image::FromFile(folder_ / "demo.png")), 5000U);
}

class Windowed : public Programs {
protected:
    void SetUp() override {
        if (!HAS_WINDOWS || !VirtualDisplay::IsAvailable())
            GTEST_SKIP() << "needs SDL3, Xvfb, openbox, xdotool and ImageMagick";
        display_.emplace();
    }

    /// Runs the program until it shows something, then `use`, and closes it with Escape.
    void Show(const std::string& command, const std::string& title, const std::function<void()>& use) {
        auto output = std::async(std::launch::async, Run, command);
        ASSERT_TRUE(Eventually(
            [&] { return !(window_ = VirtualDisplay::FindWindows(title)).empty() && CountColors(Shot()) > 20; }));
        // SDL drops the wheel of a window that lacks the focus.
        RunCommand("xdotool windowfocus --sync " + window_);
        VirtualDisplay::Settle();
        use();
        RunCommand("xdotool key Escape");
        EXPECT_EQ(output.get(), "ok");
    }
    Image Shot() const { return display_->Screenshot(window_); }

    std::optional<VirtualDisplay> display_;
    std::string window_;
};

TEST_F(Windowed, TheDemoMoves) {
    Show(R"("$BUILD/bin/demo")", "Tessera", [&] {
        const Image first = Shot();
        EXPECT_TRUE(Eventually([&] { return CompareImages(first, Shot()).differingPixels > 20000; }));
    });
}

TEST_F(Windowed, ViewZoomsWithTheWheelAndOrbitsByDragging) {
    const auto area = [&] {
        const Image shot = Shot();
        return std::ranges::count_if(shot.Pixels(), [](Color c) { return c.r > c.b + 60; });
    };
    Show(R"("$BUILD/bin/tessera" view "$SOURCE/tests/cli/triangle.gltf" --size 320x240 --orbit 0,0)", "triangle.gltf",
         [&] {
             const auto before = area();
             EXPECT_GT(before, 2000);
             RunCommand("xdotool mousemove --window " + window_ + " 50 120 click --repeat 5 --delay 20 5");
             EXPECT_TRUE(Eventually([&] { return area() < before / 2; }));
             // Until the triangle is nearly edge on.
             RunCommand("xdotool mousedown 1 mousemove --window " + window_ + " 275 120");
             EXPECT_TRUE(Eventually([&] { return area() < before / 12; }));
             RunCommand("xdotool mouseup 1");
         });
}

}  // namespace
}  // namespace tessera::test
