#include "content/gltf/materials.hpp"

#include <algorithm>
#include <deque>
#include <future>
#include <glm/geometric.hpp>
#include <set>

#include "base/trigonometry.hpp"
#include "content/images/image_files.hpp"
#include "tessera/graphics_device.hpp"

namespace tessera::content::gltf {
namespace {

// OpenGL's filter numbers. Bit 0 means linear within a level, and bit 1 between levels.
constexpr int kLinear = 0x2601, kFirstWithMips = 0x2700, kTrilinear = 0x2703;

/// A material's five maps, in the order of PbrEffect's slots.
std::array<Json, 5> MapsOf(const Json& material) {
    const Json pbr = material["pbrMetallicRoughness"];
    return {pbr["baseColorTexture"], pbr["metallicRoughnessTexture"], material["normalTexture"],
            material["occlusionTexture"], material["emissiveTexture"]};
}

TextureAddressMode AddressMode(const Json& wrap) {
    switch (wrap.Int(10497)) {
        case 10497: return TextureAddressMode::Wrap;
        case 33071: return TextureAddressMode::Clamp;
        case 33648: return TextureAddressMode::Mirror;
        default: wrap.Reject("is not a wrap mode");
    }
}

SamplerState ReadSampler(const Json& sampler) {
    const int min = sampler["minFilter"].Int(kTrilinear);
    const bool minLinear = min & 1, mipLinear = min & 2, magLinear = sampler["magFilter"].Int(kLinear) == kLinear;
    SamplerState state{.addressU = AddressMode(sampler["wrapS"]), .addressV = AddressMode(sampler["wrapT"])};
    for (int filter = int(TextureFilter::MinPointMagLinearMipPoint); filter >= 0; --filter) {
        const FilterParts parts = PartsOf(TextureFilter(filter));
        if (parts.minLinear == minLinear && parts.magLinear == magLinear && parts.mipLinear == mipLinear) {
            state.filter = TextureFilter(filter);
        }
    }
    return state;
}

bool UsesMips(const Json& sampler) { return sampler["minFilter"].Int(kTrilinear) >= kFirstWithMips; }

UvSource ReadUvSource(const Json& map) {
    const Json transform = map["extensions"]["KHR_texture_transform"];
    const Vector2 scale = transform["scale"].As(Vector2(1));
    const auto [sine, cosine] = SinCos(transform["rotation"].Float(0));
    return {transform["texCoord"].Int(map["texCoord"].Int(0)),
            {Vector2(cosine, -sine) * scale.x, Vector2(sine, cosine) * scale.y, transform["offset"].As(Vector2(0))}};
}

PbrAlphaMode ReadAlphaMode(const Json& mode) {
    const std::string_view name = mode.String("OPAQUE");
    if (name == "MASK") return PbrAlphaMode::Mask;
    if (name == "BLEND") return PbrAlphaMode::Blend;
    if (name != "OPAQUE") mode.Reject("must be OPAQUE, MASK or BLEND");
    return PbrAlphaMode::Opaque;
}

/// A pale sky over a darker floor, with a soft lamp where the key light is.
Vector3 Studio(Vector3 direction) {
    const float height = std::clamp(direction.y * 1.2f + 0.5f, 0.0f, 1.0f);
    const float lamp = std::max(0.0f, glm::dot(direction, Vector3(-0.4f, 0.6f, 0.69f)) - 0.75f) * 4;
    return glm::mix(Vector3(0.2f, 0.19f, 0.18f), Vector3(0.52f, 0.54f, 0.58f), height) + 1.2f * lamp * lamp;
}

}  // namespace

Materials::Materials(GraphicsDevice& device, Document& document)
    : device_(device), document_(document), environment_(device, Studio, 16) {
    std::set<int> used;
    for (const Json& material : document["materials"].Items()) {
        for (const Json& map : MapsOf(material)) {
            const Json source = map ? document["textures"].At(map["index"])["source"] : Json();
            if (source) used.insert(source.Index(document["images"].Size()));
        }
    }

    const std::vector<Json> images = document["images"].Items();
    const auto nameOf = [&](int index) {
        const std::string_view uri = images[index]["uri"].String("data:");
        return uri.starts_with("data:") ? fmt::format("images[{}]", index) : fmt::format("image {:?}", uri);
    };
    PixelBudget budget;
    for (const int index : used) {
        const Bytes file = document.ReadImage(images[index]);
        WithContext(nameOf(index), [&] { budget.Spend(file); });
    }

    constexpr std::size_t kMaxAtOnce = 4;
    std::deque<std::pair<int, std::future<Image>>> decoding;
    const auto collectOne = [&] {
        auto& [index, image] = decoding.front();
        images_[index] = image.get();
        decoding.pop_front();
    };
    for (const int index : used) {
        const auto decode = [name = nameOf(index), file = document.ReadImage(images[index])] {
            return WithContext(name, [&] { return DecodeAsStored(file); });
        };
        decoding.emplace_back(
            index,
            std::async(used.size() > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred, decode));
        if (decoding.size() == kMaxAtOnce) collectOne();
    }
    while (!decoding.empty()) collectOne();
}

const Material& Materials::Get(const Json& index, MaterialVariant variant) {
    const Json material = index ? document_["materials"].At(index) : Json();
    const std::pair key(index.Int(-1), variant);
    if (!materials_.contains(key)) materials_.emplace(key, Make(material, variant));
    return materials_.at(key);
}

Material Materials::Make(const Json& material, MaterialVariant variant) {
    const Json pbr = material["pbrMetallicRoughness"], extensions = material["extensions"];
    const auto effect = std::make_shared<PbrEffect>(device_);
    effect->SetName(std::string(material["name"].String("")));
    effect->baseColor = pbr["baseColorFactor"].As(Vector4(1));
    effect->metallic = pbr["metallicFactor"].Float(1);
    effect->roughness = pbr["roughnessFactor"].Float(1);
    effect->emissiveColor = material["emissiveFactor"].As(Vector3(0)) *
                            extensions["KHR_materials_emissive_strength"]["emissiveStrength"].Float(1);
    effect->normalScale = material["normalTexture"]["scale"].Float(1);
    effect->occlusionStrength = material["occlusionTexture"]["strength"].Float(1);
    effect->alphaMode = ReadAlphaMode(material["alphaMode"]);
    effect->alphaCutoff = material["alphaCutoff"].Float(0.5f);
    effect->vertexColorEnabled = variant.colors;
    effect->vertexTangentsEnabled = variant.tangents;
    effect->lightingEnabled = variant.normals && !extensions["KHR_materials_unlit"];
    effect->lights[0] = {.enabled = true, .direction = {0.4f, -0.6f, -0.6928f}, .diffuseColor = Vector3(0.55f)};
    effect->environment = environment_;

    Material result{.effect = effect,
                    .doubleSided = material["doubleSided"].Bool(),
                    .transparent = effect->alphaMode == PbrAlphaMode::Blend};
    const std::array<Json, 5> maps = MapsOf(material);
    const std::array targets{&effect->baseColorMap, &effect->metallicRoughnessMap, &effect->normalMap,
                             &effect->occlusionMap, &effect->emissiveMap};
    for (int slot = 0; slot < std::ssize(maps); ++slot) {
        if (!maps[slot]) continue;
        const Json texture = document_["textures"].At(maps[slot]["index"]);
        if (!texture["source"]) continue;
        const Json sampler = texture["sampler"] ? document_["samplers"].At(texture["sampler"]) : Json();
        result.samplers.resize(slot + 1);
        result.samplers[slot] = ReadSampler(sampler);

        const UvSource uv = ReadUvSource(maps[slot]);
        if (std::ranges::count(result.uvs, uv) == 0) result.uvs.push_back(uv);
        if (result.uvs.size() > 2) material.Reject("needs more than two different sets of texture coordinates");
        const bool srgb = slot == PbrEffect::kBaseColorSlot || slot == PbrEffect::kEmissiveSlot;
        *targets[slot] = {GetTexture(texture["source"].Int(), srgb, UsesMips(sampler)), uv == result.uvs[0] ? 0 : 1};
    }
    return result;
}

Texture2D Materials::GetTexture(int image, bool srgb, bool mipmaps) {
    const std::tuple key(image, srgb, mipmaps);
    if (!textures_.contains(key)) {
        // PbrEffect decodes sRGB itself where the renderer cannot.
        const bool native = device_.GetCapabilities().Get(SurfaceFormat::ColorSrgb).Has(FormatUsage::Mipmapped);
        textures_.emplace(
            key, Texture2D::FromImage(device_, images_.at(image), {AlphaMode::Straight, mipmaps, srgb && native}));
    }
    return textures_.at(key);
}

}  // namespace tessera::content::gltf
