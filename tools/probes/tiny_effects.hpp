// Effects in binary form, assembled here so that no compiler's output is kept in the project.
#pragma once

#include <cstdint>
#include <vector>

namespace tessera::probes {

/// A Direct3D 9 effect whose one pass has a pixel shader that gives the vertex colour without its blue.
std::vector<std::uint32_t> BlueRemovingXnaEffect();
/// A fragment shader that gives Color::Lime.
std::vector<std::uint32_t> LimeSpirv();

}  // namespace tessera::probes
