// Our DirectDraw in a real window, driven and photographed from outside.
#include "directdraw/rig.hpp"
#include "support/virtual_display.hpp"

namespace directdraw_test {
namespace {

using namespace tessera;
using test::VirtualDisplay;

class InAWindow : public DirectDrawTest {
protected:
    void SetUp() override {
        DirectDrawTest::SetUp();
        if (!VirtualDisplay::IsAvailable()) GTEST_SKIP() << "needs Xvfb, openbox, xdotool and ImageMagick";
        display_.emplace();
        DDrawCloseWindow(window_);
        window_ = DDrawOpenWindow("old game", 400, 200, DDRAWWINDOW_NEVERFULLSCREEN);
        ASSERT_TRUE(window_) << DDrawGetError();
        ASSERT_TRUE(test::Eventually([&] { return !(id_ = VirtualDisplay::FindWindows("old game")).empty(); }));
        // SDL moves the window once it has learnt the width of its frame.
        VirtualDisplay::Settle();
        for (DDRAWEVENT event; DDrawPollEvent(window_, &event);) continue;
        VirtualDisplay::Settle();
    }

    bool Shows(Color color, std::ptrdiff_t count) const {
        return test::Eventually([&] {
            for (DDRAWEVENT event; DDrawPollEvent(window_, &event);) continue;
            const Image shot = display_->Screenshot(id_);
            return std::ranges::count(shot.Pixels(), color) == count;
        });
    }

    std::array<int, 3> Click(int x, int y) const {
        test::RunCommand(fmt::format("xdotool mousemove --window {} {} {} click 3", id_, x, y));
        DDRAWEVENT event{};
        EXPECT_TRUE(test::Eventually(
            [&] { return DDrawPollEvent(window_, &event) && event.type == DDRAWEVENT_MOUSEBUTTON && event.down; }));
        return {event.position.x, event.position.y, event.inside};
    }

    std::optional<VirtualDisplay> display_;
    std::string id_;
};

TEST_F(InAWindow, AModeChangesThePictureAndThePointerTogether) {
    TakeScreen(100, 100, 8);
    Surface primary = Make(Primary(0));
    const auto palette = MakePalette();
    ASSERT_OK(primary->SetPalette(palette.get()));
    RECT corner{0, 0, 10, 10};
    ASSERT_OK(Fill(primary, 5, &corner));
    EXPECT_TRUE(Shows({5, 250, 7}, 400));
    PALETTEENTRY blue{0, 0, 255, 0};
    ASSERT_OK(palette->SetEntries(0, 5, 1, &blue));
    EXPECT_TRUE(Shows(Color::Blue, 400));
    EXPECT_EQ(Click(150, 40), (std::array{25, 20, 1}));
    EXPECT_EQ(Click(50, 40), (std::array{-25, 20, 0}));

    primary.reset();
    TakeScreen(100, 50, 16);
    EXPECT_EQ(Click(152, 40), (std::array{38, 10, 1}));
    primary = Make(Primary(0));
    ASSERT_OK(Fill(primary, 0xF800, &corner));
    EXPECT_TRUE(Shows(Color::Red, 1600));
}

TEST_F(InAWindow, ThePrimaryIsLostToAResizeAndRestored) {
    ASSERT_OK(draw_->SetCooperativeLevel(window_, DDSCL_NORMAL));
    const Surface primary = Make(Primary(0));
    ASSERT_OK(Fill(primary, 0xFF0000));
    EXPECT_TRUE(Shows(Color::Red, 80'000));
    test::RunCommand(fmt::format("xdotool windowsize {} 100 50", id_));
    EXPECT_TRUE(Shows(Color::Black, 5000));
    EXPECT_RESULT(Fill(primary, 0xFF), DDERR_SURFACELOST);
    ASSERT_OK(primary->Restore());
    ASSERT_OK(Fill(primary, 0xFF));
    EXPECT_TRUE(Shows(Color::Blue, 5000));
}

}  // namespace
}  // namespace directdraw_test
