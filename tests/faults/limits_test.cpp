// Input past a limit is refused by name, having cost little memory; input at the limit is accepted.
#include <gmock/gmock.h>

#include <functional>

#include "capture/capture_file.hpp"
#include "content/json.hpp"
#include "content/loading.hpp"
#include "faults/injection.hpp"
#include "fuzz/targets.hpp"
#include "support/pack.hpp"
#include "support/scratch_folder.hpp"
#include "support/xnb.hpp"
#include "tessera/tessera.hpp"

namespace tessera::test {
namespace {

using namespace std::string_view_literals;
using fuzz::ByteVector;
using U8 = std::uint8_t;

template <class ErrorType = LoadError>
void ExpectRefused(const char* words, const std::function<void()>& load, std::uint64_t mostBytes = 200'000) {
    const std::uint64_t before = BytesRequested();
    EXPECT_THAT(load, testing::ThrowsMessage<ErrorType>(testing::HasSubstr(words)));
    EXPECT_LE(BytesRequested() - before, mostBytes) << words;
}

ByteVector Patched(ByteVector file, std::size_t at, const ByteVector& patch) {
    std::ranges::copy(patch, file.begin() + std::ptrdiff_t(at));
    return file;
}

std::string Repeated(std::string_view text, int count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
}

class Limits : public testing::Test {
protected:
    void LoadModel(Bytes file) { Model::FromMemory(device_, file, {{folder_.Path()}}); }
    void LoadGltf(std::string_view members) {
        LoadModel(Pack(fmt::format(R"({{"asset":{{"version":"2.0"}},{}}})", members)));
    }

