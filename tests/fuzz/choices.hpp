// Turns a fuzzer's bytes into arguments: most are ordinary, and a few are extreme or invalid.
#pragma once

#include <array>
#include <climits>
#include <cstdint>
#include <limits>
#include <optional>

#include "base/byte_reader.hpp"
#include "tessera/color.hpp"
#include "tessera/math.hpp"

namespace tessera::fuzz {

/// Past the end, every byte is 0.
class Choices {
public:
    explicit Choices(Bytes bytes) : bytes_(bytes) {}

    Bytes Rest() const { return bytes_; }

    std::uint8_t Byte() {
        if (bytes_.empty()) return 0;
        const std::byte byte = bytes_.front();
        bytes_ = bytes_.subspan(1);
        return std::uint8_t(byte);
    }
    int Below(std::size_t count) { return int(Byte() % count); }
    bool Bool() { return Byte() & 1; }
    bool Seldom() { return Below(8) == 7; }
    template <class Items>
    auto& Among(Items& items) {
        return items[Below(std::size(items))];
    }

    /// Any that is large is past every limit, so that no call asks for a great deal of honest work.
    int Size(int first, int last) {
        static constexpr std::array kExtremes{0, -1, INT_MIN, INT_MAX, INT_MAX - 1};
        return OrExtreme(first, last, kExtremes);
    }
    int Int(int first, int last) {
        static constexpr std::array kExtremes{-1,     INT_MIN, INT_MIN + 1, INT_MAX, INT_MAX - 1, 255,        16384,
                                              -16384, 32767,   -32768,      65536,   1 << 24,     -(1 << 24), 1 << 30};
        return OrExtreme(first, last, kExtremes);
    }
    float Float(float first, float last) {
        using Limits = std::numeric_limits<float>;
        static constexpr std::array kExtremes{Limits::quiet_NaN(),
                                              Limits::infinity(),
                                              Limits::max(),
                                              Limits::denorm_min(),
                                              0.0F,
                                              1.0F,
                                              0.5F,
                                              1e-20F,
                                              1e-6F,
                                              100.0F,
                                              16000.0F,
                                              32768.0F,
                                              1e6F,
                                              1e9F,
                                              3e9F,
                                              1e19F};
        const int byte = Byte();
        if (byte <= kLastOrdinary) return first + (last - first) * float(byte) / kLastOrdinary;
        return Among(kExtremes) * (byte & 1 ? -1.0F : 1.0F);
    }
    template <class T>
    T Enum(T last) {
        const int byte = Byte();
        return T(byte < 255 ? byte % (int(last) + 1) : Bool() ? int(last) + 1 : -1);
    }

    Vector2 Float2(float first, float last) { return {Float(first, last), Float(first, last)}; }
    Vector3 Float3(float first, float last) { return {Float2(first, last), Float(first, last)}; }
    Vector4 Float4(float first, float last) { return {Float3(first, last), Float(first, last)}; }
    Color AnyColor() { return {Byte(), Byte(), Byte(), Bool() ? Byte() : std::uint8_t{255}}; }
    Rect AnyRect(int side) { return {Int(0, side / 2), Int(0, side / 2), Int(0, side), Int(0, side)}; }
    std::optional<Rect> MaybeRect(int side) { return Bool() ? std::optional(AnyRect(side)) : std::nullopt; }
    /// The identity, with a few elements changed.
    Matrix AnyMatrix() {
        Matrix matrix(1);
        for (int changes = Below(4); changes > 0; --changes) {
            const int place = Below(16);
            matrix[place / 4][place % 4] = Float(-1, 1.5F);
        }
        return matrix;
    }

private:
    static constexpr int kLastOrdinary = 250;

    int OrExtreme(int first, int last, const auto& extremes) {
        const int byte = Byte();
        return byte <= kLastOrdinary ? first + byte % (last - first + 1) : Among(extremes);
    }

    Bytes bytes_;
};

}  // namespace tessera::fuzz
