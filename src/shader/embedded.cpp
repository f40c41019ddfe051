#include "shader/embedded.hpp"

#include <mutex>

#include "base/fail.hpp"
#include "shader/link.hpp"

namespace tessera::generated {
#define TESSERA_STOCK(effect, name) extern const shader::EmbeddedProgram name;
#include "stock_effects.inc"
#undef TESSERA_STOCK
}  // namespace tessera::generated

namespace tessera::shader {
namespace {

constexpr auto kVertex = std::size_t(Stage::Vertex);

const EmbeddedProgram& FindStock(StockEffect effect) {
#define TESSERA_STOCK(which, name) \
    if (effect == StockEffect::which) return generated::name;
#include "stock_effects.inc"
#undef TESSERA_STOCK
    Fail<NotSupportedError>("this build has no shaders for stock effect {}", int(effect));
}

std::uint16_t LocationsOf(std::uint64_t rows) {
    std::uint16_t locations = 0;
    for (int location = 0; location < kLocationRows / 4; ++location)
        if (rows >> 4 * location & 0xf) locations |= 1 << location;
    return locations;
}

}  // namespace

Program LoadEmbedded(const EmbeddedProgram& embedded) {
    Program program = Link({embedded.spirv[0], embedded.spirv[1], embedded.spirv[2]});
    program.inputsOfVariant.clear();
    for (const NativeVariant& variant : embedded.variants[kVertex])
        program.inputsOfVariant.push_back(LocationsOf(variant.info->inputs));
    program.native = std::make_shared<NativeCode>(NativeCode{&embedded});
    return program;
}

Program LinkForSprites(std::span<const std::uint32_t> fragment) {
    return Link({FindStock(StockEffect::Sprite).spirv[kVertex], fragment});
}

std::shared_ptr<const Program> StockProgram(StockEffect effect) {
    const EmbeddedProgram& embedded = FindStock(effect);
    static std::mutex mutex;
    static std::array<std::shared_ptr<const Program>, std::size_t(StockEffect::Pbr) + 1> programs;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<const Program>& kept = programs[std::size_t(effect)];
    if (!kept) {
        Program program = LoadEmbedded(embedded);
        program.stock = effect;
        kept = std::make_shared<const Program>(std::move(program));
    }
    return kept;
}

}  // namespace tessera::shader
