// Memory and threads run out at every point of loading each kind of file.
#include <functional>
#include <new>
#include <span>

#include "content/json.hpp"
#include "faults/trials.hpp"
#include "fuzz/targets.hpp"
#include "support/scratch_folder.hpp"
#include "support/test_data.hpp"
#include "tessera/tessera.hpp"

namespace tessera::test {
namespace {

using fuzz::ByteVector;

constexpr std::string_view kTwoPictures =
    R"({"asset":{"version":"2.0"},"images":[{"uri":"page.png"},{"uri":"PAGE.png"}],
"textures":[{"source":0},{"source":1}],"materials":[{"emissiveTexture":{"index":0},"normalTexture":{"index":1}}]})";

class StarvedLoading : public testing::Test {
protected:
    StarvedLoading() { Image(8, 8, Color::White).Save(folder_ / "page.png"); }
    ~StarvedLoading() override {
        if (!IsSkipped()) Report(faults_);
    }

    /// The only error allowed is std::bad_alloc: a LoadError would blame the file.
    void Starve(const std::function<void(GraphicsDevice&)>& load, Lasting lasting = Lasting::FromThenOn) {
        faults_ += AtEveryPoint([&](std::int64_t allowed) {
            GraphicsDevice device(options_);
            try {
                const Shortage shortage(Scarce::Memory, allowed, lasting);
                load(device);
            } catch (const std::bad_alloc&) {
                EXPECT_TRUE(Shortage::Struck());
            }
        });
    }

    /// A renderer that cannot start for lack of memory is a StartupError.
    void StarveStartUp(const std::function<void()>& start) {
        Starve([&](GraphicsDevice&) {
            try {
                start();
            } catch (const StartupError&) {
                throw std::bad_alloc();
            }
        });
    }

    template <class Asset>
    void StarveFile(const ByteVector& file, const auto&... options) {
        for (const Lasting lasting : kBothKinds)
            Starve([&](GraphicsDevice& device) { Asset::FromMemory(device, file, options...); }, lasting);
    }

    ScratchFolder folder_;
    DeviceOptions options_{.width = 1, .height = 1, .threads = 1, .useEnvironment = false};
    ReferenceOptions references_{folder_.Path()};
    std::int64_t faults_ = 0;
};

TEST_F(StarvedLoading, Textures) {
    const auto pictures = fuzz::PictureSeeds(), surfaces = fuzz::DdsSeeds(), xnbs = fuzz::XnbSeeds();
    for (const ByteVector& file : std::span(pictures).first(7)) StarveFile<Texture2D>(file);
    for (const ByteVector& file : {surfaces[0], surfaces[3], xnbs[0], xnbs[1]}) StarveFile<Texture2D>(file);
    StarveFile<TextureCube>(surfaces[1]);
    for (const ByteVector& file : {surfaces[2], xnbs[2]}) StarveFile<Texture3D>(file);
}

TEST_F(StarvedLoading, Lzx) {
    TESSERA_NEEDS_TEST_DATA();
    StarveFile<Texture2D>(ReadFile(TestDataFolder() / "xna-content/xnb/lzx/Explosion.xnb"));
}

TEST_F(StarvedLoading, ACompiledEffect) {
    const ByteVector file = fuzz::EffectSeeds()[0];
    Starve([&](GraphicsDevice& device) { CompiledEffect(device, file); });
}

TEST_F(StarvedLoading, Fonts) {
    const FontLoadOptions options{.references = references_};
    for (const ByteVector& file : fuzz::BmFontSeeds()) StarveFile<SpriteFont>(file, options);
    StarveFile<SpriteFont>(fuzz::XnbSeeds()[3], options);
    Starve([](GraphicsDevice& device) { SpriteFont::Default(device).MeasureString("To é"); });
}

TEST_F(StarvedLoading, Models) {
    const ModelLoadOptions options{references_};
    const auto xnbs = fuzz::XnbSeeds();
    for (const ByteVector& file : std::span(xnbs).subspan(4, 5)) StarveFile<Model>(file, options);
    for (const ByteVector& file : fuzz::GltfSeeds()) StarveFile<Model>(file, options);
}

TEST_F(StarvedLoading, JsonThatIsDamagedOrRepeatsAKey) {
    for (const Lasting lasting : kBothKinds) {
        Starve([](GraphicsDevice&) { content::Json::Parse(R"({"a":[[1],{"b":2}],"a":[3]})"); }, lasting);
        Starve(
            [](GraphicsDevice&) {
                try {
                    content::Json::Parse(R"({"a":[[1],{"b":2}],"c":[)");
                } catch (const LoadError&) {
                    return;
                }
                ADD_FAILURE() << "it was accepted";
            },
            lasting);
    }
}

TEST_F(StarvedLoading, PicturesThatAreDecodedOnThreads) {
    const auto load = [&](GraphicsDevice& device) {
        Model::FromMemory(device, std::as_bytes(std::span(kTwoPictures)), {references_});
    };
    for (const Lasting lasting : kBothKinds) {
        Starve(load, lasting);
        faults_ += AtEveryPoint([&](std::int64_t allowed) {
            GraphicsDevice device(options_);
            const Shortage shortage(Scarce::Threads, allowed, lasting);
            load(device);
        });
    }
}

TEST_F(StarvedLoading, AContentManagerCanBeAskedAgain) {
    folder_.Write("Art/Ship.xnb", fuzz::XnbSeeds()[0]);
    faults_ += AtEveryPoint([&](std::int64_t allowed) {
        GraphicsDevice device(options_);
        ContentManager content(device, folder_.Path());
        try {
            const Shortage shortage(Scarce::Memory, allowed, Lasting::Once);
            content.Load<Texture2D>("art\\ship");
        } catch (const std::bad_alloc&) {
            EXPECT_TRUE(Shortage::Struck());
        }
        EXPECT_EQ(content.Load<Texture2D>("art\\ship").Width(), 2);
    });
}

TEST_F(StarvedLoading, ACapture) {
    DeviceOptions recording = options_;
    recording.capture = folder_ / "capture";
    {
        GraphicsDevice device(recording);
        SpriteBatch batch(device);
        batch.Begin();
        batch.Draw(Texture2D(device, {1, 1}), Sprite{});
        batch.End();
        device.Present();
    }
    StarveStartUp([&] { Replay(recording.capture, {}, {options_}); });
}

TEST_F(StarvedLoading, ASettingsFile) {
    DeviceOptions options = options_;
    options.settingsFile = folder_.Write("settings", std::string_view("renderer = ['software']\n[linux]\nwidth = 2"));
    StarveStartUp([&] { GraphicsDevice{options}; });
}

}  // namespace
}  // namespace tessera::test
