// Small files that use much of each format, and the small ones among the public test files.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/files.hpp"
#include "fuzz/calls.hpp"
#include "fuzz/targets.hpp"
#include "support/xnb.hpp"
#include "tessera/image.hpp"

namespace tessera::fuzz {
namespace {

namespace fs = std::filesystem;
using namespace std::string_view_literals;
using test::Counted;
using test::Pack;
using test::Xnb;
using U8 = std::uint8_t;
using U16 = std::uint16_t;

std::vector<ByteVector> WithPublicFiles(std::vector<ByteVector> seeds, const char* folder,
                                        std::initializer_list<fs::path> extensions, std::size_t maxBytes) {
    const char* root = std::getenv("TESSERA_TEST_DATA");
    if (!root || !*root) return seeds;
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(fs::path(root) / folder))
        if (std::ranges::count(extensions, entry.path().extension()) > 0 && entry.file_size() <= maxBytes)
            files.push_back(entry.path());
    std::ranges::sort(files);
    for (const fs::path& file : files) seeds.push_back(ReadFile(file));
    return seeds;
}

ByteVector Bmp(int bits, int compression, const ByteVector& table, const ByteVector& pixels) {
    return Pack("BM"sv, 0, 0, int(54 + table.size()), 40, 3, 2, U16{1}, U16(bits), compression, std::array<int, 5>{},
                table, pixels);
}

ByteVector Dds(int formatFlags, std::string_view fourCc, int caps2, const ByteVector& extension = {}) {
    return Pack("DDS "sv, 124, 0, 4, 4, 0, /*depth*/ 2, /*levels*/ 2, std::array<int, 11>{}, 32, formatFlags, fourCc,
                /*bits*/ 16, 0xF00, 0xF0, 0xF, 0xF000, 0, caps2, std::array<int, 3>{}, extension, RandomBytes(0, 400));
}

/// One triangle, with a dictionary for its tag.
ByteVector XnbModel(std::string_view effectType, const ByteVector& effect) {
    const ByteVector bones = Pack(1, U8{2}, Counted("root"), Matrix(1), U8{0}, 0);
    const ByteVector mesh = Pack(1, U8{0}, U8{1}, Vector4(1), U8{0}, 1, 0, 3, 0, 1, U8{0}, U8{1}, U8{2}, U8{3});
    const ByteVector tag = Pack(U8{6}, 1, U8{2}, Counted("key"), U8{7}, 2, 1.0F, 2.0F);
    const ByteVector elements = Pack(4, 0, 2, 0, 0, 12, 2, 3, 0, 24, 1, 2, 0, 32, 1, 2, 1);
    ByteVector vertices = Pack(U8{3}, 40, elements, 3);
    for (const Vector2 corner : {Vector2(0, 1), Vector2(1, -1), Vector2(-1, -1)})
        vertices = Pack(vertices, Vector3(corner, 0), Vector3(0, 0, 1), corner, corner);
    const ByteVector indices = Pack(U8{4}, U8{1}, 6, U16{0}, U16{1}, U16{2});
    return Xnb({"ModelReader", "StringReader", "VertexBufferReader", "IndexBufferReader", effectType,
                "DictionaryReader`2[[String],[Object]]", "ListReader`1[[Single]]"},
               3, Pack(U8{1}, bones, mesh, U8{1}, tag, vertices, indices, U8{5}, U8{0}, effect));
}

/// Its buffer holds three positions, three sets of weights, two times, and then indices and joints as bytes.
constexpr std::string_view kGltf = R"({"asset":{"version":"2.0"},"scene":0,"scenes":[{"nodes":[0]}],
"nodes":[{"children":[1,2],"rotation":[0,0,0,1],"name":"root"},{"mesh":0,"skin":0,"weights":[0.5]},
 {"camera":0,"mesh":0,"matrix":[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1]}],
"cameras":[{"type":"perspective","perspective":{"yfov":1,"znear":1,"zfar":9},"orthographic":{"xmag":1,"ymag":1,"znear":0}}],
"skins":[{"joints":[0,2],"inverseBindMatrices":6}],
"meshes":[{"primitives":[{"mode":4,"indices":3,"material":0,"targets":[{"POSITION":5,"NORMAL":0,"TANGENT":0}],
 "attributes":{"POSITION":0,"NORMAL":0,"TANGENT":1,"COLOR_0":1,"TEXCOORD_0":7,"JOINTS_0":4,"WEIGHTS_0":1}},
 {"mode":0,"attributes":{"POSITION":5}}]}],
"animations":[{"samplers":[{"input":2,"output":1,"interpolation":"LINEAR"},{"input":2,"output":8,"interpolation":"CUBICSPLINE"}],
 "channels":[{"sampler":0,"target":{"node":0,"path":"rotation"}},{"sampler":1,"target":{"node":1,"path":"weights"}}]}],
"materials":[{"alphaMode":"MASK","doubleSided":true,"normalTexture":{"index":0,"texCoord":1},"pbrMetallicRoughness":
 {"baseColorTexture":{"index":0,"extensions":{"KHR_texture_transform":{"rotation":1,"scale":[2,2]}}}}}],
"textures":[{"source":0,"sampler":0}],"samplers":[{"minFilter":9987,"wrapS":33648}],"images":[{"uri":"page.png"}],
"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"},
 {"bufferView":0,"byteOffset":36,"componentType":5126,"count":3,"type":"VEC4"},
 {"bufferView":0,"byteOffset":84,"componentType":5126,"count":2,"type":"SCALAR"},
 {"bufferView":1,"componentType":5121,"count":3,"type":"SCALAR"},
 {"bufferView":2,"componentType":5121,"count":3,"type":"VEC4"},
 {"componentType":5126,"count":3,"type":"VEC3","sparse":{"count":2,"indices":{"bufferView":1,"componentType":5121},"values":{"bufferView":0}}},
 {"componentType":5126,"count":2,"type":"MAT4"},
 {"bufferView":0,"componentType":5122,"normalized":true,"count":3,"type":"VEC2"},
 {"bufferView":0,"componentType":5126,"count":6,"type":"SCALAR"}],
