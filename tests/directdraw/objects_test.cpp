// Objects, modes, flip chains and return codes.
#include "directdraw/rig.hpp"

extern "C" HRESULT FillAndReadFromC(IDirectDraw* draw, DWORD color, DWORD* pixel);

namespace directdraw_test {
namespace {

static_assert(sizeof(DDSURFACEDESC) == 120 && offsetof(DDSURFACEDESC, lpSurface) == 40 && sizeof(DDPIXELFORMAT) == 32);
static_assert(sizeof(DDBLTFX) == 128 && offsetof(DDBLTFX, dwFillColor) == 104 && sizeof(DDCAPS_DX3) == 316);

using Objects = DirectDrawTest;

Surface AttachedTo(const Surface& surface, DWORD wanted) {
    DDSCAPS caps{wanted};
    IDirectDrawSurface* attached = nullptr;
    const HRESULT result = surface->GetAttachedSurface(&caps, &attached);
    EXPECT_RESULT(result, attached ? DD_OK : DDERR_NOTFOUND);
    return Surface(attached);
}

DDSURFACEDESC DescOf(const Surface& surface) {
    auto desc = Sized<DDSURFACEDESC>();
    EXPECT_OK(surface->GetSurfaceDesc(&desc));
    return desc;
}

TEST_F(Objects, WorkFromC) {
    DWORD pixel = 0;
    ASSERT_OK(FillAndReadFromC(draw_.get(), 0x123456, &pixel));
    EXPECT_EQ(pixel & 0xFFFFFF, 0x123456U);
}

TEST_F(Objects, NeedACooperativeLevel) {
    IDirectDraw* made = nullptr;
    ASSERT_OK(DirectDrawCreate(nullptr, &made, nullptr));
    const Held<IDirectDraw> fresh(made);
    DDSURFACEDESC desc = OffScreen(4, 4, 32);
    IDirectDrawSurface* surface = nullptr;
    EXPECT_RESULT(fresh->CreateSurface(&desc, &surface, nullptr), DDERR_NOCOOPERATIVELEVELSET);
    EXPECT_RESULT(fresh->SetCooperativeLevel(window_, 0), DDERR_INVALIDPARAMS);
    EXPECT_RESULT(fresh->SetCooperativeLevel(window_, DDSCL_EXCLUSIVE), DDERR_INVALIDPARAMS);
    EXPECT_RESULT(fresh->SetCooperativeLevel(nullptr, DDSCL_EXCLUSIVE | DDSCL_FULLSCREEN), DDERR_INVALIDPARAMS);
    EXPECT_OK(fresh->SetCooperativeLevel(nullptr, DDSCL_NORMAL));
    EXPECT_RESULT(fresh->Initialize(nullptr), DDERR_ALREADYINITIALIZED);
}

TEST_F(Objects, HaveASecondGeneration) {
    void* found = nullptr;
    ASSERT_OK(draw_->QueryInterface(IID_IDirectDraw2, &found));
    const Held<IDirectDraw2> draw2(static_cast<IDirectDraw2*>(found));
    DDSCAPS caps{DDSCAPS_OFFSCREENPLAIN};
    DWORD total = 0, available = 0;
    EXPECT_OK(draw2->GetAvailableVidMem(&caps, &total, &available));
    EXPECT_GT(available, 0U);
    EXPECT_LE(available, total);

    const Surface first = Make(3, 1, 32, {1, 2, 3});
    EXPECT_RESULT(first->QueryInterface(IID_IDirectDrawPalette, &found), E_INVALIDARG);
    EXPECT_RESULT(draw_->QueryInterface(IID_IDirectDrawPalette, &found), E_NOINTERFACE);
    ASSERT_OK(first->QueryInterface(IID_IDirectDrawSurface2, &found));
    const Held<IDirectDrawSurface2> second(static_cast<IDirectDrawSurface2*>(found));
    RECT from{0, 0, 1, 1};
    EXPECT_OK(second->BltFast(2, 0, second.get(), &from, DDBLTFAST_WAIT));
    EXPECT_EQ(Read(first), (Pixels{1, 2, 1}));
    ASSERT_OK(second->GetDDInterface(&found));
    EXPECT_EQ(Held<IDirectDraw>(static_cast<IDirectDraw*>(found)), draw_);
}

TEST_F(Objects, RefuseBadSurfaces) {
    DDSURFACEDESC desc = OffScreen(4, 4, 32);
    desc.dwSize = 0;
    EXPECT_RESULT(TryToMake(desc), DDERR_INVALIDPARAMS);
    EXPECT_RESULT(TryToMake(OffScreen(0, 4, 32)), DDERR_INVALIDPARAMS);
    desc = OffScreen(4, 4, 32);
    desc.dwFlags &= ~DDSD_HEIGHT;
    EXPECT_RESULT(TryToMake(desc), DDERR_INVALIDPARAMS);
    desc = OffScreen(4, 4, 16);
    desc.ddpfPixelFormat.dwRBitMask = 0x1234;
    EXPECT_RESULT(TryToMake(desc), DDERR_INVALIDPIXELFORMAT);
    EXPECT_RESULT(TryToMake(Primary(1)), DDERR_NOEXCLUSIVEMODE);
    desc = Primary(1);
    desc.ddsCaps.dwCaps &= ~DDSCAPS_COMPLEX;
    EXPECT_RESULT(TryToMake(desc), DDERR_INVALIDCAPS);
    EXPECT_OK(TryToMake(OffScreen(8192, 2, 8)));

    desc = Primary(0);
    desc.ddsCaps.dwCaps |= DDSCAPS_OFFSCREENPLAIN;
    EXPECT_OK(TryToMake(desc));
    desc.ddsCaps.dwCaps = DDSCAPS_PRIMARYSURFACE | DDSCAPS_COMPLEX;
    EXPECT_RESULT(TryToMake(desc), DDERR_INVALIDCAPS);
    desc = OffScreen(4, 4, 16);
    desc.dwFlags |= DDSD_CKSRCBLT;
    desc.ddckCKSrcBlt = {3, 4};
    EXPECT_RESULT(TryToMake(desc), DDERR_NOCOLORKEYHW);
}

TEST_F(Objects, ListTheSurfacesThatExistOrCould) {
    const Surface narrow = Make(OffScreen(4, 4, 16)), wide = Make(OffScreen(9, 4, 16));
    std::vector<DWORD> widths;
    const auto list = [&](DWORD flags, DDSURFACEDESC filter) {
        widths.clear();
        filter.dwFlags &= flags & DDENUMSURFACES_DOESEXIST ? DDSD_WIDTH : ~0U;
        return draw_->EnumSurfaces(flags, &filter, &widths,
                                   [](IDirectDrawSurface* surface, DDSURFACEDESC* desc, void* to) -> HRESULT {
                                       static_cast<std::vector<DWORD>*>(to)->push_back(desc->dwWidth);
                                       if (surface) surface->Release();
                                       return DDENUMRET_OK;
                                   });
    };
    EXPECT_OK(list(DDENUMSURFACES_DOESEXIST | DDENUMSURFACES_ALL, OffScreen(9, 4, 16)));
    EXPECT_THAT(widths, testing::UnorderedElementsAre(4, 9));
    EXPECT_OK(list(DDENUMSURFACES_DOESEXIST | DDENUMSURFACES_MATCH, OffScreen(9, 4, 16)));
    EXPECT_THAT(widths, testing::ElementsAre(9));
    EXPECT_OK(list(DDENUMSURFACES_DOESEXIST | DDENUMSURFACES_NOMATCH, OffScreen(9, 4, 16)));
    EXPECT_THAT(widths, testing::ElementsAre(4));
    EXPECT_OK(list(DDENUMSURFACES_CANBECREATED | DDENUMSURFACES_MATCH, OffScreen(7, 4, 16)));
    EXPECT_THAT(widths, testing::ElementsAre(7));
    EXPECT_RESULT(list(DDENUMSURFACES_ALL, OffScreen(9, 4, 16)), DDERR_INVALIDPARAMS);
}

TEST_F(Objects, LockARectangle) {
    const Surface surface = Make(3, 2, 16, {1, 2, 3, 4, 5, 6});
    auto desc = Sized<DDSURFACEDESC>();
    for (RECT bad : {RECT{-1, 0, 1, 1}, RECT{0, 0, 4, 1}, RECT{2, 0, 1, 1}})
        EXPECT_RESULT(surface->Lock(&bad, &desc, DDLOCK_WAIT, nullptr), DDERR_INVALIDPARAMS);
    RECT rect{1, 1, 3, 2};
    ASSERT_OK(surface->Lock(&rect, &desc, DDLOCK_WAIT, nullptr));
    EXPECT_EQ(desc.lPitch, 8);
    EXPECT_EQ(std::exchange(*static_cast<WORD*>(desc.lpSurface), 9), 5);
    EXPECT_RESULT(surface->Lock(nullptr, &desc, DDLOCK_WAIT, nullptr), DDERR_SURFACEBUSY);
    EXPECT_OK(surface->Unlock(nullptr));
    EXPECT_RESULT(surface->Unlock(nullptr), DDERR_NOTLOCKED);
    EXPECT_EQ(Read(surface), (Pixels{1, 2, 3, 4, 9, 6}));
}

TEST_F(Objects, KeepColorKeys) {
    const Surface surface = Make(OffScreen(2, 2, 16));
    DDCOLORKEY key{5, 9}, kept{};
    EXPECT_RESULT(surface->GetColorKey(DDCKEY_SRCBLT, &kept), DDERR_NOCOLORKEY);
    EXPECT_RESULT(surface->SetColorKey(DDCKEY_SRCBLT | DDCKEY_COLORSPACE, &key), DDERR_NOCOLORKEYHW);
    EXPECT_OK(surface->SetColorKey(DDCKEY_SRCBLT, &key));
    EXPECT_OK(surface->GetColorKey(DDCKEY_SRCBLT, &kept));
    EXPECT_EQ(kept.dwColorSpaceHighValue, 5U);
    EXPECT_RESULT(surface->GetColorKey(DDCKEY_DESTBLT, &kept), DDERR_NOCOLORKEY);
    EXPECT_RESULT(surface->GetColorKey(DDCKEY_DESTOVERLAY, &kept), DDERR_NOCOLORKEY);
    EXPECT_OK(surface->SetColorKey(DDCKEY_SRCBLT, nullptr));
    EXPECT_RESULT(surface->GetColorKey(DDCKEY_SRCBLT, &kept), DDERR_NOCOLORKEY);
}

TEST_F(Objects, KeepPalettes) {
    const auto palette = MakePalette();
    PALETTEENTRY entry{1, 2, 3, 0}, entries[3];
    EXPECT_OK(palette->SetEntries(0, 11, 1, &entry));
    EXPECT_OK(palette->GetEntries(0, 10, 3, entries));
    EXPECT_EQ((std::array<int, 3>{entries[0].peRed, entries[1].peGreen, entries[2].peGreen}), (std::array{10, 2, 243}));
    EXPECT_OK(MakePalette(DDPCAPS_8BIT)->GetEntries(0, 255, 1, entries));
    EXPECT_EQ(entries[0].peGreen, 255);

    const Surface indexed = Make(OffScreen(2, 2, 8));
    IDirectDrawPalette* attached = nullptr;
    EXPECT_RESULT(indexed->GetPalette(&attached), DDERR_NOPALETTEATTACHED);
    EXPECT_OK(indexed->SetPalette(palette.get()));
    EXPECT_OK(indexed->GetPalette(&attached));
    EXPECT_EQ(Held<IDirectDrawPalette>(attached), palette);
    EXPECT_RESULT(Make(OffScreen(2, 2, 32))->SetPalette(palette.get()), DDERR_INVALIDPIXELFORMAT);
}

TEST_F(Objects, KeepClipLists) {
    const auto clipper = MakeClipper();
    const Surface surface = Make(OffScreen(8, 8, 32));
    DWORD bytes = 0;
    EXPECT_RESULT(clipper->GetClipList(nullptr, nullptr, &bytes), DDERR_NOCLIPLIST);
    EXPECT_OK(surface->SetClipper(clipper.get()));
    EXPECT_RESULT(Fill(surface, 0), DDERR_NOCLIPLIST);

    EXPECT_OK(SetClipList(clipper.get(), {{0, 0, 2, 2}, {3, 3, 7, 7}}));
    RECT within{4, 0, 8, 5}, list[3];
    EXPECT_OK(clipper->GetClipList(&within, nullptr, &bytes));
    ASSERT_EQ(bytes, sizeof list);
    EXPECT_OK(clipper->GetClipList(&within, reinterpret_cast<RGNDATA*>(list), &bytes));
    EXPECT_EQ((std::array<int, 4>{list[2].left, list[2].top, list[2].right, list[2].bottom}), (std::array{4, 3, 7, 5}));
    EXPECT_RESULT(surface->BltFast(0, 0, Make(OffScreen(2, 2, 32)).get(), nullptr, 0), DDERR_BLTFASTCANTCLIP);

    EXPECT_OK(clipper->SetHWnd(0, window_));
    EXPECT_RESULT(SetClipList(clipper.get(), {{0, 0, 1, 1}}), DDERR_CLIPPERISUSINGHWND);
}

TEST_F(Objects, ReportCapsAndModes) {
    auto caps = Sized<DDCAPS_DX3>();
    ASSERT_OK(draw_->GetCaps(reinterpret_cast<DDCAPS*>(&caps), nullptr));
    constexpr DWORD kNeeded = DDCAPS_BLT | DDCAPS_BLTSTRETCH | DDCAPS_BLTCOLORFILL | DDCAPS_COLORKEY | DDCAPS_PALETTE;
    EXPECT_EQ(caps.dwCaps & kNeeded, kNeeded);
    EXPECT_RESULT(draw_->GetCaps(nullptr, nullptr), DDERR_INVALIDPARAMS);

    DDSURFACEDESC filter = OffScreen(640, 480, 32);
    filter.dwFlags = DDSD_CAPS | DDSD_WIDTH | DDSD_HEIGHT;
    std::vector<DWORD> depths;
    EXPECT_OK(draw_->EnumDisplayModes(0, &filter, &depths, [](DDSURFACEDESC* mode, void* list) -> HRESULT {
        EXPECT_EQ(mode->dwWidth, 640U);
        static_cast<std::vector<DWORD>*>(list)->push_back(mode->ddpfPixelFormat.dwRGBBitCount);
        return DDENUMRET_OK;
    }));
    EXPECT_THAT(depths, testing::UnorderedElementsAre(8, 16, 32));
}

TEST_F(Objects, GiveSurfacesTheDepthOfTheMode) {
    for (const int bits : {8, 16, 32}) {
        TakeScreen(320, 200, bits);
        const Surface primary = Make(Primary(0));
        DDSURFACEDESC plain = OffScreen(4, 4, 15), mode = Sized<DDSURFACEDESC>();
        plain.dwFlags &= ~DDSD_PIXELFORMAT;
        EXPECT_OK(draw_->GetDisplayMode(&mode));
        for (const DDSURFACEDESC& desc : {mode, DescOf(primary), DescOf(Make(plain))}) {
            EXPECT_EQ(desc.ddpfPixelFormat.dwRGBBitCount, DWORD(bits));
            EXPECT_EQ(desc.ddpfPixelFormat.dwGBitMask, FormatOf(bits).dwGBitMask);
        }
        EXPECT_EQ(DescOf(primary).lPitch, 320 * bits / 8);
        RECT rect{1, 0, 2, 1};
        EXPECT_OK(Fill(primary, 0));
        EXPECT_OK(Fill(primary, 0x4321, &rect));
        EXPECT_EQ(Read(primary)[1], 0x4321 & MaskOf(bits));
    }
}

TEST_F(Objects, FlipAChain) {
    TakeScreen(320, 200, 8);
    const Surface front = Make(Primary(2));
    const Surface back = AttachedTo(front, DDSCAPS_BACKBUFFER);
    ASSERT_TRUE(back);
    EXPECT_FALSE(AttachedTo(back, DDSCAPS_BACKBUFFER));
    const Surface third = AttachedTo(back, DDSCAPS_FLIP);
    ASSERT_TRUE(third);
    EXPECT_EQ(AttachedTo(third, DDSCAPS_FLIP), front);
    EXPECT_EQ(DescOf(front).dwBackBufferCount, 2U);

    EXPECT_OK(front->SetPalette(MakePalette().get()));
    DWORD color = 0;
    for (const Surface* surface : {&front, &back, &third}) EXPECT_OK(Fill(*surface, ++color));
    const auto colors = [&] { return Pixels{Read(front)[0], Read(back)[0], Read(third)[0]}; };
    EXPECT_OK(front->Flip(nullptr, DDFLIP_WAIT));
    EXPECT_EQ(colors(), (Pixels{2, 3, 1}));
    EXPECT_OK(front->Flip(third.get(), DDFLIP_WAIT));
    EXPECT_EQ(colors(), (Pixels{1, 3, 2}));
    EXPECT_RESULT(back->Flip(nullptr, DDFLIP_WAIT), DDERR_NOTFLIPPABLE);
    EXPECT_RESULT(Make(OffScreen(2, 2, 8))->Flip(nullptr, DDFLIP_WAIT), DDERR_NOTFLIPPABLE);
}

TEST_F(Objects, FlipBackToTheGdiSurface) {
    EXPECT_RESULT(draw_->FlipToGDISurface(), DDERR_NOTFOUND);
    Surface front = Make(Primary(0));
    EXPECT_RESULT(draw_->FlipToGDISurface(), DDERR_NOTFLIPPABLE);
    front.reset();

    TakeScreen(320, 200, 16);
    front = Make(Primary(1));
    const Surface back = AttachedTo(front, DDSCAPS_BACKBUFFER);
    const auto gdi = [&] {
        IDirectDrawSurface* surface = nullptr;
        EXPECT_OK(draw_->GetGDISurface(&surface));
        return Surface(surface);
    };
    EXPECT_OK(Fill(front, 1));
    EXPECT_OK(Fill(back, 2));
    EXPECT_OK(front->Flip(nullptr, DDFLIP_WAIT));
    EXPECT_EQ(gdi(), back);
    for (int time = 0; time < 2; ++time) {
        EXPECT_OK(draw_->FlipToGDISurface());
        EXPECT_EQ(gdi(), front);
        EXPECT_EQ(Read(front)[0], 1U);
    }
}

TEST_F(Objects, GiveAChainsKeyToItsBackBuffers) {
    TakeScreen(320, 200, 8);
    DDSURFACEDESC desc = Primary(1);
    desc.dwFlags |= DDSD_CKSRCBLT;
    desc.ddckCKSrcBlt = {4, 4};
    const Surface front = Make(desc);
    EXPECT_EQ(DescOf(AttachedTo(front, DDSCAPS_BACKBUFFER)).ddckCKSrcBlt.dwColorSpaceLowValue, 4U);
}

TEST_F(Objects, LoseThePrimaryToAnotherMode) {
    TakeScreen(320, 200, 8);
    const Surface primary = Make(Primary(0)), plain = Make(2, 1, 8, {4, 5});
    EXPECT_OK(primary->IsLost());
    ASSERT_OK(draw_->SetDisplayMode(640, 480, 16));
    EXPECT_RESULT(primary->IsLost(), DDERR_SURFACELOST);
    IDirectDrawPalette* palette = nullptr;
    EXPECT_RESULT(primary->GetPalette(&palette), DDERR_SURFACELOST);
    DDSCAPS caps{DDSCAPS_BACKBUFFER};
    IDirectDrawSurface* back = nullptr;
    EXPECT_RESULT(primary->GetAttachedSurface(&caps, &back), DDERR_SURFACELOST);
    EXPECT_RESULT(primary->Restore(), DDERR_WRONGMODE);
    EXPECT_EQ(Read(plain), (Pixels{4, 5}));
    ASSERT_OK(draw_->SetDisplayMode(320, 200, 8));
    EXPECT_OK(primary->Restore());
    EXPECT_OK(Fill(primary, 1));
}

#ifndef _WIN32
TEST_F(Objects, GiveTheDocumentedErrorsWhereWineDoesNot) {
    const Surface surface = Make(OffScreen(2, 2, 8));
    PALETTEENTRY entries[2];
    EXPECT_RESULT(MakePalette()->GetEntries(0, 255, 2, entries), DDERR_INVALIDPARAMS);
    EXPECT_RESULT(surface->SetClipper(nullptr), DDERR_NOCLIPPERATTACHED);
    auto desc = Sized<DDSURFACEDESC>();
    ASSERT_OK(surface->Lock(nullptr, &desc, DDLOCK_WAIT, nullptr));
    EXPECT_RESULT(Fill(surface, 0), DDERR_SURFACEBUSY);
    EXPECT_OK(surface->Unlock(nullptr));
}

TEST_F(Objects, RefuseWhatThisLibraryLacks) {
    EXPECT_RESULT(TryToMake(OffScreen(8193, 1, 8)), DDERR_TOOBIGWIDTH);
    EXPECT_RESULT(TryToMake(OffScreen(1, 8193, 8)), DDERR_TOOBIGHEIGHT);
    EXPECT_RESULT(TryToMake(OffScreen(1, 1, 24)), DDERR_INVALIDPIXELFORMAT);
    DDSURFACEDESC desc = OffScreen(4, 4, 32);
    desc.ddsCaps.dwCaps = DDSCAPS_OVERLAY;
    EXPECT_RESULT(TryToMake(desc), DDERR_NOOVERLAYHW);
    const Surface primary = Make(Primary(0));
    EXPECT_RESULT(TryToMake(Primary(0)), DDERR_PRIMARYSURFACEALREADYEXISTS);
    HDC context = nullptr;
    EXPECT_RESULT(primary->GetDC(&context), DDERR_CANTCREATEDC);
    EXPECT_EQ(DDrawOpenWindow("", 0, 1, DDRAWWINDOW_OFFSCREEN), nullptr);
    EXPECT_THAT(DDrawGetError(), testing::HasSubstr("not 0x1"));
}

TEST_F(Objects, CanBeReleasedInAnyOrder) {
    IDirectDraw* other = nullptr;
    ASSERT_OK(DirectDrawCreate(nullptr, &other, nullptr));
    TakeScreen(320, 200, 16);
    EXPECT_RESULT(other->SetCooperativeLevel(window_, DDSCL_EXCLUSIVE | DDSCL_FULLSCREEN),
                  DDERR_EXCLUSIVEMODEALREADYSET);
    Surface front = Make(Primary(1));
    const Surface back = AttachedTo(front, DDSCAPS_BACKBUFFER);
    DDrawCloseWindow(window_);
    EXPECT_OK(front->Flip(nullptr, 0));
    draw_.reset(other);
    front.reset();
    EXPECT_OK(Fill(back, 7));
    EXPECT_EQ(Read(back).back(), 7U);
}
#endif

}  // namespace
}  // namespace directdraw_test
