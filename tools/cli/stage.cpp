#include "stage.hpp"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "numbers.hpp"
#include "tessera/stock_effects.hpp"

namespace tessera::cli {
namespace {

constexpr float kFieldOfView = 0.6f, kMargin = 1.08f;

Color ParseColor(std::string_view text) {
    const std::string name = CLI::detail::to_lower(std::string(text));
    if (name == "transparent") return Color::Transparent;
    if (name == "black") return Color::Black;
    if (name == "white") return Color::White;
    const std::string_view digits = text.substr(text.starts_with('#'));
    std::uint32_t value = 0;
    if ((digits.size() != 6 && digits.size() != 8) || !Parse(digits, value, 16)) {
        throw CLI::ValidationError("--background",
                                   fmt::format("{:?} is not RRGGBB, RRGGBBAA, transparent, black or white", text));
    }
    if (digits.size() == 6) value = value << 8 | 0xFF;
    return Color::FromNonPremultiplied(
        {std::uint8_t(value >> 24), std::uint8_t(value >> 16), std::uint8_t(value >> 8), std::uint8_t(value)});
}

/// By name, or else by number.
template <class Items>
std::optional<int> Choose(const std::string& text, const Items& items, const Model& model,
                          int (Model::*find)(std::string_view) const) {
    if (text.empty()) return {};
    int index = 0;
    const bool named = std::ranges::any_of(items, [&](const auto& item) { return item.name == text; });
    return !named && Parse(text, index) && index >= 0 && index < std::ssize(items) ? index : (model.*find)(text);
}

void LightXnaPart(const ModelMeshPart& part) {
    const bool hasNormals = std::ranges::count(part.vertices.Declaration().Elements(), VertexElementUsage::Normal,
                                               &VertexElement::usage) > 0;
    EffectLights* lights = dynamic_cast<ClassicEffect*>(part.effect.get()) ? part.effect->Lights() : nullptr;
    if (lights && hasNormals) lights->EnableDefaultLighting();
}

}  // namespace

void StageOptions::AddTo(CLI::App& app) {
    const auto setSize = [this](const std::string& text) {
        const auto size = ParsePair<int>("--size", text, "xX");
        if (std::min(size.first, size.second) < 1) throw CLI::ValidationError("--size", "each side must be 1 or more");
        std::tie(device.width, device.height) = size;
    };
    const auto setOrbit = [this](const std::string& text) {
        std::tie(orbit.yaw, orbit.pitch) = ParsePair<float>("--orbit", text, ",");
    };
    const auto setBackground = [this](const std::string& text) { background = ParseColor(text); };

    app.add_option_function<std::string>("--size", setSize,
                                         fmt::format("In pixels [{}x{}]", device.width, device.height))
        ->type_name("WxH");
    AddRendererOption(app, device.renderers);
    app.add_option("--samples", samples, "For smooth edges [4, or what the renderer has]")
        ->type_name("N")
        ->check(CLI::IsMember({1, 2, 4, 8}));
    app.add_option_function<std::string>("--background", setBackground,
                                         "RRGGBB, RRGGBBAA, transparent, black or white [5c626c]")
        ->type_name("COLOR");
    auto* own = app.add_option("--camera", camera, "One of the file's cameras, by name or number")->type_name("NAME");
    app.add_option_function<std::string>("--orbit", setOrbit, "Degrees right of and above the front [30,20]")
        ->type_name("YAW,PITCH")
        ->excludes(own);
    app.add_option("--zoom", orbit.zoom, "At 1 the model just fits [1]")
        ->transform(Between(0.01f, 100.0f))
        ->excludes(own);
    app.add_option("--animation", animation, "By name or number [the first]")->type_name("NAME");
    app.add_option("--scene", model.scene, "By number [the one that the file names]")
        ->type_name("N")
        ->transform(Between(0, 1 << 30));
    app.add_flag("--allow-outside", model.references.allowOutside, "Let the model read files outside its folder");
}

DeviceOptions StageOptions::ForDevice() const {
    DeviceOptions options = device;
    options.depth = DepthFormat::Depth24;
    options.samples = samples.value_or(4);
    options.required = {Capability::ThreeD};
    // As flags, since those are stronger than TESSERA_RENDERER.
    if (!device.renderers.empty())
        options.arguments = {"--renderer", fmt::format("{}", fmt::join(device.renderers, ","))};
    return options;
}

Stage::Stage(GraphicsDevice& device, const std::filesystem::path& path, const StageOptions& options)
    : device_(device), model_(Model::FromFile(device, path, options.model)), background_(options.background) {
    if (const int applied = device.GetPresentationParameters().samples; options.samples && applied != options.samples) {
        Fail<NotSupportedError>("the {} renderer cannot take {} samples here; try --samples {}", device.RendererName(),
                                *options.samples, applied);
    }
    try {
        camera_ = Choose(options.camera, model_.Cameras(), model_, &Model::FindCamera);
        animation_ = Choose(options.animation, model_.Animations(), model_, &Model::FindAnimation);
        const BoundingBox box = model_.Bounds();
        if (box.IsEmpty()) throw ArgumentError("it has nothing to draw");
        if (!std::isfinite(glm::distance(box.min, box.max))) throw ArgumentError("it is too large to frame");
        // Throws for an impossible lens, while the file can be named.
        if (camera_) model_.Cameras()[*camera_].Projection(1);
    } catch (const ArgumentError& error) {
        Fail<ArgumentError>("{:?}: {}", PathToText(path), error.what());
    }
    if (!animation_ && !model_.Animations().empty()) animation_ = 0;
    for (const ModelMesh& mesh : model_.Meshes()) std::ranges::for_each(mesh.parts, LightXnaPart);
}

void Stage::Pose(double seconds) {
    if (!animation_) return;
    const float duration = model_.Animations()[*animation_].duration;
    model_.Animate(*animation_,
                   float(float(seconds) > duration && duration > 0 ? std::fmod(seconds, duration) : seconds));
}

void Stage::Frame(bool moving) {
    constexpr int kPoses = 24;
    moving_ = moving;
    bounds_ = {};
    for (int i = 0; moving && animation_ && i <= kPoses; ++i) {
        Pose(model_.Animations()[*animation_].duration * (float(i) / kPoses));
        bounds_.Add(model_.Bounds(), Matrix(1));
    }
    bounds_.Add(model_.Bounds(), Matrix(1));
}

void Stage::Draw(const Orbit& orbit, float turn) {
    device_.Clear(background_);
    const Viewport viewport = device_.GetViewport();
    const float aspect = float(viewport.width) / float(viewport.height);
    const Matrix centred = CreateRotationY(glm::radians(turn)) * CreateTranslation(-bounds_.Center());
    if (camera_) {
        model_.Draw(CreateTranslation(bounds_.Center()) * centred, model_.CameraView(*camera_),
                    model_.Cameras()[*camera_].Projection(aspect));
        return;
    }

    // The model moves and the eye does not, so the light always falls from the same side of the picture.
    const float radius = std::max(glm::distance(bounds_.min, bounds_.max) / 2, 1e-12f);
    const Matrix world = CreateRotationX(glm::radians(orbit.pitch)) * CreateRotationY(glm::radians(-orbit.yaw)) *
                         CreateScale(Vector3(1 / radius)) * centred;
    const Matrix lens = CreatePerspectiveFieldOfView(kFieldOfView, aspect, 1, 2);
    const Vector2 focal = Vector2(lens[0][0], lens[1][1]) * kMargin;
    float distance = glm::length(Vector2(std::max(focal.x, focal.y), 1)) / kMargin;
    if (!moving_) {
        distance = 1.1f;
        for (int i = 0; i < 8; ++i) {
            const Vector4 corner =
                world * Vector4(glm::mix(bounds_.min, bounds_.max, glm::bvec3(i & 1, i & 2, i & 4)), 1);
            distance =
                std::max(distance, corner.z + std::max(std::abs(corner.x) * focal.x, std::abs(corner.y) * focal.y));
        }
    }
    distance /= orbit.zoom;
    model_.Draw(
        world, CreateTranslation({0, 0, -distance}),
        CreatePerspectiveFieldOfView(kFieldOfView, aspect, std::max(distance - 1.5f, distance / 100), distance + 1.5f));
}

}  // namespace tessera::cli
