// How an effect's parameters reach the constant registers of a shader or a preshader.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_reader.hpp"
#include "shader/program.hpp"

namespace tessera::xna {

/// All of a shader's constants are one array of floats: 16 integer registers, 16 booleans, then the float registers.
inline constexpr std::uint32_t kIntegers = 0, kBooleans = 64, kFloats = 80;
inline constexpr std::uint32_t kFloatRegisters = 256, kConstantFloats = kFloats + 4 * kFloatRegisters;
inline constexpr int kMaxStructDepth = 16;

/// D3DXPARAMETER_CLASS.
enum class Shape : std::uint32_t { Scalar, Vector, MatrixRows, MatrixColumns, Object, Struct };

inline std::uint32_t Word(ByteReader& reader) { return reader.Read<std::uint32_t>(); }

inline ByteReader From(Bytes bytes, std::size_t offset) {
    ByteReader reader(bytes);
    reader.Skip(offset);
    return reader;
}

/// Parts of a file can refer to one another many times over. This keeps time and memory in proportion to its size.
class Budget {
public:
    explicit Budget(std::size_t fileBytes) : left_((1 << 20) + 64 * fileBytes) {}

    void Spend(std::size_t bytes) {
        if (bytes > left_) Fail<LoadError>("it describes far more than its size allows");
        left_ -= bytes;
    }

private:
    std::size_t left_;
};

/// A parameter as it is declared, taken apart in order.
struct Variable {
    /// A number, vector or matrix, or an array of them.
    struct Leaf {
        /// In the effect's numbers, where matrices lie row by row.
        std::uint32_t offset;
        int rows, columns, elements;
    };

    std::vector<Leaf> leaves;
    /// In EffectFile::samplers.
    std::vector<std::size_t> samplers;
    /// Shaders.
    std::vector<std::uint32_t> objects;
};

struct Scope {
    const std::map<std::string, Variable, std::less<>>& variables;
    Budget& budget;

    const Variable& Find(std::string_view name) const;
};

/// One of the effect's numbers, and the constant that it goes to.
struct Move {
    std::uint32_t from, to;
};

struct ConstantTable {
    std::vector<Move> moves;
    /// Past the last constant that the table covers.
    std::uint32_t end = kFloats;
    /// From a sampler register to one of EffectFile::samplers.
    std::map<int, std::size_t> samplers;
    /// For the sampler registers whose type says.
    std::map<int, shader::SamplerShape> shapes;
};

/// Reads a CTAB comment, of which no float register may reach `floatRegisters`.
ConstantTable ReadConstantTable(Bytes table, const Scope& scope, std::uint32_t floatRegisters);

/// Shaders and preshaders keep their tables in comments, each of which starts with a name of four letters.
struct Comment {
    std::string_view name;
    Bytes content;
};

/// Reads the comment that `token` starts, if it starts one.
std::optional<Comment> ReadComment(std::uint32_t token, ByteReader& reader);

}  // namespace tessera::xna
