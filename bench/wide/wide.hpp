// Frames of many kinds, each drawn through the public API by the software renderer and by llvmpipe.
#pragma once

#include <functional>
#include <string>
#include <tessera/tessera.hpp>

namespace wide {

/// Records frame number `frame`. The harness waits for its pixels.
using DrawFrame = std::function<void(int frame)>;
/// Makes what the frames need. The device outlives the result.
using Prepare = std::function<DrawFrame(tessera::GraphicsDevice& device)>;

// The multiples of llvmpipe's speed to reach.
inline constexpr double kSpriteTarget = 4, kMeshTarget = 3, kFeatureTarget = 2;

struct Workload {
    std::string name;
    double target = kFeatureTarget;
    Prepare prepare;
    int width = 1920, height = 1080;
    tessera::DepthFormat depth = tessera::DepthFormat::None;
    int samples = 1;
};

/// Define one at namespace scope to add workloads to the program.
struct Registration {
    Registration(std::initializer_list<Workload> workloads);
};

}  // namespace wide
