#include "content/gltf/document.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <limits>

#include "base/large_vector.hpp"
#include "content/text.hpp"

namespace tessera::content::gltf {
namespace {

constexpr std::string_view kExtensions[] = {"KHR_materials_emissive_strength", "KHR_materials_unlit",
                                            "KHR_mesh_quantization", "KHR_texture_transform"};
constexpr std::size_t kAnyOffset = std::numeric_limits<int>::max();

struct Chunks {
    Bytes json, binary;
};

Chunks SplitGlb(Bytes file) {
    ByteReader header(file);
    header.Skip(4);
    if (const auto version = header.Read<std::uint32_t>(); version != 2) {
        Fail<LoadError>("it is GLB version {}, and only 2 is supported", version);
    }
    ByteReader reader(ByteReader(file).Take(header.Read<std::uint32_t>()));
    reader.Skip(12);
    Chunks chunks;
    while (!reader.AtEnd() && chunks.binary.empty()) {
        const auto size = reader.Read<std::uint32_t>();
        const std::string_view type = AsChars(reader.Take(4));
        const Bytes data = reader.Take(size);
        if (type == "JSON") chunks.json = data;
        if (type.starts_with("BIN")) chunks.binary = data;
    }
    return chunks;
}

std::string PercentDecoded(std::string_view uri) {
    std::string text;
    for (std::size_t i = 0; i < uri.size(); ++i) {
        std::uint8_t byte = 0;
        const bool escape = uri[i] == '%' && i + 2 < uri.size() &&
                            std::from_chars(&uri[i + 1], &uri[i] + 3, byte, 16).ptr == &uri[i] + 3;
        text += escape ? char(byte) : uri[i];
        if (escape) i += 2;
    }
    return text;
}

std::vector<std::byte> DecodeDataUri(const Json& uri) {
    constexpr std::string_view kMarker = ";base64,";
    constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const std::size_t marker = uri.String().find(kMarker);
    if (marker == std::string_view::npos) uri.Reject("must be base64");
    std::string_view text = uri.String().substr(marker + kMarker.size());
    std::string unescaped;
    if (text.find('%') != std::string_view::npos) text = unescaped = PercentDecoded(text);

    constexpr std::uint8_t kSkipped = 64, kInvalid = 65;
    std::array<std::uint8_t, 256> values{};
    values.fill(kInvalid);
    values['='] = values['\r'] = values['\n'] = kSkipped;
    for (std::size_t i = 0; i < kDigits.size(); ++i) values[std::uint8_t(kDigits[i])] = std::uint8_t(i);

    std::vector<std::byte> bytes = LargeVector<std::byte>(text.size() * 3 / 4);
    std::byte* next = bytes.data();
    unsigned bits = 0, count = 0;
    for (const char letter : text) {
        const std::uint8_t value = values[std::uint8_t(letter)];
        if (value == kSkipped) continue;
        if (value == kInvalid) uri.Reject("is not valid base64");
        bits = bits << 6 | value;
        count += 6;
        if (count >= 8) *next++ = std::byte(bits >> (count -= 8));
    }
    bytes.resize(next - bytes.data());
    return bytes;
}

/// Calls `visit` with a value of the C++ type that glTF's number stands for.
template <class Visit>
void WithComponentType(const Json& type, Visit visit) {
    switch (type.Int()) {
        case 5120: return visit(std::int8_t{});
        case 5121: return visit(std::uint8_t{});
        case 5122: return visit(std::int16_t{});
        case 5123: return visit(std::uint16_t{});
        case 5125: return visit(std::uint32_t{});
        case 5126: return visit(float{});
        default: type.Reject("is not a component type");
    }
}

/// Where some elements lie, and how they are stored.
struct Run {
    Json description, componentType;
    Bytes view;
    std::size_t count = 0, stride = 0;
    int components = 1;
    bool normalized = false;
};

template <class T>
std::vector<T> ReadRun(const Run& run) {
    std::vector<T> numbers;
    WithComponentType(run.componentType, [&]<class Stored>(Stored stored) {
        if (std::is_integral_v<T> && !std::is_unsigned_v<Stored>) run.componentType.Reject("must be an unsigned type");
        const Json offset = run.description["byteOffset"];
        const std::size_t start = offset ? offset.Index(kAnyOffset) : 0, size = sizeof(Stored) * run.components;
        const std::size_t stride = run.stride ? run.stride : size;
        if (run.count && start + stride * (run.count - 1) + size > run.view.size()) {
            run.description.Reject("reaches past the end of its buffer view");
        }
        numbers = LargeVector<T>(run.count * run.components);
        if (std::is_same_v<T, Stored> && stride == size && run.count > 0) {
            std::memcpy(numbers.data(), &run.view[start], run.count * size);
            return;
        }
        T* number = numbers.data();
        for (std::size_t element = 0; element < run.count; ++element) {
            for (std::size_t at = 0; at < size; at += sizeof(Stored), ++number) {
                std::memcpy(&stored, &run.view[start + element * stride + at], sizeof(Stored));
                *number = T(stored);  // NOLINT(bugprone-signed-char-misuse): it is a signed number
                if constexpr (std::is_floating_point_v<T> && std::is_integral_v<Stored>) {
                    if (run.normalized) *number = std::max(*number / float(std::numeric_limits<Stored>::max()), -1.0f);
                }
            }
        }
    });
    return numbers;
}

int ComponentCount(const Json& type, std::string_view allowed) {
    constexpr std::pair<std::string_view, int> kTypes[] = {
        {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    for (const auto& [name, count] : kTypes) {
        if (name == type.String() && allowed.find(name) != std::string_view::npos) return count;
    }
    type.Reject(fmt::format("is {:?}, where one of these is needed: {}", type.String(), allowed));
}

}  // namespace

Document::Document(Bytes file, Folder folder) : folder_(std::move(folder)), sourceBytes_(file.size()) {
    const Chunks chunks = AsChars(file).starts_with("glTF") ? SplitGlb(file) : Chunks{.json = file};
    const std::string_view text = AsText(chunks.json);
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) Fail<LoadError>("it is UTF-16; save it as UTF-8");
    if (!Trimmed(text).starts_with('{')) {
        Fail<LoadError>("it is not a glTF, GLB or XNB model");
    }
    root_ = Json::Parse(text);
    binaryChunk_ = chunks.binary;

    const Json version = root_["asset"]["version"];
    if (!version.String().starts_with("2.")) version.Reject(fmt::format("is {:?}, not 2.0", version.String()));
    for (const Json& extension : root_["extensionsRequired"].Items()) {
        if (std::ranges::count(kExtensions, extension.String()) == 0) {
            Fail<LoadError>("it requires the extension {:?}, which is not supported", extension.String());
        }
    }
}

const Elements& Document::ReadFloats(const Json& index, std::string_view types) {
    const Json accessor = root_["accessors"].At(index);
    const int components = ComponentCount(accessor["type"], types);
    if (!accessors_.contains(index.Int())) accessors_[index.Int()] = {Decode<float>(accessor, components), components};
    return accessors_[index.Int()];
}

std::vector<std::uint32_t> Document::ReadIndices(const Json& index) {
    const Json accessor = root_["accessors"].At(index);
    return Decode<std::uint32_t>(accessor, ComponentCount(accessor["type"], "SCALAR"));
}

Bytes Document::ReadImage(const Json& image) {
    return image["bufferView"] ? ReadView(root_["bufferViews"].At(image["bufferView"])) : ReadUri(image["uri"]);
}

std::vector<std::filesystem::path> Document::FilesRead() const {
    std::vector<std::filesystem::path> files;
    for (const auto& [source, bytes] : resources_) {
        if (const auto* file = std::get_if<std::filesystem::path>(&source)) files.push_back(*file);
    }
    return files;
}

void Document::Spend(std::size_t bytes) {
    constexpr std::size_t kFree = 32 << 20, kGrowth = 256, kMost = std::size_t{4} << 30;
    const std::size_t limit = std::min(kFree + kGrowth * sourceBytes_, kMost);
    spentBytes_ += bytes;
    if (spentBytes_ > limit) {
        Fail<LoadError>("its geometry would take over {} MiB, the limit for {} bytes of files", limit >> 20,
                        sourceBytes_);
    }
}

Bytes Document::ReadUri(const Json& uri) {
    const std::string_view text = uri.String();
    const bool embedded = text.starts_with("data:");
    if (!embedded && text.find("://") != std::string_view::npos) {
        uri.Reject(fmt::format("is the address {:?}, and only files beside the model are read", text.substr(0, 200)));
    }
    const std::filesystem::path path = embedded ? "" : folder_.Resolve(PercentDecoded(text));
    const auto [resource, isNew] = resources_.try_emplace(embedded ? Source(text.data()) : Source(path));
    if (isNew) {
        resource->second = embedded ? DecodeDataUri(uri) : ReadAsset(path);
        sourceBytes_ += resource->second.size();
    }
    return resource->second;
}

Bytes Document::ReadView(const Json& view) {
    const Json buffer = root_["buffers"].At(view["buffer"]);
    const int index = view["buffer"].Int();
    if (!buffers_.contains(index)) {
        const bool isChunk = !buffer["uri"] && index == 0 && !binaryChunk_.empty();
        buffers_[index] = isChunk ? binaryChunk_ : ReadUri(buffer["uri"]);
    }
    const Bytes bytes = buffers_[index];
    const std::size_t start = view["byteOffset"] ? view["byteOffset"].Index(kAnyOffset) : 0;
    const std::size_t size = view["byteLength"].Index(kAnyOffset);
    if (start + size > bytes.size()) {
        view.Reject(fmt::format("ends at byte {}, but its buffer has only {}", start + size, bytes.size()));
    }
    return bytes.subspan(start, size);
}

template <class T>
std::vector<T> Document::Decode(const Json& accessor, int components) {
    const auto runOf = [&](const Json& description, const Json& type, std::size_t count, int width) {
        const Json view = root_["bufferViews"].At(description["bufferView"]);
        const std::size_t stride = view["byteStride"] ? view["byteStride"].Index(1 << 16) : 0;
        Run run{description, type, ReadView(view), count, stride, width, accessor["normalized"].Bool()};
        Spend(count * width * sizeof(T));
        return run;
    };
    const std::size_t count = accessor["count"].Index(kAnyOffset);
    std::vector<T> numbers;
    if (accessor["bufferView"]) {
        numbers = ReadRun<T>(runOf(accessor, accessor["componentType"], count, components));
    } else {
        Spend(count * components * sizeof(T));
        numbers.resize(count * components);
    }

    if (const Json sparse = accessor["sparse"]) {
        const std::size_t changes = sparse["count"].Index(count + 1);
        const auto places =
            ReadRun<std::uint32_t>(runOf(sparse["indices"], sparse["indices"]["componentType"], changes, 1));
        const auto values = ReadRun<T>(runOf(sparse["values"], accessor["componentType"], changes, components));
        for (std::size_t i = 0; i < changes; ++i) {
            if (places[i] >= count) sparse.Reject(fmt::format("changes element {} of {}", places[i], count));
            std::copy_n(&values[i * components], components, &numbers[std::size_t(places[i]) * components]);
        }
    }
    return numbers;
}

}  // namespace tessera::content::gltf
