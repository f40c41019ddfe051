// A whole small game. Move the bat with the mouse, the arrow keys, a finger or a gamepad; Space, a click or A serves.
// F11 switches to full screen and Escape leaves. `bricks --demo FILE.png` plays by itself off screen, and saves a
// frame.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <tessera/tessera.hpp>

using namespace tessera;

namespace {

constexpr Vector2 kField{480, 320}, kBrick{40, 14}, kBat{64, 8}, kBall{6, 6};
constexpr float kBatY = 300, kBatSpeed = 360, kServeSpeed = 190, kTopSpeed = 380;
constexpr std::array<Color, 6> kRowColors{
    {{235, 87, 87}, {242, 153, 74}, {242, 201, 76}, {111, 207, 151}, {86, 204, 242}, {155, 120, 240}}};

struct Brick {
    Vector2 centre;
    Color color;
};

bool Overlap(Vector2 centre, Vector2 size, Vector2 otherCentre, Vector2 otherSize) {
    const Vector2 gap = glm::abs(centre - otherCentre) - (size + otherSize) / 2.0F;
    return gap.x < 0 && gap.y < 0;
}

class Bricks : public Game {
public:
    explicit Bricks(std::vector<std::string> arguments) {
        graphics_.preferred = {.width = int(kField.x),
                               .height = int(kField.y),
                               .window = WindowOptions{.title = "Bricks", .width = 960, .height = 640},
                               .depth = DepthFormat::None,
                               .arguments = std::move(arguments)};
    }

    /// Follows the ball, as a player would.
    void PlayAlone(InputState& input) const {
        input.keyboard.Set(Keys::Space, !served_);
        input.keyboard.Set(Keys::Left, ball_.x < bat_.x - 12);
        input.keyboard.Set(Keys::Right, ball_.x > bat_.x + 12);
    }
    int Score() const { return score_; }

private:
    void Initialize() override { BuildWall(); }

    void LoadContent() override {
        batch_.emplace(GetDevice());
        font_ = SpriteFont::Default(GetDevice(), 16);
        white_.emplace(GetDevice(), TextureOptions{.width = 1, .height = 1});
        white_->SetData(std::array{Color::White});
    }

    void Update(const GameTime& time) override {
        const InputState& input = GetInput();
        if (input.keyboard.WasPressed(Keys::Escape)) Exit();
        if (input.keyboard.WasPressed(Keys::F11)) graphics_.ToggleFullScreen();
        MoveBat(input, time.ElapsedSeconds());
        if (served_) return MoveBall(time.ElapsedSeconds());

        ball_ = bat_ - Vector2(0, kBat.y);
        if (input.keyboard.WasPressed(Keys::Space) || input.mouse.WasPressed(MouseButton::Left) ||
            input.gamePads[0].WasPressed(Buttons::A))
            Serve();
    }

    void Draw(const GameTime& /*time*/) override {
        GetDevice().Clear({18, 20, 32});
        const auto box = [&](Vector2 centre, Vector2 size, Color color) {
            batch_->Draw(*white_, {.position = centre - size / 2.0F, .size = size, .color = color});
        };
        const auto text = [&](const std::string& line, float y) {
            batch_->DrawString(*font_, line, {std::floor((kField.x - font_->MeasureString(line).x) / 2), y},
                               Color::White);
        };
        batch_->Begin();
        for (const Brick& brick : bricks_) box(brick.centre, kBrick - 2.0F, brick.color);
        box(bat_, kBat, {220, 224, 235});
        box(ball_, kBall, Color::White);
        text("Score " + std::to_string(score_) + "     Balls " + std::to_string(balls_), 8);
        if (!served_) text(balls_ > 0 ? "Press Space or click to serve" : "Game over. Serve to play again", 200);
        batch_->End();
    }

    void BuildWall() {
        bricks_.clear();
        for (int row = 0; row < int(kRowColors.size()); ++row)
            for (int column = 0; column < int(kField.x / kBrick.x); ++column)
                bricks_.push_back({(Vector2(column, row + 3) + 0.5F) * kBrick, kRowColors[row]});
    }

    void Serve() {
        if (balls_ == 0) {
            balls_ = 3;
            score_ = 0;
            BuildWall();
        }
        velocity_ = Vector2(0.6F, -0.8F) * kServeSpeed;
        served_ = true;
    }

    void MoveBat(const InputState& input, float seconds) {
        const float stick = input.gamePads[0].leftStick.x;
        const int keys = int(input.keyboard.IsDown(Keys::Right)) - int(input.keyboard.IsDown(Keys::Left));
        bat_.x += (std::abs(stick) > 0.2F ? stick : float(keys)) * kBatSpeed * seconds;
        // A finger moves the mouse too.
        for (const InputEvent& event : input.events)
            if (event.kind == InputEvent::Kind::MouseMove) bat_.x = event.pointer.position.x;
        bat_.x = std::clamp(bat_.x, kBat.x / 2, kField.x - kBat.x / 2);
    }

    void MoveBall(float seconds) {
        // One axis at a time, so that a hit says which way to bounce.
        for (const int axis : {0, 1}) {
            const float before = ball_[axis];
            ball_[axis] += velocity_[axis] * seconds;
            const auto hit = std::ranges::find_if(
                bricks_, [&](const Brick& brick) { return Overlap(ball_, kBall, brick.centre, kBrick); });
            if (hit != bricks_.end()) {
                bricks_.erase(hit);
                score_ += 10;
            } else if (ball_.x >= kBall.x / 2 && ball_.x <= kField.x - kBall.x / 2 && ball_.y >= kBall.y / 2) {
                continue;
            }
            ball_[axis] = before;
            velocity_[axis] = -velocity_[axis];
        }
        if (velocity_.y > 0 && Overlap(ball_, kBall, bat_, kBat)) {
            const float speed = std::min(glm::length(velocity_) * 1.04F, kTopSpeed);
            velocity_ = glm::normalize(Vector2((ball_.x - bat_.x) / (kBat.x / 2) * 1.5F, -1)) * speed;
        }
        if (ball_.y > kField.y) --balls_;
        if (ball_.y > kField.y || bricks_.empty()) served_ = false;
        if (bricks_.empty()) BuildWall();
    }

    GraphicsDeviceManager graphics_{*this};
    std::optional<SpriteBatch> batch_;
    std::optional<SpriteFont> font_;
    std::optional<Texture2D> white_;

    std::vector<Brick> bricks_;
    Vector2 bat_{kField.x / 2, kBatY}, ball_{0}, velocity_{0};
    int score_ = 0, balls_ = 3;
    bool served_ = false;
};

}  // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    Bricks game(arguments);
    if (arguments.size() >= 2 && arguments[0] == "--demo") {
        game.Run({.frames = 1200, .offScreen = true, .script = [&](std::int64_t, InputState& input) {
                      game.PlayAlone(input);
                  }});
        game.GetDevice().ReadBackBuffer().Save(arguments[1]);
    } else {
        game.Run();
    }
    std::printf("Score: %d\n", game.Score());
} catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
