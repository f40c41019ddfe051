// The harness of the suite that every renderer runs.
//
// TESSERA_TEST_SETUP names the renderer, and then any of `threads=N`, `flush`, `render-thread` and `debug`, with commas
// between. By default it is `software`.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <optional>

#include "support/pictures.hpp"
#include "tessera/graphics_device.hpp"
#include "tessera/sprite_batch.hpp"
#include "tessera/stock_effects.hpp"

namespace tessera::test {

/// `options` with the renderer and the set-up under test.
DeviceOptions UnderTest(DeviceOptions options = {.width = 16, .height = 16});

/// Two clockwise triangles over a rectangle of pixels.
std::array<VertexPositionColor, 6> Quad(const Rect& rect, Color color, float depth = 0);

/// A texture of 1 x 1.
Texture2D Texel(GraphicsDevice& device, Color color);

/// Applies a BasicEffect with vertex colours, under which x and y are pixels of the viewport and z is depth.
void ApplyPixelEffect(GraphicsDevice& device);

/// Draws a Quad with that effect and the device's states.
void DrawQuad(GraphicsDevice& device, const Rect& rect, Color color, float depth = 0);

/// The same as a sprite, so a 2D renderer can do it. Slot 0 is left with PointClamp.
void FillRect(GraphicsDevice& device, const Rect& rect, Color color, float depth = 0);

/// Draws the whole texture over the rectangle, as FillRect does.
void DrawTexture(GraphicsDevice& device, const Texture2D& texture, const Rect& rect);

/// What a CONFORMANCE test's body is a member of.
class Conformance {
public:
    Conformance();
    Conformance(const Conformance&) = delete;
    Conformance& operator=(const Conformance&) = delete;
    virtual ~Conformance() = default;

    void Run(std::initializer_list<Feature> needs);

protected:
    virtual void Body() = 0;

    /// Replaces the device, and clears it to black.
    void Restart(const DeviceOptions& options);
    bool Has(Feature feature) const { return device.GetCapabilities().Has(feature); }
    bool Has(SurfaceFormat format, FormatUsage usage) const { return device.GetCapabilities().Get(format).Has(usage); }
    Image Picture() { return device.ReadBackBuffer(); }

    /// At first 16 x 16 with Depth24Stencil8, cleared to black.
    GraphicsDevice device;
};

/// Matches a callable that throws `ErrorType` with `text` in its message.
template <class ErrorType>
auto Throws(const char* text = "") {
    return testing::ThrowsMessage<ErrorType>(testing::HasSubstr(text));
}

}  // namespace tessera::test

/// CONFORMANCE(Suite, Name, Feature::A, Feature::B) { ... } is a test with a `device`. Where the device lacks one of
/// the features, the body must end in a NotSupportedError instead. A failure prints the last draw's claim.
#define CONFORMANCE(suite, name, ...)                            \
    struct suite##_##name final : ::tessera::test::Conformance { \
        void Body() override;                                    \
    };                                                           \
    TEST(suite, name) { suite##_##name().Run({__VA_ARGS__}); }   \
    void suite##_##name::Body()
