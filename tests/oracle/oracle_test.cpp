// Holds the renderer that TESSERA_TEST_SETUP names to the gates in the two FORMAT.md files.
#include "oracle/oracle.hpp"

#include "support/conformance.hpp"
#include "support/test_data.hpp"
#include "tessera/testing.hpp"

namespace tessera::oracle {
namespace {

using content::Json;

void Ignore(const Rect& area, Image& expected, Image& actual) {
    for (Image* image : {&expected, &actual}) {
        const Rect inside = Intersect(area, {0, 0, image->Width(), image->Height()});
        for (int y = inside.y; y < inside.y + inside.height; ++y) {
            std::fill_n(&image->Pixels()[y * image->Width() + inside.x], inside.width, Color::Black);
        }
    }
}

/// Their middle row and column fall exactly between two texels, where the reference holds rounding noise.
bool SamplesOnTies(const std::string& name) {
    return name == "textured_quad" || name == "lit_textured_quad" ||
           (name.starts_with("alphatest_") && name.find("never") == std::string::npos);
}

/// Nothing, if it was refused. Only a renderer with known gaps may refuse, and must name what it lacks.
std::optional<Image> DrawOrRefuse(std::string_view name, const std::function<Image()>& draw) {
    try {
        return draw();
    } catch (const Error& error) {
        const std::string renderer = test::UnderTest().renderers[0];
        EXPECT_TRUE((renderer == "sdl" || renderer == "freedirect" || renderer == "opengles") &&
                    dynamic_cast<const NotSupportedError*>(&error))
            << name << ": " << error.what();
        EXPECT_THAT(error.what(), testing::HasSubstr("needs")) << name;
        return {};
    }
}

TEST(Oracle, ScenesMatchXna) {
    TESSERA_NEEDS_TEST_DATA();
    const auto folder = test::TestDataFolder() / "xna-scenes";
    const auto scenes = FindScenes(folder);
    ASSERT_FALSE(scenes.empty());
    for (const auto& scene : scenes) {
        const std::string name = scene.stem().string();
        Image expected = Image::FromFile(folder / "reference" / (name + ".png"));
        std::optional<Image> actual = DrawOrRefuse(name, [&] { return DrawScene(scene, test::UnderTest()); });
        if (!actual) continue;
        if (SamplesOnTies(name)) {
            Ignore({0, 128, 256, 1}, expected, *actual);
            Ignore({128, 0, 1, 256}, expected, *actual);
        }
        const ImageComparison result = CompareImages(expected, *actual, {.channel = 1});
        EXPECT_TRUE(result.passed) << name << ": " << result.message;
    }
}

TEST(Oracle, CasesMatchMonoGame) {
    TESSERA_NEEDS_TEST_DATA();
    const CaseFolder folder(test::TestDataFolder() / "monogame", test::UnderTest());
    ASSERT_GT(folder["cases"].Size(), 0U);
    for (const Json& item : folder["cases"].Items()) {
        const std::string_view name = item["name"].String();
        Image expected = Image::FromFile(folder.Path(item["reference"]));
        std::optional<Image> actual = DrawOrRefuse(name, [&] { return folder.Draw(item); });
        if (!actual) continue;
        for (const Json& area : item["ignore"].Items()) {
            const glm::ivec4 rect = area.As(Vector4());
            Ignore({rect.x, rect.y, rect.z, rect.w}, expected, *actual);
        }
        const std::size_t allowed = 2 * item["baseline"]["over3"].Int() + 10;
        const ImageComparison result = CompareImages(expected, *actual, {.channel = 4, .pixels = allowed});
        EXPECT_TRUE(result.passed) << name << ": " << result.message << "; " << allowed << " may";
    }
}

TEST(Oracle, TextMeasuresAsInXna) {
    TESSERA_NEEDS_TEST_DATA();
    const CaseFolder folder(test::TestDataFolder() / "monogame", test::UnderTest());
    const std::vector<Json> items = folder["measure"].Items();
    const std::vector<Vector2> sizes = folder.Measure();
    ASSERT_FALSE(items.empty());
    for (std::size_t i = 0; i < items.size(); ++i) {
        const Vector2 expected = items[i]["size"].As(Vector2());
        EXPECT_EQ(std::pair(sizes[i].x, sizes[i].y), std::pair(expected.x, expected.y))
            << items[i]["font"].String() << ": " << items[i]["text"].String();
    }
}

}  // namespace
}  // namespace tessera::oracle
