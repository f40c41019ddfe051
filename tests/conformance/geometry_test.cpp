// Vertices, indices, streams, instances, triangles and lines.
#include <glm/gtc/packing.hpp>
#include <limits>

#include "support/conformance.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

using enum PrimitiveType;
using Format = VertexElementFormat;
using Usage = VertexElementUsage;
constexpr Feature k3D = Feature::ThreeDimensionalPipeline;

const VertexDeclaration kColors{{0, Format::Color, Usage::Color}};
constexpr std::array<std::uint16_t, 6> kQuadIndices{0, 1, 2, 3, 2, 1};

std::vector<VertexPositionColor> Points(std::initializer_list<Vector2> points, Color color = Color::White) {
    std::vector<VertexPositionColor> vertices;
    for (const Vector2 point : points) vertices.push_back({{point, 0}, color});
    return vertices;
}

/// For each colour, the four corners of one pixel of row 0, from the left.
std::vector<VertexPositionColor> PixelCorners(std::initializer_list<Color> colors) {
    std::vector<VertexPositionColor> vertices;
    for (float x = 0; const Color color : colors) {
        for (const auto& corner : Points({{x, 0}, {x + 1, 0}, {x, 1}, {x + 1, 1}}, color)) vertices.push_back(corner);
        ++x;
    }
    return vertices;
}

/// Each instance is moved by `offset`, in pixels, and has the colour `color`.
ShaderEffect InstanceEffect(GraphicsDevice& device) {
    ShaderEffect effect(device, {.vertex = R"(#version 450
        layout(binding = 0) uniform Block { mat4 projection; };
        layout(location = 0) in vec3 position;
        layout(location = 1) in vec2 texCoord0;
        layout(location = 2) in vec4 color1;
        layout(location = 0) out vec4 tint;
        void main() { gl_Position = projection * vec4(position.xy + texCoord0, 0, 1); tint = color1; })",
                                 .fragment = R"(#version 450
        layout(location = 0) in vec4 tint;
        layout(location = 0) out vec4 result;
        void main() { result = tint; })"});
    const Viewport viewport = device.GetViewport();
    effect.projection = CreateOrthographicOffCenter(0, float(viewport.width), float(viewport.height), 0, 0, 1);
    return effect;
}

/// Record i is (i, 0).
VertexBuffer Offsets(GraphicsDevice& device, int count) {
    std::vector<Vector2> offsets(count);
    for (int index = 0; index < count; ++index) offsets[index] = Vector2(index, 0);
    return {device, {{0, Format::Vector2, Usage::TextureCoordinate}}, offsets};
}

Image Row(GraphicsDevice& device, int width) { return device.ReadBackBuffer(Rect{0, 0, width, 1}); }

TEST(Geometry, VertexCountFollowsTheTopology) {
    EXPECT_EQ(VertexCount(TriangleList, 4), 12);
    EXPECT_EQ(VertexCount(TriangleStrip, 4), 6);
    EXPECT_EQ(VertexCount(LineList, 4), 8);
    EXPECT_EQ(VertexCount(LineStrip, 4), 5);
    EXPECT_THROW(VertexCount(PrimitiveType(4), 1), ArgumentError);
}

TEST(Geometry, BadDeclarationsAreRefused) {
    const VertexElement position{0, Format::Vector3, Usage::Position};
    const auto declare = [](const std::vector<VertexElement>& elements, int stride = 0) {
        return [=] { VertexDeclaration(elements, stride); };
    };
    EXPECT_THAT(declare({}), Throws<ArgumentError>("elements"));
    EXPECT_THAT(declare({position, {8, Format::Color, Usage::Color}}), Throws<ArgumentError>("overlaps"));
    EXPECT_THAT(declare({position, {12, Format::Vector3, Usage::Position}}), Throws<ArgumentError>("twice"));
    EXPECT_THAT(declare({position, {14, Format::Color, Usage::Color}}), Throws<ArgumentError>("multiple of 4"));
    EXPECT_THAT(declare({position}, 8), Throws<ArgumentError>("stride"));
    EXPECT_THAT(declare({{0, Format(12), Usage::Color}}), Throws<ArgumentError>("VertexElementFormat"));
    EXPECT_EQ(DeclarationOf<VertexPositionNormalTexture>().Stride(), sizeof(VertexPositionNormalTexture));
    EXPECT_EQ(DeclarationOf<VertexPositionColorTexture>().Stride(), sizeof(VertexPositionColorTexture));
}

