#include "toolkit/xna/preshader.hpp"

#include <algorithm>
#include <cmath>

#include "base/trigonometry.hpp"
#include "shader/scalar_functions.hpp"

namespace tessera::xna {
namespace {

using namespace shader::scalar;
using Table = Preshader::Table;
using Cell = Preshader::Cell;

constexpr std::uint32_t kMove = 0x100, kDot = 0x500, kEnd = 0xFFFF, kMaxRegisters = 4096;

using Operation = double (*)(double a, double b, double c);

/// Null for the dot product and for what is unknown.
Operation OperationOf(std::uint32_t opcode) {
    switch (opcode) {
        case kMove: return [](double a, double, double) { return a; };
        case 0x101: return [](double a, double, double) { return -a; };
        case 0x103: return [](double a, double, double) { return 1 / a; };
        case 0x104: return [](double a, double, double) { return a - std::floor(a); };
        case 0x105: return [](double a, double, double) { return double(Exp2(float(a))); };
        case 0x106: return [](double a, double, double) { return a == 0 ? 0 : double(Log2(float(std::abs(a)))); };
        case 0x107: return [](double a, double, double) { return 1 / std::sqrt(std::abs(a)); };
        case 0x108: return [](double a, double, double) { return double(SinCos(float(a)).sine); };
        case 0x109: return [](double a, double, double) { return double(SinCos(float(a)).cosine); };
        case 0x10A: return [](double a, double, double) { return double(Asin(float(a))); };
        case 0x10B: return [](double a, double, double) { return double(Acos(float(a))); };
        case 0x10C: return [](double a, double, double) { return double(Atan2(float(a), 1)); };
        case 0x200: return [](double a, double b, double) { return a < b ? a : b; };
        case 0x201: return [](double a, double b, double) { return a > b ? a : b; };
        case 0x202: return [](double a, double b, double) { return double(a < b); };
        case 0x203: return [](double a, double b, double) { return double(a >= b); };
        case 0x204: return [](double a, double b, double) { return a + b; };
        case 0x205: return [](double a, double b, double) { return a * b; };
        case 0x206: return [](double a, double b, double) { return double(Atan2(float(a), float(b))); };
        case 0x208: return [](double a, double b, double) { return a / b; };
        case 0x300: return [](double a, double b, double c) { return a >= 0 ? b : c; };
        case 0x301: return [](double a, double b, double c) { return a != 0 ? b : c; };
        default: return nullptr;
    }
}

Cell ReadCell(ByteReader& reader) {
    Cell cell{Table(Word(reader)), Word(reader)};
    const auto within = [&](std::uint32_t registers) {
        if (cell.offset >= 4 * registers) Fail<LoadError>("a preshader uses a register that does not exist");
    };
    switch (cell.table) {
        case Table::Literal: break;
        case Table::Temporary: within(kMaxRegisters); break;
        case Table::Input: within(kMaxRegisters), cell.offset += kFloats; break;
        case Table::Float: within(kFloatRegisters), cell.offset += kFloats; break;
        case Table::Int: within(16), cell.offset += kIntegers; break;
        case Table::Bool: within(16), cell.offset = kBooleans + cell.offset / 4; break;
        default: Fail<LoadError>("a preshader uses an unknown kind of register");
    }
    return cell;
}

Preshader::Operand ReadOperand(ByteReader& reader) {
    const std::uint32_t indices = Word(reader);
    if (indices > 1) Fail<LoadError>("a preshader's operand has {} indices", indices);
    const std::optional<Cell> index = indices == 1 ? std::optional(ReadCell(reader)) : std::nullopt;
    return {ReadCell(reader), index};
}

}  // namespace

Preshader::Preshader(Bytes code, const Scope& scope) {
    ByteReader reader(code);
    if (Word(reader) >> 16 != 0x4658) Fail<LoadError>("a preshader has an unknown version");
    while (!reader.AtEnd()) {
        const std::uint32_t token = Word(reader);
        if (token == kEnd) break;
        const std::optional<Comment> comment = ReadComment(token, reader);
        if (!comment) Fail<LoadError>("a preshader has an unknown section");
        if (comment->name == "CTAB") inputs_ = ReadConstantTable(comment->content, scope, kMaxRegisters);
        if (comment->name == "FXLC") ReadInstructions(comment->content);
        if (comment->name == "CLIT") {
            ByteReader literals(comment->content);
            for (std::uint32_t count = Word(literals); count > 0; --count) literals_.push_back(literals.Read<double>());
        }
    }
}

Preshader::Preshader(std::uint32_t offset, int count) : end_(kFloats + 4) {
    inputs_.end = end_;
    for (int i = 0; i < count; ++i) inputs_.moves.push_back({offset + i, kFloats + i});
    instructions_.push_back({kMove, 4, false, {{{Table::Input, kFloats}, {}}}, {Table::Float, kFloats}});
}

void Preshader::ReadInstructions(Bytes code) {
    ByteReader reader(code);
    for (std::uint32_t count = Word(reader); count > 0; --count) {
        const std::uint32_t token = Word(reader), sources = Word(reader);
        Instruction instruction{token >> 20 & 0x7FF, token & 0xFFFF, token >> 31 != 0};
        const bool dot = instruction.opcode == kDot;
        if ((!dot && !OperationOf(instruction.opcode)) || instruction.width - 1 > 3 ||
            sources != (dot ? 2 : instruction.opcode >> 8))
            Fail<LoadError>("a preshader has the unknown instruction {:#x}", token);
        for (std::uint32_t i = 0; i < sources; ++i) instruction.sources.push_back(ReadOperand(reader));
        const auto [result, index] = ReadOperand(reader);
        const std::uint32_t end = result.offset + (dot ? 1 : instruction.width);
        if (result.table == Table::Temporary) temporaries_ = std::max(temporaries_, end);
        else end_ = std::max(end_, end);
        if (index || result.table < Table::Float || end_ > kConstantFloats)
            Fail<LoadError>("a preshader writes to a register that it may not");
        instruction.result = result;
        instructions_.push_back(std::move(instruction));
    }
}

std::size_t Preshader::Size() const {
    return 8 * (inputs_.moves.size() + literals_.size()) +
           instructions_.size() * (sizeof(Instruction) + 3 * sizeof(Operand));
}

void Preshader::Run(std::span<const float> numbers, Constants& constants) const {
    std::vector<double> memory(inputs_.end + temporaries_);
    const std::span<double> inputs = std::span(memory).first(inputs_.end),
                            temporaries = std::span(memory).last(temporaries_);
    for (const Move move : inputs_.moves) inputs[move.to] = numbers[move.from];

    const auto read = [&](Cell cell, double further) -> double {
        const double at = cell.offset + further;
        const auto from = [at](const auto& table) {
            return at >= 0 && at < double(table.size()) ? table[std::size_t(at)] : 0;
        };
        switch (cell.table) {
            case Table::Literal: return from(literals_);
            case Table::Input: return from(inputs);
            case Table::Temporary: return from(temporaries);
            default: return from(constants);
        }
    };
    for (const Instruction& instruction : instructions_) {
        const Operation operation = OperationOf(instruction.opcode);
        std::array<double, 4> results{};
        for (std::uint32_t c = 0; c < instruction.width; ++c) {
            std::array<double, 3> values{};
            for (std::size_t i = 0; i < instruction.sources.size(); ++i) {
                const auto& [cell, index] = instruction.sources[i];
                const double registers = index ? std::round(read(*index, 0)) : 0;
                values[i] = read(cell, 4 * registers + (i == 0 && instruction.firstIsScalar ? 0 : c));
            }
            if (operation) results[c] = operation(values[0], values[1], values[2]);
            else results[0] += values[0] * values[1];
        }
        const Cell result = instruction.result;
        for (std::uint32_t c = 0; c < (operation ? instruction.width : 1); ++c) {
            if (result.table == Table::Temporary) temporaries[result.offset + c] = results[c];
            else constants[result.offset + c] = float(results[c]);
        }
    }
}

std::array<float, 4> Preshader::Evaluate(std::span<const float> numbers) const {
    Constants constants{};
    Run(numbers, constants);
    return {constants[kFloats], constants[kFloats + 1], constants[kFloats + 2], constants[kFloats + 3]};
}

}  // namespace tessera::xna
