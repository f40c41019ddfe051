#include <fmt/format.h>

#include <glm/geometric.hpp>
#include <numbers>

#include "content/helpers.hpp"

namespace tessera::test {
namespace {

using namespace std::string_view_literals;

const std::vector<float> kTriangle{-1, -1, 0, 1, -1, 0, -1, 1, 0};
const std::vector<float> kQuadStrip{-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0};

std::string Unlit(std::string_view color, std::string_view more = "") {
    return fmt::format(
        R"({{"pbrMetallicRoughness":{{"baseColorFactor":[{}]}},"extensions":{{"KHR_materials_unlit":{{}}}}{}}})", color,
        more);
}

/// Builds a GLB. Accessors are numbered in the order in which they are added.
class Gltf : public testing::Test {
protected:
    template <class Number>
    void AddAccessor(std::string_view type, const std::vector<Number>& numbers, std::string_view more = "") {
        const int width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type[3] - '0';
        const int component =
            std::is_same_v<Number, float> ? 5126 : 5118 + 2 * sizeof(Number) + std::is_unsigned_v<Number>;
        accessors_.push_back(fmt::format(R"({{"bufferView":{},"type":"{}","componentType":{},"count":{}{}}})",
                                         views_.size(), type, component, numbers.size() / width, more));
        views_.push_back(fmt::format(R"({{"buffer":0,"byteOffset":{},"byteLength":{}}})", data_.size(),
                                     numbers.size() * sizeof(Number)));
        data_ = Pack(data_, numbers);
    }

    Model Load(std::string_view members) {
        const std::string json =
            fmt::format(R"({{"asset":{{"version":"2.0"}},"buffers":[{{}}],"bufferViews":[{}],"accessors":[{}],{}}})",
                        fmt::join(views_, ","), fmt::join(accessors_, ","), members);
        const ByteVector chunks = Pack(int(json.size()), "JSON"sv, json, int(data_.size()), "BIN", data_);
        return Model::FromMemory(device_, Pack("glTF"sv, 2, int(chunks.size()) + 12, chunks), {{folder_.Path()}});
    }

    /// One node with one primitive.
    Model LoadPrimitive(std::string_view primitive, std::string_view node = "", std::string_view more = "") {
        return Load(
            fmt::format(R"("meshes":[{{"primitives":[{{{}}}]}}],"nodes":[{{"mesh":0{}}}]{})", primitive, node, more));
    }

    /// The square from -1 to 1 fills the picture.
    Image Draw(const Model& model) {
        device_.Clear(Color::Transparent);
        counts_ = model.Draw(Matrix(1), Matrix(1), CreateOrthographicOffCenter(-1, 1, -1, 1, -10, 10));
        return device_.ReadBackBuffer();
    }
    std::ptrdiff_t Covered(const Model& model) { return CountOtherThan(Draw(model), Color::Transparent); }

