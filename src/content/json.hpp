// Reads JSON with errors that say where, and keeps the parser's large header out of other files.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/fail.hpp"

namespace tessera::content {

struct JsonValue;

/// A value in a document, which it keeps alive, or the absence of one. Reading the wrong type throws LoadError.
class Json {
public:
    Json() = default;
    /// Two bytes of text can be a value that takes far more memory, hence the limit.
    static Json Parse(std::string_view text, std::size_t maxValues = std::size_t{1} << 25);

    /// Whether it is present and not null.
    explicit operator bool() const;
    bool IsString() const;
    bool IsArray() const;

    /// A member, which may be absent, as may this object.
    Json operator[](std::string_view key) const;
    /// An array's items, or an object's keys; none if absent.
    std::vector<Json> Items() const;
    std::vector<std::string> Keys() const;
    /// The item of this array that the number `index` names.
    Json At(const Json& index) const;
    std::size_t Size() const;

    std::string_view String() const;
    std::string_view String(std::string_view absent) const { return *this ? String() : absent; }
    bool Bool(bool absent = false) const;
    float Float() const;
    float Float(float absent) const { return *this ? Float() : absent; }
    int Int() const;
    int Int(int absent) const { return *this ? Int() : absent; }
    /// A whole number from 0 to `count` - 1.
    int Index(std::size_t count) const;
    std::vector<float> Floats() const;
    /// A vector or matrix, in memory order.
    template <class T>
    T As(T absent) const {
        if (*this) CopyFloats(reinterpret_cast<float*>(&absent), sizeof(T) / sizeof(float));
        return absent;
    }

    /// Throws LoadError with this value's place, such as `nodes[2].mesh`, before `problem`.
    [[noreturn]] void Reject(std::string_view problem) const;

private:
    Json Child(const JsonValue* value, std::string place) const;
    Json Item(std::size_t index) const;
    /// Rejects any other type, saying that it must be `description`.
    template <class Type>
    const Type& Get(std::string_view description) const;
    void CopyFloats(float* destination, std::size_t count) const;

    std::shared_ptr<const JsonValue> value_;
    std::string place_;
};

}  // namespace tessera::content
