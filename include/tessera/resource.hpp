// What textures, buffers, queries, effects and sprite batches have in common.
#pragma once

#include <any>
#include <cstddef>
#include <iterator>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tessera/event.hpp"

namespace tessera {

class GraphicsDevice;

namespace device {
struct Access;
struct Resource;
}  // namespace device

/// A shared handle: copies are cheap and name the same resource, which lives until its last handle goes (a binding on
/// the device counts as one) or it is disposed. Handles can be destroyed in any order, on any thread, even after their
/// device. Using a disposed or moved-from one throws ObjectDisposedError; using one with another device, ArgumentError.
class TESSERA_API GraphicsResource {
public:
    GraphicsDevice& GetDevice() const;
    /// "Texture2D", "VertexBuffer", "Effect"...
    std::string_view Kind() const;

    /// Appears in error messages.
    const std::string& Name() const;
    void SetName(std::string name);
    /// For the program's own use.
    std::any& Tag() const;

    /// Frees the resource for all its handles. Work already recorded still completes. A second call does nothing.
    void Dispose();
    bool IsDisposed() const;
    /// Raised once, just before the resource is freed: by Dispose, by its last handle or by its device's end.
    Event<>& Disposing() const;

    /// True for handles of one resource.
    bool operator==(const GraphicsResource& other) const { return resource_ == other.resource_; }

protected:
    /// For objects that need only the lifetime rules. `kind` must be a literal.
    GraphicsResource(GraphicsDevice& device, std::string_view kind);
    explicit GraphicsResource(std::shared_ptr<device::Resource> resource) : resource_(std::move(resource)) {}

private:
    friend struct device::Access;

    std::shared_ptr<device::Resource> resource_;
};

/// An array, vector, span or the like, of values that can be copied as bytes.
template <class Range>
concept DataRange = requires(Range& range) {
    std::size(range);
    requires std::is_trivially_copyable_v<std::remove_pointer_t<decltype(std::data(range))>>;
};

template <DataRange Range>
using ElementOf = std::remove_cvref_t<decltype(*std::data(std::declval<Range&>()))>;

/// A DataRange with its type taken away.
template <class Byte>
struct Elements {
    std::span<Byte> bytes{};
    std::size_t elementSize = 1;

    Elements(std::span<Byte> bytes, std::size_t elementSize) : bytes(bytes), elementSize(elementSize) {}
    template <DataRange Range>
    Elements(Range&& range)  // NOLINT(bugprone-forwarding-reference-overload): Elements is not a DataRange
        : Elements({reinterpret_cast<Byte*>(std::data(range)), std::size(range) * sizeof(ElementOf<Range>)},
                   sizeof(ElementOf<Range>)) {}

    std::size_t Count() const { return bytes.size() / elementSize; }
};

/// Parameters of these types take any DataRange. What is read from one is copied during the call.
using DataSource = Elements<const std::byte>;
using DataDestination = Elements<std::byte>;

}  // namespace tessera
