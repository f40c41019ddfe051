// Times the calls that record a frame, without the drawing, beside the limits that are set for them.
//
// usage: recording [RENDERER]   (default software, which reads each frame on other cores in between)
#include <fmt/format.h>

#include <limits>
#include <tessera/tessera.hpp>

#include "row.hpp"

namespace {

using namespace tessera;

constexpr int kFrames = 12, kDraws = 5000, kSprites = 60000, kResources = 256;
constexpr double kSpriteLimitNs = 15, kDrawLimitNs = 150;

class Bench {
public:
    explicit Bench(const std::string& renderer)
        : device_({.width = 256, .height = 256, .renderers = {renderer}}), batch_(device_) {
        for (int index = 0; index < kResources; ++index) {
            textures_.emplace_back(device_, TextureOptions{2, 2});
            meshes_.emplace_back(device_, triangle_);
        }
        effect_.EnableDefaultLighting();
        effect_.texture = textures_[0];
        device_.SetIndexBuffer(IndexBuffer(device_, std::array<std::uint16_t, 3>{0, 1, 2}));
    }

    void Run() {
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
        Sprites("a sprite in Immediate mode, which is a draw", kDraws, 1, SpriteSortMode::Immediate);
    }

private:
    /// Noise only slows, so the best frame counts.
    template <class Record>
    void Row(const std::string& name, int calls, double limit, Record record) {
        double best = std::numeric_limits<double>::infinity();
        for (int frame = 0; frame < kFrames; ++frame) {
            device_.Clear(Color::Black);
            best = std::min(best, bench::Milliseconds(record));
            device_.Finish();
        }
        bench::PrintRow(name, 1e6 * best / calls, limit, 1);
    }

    template <class Change>
    void Meshes(const std::string& name, Change change) {
        device_.SetVertexBuffer(meshes_[0]);
        Row(name, kDraws, kDrawLimitNs, [&] {
            for (int index = 0; index < kDraws; ++index) {
                change(index);
                effect_.world[3].x = float(index) / kDraws;
                effect_.Apply();
                device_.DrawIndexedPrimitives(PrimitiveType::TriangleList, 0, 0, 1);
            }
        });
    }

    void Sprites(const std::string& name, int count, int textures, SpriteSortMode sort) {
        Row(name, count, sort == SpriteSortMode::Immediate ? kDrawLimitNs : kSpriteLimitNs, [&] {
            batch_.Begin({sort});
            for (int index = 0; index < count; ++index)
                batch_.Draw(textures_[index & (textures - 1)], Vector2(index & 255, index >> 8), Color::White);
            batch_.End();
        });
    }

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
