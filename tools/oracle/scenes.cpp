// The `key=value` scenes that real XNA drew.
#include <charconv>
#include <map>

#include "content/loading.hpp"
#include "content/text.hpp"
#include "oracle/names.hpp"
#include "oracle/oracle.hpp"
#include "tessera/stock_effects.hpp"

namespace tessera::oracle {
namespace {

using content::TakeUntil;
using content::Trimmed;
using Numbers = std::vector<float>;

/// Every key, with its default.
std::map<std::string, std::string, std::less<>> Defaults() {
    std::map<std::string, std::string, std::less<>> keys{{"width", "256"},
                                                         {"height", "256"},
                                                         {"profile", "HiDef"},
                                                         {"clearcolor", "100,149,237,255"},
                                                         {"spritesampler", "LinearClamp"},
                                                         {"spritecolor", "255,255,255,255"},
                                                         {"spriteeffects", "None"},
                                                         {"spritesortmode", "Deferred"},
                                                         {"effect", "BasicEffect"},
                                                         {"primitive", "TriangleList"},
                                                         {"cullmode", "CullCounterClockwiseFace"},
                                                         {"texturefilter", "Point"},
                                                         {"fogend", "1"},
                                                         {"diffusecolor", "1,1,1"},
                                                         {"alphafunction", "Always"},
                                                         {"environmentmappixel", "0,0,0,255"},
                                                         {"environmentmapamount", "1"},
                                                         {"fresnelfactor", "1"},
                                                         {"weightspervertex", "4"},
                                                         {"vertexformat", "PositionColor"}};
    // These are zero or false.
    for (const char* key : {"spritebatchmode",
                            "texture",
                            "texturewidth",
                            "textureheight",
                            "texture2",
                            "texture2width",
                            "texture2height",
                            "spritedestrect",
                            "spritesourcerect",
                            "spriterotation",
                            "spriteorigin",
                            "depthbias",
                            "slopescaledepthbias",
                            "fogenabled",
                            "fogcolor",
                            "fogstart",
                            "vertexcolor",
                            "lighting",
                            "ambientcolor",
                            "preferpixellighting",
                            "referencealpha",
                            "environmentmap",
                            "environmentmapsize",
                            "environmentmapspecular"}) {
        keys[key];
    }
    for (int i = 0; i < 3; ++i) {
        keys[fmt::format("light{}enabled", i)];
        keys[fmt::format("light{}diffuse", i)];
        keys[fmt::format("light{}direction", i)] = "0,0,-1";
        keys[fmt::format("bone{}translate", i + 1)];
    }
    return keys;
}

Numbers ParseNumbers(std::string_view text) {
    Numbers numbers;
    while (!text.empty()) {
        std::string_view item = Trimmed(TakeUntil(text, ","));
        item.remove_prefix(item.starts_with('+'));
        const auto [end, error] = std::from_chars(item.data(), item.data() + item.size(), numbers.emplace_back());
        if (error != std::errc() || end != item.data() + item.size()) Fail<LoadError>("{:?} is not a number", item);
    }
    return numbers;
}

/// Four numbers from `first`, with zeros for those that are missing.
Vector4 Four(Numbers numbers, std::size_t first = 0) {
    numbers.resize(first + 4);
    return {numbers[first], numbers[first + 1], numbers[first + 2], numbers[first + 3]};
}

class Scene {
public:
    explicit Scene(std::string_view text) {
        while (!text.empty()) {
            std::string_view line = Trimmed(TakeUntil(text, "\r\n"));
            if (line.starts_with('#') || line.find('=') == line.npos) continue;
            const std::string_view key = Trimmed(TakeUntil(line, "="));
            if (const auto list = lists_.find(key); list != lists_.end()) {
                list->second.push_back(ParseNumbers(line));
            } else if (const auto value = values_.find(key); value != values_.end()) {
                value->second = Trimmed(line);
            } else {
                Fail<LoadError>("unknown key {:?}", key);
            }
        }
    }