    ScratchFolder folder_;
    GraphicsDevice device_ = SmallDevice();
    ModelDrawCounts counts_;
    std::vector<std::string> accessors_, views_;
    ByteVector data_;
};

void ExpectNear(Vector3 actual, Vector3 expected) {
    EXPECT_LT(glm::distance(actual, expected), 1e-4f) << actual.x << ", " << actual.y << ", " << actual.z;
}

TEST_F(Gltf, EveryTopologyFacesTheViewer) {
    AddAccessor("VEC3", kQuadStrip);
    AddAccessor<std::uint8_t>("SCALAR", {0, 1, 2, 2, 1, 3});
    AddAccessor<std::uint16_t>("SCALAR", {0, 1, 3, 2});
    for (const char* primitive : {R"("indices":1)", R"("mode":5)", R"("mode":6,"indices":2)"}) {
        EXPECT_EQ(Covered(LoadPrimitive(fmt::format(R"("attributes":{{"POSITION":0}},{})", primitive))), 256)
            << primitive;
    }
    const auto lines = [&](int mode) {
        return Covered(LoadPrimitive(fmt::format(R"("attributes":{{"POSITION":0}},"indices":2,"mode":{})", mode),
                                     R"(,"scale":[0.5625,0.5625,1])"));
    };
    EXPECT_EQ(lines(1), 2 * 9);
    EXPECT_EQ(lines(3), 3 * 9);
    EXPECT_EQ(lines(2), 4 * 9);
    EXPECT_EQ(lines(0), 4);
}

TEST_F(Gltf, BackFacesShowOnlyIfDoubleSidedAndMirrorsKeepTheFront) {
    AddAccessor("VEC3", kQuadStrip);
    const auto draw = [&](std::string_view node, bool doubleSided) {
        return Draw(LoadPrimitive(
            R"("attributes":{"POSITION":0},"mode":5,"material":0)", node,
            fmt::format(R"(,"materials":[{{"doubleSided":{},"pbrMetallicRoughness":{{"metallicFactor":0}}}}])",
                        doubleSided)));
    };
    const Image front = draw("", false);
    EXPECT_GT(front.At(8, 8).g, 150);
    EXPECT_EQ(CountOtherThan(draw(R"(,"rotation":[0,1,0,0])", false), Color::Transparent), 0);
    EXPECT_TRUE(CompareImages(front, draw(R"(,"rotation":[0,1,0,0])", true), {.channel = 1}));
    EXPECT_TRUE(CompareImages(front, draw(R"(,"scale":[-1,1,1])", false), {.channel = 1}));
}

TEST_F(Gltf, ReadsQuantisedAndSparseAccessors) {
    AddAccessor<std::int8_t>("VEC3", {-128, 0, 0, 127, 0, 0, 0, 127, 0}, R"(,"normalized":true)");
    AddAccessor<std::uint8_t>("SCALAR", {2});
    AddAccessor<float>("VEC3", {3, 4, 5});
    accessors_.emplace_back(
        R"({"type":"VEC3","componentType":5126,"count":3,"sparse":{"count":1,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":2}}})");
    ExpectNear(LoadPrimitive(R"("attributes":{"POSITION":0})").Bounds().min, {-1, 0, 0});
    ExpectNear(LoadPrimitive(R"("attributes":{"POSITION":3})").Bounds().max, {3, 4, 5});
}

TEST_F(Gltf, SortsTransparencyCullsAndRestoresState) {
    AddAccessor("VEC3", kQuadStrip);
    const auto mesh = [](int material) {
        return fmt::format(R"({{"primitives":[{{"attributes":{{"POSITION":0}},"mode":5,"material":{}}}]}})", material);
    };
    const Model model = Load(fmt::format(
        R"("materials":[{},{},{}],"meshes":[{},{},{}],"nodes":[{{"mesh":0,"translation":[0,0,2]}},{{"mesh":1,"translation":[0,0,1]}},{{"mesh":2}},{{"mesh":2,"translation":[2.5,0,0]}}])",
        Unlit("1,0,0,0.5", R"(,"alphaMode":"BLEND")"), Unlit("0,1,0,0.5", R"(,"alphaMode":"BLEND")"),
        Unlit("0,0,1,0.1"), mesh(0), mesh(1), mesh(2)));
    device_.SetBlendState(BlendState::Additive);
    device_.SetDepthStencilState(DepthStencilState::None);
    EXPECT_TRUE(CompareImages(Image(16, 16, Color{128, 64, 64}), Draw(model), {.channel = 1}));
    EXPECT_EQ(std::pair(counts_.drawn, counts_.culled), std::pair(3, 1));
    EXPECT_TRUE(device_.GetBlendState() == BlendState::Additive &&
                device_.GetDepthStencilState() == DepthStencilState::None);
}

TEST_F(Gltf, TexturesTakeTheirOwnCoordinatesTransformAndSampler) {
    Image(2, 1, {Color::Red, Color::Blue}).Save(folder_ / "a+b é.png");
    AddAccessor("VEC3", kQuadStrip);
    AddAccessor<float>("VEC2", {0, 0, 1, 0, 0, 0, 1, 0});
    const auto draw = [&](std::string_view map, int wrap) {
        const Image image = Draw(LoadPrimitive(
            R"("attributes":{"POSITION":0,"TEXCOORD_1":1},"mode":5,"material":0)", "",
            fmt::format(
                R"(,"images":[{{"uri":"a+b%20é.png"}}],"samplers":[{{"magFilter":9728,"wrapS":{}}}],"textures":[{{"source":0,"sampler":0}}],
                "materials":[{{"extensions":{{"KHR_materials_unlit":{{}}}},"pbrMetallicRoughness":{{"baseColorTexture":{{"index":0,"texCoord":1{}}}}}}}])",
                wrap, map)));
        return std::pair(image.At(7, 0), image.At(8, 0));
    };
    const std::string_view shifted = R"(,"extensions":{"KHR_texture_transform":{"offset":[1,0]}})";
    EXPECT_EQ(draw("", 10497), std::pair(Color::Red, Color::Blue));
    EXPECT_EQ(draw(shifted, 33648), std::pair(Color::Blue, Color::Red));
    EXPECT_EQ(draw(shifted, 33071), std::pair(Color::Blue, Color::Blue));
}

