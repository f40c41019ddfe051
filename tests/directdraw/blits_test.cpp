// Blits, against a model that moves one pixel at a time.
#include <algorithm>
#include <numeric>
#include <optional>
#include <random>

#include "directdraw/rig.hpp"

namespace directdraw_test {
namespace {

#ifdef _WIN32
constexpr bool kOurs = false;
#else
constexpr bool kOurs = true;
#endif

constexpr int kWidth = 150, kHeight = 12;

int Width(const RECT& rect) { return rect.right - rect.left; }
int Height(const RECT& rect) { return rect.bottom - rect.top; }
bool Holds(const RECT& rect, int x, int y) {
    return x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
}

struct Case {
    RECT from{}, to{};
    std::optional<DWORD> fill, sourceKey, destinationKey;
    bool mirrorX = false, mirrorY = false;
    /// Empty for no clipper.
    std::vector<RECT> clips;

    bool IsPlain() const { return Width(from) == Width(to) && Height(from) == Height(to) && !mirrorX && !mirrorY; }

    Pixels Model(const Pixels& source, Pixels destination) const {
        const auto pick = [](int at, int size, int sourceSize, bool mirror) {
            return (mirror ? size - 1 - at : at) * ((sourceSize << 16) / size) >> 16;
        };
        for (int y = 0; y < kHeight; ++y) {
            for (int x = 0; x < kWidth; ++x) {
                const auto holds = [=](const RECT& rect) { return Holds(rect, x, y); };
                if (!holds(to) || (!clips.empty() && std::ranges::none_of(clips, holds))) continue;
                const DWORD over = source[(from.top + pick(y - to.top, Height(to), Height(from), mirrorY)) * kWidth +
                                          from.left + pick(x - to.left, Width(to), Width(from), mirrorX)];
                DWORD& under = destination[y * kWidth + x];
                if (over != sourceKey && under == destinationKey.value_or(under)) under = fill.value_or(over);
            }
        }
        return destination;
    }
};

class RandomBlits : public DirectDrawTest, public testing::WithParamInterface<int> {
protected:
    int Below(int limit) { return int(random_() % limit); }
    bool OneIn(int count) { return Below(count) == 0; }

    /// Few enough values that keys often match.
    DWORD Color() { return (OneIn(2) ? 0x9E3779B9U * Below(3) : random_()) & MaskOf(GetParam()); }
    Pixels Picture() {
        Pixels pixels(kWidth * kHeight);
        std::ranges::generate(pixels, [&] { return Color(); });
        return pixels;
    }
    RECT Place(int width, int height) {
        const int x = Below(kWidth - width + 1), y = Below(kHeight - height + 1);
        return {x, y, x + width, y + height};
    }
    RECT AnyRect() {
        const int width = 1 + Below(OneIn(3) ? 20 : kWidth);
        return Place(width, 1 + Below(kHeight));
    }

    Case AnyCase(bool ontoItself) {
        Case blit{.from = AnyRect()};
        blit.to = OneIn(2) ? AnyRect() : Place(Width(blit.from), Height(blit.from));
        if (OneIn(8)) {
            blit.fill = Color();
        } else {
            if (OneIn(3)) blit.sourceKey = Color();
            if (OneIn(4)) blit.destinationKey = Color();
            blit.mirrorX = OneIn(4);
            blit.mirrorY = OneIn(4);
        }
        if (OneIn(3)) {
            blit.clips = {AnyRect(), AnyRect()};
            const int dx = Below(61) - 30, dy = Below(9) - 4;
            blit.to = {blit.to.left + dx, blit.to.top + dy, blit.to.right + dx, blit.to.bottom + dy};
        }
        // Wine restarts a stretch or a mirror in each clip rectangle, and of overlapping blits orders only plain
        // copies.
        const bool exact = ontoItself ? blit.IsPlain() && !blit.sourceKey && !blit.destinationKey && blit.clips.empty()
                                      : blit.IsPlain() || blit.clips.empty();
        return kOurs || exact || blit.fill ? blit : AnyCase(ontoItself);
    }