"bufferViews":[{"buffer":0,"byteLength":92},{"buffer":0,"byteOffset":92,"byteLength":4},{"buffer":0,"byteOffset":96,"byteLength":12,"byteStride":4}],
"buffers":[{"byteLength":108,"uri":"data:application/octet-stream;base64,AAAAAAAAgD8AAAAAAACAvwAAgL8AAAAAAACAPwAAgL8AAAAAAACAPwAAAAAAAAAAAAAAAAAAAD8AAAA/AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAQIAAAEAAAABAAAAAQAA"}]})";

}  // namespace

std::vector<ByteVector> PictureSeeds() {
    const Image image(3, 2, Color::CornflowerBlue);
    const auto tga = [](int type, int paletteEntries, int bits, const ByteVector& rest) {
        return Pack(U8{0}, U8(paletteEntries > 0), U8(type), U16{0}, U16(paletteEntries), U8(paletteEntries ? 24 : 0),
                    0, U16{3}, U16{2}, U8(bits), U8{0}, rest);
    };
    return WithPublicFiles(
        {Bmp(24, 0, {}, RandomBytes(0, 24)), Bmp(16, 3, Pack(0xF800, 0x7E0, 0x1F), RandomBytes(0, 16)),
         Bmp(4, 2, RandomBytes(0, 64), Pack("\3\x12\0\0\0\3\x12\x30\0\1"sv)), tga(2, 0, 32, RandomBytes(0, 24)),
         tga(9, 2, 8, Pack("abcdef\x82\0\2\1\0\1"sv)), image.Encode(ImageFileFormat::Png),
         image.Encode(ImageFileFormat::Jpeg)},
        "files/images", {".bmp", ".tga"}, 10'000);
}

std::vector<ByteVector> DdsSeeds() {
    constexpr int kMasked = 0x41, kFourCc = 0x4, kCube = 0xFE00, kVolume = 0x200000;
    return WithPublicFiles({Dds(kMasked, "none", 0), Dds(kFourCc, "DXT5", kCube), Dds(kFourCc, "o\0\0\0"sv, kVolume),
                            Dds(kFourCc, "DX10", 0, Pack(10, 3, 0, 1, 0))},
                           "files/images", {".dds"}, 6'000);
}

std::vector<ByteVector> XnbSeeds() {
    const ByteVector texels = Pack(1, 16, RandomBytes(0, 16)), one = Pack(Vector3(1));
    const ByteVector texture = Xnb({"Texture2DReader"}, 0, Pack(U8{1}, 0, 2, 2, texels));
    const Bytes payload = Bytes(texture).subspan(10);
    // An LZ4 block of literals alone.
    const ByteVector lz4 = Pack(int(payload.size()), U8{0xF0}, U8(payload.size() - 15), payload);
    const ByteVector rects = Pack(U8{3}, 1, Rect{0, 0, 2, 2});
    return WithPublicFiles(
        {texture, Pack("XNBw\5\x40"sv, int(10 + lz4.size()), lz4),
         Xnb({"Texture3DReader"}, 0, Pack(U8{1}, 0, 2, 1, 2, texels)),
         Xnb({"SpriteFontReader", "Texture2DReader", "ListReader`1[[Rectangle]]"}, 0,
             Pack(U8{1}, U8{2}, 0, 2, 2, texels, rects, rects, U8{3}, 1, 'a', 4, 0.0F, U8{3}, 1, one, U8{1}, 'a')),
         XnbModel("BasicEffectReader", Pack(one, one, one, 16.0F, 1.0F, U8{0})),
         XnbModel("SkinnedEffectReader", Pack(4, one, one, one, 16.0F, 1.0F)),
         XnbModel("AlphaTestEffectReader", Pack(6, 0, one, 1.0F, U8{0})),
         XnbModel("DualTextureEffectReader", Pack(U8{0}, one, 1.0F, U8{0})),
         XnbModel("EnvironmentMapEffectReader", Pack(U8{0}, 1.0F, one, 1.0F, one, one, 1.0F))},
        "xna-content/xnb", {".xnb"}, 2'000);
}

std::vector<ByteVector> BmFontSeeds() {
    constexpr std::string_view kText = R"(info face="A font" size=8
common lineHeight=8 packed=0
page id=0 file="page.png"
char id=97 x=0 y=0 width=3 height=4 xoffset=1 yoffset=-1 xadvance=4 page=0
char id=-1 x=4 y=4 width=2 height=2 xoffset=0 yoffset=0 xadvance=2.5
kerning first=97 second=97 amount=-1)";
    constexpr std::string_view kXml =
        R"(<?xml version="1.0"?><font><common lineHeight="8"/><page id="0" file='page.png'/>
<char id="63" x="0" y="0" width="3" height="4" xoffset="1" yoffset="1" xadvance="4" page="0" letter="&amp;"/></font>)";
    const ByteVector binary = Pack("BMF\3\2"sv, 11, U16{8}, std::array<U8, 9>{}, U8{3}, 9, "page.png\0\4"sv, 20, 63,
                                   std::array<U16, 8>{0, 0, 3, 4, 1, 1, 4, 0}, U8{5}, 10, 63, 63, U16{1});
    return {Pack(kText), Pack(kXml), binary};
}

std::vector<ByteVector> GltfSeeds() {
    constexpr std::string_view kJson = R"({"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"buffers":[{}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],"bufferViews":[{"buffer":0,"byteLength":36}],
"accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}]})";
    const ByteVector chunks =
        Pack(int(kJson.size()), "JSON"sv, kJson, 36, "BIN\0"sv, Vector3(0), Vector3(1, 0, 0), Vector3(0, 1, 0));
    return {Pack(kGltf), Pack("glTF"sv, 2, int(12 + chunks.size()), chunks)};
}

std::vector<ByteVector> EffectSeeds() {
    // ps_2_0; def c0, 1, 1, 1, 1; mov oC0, c0
    const ByteVector code =
        Pack(0xFFFF0200, 0x05000051, 0xA00F0000, Vector4(1), 0x02000001, 0x800F0800, 0xA0E40000, 0xFFFF);
    const ByteVector values = Pack(0, /*a pixel shader*/ 15, 4, 0, 0, 0, /*object*/ 1);
    const ByteVector technique = Pack(0, 0, /*passes*/ 1, 0, 0, /*states*/ 1, 147, 0, 4, 24);
    const ByteVector effect = Pack(0xFEFF0901, int(values.size()), values, /*parameters*/ 0, /*techniques*/ 1, 0, 0,
                                   technique, 0, /*shaders*/ 1, 0, 0, -1, 0, 0, int(code.size()), code);
    return WithPublicFiles({effect}, ".", {".fxb"}, 12'000);
}

}  // namespace tessera::fuzz
