// What `render` and `view` share: a model that is posed, framed and lit.
#pragma once

#include <optional>
#include <string>

#include "command.hpp"
#include "tessera/graphics_device.hpp"
#include "tessera/model.hpp"

namespace tessera::cli {

/// Where the eye is, in degrees from the model's front.
struct Orbit {
    float yaw = 30, pitch = 20;
    /// At 1 the model just fits.
    float zoom = 1;
};

struct StageOptions {
    DeviceOptions device;
    ModelLoadOptions model;
    /// Each is a name or a number, or empty.
    std::string camera, animation;
    Orbit orbit;
    Color background{92, 98, 108};
    /// None takes 4, or as many as the renderer has.
    std::optional<int> samples;

    void AddTo(CLI::App& app);
    DeviceOptions ForDevice() const;
};

class Stage {
public:
    Stage(GraphicsDevice& device, const std::filesystem::path& path, const StageOptions& options);

    const Model& GetModel() const { return model_; }

    /// The animation loops.
    void Pose(double seconds);
    /// Fits the present pose; or, if `moving`, the whole animation from every side.
    void Frame(bool moving);
    /// `turn` spins the model, in degrees. The file's own camera, if one was chosen, takes the place of `orbit`.
    void Draw(const Orbit& orbit, float turn = 0);

private:
    GraphicsDevice& device_;
    Model model_;
    Color background_;
    std::optional<int> camera_, animation_;
    BoundingBox bounds_;
    bool moving_ = false;
};

}  // namespace tessera::cli
