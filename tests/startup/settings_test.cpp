#include "startup/settings.hpp"

#include <list>

#include "support/fake_output.hpp"
#include "support/scoped_variable.hpp"
#include "support/scratch_folder.hpp"

namespace tessera::test {
namespace {

using testing::ElementsAre;

class Settings : public testing::Test {
protected:
    Settings() {
        for (const char* name : {"a", "b", "c", "d"})
            environment_.renderers.push_back({.name = name, .hasDriver = true});
        for (const char* name : {"RENDERER", "RENDER_THREAD", "THREADS", "DEBUG", "FLUSH_EVERY_COMMAND", "SETTINGS"})
            Set(name, {});
    }
    ~Settings() override {
        while (!variables_.empty()) variables_.pop_back();
    }

    void Set(const std::string& name, const std::optional<std::string>& value) {
        variables_.emplace_back("TESSERA_" + name, value);
    }
    void File(std::string_view text) { options_.settingsFile = folder_.Write("réglages.toml", text); }
    DeviceOptions Resolve() const { return startup::ResolveSettings(options_, environment_); }
    void ExpectRefused(const std::string& words) const {
        EXPECT_THAT([&] { Resolve(); }, Refuses<StartupError>(words));
    }

    DeviceOptions options_;
    startup::Environment environment_;
    ScratchFolder folder_;
    std::list<ScopedVariable> variables_;
};

TEST_F(Settings, EachSourceBeatsTheOnesBelowIt) {
    options_.renderers = {"software"};
    EXPECT_THAT(Resolve().renderers, ElementsAre("software"));
    File("renderer = 'a'\nsamples = 4\n[windows]\nrenderer = 'directx1'\n");
    EXPECT_THAT(Resolve().renderers, ElementsAre("a"));
    File("renderer = 'a'\nsamples = 4\n[linux]\nrenderer = ['b', 'a']\n");
    EXPECT_THAT(Resolve().renderers, ElementsAre("b", "a"));
    Set("RENDERER", "c, a");
    EXPECT_THAT(Resolve().renderers, ElementsAre("c", "a"));
    options_.arguments = {"level1.map", "--renderer", "D", "--mine"};
    EXPECT_THAT(Resolve().renderers, ElementsAre("d"));
    EXPECT_EQ(Resolve().samples, 4);
    options_.arguments = {"--renderer=auto"};
    EXPECT_THAT(Resolve().renderers, ElementsAre());
}

TEST_F(Settings, ReadsTheFiveFlagsAndNoOthers) {
    options_.arguments = {"--profile", "HiDef", "--render-thread", "file", "--gpu-index=2", "--width",
                          "7",         "--",    "--headless"};
    const DeviceOptions resolved = Resolve();
    EXPECT_EQ(resolved.profile, GraphicsProfile::HiDef);
    EXPECT_TRUE(resolved.renderThread);
    EXPECT_EQ(resolved.gpuIndex, 2);
    EXPECT_EQ(resolved.width, 800);
    EXPECT_THAT(resolved.renderers, ElementsAre());

    options_.renderThread = true;
    options_.arguments = {"--render-thread", "off", "--headless"};
    EXPECT_FALSE(Resolve().renderThread);
    EXPECT_THAT(Resolve().renderers, ElementsAre("headless"));
}

TEST_F(Settings, AStrongerSourceUndoesHeadless) {
    options_.renderers = {"a"};
    Set("HEADLESS", "1");
    EXPECT_THAT(Resolve().renderers, ElementsAre("headless"));
    options_.arguments = {"--headless=off"};
    EXPECT_THAT(Resolve().renderers, ElementsAre("a"));
    options_.arguments = {"--renderer", "b"};
    EXPECT_THAT(Resolve().renderers, ElementsAre("b"));
}

TEST_F(Settings, TheEnvironmentCanBeIgnored) {
    Set("RENDERER", "a");
    Set("SETTINGS", "/no/such/file");
    ExpectRefused("/no/such/file");
    options_.useEnvironment = false;
    options_.settingsFile = folder_ / "optional.toml";
    EXPECT_THAT(Resolve().renderers, ElementsAre());
}

TEST_F(Settings, AFileAsWindowsSavesItReadsTheSame) {
    File(
        "\xEF\xBB\xBF# Réglages\r\nRender_Thread = true\r\npresentation-mode = \"FixedHeight\"\r\nswap-interval = \" "
        "0\"");
    EXPECT_TRUE(Resolve().renderThread);
    EXPECT_EQ(Resolve().mode, PresentationMode::FixedHeight);
    EXPECT_EQ(Resolve().swapInterval, 0);
}

TEST_F(Settings, MistakesInTheFileNameTheirLine) {
    const std::pair<const char*, const char*> cases[] = {
        {"\nrendrer = 'a'", "line 2: there is no setting \"rendrer\"; choose from renderer, headless"},
        {"[macos]\nprofile = 'high'", "line 2: profile cannot be \"high\"; choose from reach, hidef, native"},
        {"[amiga]", "there is no platform \"amiga\""},
        {"renderer = vulkan", "line 1"},
        {"threads = 1.5", "line 1: expected"},
        {"swap-interval = 9", "from 0 to 4"},
        {"debug = -1", "on or off"},
        {"renderer = 'glide'", "line 1: renderer cannot be \"glide\"; choose from"},
        {"full-screen = true\nfull_screen = false", "twice"},
    };
    for (const auto& [text, words] : cases) {
        File(text);
        ExpectRefused(words);
    }
}

TEST_F(Settings, ALetterOutsideAsciiIsNoSpace) {
    for (const std::string letter : {"é", "λ", "я", "\u2c00", "\uff21", "\ufb01"}) {
        File("threads " + letter + "= 2");
        ExpectRefused("line 1");
    }
}

TEST_F(Settings, ImpossibleCombinationsAreRefused) {
    options_.arguments = {"--headless", "--renderer", "a"};
    ExpectRefused("headless draws nothing");
    options_.arguments = {"--renderer", "software", "--gpu-index", "1"};
    ExpectRefused("uses no GPU");
    options_.arguments = {"--renderer"};
    ExpectRefused("--renderer needs a value");
    options_.arguments = {"--profile", "reach"};
    options_.required = {Capability::MultipleRenderTargets};
    ExpectRefused("MultipleRenderTargets is required, but the Reach profile");
}

TEST_F(Settings, AnUnknownNameAnywhereInTheListStartsNothing) {
    Faults faults;
    faults.stepsLeft = 0;
    DeviceOptions options = Windowed(8, 8);
    options.renderers = {"software", "glide\n"};
    EXPECT_THAT([&] { GraphicsDevice(options, FakeEnvironment(faults)); },
                Refuses<StartupError>("\"glide\\n\"; choose from software"));
    EXPECT_EQ(faults.failed, "");
}

TEST_F(Settings, TheProgramsOwnMistakesAreArgumentErrors) {
    for (const DeviceOptions& options :
         {DeviceOptions{.width = 0}, DeviceOptions{.samples = -1}, DeviceOptions{.threads = -1},
          DeviceOptions{.swapInterval = 5}, DeviceOptions{.mode = PresentationMode(99)},
          DeviceOptions{.window = WindowOptions{.width = -1}}})
        EXPECT_THROW(startup::ResolveSettings(options, environment_), ArgumentError);
}

}  // namespace
}  // namespace tessera::test
