// What a capture file holds: a signature and a version, then records, each led by its length.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "frame/frame.hpp"
#include "shader/program.hpp"

namespace tessera::capture {

inline constexpr std::string_view kSignature = "Tessera capture\n";
/// Raise it with any change to the records, to a type in them, or to a stock effect's uniforms or variants.
inline constexpr std::uint32_t kVersion = 1;

/// The first record.
struct Origin {
    std::string renderer, driver;
};

struct NewTexture {
    frame::TextureId id;
    frame::TextureDesc desc;
};

struct NewBuffer {
    frame::BufferId id;
    frame::BufferDesc desc;
};

/// A stock effect is only named. The rest of any other's reflection is found again from its SPIR-V.
struct NewProgram {
    frame::ProgramId id;
    std::uint32_t variant = 0;
    shader::StockEffect stock = shader::StockEffect::None;
    std::vector<std::uint32_t> vertex, fragment, compute;
    std::vector<int> samplerSlots;
    std::vector<std::uint16_t> inputsOfVariant;
};

struct Destruction {
    frame::ResourceId id;
};

/// The program presented a texture's level 0, or read a region back.
struct Picture {
    bool presented = false;
    frame::TextureRegion region;
};

using Record = std::variant<Origin, NewTexture, NewBuffer, NewProgram, Destruction, frame::Frame, Picture>;

/// Replaces `bytes` with the record's. Fields are little-endian, in order, with no padding.
void Encode(const Record& record, std::vector<std::byte>& bytes);
/// The same, without a copy of the frame.
void Encode(const frame::Frame& frame, std::vector<std::byte>& bytes);
/// Throws LoadError unless `bytes` are exactly one record, with every enum in range. Nothing else is checked.
Record Decode(std::span<const std::byte> bytes);

}  // namespace tessera::capture
