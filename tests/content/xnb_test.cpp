#include "content/helpers.hpp"
#include "content/xnb/container.hpp"

namespace tessera::test {
namespace {

using namespace std::string_view_literals;

fs::path Samples() { return TestDataFolder() / "xna-content/xnb"; }

ByteVector Text(std::string_view text) { return Pack(char(text.size()), text); }
ByteVector Xnb(char flags, const ByteVector& body) { return Pack("XNBw\5"sv, flags, int(body.size()) + 10, body); }

ByteVector Payload(const std::vector<std::string_view>& readers, char shared, const ByteVector& objects) {
    ByteVector payload = Pack(char(readers.size()));
    for (const std::string_view reader : readers) payload = Pack(payload, Text(reader), 0);
    return Pack(payload, shared, objects);
}

TEST(Xnb, UnpacksLzxAsFnaDoes) {
    TESSERA_NEEDS_TEST_DATA();
    for (fs::path file : DataFiles("xna-content/xnb/lzx", {".xnb"})) {
        const ByteVector unpacked = content::xnb::Unpack(ReadFile(file));
        EXPECT_TRUE(unpacked == ReadFile(file.replace_extension(".decompressed.bin"))) << file;
    }
}

TEST(Xnb, UnpacksLz4) {
    // Ten texels: one as it is, six as a match four bytes back, and three as they are.
    const Color teal{0, 128, 128};
    const ByteVector start = Payload({"Texture2DReader"}, 0, Pack('\1', 0, 10, 1, 1, 40, teal));
    const ByteVector block =
        Pack('\xFF', char(start.size() - 15), start, short{4}, char(24 - 19), '\xC0', teal, teal, teal);
    GraphicsDevice device = SmallDevice();
    const Texture2D texture = Texture2D::FromMemory(device, Xnb('\x40', Pack(int(start.size()) + 36, block)));
    EXPECT_EQ(texture.GetData<Color>(), std::vector(10, teal));
    EXPECT_THAT([&] { Texture2D::FromMemory(device, Xnb('\x40', Pack(1 << 29, block))); }, FailsWith("cannot unpack"));
}

TEST(Xnb, LoadsTexturesAndFontsAsTheirPipelineBuiltThem) {
    TESSERA_NEEDS_TEST_DATA();
    GraphicsDevice device = SmallDevice();
    ContentManager content(device, Samples());
    for (const std::string name : {"MonoGameIcon", "Surge", "GlassPane", "Logo_65x64_16bit"}) {
        const Image expected = Image::FromFile(TestDataFolder() / "monogame/inputs" / (name + ".png"));
        EXPECT_TRUE(CompareImages(expected, content.Load<Texture2D>("texture/" + name).ToImage())) << name;
    }
    EXPECT_EQ(content.Load<Texture2D>("texture/red_668_dxt").LevelCount(), 10);
    EXPECT_EQ(content.Load<Texture2D>("lzx/Explosion").Width(), 64);
    EXPECT_EQ(content.Load<SpriteFont>("font/Default")
                  .MeasureString("The quick brown fox jumps\nover the lazy dog.\n1234567890"),
              Vector2(275, 59));
    for (const fs::path& file : DataFiles("xna-content/xnb/font", {".xnb"}))
        EXPECT_GT(SpriteFont::FromFile(device, file).MeasureString("Hi").x, 8) << file;
    EXPECT_GT(content.Load<SpriteFont>("lzx/FontCalibri14").MeasureString("Hi").x, 8);
    EXPECT_THAT([&] { content.Load<Model>("font/Default"); }, FailsWith("\"SpriteFont\", not a Model"));
}

TEST(Xnb, LoadsEffects) {
    TESSERA_NEEDS_TEST_DATA();
    GraphicsDevice device = SmallDevice();
    ContentManager content(device, Samples() / "effect");
    for (const fs::path& file : DataFiles("xna-content/xnb/effect", {".xnb"})) {
        EXPECT_EQ(content.Load<CompiledEffect>(file.stem().string()).PassCount(), 1) << file;
    }
}

TEST(Xnb, ModelsShareTheirTexturesWithTheManager) {
    TESSERA_NEEDS_TEST_DATA();
    GraphicsDevice device = SmallDevice();
    ContentManager content(device, Samples());
    const auto ship = content.Load<Model>("model\\spaceship");
    const auto& effect = dynamic_cast<const BasicEffect&>(*ship.Effects().at(0));
    EXPECT_TRUE(*effect.texture == content.Load<Texture2D>("Model/Enemy_0"));

    const auto cube = content.Load<Model>("model/BlenderDefaultCube");
    EXPECT_EQ(cube.Nodes().size(), 2U);
    EXPECT_EQ(cube.Meshes()[0].parts.at(0).primitiveCount, 12);
    device.Clear(Color::Transparent);
    const float reach = cube.Bounds().max.x * 2;
    cube.Draw(Matrix(1), Matrix(1), CreateOrthographicOffCenter(-reach, reach, -reach, reach, -reach, reach));
    EXPECT_EQ(CountOtherThan(device.ReadBackBuffer(), Color::Transparent), 8 * 8);
}

TEST(Xnb, SkipsTagsOfKnownTypesAndNamesOthers) {
    const auto model = [](std::string_view tagReader, const ByteVector& tag) {
        return Xnb(0, Payload({"X.ModelReader", "X.StringReader", tagReader,
                               "X.ListReader`1[[X.Vector3, X, Version=4.0.0.0]]"},
                              0, Pack('\1', 1, '\2', Text("root"), Matrix(1), '\0', 0, /*meshes*/ 0, '\1', '\3', tag)));
    };
    GraphicsDevice device = SmallDevice();
    const ByteVector dictionary = model("X.DictionaryReader`2[[System.String, mscorlib],[System.Object, mscorlib]]",
                                        Pack(1, '\2', Text("points"), '\4', 1, Vector3(1)));
    EXPECT_EQ(Model::FromMemory(device, dictionary).Nodes()[0].name, "root");
    EXPECT_THAT([&] { Model::FromMemory(device, model("X.ReflectiveReader`1[[Game.SkinningData, Game]]", {})); },
                FailsWith("SkinningData"));
}

/// Loads models of one triangle that covers the view, each with a material of its own, and draws them.
class XnbMaterial : public testing::Test {
protected:
    XnbMaterial() {
        const auto texture = [&](const char* name, Color color) {
            folder_.Write(name, Xnb(0, Payload({"Texture2DReader"}, 0, Pack('\1', 0, 1, 1, 1, 4, color))));
        };
        texture("yellow.xnb", Color::Yellow);
        texture("dim.xnb", {64, 64, 64});
        const std::vector faces(6, std::array{4U, 0xFFFF0000U});
        folder_.Write("sky.xnb", Xnb(0, Payload({"TextureCubeReader"}, 0, Pack('\1', 0, 1, 1, faces))));
    }

