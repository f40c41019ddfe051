// Times the software renderer's way to a 1920x1080 window: into memory beside SDL's blitters and, if there is a
// display, into a real window beside llvmpipe.
#include <fmt/format.h>

#include <random>

#include "platform/null_window.hpp"
#include "platform/pixel_presenter.hpp"
#include "platform/sdl.hpp"
#include "row.hpp"
#include "tessera/tessera.hpp"

namespace tessera {
namespace {

using bench::LeastMilliseconds;

constexpr Size kScreen{1920, 1080};

struct Surface {
    Surface(Size size, SurfaceFormat format) : memory(std::size_t(size.width) * size.height) {
        std::ranges::generate(memory, std::ref(Random()));
        buffer = {reinterpret_cast<std::byte*>(memory.data()), size.width, size.height, size.width * 4, format};
        const auto sdlFormat = format == SurfaceFormat::Color ? SDL_PIXELFORMAT_RGBX32 : SDL_PIXELFORMAT_BGRX32;
        sdl = TESSERA_SDL(CreateSurfaceFrom)(size.width, size.height, sdlFormat, memory.data(), size.width * 4);
    }
    Surface(const Surface&) = delete;
    ~Surface() { TESSERA_SDL(DestroySurface)(sdl); }

    static std::minstd_rand& Random() {
        static std::minstd_rand random;
        return random;
    }

    std::vector<std::uint32_t> memory;
    PixelBuffer buffer;
    SDL_Surface* sdl;
};

struct MemoryWindow final : platform::NullWindow {
    MemoryWindow() : NullWindow({}) {}
    Pixels MapPixels() override { return {surface.buffer}; }
    void ShowPixels(std::span<const Rect> /*changed*/) override {}

    Surface surface{kScreen, SurfaceFormat::ColorBgra};
};

void Compare(const char* name, Size size, bool smooth, bool changes) {
    constexpr int kRuns = 20;
    const std::array<Surface, 2> pictures{{{size, SurfaceFormat::Color}, {size, SurfaceFormat::Color}}};
    int turn = 0;
    const auto next = [&]() -> const Surface& { return pictures[turn ^= int(changes)]; };
    MemoryWindow window;
    platform::PixelPresenter presenter(window);
    const double ours = LeastMilliseconds(
        kRuns, [&] { presenter.Present(next().buffer, {{}, {0, 0, kScreen.width, kScreen.height}, smooth}); });
    const double theirs = LeastMilliseconds(kRuns, [&] {
        const auto filter = smooth ? SDL_SCALEMODE_LINEAR : SDL_SCALEMODE_NEAREST;
        platform::CheckSdl(TESSERA_SDL(BlitSurfaceScaled)(next().sdl, nullptr, window.surface.sdl, nullptr, filter),
                           "the blit");
    });
    bench::PrintRow(fmt::format("{}, beside SDL", name), ours, theirs, 1);
}

void CompareInWindow(Size size) {
    const auto time = [&](const char* renderer) {
        GraphicsDevice device({.width = size.width,
                               .height = size.height,
                               .renderers = {renderer},
                               .window = WindowOptions{},
                               .swapInterval = 0});
        std::uint8_t shade = 0;
        return LeastMilliseconds(20, [&] {
            device.Clear(Color{++shade, 0, 0});
            device.Present();
        });
    };
    bench::PrintRow(fmt::format("a {}x{} window, beside llvmpipe", size.width, size.height), time("software"),
                    time("opengl"), 1);
}

}  // namespace
}  // namespace tessera

int main() try {
    using namespace tessera;
    Compare("1920x1080, all new", kScreen, false, true);
    Compare("1920x1080, unchanged", kScreen, false, false);
    Compare("640x360 sharp, all new", {640, 360}, false, true);
    Compare("1280x720 smooth, all new", {1280, 720}, true, true);
    if (Adapter::Default().id == 0) return 0;
    CompareInWindow({640, 360});
    CompareInWindow(kScreen);
} catch (const std::exception& error) {
    fmt::print(stderr, "presenting: {}\n", error.what());
    return 2;
}
