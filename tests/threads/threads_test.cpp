// One scene that keeps every threaded part busy. scripts/threads.sh runs it under ThreadSanitizer.
#include <future>
#include <random>
#include <thread>

#include "support/fake_output.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

/// Several tiles each way, and not a whole number of them.
constexpr int kWidth = 330, kHeight = 210;

struct Results {
    std::vector<Image> pictures;
    std::vector<std::uint32_t> sums;
    std::vector<std::int64_t> pixelCounts;

    bool operator==(const Results&) const = default;
};

class Scene {
public:
    explicit Scene(const DeviceOptions& options) : device_(options, FakeEnvironment(faults_)) {}

    Results Play() {
        for (int frame = 0; frame < 2; ++frame) {
            Refill();
            DrawMeshes(frame == 0 ? multisampled_ : plain_);
            DrawSprites(frame == 0 ? multisampled_ : plain_);
            device_.Present();
            Compute();
        }
        results_.pictures.push_back(device_.ReadBackBuffer());
        if (device_.GetWindow()) results_.pictures.push_back(FakeWindowOf(device_).screen);
        return results_;
    }

private:
    float Upto(int limit) { return float(random_() % unsigned(limit * 16)) / 16; }
    Color AnyColor() { return std::bit_cast<Color>(std::uint32_t(random_())); }

    /// While the last frame may still be reading it.
    void Refill() {
        std::vector<Color> texels(std::size_t(texture_.Width()) * texture_.Height(), AnyColor());
        for (std::size_t i = 0; i < texels.size(); i += 37) texels[i] = AnyColor();
        texture_.SetData(texels);
        texture_.GenerateMips();
    }

    void DrawMeshes(const RenderTarget2D& target) {
        std::vector<VertexPositionColorTexture> vertices;
        for (int triangle = 0; triangle < 3000; ++triangle) {
            const Vector3 corner{Upto(kWidth), Upto(kHeight), Upto(8) / 8};
            const int size = triangle % 300 == 0 ? 200 : 12;
            for (int i = 0; i < 3; ++i)
                vertices.push_back({corner + Vector3{Upto(size), Upto(size), 0}, AnyColor(), {Upto(1), Upto(1)}});
        }
        device_.SetRenderTarget(target);
        device_.Clear(Color::CornflowerBlue);
        device_.SetBlendState(BlendState::Opaque);
        device_.SetDepthStencilState(DepthStencilState::Default);
        device_.SetRasterizerState(RasterizerState::CullNone);
        BasicEffect effect(device_);
        effect.texture = texture_;
        effect.vertexColorEnabled = true;
        effect.projection = CreateOrthographicOffCenter(0, kWidth, kHeight, 0, 0, -1);
        effect.Apply();
        OcclusionQuery query(device_);
        query.Begin();
        device_.DrawUserPrimitives(PrimitiveType::TriangleList, vertices);
        query.End();
        device_.SetRenderTarget(nullptr);
        results_.pixelCounts.push_back(query.PixelCount());
    }

    void DrawSprites(const RenderTarget2D& background) {
        SpriteBatch batch(device_);
        batch.Begin({.effect = &swizzle_});
        batch.Draw(background, Vector2(0), Color::White);
        batch.End();

        batch.Begin({.sampler = SamplerState::PointClamp});
        batch.Draw(plain_.DepthTexture(), Vector2(kWidth - 20, 0), Color::White);
        batch.End();
        std::vector<Texture2D> shortLived;
        batch.Begin();
        for (int sprite = 0; sprite < 3000; ++sprite) {
            if (sprite % 500 == 0)
                shortLived.emplace_back(device_, TextureOptions{1, 1}).SetData(std::array{AnyColor()});
            batch.Draw(sprite % 2 ? texture_ : shortLived.back(), {.position = {Upto(kWidth), Upto(kHeight)},
                                                                   .size = Vector2(9, 7),
                                                                   .color = AnyColor(),
                                                                   .rotation = sprite % 3 ? 0 : Upto(6)});
        }
        batch.End();
        const std::jthread dropper([handles = std::move(shortLived)]() mutable { handles.clear(); });
        device_.Flush();
    }

    void Compute() {
        constexpr int kGroups = 64;
        const StorageBuffer sums(device_, std::vector<std::uint32_t>(kGroups + 1));
        device_.SetStorageBuffer(0, sums);
        add_.Dispatch(kGroups);
        std::ranges::copy(sums.GetData<std::uint32_t>(), std::back_inserter(results_.sums));
    }

    std::mt19937 random_{5};
    Results results_;
    Faults faults_;
    GraphicsDevice device_;
    Texture2D texture_{device_, {.width = 512, .height = 512, .mipmaps = true}};
    RenderTarget2D multisampled_{device_, {kWidth, kHeight, DepthFormat::Depth24Stencil8, 4}};
    RenderTarget2D plain_{device_,
                          {.width = kWidth, .height = kHeight, .depth = DepthFormat::Depth24, .sampledDepth = true}};
    ShaderEffect swizzle_{device_, {.fragment = R"(#version 450
        in vec2 uv; out vec4 result; uniform sampler2D sprite;
        void main() { result = texture(sprite, uv).bgra; })"}};
    ComputeEffect add_{device_, R"(#version 450
        layout(local_size_x = 128) in;
        layout(std430, binding = 0) buffer Sums { uint total; uint ofGroup[]; };
        void main() {
            atomicAdd(total, gl_GlobalInvocationID.x);
            atomicAdd(ofGroup[gl_WorkGroupID.x], gl_LocalInvocationID.x);
        })"};
};

Results Play(int threads, bool renderThread) {
    DeviceOptions options = Windowed(kWidth, kHeight);
    options.threads = threads;
    options.renderThread = renderThread;
    return Scene(options).Play();
}

// It comes first, so that what is set up on first use is set up by several threads.
TEST(Threads, DevicesOnSeveralThreadsAgree) {
    std::vector<std::future<Results>> others;
    for (const bool renderThread : {false, true})
        others.push_back(std::async(std::launch::async, Play, 2, renderThread));
    const Results expected = Play(1, false);
    EXPECT_THAT(expected.pixelCounts, testing::Each(testing::Gt(kWidth * kHeight / 4)));
    EXPECT_EQ(expected.sums.front(), 8191U * 8192 / 2);
    for (std::future<Results>& other : others) EXPECT_TRUE(other.get() == expected);
}

TEST(Threads, MoreHelpersThanCpusAgreeWithNone) {
    const Results expected = Play(1, false);
    EXPECT_TRUE(Play(7, false) == expected);
    EXPECT_TRUE(Play(4, true) == expected);
}

}  // namespace
}  // namespace tessera::test
