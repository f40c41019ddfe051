// Matches a program's vertex inputs with the elements of the bound streams.
#pragma once

#include <span>
#include <vector>

#include "device/program.hpp"
#include "frame/frame.hpp"
#include "tessera/vertex.hpp"

namespace tessera::device {

/// Appends an attribute for each input that the variant reads. Throws InvalidOperationError if one has no element.
void AppendAttributes(const Program& program, std::uint32_t variant,
                      std::span<const VertexDeclaration* const> declarations,
                      std::vector<frame::VertexAttribute>& attributes);

std::string_view NameOf(VertexElementFormat format);
std::string_view NameOf(VertexElementUsage usage);

}  // namespace tessera::device
