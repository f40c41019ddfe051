#include "base/files.hpp"

#include <cerrno>
#include <fstream>
#include <random>

#include "base/fail.hpp"
#include "base/large_vector.hpp"

namespace tessera {
namespace {

namespace fs = std::filesystem;

std::error_code LastError() { return {errno ? errno : EIO, std::generic_category()}; }

std::error_code WriteInPlace(const fs::path& path, std::span<const std::byte> bytes) {
    errno = 0;
    std::ofstream file(path, std::ios::binary);
    file.write(reinterpret_cast<const char*>(bytes.data()), std::streamsize(bytes.size()));
    file.close();
    return file ? std::error_code() : LastError();
}

/// Where the links lead, even if nothing is there yet.
fs::path FollowLinks(fs::path path) {
    constexpr int kMaxLinks = 40;
    for (int count = 0; count < kMaxLinks; ++count) {
        std::error_code noLink;
        const fs::path next = fs::read_symlink(path, noLink);
        if (noLink) break;
        path = path.parent_path() / next;
    }
    return path;
}

std::error_code WriteAndRename(const fs::path& path, const fs::file_status& old, std::span<const std::byte> bytes) {
    // Renaming asks only the folder's permission.
    constexpr fs::perms kWrite = fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    if (fs::exists(old) && (old.permissions() & kWrite) == fs::perms::none)
        return std::make_error_code(std::errc::permission_denied);
    const fs::path target = FollowLinks(path);

    std::random_device random;
    struct Temporary {
        fs::path path;
        ~Temporary() {
            std::error_code gone;
            fs::remove(path, gone);
        }
    } const temporary{target.parent_path() / fmt::format(".tessera-{:08x}{:08x}", random(), random())};

    std::error_code error = WriteInPlace(temporary.path, bytes), ignored;
    if (error) return error;
    if (fs::exists(old)) fs::permissions(temporary.path, old.permissions(), ignored);
    fs::rename(temporary.path, target, error);
    return error;
}

}  // namespace

std::vector<std::byte> ReadFile(const fs::path& path, std::size_t maxBytes) {
    const auto fail = [&](std::string_view reason) {
        Fail<LoadError>("cannot read {:?}: {}", PathToText(path), reason);
    };
    std::error_code error;
    // Refuses devices and pipes too, which may never end.
    const std::uintmax_t size = fs::file_size(path, error);
    if (error) fail(error == std::errc::not_supported ? "it is not an ordinary file" : error.message());
    if (size > maxBytes) fail(fmt::format("it has {} bytes, and the limit is {}", size, maxBytes));

    std::vector<std::byte> bytes = LargeVector<std::byte>(size);
    errno = 0;
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(bytes.data()), std::streamsize(size))) fail(LastError().message());
    return bytes;
}

std::string_view AsText(std::span<const std::byte> bytes) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

void WriteFile(const fs::path& path, std::span<const std::byte> bytes) {
    std::error_code error;
    const fs::file_status old = fs::status(path, error);
    // A pipe or a terminal cannot be replaced.
    error = fs::is_other(old) ? WriteInPlace(path, bytes) : WriteAndRename(path, old, bytes);
    if (error) Fail<Error>("cannot write {:?}: {}", PathToText(path), error.message());
}

std::string PathToText(const fs::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

fs::path PathFromText(std::string_view text) { return std::u8string(text.begin(), text.end()); }

}  // namespace tessera
