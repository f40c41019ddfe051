// Properties of the rasteriser, on seeded random geometry.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <random>
#include <tessera/tessera.hpp>

namespace tessera {
namespace {

constexpr int kWidth = 150, kHeight = 90;
constexpr BlendState kAdd{.colorDestination = Blend::One, .alphaDestination = Blend::One};
constexpr Color kCounted{1, 0, 0, 0};

struct ClipVertex {
    Vector4 position;
    Color color = kCounted;

    static VertexDeclaration Declaration() {
        return {{0, VertexElementFormat::Vector4, VertexElementUsage::Position},
                {16, VertexElementFormat::Color, VertexElementUsage::Color}};
    }
};

class Coverage : public testing::Test {
protected:
    explicit Coverage(int samples = 1)
        : device({.width = kWidth, .height = kHeight, .samples = samples}), effect(device) {
        effect.vertexColorEnabled = true;
        device.SetRasterizerState(RasterizerState::CullNone);
        device.SetDepthStencilState(DepthStencilState::None);
        device.SetBlendState(kAdd);
    }

    float Between(float low, float high) { return std::uniform_real_distribution(low, high)(random); }

    Image Draw(const std::vector<ClipVertex>& vertices, PrimitiveType type = PrimitiveType::TriangleList) {
        device.Clear(Color::Transparent);
        effect.Apply();
        device.DrawUserPrimitives(type, vertices);
        return device.ReadBackBuffer();
    }

    /// A jittered grid from -1 to 1, placed in clip space by `place`.
    std::vector<ClipVertex> Sheet(int cells, const std::function<Vector4(Vector2)>& place) {
        std::vector<ClipVertex> points, triangles;
        for (int y = 0; y <= cells; ++y)
            for (int x = 0; x <= cells; ++x)
                points.push_back({place(Vector2(float(x) + Between(-0.2f, 0.2f), float(y) + Between(-0.2f, 0.2f)) *
                                            (2 / float(cells)) -
                                        1.0f)});
        for (int y = 0; y < cells; ++y)
            for (int x = 0; x < cells; ++x)
                for (const int step : {0, 1, cells + 1, 1, cells + 2, cells + 1})
                    triangles.push_back(points[y * (cells + 1) + x + step]);
        return triangles;
    }

    static int CountOtherThan(const Image& image, Color color) {
        return int(std::ranges::count_if(image.Pixels(), [&](Color pixel) { return pixel != color; }));
    }

    void ExpectSheetsCoverOnce() {
        for (const int cells : {1, 3, 11, 60}) {
            for (const float reach : {2.0f, 9.0f, 3000.0f, 1e7f}) {
                const auto flat = [&](Vector2 at) { return Vector4(at * reach, 0.5f, 1) * Between(0.5f, 4); };
                ASSERT_EQ(CountOtherThan(Draw(Sheet(cells, flat)), kCounted), 0)
                    << cells << " cells reaching " << reach;
            }
            // A slope that fills the view and runs on behind the eye.
            const Matrix camera = CreatePerspectiveFieldOfView(0.7f, 1.6f, 0.3f, 500) *
                                  CreateLookAt({0, 2, 0}, {0.3f, 0, -1.5f}, {0, 1, 0});
            const auto ground = [&](Vector2 at) { return camera * Vector4(100 * at.x, 0, 100 * at.y, 1); };
            ASSERT_EQ(CountOtherThan(Draw(Sheet(cells, ground)), kCounted), 0) << cells << " cells of ground";
        }
    }

