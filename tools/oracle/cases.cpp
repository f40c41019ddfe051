// MonoGame's visual tests, as cases.json describes them.
#include <functional>
#include <map>

#include "content/loading.hpp"
#include "oracle/names.hpp"
#include "oracle/oracle.hpp"
#include "tessera/compiled_effect.hpp"
#include "tessera/stock_effects.hpp"

namespace tessera::oracle {
namespace {

using content::Json;

Json ReadJson(const std::filesystem::path& path) {
    return content::LoadFile(path, [](Bytes bytes) { return Json::Parse(AsText(bytes)); });
}

Color ReadColor(const Json& color, Color absent = Color::White) {
    return color ? ColorOf(color.As(Vector4())) : absent;
}
Rect ReadRect(const Json& rect) { return RectOf(rect.As(Vector4(0))); }

BlendState ReadBlend(const Json& json) {
    if (json.IsString()) {
        return Lookup<BlendState>(json.String(), {{"Opaque", BlendState::Opaque},
                                                  {"AlphaBlend", BlendState::AlphaBlend},
                                                  {"Additive", BlendState::Additive},
                                                  {"NonPremultiplied", BlendState::NonPremultiplied}});
    }
    const auto factor = [](std::string_view name) {
        return Enumerator<Blend>(
            name, {"One", "Zero", "SourceColor", "InverseSourceColor", "SourceAlpha", "InverseSourceAlpha",
                   "DestinationColor", "InverseDestinationColor", "DestinationAlpha", "InverseDestinationAlpha",
                   "BlendFactor", "InverseBlendFactor", "SourceAlphaSaturation"});
    };
    BlendState state{.blendFactor = ReadColor(json["factor"])};
    state.colorSource = state.alphaSource = factor(json["source"].String("One"));
    state.colorDestination = state.alphaDestination = factor(json["destination"].String("Zero"));
    return state;
}

DepthStencilState ReadDepthStencil(const Json& json) {
    if (json.IsString()) {
        return Lookup<DepthStencilState>(json.String(), {{"Default", DepthStencilState::Default},
                                                         {"DepthRead", DepthStencilState::DepthRead},
                                                         {"None", DepthStencilState::None}});
    }
    const Json stencil = json["stencil"];
    const auto onPass = Enumerator<StencilOperation>(
        stencil["onPass"].String("Keep"),
        {"Keep", "Zero", "Replace", "Increment", "Decrement", "IncrementSaturation", "DecrementSaturation", "Invert"});
    return {.depthEnable = json["depthEnable"].Bool(true),
            .stencilEnable = bool(stencil),
            .stencil = {CompareFunctionNamed(stencil["function"].String("Always")), onPass},
            .referenceStencil = stencil["reference"].Int(0)};
}

RasterizerState ReadRasterizer(const Json& json) {
    if (json.IsString())
        return {Enumerator<CullMode>(json.String(), {"CullNone", "CullClockwise", "CullCounterClockwise"})};
    return {CullModeNamed(json["cull"].String("CullCounterClockwiseFace")), json["scissor"].Bool(),
            Enumerator<FillMode>(json["fill"].String("Solid"), {"Solid", "WireFrame"}), json["depthBias"].Float(0)};
}

SamplerState ReadSampler(const Json& json) {
    if (json.IsString()) return SamplerNamed(json.String());
    return SamplerState::Of(
        Enumerator<TextureFilter>(
            json["filter"].String("Linear"),
            {"Linear", "Point", "Anisotropic", "LinearMipPoint", "PointMipLinear", "MinLinearMagPointMipLinear",
             "MinLinearMagPointMipPoint", "MinPointMagLinearMipLinear", "MinPointMagLinearMipPoint"}),
        Enumerator<TextureAddressMode>(json["address"].String("Wrap"), {"Wrap", "Clamp", "Mirror", "Border"}));
}

/// A Sprite or a TextPlacement.
template <class Placement>
Placement ReadPlacement(const Json& op) {
    return {.position = op["position"].As(Vector2(0)),
            .color = ReadColor(op["color"]),
            .rotation = op["rotation"].Float(0),
            .origin = op["origin"].As(Vector2(0)),
            .scale = op["scale"].As(Vector2(1)),
            .flip = SpriteEffects(op["flip"].Int(0)),
            .depth = op["depth"].Float(0)};
}

/// The files' texels are premultiplied already, so they go in as they are.
Texture2D ReadTexture(GraphicsDevice& device, const CaseFolder& folder, const std::vector<Json>& levels) {
    const Image top = Image::FromFile(folder.Path(levels.at(0)));
    const int count = int(levels.size());
    Texture2D texture(
        device,
        {.width = top.Width(), .height = top.Height(), .mipmaps = count > 1, .maxLevels = count > 1 ? count : 0});
    texture.SetData(top.Pixels());
    for (int level = 1; level < count; ++level)
        texture.SetData(Image::FromFile(folder.Path(levels[level])).Pixels(), level);
    return texture;
}

SpriteFont ReadFont(GraphicsDevice& device, const CaseFolder& folder, std::string_view name) {
    const Json json = ReadJson(folder.Path(folder["fonts"][name]));
    SpriteFontOptions font{.lineSpacing = json["lineSpacing"].Int(), .spacing = json["spacing"].Float()};
    if (json["texture"])
        font.pages = {ReadTexture(device, folder, folder["textures"][json["texture"].String()]["levels"].Items())};
    if (const Json standIn = json["defaultCharacter"])
        font.defaultCharacter = standIn.IsString() ? standIn.String().at(0) : standIn.Int();
    for (const Json& glyph : json["glyphs"].Items()) {
        const Vector3 kerning = glyph["kerning"].As(Vector3(0));
        font.glyphs.push_back({char32_t(glyph["code"].Int()), ReadRect(glyph["source"]), ReadRect(glyph["cropping"]),
                               kerning.x, kerning.y, kerning.z});
    }
    return SpriteFont(std::move(font));
}

/// Runs one case on a device of its own.
class Player {
public:
    Player(const CaseFolder& folder, const Json& testCase, const DeviceOptions& options)
        : folder_(folder), device_(options), batch_(device_) {
        const glm::ivec2 size = testCase["size"].As(Vector2(800, 480));
        // Direct3D 10 drew these, with its pixel centres.
        if (testCase["pixelCentre"].Float(0) == 0.5f)
            shift_ = CreateTranslation({-1.0f / float(size.x), 1.0f / float(size.y), 0});
        // A 2D renderer can draw only the cases that set no depth state.
        const bool usesDepth =
            std::ranges::any_of(testCase["ops"].Items(), [](const Json& op) { return bool(op["depthStencil"]); });
        const DepthFormat depth = usesDepth ? options.depth : device_.DescribeTarget().depth;
        targets_.emplace("main", RenderTarget2D(device_, {size.x, size.y, depth}));
        for (const std::string& name : testCase["targets"].Keys()) {
            const glm::ivec2 extra = testCase["targets"][name].As(Vector2(0));
            targets_.emplace(
                name, RenderTarget2D(
                          device_, {.width = extra.x, .height = extra.y, .usage = RenderTargetUsage::DiscardContents}));
        }
        for (const auto& [name, target] : targets_) textures_.emplace(name, target);
        for (const std::string& name : testCase["effects"].Keys()) AddEffect(name, testCase["effects"][name]);
        device_.SetRenderTarget(targets_.at("main"));
        device_.Clear(ReadColor(testCase["clear"]));
    }

