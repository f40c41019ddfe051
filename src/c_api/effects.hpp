// The object behind the C API's handle of an effect.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "tessera/compiled_effect.hpp"
#include "tessera/pbr_effect.hpp"
#include "tessera/shader_effect.hpp"
#include "tessera/states.hpp"

namespace tessera::c_api {

/// One of a stock effect's parameters.
using Field = std::variant<float*, int*, bool*, Vector3*, Vector4*, Matrix*, CompareFunction*, PbrAlphaMode*,
                           std::vector<Matrix>*, std::optional<Texture2D>*, std::optional<TextureCube>*>;

}  // namespace tessera::c_api

struct TesseraEffect {
    /// A batch shares it until its End.
    std::shared_ptr<tessera::Effect> object;

    // Its parts are found once, since a dynamic_cast costs half as much as a draw. Each may be null.
    tessera::EffectMatrices* matrices = object->Matrices();
    tessera::ProgrammableEffect* shader = dynamic_cast<tessera::ProgrammableEffect*>(object.get());
    tessera::CompiledEffect* compiled = dynamic_cast<tessera::CompiledEffect*>(object.get());
    std::unordered_map<std::string_view, tessera::c_api::Field> fields{};
};
