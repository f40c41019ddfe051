// tessera view: a model in a window.
#include <fmt/format.h>

#include <utility>

#include "base/files.hpp"
#include "numbers.hpp"
#include "stage.hpp"
#include "tessera/game.hpp"
#include "tessera/sprite_batch.hpp"

namespace tessera::cli {
namespace {

struct Options {
    StageOptions stage{.device = {.width = 960, .height = 640}};
    std::string model;
    std::optional<int> frames;
};

class Viewer : public Game {
public:
    explicit Viewer(const Options& options) : options_(options), orbit_(options.stage.orbit) {
        graphics_.preferred = options.stage.ForDevice();
        graphics_.preferred.window = {.title = PathToText(PathFromText(options.model).filename())};
        graphics_.preferred.mode = PresentationMode::MatchWindow;
    }

private:
    void LoadContent() override {
        stage_.emplace(GetDevice(), PathFromText(options_.model), options_.stage).Frame(true);
        batch_.emplace(GetDevice());
        font_ = SpriteFont::Default(GetDevice(), 14);
    }

    void Update(const GameTime& time) override {
        const auto& keyboard = GetInput().keyboard;
        const auto& mouse = GetInput().mouse;
        if (keyboard.WasPressed(Keys::Escape)) Exit();
        if (keyboard.WasPressed(Keys::Space)) paused_ = !paused_;
        if (keyboard.WasPressed(Keys::R)) orbit_ = options_.stage.orbit;
        if (!paused_) seconds_ += time.ElapsedSeconds();

        const auto axis = [&](Keys less, Keys more) { return float(keyboard.IsDown(more) - keyboard.IsDown(less)); };
        Vector2 degrees =
            Vector2(axis(Keys::Left, Keys::Right), axis(Keys::Up, Keys::Down)) * 90.0f * time.ElapsedSeconds();
        for (const InputEvent& event : GetInput().events) degrees += Dragged(event) * 0.4f;
        orbit_.yaw -= degrees.x;
        orbit_.pitch = std::clamp(orbit_.pitch + degrees.y, -90.0f, 90.0f);
        orbit_.zoom = std::clamp(orbit_.zoom * std::pow(1.1f, mouse.wheel.y), 0.05f, 50.0f);
    }

    /// How far the event moved the mouse with its left button held.
    Vector2 Dragged(const InputEvent& event) {
        if (event.kind == InputEvent::Kind::MouseButton && event.button == MouseButton::Left)
            grip_ = event.down ? std::optional(event.pointer.position) : std::nullopt;
        if (event.kind != InputEvent::Kind::MouseMove || !grip_) return Vector2(0);
        return event.pointer.position - std::exchange(*grip_, event.pointer.position);
    }

    void Draw(const GameTime&) override {
        const auto start = std::chrono::steady_clock::now();
        stage_->Pose(seconds_);
        stage_->Draw(orbit_);
        const std::string text = fmt::format("{}  {:.1f} ms\nDrag to orbit, wheel to zoom, Space to pause, R to reset",
                                             GetDevice().RendererName(), milliseconds_);
        batch_->Begin();
        batch_->DrawString(*font_, text, {11, 9}, Color::Black);
        batch_->DrawString(*font_, text, {10, 8}, Color::White);
        batch_->End();
        // So that the time covers the drawing, and not the wait for the display.
        GetDevice().Finish();
        const float taken = std::chrono::duration<float, std::milli>(std::chrono::steady_clock::now() - start).count();
        milliseconds_ += (taken - milliseconds_) * (milliseconds_ == 0 ? 1 : 0.1f);
    }

    GraphicsDeviceManager graphics_{*this};
    const Options& options_;
    std::optional<Stage> stage_;
    std::optional<SpriteBatch> batch_;
    std::optional<SpriteFont> font_;
    Orbit orbit_;
    std::optional<Vector2> grip_;
    double seconds_ = 0;
    float milliseconds_ = 0;
    bool paused_ = false;
};

void SetUp(CLI::App& app) {
    static Options options;
    app.add_option("MODEL", options.model, "A .gltf, .glb or .xnb file")->required()->type_name("");
    options.stage.AddTo(app);
    app.add_option("--exit-after", options.frames, "Close after N frames")
        ->type_name("N")
        ->transform(Between(1, 1 << 30));
    app.callback([] { Viewer(options).Run({.frames = options.frames}); });
}

const Command kView{"view", "Show a model in a window, with an orbit camera", SetUp};

}  // namespace
}  // namespace tessera::cli
