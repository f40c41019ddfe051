// How the toolkit's effects reach the device. Every call validates, and changes nothing if it throws.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "shader/program.hpp"
#include "tessera/texture.hpp"

namespace tessera::device {

/// A shader::Program on one device. It may outlive the device, and is freed when nothing holds or uses it.
struct Program;

/// Decides which of the renderer's features a program needs.
enum class ProgramOrigin { Stock, Glsl, Spirv, Cpp, CompiledXna };

struct ProgramOptions {
    ProgramOrigin origin = ProgramOrigin::Glsl;
    /// Its vertex shader is the stock sprite one, so sprites stay sprites when it draws them.
    bool forSprites = false;
};

/// Refuses, by name, what the renderer cannot run, and creates variant 0 at once. `owner` names the device.
std::shared_ptr<Program> MakeProgram(const GraphicsResource& owner, std::shared_ptr<const shader::Program> program,
                                     const ProgramOptions& options);

/// Refuses an origin before the work of compiling. False under WarnAndStub, when MakeProgram gives an inert program.
bool RequireOrigin(const GraphicsResource& owner, ProgramOrigin origin);

/// A texture that an effect binds. Null empties the slot.
struct TextureSlot {
    /// As in shader::Sampler.
    int slot = 0;
    const Texture* texture = nullptr;
};

/// Passed by reference: by value it would go on the stack, where each copy stalls on the stores of the last.
using TextureSlots = std::span<const TextureSlot>;

/// Makes a program the one that draws use or, if it is a compute program, the one that Dispatch runs. `uniforms` is
/// copied; if it is shorter than the program's uniform bytes, the rest is unspecified and must not be read. Slots that
/// `textures` does not name keep what they have. A variant is created on its first use.
void ApplyProgram(const GraphicsResource& owner, const std::shared_ptr<Program>& program, std::uint32_t variant,
                  std::span<const std::byte> uniforms, const TextureSlots& textures = {});

/// The same for a stock program, which the device makes once and keeps.
void ApplyStockProgram(const GraphicsResource& owner, shader::StockEffect effect, std::uint32_t variant,
                       std::span<const std::byte> uniforms, const TextureSlots& textures = {});

}  // namespace tessera::device
