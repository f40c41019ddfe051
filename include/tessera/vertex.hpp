// How vertices are laid out, and the stock vertex types.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tessera/color.hpp"
#include "tessera/formats.hpp"

namespace tessera {

struct VertexElement {
    int offset = 0;
    VertexElementFormat format = VertexElementFormat::Single;
    VertexElementUsage usage = VertexElementUsage::Position;
    int usageIndex = 0;

    bool operator==(const VertexElement&) const = default;
};

/// An immutable value that is cheap to copy.
class TESSERA_API VertexDeclaration {
public:
    /// A stride of 0 ends where the last element does. Throws ArgumentError if there are no elements, or they overlap,
    /// repeat a usage and index, or pass the stride, or if an offset or the stride is not a multiple of 4.
    explicit VertexDeclaration(std::vector<VertexElement> elements, int stride = 0);
    VertexDeclaration(std::initializer_list<VertexElement> elements, int stride = 0)
        : VertexDeclaration(std::vector(elements), stride) {}
    // No moves, so that none is ever empty.
    VertexDeclaration(const VertexDeclaration&) = default;
    VertexDeclaration& operator=(const VertexDeclaration&) = default;

    std::span<const VertexElement> Elements() const { return *elements_; }
    int Stride() const { return stride_; }
    bool operator==(const VertexDeclaration& other) const {
        return stride_ == other.stride_ && (elements_ == other.elements_ || *elements_ == *other.elements_);
    }

private:
    std::shared_ptr<const std::vector<VertexElement>> elements_;
    int stride_;
};

/// Give a vertex type of your own a `static VertexDeclaration Declaration()`, or specialise this. It is called once.
template <class Vertex>
const VertexDeclaration& DeclarationOf() {
    static const VertexDeclaration declaration = Vertex::Declaration();
    return declaration;
}

struct VertexPosition {
    Vector3 position;
    TESSERA_API static VertexDeclaration Declaration();
};

struct VertexPositionColor {
    Vector3 position;
    Color color;
    TESSERA_API static VertexDeclaration Declaration();
};

struct VertexPositionTexture {
    Vector3 position;
    Vector2 uv;
    TESSERA_API static VertexDeclaration Declaration();
};

struct VertexPositionColorTexture {
    Vector3 position;
    Color color;
    Vector2 uv;
    TESSERA_API static VertexDeclaration Declaration();
};

struct VertexPositionNormalTexture {
    Vector3 position;
    Vector3 normal;
    Vector2 uv;
    TESSERA_API static VertexDeclaration Declaration();
};

}  // namespace tessera
