#include "capture/capture_file.hpp"
#include "support/fake_output.hpp"
#include "support/scoped_variable.hpp"
#include "support/scratch_folder.hpp"

namespace tessera::test {
namespace {

constexpr const char* kFragment = R"(#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 result;
layout(binding = 3) uniform sampler2D extra;
layout(binding = 0) uniform sampler2D sprite;
layout(binding = 0) uniform Values { float gain; };
void main() { result = texture(sprite, uv) * gain + texture(extra, uv) * 0.25; })";

/// Two frames, between them using every kind of resource and most commands. Returns what was presented.
std::vector<Image> DrawScene(GraphicsDevice& device, bool withShader) {
    Texture2D checker(device, {.width = 2, .height = 2, .mipmaps = true});
    checker.SetData(std::array{kRed, kGreen, kBlue, Color::White});
    checker.GenerateMips();
    const RenderTarget2D target(device, {.width = 8, .height = 8, .depth = DepthFormat::Depth24Stencil8, .samples = 4});
    const VertexBuffer vertices(
        device, std::array{VertexPositionColor{{0, 1, 0}, kRed}, VertexPositionColor{{1, -1, 0}, kGreen},
                           VertexPositionColor{{-1, -1, 0}, kBlue}});
    const IndexBuffer indices(device, std::array<std::uint16_t, 3>{0, 1, 2});
    const Texture2D copy(device, {.width = 4, .height = 4});
    BasicEffect effect(device);
    effect.vertexColorEnabled = true;
    std::optional<ShaderEffect> custom;
    if (withShader) {
        custom.emplace(device, ShaderSource{.fragment = kFragment});
        custom->Set("gain", 0.5F);
        custom->Set("extra", checker);
    }
    OcclusionQuery query(device);
    SpriteBatch batch(device);

    std::vector<Image> frames;
    for (int frame = 0; frame < 2; ++frame) {
        device.SetRenderTarget(target);
        device.Clear(Color::CornflowerBlue);
        device.SetDepthStencilState(DepthStencilState::Default);
        effect.world = CreateRotationZ(float(frame));
        effect.Apply();
        device.SetVertexBuffer(vertices);
        device.SetIndexBuffer(indices);
        if (frame == 0) query.Begin();
        device.DrawIndexedPrimitives(PrimitiveType::TriangleList, 0, 0, 1);
        if (frame == 0) query.End();

        device.SetRenderTarget(nullptr);
        device.Clear(Color::Black);
        batch.Begin({.effect = custom ? &*custom : nullptr});
        batch.Draw(target, {.position = {1, 1}});
        batch.Draw(checker, {.position = {10, 2}, .size = Vector2(5)});
        batch.End();
        device.CopyToTexture(copy, Rect{2, 2, 4, 4});
        batch.Begin();
        batch.Draw(copy, {.position = {10, 10}});
        batch.End();
        device.Present();
        frames.push_back(device.ReadBackBuffer());
    }
    return frames;
}

class Replaying : public testing::Test {
protected:
    std::vector<Image> Capture(bool withShader) {
        GraphicsDevice device(options_);
        return DrawScene(device, withShader);
    }
    /// Returns the frames that were presented.
    std::vector<Image> Play(const std::filesystem::path& file) {
        std::vector<Image> frames;
        result_ = Replay(
            file,
            [&](const ReplayedPicture& picture) {
                if (picture.presented) frames.push_back(picture.image);
            },
            replay_);
        return frames;
    }
    /// A copy of the capture, with `edit` applied to each record of its type.
    template <class Record>
    std::filesystem::path Edited(const std::function<void(Record&)>& edit) {
        capture::CaptureReader reader(options_.capture);
        capture::CaptureWriter writer(folder_ / "edited");
        while (auto record = reader.Next()) {
            if (auto* chosen = std::get_if<Record>(&*record)) edit(*chosen);
            writer.Write(*record);
        }
        return folder_ / "edited";
    }

