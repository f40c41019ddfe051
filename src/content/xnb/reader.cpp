#include "content/xnb/reader.hpp"

#include <algorithm>

#include "content/xnb/container.hpp"

namespace tessera::content::xnb {
namespace {

constexpr int kMaxDepth = 32;
// A byte or two of a file can stand for an object, or for a type's argument, that takes far more memory.
constexpr std::size_t kMaxItems = 1 << 18, kMaxTypeNameBytes = 4096;

/// 0 unless it is a value type of fixed size.
std::size_t FixedSize(std::string_view type) {
    constexpr std::pair<std::string_view, std::size_t> kSizes[] = {
        {"Boolean", 1},    {"Byte", 1},     {"SByte", 1},        {"Int16", 2},          {"UInt16", 2},
        {"Int32", 4},      {"UInt32", 4},   {"Single", 4},       {"Color", 4},          {"Int64", 8},
        {"UInt64", 8},     {"Double", 8},   {"Point", 8},        {"TimeSpan", 8},       {"Vector2", 8},
        {"Vector3", 12},   {"Vector4", 16}, {"Quaternion", 16},  {"Plane", 16},         {"Matrix", 64},
        {"Rectangle", 16}, {"Ray", 24},     {"BoundingBox", 24}, {"BoundingSphere", 16}};
    const auto* found = std::ranges::find(kSizes, type, &std::pair<std::string_view, std::size_t>::first);
    return found == std::end(kSizes) ? 0 : found->second;
}

/// Takes from `text` something like "Space.ListReader`1[[Space.Item, Assembly]], Assembly", up to its closing bracket.
Type ParseType(std::string_view& text, int depth) {
    if (depth > kMaxDepth) Fail<LoadError>("a type's name is nested too deeply");
    const auto skipTo = [&](std::string_view ends) {
        text.remove_prefix(std::min(text.find_first_of(ends), text.size()));
    };
    std::string_view name = text.substr(0, text.find_first_of("`[],"));
    name.remove_prefix(name.rfind('.') + 1);
    if (name.ends_with("Reader")) name.remove_suffix(6);
    Type type{.name = std::string(name)};

    skipTo("[],");
    for (bool more = text.starts_with("[["); more; more = text.starts_with(",[")) {
        text.remove_prefix(2);
        type.arguments.push_back(ParseType(text, depth + 1));
    }
    if (!type.arguments.empty() && text.starts_with(']')) text.remove_prefix(1);
    for (; text.starts_with("[]"); text.remove_prefix(2)) type = {.name = "Array"};
    skipTo("]");
    if (!text.empty()) text.remove_prefix(1);
    return type;
}

}  // namespace

Reader::Reader(Bytes file) : ByteReader({}), payload_(Unpack(file)) {
    static_cast<ByteReader&>(*this) = ByteReader(payload_);
    constexpr std::uint32_t kMaxTypes = 4096;
    const std::uint32_t count = ReadVarying();
    if (count > kMaxTypes) Fail<LoadError>("it names {} types, and the limit is {}", count, kMaxTypes);
    while (types_.size() <= count) {
        std::string_view name = ReadString();
        if (name.size() > kMaxTypeNameBytes)
            Fail<LoadError>("a type's name has {} bytes, and the limit is {}", name.size(), kMaxTypeNameBytes);
        types_.push_back(ParseType(name, 0));
        Skip(sizeof(std::int32_t));  // the reader's version
    }
    sharedResourceCount_ = ReadVarying();
}

std::uint32_t Reader::ReadVarying() {
    std::uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 7) {
        const auto byte = Read<std::uint8_t>();
        value |= std::uint32_t(byte & 0x7F) << shift;
        if (byte < 0x80) return value;
    }
    Fail<LoadError>("a number is damaged");
}

std::size_t Reader::ReadCount() {
    const auto count = Read<std::uint32_t>();
    ByteReader(Rest()).Skip(count);
    return count;
}

char32_t Reader::ReadChar() {
    const auto lead = Read<std::uint8_t>();
    const int length = std::countl_one(lead);
    char32_t character = lead & (0x7F >> length);
    for (int i = 1; i < length; ++i) character = character << 6 | (Read<std::uint8_t>() & 0x3F);
    return character;
}

const Type& Reader::ReadType() {
    const std::uint32_t index = ReadVarying();
    if (index >= types_.size()) Fail<LoadError>("an object has type {}, and there are {}", index, types_.size() - 1);
    return types_[index];
}

void Reader::Expect(std::string_view name) {
    if (const Type& type = ReadType(); type.name != name) Fail<LoadError>("it holds a {:?}, not a {}", type.name, name);
}

Value Reader::ReadValue(const Type& type, int depth) {
    if (depth > kMaxDepth) Fail<LoadError>("its objects are nested too deeply");
    if (type.name.empty()) return {};
    if (const std::size_t size = FixedSize(type.name)) return {type.name, Take(size)};
    if (type.name == "String" || type.name == "ExternalReference") return {type.name, Take(ReadVarying())};

    const bool collection = type.name == "List" || type.name == "Array" || type.name == "Dictionary";
    if (!collection || type.arguments.empty()) {
        Fail<LoadError>("it holds a {:?}, which only its game's own code can read",
                        type.arguments.empty() ? type.name : type.arguments[0].name);
    }
    const std::size_t count = ReadCount();
    const Type& first = type.arguments[0];
    if (type.arguments.size() == 1 && FixedSize(first.name)) return {first.name, Take(count * FixedSize(first.name))};
    Value value{.type = type.name};
    for (std::size_t i = 0; i < count; ++i) {
        for (const Type& element : type.arguments) {
            if (++itemCount_ > kMaxItems) Fail<LoadError>("its lists hold more than {} objects", kMaxItems);
            // Only a reference type repeats what it is.
            Value item = FixedSize(element.name) ? ReadValue(element, depth + 1) : ReadValue(depth + 1);
            if (!item.type.empty() || type.arguments.size() > 1) value.items.push_back(std::move(item));
        }
    }
    return value;
}

}  // namespace tessera::content::xnb
