// What every loader shares: errors that name their file, and references that stay inside a folder.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_reader.hpp"
#include "base/fail.hpp"
#include "base/files.hpp"
#include "tessera/references.hpp"

namespace tessera::content {

/// Runs `load`, putting `context` before the message of any error that the data caused.
template <class Load>
auto WithContext(std::string_view context, Load&& load) {
    try {
        return load();
    } catch (const LoadError& error) {
        Fail<LoadError>("{}: {}", context, error.what());
    } catch (const NotSupportedError& error) {
        Fail<NotSupportedError>("{}: {}", context, error.what());
    } catch (const ArgumentError& error) {
        Fail<LoadError>("{}: {}", context, error.what());
    }
}

/// As ReadFile, but it also names what is often found in an asset's place: an empty file, or Git LFS's stand-in.
std::vector<std::byte> ReadAsset(const std::filesystem::path& path);

/// Hands the file's bytes to `decode`.
template <class Decode>
auto LoadFile(const std::filesystem::path& path, Decode&& decode) {
    const std::vector<std::byte> bytes = ReadAsset(path);
    return WithContext(fmt::format("cannot load {:?}", PathToText(path)), [&] { return decode(Bytes(bytes)); });
}

/// The files that one file may refer to.
class Folder {
public:
    /// For references from `file`, which is empty if it came from memory.
    Folder(const std::filesystem::path& file, const ReferenceOptions& options);

    /// Takes the backslashes and letter case of Windows. Throws LoadError if `reference`, or a link on its way, leads
    /// outside. The result need not exist.
    std::filesystem::path Resolve(std::string_view reference) const;

private:
    /// From a name in lower case to an entry's own; the first by name if there are several.
    using Listing = std::map<std::string, std::string>;

    std::filesystem::path MatchCase(const std::filesystem::path& folder, const std::filesystem::path& name) const;

    /// References start from `base_`, and stay in `root_`.
    std::filesystem::path base_, root_;
    bool allowOutside_;
    /// Each folder is listed once, so a file that comes later is found only by its exact name.
    mutable std::map<std::filesystem::path, Listing> listings_;
};

std::string Lowercase(std::string_view text);

}  // namespace tessera::content