    ScratchFolder folder_;
    DeviceOptions options_{.width = 16, .height = 16, .capture = folder_ / "bug.capture", .useEnvironment = false};
    ReplayOptions replay_{.device = {.threads = 1, .useEnvironment = false}, .maxResourceBytes = 1 << 20};
    ReplayResult result_;
};

TEST_F(Replaying, GivesTheSameBytes) {
    options_.renderThread = true;
    const std::vector<Image> frames =
        Capture(GraphicsDevice({.useEnvironment = false}).Supports(Capability::CustomEffects));
    ASSERT_FALSE(frames[0] == frames[1]);
    EXPECT_TRUE(Play(options_.capture) == frames);
    EXPECT_EQ(result_.readBacks, 2);
    EXPECT_EQ(result_.capturedRenderer, "software");
    EXPECT_FALSE(result_.cutShort);
}

TEST_F(Replaying, AFileThatVersion1WroteStillPlays) {
    // It is Capture(false). When this fails, the format has changed: keep reading this one, or raise the version.
    EXPECT_TRUE(Play(VERSION_1_FILE) == Capture(false));
}

TEST_F(Replaying, WorksOnOtherRenderersOrIsRefusedByName) {
    const std::vector<Image> frames = Capture(false);
    for (const std::string& renderer : RendererNames()) {
        SCOPED_TRACE(renderer);
        replay_.device.renderers = {renderer};
        try {
            EXPECT_EQ(Play(options_.capture).at(1).At(1, 8), frames[1].At(1, 8));
        } catch (const NotSupportedError& error) {
            EXPECT_THAT(error.what(), testing::HasSubstr("the " + renderer + " renderer"));
        } catch (const StartupError&) {
            EXPECT_NE(renderer, "software");
        }
    }
}

TEST_F(Replaying, WhatAHeadlessProgramDrewCanBeSeen) {
    options_.renderers = {"headless"};
    {
        GraphicsDevice device(options_);
        device.Clear(kGreen);
        device.Present();
    }
    EXPECT_EQ(CountPixels(Play(options_.capture).at(0), kGreen), 256);
}

TEST_F(Replaying, HoldsWhatWasWrittenToMappedMemory) {
    {
        GraphicsDevice device(options_);
        device.Clear(kRed);
        std::memcpy(device.MapBackBuffer().Row(2), &kGreen, 4);
        device.Present();
    }
    EXPECT_EQ(Play(options_.capture).at(0).At(0, 2), kGreen);
}

TEST_F(Replaying, ASecondDeviceGetsAFileOfItsOwnAndAReplayNone) {
    const ScopedVariable variable("TESSERA_CAPTURE", folder_ / "env.capture"), renderer("TESSERA_RENDERER", {});
    for (int frames = 1; frames <= 2; ++frames) {
        GraphicsDevice device({.width = 4, .height = 4});
        for (int frame = 0; frame < frames; ++frame) device.Present();
    }
    replay_.device.useEnvironment = true;
    EXPECT_EQ(Play(folder_ / "env.capture").size(), 1);
    EXPECT_EQ(Play(folder_ / "env-2.capture").size(), 2);
    EXPECT_FALSE(std::filesystem::exists(folder_ / "env-3.capture"));
}

TEST_F(Replaying, AFileThatCannotBeWrittenStopsStartUp) {
    options_.capture = folder_ / "missing" / "file";
    EXPECT_THAT([&] { Capture(false); }, Refuses<StartupError>("cannot write the capture"));
}

TEST_F(Replaying, ACaptureCutShortPlaysToItsLastWholeFrame) {
    const std::vector<Image> frames = Capture(false);
    const std::vector<std::byte> bytes = ReadFile(options_.capture);
    std::set<std::size_t> counts;
    for (std::size_t size = 21; size < bytes.size(); size += 29) {
        const std::vector<Image> played = Play(folder_.Write("cut", std::span(bytes).first(size)));
        ASSERT_TRUE(std::equal(played.begin(), played.end(), frames.begin()));
        counts.insert(played.size());
    }
    EXPECT_THAT(counts, testing::ElementsAre(0, 1, 2));
    Play(folder_.Write("cut", std::span(bytes).first(bytes.size() - 1)));
    EXPECT_TRUE(result_.cutShort);
}

TEST_F(Replaying, OtherFilesAndVersionsAreNamed) {
    EXPECT_THAT([&] { Play(folder_ / "none"); }, Refuses<LoadError>("cannot read"));
    EXPECT_THAT([&] { Play(folder_.Write("text", std::string_view("hello"))); },
                Refuses<LoadError>("not a Tessera capture"));
    EXPECT_THAT([&] { Play(folder_.Write("new", std::string_view("Tessera capture\n\x63\0\0\0", 20))); },
                Refuses<LoadError>("version 99"));
}

TEST_F(Replaying, RefusesWhatADeviceWould) {
    using frame::Frame;
    Capture(false);
    const std::pair<std::function<void(Frame&)>, const char*> cases[] = {
        {[](Frame& frame) { frame.states.clear(); }, "a range leaves the frame"},
        {[](Frame& frame) { frame.states.at(0).clip.width = 99; }, "clip rectangle"},
        {[](Frame& frame) { frame.samplers.at(0).maxAnisotropy = 0; }, "maxAnisotropy"},
        {[](Frame& frame) { frame.sprites.at(0).texture = 7; }, "a sprite has no texture"},
        {[](Frame& frame) { frame.streams.at(0).records.bytes.count += 16; }, "outside its buffer"},
        {[](Frame& frame) { frame.attributes.at(0).offset = 12; }, "vertex input"},
        {[](Frame& frame) { frame.textures.back().texture = {0, 1}; }, "sampled while it is written"},
        {[](Frame& frame) { ++frame.draws.at(0).shading.program.generation; }, "does not exist"},
        {[](Frame& frame) { std::get<frame::MeshGeometry>(frame.draws.at(0).geometry).instances = 1 << 30; },
         "the limit for a replay"},
    };
    for (const auto& [edit, words] : cases) EXPECT_THAT([&] { Play(Edited(edit)); }, Refuses<LoadError>(words));

    const auto enlarge = [](capture::NewTexture& record) { record.desc.width = record.desc.height = 8192; };
    EXPECT_THAT([&] { Play(Edited<capture::NewTexture>(enlarge)); }, Refuses<LoadError>("more memory than the limit"));
    replay_.device.profile = GraphicsProfile::Reach;
    EXPECT_THAT([&] { Play(options_.capture); }, Refuses<NotSupportedError>("the Reach profile"));
}

TEST_F(Replaying, DamageIsDrawnOrRefusedAndNothingWorse) {
    Capture(false);
    const std::vector<std::byte> original = ReadFile(options_.capture);
    std::mt19937 random(5);
    int refused = 0;
    for (int round = 0; round < 600; ++round) {
        std::vector<std::byte> bytes = original;
        constexpr std::array kValues{0, 1, 2, 3, 4, 0x7F, 0x80, 0xFF};
        for (int change = 0; change <= round % 3; ++change)
            bytes[random() % bytes.size()] = std::byte(kValues[random() % kValues.size()]);
        try {
            Play(folder_.Write("damaged", bytes));
        } catch (const LoadError&) {
            ++refused;
        } catch (const NotSupportedError&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 100);
    EXPECT_LT(refused, 600);
}

}  // namespace
}  // namespace tessera::test
