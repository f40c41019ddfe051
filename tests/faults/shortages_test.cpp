// Memory, threads and disk space run out at every point in turn.
#include <gmock/gmock.h>

#include <functional>
#include <optional>
#include <set>

#include "faults/scene.hpp"
#include "faults/trials.hpp"
#include "frame/forwarding_renderer.hpp"
#include "fuzz/calls.hpp"
#include "fuzz/targets.hpp"
#include "support/scratch_folder.hpp"

namespace tessera::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

DeviceOptions SceneOptions() { return {.width = 80, .height = 12, .threads = 1, .useEnvironment = false}; }

/// Large enough for the work to be shared.
DeviceOptions OnThreads(int threads) {
    return {.width = 300, .height = 200, .threads = threads, .useEnvironment = false};
}

Image SceneOn(GraphicsDevice& device) {
    DrawScene(device);
    return device.ReadBackBuffer();
}

/// False if the work ended with an error. Any exception but these two fails the test.
bool Survives(const auto& work) {
    try {
        work();
        return true;
    } catch (const std::bad_alloc&) {
        return false;
    } catch (const Error&) {
        return false;
    }
}

/// From start-up to the device's end. If a call fails, the same device must then draw the scene correctly.
std::int64_t RunDevices(const DeviceOptions& options, Scarce what, Lasting lasting) {
    GraphicsDevice reference(options);
    const Image expected = SceneOn(reference);
    return AtEveryPoint([&](std::int64_t allowed) {
        std::optional<GraphicsDevice> device;
        std::optional<Texture2D> outliving;
        Image seen;
        const bool survived = Survives([&] {
            const Shortage shortage(what, allowed, lasting);
            outliving.emplace(device.emplace(options), TextureOptions{1, 1});
            DrawScene(*device, 1);
            device->Reset(device->GetPresentationParameters());
            seen = SceneOn(*device);
            device.reset();
        });
        EXPECT_TRUE(survived || Shortage::Struck());
        if (device) {
            // A render thread and a capture each report an earlier failure once.
            Survives([&] { device->ReadBackBuffer(); });
            Survives([&] { device->ReadBackBuffer(); });
            seen = SceneOn(*device);
        }
        if (device || survived) {
            EXPECT_TRUE(seen == expected) << "after request " << allowed << " failed";
        }
        device.reset();
        EXPECT_TRUE(!outliving || outliving->IsDisposed());
    });
}

TEST(NoMemory, ADeviceRecoversAndLeaksNothing) {
    Report(RunDevices(SceneOptions(), Scarce::Memory, Lasting::Once) +
           RunDevices(SceneOptions(), Scarce::Memory, Lasting::FromThenOn));
}

TEST(NoMemory, NorDoesOneWithThreads) {
    DeviceOptions options = OnThreads(3);
    options.renderThread = true;
    Report(RunDevices(options, Scarce::Memory, Lasting::FromThenOn));
}

/// A failure inside Submit loses that submission, which the tests above cover.
class SparedSubmissions final : public frame::ForwardingRenderer {
public:
    using ForwardingRenderer::ForwardingRenderer;

    void Submit(const frame::Frame& frame) override {
        const Respite respite;
        inner_->Submit(frame);
    }
};

TEST(NoMemory, ACallThatFailsChangesNothing) {
    // Only a call that loads a stock effect has more.
    constexpr int kMostPoints = 40;
    const startup::Environment sparing{
        .wrap = [](auto inner) { return std::make_unique<SparedSubmissions>(std::move(inner)); }};
    std::int64_t faults = 0;
    const auto retrying = [&](const std::function<void()>& call) {
        // Each count is tried twice, since the first try may fill a cache and so renumber the rest.
        for (int attempt = 0; attempt < 2 * kMostPoints; ++attempt) try {
                const Shortage shortage(Scarce::Memory, attempt / 2, Lasting::FromThenOn);
                return call();
            } catch (const std::bad_alloc&) {
                ++faults;
            }
        call();
    };
    for (std::uint32_t seed = 0; seed < 12; ++seed) {
        const fuzz::ByteVector bytes = fuzz::RandomBytes(seed, 3000);
        const fuzz::Transcript starved = fuzz::MakeCalls(bytes, fuzz::SmallOptions(), sparing, retrying);
        EXPECT_EQ(fuzz::RepeatCalls(starved, fuzz::SmallOptions()), "") << "seed " << seed;
    }
    Report(faults);
}