    HRESULT Run(Case blit, const Surface& source, const Surface& destination) {
        if (blit.fill) return Fill(destination, *blit.fill, &blit.to);
        auto effects = Sized<DDBLTFX>();
        effects.dwDDFX = (blit.mirrorX ? DDBLTFX_MIRRORLEFTRIGHT : 0) | (blit.mirrorY ? DDBLTFX_MIRRORUPDOWN : 0);
        effects.ddckSrcColorkey = {blit.sourceKey.value_or(0), blit.sourceKey.value_or(0)};
        effects.ddckDestColorkey = {blit.destinationKey.value_or(0), blit.destinationKey.value_or(0)};
        DWORD flags = DDBLT_WAIT | (effects.dwDDFX ? DDBLT_DDFX : 0);
        if (OneIn(2)) {
            flags |= (blit.sourceKey ? DDBLT_KEYSRCOVERRIDE : 0) | (blit.destinationKey ? DDBLT_KEYDESTOVERRIDE : 0);
            return destination->Blt(&blit.to, source.get(), &blit.from, flags, &effects);
        }
        EXPECT_OK(source->SetColorKey(DDCKEY_SRCBLT, &effects.ddckSrcColorkey));
        EXPECT_OK(destination->SetColorKey(DDCKEY_DESTBLT, &effects.ddckDestColorkey));
        // Wine takes the destination's key from the source.
        if (!kOurs) source->SetColorKey(DDCKEY_DESTBLT, &effects.ddckDestColorkey);
        if (blit.IsPlain() && blit.clips.empty() && OneIn(2))
            return destination->BltFast(blit.to.left, blit.to.top, source.get(), &blit.from,
                                        DDBLTFAST_WAIT | (blit.sourceKey ? DDBLTFAST_SRCCOLORKEY : 0) |
                                            (blit.destinationKey ? DDBLTFAST_DESTCOLORKEY : 0));
        flags |= (blit.sourceKey ? DDBLT_KEYSRC : 0) | (blit.destinationKey ? DDBLT_KEYDEST : 0);
        return destination->Blt(&blit.to, source.get(), &blit.from, flags, &effects);
    }

    void Check(bool ontoItself) {
        const Pixels picture = Picture();
        const Surface other = Make(kWidth, kHeight, GetParam(), picture);
        const Surface destination = Make(OffScreen(kWidth, kHeight, GetParam()));
        const auto clipper = MakeClipper();
        for (int round = 0; round < 300; ++round) {
            const Pixels before = Picture();
            Write(destination, before);
            const Case blit = AnyCase(ontoItself);
            ASSERT_OK(SetClipList(clipper.get(), blit.clips));
            destination->SetClipper(blit.clips.empty() ? nullptr : clipper.get());
            ASSERT_OK(Run(blit, ontoItself ? destination : other, destination)) << "round " << round;
            ASSERT_TRUE(Read(destination) == blit.Model(ontoItself ? before : picture, before))
                << "round " << round << ": " << Width(blit.from) << "x" << Height(blit.from) << " to " << Width(blit.to)
                << "x" << Height(blit.to) << ", keys " << bool(blit.sourceKey) << bool(blit.destinationKey)
                << ", mirrors " << blit.mirrorX << blit.mirrorY << ", clips " << blit.clips.size();
        }
    }

