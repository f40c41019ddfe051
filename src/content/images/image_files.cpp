// Image's files: picks the codec.
#include "content/images/codecs.hpp"
#include "content/images/texture_data.hpp"
#include "content/loading.hpp"

namespace tessera {
namespace {

using namespace content;

Image Decode(Bytes file) {
    const std::string_view start = AsChars(file);
    if (start.starts_with("\x89PNG")) return DecodePng(file);
    if (start.starts_with("\xFF\xD8\xFF")) return DecodeJpeg(file);
    if (start.starts_with("BM")) return DecodeBmp(file);
    if (IsDds(file)) return DecodeDds(file).ToImage();

    constexpr std::pair<std::string_view, std::string_view> kOthers[] = {
        {"GIF8", "GIF"}, {"RIFF", "WebP"}, {"\xABKTX", "KTX"}, {"II*", "TIFF"}, {"8BPS", "PSD"}, {"XNB", "XNB"}};
    for (const auto& [signature, name] : kOthers) {
        if (start.starts_with(signature)) Fail<LoadError>("it is {}, not PNG, JPEG, BMP, TGA or DDS", name);
    }
    if (LooksLikeTga(file)) return DecodeTga(file);
    Fail<LoadError>("it is not a PNG, JPEG, BMP, TGA or DDS picture");
}

}  // namespace

Image Image::FromFile(const std::filesystem::path& path, AlphaMode alpha) {
    return LoadFile(path, [&](Bytes file) { return FromMemory(file, alpha); });
}

Image Image::FromMemory(std::span<const std::byte> file, AlphaMode alpha) {
    Image image = Decode(file);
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
