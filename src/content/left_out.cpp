// Refuses, by name, each format whose library this build lacks.
#include "content/fonts/fonts.hpp"
#include "content/images/codecs.hpp"
#include "content/xnb/container.hpp"

namespace tessera::content {
namespace {

[[noreturn, maybe_unused]] void Refuse(std::string_view format) {
    Fail<NotSupportedError>("this build of Tessera was made without {}", format);
}

}  // namespace

#ifdef TESSERA_WITHOUT_PNG
ImageHeader ReadPngHeader(Bytes) { Refuse("PNG"); }
Image DecodePng(Bytes) { Refuse("PNG"); }
std::vector<std::byte> EncodePng(const Image&) { Refuse("PNG"); }
#endif

#ifdef TESSERA_WITHOUT_JPEG
ImageHeader ReadJpegHeader(Bytes) { Refuse("JPEG"); }
Image DecodeJpeg(Bytes) { Refuse("JPEG"); }
std::vector<std::byte> EncodeJpeg(const Image&, int) { Refuse("JPEG"); }
#endif

#ifdef TESSERA_WITHOUT_TGA
bool LooksLikeTga(Bytes) { return true; }
constexpr std::string_view kTga = "TGA, the only format left that this file could be";
ImageHeader ReadTgaHeader(Bytes) { Refuse(kTga); }
Image DecodeTga(Bytes) { Refuse(kTga); }
#endif

#ifdef TESSERA_WITHOUT_TTF
// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps it
SpriteFontOptions LoadOutlineFont(GraphicsDevice&, Bytes, std::shared_ptr<const void>, float) { Refuse("TTF and OTF"); }
#endif

#ifdef TESSERA_WITHOUT_PACKED_XNB
std::vector<std::byte> xnb::DecompressLzx(Bytes, std::size_t) { Refuse("compressed XNB"); }
std::vector<std::byte> xnb::DecompressLz4(Bytes, std::size_t) { Refuse("compressed XNB"); }
#endif

}  // namespace tessera::content
