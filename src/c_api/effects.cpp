// Effects, whose parameters all go by name.
#include "c_api/effects.hpp"

#include <fmt/ranges.h>

#include <glm/mat3x3.hpp>

#include "base/overloaded.hpp"
#include "c_api/values.hpp"
#include "tessera/stock_effects.hpp"

using namespace tessera;
using namespace tessera::c_api;

namespace {

/// Calls `visit(name, field)` for each.
void ForEachField(Effect& effect, auto visit) {
    // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names
#define FIELD(name) visit(#name, &e->name)
#define LIGHT(light) FIELD(light.enabled), FIELD(light.direction), FIELD(light.diffuseColor), FIELD(light.specularColor)
#define MAP(map) FIELD(map.texture), FIELD(map.uvSet)
    // NOLINTEND(bugprone-macro-parentheses)
    if (auto* e = effect.Matrices()) FIELD(world), FIELD(view), FIELD(projection);
    if (auto* e = effect.Fog()) FIELD(fogEnabled), FIELD(fogStart), FIELD(fogEnd), FIELD(fogColor);
    if (auto* e = effect.Lights())
        FIELD(lightingEnabled), FIELD(ambientLightColor), LIGHT(lights[0]), LIGHT(lights[1]), LIGHT(lights[2]);
    if (auto* e = dynamic_cast<ClassicEffect*>(&effect)) FIELD(texture), FIELD(diffuseColor), FIELD(alpha);
    if (auto* e = dynamic_cast<PhongLighting*>(&effect))
        FIELD(preferPerPixelLighting), FIELD(emissiveColor), FIELD(specularColor), FIELD(specularPower);
    if (auto* e = dynamic_cast<BasicEffect*>(&effect)) FIELD(vertexColorEnabled);
    if (auto* e = dynamic_cast<AlphaTestEffect*>(&effect))
        FIELD(vertexColorEnabled), FIELD(alphaFunction), FIELD(referenceAlpha);
    if (auto* e = dynamic_cast<DualTextureEffect*>(&effect)) FIELD(vertexColorEnabled), FIELD(texture2);
    if (auto* e = dynamic_cast<SkinnedEffect*>(&effect)) FIELD(bones), FIELD(weightsPerVertex);
    if (auto* e = dynamic_cast<EnvironmentMapEffect*>(&effect)) {
        FIELD(emissiveColor), FIELD(environmentMap), FIELD(environmentMapAmount), FIELD(environmentMapSpecular);
        FIELD(fresnelFactor);
    }
    if (auto* e = dynamic_cast<PbrEffect*>(&effect)) {
        FIELD(baseColor), FIELD(metallic), FIELD(roughness), FIELD(emissiveColor), FIELD(normalScale);
        FIELD(occlusionStrength), FIELD(alphaMode), FIELD(alphaCutoff), FIELD(vertexColorEnabled), FIELD(bones);
        FIELD(vertexTangentsEnabled), FIELD(exposure), FIELD(srgbOutput), FIELD(counterClockwiseFront);
        MAP(baseColorMap), MAP(metallicRoughnessMap), MAP(normalMap), MAP(occlusionMap), MAP(emissiveMap);
    }
}

Field FindField(const TesseraEffect& effect, std::string_view name) {
    if (const auto found = effect.fields.find(name); found != effect.fields.end()) return found->second;
    std::vector<std::string_view> names;
    ForEachField(*effect.object, [&](std::string_view known, const void*) { names.push_back(known); });
    Fail<ArgumentError>("the effect has no parameter {:?}; it has {}", name, fmt::join(names, ", "));
}

[[noreturn]] void RefuseValue(std::string_view name) {
    Fail<ArgumentError>("the parameter {:?} takes another type or number of values", name);
}

template <class T>
void Set(const TesseraEffect& effect, std::string_view name, const void* first, std::size_t count) {
    const std::span values = Items(static_cast<const T*>(first), count);
    if (auto* shader = effect.shader) return count == 1 ? shader->Set(name, values[0]) : shader->Set(name, values);
    if (auto* compiled = effect.compiled) {
        if constexpr (std::is_arithmetic_v<T>)
            return compiled->Set(name, std::vector<float>(values.begin(), values.end()));
        else if constexpr (requires { compiled->Set(name, values); }) return compiled->Set(name, values);
        else RefuseValue(name);
    }
    std::visit(
        [&]<class Held>(Held* field) {
            if constexpr (std::is_same_v<Held, std::vector<T>>) {
                return field->assign(values.begin(), values.end());
            } else if constexpr (std::is_same_v<Held, T> || (std::is_enum_v<Held> && std::is_same_v<T, int>)) {
                if (count == 1) return void(*field = Held(values[0]));
            }
            RefuseValue(name);
        },
        FindField(effect, name));
}

/// In the order of TesseraValueType.
constexpr std::array kSetters{Set<float>,      Set<Vector2>,    Set<Vector3>,  Set<Vector4>,
                              Set<Matrix>,     Set<glm::mat3>,  Set<int>,      Set<glm::ivec2>,
                              Set<glm::ivec3>, Set<glm::ivec4>, Set<unsigned>, Set<bool>};
static_assert(kSetters.size() == TESSERA_TYPE_BOOL + 1);

template <class Kind, class... Arguments>
TesseraEffect* New(TesseraDevice* device, const Arguments&... arguments) {
    auto effect = std::make_unique<TesseraEffect>(TesseraEffect{std::make_shared<Kind>(Get(device), arguments...)});
    ForEachField(*effect->object, [&](std::string_view name, auto* field) { effect->fields.emplace(name, field); });
    return effect.release();
}

/// In the order of TesseraStockEffect.
constexpr std::array kStock{New<BasicEffect>,          New<AlphaTestEffect>, New<DualTextureEffect>,
                            New<EnvironmentMapEffect>, New<SkinnedEffect>,   New<PbrEffect>};
static_assert(kStock.size() == TESSERA_PBR_EFFECT + 1);

auto Choose(const auto& choices, int index, std::string_view type) {
    if (index < 0 || index >= std::ssize(choices)) Fail<ArgumentError>("{} is not a {}", index, type);
    return choices[index];
}

template <class Part>
Part& Needed(Part* found, std::string_view part) {
    if (!found) Fail<ArgumentError>("the effect has no {}", part);
    return *found;
}

}  // namespace