TEST_F(Gltf, APhotoIsNotTurnedAndItsFileIsListed) {
    const fs::path photo = folder_.Write("photo.jpg", Photo(Image(2, 1, Color::Red), 6));
    AddAccessor("VEC3", kTriangle);
    const Model model = LoadPrimitive(
        R"("attributes":{"POSITION":0},"material":0)", "",
        R"(,"images":[{"uri":"photo.jpg"}],"textures":[{"source":0}],"materials":[{"normalTexture":{"index":0}}])");
    EXPECT_EQ(dynamic_cast<PbrEffect&>(*model.Effects()[0]).normalMap.texture->Width(), 2);
    EXPECT_THAT(model.ReferencedFiles(), testing::ElementsAre(photo));
}

TEST_F(Gltf, InterpolatesEachKindOfKey) {
    AddAccessor<float>("SCALAR", {1, 3});
    AddAccessor<float>("VEC3", {0, 0, 0, 4, 0, 0});
    AddAccessor<float>("VEC3", {9, 9, 9, 0, 0, 0, 0, 2, 0, 0, 0, 0, 4, 0, 0, 9, 9, 9});
    AddAccessor<float>("VEC4", {0, 0, 0, 1, 0, 0, -std::sqrt(0.75f), -0.5f});
    const auto at = [&](float time, std::string_view path, int output, std::string_view interpolation) {
        Model model = Load(fmt::format(
            R"("nodes":[{{}}],"animations":[{{"name":"Go","channels":[{{"sampler":0,"target":{{"node":0,"path":"{}"}}}}],
            "samplers":[{{"input":0,"output":{},"interpolation":"{}"}}]}}])",
            path, output, interpolation));
        EXPECT_EQ(model.Animations()[0].duration, 3);
        model.Animate(model.FindAnimation("Go"), time);
        return model.Nodes()[0].transform;
    };
    ExpectNear(at(1.5f, "translation", 1, "LINEAR")[3], {1, 0, 0});
    ExpectNear(at(0, "translation", 1, "LINEAR")[3], {0, 0, 0});
    ExpectNear(at(9, "translation", 1, "LINEAR")[3], {4, 0, 0});
    ExpectNear(at(2.9f, "translation", 1, "STEP")[3], {0, 0, 0});
    ExpectNear(at(2, "translation", 2, "CUBICSPLINE")[3], {2, 0.5f, 0});
    // A quarter of the short way round to 120 degrees.
    ExpectNear(at(1.5f, "rotation", 3, "LINEAR")[0], {std::sqrt(0.75f), 0.5f, 0});
}

TEST_F(Gltf, MorphsMoveVerticesIntoView) {
    AddAccessor("VEC3", kQuadStrip);
    AddAccessor<float>("VEC3", {-8, 0, 0, -8, 0, 0, -8, 0, 0, -8, 0, 0});
    AddAccessor<float>("SCALAR", {0, 1});
    Model model = LoadPrimitive(
        R"("attributes":{"POSITION":0},"mode":5,"targets":[{"POSITION":1}])",
        R"(,"translation":[4,0,0],"weights":[0.375])",
        R"(,"animations":[{"channels":[{"sampler":0,"target":{"node":0,"path":"weights"}}],"samplers":[{"input":2,"output":2}]}])");
    const Model copy = model;
    model.Animate(0, 0.5f);
    EXPECT_EQ(Covered(model), 256);
    EXPECT_EQ(Covered(copy), 128);
    model.SetMorphWeights(0, std::array{0.0f});
    EXPECT_EQ(Covered(model), 0);
}

