// The objects behind the C API's handles, and how its values become the C++ API's.
#pragma once

#include <bit>
#include <cstddef>
#include <glm/gtc/type_ptr.hpp>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/fail.hpp"
#include "c_api/errors.hpp"
#include "tessera/graphics_device.hpp"

struct TesseraDevice {
    tessera::GraphicsDevice object;
    /// The last that a call gave.
    std::string text{};
};
struct TesseraTexture {
    std::variant<tessera::Texture2D, tessera::TextureCube, tessera::Texture3D, tessera::RenderTarget2D,
                 tessera::RenderTargetCube>
        object;
};
struct TesseraBuffer {
    std::variant<tessera::VertexBuffer, tessera::IndexBuffer, tessera::StorageBuffer> object;
};

namespace tessera::c_api {

auto& Get(auto* handle) { return NotNull(handle)->object; }

/// Null if the texture or buffer is of another kind.
template <class Kind>
Kind* GetIf(auto* handle) {
    return std::visit(
        []<class Held>(Held& held) -> Kind* {
            if constexpr (std::is_base_of_v<Kind, Held>) return &held;
            else return nullptr;
        },
        Get(handle));
}

template <class Kind>
Kind& As(auto* handle) {
    Kind* found = GetIf<Kind>(handle);
    if (!found) Fail<ArgumentError>("this call cannot take a {}", GetIf<GraphicsResource>(handle)->Kind());
    return *found;
}

template <class T>
std::span<T> Items(T* first, std::size_t count) {
    return {count ? NotNull(first) : first, count};
}
inline std::span<const std::byte> BytesAt(const void* data, std::size_t size) {
    return Items(static_cast<const std::byte*>(data), size);
}
inline std::span<std::byte> BytesAt(void* data, std::size_t size) { return Items(static_cast<std::byte*>(data), size); }

// Most structures have the same layout in both languages. The cast checks their sizes, and a test their fields.
inline Color From(TesseraColor color) { return std::bit_cast<Color>(color); }
inline Rect From(TesseraRect rect) { return std::bit_cast<Rect>(rect); }
inline Vector2 From(TesseraVector2 vector) { return {vector.x, vector.y}; }
inline Matrix From(const float* matrix) { return glm::make_mat4(matrix); }
inline BlendState From(const TesseraBlendState* state) { return std::bit_cast<BlendState>(*NotNull(state)); }
inline DepthStencilState From(const TesseraDepthStencilState* state) {
    return std::bit_cast<DepthStencilState>(*NotNull(state));
}
inline RasterizerState From(const TesseraRasterizerState* state) {
    return std::bit_cast<RasterizerState>(*NotNull(state));
}
inline SamplerState From(const TesseraSamplerState* state) {
    const TesseraSamplerState& s = *NotNull(state);
    return {TextureFilter(s.filter),
            TextureAddressMode(s.addressU),
            TextureAddressMode(s.addressV),
            TextureAddressMode(s.addressW),
            s.maxAnisotropy,
            s.maxMipLevel,
            s.mipBias,
            BorderColor(s.borderColor),
            s.comparison == -1 ? std::nullopt : std::optional(CompareFunction(s.comparison))};
}

/// None for a rectangle with no width and no height.
inline std::optional<Rect> Part(TesseraRect rect) {
    return rect.width || rect.height ? std::optional(From(rect)) : std::nullopt;
}

inline VertexDeclaration Layout(const TesseraVertexElement* elements, std::size_t count, int stride) {
    std::vector<VertexElement> layout;
    for (const TesseraVertexElement& element : Items(elements, count))
        layout.push_back(std::bit_cast<VertexElement>(element));
    return VertexDeclaration(std::move(layout), stride);
}

inline IndexElementSize IndexSize(std::size_t bytes) {
    if (bytes != 2 && bytes != 4) Fail<ArgumentError>("an index has 2 or 4 bytes, not {}", bytes);
    return bytes == 2 ? IndexElementSize::SixteenBits : IndexElementSize::ThirtyTwoBits;
}

}  // namespace tessera::c_api
