#include "support/conformance.hpp"

#include <cstdlib>
#include <sstream>

namespace tessera::test {

DeviceOptions UnderTest(DeviceOptions options) {
    const char* setup = std::getenv("TESSERA_TEST_SETUP");
    std::istringstream words(setup ? setup : "software");
    options.useEnvironment = false;
    options.renderers.resize(1);
    std::getline(words, options.renderers[0], ',');
    for (std::string word; std::getline(words, word, ',');) {
        if (word == "flush") options.flushEveryCommand = true;
        else if (word == "render-thread") options.renderThread = true;
        else if (word == "debug") options.debug = true;
        else if (word.starts_with("threads=")) options.threads = std::stoi(word.substr(word.find('=') + 1));
        else throw ArgumentError("TESSERA_TEST_SETUP has the unknown word " + word);
    }
    return options;
}

std::array<VertexPositionColor, 6> Quad(const Rect& rect, Color color, float depth) {
    const auto corner = [&](int right, int bottom) {
        return VertexPositionColor{Vector3(rect.x + right * rect.width, rect.y + bottom * rect.height, depth), color};
    };
    return {corner(0, 0), corner(1, 0), corner(0, 1), corner(1, 1), corner(0, 1), corner(1, 0)};
}

Texture2D Texel(GraphicsDevice& device, Color color) {
    Texture2D texture(device, {1, 1});
    texture.SetData(std::array{color});
    return texture;
}

void ApplyPixelEffect(GraphicsDevice& device) {
    const Viewport viewport = device.GetViewport();
    BasicEffect effect(device);
    effect.vertexColorEnabled = true;
    effect.projection = CreateOrthographicOffCenter(0, float(viewport.width), float(viewport.height), 0, 0, -1);
    effect.Apply();
}

void DrawQuad(GraphicsDevice& device, const Rect& rect, Color color, float depth) {
    ApplyPixelEffect(device);
    device.DrawUserPrimitives(PrimitiveType::TriangleList, Quad(rect, color, depth));
}

namespace {

/// No Feature says which stock effects and options directx2 and directx3 lack. Their own tests hold them to the exact
/// list, and draw all the rest.
bool IsBeyondFixedFunction(const NotSupportedError& error) {
    return std::string_view(error.what()).ends_with("fixed-function Direct3D");
}

void DrawSprite(GraphicsDevice& device, const Texture2D& texture, const Rect& rect, Color color, float depth) {
    SpriteBatch batch(device);
    batch.Begin({.blend = device.GetBlendState(),
                 .sampler = SamplerState::PointClamp,
                 .depthStencil = device.GetDepthStencilState(),
                 .rasterizer = device.GetRasterizerState()});
    batch.Draw(texture, {.position = Vector2(rect.x, rect.y),
                         .size = Vector2(rect.width, rect.height),
                         .color = color,
                         .depth = depth});
    batch.End();
}

}  // namespace

void FillRect(GraphicsDevice& device, const Rect& rect, Color color, float depth) {
    DrawSprite(device, Texel(device, Color::White), rect, color, depth);
}

void DrawTexture(GraphicsDevice& device, const Texture2D& texture, const Rect& rect) {
    DrawSprite(device, texture, rect, Color::White, 0);
}

Conformance::Conformance() : device(UnderTest()) { device.Clear(Color::Black); }

void Conformance::Restart(const DeviceOptions& options) {
    device.Dispose();
    device = GraphicsDevice(UnderTest(options));
    device.Clear(Color::Black);
}

void Conformance::Run(std::initializer_list<Feature> needs) {
    const auto* missing = std::ranges::find_if_not(needs, [&](Feature feature) { return Has(feature); });
    try {
        // The back buffer steps down without a word, so this asks for the stencil by name.
        if (missing != needs.end() && *missing == Feature::StencilBuffer)
            (void)RenderTarget2D(device, {1, 1, DepthFormat::Depth24Stencil8});
        Body();
        if (missing != needs.end()) ADD_FAILURE() << "the device lacks " << Name(*missing) << ", but refused nothing";
        // With validation on, this is where the driver's last messages arrive.
        if (!device.IsDisposed()) device.Finish();
    } catch (const NotSupportedError& error) {
        if (IsBeyondFixedFunction(error)) GTEST_SKIP() << error.what();
        if (missing == needs.end()) ADD_FAILURE() << "refused: " << error.what();
    } catch (const std::exception& error) {
        ADD_FAILURE() << "threw: " << error.what();
    }
    if (testing::Test::HasFailure() && !device.IsDisposed()) std::cout << device.DescribeLastDraw();
}

}  // namespace tessera::test
