// Times the calls that record a frame, without the drawing, and prints a Markdown table.
//
// usage: recording [RENDERER]   (default software, which reads each frame on other cores in between)
#include <fmt/format.h>

#include <chrono>
#include <limits>
#include <tessera/tessera.hpp>

namespace {

using namespace tessera;
using Nanoseconds = std::chrono::duration<double, std::nano>;

constexpr int kFrames = 12, kDraws = 5000, kSprites = 60000, kResources = 256;

template <class Action>
double Time(Action action) {
    const auto start = std::chrono::steady_clock::now();
    action();
    return Nanoseconds(std::chrono::steady_clock::now() - start).count();
}

class Bench {
public:
    explicit Bench(const std::string& renderer)
        : options_{.width = 256, .height = 256, .renderers = {renderer}}, device_(options_), batch_(device_) {
        for (int index = 0; index < kResources; ++index) {
            textures_.emplace_back(device_, TextureOptions{2, 2});
            meshes_.emplace_back(device_, triangle_);
        }
        effect_.EnableDefaultLighting();
        effect_.texture = textures_[0];
        device_.SetIndexBuffer(IndexBuffer(device_, std::array<std::uint16_t, 3>{0, 1, 2}));
    }

    void Run() {
        fmt::print("| {:48} | {:>8} |\n|---|--:|\n", "Call", "ns");
        Meshes("Apply and draw", [](int) {});
        Meshes("the same, with another buffer and texture", [&](int index) {
            device_.SetVertexBuffer(meshes_[index % kResources]);
            effect_.texture = textures_[index % kResources];
        });
        Meshes("the same, with another blend state",
               [&](int index) { device_.SetBlendState(index % 2 ? BlendState::Opaque : BlendState::AlphaBlend); });
        Meshes("the same, after SetData with Discard",
               [&](int) { meshes_[0].SetData(triangle_, 0, SetDataOptions::Discard); });
        Sprites("a sprite", kSprites, 1, SpriteSortMode::Deferred);
        Sprites("a sprite, each with another texture", kSprites, kResources, SpriteSortMode::Deferred);
        Sprites("a sprite in Immediate mode", kDraws, 1, SpriteSortMode::Immediate);
        Row("a new 1920 x 1080 device, and its end", 1, [&] {
            DeviceOptions options = options_;
            options.width = 1920;
            options.height = 1080;
            const GraphicsDevice device(options);
        });
    }

private:
    /// Noise only slows, so the best frame counts.
    template <class Record>
    void Row(std::string_view name, int calls, Record record) {
        double best = std::numeric_limits<double>::infinity();
        for (int frame = 0; frame < kFrames; ++frame) {
            device_.Clear(Color::Black);
            best = std::min(best, Time(record));
            device_.Finish();
        }
        fmt::print("| {:48} | {:8.1f} |\n", name, best / calls);
    }

    template <class Change>
    void Meshes(std::string_view name, Change change) {
        device_.SetVertexBuffer(meshes_[0]);
        Row(name, kDraws, [&] {
            for (int index = 0; index < kDraws; ++index) {
                change(index);
                effect_.world[3].x = float(index) / kDraws;
                effect_.Apply();
                device_.DrawIndexedPrimitives(PrimitiveType::TriangleList, 0, 0, 1);
            }
        });
    }

    void Sprites(std::string_view name, int count, int textures, SpriteSortMode sort) {
        Row(name, count, [&] {
            batch_.Begin({sort});
            for (int index = 0; index < count; ++index)
                batch_.Draw(textures_[index & (textures - 1)], Vector2(index & 255, index >> 8), Color::White);
            batch_.End();
        });
    }

    DeviceOptions options_;
    GraphicsDevice device_;
    SpriteBatch batch_;
    BasicEffect effect_{device_};
    std::array<VertexPositionNormalTexture, 3> triangle_{{{{0, 0, 0}}, {{0, 0.01F, 0}}, {{0.01F, 0, 0}}}};
    std::vector<Texture2D> textures_;
    std::vector<VertexBuffer> meshes_;
};

}  // namespace

int main(int argc, char** argv) try {
    Bench(argc > 1 ? argv[1] : "software").Run();
} catch (const std::exception& error) {
    fmt::print(stderr, "recording: {}\n", error.what());
    return 2;
}
