// Seeded damage to each kind of file: it loads, or is refused with one of Tessera's errors.
#include <functional>

#include "base/byte_reader.hpp"
#include "content/helpers.hpp"

namespace tessera::test {
namespace {

/// Most of the damage falls in the first `headerBytes`, where the structure is. TESSERA_DAMAGE_ROUNDS runs more.
void Damage(const char* name, std::size_t headerBytes, const std::function<void(Bytes)>& load) {
    const char* asked = std::getenv("TESSERA_DAMAGE_ROUNDS");
    const int rounds = asked ? std::stoi(asked) : 60;
    const ByteVector original = ReadFile(TestDataFolder() / name);
    load(original);
    std::mt19937 random(7);
    int refused = 0;
    for (int round = 0; round < rounds; ++round) {
        ByteVector file = original;
        for (unsigned hits = 1 + random() % 3; hits > 0; --hits) {
            std::byte& byte = file[random() % (random() % 4 ? std::min(headerBytes, file.size()) : file.size())];
            // A digit stays a digit, so that text still parses.
            byte = std::isdigit(int(byte)) ? std::byte('0' + random() % 10) : std::byte(random() % 4 ? random() : 0xFF);
        }
        if (round % 10 == 0) file.resize(random() % file.size());
        try {
            load(file);
        } catch (const Error&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 0) << name;
}

TEST(DamagedFiles, Images) {
    TESSERA_NEEDS_TEST_DATA();
    for (const char* name :
         {"files/images/bmp/pal4rle.bmp", "files/images/bmp/rgb32bf.bmp", "files/images/bmp/pal8os2.bmp",
          "files/images/tga/200x32_p_bl_rle.tga", "files/images/jpeg/testorig.jpg", "files/pngsuite/png/basi3p02.png",
          "files/images/dds/LogoOnly_64px-R8G8B8.dds"}) {
        Damage(name, 128, [](Bytes file) { Image::FromMemory(file); });
    }
}

TEST(DamagedFiles, TexturesAndFonts) {
    TESSERA_NEEDS_TEST_DATA();
    GraphicsDevice device = SmallDevice();
    for (const char* name : {"files/images/dds/LogoOnly_64px-mipmaps.dds",
                             "xna-content/xnb/texture/random_16px_dxt.xnb", "xna-content/xnb/lzx/Explosion.xnb"}) {
        Damage(name, 220, [&](Bytes file) { Texture2D::FromMemory(device, file); });
    }
    for (const char* name :
         {"xna-content/xnb/font/Default.xnb", "files/fonts/FiraSans-Bold.ttf", "files/fonts/dejavu.fnt"}) {
        Damage(name, 800, [&](Bytes file) {
            SpriteFont::FromMemory(device, file, {.references = {TestDataFolder() / "files/fonts"}})
                .MeasureString("To !");
        });
    }
}

TEST(DamagedFiles, Models) {
    TESSERA_NEEDS_TEST_DATA();
    GraphicsDevice device = SmallDevice();
    for (const char* name : {"xna-content/xnb/model/BlenderDefaultCube.xnb", "files/gltf/Fox/glTF-Binary/Fox.glb",
                             "files/gltf/SimpleSparseAccessor/glTF/SimpleSparseAccessor.gltf"}) {
        Damage(name, 16000, [&](Bytes file) {
            Model model = Model::FromMemory(device, file, {{(TestDataFolder() / name).parent_path()}});
            if (!model.Animations().empty()) model.Animate(0, 0.3f);
            model.Draw(Matrix(1), Matrix(1), Matrix(1));
            device.Finish();
        });
    }
}

}  // namespace
}  // namespace tessera::test
