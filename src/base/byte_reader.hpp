// Reads little-endian values from a file's bytes, never past their end.
#pragma once

#include <bit>
#include <cstddef>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>

#include "base/fail.hpp"

namespace tessera {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::span<const std::byte>;

inline std::string_view AsChars(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

class ByteReader {
public:
    explicit ByteReader(Bytes bytes) : rest_(bytes) {}

    Bytes Take(std::size_t count) {
        if (count > rest_.size()) Fail<LoadError>("the data is cut short");
        const Bytes taken = rest_.first(count);
        rest_ = rest_.subspan(count);
        return taken;
    }
    void Skip(std::size_t count) { Take(count); }

    template <class T>
        requires std::is_trivially_copyable_v<T>
    T Read() {
        T value;
        std::memcpy(static_cast<void*>(&value), Take(sizeof(T)).data(), sizeof(T));
        return value;
    }

    Bytes Rest() const { return rest_; }
    bool AtEnd() const { return rest_.empty(); }

private:
    Bytes rest_;
};

}  // namespace tessera
