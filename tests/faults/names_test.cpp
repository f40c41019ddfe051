// Names from files and drivers stay text in what the library says. names_test.sh holds the command to the same.
#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <random>

#include "base/printable.hpp"
#include "content/json.hpp"
#include "support/fake_output.hpp"
#include "support/scratch_folder.hpp"
#include "support/xnb.hpp"

namespace tessera::test {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;

/// Escape, bell, return, delete, the one-character CSI, a right-to-left override, and two bytes that are not UTF-8.
// NOLINTNEXTLINE(misc-misleading-bidirectional): it is written as escapes
constexpr std::string_view kName = "mark\x1B[2J\a\r\x7F\xC2\x9B\xE2\x80\xAE\xFF\xC3";

/// Whatever is outside ASCII in these tests ought to be escaped.
bool IsPlain(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) { return letter == '\n' || (letter >= ' ' && letter <= '~'); });
}

void ExpectNamed(std::string text) {
    // The scratch folder's own accent.
    for (std::size_t at = 0; (at = text.find("é")) != text.npos;) text.erase(at, "é"sv.size());
    EXPECT_THAT(text, HasSubstr("mark"));
    EXPECT_TRUE(IsPlain(text)) << testing::PrintToString(text);
}

std::string ErrorOf(const std::function<void()>& call) {
    try {
        call();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

TEST(Names, PrintableEscapesOnlyWhatIsNotText) {
    EXPECT_EQ(Printable(kName), R"(mark\x1b[2J\x07\r\x7f\x9b\u202e\xff\xc3)");
    constexpr std::string_view kOrdinary = "C:\\new \"é 語\"\nit's <b>\\";
    EXPECT_EQ(Printable(kOrdinary), kOrdinary);

    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::string text(random() % 9, ' ');
        for (char& letter : text) letter = random() % 4 ? char(random()) : "\\\"n\n"[random() % 4];
        const std::string shown = Printable(text);
        ASSERT_EQ(Printable(shown), shown);
        // The JSON parser refuses control characters and whatever is not UTF-8.
        std::string inner = shown;
        std::erase_if(inner, [](char letter) { return letter == '\\' || letter == '"' || letter == '\n'; });
        ASSERT_EQ(content::Json::Parse('"' + inner + '"').String(), inner);
    }
}

TEST(Names, FromFilesAreEscapedInErrors) {
    const ScratchFolder folder;
    GraphicsDevice device({.width = 1, .height = 1, .threads = 1, .useEnvironment = false});
    const std::string name(kName);
    const std::filesystem::path damaged = folder.Write(name, "damaged"sv);
    const auto model = [&](std::string_view members) {
        return Model::FromMemory(device, Pack(fmt::format(R"({{"asset":{{"version":"2.0"}},{}}})", members)),
                                 {{folder.Path()}});
    };
    const std::function<void()> calls[] = {
        [&] { Image::FromFile(damaged); },
        [&] { Image(1, 1).Save(damaged / "a.png"); },
        [&] { Model::FromFile(device, damaged); },
        [&] { CompiledEffect::FromFile(device, damaged); },
        [&] { ShaderEffect::FromFiles(device, {.fragment = damaged}); },
        [&] { Replay(damaged, {}); },
        [&] { GraphicsDevice({.settingsFile = damaged}); },
        [&] { ContentManager(device, folder.Path()).Load<Model>(name + "?"); },
        [&] { Texture2D::FromMemory(device, Xnb({"mark\x1B\xC2\x9B\xFF"}, 0, Pack('\1'))); },
        [&] { SpriteFont::FromMemory(device, Pack("common " + name)); },
        [&] { ShaderEffect(device, ShaderSource{.fragment = "#version 450\n#error \"mark\x1B[2J\xFF\"\n"}); },
        [&] { ShaderEffect(device, ShaderSource{.fragment = "#version 450\n#include \"mark\x1B[2J\xFF\"\n"}); },
        [&] { model(R"("extensionsRequired":["mark\u001b\u009b\u202e"])"); },
        [&] { model(R"("nodes":[{"name":"mark\u001b\u009b\u202e"}])").FindNode("other"); },
        [&] {
            model(R"("images":[{"uri":"mark%1B%FF"}],"textures":[{"source":0}],
                     "materials":[{"normalTexture":{"index":0}}])");
        }};
    for (const auto& call : calls) ExpectNamed(ErrorOf(call));
    ExpectNamed(MatchGolden(Image(1, 1), damaged).message);
}

TEST(Names, FromDriversAreEscapedInReports) {
    Faults faults;
    const auto failing = [](const frame::RendererOptions&) -> std::unique_ptr<frame::Renderer> {
        throw Error(std::string(kName));
    };
    const auto named = [&](const frame::RendererOptions& options) {
        auto renderer = std::make_unique<FaultyRenderer>(options, faults);
        renderer->info.driver.name = renderer->info.driver.version = kName;
        return renderer;
    };
    const startup::Environment environment{.renderers = {{"failing", failing}, {"software", named}}};
    DeviceOptions options{.width = 1, .height = 1, .renderers = {"failing", "software"}, .useEnvironment = false};
    const GraphicsDevice device(options, environment);
    ExpectNamed(device.GetStartupReport().ToString());
    ExpectNamed(device.DescribeLastDraw());
    options.renderers.pop_back();
    ExpectNamed(ErrorOf([&] { GraphicsDevice(options, environment); }));
}

TEST(Names, InAProfileAreStringsOfItsJson) {
    CapabilityProfile profile;
    profile.features[0].note = "\"},\\" + std::string(kName);
    const std::string json = profile.ToJson();
    ExpectNamed(json);
    EXPECT_THAT(std::string(content::Json::Parse(json)["features"][Name(Feature(0))]["note"].String()),
                testing::StartsWith("\"},\\mark\x1B[2J\a\r"));
}

}  // namespace
}  // namespace tessera::test
