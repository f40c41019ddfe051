// Physically based materials, compiled XNA effects and 2D lighting.
#include <cstdlib>
#include <glm/matrix.hpp>
#include <random>

#include "stage.hpp"

namespace wide {
namespace {

using namespace tessera;

constexpr DepthFormat kDepth = DepthFormat::Depth24Stencil8;
const char* const kData = std::getenv("TESSERA_TEST_DATA");

Prepare Physical(bool allMaps) {
    return [allMaps](GraphicsDevice& device) -> DrawFrame {
        PbrEffect effect(device);
        effect.EnableDefaultLighting();
        effect.baseColorMap.texture = MakePattern(device, 512, 1);
        effect.metallic = effect.roughness = 0.6f;
        if (allMaps) {
            int seed = 2;
            for (PbrMap* map :
                 {&effect.metallicRoughnessMap, &effect.normalMap, &effect.occlusionMap, &effect.emissiveMap})
                map->texture = MakePattern(device, 512, seed++);
            effect.normalScale = 0.3f;
            effect.emissiveColor = Vector3(0.1f);
            effect.environment = ImageBasedLight::FromCube(MakeSky(device));
        }
        return [&device, effect, stage = Stage(device)](int frame) mutable {
            device.Clear(Color::CornflowerBlue);
            stage.Draw(frame, effect);
        };
    };
}

/// Microsoft's BasicEffect, textured and lit per pixel.
DrawFrame Compiled(GraphicsDevice& device) {
    auto effect = CompiledEffect::FromFile(device, std::filesystem::path(kData) / "xna-content/fxb/BasicEffect.fxb");
    EffectLights lights;
    lights.EnableDefaultLighting();
    for (int i = 0; i < 3; ++i) {
        const std::string name = "DirLight" + std::to_string(i);
        effect.Set(name + "Direction", lights.lights[i].direction);
        effect.Set(name + "DiffuseColor", lights.lights[i].diffuseColor);
        effect.Set(name + "SpecularColor", lights.lights[i].specularColor);
    }
    effect.Set("Texture", MakePattern(device, 512, 1));
    effect.Set("DiffuseColor", Vector4(1));
    effect.Set("SpecularColor", Vector3(1));
    effect.Set("SpecularPower", 16);
    effect.Set("ShaderIndex", 29);
    return [&device, effect, stage = Stage(device)](int frame) mutable {
        EffectMatrices camera;
        stage.Aim(camera, frame);
        effect.Set("EyePosition", Vector3(glm::inverse(camera.view)[3]));
        device.Clear(Color::CornflowerBlue);
        stage.Draw(frame, [&](const Matrix& world) {
            effect.Set("World", world);
            effect.Set("WorldInverseTranspose", glm::transpose(glm::inverse(world)));
            effect.Set("WorldViewProj", camera.projection * camera.view * world);
            effect.Apply();
        });
    };
}

/// 100 lights, and water over the lower half.
DrawFrame LightsAndWater(GraphicsDevice& device) {
    std::mt19937 random(1);
    const auto below = [&](int end) { return float(random() % end); };
    std::vector<Light2D> lights(100);
    for (Light2D& light : lights)
        light = {{below(1920), below(1080)}, below(40), 60 + below(160), 0.8f, below(50) / 100};
    return [&device, lights, lighting = Lighting2D(device)](int frame) mutable {
        device.Clear(Color::Orange);
        lighting.Apply({.camera = {960 + frame % 8, 540},
                        .ambientLevel = 0.1f,
                        .lights = lights,
                        .water = Water2D{540, float(frame) / 60}});
    };
}

const Registration kMaterials{
    {.name = "pbr-one-map", .prepare = Physical(false), .depth = kDepth},
    {.name = "pbr-five-maps-and-sky", .prepare = Physical(true), .depth = kDepth},
    {"lighting-and-water", 3, LightsAndWater},
};

// The effect's file is not part of the project.
const Registration kFromData = kData
                                   ? Registration{{.name = "compiled-xna-effect", .prepare = Compiled, .depth = kDepth}}
                                   : Registration(std::initializer_list<Workload>());

}  // namespace
}  // namespace wide