    DeviceOptions options_{.width = 1, .height = 1, .threads = 1, .useEnvironment = false};
    GraphicsDevice device_{options_};
    ScratchFolder folder_;
};

TEST_F(Limits, ATinyFileThatClaimsAHugePictureAllocatesNothing) {
    constexpr int kSide = 16384;
    const std::vector<ByteVector> pictures = fuzz::PictureSeeds();
    const ByteVector& jpeg = pictures[6];
    // The PNG's last four bytes are the checksum of its header.
    const ByteVector png = Patched(pictures[5], 16, Pack("\0\0\x40\0\0\0\x40\0\x08\x06\0\0\0\xA9\xC8\x10\x84"sv));
    for (const ByteVector& file :
         {Patched(pictures[0], 18, Pack(kSide, kSide)), Patched(pictures[2], 18, Pack(kSide, kSide)),
          Patched(pictures[4], 12, Pack(kSide << 16 | kSide)), png,
          Patched(jpeg, AsChars(jpeg).find("\xFF\xC0") + 5, Pack("\x40\0\x40\0"sv)),
          Patched(fuzz::DdsSeeds()[0], 12, Pack(kSide, kSide)),
          Xnb({"Texture2DReader"}, 0, Pack(U8{1}, 0, kSide, kSide, 1, 1 << 30))})
        ExpectRefused("claims to be 16384x16384", [&] { Texture2D::FromMemory(device_, file); });
    ExpectRefused("cut short", [&] { Image::FromMemory(Patched(fuzz::DdsSeeds()[2], 24, Pack(2048))); });
}

TEST_F(Limits, ThePicturesOfAModelOrFontAreAddedUpBeforeAnyIsDecoded) {
    // Run-length BMPs of the largest size. Two are the most that fit.
    ByteVector picture = Patched(fuzz::PictureSeeds()[2], 18, Pack(16384, 16384));
    picture.resize(300'000);
    for (const char* name : {"a", "b", "c"}) folder_.Write(name, picture);
    const auto model = [&] {
        LoadGltf(R"("images":[{"uri":"a"},{"uri":"b"},{"uri":"c"}],"textures":[{"source":0},{"source":1},{"source":2}],
            "materials":[{"normalTexture":{"index":0},"emissiveTexture":{"index":1},"occlusionTexture":{"index":2}}])");
    };
    ExpectRefused(R"(image "c": with it, the pictures have more than 536870912 pixels)", model, 2 << 20);
    const auto font = folder_.Write("a.fnt",
                                    "common lineHeight=8\npage id=0 file=a\npage id=1 file=b\npage id=2 file=c\n"
                                    "char id=1 x=0 y=0 width=1 height=1 xoffset=0 yoffset=0 xadvance=1"sv);
    ExpectRefused("more than 536870912 pixels", [&] { SpriteFont::FromFile(device_, font); }, 2 << 20);
}

TEST_F(Limits, CountsPastTheirLimitsAreNamed) {
    content::Json::Parse("[1,[2]]", 4);
    ExpectRefused("more than 4 values", [] { content::Json::Parse("[1,[2],3]", 4); });
    ExpectRefused("the limit is 2048", [&] { Image::FromMemory(Patched(fuzz::DdsSeeds()[2], 24, Pack(2049))); });
    ExpectRefused("the limit is 4096", [&] { LoadModel(Pack("XNBw\5\0"sv, 12, "\x81\x20"sv)); });

    std::string font = "common lineHeight=8\nchar id=1 x=0 y=0 width=0 height=0 xoffset=0 yoffset=0 xadvance=1";
    for (int page = 0; page <= 256; ++page) font += fmt::format("\npage id={} file=a", page);
    ExpectRefused("more than 256 pages", [&] { SpriteFont::FromMemory(device_, Pack(font)); });

    ByteVector png = fuzz::PictureSeeds()[5];
    const ByteVector hugeText = Pack("\4\0\0\1tEXt"sv);
    png.insert(png.begin() + 33, hugeText.begin(), hugeText.end());
    png.resize(65 << 20);
    ExpectRefused("limit of 67108864 bytes", [&] { Image::FromMemory(png); });

    // A progressive JPEG of one grey block, whose every scan gives its mean again.
    const auto jpeg = [](int scans) {
        return Pack("\xFF\xD8\xFF\xDB\0\x43\0"sv, Repeated("\1", 64), "\xFF\xC2\0\x0B\x08\0\x08\0\x08\1\1\x11\0"sv,
                    "\xFF\xC4\0\x14\0\1"sv, ByteVector(16), Repeated("\xFF\xDA\0\x08\1\1\0\0\0\0\x7F"sv, scans),
                    "\xFF\xD9"sv);
    };
    EXPECT_EQ(Image::FromMemory(jpeg(199)).Width(), 8);
    ExpectRefused("more than 200 scans", [&] { Image::FromMemory(jpeg(201)); });
}

TEST_F(Limits, FindingAFileCostsTheSameInAFullFolder) {
    const ByteVector picture = fuzz::PictureSeeds()[0];
    const auto costOfEach = [&](int count) {
        const std::filesystem::path root = folder_ / fmt::to_string(count);
        for (int i = 0; i < count; ++i) folder_.Write(fmt::format("{}/Tile{}.bmp", count, i), picture);
        ContentManager content(device_, root);
        const std::uint64_t before = BytesRequested();
        for (int i = 0; i < count; ++i) content.Load<Texture2D>(fmt::format("tile{}", i));
        return (BytesRequested() - before) / count;
    };
    EXPECT_LT(costOfEach(99), 2 * costOfEach(10));
}

TEST_F(Limits, AFileIsMeasuredBeforeItIsRead) {
    const std::filesystem::path file = folder_.Write("sparse", ""sv);
    std::filesystem::resize_file(file, kMaxFileBytes + 1);
    ExpectRefused("the limit is 1073741824", [&] { Image::FromFile(file); });
    ExpectRefused("the limit is 1073741824", [&] { Model::FromFile(device_, file); });
    ExpectRefused("the limit is 1073741824", [&] { SpriteFont::FromFile(device_, file); });
    ExpectRefused("the limit is 16777216", [&] { CompiledEffect::FromFile(device_, file); });
    ExpectRefused("the limit is 4194304", [&] { ShaderEffect::FromFiles(device_, {.fragment = file}); });
    ExpectRefused<StartupError>("the limit is 1048576", [&] { GraphicsDevice({.settingsFile = file}); });
}

TEST_F(Limits, ResourcesAreCheckedBeforeTheyAreMade) {
    ExpectRefused<NotSupportedError>("16384", [&] { Texture2D(device_, {16385, 16385}); });
    ExpectRefused<NotSupportedError>("4096", [&] { TextureCube(device_, {4097}); });
    ExpectRefused<NotSupportedError>("2048", [&] { Texture3D(device_, {2049, 2049, 2049}); });
    ExpectRefused<NotSupportedError>("1073741824", [&] { StorageBuffer(device_, (1 << 30) + 4); });
    ExpectRefused<ArgumentError>("32768", [&] { Image(32769, 1); });
    EXPECT_EQ(Texture2D(device_, {16384, 1}).Width(), 16384);
}

TEST_F(Limits, APackedXnbCannotClaimMoreThanItHolds) {
    const auto packed = [](char flags, int size) { return Pack("XNBw\5"sv, flags, 18, size, 0); };
    ExpectRefused("the limit is", [&] { LoadModel(packed('\x80', (1 << 30) + 1)); });
    ExpectRefused("cut short", [&] { LoadModel(packed('\x80', 1 << 30)); });
    ExpectRefused("cannot unpack", [&] { LoadModel(packed('\x40', 1 << 30)); });
}

TEST_F(Limits, AnXnbsObjectsAreBoundedInDepthAndNumber) {
    const auto tagged = [](const ByteVector& tag) {
        return Xnb({"ModelReader", "ListReader`1[[Object]]", "DictionaryReader`2[[Object],[Object]]"}, 0,
                   Pack(U8{1}, 0, 0, U8{0}, tag));
    };
    const auto nested = [&](int depth) { return tagged(Pack(Repeated("\2\1\0\0\0"sv, depth), U8{0})); };
    LoadModel(nested(32));
    ExpectRefused("nested too deeply", [&] { LoadModel(nested(33)); });
    ExpectRefused("cut short", [&] { LoadModel(tagged(Pack(U8{2}, INT_MAX))); });

    // Each null is one byte of the file, and takes many more in memory.
    const ByteVector nulls = tagged(Pack(U8{3}, 140'000, ByteVector(280'000)));
    ExpectRefused("more than 262144 objects", [&] { LoadModel(nulls); }, 64 << 20);
    const ByteVector longName = Xnb({"List`1[[A]" + Repeated(",[]", 5000) + "]"}, 0, {});
    ExpectRefused("a type's name", [&] { LoadModel(longName); });
}

TEST_F(Limits, AModelIsBoundedInDepthAndGeometry) {
    const auto chain = [](int depth) {
        std::string nodes = R"("nodes":[)";
        for (int child = 1; child < depth; ++child) nodes += fmt::format(R"({{"children":[{}]}},)", child);
        return nodes + "{}]";
    };
    LoadGltf(chain(4096));
    ExpectRefused("more than 4096 deep", [&] { LoadGltf(chain(4097)); }, 64 << 20);
    ExpectRefused("its own ancestor", [&] { LoadGltf(R"("nodes":[{"children":[0]}])"); });
    ExpectRefused(
        "the limit for",
        [&] {
            LoadGltf(R"("meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
                    "accessors":[{"componentType":5126,"type":"VEC3","count":2000000000}])");
        },
        1 << 20);
}

TEST_F(Limits, ACaptureCannotClaimMemoryWithAnIdOrALength) {
    const ReplayOptions options{options_};
    capture::CaptureWriter(folder_ / "id").Write(capture::Record(capture::NewBuffer{{4'000'000, 1}, {.bytes = 4}}));
    ExpectRefused("id is not free", [&] { Replay(folder_ / "id", {}, options); });

    const auto record = [&](std::uint64_t length, const ByteVector& bytes) {
        return folder_.Write("length", Pack(capture::kSignature, capture::kVersion, length, bytes));
    };
    ExpectRefused("shorter than its contents", [&] { Replay(record(5, Pack(U8{0}, INT_MAX)), {}, options); });
    EXPECT_TRUE(Replay(record(std::uint64_t{1} << 60, {}), {}, options).cutShort);
}

TEST_F(Limits, ASettingsFileCannotUpsetItsParser) {
    const auto start = [&](std::string_view text) {
        GraphicsDevice({.settingsFile = folder_.Write("settings", text)});
    };
    ExpectRefused<StartupError>(R"(saw 'tr\x1b')", [&] { start("debug = tr\x1B"); });
    ExpectRefused<StartupError>("expected bare key", [&] { start("[?]"); });
    ExpectRefused<StartupError>("more than 4096 dots", [&] { start(Repeated("a.", 50'000) + "a = 1"); }, 1 << 20);
}

TEST_F(Limits, NoKindOfFileReachesOutsideItsFolder) {
    folder_.Write("secret.xnb", fuzz::XnbSeeds()[0]);
    Image(8, 8).Save(folder_ / "secret.png");
    const auto font = folder_.Write("in/a.fnt",
                                    "common lineHeight=8\npage id=0 file=..\\secret.png\nchar id=1 x=0 y=0 "
                                    "width=1 height=1 xoffset=0 yoffset=0 xadvance=1"sv);
    const auto gltf = folder_.Write("in/a.gltf", R"({"asset":{"version":"2.0"},"images":[{"uri":"%2e%2e/secret.png"}],
        "textures":[{"source":0}],"materials":[{"emissiveTexture":{"index":0}}]})"sv);
    const ByteVector effect = Pack(U8{2}, Counted("..\\secret"), std::array<float, 11>{}, U8{0});
    const auto xnb = folder_.Write(
        "in/b.xnb", Xnb({"ModelReader", "BasicEffectReader"}, 1, Pack(U8{1}, 0, 0, U8{0}, U8{0}, effect)));
    const std::function<void(bool)> loads[] = {
        [&](bool allow) { SpriteFont::FromFile(device_, font, {.references = {.allowOutside = allow}}); },
        [&](bool allow) { Model::FromFile(device_, gltf, {{.allowOutside = allow}}); },
        [&](bool allow) { Model::FromFile(device_, xnb, {{.allowOutside = allow}}); },
        [&](bool allow) { ContentManager(device_, folder_ / "in", allow).Load<Model>("b"); },
        [&](bool allow) { ContentManager(device_, folder_ / "in", allow).Load<Texture2D>("../secret"); }};
    for (const auto& load : loads) {
        ExpectRefused("outside the folder", [&] { load(false); }, 1 << 20);
        load(true);
    }
    // On Windows, even asking whether such a path exists would contact its host.
    const content::Folder references(gltf, {});
    ExpectRefused("network", [&] { references.Resolve("\\\\" + PathToText(folder_.Path().relative_path())); });
}

}  // namespace
}  // namespace tessera::test
