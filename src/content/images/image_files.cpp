// Image's files: picks the codec.
#include "content/images/image_files.hpp"

#include <algorithm>

#include "content/images/codecs.hpp"
#include "content/images/texture_data.hpp"
#include "content/loading.hpp"

namespace tessera {
namespace {

using namespace content;
using namespace std::string_view_literals;

struct Codec {
    ImageHeader (*readHeader)(Bytes file);
    Image (*decode)(Bytes file);
};

void RefuseOtherFormats(std::string_view file) {
    const struct {
        std::string_view name, signature;
        std::size_t at = 0;
    } others[] = {{"GIF", "GIF8"},
                  {"WebP", "WEBP", 8},
                  {"KTX", "\xABKTX"},
                  {"TIFF", "II*"},
                  {"TIFF", "MM\0*"sv},
                  {"PSD", "8BPS"},
                  {"XCF", "gimp xcf"},
                  {"XNB", "XNB"},
                  {"HEIC", "ftyphei", 4},
                  {"HEIC", "ftypmif1", 4},
                  {"AVIF", "ftypavi", 4},
                  {"OpenEXR", "v/1\x01"},
                  {"Radiance HDR", "#?RADIANCE"}};
    for (const auto& [name, signature, at] : others) {
        if (file.size() > at && file.substr(at).starts_with(signature))
            Fail<LoadError>("it is {}, not PNG, JPEG, BMP, TGA or DDS", name);
    }
}

Codec CodecOf(Bytes file) {
    const std::string_view start = AsChars(file);
    if (start.starts_with("\x89PNG")) return {ReadPngHeader, DecodePng};
    if (start.starts_with("\xFF\xD8\xFF")) return {ReadJpegHeader, DecodeJpeg};
    if (start.starts_with("BM")) return {ReadBmpHeader, DecodeBmp};
    if (IsDds(file)) return {ReadDdsHeader, [](Bytes dds) { return DecodeDds(dds).ToImage(); }};
    RefuseOtherFormats(start);
    if (LooksLikeTga(file)) return {ReadTgaHeader, DecodeTga};
    Fail<LoadError>("it is not a PNG, JPEG, BMP, TGA or DDS picture");
}

}  // namespace

Image content::DecodeAsStored(Bytes file) { return CodecOf(file).decode(file); }

void content::PixelBudget::Spend(Bytes file) {
    constexpr std::int64_t kMaxPixels = 1 << 29;
    const ImageHeader header = CodecOf(file).readHeader(file);
    spent_ += std::int64_t{header.width} * header.height;
    if (spent_ > kMaxPixels) Fail<LoadError>("with it, the pictures have more than {} pixels in all", kMaxPixels);
}

Image Image::FromFile(const std::filesystem::path& path, AlphaMode alpha) {
    return LoadFile(path, [&](Bytes file) { return FromMemory(file, alpha); });
}

Image Image::FromMemory(std::span<const std::byte> file, AlphaMode alpha) {
    const Codec codec = CodecOf(file);
    Image image = Upright(codec.decode(file), codec.readHeader(file).orientation);
    image.ConvertAlpha(alpha);
    return image;
}

std::vector<std::byte> Image::Encode(ImageFileFormat format, const ImageSaveOptions& options) const {
    if (pixels_.empty()) Fail<InvalidOperationError>("an empty image cannot be saved");
    if (options.jpegQuality < 1 || options.jpegQuality > 100) {
        Fail<ArgumentError>("the JPEG quality is {}, and must be 1 to 100", options.jpegQuality);
    }
    const bool png = format == ImageFileFormat::Png;
    const AlphaMode stored = png ? AlphaMode::Straight : AlphaMode::Premultiplied;
    if (alpha_ != stored && std::ranges::any_of(pixels_, [](Color pixel) { return pixel.a != 255; })) {
        Image converted = *this;
        converted.ConvertAlpha(stored);
        return converted.Encode(format, options);
    }
    return png ? EncodePng(*this) : EncodeJpeg(*this, options.jpegQuality);
}

void Image::Save(const std::filesystem::path& path, const ImageSaveOptions& options) const {
    const std::string extension = Lowercase(PathToText(path.extension()));
    if (extension != ".png" && extension != ".jpg" && extension != ".jpeg") {
        Fail<ArgumentError>("cannot write {:?}: the name must end in .png, .jpg or .jpeg", PathToText(path));
    }
    WriteFile(path, Encode(extension == ".png" ? ImageFileFormat::Png : ImageFileFormat::Jpeg, options));
}

}  // namespace tessera
