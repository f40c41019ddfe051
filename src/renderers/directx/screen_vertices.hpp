// Clips shaded primitives, and puts them on the screen as Direct3D's transformed and lit vertices.
#pragma once

#include "renderers/directx/direct3d.hpp"
#include "renderers/directx/vertex_stage.hpp"

namespace tessera::directx {

/// Each channel is clamped and rounded.
D3DCOLOR PackColor(Vector4 color);

/// Replaces `list` with a list of lines or triangles. Window positions move by `pixelOffset`. Those that are not
/// finite are dropped.
void ToScreen(const ShadedBatch& batch, const frame::RenderState& state, float pixelOffset,
              std::vector<D3DTLVERTEX>& list);

}  // namespace tessera::directx