TEST_F(Gltf, SkinsAlikeWithFourWeightsAndWithEight) {
    AddAccessor("VEC3", kQuadStrip);
    AddAccessor<float>("VEC3", {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1});
    AddAccessor<std::uint8_t>("VEC4", {0, 1, 9, 9, 0, 1, 9, 9, 0, 1, 9, 9, 0, 1, 9, 9});
    AddAccessor<std::uint8_t>("VEC4", {100, 100, 0, 0, 100, 100, 0, 0, 100, 100, 0, 0, 100, 100, 0, 0},
                              R"(,"normalized":true)");
    std::vector<Image> pictures;
    for (const char* more : {"", R"(,"JOINTS_1":2,"WEIGHTS_1":3)"}) {
        const Model model = Load(fmt::format(
            R"("meshes":[{{"primitives":[{{"mode":5,"attributes":{{"POSITION":0,"NORMAL":1,"JOINTS_0":2,"WEIGHTS_0":3{}}}}}]}}],
            "skins":[{{"joints":[1,2]}}],"nodes":[{{"mesh":0,"skin":0,"translation":[50,0,0]}},{{"children":[2]}},{{"translation":[2,0,0]}}])",
            more));
        ExpectNear(model.Bounds().min, {0, -1, 0});
        EXPECT_EQ(Covered(model), 128);
        pictures.push_back(Draw(model));
    }
    EXPECT_TRUE(CompareImages(pictures[0], pictures[1], {.channel = 1}));
}

TEST_F(Gltf, MorphingAndSkinningDrawWhatAPosedMeshDoes) {
    const std::vector<float> normals{0.6f, 0, 0.8f, 0, 0.6f, 0.8f, -0.6f, 0, 0.8f, 0, -0.6f, 0.8f};
    const std::vector<float> offsets{0.5f, 1, 0, -0.5f, 0, 1, 0, -1, 0.5f, -1, -0.5f, 0};
    AddAccessor("VEC3", kQuadStrip);
    AddAccessor("VEC3", normals);
    AddAccessor("VEC3", offsets);
    for (std::vector<float> posed : {kQuadStrip, normals}) {
        for (std::size_t i = 0; i < posed.size(); ++i) posed[i] += offsets[i] * 0.5f;
        AddAccessor("VEC3", posed);
    }
    AddAccessor("VEC4", std::vector(16, 0.25f));
    const std::string_view place = R"("rotation":[0.2,0.3,0.1,0.927],"translation":[0.1,0,0])";
    const Image expected =
        Draw(LoadPrimitive(R"("mode":5,"attributes":{"POSITION":3,"NORMAL":4})", fmt::format(",{}", place)));
    EXPECT_GT(CountOtherThan(expected, Color::Transparent), 60);

    // The effect skins with the first of these, and has too few bones for the second.
    int accessor = 6;
    for (const std::uint16_t joints : {2, 300}) {
        AddAccessor("VEC4", std::vector<std::uint16_t>(16, joints - 1));
        const Model model = Load(fmt::format(
            R"("meshes":[{{"weights":[0.75,0,-0.25],"primitives":[{{"mode":5,
            "attributes":{{"POSITION":0,"NORMAL":1,"JOINTS_0":{},"WEIGHTS_0":5}},
            "targets":[{{"POSITION":2,"NORMAL":2}},{{"POSITION":0}},{{"POSITION":2,"NORMAL":2}}]}}]}}],
            "skins":[{{"joints":[{}]}}],"nodes":[{{"mesh":0,"skin":0}},{{{}}}])",
            accessor++, fmt::join(std::vector(joints, 1), ","), place));
        EXPECT_TRUE(CompareImages(expected, Draw(model), {.channel = 1})) << joints;
    }
}

TEST_F(Gltf, CopiesInOneFrameEachKeepTheirMorph) {
    AddAccessor("VEC3", kQuadStrip);
    AddAccessor<float>("VEC3", {1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0});
    Model model = LoadPrimitive(R"("attributes":{"POSITION":0},"mode":5,"targets":[{"POSITION":1}])");
    device_.Clear(Color::Transparent);
    for (const float shift : {-1.5f, 1.75f}) {
        model.SetMorphWeights(0, std::array{shift});
        model.Draw(Matrix(1), Matrix(1), CreateOrthographicOffCenter(-1, 1, -1, 1, -1, 1));
    }
    EXPECT_EQ(CountOtherThan(device_.ReadBackBuffer(), Color::Transparent), (4 + 2) * 16);
}