    void Run(const Json& op) {
        using Handler = std::function<void()>;
        Lookup<Handler>(
            op["op"].String(),
            {
                {"clear", [&] { device_.Clear(ClearOptions::All, ReadColor(op["color"])); }},
                {"viewport", [&] { SetViewport(ReadRect(op["rect"])); }},
                {"scissor", [&] { device_.SetScissorRect(ReadRect(op["rect"])); }},
                {"state", [&] { SetStates(op); }},
                {"target", [&] { device_.SetRenderTarget(Named(targets_, op["name"])); }},
                {"readback", [&] { ReadBack(ReadRect(op["rect"]), op["into"].String()); }},
                {"begin", [&] { Begin(op); }},
                {"sprite", [&] { DrawSprite(op); }},
                {"text",
                 [&] { batch_.DrawString(Font(op["font"]), op["text"].String(), ReadPlacement<TextPlacement>(op)); }},
                {"end", [&] { batch_.End(); }},
                {"set", [&] { SetValues(*Named(effects_, op["effect"]), op["values"]); }},
                {"apply", [&] { Named(effects_, op["effect"])->Apply(); }},
                {"draw", [&] { DrawMesh(ReadJson(folder_.Path(folder_["meshes"][op["mesh"].String()]))); }},
            })();
    }

    Image Finish() {
        device_.SetRenderTarget(nullptr);
        const RenderTarget2D& main = targets_.at("main");
        return {main.Width(), main.Height(), main.GetData<Color>()};
    }

private:
    template <class Item>
    using ByName = std::map<std::string, Item, std::less<>>;

