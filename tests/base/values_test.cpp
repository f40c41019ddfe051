#include <gtest/gtest.h>

#include <climits>
#include <cmath>
#include <glm/geometric.hpp>
#include <numbers>
#include <random>

#include "base/trigonometry.hpp"
#include "tessera/color.hpp"
#include "tessera/errors.hpp"
#include "tessera/formats.hpp"

namespace tessera {
namespace {

TEST(Color, NamedColoursBlend) {
    EXPECT_EQ(Color::Gold, (Color{255, 215, 0}));
    EXPECT_EQ(Color::Lerp(Color::Red, Color::Transparent, 0.5f), (Color{127, 0, 0, 127}));
    EXPECT_EQ(Color::Lerp(Color::Red, Color::Teal, 7), Color::Teal);
    EXPECT_EQ(Color::Lerp(Color::Red, Color::Teal, -7), Color::Red);
}

TEST(Rect, HoldsItsNearEdgesAndNotItsFarOnes) {
    const Rect rect{1, 2, 3, 4};
    EXPECT_TRUE(rect.Contains({1, 2}) && rect.Contains({3.9f, 5.9f}));
    EXPECT_FALSE(rect.Contains({rect.Right(), 2}) || rect.Contains({1, rect.Bottom()}) || rect.Contains({0.9f, 2}));
    EXPECT_TRUE(rect.Intersects({3, 5, 9, 9}));
    EXPECT_FALSE(rect.Intersects({4, 2, 9, 9}));
    EXPECT_EQ(rect.Center(), Vector2(2.5f, 4));
}

TEST(Viewport, ProjectsToPixelsAndBack) {
    const Viewport viewport{10, 20, 200, 100, 0.5f, 1};
    const Matrix lens = CreatePerspectiveFieldOfView(1.5707964f, viewport.AspectRatio(), 1, 3);
    const Vector3 topRight{6, 3, -3}, pixel{210, 20, 1};
    EXPECT_LT(glm::distance(viewport.Project(topRight, lens), pixel), 1e-3f);
    EXPECT_LT(glm::distance(viewport.Unproject(pixel, lens), topRight), 1e-3f);
}

TEST(Color, RoundsFloatsAsXnaDoes) {
    EXPECT_EQ(Color::FromVector({0.3f, 0.5f, 0.7f, 2}), (Color{76, 128, 178, 255}));
    EXPECT_EQ(Color::FromVector({-1, NAN, 1, 0}), (Color{0, 0, 255, 0}));
    EXPECT_EQ(Color::FromNonPremultiplied({200, 100, 50, 128}), (Color{100, 50, 25, 128}));
    EXPECT_EQ(Color::White * 0.5f, (Color{127, 127, 127, 127}));
}

TEST(Trigonometry, IsWithinOneRoundingOfTheTruth) {
    std::mt19937 random(1);
    for (int i = 0; i < 10'000; ++i) {
        const float angle = std::uniform_real_distribution<float>(-1000, 1000)(random);
        ASSERT_NEAR(SinCos(angle).sine, std::sin(double(angle)), 6e-8) << angle;
        ASSERT_NEAR(SinCos(angle).cosine, std::cos(double(angle)), 6e-8) << angle;
    }
    EXPECT_EQ(SinCos(0).sine, 0);
    EXPECT_EQ(SinCos(0).cosine, 1);
    EXPECT_TRUE(std::isnan(SinCos(INFINITY).sine));
}

TEST(Matrix, PerspectiveMapsThePlanesToZeroAndOne) {
    const Matrix projection = CreatePerspectiveFieldOfView(std::numbers::pi_v<float> / 2, 2, 1, 101);
    const Vector4 nearCorner = projection * Vector4{2, 1, -1, 1}, far = projection * Vector4{0, 0, -101, 1};
    EXPECT_NEAR(nearCorner.x, nearCorner.w, 1e-6);
    EXPECT_NEAR(nearCorner.y, nearCorner.w, 1e-6);
    EXPECT_EQ(nearCorner.z, 0);
    EXPECT_NEAR(far.z / far.w, 1, 1e-6);
    EXPECT_THROW(CreatePerspectiveFieldOfView(45, 1, 1, 2), ArgumentError);
    EXPECT_THROW(CreatePerspectiveFieldOfView(1, 1, 0, 2), ArgumentError);
}

TEST(Matrix, RotationsAreRightHanded) {
    constexpr float kQuarter = std::numbers::pi_v<float> / 2;
    EXPECT_NEAR((CreateRotationX(kQuarter) * Vector4{0, 1, 0, 0}).z, 1, 1e-6);
    EXPECT_NEAR((CreateRotationY(kQuarter) * Vector4{0, 0, 1, 0}).x, 1, 1e-6);
    EXPECT_NEAR((CreateRotationZ(kQuarter) * Vector4{1, 0, 0, 0}).y, 1, 1e-6);
}

TEST(Rect, IntersectsWithoutOverflow) {
    EXPECT_EQ(Intersect({2, 2, INT_MAX, INT_MAX}, {0, 0, 8, 4}), (Rect{2, 2, 6, 2}));
    EXPECT_EQ(Intersect({4, 4, -2, 2}, {0, 0, 8, 8}), Rect{});
}

TEST(Formats, CountBytesAndVertices) {
    EXPECT_EQ(ByteSize(SurfaceFormat::Dxt5, 5, 5), 64U);
    EXPECT_EQ(ByteSize(SurfaceFormat::Bgr565, 3, 3), 18U);
    EXPECT_EQ(VertexCount(PrimitiveType::TriangleList, 2), 6);
    EXPECT_EQ(VertexCount(PrimitiveType::TriangleStrip, 2), 4);
    EXPECT_EQ(VertexCount(PrimitiveType::LineList, 2), 4);
    EXPECT_EQ(VertexCount(PrimitiveType::LineStrip, 2), 3);
    EXPECT_THROW(VertexCount(PrimitiveType(9), 1), ArgumentError);
    EXPECT_THROW(VertexCount(PrimitiveType::TriangleList, INT_MAX), ArgumentError);
}

}  // namespace
}  // namespace tessera
