// What every loader shares: errors that name their file, and references that stay inside a folder.
#pragma once

#include <filesystem>
#include <string_view>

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

/// Hands the file's bytes to `decode`.
template <class Decode>
auto LoadFile(const std::filesystem::path& path, Decode&& decode) {
    const std::vector<std::byte> bytes = ReadFile(path);
    if (bytes.empty()) Fail<LoadError>("cannot load {:?}: it is empty", PathToText(path));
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
    /// References start from `base_`, and stay in `root_`.
    std::filesystem::path base_, root_;
    bool allowOutside_;
};

std::string Lowercase(std::string_view text);

}  // namespace tessera::content
