// Times frames with ten times the work beside ten of the small ones, and what an idle device costs.
#include <ctime>
#include <functional>
#include <random>
#include <tessera/tessera.hpp>
#include <thread>

#include "row.hpp"

namespace {

using namespace tessera;
using Draw = std::function<void(int count)>;

constexpr int kWidth = 1920, kHeight = 1080;

/// The same scatter for every count, so that more work is more of the same.
std::vector<Vector2> Scatter(int count) {
    std::mt19937 random;
    std::vector<Vector2> points(count);
    for (Vector2& point : points) point = {float(random() % 4096) / 4096, float(random() % 4096) / 4096};
    return points;
}

void CompareTenfold(GraphicsDevice& device, const std::string& things, int count, const Draw& draw) {
    const auto time = [&](int amount, int runs) {
        return bench::LeastMilliseconds(runs, [&] {
            device.Clear(Color::Black);
            draw(amount);
            device.Finish();
        });
    };
    bench::PrintRow(std::to_string(10 * count) + ' ' + things, time(10 * count, 4), 11 * time(count, 10), 1);
}

void Sprites(GraphicsDevice& device, int count) {
    Texture2D texture(device, {8, 8});
    texture.SetData(std::vector(64, Color{20, 40, 60, 128}));
    SpriteBatch batch(device);
    CompareTenfold(device, "sprites", count, [&, points = Scatter(10 * count)](int amount) {
        batch.Begin();
        for (const Vector2 point : std::span(points).first(amount))
            batch.Draw(texture, point * Vector2(kWidth, kHeight), Color::White);
        batch.End();
    });
}

void Triangles(GraphicsDevice& device, int count, bool drawEach) {
    std::vector<VertexPositionColor> vertices;
    for (const Vector2 point : Scatter(10 * count))
        for (const Vector2 corner : {Vector2(0), Vector2(0, 0.01F), Vector2(0.006F, 0)})
            vertices.push_back({{2.0F * point - 1.0F + corner, 0}, Color::White});
    device.SetVertexBuffer(VertexBuffer(device, vertices));
    device.SetBlendState(BlendState::Additive);
    BasicEffect effect(device);
    CompareTenfold(device, drawEach ? "draws" : "triangles", count, [&](int amount) {
        const int together = drawEach ? 1 : amount;
        for (int first = 0; first < amount; first += together) {
            effect.alpha = float(first % 100 + 1) / 100;
            effect.Apply();
            device.DrawPrimitives(PrimitiveType::TriangleList, 3 * first, together);
        }
    });
}

void Idle() {
    constexpr std::chrono::milliseconds kRest{300};
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(kRest);
    const double used = 1e3 * double(std::clock() - before + 1) / CLOCKS_PER_SEC;
    bench::PrintRow("CPU time while idle, beside 1% of a core", used, double(kRest.count()) / 100, 1);
}

}  // namespace

int main() try {
    GraphicsDevice device({.width = kWidth, .height = kHeight, .renderers = {"software"}});
    for (const int count : {10'000, 200'000}) Sprites(device, count);
    for (const int count : {10'000, 200'000}) Triangles(device, count, false);
    for (const int count : {2'000, 30'000}) Triangles(device, count, true);
    Idle();
} catch (const std::exception& error) {
    std::fprintf(stderr, "scaling: %s\n", error.what());
    return 2;
}
