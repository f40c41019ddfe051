// Surface formats as OpenGL and OpenGL ES both know them.
#pragma once

#include <array>
#include <span>

#include "renderers/opengl/driver.hpp"

namespace tessera::opengl {

struct Format {
    GLenum internal = 0;
    /// Of uploads; both are 0 if it is compressed.
    GLenum layout = 0, type = 0;
};

const Format& FormatOf(SurfaceFormat format);
GLenum InternalFormatOf(DepthFormat format);
/// What a shader sees in each channel.
std::array<GLint, 4> SwizzleOf(const frame::TextureDesc& desc);

/// OpenGL ES lacks XNA's order of the channels for three formats.
bool IsReordered(SurfaceFormat format);
void ReorderForDriver(SurfaceFormat format, std::span<std::byte> texels);
void ReorderFromDriver(SurfaceFormat format, std::span<std::byte> texels);

/// OpenGL ES promises to read a framebuffer only as four channels of this type.
GLenum WideTypeOf(SurfaceFormat format);
std::size_t WideTexelBytes(SurfaceFormat format);
/// Turns what was read that way into texels in the driver's order.
void Narrow(SurfaceFormat format, std::span<const std::byte> wide, std::span<std::byte> texels);

/// Finds out by trying. Leaves the read framebuffer, the renderbuffer and the flat texture unbound.
std::array<FormatSupport, kSurfaceFormatCount> ProbeFormats(const Driver& gl);

}  // namespace tessera::opengl