    Model Load(std::string_view reader, const ByteVector& material) {
        using enum VertexElementUsage;
        using Format = VertexElementFormat;
        const std::array<VertexElement, 6> layout{{{0, Format::Vector3, Position},
                                                   {12, Format::Vector3, Normal},
                                                   {24, Format::Vector2, TextureCoordinate},
                                                   {32, Format::Vector2, TextureCoordinate, 1},
                                                   {40, Format::Byte4, BlendIndices},
                                                   {44, Format::Vector4, BlendWeight}}};
        const auto vertex = [](float x, float y) {
            return Pack(x, y, -1.f, Vector3(0, 0, 1), Vector4(0), 0, Vector4(1, 0, 0, 0));
        };
        const ByteVector bone = Pack(1, '\0', Matrix(1), '\0', 0), part = Pack(0, 3, 0, 1, '\0', "\1\2\3"sv);
        const ByteVector objects = Pack('\1', bone, 1, '\0', '\1', Vector4(0), '\0', 1, part, '\1', '\0', '\2', 60, 6,
                                        layout, 3, vertex(-1, -1), vertex(-1, 3), vertex(3, -1), '\3', true, 6,
                                        std::array<short, 3>{0, 1, 2}, '\4', material);
        const ByteVector file = Xnb(0, Payload({"ModelReader", "VertexBufferReader", "IndexBufferReader", reader,
                                                "DictionaryReader`2[[System.String],[System.Object]]", "StringReader",
                                                "MatrixReader", "ExternalReferenceReader"},
                                               3, objects));
        return Model::FromFile(device_, folder_.Write("model.xnb", file));
    }

