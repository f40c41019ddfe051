// Random frames give the same bytes whatever draws them, and however the work is cut up.
#include <gtest/gtest.h>

#include <bit>
#include <cfenv>
#include <cstdint>
#include <random>
#include <tessera/tessera.hpp>

#include "support/same_bytes.hpp"

namespace tessera {
namespace {

struct Vertex {
    Vector3 position, normal;
    Vector2 uv;
    Color color;

    static VertexDeclaration Declaration() {
        return {{0, VertexElementFormat::Vector3, VertexElementUsage::Position},
                {12, VertexElementFormat::Vector3, VertexElementUsage::Normal},
                {24, VertexElementFormat::Vector2, VertexElementUsage::TextureCoordinate},
                {32, VertexElementFormat::Color, VertexElementUsage::Color}};
    }
};

/// Uses no distribution of the standard library, since those differ between its implementations.
class RandomFrame {
public:
    RandomFrame(std::uint32_t seed, int threads, bool oneTriangleAtATime)
        : random_(seed),
          device_({.width = 200, .height = 131, .samples = 1 << seed % 4, .threads = threads}),
          separate_(oneTriangleAtATime) {}

    std::uint64_t Hash() {
        Record();
        return test::HashOf(device_.ReadBackBuffer());
    }

    /// The frame is drawn by a thread that rounds upward and, where it can, traps.
    std::uint64_t HashInOddFloatMode() {
        Record();
        std::fenv_t saved;
        std::fegetenv(&saved);
        std::fesetround(FE_UPWARD);
#if defined(__GLIBC__) && defined(__x86_64__)
        feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#endif
        const Image picture = device_.ReadBackBuffer();
        const int rounding = std::fegetround();
        std::fesetround(FE_TONEAREST);
        std::fesetenv(&saved);
        EXPECT_EQ(rounding, FE_UPWARD);
        return test::HashOf(picture);
    }

private:
    void Record() {
        Texture2D texture(device_, {.width = 32, .height = 32, .mipmaps = true});
        std::vector<Color> texels(std::size_t{32} * 32);
        for (Color& texel : texels) texel = AnyColor();
        texture.SetData(texels);
        texture.GenerateMips();

        BasicEffect basic(device_);
        AlphaTestEffect cutOut(device_);
        basic.EnableDefaultLighting();
        cutOut.referenceAlpha = 90;
        device_.Clear(Color::CornflowerBlue);
        for (int draw = 0; draw < 14; ++draw) {
            basic.lightingEnabled = OneIn(2);
            basic.preferPerPixelLighting = OneIn(2);
            basic.vertexColorEnabled = OneIn(2);
            ClassicEffect& effect = OneIn(3) ? static_cast<ClassicEffect&>(cutOut) : basic;
            effect.texture = texture;
            effect.projection = CreatePerspectiveFieldOfView(1, 1.5f, 0.5f, 20);
            SetStates();
            effect.Apply();
            DrawTriangles();
        }
    }

    bool OneIn(unsigned count) { return random_() % count == 0; }
    float Signed() { return float(random_() % 20001) / 10000 - 1; }
    Vector3 AnyVector() { return {Signed(), Signed(), Signed()}; }
    Color AnyColor() { return std::bit_cast<Color>(std::uint32_t(random_())); }

    void SetStates() {
        device_.SetBlendState(OneIn(3) ? BlendState::NonPremultiplied : BlendState::Opaque);
        device_.SetDepthStencilState(
            {.depthEnable = !OneIn(6),
             .depthWriteEnable = !OneIn(4),
             .depthFunction = OneIn(4) ? CompareFunction(random_() % 8) : CompareFunction::LessEqual,
             .stencilEnable = OneIn(3),
             .stencil = {CompareFunction::GreaterEqual, StencilOperation::Increment},
             .twoSidedStencil = OneIn(2),
             .counterClockwiseStencil = {CompareFunction::Always, StencilOperation::DecrementSaturation},
             .referenceStencil = 2});
        device_.SetRasterizerState(
            {.cullMode = CullMode(random_() % 3), .fillMode = OneIn(7) ? FillMode::WireFrame : FillMode::Solid});
        // Apart, since the order in which arguments are evaluated differs between machines.
        const auto address = TextureAddressMode(random_() % 3);
        device_.SetSamplerState(0, SamplerState::Of(TextureFilter(random_() % 9), address));
    }