CONFORMANCE(Geometry, EveryElementFormatIsDecoded, k3D, Feature::MultiStreamVertexInput) {
    int x = 0;
    const auto expect = [&](Format format, const auto& value, Color expected) {
        device.SetVertexBuffers(
            {{VertexBuffer(device, std::array<VertexPosition, 3>{{{{x, 0, 0}}, {{x + 1.2F, 0, 0}}, {{x, 9, 0}}}})},
             {VertexBuffer(device, {{0, format, Usage::Color}}, std::array{value, value, value})}});
        BasicEffect effect(device);
        effect.vertexColorEnabled = true;
        effect.projection = CreateOrthographicOffCenter(0, 16, 16, 0, 0, 1);
        const bool whole = format == Format::Byte4 || format == Format::Short2 || format == Format::Short4;
        effect.diffuseColor = whole ? Vector3(1, -1, 1) / 255.0F : Vector3(1);
        if (format == Format::Byte4) effect.diffuseColor = Vector3(1 / 255.0F);
        effect.Apply();
        device.DrawPrimitives(TriangleList, 0, 1);
        EXPECT_TRUE(IsNear(Picture().At(x++, 0), expected)) << int(format);
    };
    using Shorts2 = std::array<std::int16_t, 2>;
    using Shorts4 = std::array<std::int16_t, 4>;
    expect(Format::Single, 0.2F, {51, 0, 0});
    expect(Format::Vector2, Vector2(0.2F, 0.4F), {51, 102, 0});
    expect(Format::Vector3, Vector3(0.2F, 0.4F, 0.6F), {51, 102, 153});
    expect(Format::Vector4, Vector4(0.2F, 0.4F, 0.6F, 0.8F), {51, 102, 153, 204});
    expect(Format::Color, Color{51, 102, 153, 204}, {51, 102, 153, 204});
    expect(Format::Byte4, Color{51, 102, 153, 1}, {51, 102, 153});
    expect(Format::Short2, Shorts2{51, -102}, {51, 102, 0});
    expect(Format::Short4, Shorts4{51, -102, 153, 1}, {51, 102, 153});
    expect(Format::NormalizedShort2, Shorts2{6553, -13107}, {51, 0, 0});
    expect(Format::NormalizedShort4, Shorts4{6553, 13107, 19660, 26214}, {51, 102, 153, 204});
    expect(Format::HalfVector2, glm::packHalf(Vector2(0.2F, 0.4F)), {51, 102, 0});
    expect(Format::HalfVector4, glm::packHalf(Vector4(0.2F, 0.4F, 0.6F, 0.8F)), {51, 102, 153, 204});
}

CONFORMANCE(Geometry, StartsOffsetsAndBaseVerticesAddUp, k3D) {
    const VertexBuffer vertices(
        device, PixelCorners({Color::Red, Color::Lime, Color::Blue, Color::Yellow, Color::Cyan, Color::White}));
    ApplyPixelEffect(device);
    device.SetVertexBuffer(vertices, 4);
    device.DrawPrimitives(TriangleStrip, 4, 2);
    device.SetIndexBuffer(IndexBuffer(device, std::array<std::uint16_t, 7>{9, 9, 9, 4, 5, 6, 7}));
    device.DrawIndexedPrimitives(TriangleStrip, 8, 3, 2);
    device.SetIndexBuffer(IndexBuffer(device, std::array<std::uint32_t, 4>{70000, 70001, 70002, 70003}));
    device.DrawIndexedPrimitives(TriangleStrip, -70000, 0, 2);
    EXPECT_TRUE(LooksLike(Row(device, 6), {".GB.C."}));
}

CONFORMANCE(Geometry, TheLargestSixteenBitIndexIsAnOrdinaryOne, k3D) {
    std::vector<VertexPositionColor> vertices(65536 - 4);
    for (const auto& corner : Points({{0, 0}, {4, 0}, {0, 4}, {4, 4}}, Color::Lime)) vertices.push_back(corner);
    ApplyPixelEffect(device);
    device.SetVertexBuffer(VertexBuffer(device, vertices));
    device.SetIndexBuffer(IndexBuffer(device, std::array<std::uint16_t, 4>{65535, 65534, 65533, 65532}));
    device.SetRasterizerState(RasterizerState::CullNone);
    device.DrawIndexedPrimitives(TriangleStrip, 0, 0, 2);
    EXPECT_TRUE(Covers(Picture(), {0, 0, 4, 4}, Color::Lime));
}

