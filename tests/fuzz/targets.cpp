#include "fuzz/targets.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

#include "capture/capture_file.hpp"
#include "content/images/textures.hpp"
#include "content/text.hpp"
#include "content/xnb/assets.hpp"
#include "content/xnb/reader.hpp"
#include "fuzz/calls.hpp"
#include "fuzz/shaders.hpp"
#include "startup/settings.hpp"
#include "support/pack.hpp"
#include "support/scratch_folder.hpp"
#include "tessera/replay.hpp"
#include "tessera/tessera.hpp"

namespace tessera::fuzz {
namespace {

using namespace std::string_view_literals;
using test::Pack;

/// Holds `page.png` for inputs to refer to, and the inputs that can only be read from a file.
const test::ScratchFolder& Folder() {
    static const test::ScratchFolder folder;
    [[maybe_unused]] static const auto page =
        folder.Write("page.png", Image(8, 8, Color::White).Encode(ImageFileFormat::Png));
    return folder;
}

/// Started only once an input has got far enough to need it.
class Stage {
public:
    GraphicsDevice& Device() {
        if (!device_) device_.emplace(DeviceOptions{.width = 8, .height = 8, .threads = 1, .useEnvironment = false});
        return *device_;
    }

    void Draw(const Texture2D& texture, Effect* effect = nullptr) {
        SpriteBatch batch(Device());
        batch.Begin({.effect = effect});
        // Few pixels, since a shader that loops for ever is stopped only after a million turns.
        batch.Draw(texture, Rect{0, 0, 2, 2}, Color::White);
        batch.End();
        Device().Finish();
    }

    void Draw(const SpriteFont& font) {
        SpriteBatch batch(Device());
        batch.Begin();
        batch.DrawString(font, "aa?\né", -font.MeasureString("a"), Color::White);
        batch.End();
        Device().Finish();
    }

    void Draw(Model model) {
        for (int index = 0; index < std::ssize(model.Animations()); ++index) model.Animate(index, 0.3F);
        model.Bounds();
        model.Draw(Matrix(1), Matrix(1), Matrix(1));
        Device().Finish();
        for (int index = 0; index < std::ssize(model.Cameras()); ++index) {
            model.CameraView(index);
            model.Cameras()[index].Projection(1);
        }
    }

    /// With whatever effect is applied.
    void DrawTriangle() {
        const std::array<VertexPositionNormalTexture, 3> corners{
            {{{0, 1, 0}, {0, 0, 1}, {0, 0}}, {{1, -1, 0}, {0, 1, 0}, {1, 0}}, {{-1, -1, 0}, {1, 0, 0}, {0, 1}}}};
        Device().DrawUserPrimitives(PrimitiveType::TriangleList, corners);
        Device().Finish();
    }