    std::mt19937 random_{1995};
};

TEST_P(RandomBlits, MatchTheModel) { Check(false); }
TEST_P(RandomBlits, MatchTheModelOntoTheirOwnSource) { Check(true); }
INSTANTIATE_TEST_SUITE_P(Bits, RandomBlits, testing::Values(8, 15, 16, 32), testing::PrintToStringParamName());

using Blits = DirectDrawTest;

TEST_F(Blits, RefuseBadArgumentsAndChangeNothing) {
    const Surface source = Make(2, 2, 32, {1, 2, 3, 4}), destination = Make(2, 2, 32, {5, 6, 7, 8});
    for (RECT bad : {RECT{-1, 0, 1, 1}, RECT{0, 0, 3, 1}, RECT{0, 1, 1, 3}, RECT{1, 0, 1, 1}, RECT{2, 0, 1, 1}}) {
        EXPECT_RESULT(destination->Blt(&bad, source.get(), nullptr, DDBLT_WAIT, nullptr), DDERR_INVALIDRECT);
        EXPECT_RESULT(destination->Blt(nullptr, source.get(), &bad, DDBLT_WAIT, nullptr), DDERR_INVALIDRECT);
        EXPECT_RESULT(Fill(destination, 0, &bad), DDERR_INVALIDRECT);
    }
    EXPECT_RESULT(destination->BltFast(1, 0, source.get(), nullptr, 0), DDERR_INVALIDRECT);
    EXPECT_RESULT(destination->BltFast(DWORD(-1), 0, source.get(), nullptr, 0), DDERR_INVALIDRECT);
    EXPECT_RESULT(destination->Blt(nullptr, nullptr, nullptr, DDBLT_WAIT, nullptr), DDERR_INVALIDPARAMS);
    for (const DWORD flag : {DDBLT_COLORFILL, DDBLT_KEYSRC, DDBLT_KEYDEST, DDBLT_KEYSRCOVERRIDE})
        EXPECT_RESULT(destination->Blt(nullptr, source.get(), nullptr, flag, nullptr), DDERR_INVALIDPARAMS) << flag;
    auto effects = Sized<DDBLTFX>();
    EXPECT_RESULT(destination->Blt(nullptr, source.get(), nullptr, DDBLT_COLORFILL, &effects), DDERR_INVALIDPARAMS);
    for (const DWORD key : {DDBLT_KEYSRC, DDBLT_KEYDEST})
        EXPECT_RESULT(destination->Blt(nullptr, nullptr, nullptr, DDBLT_COLORFILL | key, &effects),
                      DDERR_INVALIDPARAMS);
    effects.dwROP = 0x00660046;
    EXPECT_RESULT(destination->Blt(nullptr, source.get(), nullptr, DDBLT_ROP, &effects), DDERR_NORASTEROPHW);
    EXPECT_EQ(Read(destination), (Pixels{5, 6, 7, 8}));
}

TEST_F(Blits, CopyPlainlyIfTheEffectsAreMissing) {
    const Surface destination = Make(2, 1, 16, {5, 6});
    EXPECT_OK(destination->Blt(nullptr, Make(2, 1, 16, {1, 2}).get(), nullptr, DDBLT_DDFX | DDBLT_WAIT, nullptr));
    EXPECT_EQ(Read(destination), (Pixels{1, 2}));
}

TEST_F(Blits, DoTheThreeRasterOperations) {
    const Surface source = Make(1, 1, 16, {9}), destination = Make(1, 1, 16, {5});
    auto effects = Sized<DDBLTFX>();
    for (const auto& [operation, pixel] : {std::pair<DWORD, DWORD>{SRCCOPY, 9}, {WHITENESS, 0xFFFF}, {BLACKNESS, 0}}) {
        effects.dwROP = operation;
        EXPECT_OK(destination->Blt(nullptr, source.get(), nullptr, DDBLT_ROP | DDBLT_WAIT, &effects));
        EXPECT_EQ(Read(destination), Pixels{pixel});
    }
}

TEST_F(Blits, WidenEverySixteenBitColor) {
    Pixels all(65536), expected;
    std::iota(all.begin(), all.end(), 0);
    const auto widen = [](DWORD value, DWORD largest) { return ((value & largest) * 255 + largest / 2) / largest; };
    for (const DWORD pixel : all)
        expected.push_back(widen(pixel >> 11, 31) << 16 | widen(pixel >> 5, 63) << 8 | widen(pixel, 31));
    const Surface wide = Make(OffScreen(256, 256, 32));
    ASSERT_OK(wide->Blt(nullptr, Make(256, 256, 16, all).get(), nullptr, DDBLT_WAIT, nullptr));
    EXPECT_TRUE(Read(wide) == expected);
}

#ifndef _WIN32
TEST_F(Blits, ConvertBetweenDepthsOrSayThatTheyCannot) {
    constexpr int kCount = 21;
    Pixels indices(kCount), colors;
    std::ranges::generate(indices, [next = 0U]() mutable { return next += 12; });
    for (const DWORD index : indices) colors.push_back(index << 16 | (255 - index) << 8 | 7);
    const Surface indexed = Make(kCount, 1, 8, indices), wide = Make(OffScreen(kCount, 1, 32));
    EXPECT_RESULT(wide->Blt(nullptr, indexed.get(), nullptr, 0, nullptr), DDERR_NOPALETTEATTACHED);
    EXPECT_RESULT(indexed->Blt(nullptr, wide.get(), nullptr, 0, nullptr), DDERR_UNSUPPORTED);
    ASSERT_OK(indexed->SetPalette(MakePalette().get()));
    ASSERT_OK(wide->Blt(nullptr, indexed.get(), nullptr, 0, nullptr));
    EXPECT_EQ(Read(wide), colors);

    for (const int green : {5, 6}) {
        Pixels expected;
        for (const DWORD index : indices)
            expected.insert(expected.end(), 2, index >> 3 << (5 + green) | (255 - index) >> (8 - green) << 5);
        for (const Surface* source : {&indexed, &wide}) {
            const Surface narrow = Make(OffScreen(2 * kCount, 1, 10 + green));
            ASSERT_OK(narrow->Blt(nullptr, source->get(), nullptr, 0, nullptr));
            EXPECT_EQ(Read(narrow), expected);
        }
    }
}

TEST_F(Blits, ConvertFromFifteenBits) {
    const Surface narrow = Make(3, 1, 15, {0xFFFF, 0x0C00, 0x0210}), other = Make(OffScreen(3, 1, 16)),
                  wide = Make(OffScreen(3, 1, 32));
    ASSERT_OK(wide->Blt(nullptr, narrow.get(), nullptr, 0, nullptr));
    EXPECT_EQ(Read(wide), (Pixels{0xFFFFFF, 0x190000, 0x008484}));
    ASSERT_OK(other->Blt(nullptr, narrow.get(), nullptr, 0, nullptr));
    EXPECT_EQ(Read(other), (Pixels{0xFFFF, 0x1800, 0x0430}));
    ASSERT_OK(narrow->Blt(nullptr, other.get(), nullptr, 0, nullptr));
    EXPECT_EQ(Read(narrow), (Pixels{0x7FFF, 0x0C00, 0x0210}));
}

TEST_F(Blits, CropARectangleOfAnySize) {
    const Surface source = Make(2, 1, 8, {1, 2}), destination = Make(2, 1, 8, {0, 0});
    const auto clipper = MakeClipper();
    ASSERT_OK(SetClipList(clipper.get(), {{-9, -9, 9, 9}}));
    ASSERT_OK(destination->SetClipper(clipper.get()));
    RECT huge{0, -1'000'000'000, 2, 1'000'000'000}, tooHuge{INT32_MIN, 0, INT32_MAX, 1};
    EXPECT_OK(destination->Blt(&huge, source.get(), nullptr, 0, nullptr));
    EXPECT_EQ(Read(destination), (Pixels{1, 2}));
    EXPECT_RESULT(destination->Blt(&tooHuge, source.get(), nullptr, 0, nullptr), DDERR_INVALIDRECT);
}
#endif

}  // namespace
}  // namespace directdraw_test