    void DrawTriangles() {
        const float size = OneIn(3) ? 3 : 0.3f;
        std::vector<Vertex> vertices;
        for (int triangle = 0; triangle < (size > 1 ? 6 : 120); ++triangle) {
            const Vector3 centre = AnyVector() * Vector3{3, 2, 3} - Vector3{0, 0, 4};
            for (int corner = 0; corner < 3; ++corner)
                vertices.push_back({centre + AnyVector() * size, AnyVector(), {Signed(), Signed()}, AnyColor()});
        }
        if (!separate_) return device_.DrawUserPrimitives(PrimitiveType::TriangleList, vertices);
        for (int first = 0; first < int(vertices.size()); first += 3) {
            device_.DrawUserPrimitives(PrimitiveType::TriangleList, vertices, first, 1);
            device_.Finish();
        }
    }

    std::mt19937 random_;
    GraphicsDevice device_;
    bool separate_;
};

constexpr std::uint32_t kSeeds = 12;

TEST(SameBytes, ForAnyThreadCount) {
    for (std::uint32_t seed = 0; seed < kSeeds; ++seed)
        for (const int threads : {2, 5})
            ASSERT_EQ(RandomFrame(seed, threads, false).Hash(), RandomFrame(seed, 1, false).Hash()) << seed;
}

TEST(SameBytes, InAnyFloatingPointMode) {
    for (std::uint32_t seed = 0; seed < 4; ++seed)
        ASSERT_EQ(RandomFrame(seed, 2, false).HashInOddFloatMode(), RandomFrame(seed, 1, false).Hash()) << seed;
}

/// Drawn alone, a triangle is neither packed with others nor hidden by them.
TEST(SameBytes, AsDrawingEachTriangleAlone) {
    for (std::uint32_t seed = 0; seed < kSeeds; ++seed)
        ASSERT_EQ(RandomFrame(seed, 1, false).Hash(), RandomFrame(seed, 1, true).Hash()) << seed;
}

/// Draws share their shading only where the fragment shader would read the same uniforms.
TEST(SameBytes, AsFinishingAfterEachDraw) {
    const auto hash = [](bool finishes) {
        GraphicsDevice device({.width = 64, .height = 64});
        device.Clear(Color::Black);
        BasicEffect effect(device);
        effect.EnableDefaultLighting();
        effect.preferPerPixelLighting = effect.fogEnabled = true;
        const Vector3 normal{0, 0.6f, 0.8f};
        const std::array<Vertex, 3> triangle{{{{0, 0, 0}, normal}, {{0, 0.3f, 0}, normal}, {{0.3f, 0, 0}, normal}}};
        effect.fogStart = 1;
        effect.fogEnd = -2;
        std::mt19937 random;
        const auto unit = [&] { return float(random() % 1000) / 1000; };
        for (int draw = 0; draw < 200; ++draw) {
            effect.world[3] = {2 * unit() - 1, 2 * unit() - 1, unit(), 1};
            const std::array changed{&effect.alpha, &effect.fogColor.z, &effect.specularPower, &effect.emissiveColor.x,
                                     &effect.lights[2].diffuseColor.z};
            if (const std::size_t which = random() % (2 * changed.size()); which < changed.size())
                *changed[which] = unit();
            effect.Apply();
            device.DrawUserPrimitives(PrimitiveType::TriangleList, triangle);
            if (finishes) device.Finish();
        }
        return test::HashOf(device.ReadBackBuffer());
    };
    EXPECT_EQ(hash(false), hash(true));
}

TEST(SameBytes, OnEveryInstructionSetAndMachine) {
    test::ExpectSameBytes(kSeeds, 16412909034960549522U,
                          [](std::uint32_t seed) { return RandomFrame(seed, 1, false).Hash(); });
}

TEST(InstructionSet, AnUnknownNameIsRefused) {
    const test::ScopedVariable cap("TESSERA_SIMD", "mmx");
    EXPECT_THROW(GraphicsDevice({.renderers = {"software"}}), StartupError);
}

}  // namespace
}  // namespace tessera