CONFORMANCE(Geometry, UserPrimitivesAreCopiedAndLeaveTheBuffersBound, k3D) {
    auto vertices = PixelCorners({Color::Red, Color::Lime, Color::Blue, Color::Yellow, Color::Cyan});
    ApplyPixelEffect(device);
    device.SetVertexBuffer(VertexBuffer(device, vertices));
    device.SetIndexBuffer(IndexBuffer(device, kQuadIndices));
    device.DrawUserPrimitives(TriangleStrip, vertices, 4, 2);
    device.DrawUserIndexedPrimitives(TriangleList, vertices, kQuadIndices, 8);
    device.DrawUserIndexedPrimitives(TriangleStrip, vertices, std::array{0, 12, 13, 14, 15}, 4, 1, 2);
    vertices.assign(vertices.size(), {});
    device.DrawIndexedPrimitives(TriangleList, 0, 0, 2);
    EXPECT_TRUE(LooksLike(Row(device, 6), {"RGB.C."}));
}

CONFORMANCE(Geometry, AnIndexPastTheVerticesReadsZeros, k3D) {
    const auto vertices = Points({{8, 0}, {0, 8}});
    const auto expectCorner = [&] {
        const Image picture = Picture();
        EXPECT_TRUE(IsNear(picture.At(0, 0), {32, 32, 32, 32}));
        EXPECT_EQ(picture.At(8, 8), Color::Black);
        device.Clear(Color::Black);
    };
    ApplyPixelEffect(device);
    device.DrawUserIndexedPrimitives(TriangleList, vertices, std::array<std::uint16_t, 3>{2, 0, 1});
    expectCorner();
    device.SetVertexBuffer(VertexBuffer(device, vertices));
    for (const std::uint32_t past : {2U, 100000U, 0x7FFFFFFFU, 0xFFFFFFFFU}) {
        SCOPED_TRACE(past);
        device.SetIndexBuffer(IndexBuffer(device, std::array{past, 0U, 1U}));
        device.DrawIndexedPrimitives(TriangleList, 0, 0, 1);
        expectCorner();
    }
}

CONFORMANCE(Geometry, BadDrawsAreRefused, k3D) {
    const auto quad = Quad({0, 0, 4, 4}, Color::White);
    const VertexBuffer vertices(device, quad);
    EXPECT_THAT([&] { device.DrawUserPrimitives(TriangleList, quad); }, Throws<InvalidOperationError>("Apply"));
    ApplyPixelEffect(device);
    EXPECT_THAT([&] { device.DrawPrimitives(TriangleList, 0, 1); }, Throws<InvalidOperationError>("vertex buffer"));
    device.SetVertexBuffer(vertices, 1);
    EXPECT_THAT([&] { device.DrawIndexedPrimitives(TriangleList, 0, 0, 1); },
                Throws<InvalidOperationError>("index buffer"));
    device.SetIndexBuffer(IndexBuffer(device, kQuadIndices));

    EXPECT_THROW(device.DrawPrimitives(TriangleList, 0, 0), ArgumentError);
    EXPECT_THROW(device.DrawPrimitives(TriangleList, 0, 2), ArgumentError);
    EXPECT_THROW(device.DrawPrimitives(TriangleList, -1, 1), ArgumentError);
    EXPECT_THROW(device.DrawPrimitives(TriangleList, 0, std::numeric_limits<int>::max()), ArgumentError);
    EXPECT_THROW(device.DrawPrimitives(PrimitiveType(9), 0, 1), ArgumentError);
    EXPECT_THROW(device.DrawIndexedPrimitives(TriangleList, 0, 1, 2), ArgumentError);
    EXPECT_THROW(device.DrawIndexedPrimitives(TriangleList, 5, 0, 1), ArgumentError);
    EXPECT_THROW(device.DrawInstancedPrimitives(TriangleList, 0, 0, 1, 0), ArgumentError);
    EXPECT_THROW(device.DrawUserPrimitives(TriangleList, quad, 1), ArgumentError);
    EXPECT_THROW(device.DrawUserPrimitives(TriangleList, quad, 4, 1), ArgumentError);
    EXPECT_THROW(device.DrawUserPrimitives(TriangleList, std::vector<VertexPositionColor>()), ArgumentError);
    EXPECT_THROW(device.DrawUserIndexedPrimitives(TriangleList, quad, std::vector<int>()), ArgumentError);
    EXPECT_THROW(device.DrawUserIndexedPrimitives(TriangleList, quad, std::array<char, 3>{}), ArgumentError);
    EXPECT_THROW(device.SetVertexBuffer(vertices, 6), ArgumentError);
    EXPECT_THAT([&] { device.DrawUserPrimitives(TriangleList, std::array<VertexPositionTexture, 3>{}); },
                Throws<InvalidOperationError>("Color0"));
    EXPECT_TRUE(IsAll(Picture(), Color::Black));
}

