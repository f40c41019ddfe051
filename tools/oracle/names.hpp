// XNA's enumerators and presets, by name.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "base/fail.hpp"
#include "tessera/sprite_batch.hpp"

namespace tessera::oracle {

template <class Value>
Value Lookup(std::string_view name, std::initializer_list<std::pair<std::string_view, Value>> table) {
    const auto* found = std::ranges::find(table, name, &std::pair<std::string_view, Value>::first);
    if (found == table.end()) Fail<LoadError>("unknown value {:?}", name);
    return found->second;
}

/// `names` are in the enum's order.
template <class Enum>
Enum Enumerator(std::string_view name, std::initializer_list<std::string_view> names) {
    const auto* found = std::ranges::find(names, name);
    if (found == names.end()) Fail<LoadError>("{:?} is not one of {}", name, fmt::join(names, ", "));
    return Enum(found - names.begin());
}

inline SpriteSortMode SortModeNamed(std::string_view name) {
    return Enumerator<SpriteSortMode>(name, {"Deferred", "Immediate", "Texture", "BackToFront", "FrontToBack"});
}

inline CullMode CullModeNamed(std::string_view name) {
    return Enumerator<CullMode>(name, {"None", "CullClockwiseFace", "CullCounterClockwiseFace"});
}

inline CompareFunction CompareFunctionNamed(std::string_view name) {
    return Enumerator<CompareFunction>(
        name, {"Always", "Never", "Less", "LessEqual", "Equal", "GreaterEqual", "Greater", "NotEqual"});
}

inline SamplerState SamplerNamed(std::string_view name) {
    return Lookup<SamplerState>(name,
                                {{"PointClamp", SamplerState::PointClamp},
                                 {"PointWrap", SamplerState::PointWrap},
                                 {"PointMirror", SamplerState::Of(TextureFilter::Point, TextureAddressMode::Mirror)},
                                 {"LinearClamp", SamplerState::LinearClamp},
                                 {"LinearWrap", SamplerState::LinearWrap},
                                 {"AnisotropicClamp", SamplerState::AnisotropicClamp},
                                 {"AnisotropicWrap", SamplerState::AnisotropicWrap}});
}

inline Color ColorOf(Vector4 bytes) { return Color::FromVector(bytes / 255.0f); }
inline Rect RectOf(Vector4 numbers) { return {int(numbers.x), int(numbers.y), int(numbers.z), int(numbers.w)}; }

}  // namespace tessera::oracle
