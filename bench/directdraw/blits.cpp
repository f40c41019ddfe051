// Times DirectDraw's blits beside SDL's, on the same pixels. Fails if any is slower.
#include <SDL3/SDL.h>
#include <ddraw.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "row.hpp"

namespace {

constexpr int kWidth = 640, kHeight = 480, kRounds = 40;
/// Long copies and fills are bound by memory in both libraries, and differ only by noise.
constexpr double kLeastRatio = 0.95;

enum class Kind { Fill, Copy, Keyed };

struct Workload {
    const char* name;
    Kind kind;
    int fromWidth, fromHeight, toWidth, toHeight, count;
};

constexpr Workload kWorkloads[] = {
    {"fill screen", Kind::Fill, 1, 1, kWidth, kHeight, 4},
    {"fill 30x30", Kind::Fill, 1, 1, 30, 30, 500},
    {"copy screen", Kind::Copy, kWidth, kHeight, kWidth, kHeight, 4},
    {"copy 32x32", Kind::Copy, 32, 32, 32, 32, 500},
    {"keyed 8x8", Kind::Keyed, 8, 8, 8, 8, 1000},
    {"keyed 60x60", Kind::Keyed, 60, 60, 60, 60, 100},
    {"enlarge", Kind::Copy, 320, 200, kWidth, kHeight, 2},
    {"shrink", Kind::Copy, kWidth, kHeight, 200, 150, 8},
    {"keyed enlarge", Kind::Keyed, 40, 40, 100, 100, 20},
};
constexpr Workload kConversion{"convert", Kind::Copy, kWidth, kHeight, kWidth, kHeight, 1};

/// The same picture in both libraries. Half of it is the key, 0, in runs.
struct Picture {
    Picture(IDirectDraw* draw, int bits) {
        const SDL_PixelFormat format = bits == 8    ? SDL_PIXELFORMAT_INDEX8
                                       : bits == 16 ? SDL_PIXELFORMAT_RGB565
                                                    : SDL_PIXELFORMAT_XRGB8888;
        theirs = SDL_CreateSurface(kWidth, kHeight, format);
        draw->SetDisplayMode(kWidth, kHeight, bits);
        DDSURFACEDESC desc{sizeof desc, DDSD_WIDTH | DDSD_HEIGHT | DDSD_CKSRCBLT, kHeight, kWidth};
        draw->CreateSurface(&desc, &ours, nullptr);
        ours->Lock(nullptr, &desc, 0, nullptr);
        std::mt19937 random(1);
        auto* bytes = static_cast<BYTE*>(desc.lpSurface);
        for (int i = 0; i < kHeight * desc.lPitch; ++i) bytes[i] = i / 52 % 2 ? BYTE(random()) : 0;
        SDL_ConvertPixels(kWidth, kHeight, format, bytes, desc.lPitch, format, theirs->pixels, theirs->pitch);
        ours->Unlock(nullptr);
        if (bits != 8) return;

        PALETTEENTRY entries[256];
        SDL_Palette* colors = SDL_CreateSurfacePalette(theirs);
        for (int i = 0; i < 256; ++i) {
            entries[i] = {BYTE(i), BYTE(i * 3), BYTE(i * 7), 0};
            colors->colors[i] = {BYTE(i), BYTE(i * 3), BYTE(i * 7), 255};
        }
        IDirectDrawPalette* palette = nullptr;
        draw->CreatePalette(DDPCAPS_8BIT | DDPCAPS_ALLOW256, entries, &palette, nullptr);
        ours->SetPalette(palette);
        palette->Release();
    }
    Picture(const Picture&) = delete;
    Picture& operator=(const Picture&) = delete;
    ~Picture() {
        ours->Release();
        SDL_DestroySurface(theirs);
    }

    IDirectDrawSurface* ours = nullptr;
    SDL_Surface* theirs;
};

/// In microseconds a blit; infinite if one fails.
template <class Blit>
double Time(const Workload& work, const Blit& blit) {
    bool drawn = true;
    const double milliseconds = bench::Milliseconds([&] {
        for (int i = 0; i < work.count; ++i)
            drawn &= blit(i * 37 % (kWidth - work.toWidth + 1), i * 53 % (kHeight - work.toHeight + 1));
    });
    return drawn ? 1000 * milliseconds / work.count : HUGE_VAL;
}

bool Compare(IDirectDraw* draw, const Workload& work, int fromBits, int toBits) {
    const Picture source(draw, fromBits), destination(draw, toBits);
    SDL_SetSurfaceColorKey(source.theirs, work.kind == Kind::Keyed, 0);
    const auto ours = [&](int x, int y) {
        RECT from{0, 0, work.fromWidth, work.fromHeight}, to{x, y, x + work.toWidth, y + work.toHeight};
        DDBLTFX effects{sizeof effects};
        effects.dwFillColor = 0x123456;
        const DWORD flags = work.kind == Kind::Fill ? DDBLT_COLORFILL : work.kind == Kind::Keyed ? DDBLT_KEYSRC : 0;
        IDirectDrawSurface* read = work.kind == Kind::Fill ? nullptr : source.ours;
        return SUCCEEDED(destination.ours->Blt(&to, read, &from, flags, &effects));
    };
    const auto theirs = [&](int x, int y) {
        const SDL_Rect from{0, 0, work.fromWidth, work.fromHeight}, to{x, y, work.toWidth, work.toHeight};
        if (work.kind == Kind::Fill) return SDL_FillSurfaceRect(destination.theirs, &to, 0x123456);
        if (from.w == to.w) return SDL_BlitSurface(source.theirs, &from, destination.theirs, &to);
        return SDL_BlitSurfaceScaled(source.theirs, &from, destination.theirs, &to, SDL_SCALEMODE_NEAREST);
    };
    double ourTime = HUGE_VAL, theirTime = HUGE_VAL;
    // SDL gets the better of its two ways to skip keyed pixels.
    for (const bool runLengths : {false, true}) {
        SDL_SetSurfaceRLE(source.theirs, runLengths && work.kind == Kind::Keyed && work.fromWidth == work.toWidth);
        for (int round = 0; round < kRounds / 2; ++round) {
            ourTime = std::min(ourTime, Time(work, ours));
            theirTime = std::min(theirTime, Time(work, theirs));
        }
    }
    const std::string depths = fromBits == toBits ? "" : " to " + std::to_string(toBits);
    return bench::PrintRow(std::string(work.name) + ", " + std::to_string(fromBits) + depths + " bits", ourTime,
                           theirTime, kLeastRatio);
}

}  // namespace

int main() {
    IDirectDraw* draw = nullptr;
    if (FAILED(DirectDrawCreate(nullptr, &draw, nullptr))) return EXIT_FAILURE;
    draw->SetCooperativeLevel(nullptr, DDSCL_NORMAL);
    bool fastEnough = true;
    for (const Workload& work : kWorkloads)
        for (const int bits : {8, 16, 32}) fastEnough &= Compare(draw, work, bits, bits);
    for (const auto& [from, to] : {std::pair{8, 16}, {8, 32}, {16, 32}, {32, 16}})
        fastEnough &= Compare(draw, kConversion, from, to);
    draw->Release();
    return fastEnough ? EXIT_SUCCESS : EXIT_FAILURE;
}
