#include <set>
#include <variant>

#include "content/xnb/assets.hpp"
#include "content/xnb/reader.hpp"
#include "tessera/stock_effects.hpp"

namespace tessera::content::xnb {
namespace {

struct Vertices {
    VertexBuffer buffer;
    Bytes bytes;
};

using SharedResource = std::variant<std::monostate, Vertices, IndexBuffer, std::shared_ptr<Effect>>;

/// A part as stored: its buffers and effect come after the model.
struct PartRecord {
    int mesh = 0;
    int baseVertex = 0, vertexCount = 0, startIndex = 0, primitiveCount = 0;
    std::uint32_t vertices = 0, indices = 0, effect = 0;
};

class ModelReader {
public:
    ModelReader(GraphicsDevice& device, Bytes file, const Folder& folder, AssetCache& cache)
        : device_(device), reader_(file), folder_(folder), cache_(cache) {}

    ModelData Read() {
        reader_.Expect("Model");
        ReadBones();
        for (std::size_t count = reader_.ReadCount(); count > 0; --count) ReadMesh();
        ReadBoneReference();  // the root
        reader_.ReadValue();  // the tag
        while (shared_.size() <= reader_.SharedResourceCount()) shared_.push_back(ReadShared());
        for (const PartRecord& part : parts_) AddPart(part);
        model_.referencedFiles.assign(files_.begin(), files_.end());
        return std::move(model_);
    }

private:
    std::string ReadName() { return std::string(AsChars(reader_.ReadValue().bytes)); }

    std::optional<int> ReadBoneReference() {
        const std::size_t count = model_.nodes.size();
        const std::uint32_t number = count < 255 ? reader_.Read<std::uint8_t>() : reader_.Read<std::uint32_t>();
        if (number > count) Fail<LoadError>("it names bone {} of {}", number, count);
        return number ? std::optional(int(number - 1)) : std::nullopt;
    }

    void ReadBones() {
        for (std::size_t count = reader_.ReadCount(); count > 0; --count) {
            model_.nodes.push_back({.name = ReadName(), .transform = reader_.Read<Matrix>()});
        }
        for (ModelNode& node : model_.nodes) {
            node.parent = ReadBoneReference();
            for (std::size_t children = reader_.ReadCount(); children > 0; --children) ReadBoneReference();
        }
        model_.SortNodes();
    }

    void ReadMesh() {
        const int mesh = int(model_.meshes.size());
        model_.meshes.push_back({.name = ReadName()});
        const std::optional<int> bone = ReadBoneReference();
        if (!bone) Fail<LoadError>("mesh {} has no bone", mesh);
        model_.instances.push_back({*bone, mesh});
        reader_.Skip(sizeof(Vector4));  // the bounding sphere
        reader_.ReadValue();
        for (std::size_t count = reader_.ReadCount(); count > 0; --count) {
            PartRecord part{mesh, reader_.Read<int>(), reader_.Read<int>(), reader_.Read<int>(), reader_.Read<int>()};
            reader_.ReadValue();
            for (std::uint32_t* resource : {&part.vertices, &part.indices, &part.effect})
                *resource = reader_.ReadVarying();
            parts_.push_back(part);
        }
    }

    template <class Resource>
    const Resource& Shared(std::uint32_t number) const {
        const Resource* resource = number < shared_.size() ? std::get_if<Resource>(&shared_[number]) : nullptr;
        if (!resource) Fail<LoadError>("a mesh part lacks a buffer or its effect");
        return *resource;
    }

