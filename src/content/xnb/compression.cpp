#include <lz4.h>
#include <mspack.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "content/xnb/container.hpp"

namespace tessera::content::xnb {
namespace {

struct MemoryFile : mspack_file {
    std::vector<std::byte>* bytes = nullptr;
    std::size_t position = 0;
};

/// libmspack reports some failed allocations as damage, and hands its callbacks copies of the mspack_system, so that
/// cannot hold the flag.
thread_local bool outOfMemory = false;

auto* Noted(auto* block) {
    outOfMemory = outOfMemory || !block;
    return block;
}

void IgnoreMessage(mspack_file*, const char*, ...) {}

/// Serves libmspack from memory: a file's "name" is the address of its vector.
mspack_system MemorySystem() {
    return {
        .open = [](mspack_system*, const char* name, int) -> mspack_file* {
            auto* bytes = reinterpret_cast<std::vector<std::byte>*>(const_cast<char*>(name));
            return Noted(new (std::nothrow) MemoryFile{{}, bytes});
        },
        .close = [](mspack_file* file) { delete static_cast<MemoryFile*>(file); },
        .read =
            [](mspack_file* file, void* destination, int count) {
                auto& self = *static_cast<MemoryFile*>(file);
                const std::size_t size = std::min<std::size_t>(count, self.bytes->size() - self.position);
                std::memcpy(destination, self.bytes->data() + self.position, size);
                self.position += size;
                return int(size);
            },
        .write =
            [](mspack_file* file, void* source, int count) {
                std::vector<std::byte>& bytes = *static_cast<MemoryFile*>(file)->bytes;
                try {
                    bytes.insert(bytes.end(), static_cast<std::byte*>(source), static_cast<std::byte*>(source) + count);
                } catch (const std::bad_alloc&) {
                    return -1;
                }
                return count;
            },
        .seek =
            [](mspack_file* file, off_t offset, int mode) {
                auto& self = *static_cast<MemoryFile*>(file);
                const std::size_t origins[] = {0, self.position, self.bytes->size()};
                self.position = std::min(origins[mode] + offset, self.bytes->size());
                return 0;
            },
        .tell = [](mspack_file* file) { return off_t(static_cast<MemoryFile*>(file)->position); },
        .message = IgnoreMessage,
        .alloc = [](mspack_system*, std::size_t size) { return Noted(std::calloc(1, size)); },
        .free = std::free,
        .copy = [](void* source, void* destination, std::size_t size) { std::memcpy(destination, source, size); },
    };
}

/// libmspack exports LZX only as part of the cabinet format, whose blocks are XNB's frames under another header.
std::vector<std::byte> WrapInCabinet(Bytes packed, std::size_t size) {
    using U16 = std::uint16_t;
    using U32 = std::uint32_t;
    constexpr U32 kSignature = 0x4643534D, kFileEntryAt = 44, kBlocksAt = 62;
    constexpr U16 kVersion = 0x0103, kLzxWith64KWindow = 0x1003, kFullFrame = 0x8000;
    const auto append = [](std::vector<std::byte>& bytes, auto... values) {
        const auto one = [&](Bytes value) { bytes.insert(bytes.end(), value.begin(), value.end()); };
        (one(std::as_bytes(std::span(&values, 1))), ...);
    };

    std::vector<std::byte> blocks;
    std::size_t blockCount = 0, unpacked = 0;
    for (ByteReader reader(packed); unpacked < size; ++blockCount) {
        const auto bigEndian = [&] { return std::rotl(reader.Read<U16>(), 8); };
        U16 frameSize = kFullFrame;
        if (AsChars(reader.Rest()).starts_with('\xFF')) {
            reader.Skip(1);
            frameSize = bigEndian();
        }
        const Bytes block = reader.Take(bigEndian());
        append(blocks, U32{0}, U16(block.size()), frameSize);
        blocks.insert(blocks.end(), block.begin(), block.end());
        unpacked += frameSize;
    }

    std::vector<std::byte> cabinet;
    append(cabinet, kSignature, U32{0}, U32(kBlocksAt + blocks.size()), U32{0}, kFileEntryAt, U32{0}, kVersion);
    append(cabinet, /*folders*/ U16{1}, /*files*/ U16{1}, /*flags, set and number*/ U16{0}, U32{0});
    append(cabinet, kBlocksAt, U16(blockCount), kLzxWith64KWindow);
    append(cabinet, U32(size), /*offset, folder, date, time and attributes*/ U32{0}, U32{0}, U32{0}, /*name*/ U16{'x'});
    cabinet.insert(cabinet.end(), blocks.begin(), blocks.end());
    return cabinet;
}

}  // namespace

std::vector<std::byte> DecompressLzx(Bytes packed, std::size_t size) {
    std::vector<std::byte> wrapped = WrapInCabinet(packed, size), unpacked;
    mspack_system system = MemorySystem();
    outOfMemory = false;
    const std::unique_ptr<mscab_decompressor, decltype(&mspack_destroy_cab_decompressor)> owner(
        mspack_create_cab_decompressor(&system), mspack_destroy_cab_decompressor);
    mscab_decompressor* decompressor = owner.get();
    if (!decompressor) throw std::bad_alloc();

    mscabd_cabinet* cabinet = decompressor->open(decompressor, reinterpret_cast<const char*>(&wrapped));
    int error = decompressor->last_error(decompressor);
    if (cabinet) {
        error = decompressor->extract(decompressor, cabinet->files, reinterpret_cast<const char*>(&unpacked));
        decompressor->close(decompressor, cabinet);
    }
    if (outOfMemory || error == MSPACK_ERR_WRITE) throw std::bad_alloc();
    if (error || unpacked.size() != size) Fail<LoadError>("its LZX data is damaged");
    return unpacked;
}

std::vector<std::byte> DecompressLz4(Bytes packed, std::size_t size) {
    constexpr std::size_t kMaxRatio = 255;
    if (size > packed.size() * kMaxRatio) Fail<LoadError>("{} bytes of LZ4 cannot unpack to {}", packed.size(), size);
    std::vector<std::byte> unpacked(size);
    const int written = LZ4_decompress_safe(reinterpret_cast<const char*>(packed.data()),
                                            reinterpret_cast<char*>(unpacked.data()), int(packed.size()), int(size));
    if (written != int(size)) Fail<LoadError>("its LZ4 data is damaged");
    return unpacked;
}

}  // namespace tessera::content::xnb