CONFORMANCE(Geometry, BuffersGiveBackWhatTheyHold, k3D) {
    IndexBuffer indices(device, {IndexElementSize::SixteenBits, 5});
    indices.SetData(std::array<std::uint16_t, 3>{7, 8, 9}, 1);
    EXPECT_THAT(indices.GetData<std::uint16_t>(), testing::ElementsAre(0, 7, 8, 9, 0));
    std::array<std::uint16_t, 2> part{};
    indices.GetData(part, 3);
    EXPECT_THAT(part, testing::ElementsAre(9, 0));
    EXPECT_THROW(indices.SetData(part, 4), ArgumentError);
    EXPECT_THROW(indices.SetData(std::array{1}), ArgumentError);
    EXPECT_THROW(VertexBuffer(device, std::vector<VertexPosition>()), ArgumentError);
    EXPECT_THAT([&] { IndexBuffer(device, kQuadIndices, BufferUsage::WriteOnly).GetData<std::uint16_t>(); },
                Throws<NotSupportedError>("WriteOnly"));
}

CONFORMANCE(Streams, SixteenEachWithItsOwnOffset, Feature::MultiStreamVertexInput) {
    std::vector<VertexBufferBinding> streams{
        {VertexBuffer(device, std::array<VertexPosition, 3>{{{{0, 0, 0}}, {{40, 0, 0}}, {{0, 40, 0}}}})}};
    const VertexBuffer filler(device, {{0, Format::Single, Usage::Fog}}, std::array<float, 3>{});
    streams.resize(15, {filler});
    streams.push_back(
        {VertexBuffer(device, kColors, std::array{Color::Red, Color::Red, Color::Cyan, Color::Cyan, Color::Cyan}), 2});
    device.SetVertexBuffers(streams);
    ApplyPixelEffect(device);
    device.DrawPrimitives(TriangleList, 0, 1);
    EXPECT_TRUE(IsAll(Picture(), Color::Cyan));
    streams.push_back({filler});
    EXPECT_THROW(device.SetVertexBuffers(streams), ArgumentError);
}

CONFORMANCE(Instancing, FrequencyDividesAndTheBaseVertexMovesOnlyVertices, Feature::InstancedDrawing,
            Feature::ShaderEffects) {
    const VertexBuffer colors(device, kColors, std::array{Color::White, Color::Red, Color::Lime, Color::Blue});
    device.SetVertexBuffers({{VertexBuffer(device, PixelCorners({Color::White, Color::White}))},
                             {Offsets(device, 12), 0, 1},
                             {colors, 1, 3}});
    device.SetIndexBuffer(IndexBuffer(device, kQuadIndices));
    InstanceEffect(device).Apply();
    device.DrawInstancedPrimitives(TriangleList, 4, 0, 2, 7);
    EXPECT_TRUE(LooksLike(Row(device, 11), {".RRRGGGB..."}));
    device.DrawPrimitives(TriangleStrip, 0, 2, 9);
    EXPECT_TRUE(LooksLike(Row(device, 11), {"RRRGGGBBB.."}));
    EXPECT_THAT([&] { device.DrawInstancedPrimitives(TriangleList, 0, 0, 2, 10); },
                Throws<ArgumentError>("4 instance records"));

    device.Clear(Color::Black);
    device.DrawIndexedPrimitives(TriangleList, 4, 0, 2);
    EXPECT_TRUE(LooksLike(Row(device, 3), {".R."}));
}