TEST(NoMemory, SavingLeavesTheOldFileOrTheNew) {
    const ScratchFolder folder;
    const Image image(5, 5, Color::Red);
    const std::vector<std::byte> old(3), whole = image.Encode(ImageFileFormat::Png);
    Report(AtEveryPoint([&](std::int64_t allowed) {
        const fs::path file = folder.Write("out.png", old);
        const bool survived = Survives([&] {
            const Shortage shortage(Scarce::Memory, allowed, Lasting::FromThenOn);
            image.Save(file);
        });
        EXPECT_EQ(ReadFile(file), survived ? whole : old);
        EXPECT_EQ(std::distance(fs::directory_iterator(folder.Path()), {}), 1);
    }));
}

/// The frames that a capture presents.
std::vector<Image> Play(const fs::path& capture) {
    std::vector<Image> frames;
    const auto keep = [&](const ReplayedPicture& picture) {
        if (picture.presented) frames.push_back(picture.image);
    };
    Replay(capture, keep, {SceneOptions()});
    return frames;
}

TEST(NoMemory, ACaptureStaysPlayable) {
    std::int64_t faults = 0;
    for (; faults == 0 || Shortage::Struck(); ++faults) {
        const ScratchFolder folder;
        DeviceOptions options = SceneOptions();
        options.capture = folder / "capture";
        GraphicsDevice device(options);
        const Image first = SceneOn(device);
        Survives([&] {
            const Shortage shortage(Scarce::Memory, faults, Lasting::Once);
            DrawScene(device, 1);
        });
        Survives([&] { device.ReadBackBuffer(); });
        EXPECT_TRUE(SceneOn(device) == first);
        EXPECT_TRUE(Play(options.capture).at(0) == first);
    }
    Report(faults - 1);
}

TEST(NoThreads, TheSoftwareRendererDrawsWithThoseThatItGets) {
    GraphicsDevice reference(OnThreads(1));
    const Image expected = SceneOn(reference);
    std::int64_t faults = 0;
    for (const Lasting lasting : kBothKinds)
        faults += AtEveryPoint([&](std::int64_t allowed) {
            const Shortage shortage(Scarce::Threads, allowed, lasting);
            GraphicsDevice device(OnThreads(4));
            EXPECT_TRUE(SceneOn(device) == expected);
        });
    Report(faults);
}

TEST(NoThreads, ARenderThreadThatCannotStartIsNamed) {
    DeviceOptions options = OnThreads(2);
    options.renderThread = true;
    Report(RunDevices(options, Scarce::Threads, Lasting::FromThenOn));
    const Shortage shortage(Scarce::Threads, 0, Lasting::Once);
    EXPECT_THAT([&] { GraphicsDevice{options}; }, testing::ThrowsMessage<StartupError>(HasSubstr("render thread")));
}

TEST(NoDiskSpace, SavingLeavesTheOldFile) {
    const ScratchFolder folder;
    const Image image(5, 5, Color::Red);
    const std::vector<std::byte> old(3);
    std::int64_t faults = 0;
    for (const auto& [name, format] : {std::pair("a.png", ImageFileFormat::Png), {"a.jpg", ImageFileFormat::Jpeg}}) {
        const fs::path file = folder.Write(name, old);
        for (std::size_t room = 0, needed = image.Encode(format).size(); room < needed; ++room, ++faults) {
            std::string message;
            try {
                const FullDisk disk(room);
                image.Save(file);
            } catch (const Error& error) {
                message = error.what();
            }
            ASSERT_THAT(message, testing::AllOf(HasSubstr(name), HasSubstr("too large")));
            ASSERT_EQ(ReadFile(file), old);
        }
    }
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.Path()), {}), 2);
    Report(faults);
}

TEST(NoDiskSpace, ACaptureFailsOnceAndKeepsItsWholeFrames) {
    constexpr int kFrames = 3;
    GraphicsDevice reference(SceneOptions());
    const Image expected = SceneOn(reference);
    std::set<std::size_t> counts;
    std::int64_t faults = 0;
    for (std::size_t room = 100; !counts.contains(kFrames); room += 61, ++faults) {
        const ScratchFolder folder;
        DeviceOptions options = SceneOptions();
        options.capture = folder / "capture";
        std::vector<std::string> errors;
        std::size_t presented = 0;
        GraphicsDevice device(options);
        {
            const FullDisk disk(room);
            for (int frame = 0; frame < kFrames; ++frame) try {
                    DrawScene(device);
                    presented += errors.empty();
                } catch (const Error& error) {
                    errors.emplace_back(error.what());
                }
        }
        if (presented < kFrames) {
            ASSERT_THAT(errors, testing::ElementsAre(HasSubstr("cannot write the capture")));
        }
        ASSERT_TRUE(device.ReadBackBuffer() == expected);
        ASSERT_TRUE(Play(options.capture) == std::vector(presented, expected)) << room;
        counts.insert(presented);
    }
    EXPECT_THAT(counts, testing::ElementsAre(0, 1, 2, 3));
    Report(faults - 1);
}

}  // namespace
}  // namespace tessera::test