TEST_F(Gltf, ReadsCamerasAndOnlyTheChosenScene) {
    AddAccessor("VEC3", kTriangle);
    const Model model = Load(
        R"("meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"scene":1,"scenes":[{"nodes":[0]},{"nodes":[1]}],
        "cameras":[{"type":"perspective","perspective":{"yfov":1,"znear":0.5}}],
        "nodes":[{"mesh":0},{"translation":[0,0,5],"children":[2]},{"name":"Eye","camera":0,"scale":[3,3,3]}])");
    EXPECT_TRUE(model.Bounds().IsEmpty());
    ExpectNear(model.CameraView(model.FindCamera("Eye")) * Vector4(1, 0, 0, 1), {1, 0, -5});
    const Matrix projection = model.Cameras()[0].Projection(1);
    EXPECT_EQ((projection * Vector4(0, 0, -0.5f, 1)).z, 0);
    EXPECT_LT((projection * Vector4(0, 0, -1e5f, 1)).z, 1e5f);
    EXPECT_THAT([&] { model.FindCamera("eye"); },
                testing::ThrowsMessage<ArgumentError>(testing::HasSubstr("it has \"Eye\"")));
}

TEST_F(Gltf, NamesWhatIsWrong) {
    AddAccessor("VEC3", kTriangle);
    AddAccessor<std::uint8_t>("SCALAR", {0, 1, 7});
    accessors_.emplace_back(R"({"type":"VEC3","componentType":5126,"count":2000000000})");
    accessors_.emplace_back(R"({"bufferView":0,"type":"VEC3","componentType":5126,"count":4})");
    const auto expect = [&](std::string_view members, const std::string& text) {
        EXPECT_THAT([&] { Load(members); }, FailsWith(text));
    };
    expect(R"("extensionsRequired":["KHR_draco_mesh_compression"])", "KHR_draco_mesh_compression");
    expect(R"("nodes":[{"children":[1]},{"children":[0]}])", "own ancestor");
    expect(R"("nodes":[{},{"mesh":3}])", "nodes[1].mesh is 3");
    expect(R"("nodes":[{"scale":[1,2]}])", "nodes[0].scale must have 3 numbers");
    expect(R"("meshes":[{"primitives":[{"attributes":{"POSITION":0},"indices":1}]}])", "vertex 7");
    expect(R"("meshes":[{"primitives":[{"attributes":{"POSITION":2}}]}])", "the limit");
    expect(R"("meshes":[{"primitives":[{"attributes":{"POSITION":3}}]}])", "accessors[3] reaches past");
    expect(
        R"("materials":[{"emissiveTexture":{"index":0}}],"textures":[{"source":0}],"images":[{"uri":"%2e%2e/a.png"}])",
        "outside");

    std::string chain = R"("nodes":[)";
    for (int i = 1; i < 5000; ++i) chain += fmt::format(R"({{"children":[{}]}},)", i);
    expect(chain + "{}]", "deep");
    EXPECT_TRUE(Load("\"extras\":" + std::string(100000, '[') + std::string(100000, ']')).Nodes().empty());
}

TEST_F(Gltf, EveryFormAndWayOfSavingDrawsTheSame) {
    TESSERA_NEEDS_TEST_DATA();
    const fs::path box = TestDataFolder() / "files/gltf/BoxTextured";
    fs::copy(box / "glTF", folder_.Path());
    std::string notepad = "\xEF\xBB\xBF";
    for (const std::byte byte : ReadFile(box / "glTF/BoxTextured.gltf"))
        notepad += char(byte) == '\n' ? "\r\n" : std::string(1, char(byte));
    const Image expected = Draw(Model::FromFile(device_, folder_.Write("saved é.gltf", notepad)));
    EXPECT_EQ(CountOtherThan(expected, Color::Transparent), 64);
    for (const fs::path& file : DataFiles("files/gltf/BoxTextured", {".gltf", ".glb"}))
        EXPECT_TRUE(Draw(Model::FromFile(device_, file)) == expected) << file;
}

TEST_F(Gltf, EverySampleDraws) {
    TESSERA_NEEDS_TEST_DATA();
    for (const fs::path& file : DataFiles("files/gltf", {".gltf", ".glb"})) {
        Model model = Model::FromFile(device_, file);
        if (!model.Animations().empty()) model.Animate(0, 0.5f);
        const BoundingBox box = model.Bounds();
        device_.Clear(Color::Transparent);
        model.Draw(
            Matrix(1), Matrix(1),
            CreateOrthographicOffCenter(box.min.x, box.max.x, box.min.y, box.max.y, -box.max.z - 1, 1 - box.min.z));
        EXPECT_GT(CountOtherThan(device_.ReadBackBuffer(), Color::Transparent), 60) << file;
    }
}

}  // namespace
}  // namespace tessera::test
