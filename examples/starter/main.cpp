// A game to start from: the arrow keys move a square. `--check GOLDEN.png` tests its picture, with no window.
#include <iostream>
#include <tessera/tessera.hpp>

using namespace tessera;

class MyGame : public Game {
public:
    MyGame() { graphics_.preferred.window->title = "My game"; }

private:
    void LoadContent() override {
        batch_.emplace(GetDevice());
        font_ = SpriteFont::Default(GetDevice(), 24);
        player_ = Texture2D::FromImage(GetDevice(), Image(48, 48, Color::Orange));
    }

    void Update(const GameTime& time) override {
        const KeyboardState& keys = GetInput().keyboard;
        if (keys.IsDown(Keys::Escape)) Exit();
        const Vector2 direction(keys.IsDown(Keys::Right) - keys.IsDown(Keys::Left),
                                keys.IsDown(Keys::Down) - keys.IsDown(Keys::Up));
        position_ += direction * 300.0f * time.ElapsedSeconds();
    }

    void Draw(const GameTime&) override {
        GetDevice().Clear(Color::CornflowerBlue);
        batch_->Begin();
        batch_->Draw(*player_, position_, Color::White);
        batch_->DrawString(*font_, "Use the arrow keys", {16, 12}, Color::White);
        batch_->End();
    }

    GraphicsDeviceManager graphics_{*this};
    std::optional<SpriteBatch> batch_;
    std::optional<SpriteFont> font_;
    std::optional<Texture2D> player_;
    Vector2 position_{376, 216};
};

int main(int argc, char** argv) try {
    MyGame game;
    if (argc == 3 && std::string_view(argv[1]) == "--check") {
        const auto holdRight = [](std::int64_t /*update*/, InputState& input) {
            input.keyboard.Set(Keys::Right, true);
        };
        game.Run({.frames = 30, .offScreen = true, .script = holdRight});
        const ImageComparison result = MatchGolden(game.GetDevice().ReadBackBuffer(), argv[2]);
        std::cout << result.message << '\n';
        return result ? 0 : 1;
    }
    game.Run();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