    void AddPart(const PartRecord& record) {
        const auto& vertices = Shared<Vertices>(record.vertices);
        const auto& indices = Shared<IndexBuffer>(record.indices);
        if (std::min({record.baseVertex, record.vertexCount, record.startIndex, record.primitiveCount}) < 0 ||
            record.vertexCount > vertices.buffer.VertexCount() - record.baseVertex ||
            record.primitiveCount > (indices.IndexCount() - record.startIndex) / 3) {
            Fail<LoadError>("a mesh part reaches past the end of its buffers");
        }
        if (record.primitiveCount == 0) return;
        const auto& effect = Shared<std::shared_ptr<Effect>>(record.effect);
        const auto* classic = dynamic_cast<const ClassicEffect*>(effect.get());
        model_.meshes[record.mesh].parts.push_back({.vertices = vertices.buffer,
                                                    .indices = indices,
                                                    .baseVertex = record.baseVertex,
                                                    .startIndex = record.startIndex,
                                                    .primitiveCount = record.primitiveCount,
                                                    .effect = effect,
                                                    .samplers = {SamplerState::LinearWrap, SamplerState::LinearWrap},
                                                    .transparent = classic && classic->alpha < 1,
                                                    .bounds = Bounds(vertices, record)});
    }

    BoundingBox Bounds(const Vertices& vertices, const PartRecord& part) {
        verticesVisited_ += part.vertexCount;
        if (verticesVisited_ > 16 * reader_.PayloadSize()) {
            Fail<LoadError>("its mesh parts repeat the same vertices too often");
        }
        const VertexDeclaration& layout = vertices.buffer.Declaration();
        BoundingBox box;
        for (const VertexElement& element : layout.Elements()) {
            const bool position = element.usage == VertexElementUsage::Position && element.usageIndex == 0;
            if (!position || element.format != VertexElementFormat::Vector3) continue;
            for (std::size_t i = part.baseVertex; i < std::size_t(part.baseVertex) + part.vertexCount; ++i) {
                box.Add(ByteReader(vertices.bytes.subspan(i * layout.Stride() + element.offset)).Read<Vector3>());
            }
        }
        return box;
    }

    SharedResource ReadShared() {
        const std::string& type = reader_.ReadType().name;
        if (type == "VertexBuffer") return ReadVertices();
        if (type == "IndexBuffer") {
            const std::size_t size = reader_.ReadBool() ? 2 : 4;
            return IndexBuffer(device_, DataSource(reader_.Take(reader_.ReadCount()), size));
        }
        if (type == "BasicEffect") return ReadBasicEffect();
        if (type == "SkinnedEffect") return ReadSkinnedEffect();
        if (type == "AlphaTestEffect") return ReadAlphaTestEffect();
        if (type == "DualTextureEffect") return ReadDualTextureEffect();
        if (type == "EnvironmentMapEffect") return ReadEnvironmentMapEffect();
        if (type == "EffectMaterial") return ReadEffectMaterial();
        Fail<LoadError>("it holds a {:?}, which a model cannot use", type);
    }

    Vertices ReadVertices() {
        const int stride = reader_.Read<int>();
        std::vector<VertexElement> elements;
        const std::size_t count = reader_.ReadCount();
        if (count > 64) Fail<LoadError>("a vertex claims {} elements", count);
        while (elements.size() < count) elements.push_back(reader_.Read<VertexElement>());
        const VertexDeclaration declaration(std::move(elements), stride);
        const Bytes bytes = reader_.Take(reader_.ReadCount() * declaration.Stride());
        return {VertexBuffer(device_, declaration, bytes), bytes};
    }

    std::filesystem::path Resolve(std::string_view name) {
        return *files_.insert(folder_.Resolve(fmt::format("{}.xnb", name))).first;
    }

    template <class Kind = Texture2D>
    std::optional<Kind> LoadTexture(std::string_view name) {
        if (name.empty()) return {};
        const std::filesystem::path path = Resolve(name);
        return cache_.Get<Kind>(path, [&] { return Kind::FromFile(device_, path); });
    }

    /// Every stock effect starts with its texture.
    template <class Stock>
    std::shared_ptr<Stock> Start() {
        const auto effect = std::make_shared<Stock>(device_);
        effect->texture = LoadTexture(reader_.ReadString());
        return effect;
    }

    template <class... Fields>
    void ReadInto(Fields&... fields) {
        ((fields = reader_.Read<Fields>()), ...);
    }

