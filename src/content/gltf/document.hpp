// A glTF file's JSON, and the binary data that it refers to.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <variant>
#include <vector>

#include "content/json.hpp"
#include "content/loading.hpp"

namespace tessera::content::gltf {

/// An accessor, decoded: `components` numbers for each element.
struct Elements {
    std::vector<float> numbers;
    int components = 1;

    std::size_t Count() const { return numbers.size() / components; }
};

class Document {
public:
    /// Takes JSON or GLB, whose bytes must outlive this. Refuses other versions, and required extensions that we lack.
    Document(Bytes file, Folder folder);

    Json operator[](std::string_view key) const { return root_[key]; }

    /// Each takes the JSON number that names an accessor. `types` lists those allowed, such as "VEC3 VEC4".
    const Elements& ReadFloats(const Json& index, std::string_view types);
    std::vector<std::uint32_t> ReadIndices(const Json& index);
    /// The bytes of an image's file, valid for as long as this is.
    Bytes ReadImage(const Json& image);
    std::vector<std::filesystem::path> FilesRead() const;

    /// Call before making `bytes` of geometry. Accessors can be shared or implied, so a small file could otherwise ask
    /// for any amount.
    void Spend(std::size_t bytes);

private:
    Bytes ReadUri(const Json& uri);
    Bytes ReadView(const Json& view);
    template <class T>
    std::vector<T> Decode(const Json& accessor, int components);

    Json root_;
    Folder folder_;
    Bytes binaryChunk_;
    std::map<int, Bytes> buffers_;
    /// A file, or where in the JSON some embedded data lies.
    using Source = std::variant<std::filesystem::path, const char*>;
    std::map<Source, std::vector<std::byte>> resources_;
    std::map<int, Elements> accessors_;
    std::size_t sourceBytes_ = 0, spentBytes_ = 0;
};

}  // namespace tessera::content::gltf
