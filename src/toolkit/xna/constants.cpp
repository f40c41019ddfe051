#include "toolkit/xna/constants.hpp"

#include <algorithm>

namespace tessera::xna {
namespace {

enum class RegisterSet : std::uint16_t { Bool, Int, Float, Sampler };

/// D3DXSHADER_CONSTANTINFO.
struct Symbol {
    std::uint32_t name;
    RegisterSet set;
    std::uint16_t first, count, reserved;
    std::uint32_t type, defaultValue;
};

/// D3DXSHADER_TYPEINFO.
struct SymbolType {
    std::uint16_t shape, kind, rows, columns, elements, memberCount;
    std::uint32_t members;
};

/// Walks a symbol's type beside its parameter's leaves. The registers may end before either does.
class Placer {
public:
    Placer(Bytes table, const Symbol& symbol, const Variable& variable, Budget& budget, ConstantTable& result)
        : table_(table), leaves_(variable.leaves), budget_(budget), moves_(result.moves) {
        scalars_ = symbol.set == RegisterSet::Bool;
        const std::uint32_t base = scalars_ ? kBooleans : symbol.set == RegisterSet::Int ? kIntegers : kFloats;
        next_ = base + symbol.first * Step();
        end_ = next_ + symbol.count * Step();
        result.end = std::max(result.end, end_);
    }

    void Place(std::uint32_t typeOffset, int depth = 0) {
        budget_.Spend(sizeof(SymbolType));
        if (depth > kMaxStructDepth) Fail<LoadError>("a constant's structures are nested too deeply");
        const auto type = From(table_, typeOffset).Read<SymbolType>();
        if (Shape(type.shape) < Shape::Object && !leaves_.empty()) {
            PlaceLeaf(leaves_.front(), Shape(type.shape) == Shape::MatrixColumns);
            leaves_ = leaves_.subspan(1);
        }
        if (Shape(type.shape) != Shape::Struct || type.memberCount == 0) return;
        for (int element = 0; element < std::max<int>(1, type.elements) && next_ < end_; ++element) {
            ByteReader members = From(table_, type.members);
            for (int member = 0; member < type.memberCount; ++member) {
                members.Skip(4);
                Place(Word(members), depth + 1);
            }
        }
    }

private:
    std::uint32_t Step() const { return scalars_ ? 1 : 4; }

    void PlaceLeaf(const Variable::Leaf& leaf, bool byColumns) {
        const int vectors = byColumns ? leaf.columns : leaf.rows, length = byColumns ? leaf.rows : leaf.columns;
        for (int i = 0; i < leaf.elements * vectors && next_ < end_; ++i) {
            budget_.Spend(length * sizeof(Move));
            const std::uint32_t element = leaf.offset + i / vectors * leaf.rows * leaf.columns;
            for (int c = 0; c < length && next_ + c < end_; ++c) {
                const int row = byColumns ? c : i % vectors, column = byColumns ? i % vectors : c;
                moves_.push_back({element + row * leaf.columns + column, next_ + c});
            }
            next_ += scalars_ ? length : 4;
        }
    }

    Bytes table_;
    std::span<const Variable::Leaf> leaves_;
    Budget& budget_;
    std::vector<Move>& moves_;
    bool scalars_;
    std::uint32_t next_, end_;
};

}  // namespace

const Variable& Scope::Find(std::string_view name) const {
    budget.Spend(name.size());
    const auto found = variables.find(name);
    if (found == variables.end()) Fail<LoadError>("it uses {:?}, which is not one of its parameters", name);
    return found->second;
}

ConstantTable ReadConstantTable(Bytes table, const Scope& scope, std::uint32_t floatRegisters) {
    ByteReader header = From(table, 12);
    const std::uint32_t count = Word(header);
    ByteReader symbols = From(table, Word(header));
    ConstantTable result;
    for (std::uint32_t i = 0; i < count; ++i) {
        const auto symbol = symbols.Read<Symbol>();
        const std::string_view text = AsChars(From(table, symbol.name).Rest()), name = text.substr(0, text.find('\0'));
        const Variable& variable = scope.Find(name);
        const std::uint32_t limit = symbol.set == RegisterSet::Float ? floatRegisters : 16;
        if (symbol.set > RegisterSet::Sampler || std::uint32_t(symbol.first + symbol.count) > limit)
            Fail<LoadError>("{:?} is in registers that do not exist", name);
        if (symbol.set != RegisterSet::Sampler) {
            Placer(table, symbol, variable, scope.budget, result).Place(symbol.type);
            continue;
        }
        constexpr std::uint16_t kVolumeSampler = 13, kCubeSampler = 14;
        const std::uint16_t kind = From(table, symbol.type).Read<SymbolType>().kind;
        for (int k = 0; k < symbol.count && (kind == kVolumeSampler || kind == kCubeSampler); ++k)
            result.shapes[symbol.first + k] =
                kind == kCubeSampler ? shader::SamplerShape::Cube : shader::SamplerShape::Volume;
        for (std::size_t k = 0; k < std::min<std::size_t>(symbol.count, variable.samplers.size()); ++k)
            result.samplers[symbol.first + int(k)] = variable.samplers[k];
    }
    return result;
}

std::optional<Comment> ReadComment(std::uint32_t token, ByteReader& reader) {
    if ((token & 0xFFFF) != 0xFFFE) return {};
    const Bytes bytes = reader.Take(4 * std::size_t(token >> 16 & 0x7FFF));
    if (bytes.empty()) return Comment{};
    return Comment{AsChars(bytes.first(4)), bytes.subspan(4)};
}

}  // namespace tessera::xna