    Color Drawn(std::string_view reader, const ByteVector& material) {
        device_.Clear(Color::Magenta);
        Load(reader, material).Draw(Matrix(1), Matrix(1), CreateOrthographicOffCenter(-1, 1, -1, 1, 0, 2));
        return device_.ReadBackBuffer().At(8, 8);
    }

    ScratchFolder folder_;
    GraphicsDevice device_ = SmallDevice();
};

TEST_F(XnbMaterial, EachStockEffectDrawsWithItsValues) {
    const Vector3 none(0), red(1, 0, 0), green(0, 1, 0), white(1);
    const auto alphaTest = [&](CompareFunction function) {
        return Drawn("AlphaTestEffectReader", Pack(Text("yellow"), function, 200, red, 1.f, false));
    };
    EXPECT_EQ(alphaTest(CompareFunction::Greater), Color::Red);
    EXPECT_EQ(alphaTest(CompareFunction::Less), Color::Magenta);
    EXPECT_EQ(Drawn("DualTextureEffectReader", Pack(Text("yellow"), Text("dim"), green, 1.f, false)),
              (Color{0, 128, 0}));
    EXPECT_EQ(Drawn("SkinnedEffectReader", Pack(Text("yellow"), 2, none, green, none, 16.f, 1.f)), Color::Lime);
    const auto mirror = [&](float amount) {
        return Drawn("EnvironmentMapEffectReader",
                     Pack(Text("yellow"), Text("sky"), amount, none, 0.f, none, white, 1.f));
    };
    EXPECT_EQ(mirror(0), Color::Yellow);
    EXPECT_EQ(mirror(1), Color::Blue);
}

TEST_F(XnbMaterial, AGamesOwnEffectGetsItsParameters) {
    TESSERA_NEEDS_TEST_DATA();
    folder_.Write("own.xnb", ReadFile(Samples() / "effect/Instancing.xnb"));
    const Model model = Load("EffectMaterialReader", Pack(Text("own"), '\5', 2, '\6', Text("View"), '\7', Matrix(2),
                                                          '\6', Text("Unused"), '\10', Text("absent")));
    const auto& effect = dynamic_cast<const CompiledEffect&>(*model.Effects().at(0));
    EXPECT_EQ(Pack(effect.GetNumbers("View")), Pack(Matrix(2)));
}

TEST(ContentManager, CachesEverySpellingOfAName) {
    const ScratchFolder folder;
    folder.Write("Content/Sprites/Hero.v2.png", Image(3, 2, Color::Red).Encode(ImageFileFormat::Png));
    folder.Write("Content/Fog.xnb",
                 Xnb(0, Payload({"Texture3DReader"}, 0, Pack('\1', 0, 1, 1, 2, 1, 8, Color::Red, Color::Blue))));
    Image(1, 1).Save(folder / "outside.png");
    GraphicsDevice device = SmallDevice();
    ContentManager content(device, folder / "Content");

    auto hero = content.Load<Texture2D>("Sprites/Hero.v2");
    for (const char* name : {"sprites\\HERO.v2", "./Sprites/hero.v2.png", "Other\\..\\Sprites\\Hero.v2"})
        EXPECT_TRUE(content.Load<Texture2D>(name) == hero) << name;
    content.Unload();
    EXPECT_FALSE(content.Load<Texture2D>("Sprites/Hero.v2") == hero);
    EXPECT_EQ(hero.ToImage().At(0, 0), Color::Red);
    content.Load<Texture2D>("Sprites/Hero.v2").Dispose();
    EXPECT_FALSE(content.Load<Texture2D>("Sprites/Hero.v2").IsDisposed());

    EXPECT_THAT(content.Load<Texture3D>("fog").GetData<Color>(), testing::ElementsAre(Color::Red, Color::Blue));
    EXPECT_THAT([&] { content.Load<Texture2D>("Villain"); }, FailsWith("no \"Villain\""));
    EXPECT_THAT([&] { content.Load<Texture2D>("..\\outside"); }, FailsWith("outside the folder"));
}

}  // namespace
}  // namespace tessera::test