    template <class Item>
    static Item& Named(ByName<Item>& items, const Json& name) {
        const auto found = items.find(name.String());
        if (found == items.end()) name.Reject("names nothing");
        return found->second;
    }

    const Texture2D& TextureNamed(const Json& name) {
        const Json levels = folder_["textures"][name.String()]["levels"];
        if (levels && !textures_.contains(name.String()))
            textures_.emplace(name.String(), ReadTexture(device_, folder_, levels.Items()));
        return Named(textures_, name);
    }

    const SpriteFont& Font(const Json& name) {
        if (!fonts_.contains(name.String())) fonts_.emplace(name.String(), ReadFont(device_, folder_, name.String()));
        return Named(fonts_, name);
    }

    void SetViewport(const Rect& rect) { device_.SetViewport({rect.x, rect.y, rect.width, rect.height}); }

    void SetStates(const Json& op) {
        if (op["blend"]) device_.SetBlendState(ReadBlend(op["blend"]));
        if (op["depthStencil"]) device_.SetDepthStencilState(ReadDepthStencil(op["depthStencil"]));
        if (op["rasterizer"]) device_.SetRasterizerState(ReadRasterizer(op["rasterizer"]));
        if (op["sampler"]) device_.SetSamplerState(0, ReadSampler(op["sampler"]));
    }

    void ReadBack(const Rect& rect, std::string_view name) {
        const Texture2D copy(device_, {rect.width, rect.height});
        device_.CopyToTexture(copy, rect);
        textures_.insert_or_assign(std::string(name), copy);
    }

    void Begin(const Json& op) {
        BatchOptions options{.sort = SortModeNamed(op["sort"].String("Deferred")),
                             .transform = op["transform"].As(Matrix(1))};
        if (op["blend"]) options.blend = ReadBlend(op["blend"]);
        if (op["sampler"]) options.sampler = ReadSampler(op["sampler"]);
        if (op["depthStencil"]) options.depthStencil = ReadDepthStencil(op["depthStencil"]);
        if (op["rasterizer"]) options.rasterizer = ReadRasterizer(op["rasterizer"]);
        if (op["effect"]) options.effect = Named(effects_, op["effect"]).get();
        batch_.Begin(options);
    }

    void DrawSprite(const Json& op) {
        auto sprite = ReadPlacement<Sprite>(op);
        if (op["source"]) sprite.source = ReadRect(op["source"]);
        if (op["dest"]) {
            const Vector4 rect = op["dest"].As(Vector4());
            sprite.position = rect;
            sprite.size = {rect.z, rect.w};
        }
        const Texture2D& texture = TextureNamed(op["texture"]);
        const Vector2 corner = sprite.position, step = op["grid"]["step"].As(Vector2(0));
        const glm::ivec2 count = op["grid"]["count"].As(Vector2(1));
        for (int i = 0; i < count.x; ++i) {
            for (int j = 0; j < count.y; ++j) {
                sprite.position = corner + Vector2(i, j) * step;
                batch_.Draw(texture, sprite);
            }
        }
    }

    void AddEffect(const std::string& name, const Json& json) {
        std::unique_ptr<Effect>& effect = effects_[name];
        if (json["type"].String() == "Compiled") {
            effect = std::make_unique<CompiledEffect>(CompiledEffect::FromFile(device_, folder_.Path(json["file"])));
            return SetValues(*effect, json["parameters"]);
        }
        if (json["type"].String() != "BasicEffect") json["type"].Reject("is not an effect type");
        effect = std::make_unique<BasicEffect>(device_);
        effect->Matrices()->projection = shift_;
        SetValues(*effect, json);
    }

    void SetValues(Effect& effect, const Json& values) {
        if (auto* basic = dynamic_cast<BasicEffect*>(&effect)) return SetBasicValues(*basic, values);
        auto& compiled = dynamic_cast<CompiledEffect&>(effect);
        for (const std::string& name : values.Keys()) {
            const Json value = values[name];
            if (value.IsString()) {
                compiled.Set(name, TextureNamed(value));
            } else if (!value.IsArray()) {
                compiled.Set(name, value.Float());
            } else if (value.Size() == 16) {
                compiled.Set(name, (name == "Projection" ? shift_ : Matrix(1)) * value.As(Matrix()));
            } else {
                compiled.Set(name, std::span<const float>(value.Floats()));
            }
        }
    }