CONFORMANCE(Instancing, TheFirstInstanceCountsAndSpritesDisturbNothing, Feature::InstancedDrawing,
            Feature::ShaderEffects) {
    Restart({.width = 8, .height = 2});
    std::vector<Color> reds(8);
    for (int index = 0; index < 8; ++index) reds[index].r = std::uint8_t(30 * (index + 1));
    device.SetVertexBuffers({{VertexBuffer(device, PixelCorners({Color::White}))},
                             {Offsets(device, 8), 0, 1},
                             {VertexBuffer(device, kColors, reds), 0, 1}});
    device.SetIndexBuffer(IndexBuffer(device, kQuadIndices));
    ShaderEffect effect = InstanceEffect(device);
    for (int frame = 0; frame < 2; ++frame) {
        device.Clear(Color::Black);
        effect.Apply();
        device.DrawInstancedPrimitives(TriangleList, 0, 0, 2, 3, 4);
        FillRect(device, {0, 1, 1, 1}, Color::White);
        effect.Apply();
        device.DrawInstancedPrimitives(TriangleList, 0, 0, 2, 1, 1);
        const Image picture = Picture();
        for (int x = 0; const int red : {0, 60, 0, 0, 150, 180, 210, 0}) EXPECT_EQ(picture.At(x++, 0).r, red);
        EXPECT_TRUE(Covers(picture, {0, 1, 1, 1}, Color::White));
        device.Present();
    }
    EXPECT_THROW(device.DrawInstancedPrimitives(TriangleList, 0, 0, 2, 5, 4), ArgumentError);
}

CONFORMANCE(Indirect, CountsComeFromTheBufferAsItIsAtTheDraw, Feature::IndirectDrawing, Feature::ShaderEffects) {
    device.SetVertexBuffers({{VertexBuffer(device, PixelCorners({Color::White, Color::White}))},
                             {Offsets(device, 8), 0, 1},
                             {VertexBuffer(device, kColors, std::array{Color::Red, Color::Lime, Color::Blue}), 0, 1}});
    device.SetIndexBuffer(IndexBuffer(device, kQuadIndices));
    InstanceEffect(device).Apply();
    StorageBuffer arguments(device, 24);
    arguments.SetData(std::array{DrawIndexedArguments{6, 3, 0, 4}}, 4);
    device.DrawIndexedPrimitivesIndirect(TriangleList, arguments, 4);
    arguments.SetData(std::array{DrawArguments{4, 1, 0}});
    device.DrawPrimitivesIndirect(TriangleStrip, arguments);
    EXPECT_TRUE(LooksLike(Row(device, 5), {"RRGB."}));
    EXPECT_THROW(device.DrawIndexedPrimitivesIndirect(TriangleList, arguments, 8), ArgumentError);
    EXPECT_THROW(device.DrawPrimitivesIndirect(TriangleList, arguments, 2), ArgumentError);
}

CONFORMANCE(Triangles, FillTheTopAndLeftEdgesOnly, k3D) {
    Restart({.width = 6, .height = 6});
    device.SetBlendState(BlendState::Additive);
    ApplyPixelEffect(device);
    device.DrawUserPrimitives(TriangleList, Points({{0.5F, 0.5F}, {4.5F, 0.5F}, {4.5F, 4.5F}}, Color::Red));
    device.DrawUserPrimitives(TriangleList, Points({{0.5F, 0.5F}, {4.5F, 4.5F}, {0.5F, 4.5F}}, Color::Lime));
    EXPECT_TRUE(LooksLike(Picture(), {"RRRR..", "GRRR..", "GGRR..", "GGGR..", "......", "......"}));
}

CONFORMANCE(Triangles, AreCulledByTheirWindingOnScreen, k3D) {
    const RenderTarget2D target(device, {3, 1});
    device.SetRenderTarget(target);
    const std::pair<RasterizerState, const char*> cases[] = {{RasterizerState::CullNone, "RG."},
                                                             {RasterizerState::CullCounterClockwise, "R.."},
                                                             {RasterizerState::CullClockwise, ".G."}};
    for (const auto& [state, expected] : cases) {
        device.Clear(Color::Black);
        device.SetRasterizerState(state);
        DrawQuad(device, {0, 0, 1, 1}, Color::Red);
        DrawQuad(device, {2, 0, -1, 1}, Color::Lime);
        EXPECT_TRUE(LooksLike(target.ToImage(), {expected}));
    }
}

CONFORMANCE(Triangles, AStripKeepsItsWinding, k3D) {
    ApplyPixelEffect(device);
    device.DrawUserPrimitives(TriangleStrip, Points({{1, 5}, {1, 1}, {5, 5}, {5, 1}, {9, 5}, {9, 1}}));
    EXPECT_TRUE(Covers(Picture(), {1, 1, 8, 4}, Color::White));
}

