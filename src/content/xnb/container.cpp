#include "content/xnb/container.hpp"

#include <cstdint>

#include "base/files.hpp"

namespace tessera::content::xnb {

std::vector<std::byte> Unpack(Bytes file) {
    constexpr std::uint8_t kLzx = 0x80, kLz4 = 0x40;
    if (!IsXnb(file)) Fail<LoadError>("it is not an XNB file");
    ByteReader header(file);
    header.Skip(3);
    const auto platform = header.Read<char>();
    const auto version = header.Read<std::uint8_t>(), flags = header.Read<std::uint8_t>();
    if (version != 5) Fail<LoadError>("it is XNB version {}; only 5, from XNA 4.0, is supported", version);
    if (platform == 'x') Fail<LoadError>("it was built for the Xbox 360, whose byte order is not supported");

    ByteReader reader(ByteReader(file).Take(header.Read<std::uint32_t>()));
    reader.Skip(10);
    if (!(flags & (kLzx | kLz4))) return {reader.Rest().begin(), reader.Rest().end()};
    const auto size = reader.Read<std::uint32_t>();
    if (size > kMaxFileBytes) Fail<LoadError>("it unpacks to {} bytes, and the limit is {}", size, kMaxFileBytes);
    return (flags & kLzx ? DecompressLzx : DecompressLz4)(reader.Rest(), size);
}

}  // namespace tessera::content::xnb