    void SetBasicValues(BasicEffect& effect, const Json& values) {
        const auto set = [](auto& field, const Json& value) { field = value.As(field); };
        const auto flag = [](bool& field, const Json& value) { field = value.Bool(field); };
        set(effect.world, values["world"]);
        set(effect.view, values["view"]);
        if (values["projection"]) effect.projection = shift_ * values["projection"].As(Matrix());
        flag(effect.vertexColorEnabled, values["vertexColorEnabled"]);
        flag(effect.lightingEnabled, values["lightingEnabled"]);
        flag(effect.preferPerPixelLighting, values["preferPerPixelLighting"]);
        set(effect.diffuseColor, values["diffuseColor"]);
        set(effect.specularColor, values["specularColor"]);
        set(effect.ambientLightColor, values["ambientLightColor"]);
        effect.specularPower = values["specularPower"].Float(effect.specularPower);
        std::size_t index = 0;
        for (const Json& json : values["lights"].Items()) {
            DirectionalLight& light = effect.lights.at(index++);
            flag(light.enabled, json["enabled"]);
            set(light.direction, json["direction"]);
            set(light.diffuseColor, json["diffuse"]);
            set(light.specularColor, json["specular"]);
        }

        // XNA has a switch beside the texture. With only the switch on, a sprite supplies the texture.
        auto& [enabled, texture] = basicTextures_[&effect];
        flag(enabled, values["textureEnabled"]);
        if (values["texture"]) texture = TextureNamed(values["texture"]);
        effect.texture.reset();
        if (enabled) effect.texture = texture ? *texture : Texture2D::FromImage(device_, Image(1, 1, Color::Black));
    }

    void DrawMesh(const Json& mesh) {
        using enum VertexElementUsage;
        std::vector<VertexBufferBinding> streams;
        const auto addStream = [&](const Json& records, const VertexDeclaration& declaration, float scale = 1,
                                   int frequency = 0) {
            std::vector<float> numbers;
            for (const Json& record : records.Items()) {
                for (const float number : record.Floats()) numbers.push_back(number / scale);
            }
            if (records)
                streams.push_back(
                    {VertexBuffer(device_, declaration, std::as_bytes(std::span(numbers))), 0, frequency});
        };
        const auto only = [](VertexElementFormat format, VertexElementUsage usage) {
            return VertexDeclaration({VertexElement{0, format, usage}});
        };
        addStream(mesh["position"], only(VertexElementFormat::Vector3, Position));
        addStream(mesh["normal"], only(VertexElementFormat::Vector3, Normal));
        addStream(mesh["uv"], only(VertexElementFormat::Vector2, TextureCoordinate));
        addStream(mesh["color"], only(VertexElementFormat::Vector4, Color), 255);
        std::vector<VertexElement> rows(4);
        for (int row = 0; row < 4; ++row) rows[row] = {16 * row, VertexElementFormat::Vector4, BlendWeight, row};
        addStream(mesh["instances"], VertexDeclaration(rows), 1, 1);

        const std::vector<float> indices = mesh["indices"].Floats();
        device_.SetVertexBuffers(streams);
        device_.SetIndexBuffer(IndexBuffer(device_, std::vector<std::uint32_t>(indices.begin(), indices.end())));
        device_.DrawInstancedPrimitives(PrimitiveType::TriangleList, 0, 0, int(indices.size() / 3),
                                        std::max(1, int(mesh["instances"].Size())));
    }

    const CaseFolder& folder_;
    GraphicsDevice device_;
    SpriteBatch batch_;
    Matrix shift_{1};
    ByName<RenderTarget2D> targets_;
    ByName<Texture2D> textures_;
    ByName<SpriteFont> fonts_;
    ByName<std::unique_ptr<Effect>> effects_;
    std::map<const Effect*, std::pair<bool, std::optional<Texture2D>>> basicTextures_;
};

}  // namespace

CaseFolder::CaseFolder(std::filesystem::path folder, DeviceOptions options)
    : folder_(std::move(folder)),
      options_(AsXna(std::move(options), DepthFormat::Depth24Stencil8)),
      root_(ReadJson(folder_ / "cases.json")) {}

std::filesystem::path CaseFolder::Path(const Json& name) const { return folder_ / PathFromText(name.String()); }

Image CaseFolder::Draw(const Json& testCase) const {
    Player player(*this, testCase, options_);
    for (const Json& op : testCase["ops"].Items()) player.Run(op);
    return player.Finish();
}

std::vector<Vector2> CaseFolder::Measure() const {
    GraphicsDevice device(options_);
    std::vector<Vector2> sizes;
    for (const Json& item : root_["measure"].Items()) {
        sizes.push_back(ReadFont(device, *this, item["font"].String()).MeasureString(item["text"].String()));
    }
    return sizes;
}

}  // namespace tessera::oracle
