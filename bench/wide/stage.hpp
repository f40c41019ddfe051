// A small 3D scene for the workloads to draw in their own ways: a floor, a wall and a crowd of lumpy balls.
#pragma once

#include <functional>
#include <vector>

#include "wide.hpp"

namespace wide {

/// Has what every stock effect reads.
struct StageVertex {
    tessera::Vector3 position, normal;
    tessera::Vector2 uv, uv1;
    tessera::Color color;
    tessera::Vector4 blendWeight;
    std::array<std::uint8_t, 4> blendIndices;

    static tessera::VertexDeclaration Declaration();
};

struct Mesh {
    tessera::VertexBuffer vertices;
    tessera::IndexBuffer indices;

    void Draw(tessera::GraphicsDevice& device) const;
};

/// `divisions` squared quads. Each vertex follows four of 16 bones.
Mesh MakeBall(tessera::GraphicsDevice& device, int divisions);
/// From -1 to 1 in x and z, facing up, with the texture repeated.
Mesh MakeFloor(tessera::GraphicsDevice& device, float repeats);

/// Smooth, opaque and mipmapped. With `holes`, about half of it is clear.
tessera::Texture2D MakePattern(tessera::GraphicsDevice& device, int side, int seed, bool holes = false);
tessera::TextureCube MakeSky(tessera::GraphicsDevice& device);

class Stage {
public:
    explicit Stage(tessera::GraphicsDevice& device, int ballDivisions = 24);

    /// Sets the view and the projection for the bound target.
    void Aim(tessera::EffectMatrices& matrices, int frame) const;
    /// Calls `apply` with the world matrix before each draw.
    void Draw(int frame, const std::function<void(const tessera::Matrix& world)>& apply) const;
    /// The same with an effect that has matrices, aimed as above.
    void Draw(int frame, tessera::Effect& effect) const;

private:
    tessera::GraphicsDevice* device_;
    Mesh ball_, floor_;
};

}  // namespace wide