TesseraResult tessera_effect_create_stock(TesseraDevice* device, int kind, TesseraEffect** effect) {
    return Give(effect, [&] { return Choose(kStock, kind, "TesseraStockEffect")(device); });
}

TesseraResult tessera_effect_create_shader(TesseraDevice* device, const char* vertex, const char* fragment,
                                           TesseraEffect** effect) {
    return Give(effect,
                [&] { return New<ShaderEffect>(device, ShaderSource{vertex ? vertex : "", NotNull(fragment)}); });
}

TesseraResult tessera_effect_create_compute(TesseraDevice* device, const char* glsl, TesseraEffect** effect) {
    return Give(effect, [&] { return New<ComputeEffect>(device, std::string_view(NotNull(glsl))); });
}

TesseraResult tessera_effect_create_compiled(TesseraDevice* device, const void* binary, size_t bytes,
                                             TesseraEffect** effect) {
    return Give(effect, [&] { return New<CompiledEffect>(device, BytesAt(binary, bytes)); });
}

void tessera_effect_destroy(TesseraEffect* effect) { delete effect; }

TesseraResult tessera_effect_set(TesseraEffect* effect, const char* name, int type, const void* values, size_t count) {
    return Guarded([&] { Choose(kSetters, type, "TesseraValueType")(*NotNull(effect), NotNull(name), values, count); });
}

TesseraResult tessera_effect_set_texture(TesseraEffect* effect, const char* name, TesseraTexture* texture) {
    return Guarded([&] {
        const auto as = [&]<class Kind>(std::optional<Kind>* field) {
            *field = texture ? std::optional(As<Kind>(texture)) : std::nullopt;
        };
        const std::string_view parameter = NotNull(name);
        std::optional<Texture> any;
        as(&any);
        if (auto* shader = NotNull(effect)->shader) return shader->SetTexture(parameter, any);
        if (auto* compiled = effect->compiled)
            return any ? compiled->Set(parameter, *any) : compiled->Set(parameter, nullptr);
        std::visit(Overloaded{as, [&](const void*) { RefuseValue(parameter); }}, FindField(*effect, parameter));
    });
}

TesseraResult tessera_effect_set_matrices(TesseraEffect* effect, const float* world, const float* view,
                                          const float* projection) {
    return Guarded([&] {
        auto& matrices = Needed(NotNull(effect)->matrices, "matrices");
        if (world) matrices.world = From(world);
        if (view) matrices.view = From(view);
        if (projection) matrices.projection = From(projection);
    });
}

TesseraResult tessera_effect_enable_default_lighting(TesseraEffect* effect) {
    return Guarded([&] { Needed(Get(effect)->Lights(), "lights").EnableDefaultLighting(); });
}

TesseraResult tessera_effect_set_technique(TesseraEffect* effect, const char* name) {
    return Guarded([&] { Needed(NotNull(effect)->compiled, "techniques").SetTechnique(NotNull(name)); });
}

TesseraResult tessera_effect_pass_count(TesseraEffect* effect, int* count) {
    return Give(count, [&] { return Get(effect)->PassCount(); });
}

TesseraResult tessera_effect_apply(TesseraEffect* effect, int pass) {
    return Guarded([&] { Get(effect)->Apply(pass); });
}