    std::shared_ptr<Effect> ReadBasicEffect() {
        const auto effect = Start<BasicEffect>();
        ReadInto(effect->diffuseColor, effect->emissiveColor, effect->specularColor, effect->specularPower,
                 effect->alpha);
        effect->vertexColorEnabled = reader_.ReadBool();
        return effect;
    }

    std::shared_ptr<Effect> ReadSkinnedEffect() {
        const auto effect = Start<SkinnedEffect>();
        ReadInto(effect->weightsPerVertex, effect->diffuseColor, effect->emissiveColor, effect->specularColor,
                 effect->specularPower, effect->alpha);
        return effect;
    }

    std::shared_ptr<Effect> ReadAlphaTestEffect() {
        const auto effect = Start<AlphaTestEffect>();
        ReadInto(effect->alphaFunction, effect->referenceAlpha, effect->diffuseColor, effect->alpha);
        effect->vertexColorEnabled = reader_.ReadBool();
        return effect;
    }

    std::shared_ptr<Effect> ReadDualTextureEffect() {
        const auto effect = Start<DualTextureEffect>();
        effect->texture2 = LoadTexture(reader_.ReadString());
        ReadInto(effect->diffuseColor, effect->alpha);
        effect->vertexColorEnabled = reader_.ReadBool();
        return effect;
    }

    std::shared_ptr<Effect> ReadEnvironmentMapEffect() {
        const auto effect = Start<EnvironmentMapEffect>();
        effect->environmentMap = LoadTexture<TextureCube>(reader_.ReadString());
        ReadInto(effect->environmentMapAmount, effect->environmentMapSpecular, effect->fresnelFactor,
                 effect->diffuseColor, effect->emissiveColor, effect->alpha);
        return effect;
    }

    std::shared_ptr<Effect> ReadEffectMaterial() {
        const std::filesystem::path path = Resolve(reader_.ReadString());
        const auto effect = std::make_shared<CompiledEffect>(
            cache_.Get<CompiledEffect>(path, [&] { return LoadEffect(device_, path); }));
        const std::vector<Value> parameters = reader_.ReadValue().items;
        for (std::size_t i = 0; i + 1 < parameters.size(); i += 2) {
            const std::string_view name = AsChars(parameters[i].bytes);
            if (effect->FindParameter(name)) SetParameter(*effect, name, parameters[i + 1]);
        }
        return effect;
    }

    void SetParameter(CompiledEffect& effect, std::string_view name, const Value& value) {
        if (value.bytes.empty() || value.type == "String") return;
        if (value.type == "ExternalReference") {
            const std::string_view file = AsChars(value.bytes);
            const std::filesystem::path path = Resolve(file);
            const bool cube = cache_.Get<bool>(path, [&] { return LoadFile(path, ReadTexture).faces == 6; });
            return effect.Set(name, cube ? Texture(*LoadTexture<TextureCube>(file)) : Texture(*LoadTexture(file)));
        }
        std::vector<float> numbers;
        for (ByteReader source(value.bytes); !source.AtEnd();) {
            numbers.push_back(value.type == "Boolean" ? float(source.Read<std::uint8_t>())
                              : value.type == "Int32" ? float(source.Read<int>())
                                                      : source.Read<float>());
        }
        // A model's material may give four numbers for a colour that the effect declares with three.
        numbers.resize(std::min(numbers.size(), effect.GetNumbers(name).size()));
        effect.Set(name, std::span<const float>(numbers));
    }

    GraphicsDevice& device_;
    Reader reader_;
    const Folder& folder_;
    AssetCache& cache_;
    ModelData model_;
    std::set<std::filesystem::path> files_;
    std::vector<PartRecord> parts_;
    /// Numbered from 1.
    std::vector<SharedResource> shared_{SharedResource()};
    std::size_t verticesVisited_ = 0;
};

}  // namespace

ModelData ReadModel(GraphicsDevice& device, Bytes file, const Folder& folder, AssetCache& cache) {
    return ModelReader(device, file, folder, cache).Read();
}

}  // namespace tessera::content::xnb