    const std::string& Text(const std::string& key) const { return values_.at(key); }
    bool Is(const std::string& key) const { return Text(key) == "true"; }
    Vector4 Vector(const std::string& key) const { return Four(ParseNumbers(Text(key))); }
    float Float(const std::string& key) const { return Vector(key).x; }
    int Int(const std::string& key) const { return int(Float(key)); }
    const std::vector<Numbers>& List(const std::string& key) const { return lists_.at(key); }

private:
    std::map<std::string, std::string, std::less<>> values_ = Defaults();
    std::map<std::string, std::vector<Numbers>, std::less<>> lists_{
        {"vertex", {}}, {"texturepixel", {}}, {"texture2pixel", {}}, {"spritedraw", {}}};
};

/// `name` is "texture" or "texture2".
Texture2D MakeTexture(GraphicsDevice& device, const Scene& scene, const std::string& name) {
    std::vector<Color> texels;
    for (const Numbers& texel : scene.List(name + "pixel")) texels.push_back(ColorOf(Four(texel)));
    Texture2D texture(device, {scene.Int(name + "width"), scene.Int(name + "height")});
    texture.SetData(texels);
    return texture;
}

void DrawSprites(GraphicsDevice& device, const Scene& scene) {
    const Texture2D first = MakeTexture(device, scene, "texture");
    const Texture2D second = scene.Is("texture2") ? MakeTexture(device, scene, "texture2") : first;
    const auto placed = [](Vector4 rect) { return Sprite{.position = rect, .size = Vector2(rect.z, rect.w)}; };
    BatchOptions options{.sampler = SamplerNamed(scene.Text("spritesampler"))};
    SpriteBatch batch(device);
    if (scene.List("spritedraw").empty()) {
        Sprite sprite = placed(scene.Vector("spritedestrect"));
        if (!scene.Text("spritesourcerect").empty()) sprite.source = RectOf(scene.Vector("spritesourcerect"));
        sprite.color = ColorOf(scene.Vector("spritecolor"));
        sprite.rotation = scene.Float("spriterotation");
        sprite.origin = scene.Vector("spriteorigin");
        sprite.flip =
            Enumerator<SpriteEffects>(scene.Text("spriteeffects"), {"None", "FlipHorizontally", "FlipVertically"});
        batch.Begin(options);
        batch.Draw(first, sprite);
    } else {
        options.sort = SortModeNamed(scene.Text("spritesortmode"));
        options.blend = BlendState::NonPremultiplied;
        batch.Begin(options);
        for (const Numbers& line : scene.List("spritedraw")) {
            Sprite sprite = placed(Four(line));
            sprite.color = ColorOf(Four(line, 4));
            sprite.depth = Four(line, 8).x;
            batch.Draw(Four(line, 8).y == 1 ? second : first, sprite);
        }
    }
    batch.End();
}

void SetLights(EffectLights& effect, const Scene& scene) {
    effect.lightingEnabled = true;
    effect.ambientLightColor = scene.Vector("ambientcolor");
    for (int i = 0; i < 3; ++i) {
        const std::string light = fmt::format("light{}", i);
        effect.lights[i] = {scene.Is(light + "enabled"), scene.Vector(light + "direction"),
                            scene.Vector(light + "diffuse")};
    }
}

std::unique_ptr<ClassicEffect> MakeEffect(GraphicsDevice& device, const Scene& scene) {
    const std::string& name = scene.Text("effect");
    if (name == "BasicEffect") {
        auto effect = std::make_unique<BasicEffect>(device);
        effect->vertexColorEnabled = scene.Is("vertexcolor");
        effect->preferPerPixelLighting = scene.Is("preferpixellighting");
        return effect;
    }
    if (name == "AlphaTestEffect") {
        auto effect = std::make_unique<AlphaTestEffect>(device);
        effect->vertexColorEnabled = scene.Is("vertexcolor");
        effect->alphaFunction = CompareFunctionNamed(scene.Text("alphafunction"));
        effect->referenceAlpha = scene.Int("referencealpha");
        return effect;
    }
    if (name == "DualTextureEffect") {
        auto effect = std::make_unique<DualTextureEffect>(device);
        effect->vertexColorEnabled = scene.Is("vertexcolor");
        effect->diffuseColor = scene.Vector("diffusecolor");
        if (scene.Is("texture2")) effect->texture2 = MakeTexture(device, scene, "texture2");
        return effect;
    }
    if (name == "EnvironmentMapEffect") {
        auto effect = std::make_unique<EnvironmentMapEffect>(device);
        effect->environmentMapAmount = scene.Float("environmentmapamount");
        effect->environmentMapSpecular = scene.Vector("environmentmapspecular");
        effect->fresnelFactor = scene.Float("fresnelfactor");
        if (scene.Is("environmentmap")) {
            const int size = scene.Int("environmentmapsize");
            TextureCube& cube = effect->environmentMap.emplace(device, TextureCubeOptions{size});
            const std::vector texels(std::size_t(size) * size, ColorOf(scene.Vector("environmentmappixel")));
            for (int face = 0; face < 6; ++face) cube.SetData(CubeMapFace(face), texels);
        }
        return effect;
    }
    if (name != "SkinnedEffect") Fail<LoadError>("unknown effect {:?}", name);
    auto effect = std::make_unique<SkinnedEffect>(device);
    effect->preferPerPixelLighting = scene.Is("preferpixellighting");
    effect->weightsPerVertex = scene.Int("weightspervertex");
    effect->bones = {Matrix(1)};
    for (int i = 1; i <= 3; ++i)
        effect->bones.push_back(CreateTranslation(scene.Vector(fmt::format("bone{}translate", i))));
    return effect;
}

void DrawVertices(GraphicsDevice& device, const Scene& scene) {
    using Format = VertexElementFormat;
    using Usage = VertexElementUsage;
    constexpr VertexElement kPosition{0, Format::Vector3}, kNormal{12, Format::Vector3, Usage::Normal};
    const std::string& format = scene.Text("vertexformat");
    const auto declaration = Lookup<VertexDeclaration>(
        format, {{"PositionColor", DeclarationOf<VertexPositionColor>()},
                 {"PositionTexture", DeclarationOf<VertexPositionTexture>()},
                 {"PositionNormalTexture", DeclarationOf<VertexPositionNormalTexture>()},
                 {"PositionDualTexture", VertexDeclaration({kPosition,
                                                            {12, Format::Vector2, Usage::TextureCoordinate},
                                                            {20, Format::Vector2, Usage::TextureCoordinate, 1}})},
                 {"PositionNormalTextureWeights", VertexDeclaration({kPosition,
                                                                     kNormal,
                                                                     {24, Format::Vector2, Usage::TextureCoordinate},
                                                                     {32, Format::Vector4, Usage::BlendWeight},
                                                                     {48, Format::Byte4, Usage::BlendIndices}})}});

    std::vector<std::byte> bytes;
    for (Numbers line : scene.List("vertex")) {
        line.resize(16);
        Numbers fields = line;
        const auto packBytes = [&](int field, Vector4 values) {
            const Color packed = ColorOf(values);
            std::memcpy(&fields[field], &packed, sizeof packed);
        };
        if (format == "PositionColor") packBytes(3, Four(line, 3));
        if (format == "PositionNormalTextureWeights") {
            for (int i = 0; i < 4; ++i) fields[8 + i] = line[9 + 2 * i];
            packBytes(12, {line[8], line[10], line[12], line[14]});
        }
        const auto vertex = std::as_bytes(std::span(fields)).first(declaration.Stride());
        bytes.insert(bytes.end(), vertex.begin(), vertex.end());
    }

    const auto type =
        Enumerator<PrimitiveType>(scene.Text("primitive"), {"TriangleList", "TriangleStrip", "LineList", "LineStrip"});
    const int n = int(scene.List("vertex").size()), counts[] = {n / 3, n - 2, n / 2, n - 1};
    device.DrawUserPrimitives(type, declaration, bytes, 0, counts[int(type)]);
}

void DrawWithEffect(GraphicsDevice& device, const Scene& scene) {
    const std::unique_ptr<ClassicEffect> effect = MakeEffect(device, scene);
    if (scene.Is("texture")) effect->texture = MakeTexture(device, scene, "texture");
    if (scene.Is("lighting") && effect->Lights()) SetLights(*effect->Lights(), scene);
    *effect->Fog() = {scene.Is("fogenabled"), scene.Float("fogstart"), scene.Float("fogend"), scene.Vector("fogcolor")};
    device.SetSamplerState(
        0, scene.Text("texturefilter") == "Point" ? SamplerState::PointClamp : SamplerState::LinearClamp);
    device.SetRasterizerState({.cullMode = CullModeNamed(scene.Text("cullmode")),
                               .depthBias = scene.Float("depthbias"),
                               .slopeScaleDepthBias = scene.Float("slopescaledepthbias")});
    effect->Apply();
    DrawVertices(device, scene);
}

}  // namespace

DeviceOptions AsXna(DeviceOptions options, DepthFormat depth, GraphicsProfile profile) {
#ifndef _WIN32
    // Left alone, Mesa's CPU drivers filter in 8 bits where GPUs keep more, and some effects magnify that.
    setenv("GALLIVM_PERF", "no_aos_sampling", 0);
#endif
    options.width = options.height = 16;
    options.depth = depth;
    options.pixelCenter = PixelCenter::Integer;
    options.profile = profile;
    options.allowLowerProfile = true;
    return options;
}

std::vector<std::filesystem::path> FindScenes(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        if (entry.path().extension() == ".scene") files.push_back(entry.path());
    }
    std::ranges::sort(files);
    return files;
}

Image DrawScene(const std::filesystem::path& file, const DeviceOptions& options) {
    const Scene scene = content::LoadFile(file, [](Bytes bytes) { return Scene(AsText(bytes)); });
    GraphicsDevice device(
        AsXna(options, DepthFormat::Depth24, Enumerator<GraphicsProfile>(scene.Text("profile"), {"Reach", "HiDef"})));
    const RenderTarget2D target(device, {scene.Int("width"), scene.Int("height"), device.DescribeTarget().depth});
    device.SetRenderTarget(target);
    device.Clear(ColorOf(scene.Vector("clearcolor")));
    (scene.Is("spritebatchmode") ? DrawSprites : DrawWithEffect)(device, scene);
    device.SetRenderTarget(nullptr);
    return {target.Width(), target.Height(), target.GetData<Color>()};
}

}  // namespace tessera::oracle