    std::mt19937 random{1};
    GraphicsDevice device;
    BasicEffect effect;
};

struct MultisampledCoverage : Coverage {
    MultisampledCoverage() : Coverage(8) {}
};

TEST_F(Coverage, SharedEdgesCoverEachPixelOnce) { ExpectSheetsCoverOnce(); }

TEST_F(MultisampledCoverage, SharedEdgesCoverEachSampleOnce) {
    // Bright enough that one sample too many or too few shows in the average.
    for (const int cells : {2, 40}) {
        std::vector<ClipVertex> sheet = Sheet(cells, [](Vector2 at) { return Vector4(at * 2.0f, 0.5f, 1); });
        for (ClipVertex& vertex : sheet) vertex.color = {96, 0, 0, 0};
        EXPECT_EQ(CountOtherThan(Draw(sheet), {96, 0, 0, 0}), 0);
    }
}

TEST_F(Coverage, FollowsTheTopLeftRuleAtEverySize) {
    using Point = glm::i64vec2;
    // Halves of a pixel put many centres exactly on edges; a power-of-two viewport keeps the positions exact.
    constexpr int kSide = 64, kLeft = 40, kTop = 20;
    device.SetViewport({kLeft, kTop, kSide, kSide});
    for (int round = 0; round < 60; ++round) {
        const int span = 3 << round % 10;
        const Point centre{random() % (2 * kSide), random() % (2 * kSide)};
        std::array<Point, 3> p{};
        std::vector<ClipVertex> vertices;
        for (Point& point : p) {
            point = centre + Point(random() % (2 * span), random() % (2 * span)) - Point(span);
            vertices.push_back({{float(point.x) / kSide - 1, 1 - float(point.y) / kSide, 0, 1}});
        }
        const auto side = [](Point from, Point to, Point at) {
            return (to.x - from.x) * (at.y - from.y) - (to.y - from.y) * (at.x - from.x);
        };
        if (side(p[0], p[1], p[2]) < 0) std::swap(p[1], p[2]);
        const Image image = Draw(vertices);
        for (int y = 0; y < kSide; ++y) {
            for (int x = 0; x < kSide; ++x) {
                bool inside = true;
                for (int k = 0; k < 3; ++k) {
                    const Point from = p[k], to = p[(k + 1) % 3];
                    const std::int64_t value = side(from, to, {2 * x + 1, 2 * y + 1});
                    inside &= value > 0 || (value == 0 && (to.y < from.y || (to.y == from.y && to.x > from.x)));
                }
                ASSERT_EQ(image.At(kLeft + x, kTop + y).r, inside) << "round " << round << " at " << x << ", " << y;
            }
        }
    }
}

TEST_F(Coverage, AStripOfLinesDrawsEachColumnOnce) {
    for (int round = 0; round < 20; ++round) {
        std::vector<ClipVertex> strip{{{-1.1f, 0, 0, 1}}};
        while (strip.back().position.x < 1.1f) {
            const float step = Between(0.01f, 0.4f);
            strip.push_back({strip.back().position + Vector4(step, Between(-0.3f, 0.3f) * step, 0, 0)});
        }
        if (round % 2) std::ranges::reverse(strip);
        const Image image = Draw(strip, PrimitiveType::LineStrip);
        for (int x = 0; x < kWidth; ++x) {
            int drawn = 0;
            for (int y = 0; y < kHeight; ++y) drawn += image.At(x, y).r;
            ASSERT_EQ(drawn, 1) << "round " << round << ", column " << x;
        }
    }
}

TEST_F(Coverage, WildCoordinatesStayInsideTheViewport) {
    constexpr Rect kView{70, 30, 40, 40};
    const std::array special{0.0f, -0.0f, 1.0f, -1.0f, 1e-38f, 1e-44f, 1e30f, -1e30f, 3e38f, INFINITY, -INFINITY, NAN};
    const auto wild = [&] {
        if (random() % 2) return Between(-2, 2);
        return random() % 2 ? special[random() % special.size()] : std::bit_cast<float>(std::uint32_t(random()));
    };
    std::vector<ClipVertex> vertices(6000);
    for (ClipVertex& vertex : vertices) vertex.position = {wild(), wild(), wild(), wild()};
    device.SetViewport({kView.x, kView.y, kView.width, kView.height});
    device.SetDepthStencilState(DepthStencilState::Default);
    for (const FillMode fill : {FillMode::Solid, FillMode::WireFrame}) {
        device.SetRasterizerState({.cullMode = CullMode::None, .fillMode = fill});
        for (const PrimitiveType type : {PrimitiveType::TriangleStrip, PrimitiveType::LineList}) {
            const int drawn = CountOtherThan(Draw(vertices, type), Color::Transparent);
            EXPECT_GT(drawn, 0);
            EXPECT_EQ(drawn, CountOtherThan(device.ReadBackBuffer(kView), Color::Transparent));
        }
    }
}

TEST_F(Coverage, OrderHoldsAcrossChunksAndWaves) {
    // Each small triangle overwrites the one before it at its place, and only the last at each place is green.
    constexpr int kPlaces = 7, kTriangles = 350'000;
    std::vector<ClipVertex> vertices;
    for (int i = 0; i < kTriangles; ++i) {
        const float x = float(i % kPlaces) / 4 - 0.9f;
        const Color color = i >= kTriangles - kPlaces ? Color::Lime : Color::Red;
        for (const Vector2 corner : {Vector2(x, 0), Vector2(x + 0.05f, 0), Vector2(x, 0.1f)})
            vertices.push_back({{corner, 0, 1}, color});
    }
    device.SetBlendState(BlendState::Opaque);
    const Image image = Draw(vertices);
    EXPECT_GT(std::ranges::count(image.Pixels(), Color::Lime), kPlaces);
    EXPECT_EQ(std::ranges::count(image.Pixels(), Color::Red), 0);
}

}  // namespace
}  // namespace tessera
