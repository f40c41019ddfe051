// Lights and water for a 2D scene that has already been drawn. World units are pixels, and y grows downward.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "tessera/math.hpp"
#include "tessera/resource.hpp"

namespace tessera {

/// At full strength within `nearRadius`, fading to nothing at `farRadius`.
struct Light2D {
    /// In the world.
    Vector2 position{0};
    float nearRadius = 0, farRadius = 100;
    /// How much of the scene it reveals: 1 is all of it.
    float intensity = 1;
    /// How far it brightens the scene beyond its own colours: 1 doubles them.
    float brightness = 0;
};

/// Intensity and brightness for each texel, top row first. Its bottom left lies at that of the viewport, and its edges
/// stretch over what it does not cover.
struct Lightmap {
    std::span<const Vector2> texels{};
    int width = 0, height = 0;
};

struct Water2D {
    /// The world's y at the surface.
    float level = 0;
    /// In seconds. It moves the waves.
    float time = 0;
    Vector3 color{0.4f, 0.6f, 0.8f};
};

struct LightingScene {
    /// In the target's pixels, which it may overhang or miss. By default the device's viewport.
    std::optional<Rect> viewport{};
    /// The point of the world at the viewport's centre.
    Vector2 camera{0};
    /// What unlit places fade to, and how much of the scene they still show.
    Vector3 ambientColor{0};
    float ambientLevel = 1;
    std::span<const Light2D> lights{};
    /// Takes the place of `lights`, which must then be empty, and of `ambientLevel`.
    std::optional<Lightmap> lightmap{};
    /// Pixels along a side of a lightmap's texel, from 1 to 64.
    int downscale = 2;
    std::optional<Water2D> water{};
};

/// One of these serves any number of viewports and targets. It needs a renderer that has shaders.
class TESSERA_API Lighting2D : public GraphicsResource {
public:
    explicit Lighting2D(GraphicsDevice& device);

    /// Lights what the first bound target, or the back buffer, holds at this point in the order of drawing, and keeps
    /// nothing of `scene`. Afterwards the device's state is as it was, except that an effect must be applied again.
    void Apply(const LightingScene& scene);

private:
    class Passes;

    std::shared_ptr<Passes> passes_;
};

}  // namespace tessera
