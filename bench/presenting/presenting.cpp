// Times start-up, and the software renderer's way to a 1920x1080 window against SDL's blitters. No window system takes
// part in the second: both write to memory.
#include <fmt/format.h>

#include <chrono>
#include <random>

#include "platform/null_window.hpp"
#include "platform/pixel_presenter.hpp"
#include "platform/sdl.hpp"
#include "tessera/tessera.hpp"

namespace tessera {
namespace {

constexpr Size kScreen{1920, 1080};

template <class Work>
double LeastMilliseconds(int runs, Work work) {
    std::chrono::duration<double, std::milli> least = std::chrono::hours(1);
    for (int run = 0; run < runs; ++run) {
        const auto begin = std::chrono::steady_clock::now();
        work();
        least = std::min<decltype(least)>(least, std::chrono::steady_clock::now() - begin);
    }
    return least.count();
}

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
    fmt::print("{:<28} {:6.2f} ms, SDL {:6.2f} ms: {:.1f}x\n", name, ours, theirs, theirs / ours);
}

}  // namespace
}  // namespace tessera

int main() {
    using namespace tessera;
    Compare("1920x1080, all new", kScreen, false, true);
    Compare("1920x1080, unchanged", kScreen, false, false);
    Compare("640x360 sharp, all new", {640, 360}, false, true);
    Compare("1280x720 smooth, all new", {1280, 720}, true, true);

    fmt::print("off screen, start and stop   {:6.3f} ms\n", LeastMilliseconds(50, [] { const GraphicsDevice device; }));
    if (Adapter::Default().id == 0) return 0;
    const auto firstFrame = [] {
        GraphicsDevice device({.window = WindowOptions{}});
        device.Clear(Color::CornflowerBlue);
        device.Present();
    };
    fmt::print("window, first start and stop {:6.1f} ms\n", LeastMilliseconds(1, firstFrame));
    fmt::print("window, later ones           {:6.1f} ms\n", LeastMilliseconds(5, firstFrame));
}