    Texture2D Blank() { return {Device(), {.width = 4, .height = 4, .mipmaps = true, .storage = true}}; }

private:
    std::optional<GraphicsDevice> device_;
};

/// For a step that may be refused while later ones still have something to find.
void Attempt(const auto& step) {
    try {
        step();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
    }
}

void UseTexture(Stage& stage, const content::TextureData& data, Bytes input) {
    const TextureLoadOptions options{AlphaMode(input.size() & 1), (input.size() & 2) != 0, (input.size() & 4) != 0};
    if (data.depth > 0) Texture3D::FromMemory(stage.Device(), input);
    else if (data.faces > 1) TextureCube::FromMemory(stage.Device(), input, options);
    else stage.Draw(content::MakeTexture2D(stage.Device(), data, options));
}

void RunPicture(Bytes input) { Image::FromMemory(input, AlphaMode::Premultiplied); }

void RunDds(Bytes input) {
    Stage stage;
    const content::TextureData data = content::DecodeDds(input);
    Attempt([&] { data.ToImage(); });
    UseTexture(stage, data, input);
}

void RunEffect(Bytes input) {
    Stage stage;
    CompiledEffect effect(stage.Device(), input);
    const Texture2D texture = stage.Blank();
    for (const EffectParameter& parameter : effect.Parameters())
        Attempt([&] {
            if (parameter.type == EffectValueType::Texture) effect.Set(parameter.name, texture);
            else effect.Set(parameter.name, std::span<const float>(effect.GetNumbers(parameter.name)));
        });
    // Each pass is compiled when it is first used, which is slow.
    const auto techniques = effect.Techniques();
    if (!techniques.empty()) effect.SetTechnique(techniques[input.size() % techniques.size()].name);
    effect.Apply();
    Attempt([&] { stage.DrawTriangle(); });
    if (effect.PassCount() <= 4) stage.Draw(texture, &effect);
}

void RunXnb(Bytes input) {
    Stage stage;
    content::xnb::Reader reader(input);
    const std::string type = reader.ReadType().name;
    if (type == "Model") return stage.Draw(Model::FromMemory(stage.Device(), input, {{Folder().Path()}}));
    if (type == "SpriteFont") return stage.Draw(SpriteFont::FromMemory(stage.Device(), input));
    if (type == "Effect") content::xnb::LoadEffect(stage.Device(), Folder().Write("input", input));
    else UseTexture(stage, content::xnb::ReadTexture(input), input);
}

void RunBmFont(Bytes input) {
    Stage stage;
    stage.Draw(SpriteFont::FromMemory(stage.Device(), input, {.references = {Folder().Path()}}));
}

void RunGltf(Bytes input) {
    Stage stage;
    stage.Draw(Model::FromMemory(stage.Device(), input, {{Folder().Path()}}));
}

void RunSpirv(Bytes input) {
    enum Model { kVertex = 0, kCompute = 5 };
    constexpr std::uint32_t kEntryPoint = 15;
    std::vector<std::uint32_t> words(input.size() / 4);
    std::ranges::copy(input.first(words.size() * 4), std::as_writable_bytes(std::span(words)).begin());
    shader::ValidateSpirv(words);
    std::size_t entry = 5;
    while ((words.at(entry) & 0xFFFF) != kEntryPoint) entry += words[entry] >> 16;

    Stage stage;
    GraphicsDevice& device = stage.Device();
    if (words[entry + 1] == kCompute) {
        device.SetStorageBuffer(0, StorageBuffer(device, 40));
        device.SetStorageImage(1, stage.Blank());
        ComputeEffect::FromSpirv(device, words).Dispatch(2);
        device.Finish();
    } else if (words[entry + 1] == kVertex) {
        ShaderEffect::FromSpirv(device, {words, SampleShaders().front().fragment}).Apply();
        stage.DrawTriangle();
    } else {
        ShaderEffect effect = ShaderEffect::FromSpirv(device, {.fragment = words});
        device.SetTexture(1, TextureCube(device, {.size = 2, .mipmaps = true}));
        device.SetTexture(2, Texture3D(device, {2, 2, 2}));
        stage.Draw(stage.Blank(), &effect);
    }
}

std::vector<ByteVector> SpirvSeeds() {
    std::vector<ByteVector> seeds;
    for (const shader::CompiledGlsl& one : SampleShaders())
        seeds.push_back(Pack(one.vertex, one.fragment, one.compute));
    return seeds;
}

/// Within the limits of a replay a file can still ask for minutes of drawing, which would look like a hang.
bool IsSlowToDraw(const frame::Frame& frame) {
    const auto slowDraw = [](const frame::Draw& draw) {
        const auto* mesh = std::get_if<frame::MeshGeometry>(&draw.geometry);
        return mesh && mesh->instances > 300 && mesh->instances <= 1 << 26;
    };
    const auto slowCommand = [](const frame::Command& command) {
        const auto* dispatch = std::get_if<frame::Dispatch>(&command);
        return dispatch && double(dispatch->groups[0]) * dispatch->groups[1] * dispatch->groups[2] > 300;
    };
    return std::ranges::any_of(frame.draws, slowDraw) || std::ranges::any_of(frame.commands, slowCommand);
}

void RunCapture(Bytes input) {
    const std::filesystem::path path = Folder().Write("input", input);
    capture::CaptureReader reader(path);
    while (const auto record = reader.Next())
        if (const auto* frame = std::get_if<frame::Frame>(&*record); frame && IsSlowToDraw(*frame)) return;
    Replay(path, {}, {SmallOptions(), 1 << 20});
}

std::vector<ByteVector> CaptureSeeds() {
    std::vector<ByteVector> seeds;
    for (std::uint32_t seed = 0; seed < 24; ++seed) {
        const test::ScratchFolder folder;
        DeviceOptions options = SmallOptions();
        options.capture = folder / "capture";
        MakeCalls(RandomBytes(seed, 700), options);
        seeds.push_back(ReadFile(options.capture));
    }
    return seeds;
}

/// The first line is the command line, and the rest a settings file.
void RunSettings(Bytes input) {
    std::string_view text = AsChars(input), line = content::TakeUntil(text, "\n");
    DeviceOptions options{.settingsFile = Folder().Write("input", text), .useEnvironment = false};
    while (!line.empty()) options.arguments.emplace_back(content::TakeUntil(line, " "));
    startup::ResolveForSideTask(options);
}

std::vector<ByteVector> SettingsSeeds() {
    return {
        Pack("--renderer software --threads=2 level.map\nrenderer = [\"vulkan\", \"software\"]\ndebug = true\n"
             "[windows]\nthreads = 3\n"sv)};
}

void RunApi(Bytes input) {
    DeviceOptions flushing = SmallOptions();
    flushing.flushEveryCommand = true;
    const std::string difference = RepeatCalls(MakeCalls(input, SmallOptions()), flushing);
    if (!difference.empty()) throw std::logic_error("with flushes, and without the calls that threw, " + difference);
}

std::vector<ByteVector> ApiSeeds() {
    std::vector<ByteVector> seeds(24);
    for (std::uint32_t seed = 0; seed < seeds.size(); ++seed) seeds[seed] = RandomBytes(seed, 1000);
    return seeds;
}

constexpr Target kTargets[] = {{"api", RunApi, ApiSeeds},
                               {"bmfont", RunBmFont, BmFontSeeds, Shape::Text},
                               {"capture", RunCapture, CaptureSeeds},
                               {"dds", RunDds, DdsSeeds},
                               {"effect", RunEffect, EffectSeeds},
                               {"gltf", RunGltf, GltfSeeds, Shape::Text},
                               {"picture", RunPicture, PictureSeeds},
                               {"settings", RunSettings, SettingsSeeds, Shape::Text},
                               {"spirv", RunSpirv, SpirvSeeds, Shape::Spirv},
                               {"xnb", RunXnb, XnbSeeds, Shape::Xnb}};

}  // namespace

std::span<const Target> Targets() { return kTargets; }

}  // namespace tessera::fuzz
