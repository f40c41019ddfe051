// CompiledEffect in a build that cannot translate Direct3D 9 bytecode: none can be made.
#include "tessera/compiled_effect.hpp"
#include "tessera/errors.hpp"

namespace tessera {
namespace {

[[noreturn]] void Refuse() { throw NotSupportedError("this build of Tessera was made without compiled XNA effects"); }

}  // namespace

CompiledEffect::CompiledEffect(GraphicsDevice& device, std::span<const std::byte>) : Effect(device) { Refuse(); }
CompiledEffect CompiledEffect::FromFile(GraphicsDevice&, const std::filesystem::path&) { Refuse(); }
const EffectParameter* CompiledEffect::FindParameter(std::string_view) const { Refuse(); }
int CompiledEffect::PassCount() const { Refuse(); }
std::vector<float> CompiledEffect::GetNumbers(std::string_view) const { Refuse(); }
void CompiledEffect::OnApply(int) { Refuse(); }
void CompiledEffect::SetNumbers(std::string_view, const void*, std::size_t, int, int) { Refuse(); }
void CompiledEffect::SetTexture(std::string_view, std::optional<Texture>) { Refuse(); }

}  // namespace tessera