CONFORMANCE(Triangles, AreClippedToDepthsZeroToOneEvenWithNoDepthTest, k3D) {
    device.SetDepthStencilState(DepthStencilState::None);
    auto quad = Quad({0, 0, 16, 16}, Color::White);
    for (VertexPositionColor& vertex : quad) vertex.position.z = vertex.position.x / 8 - 0.5F;
    ApplyPixelEffect(device);
    device.DrawUserPrimitives(TriangleList, quad);
    EXPECT_TRUE(Covers(Picture(), {4, 0, 8, 16}, Color::White));
}

CONFORMANCE(Triangles, InterpolateWithPerspective, k3D) {
    struct Vertex {
        Vector4 position;
        Color color;
    };
    const VertexDeclaration declaration{{0, Format::Vector4, Usage::Position}, {16, Format::Color, Usage::Color}};
    BasicEffect effect(device);
    effect.vertexColorEnabled = true;
    effect.Apply();
    device.DrawUserPrimitives(TriangleStrip, declaration,
                              std::array<Vertex, 4>{{{{-1, 1, 0, 1}, Color::Black},
                                                     {{3, 3, 0, 3}, Color::Red},
                                                     {{-1, -1, 0, 1}, Color::Black},
                                                     {{3, -3, 0, 3}, Color::Red}}});
    const Image picture = Picture();
    for (int x = 0; x < 16; ++x) {
        const float across = (float(x) + 0.5F) / 16;
        EXPECT_NEAR(picture.At(x, 5).r, 255 * across / (across + 3 * (1 - across)), 1) << x;
    }
}

CONFORMANCE(Triangles, FarOffAndNonFiniteOnesDoNoHarm, k3D) {
    constexpr float kInfinity = std::numeric_limits<float>::infinity(), kNan = std::numeric_limits<float>::quiet_NaN();
    ApplyPixelEffect(device);
    device.DrawUserPrimitives(TriangleList, Points({{kNan, 0},
                                                    {kNan, 0},
                                                    {kNan, 4},
                                                    {kInfinity, 0},
                                                    {kInfinity, 4},
                                                    {kInfinity, 9},
                                                    {1e30F, 0},
                                                    {2e30F, 0},
                                                    {1e30F, 9}}));
    EXPECT_TRUE(IsAll(Picture(), Color::Black));
    device.DrawUserPrimitives(TriangleList, Points({{4, -1e6F}, {1e6F, 0}, {4, 1e6F}}));
    EXPECT_TRUE(Covers(Picture(), {4, 0, 12, 16}, Color::White));
}

CONFORMANCE(Lines, LeaveOutTheirLastPixel, k3D) {
    Restart({.width = 6, .height = 5});
    device.SetBlendState(BlendState::Additive);
    ApplyPixelEffect(device);
    // llvmpipe drops the first pixel of a line that runs up or left from exactly its centre, so that one starts beside
    // it.
    device.DrawUserPrimitives(LineList, Points({{0.5F, 0.5F}, {4.5F, 0.5F}, {5.5F, 4.7F}, {5.5F, 1.7F}}, Color::Red));
    device.DrawUserPrimitives(LineStrip, Points({{0.5F, 2.5F}, {2.5F, 2.5F}, {4.5F, 4.5F}}, Color::Lime));
    EXPECT_TRUE(LooksLike(Picture(), {"RRRR..", "......", "GGG..R", "...G.R", ".....R"}));
}

CONFORMANCE(Lines, KeepTheirSlopeFromFarAway, k3D) {
    Restart({.width = 32, .height = 32});
    ApplyPixelEffect(device);
    device.DrawUserPrimitives(LineList, Points({{-1e6F, -1e6F}, {1e6F, 1e6F}}));
    const Image picture = Picture();
    EXPECT_EQ(Count(picture, Color::White), 32);
    for (int index = 0; index < 32; ++index) EXPECT_EQ(picture.At(index, index), Color::White);
}

CONFORMANCE(Lines, WireFrameDrawsTheEdgesOfWhatIsNotCulled, Feature::WireFrameRasterization) {
    Restart({.width = 6, .height = 6});
    device.SetRasterizerState({.fillMode = FillMode::WireFrame});
    ApplyPixelEffect(device);
    device.DrawUserPrimitives(
        TriangleList, Points({{0.5F, 0.5F}, {4.5F, 0.5F}, {0.5F, 4.5F}, {5.5F, 5.5F}, {5.5F, 1.5F}, {1.5F, 5.5F}}));
    EXPECT_TRUE(LooksLike(Picture(), {"WWWWW.", "W..W..", "W.W...", "WW....", "W.....", "......"}));
}

}  // namespace
}  // namespace tessera::test
