#include "content/loading.hpp"

#include <algorithm>
#include <memory>

#ifndef _WIN32
#include <dirent.h>
#endif

namespace tessera::content {
namespace {

namespace fs = std::filesystem;

/// None on Windows, which matches case itself. libstdc++'s directory_iterator ends the process if memory runs out.
std::vector<std::string> NamesIn([[maybe_unused]] const fs::path& folder) {
    std::vector<std::string> names;
#ifndef _WIN32
    const auto close = [](DIR* open) { closedir(open); };
    const std::unique_ptr<DIR, decltype(close)> stream(opendir(folder.c_str()));
    while (const dirent* entry = stream ? readdir(stream.get()) : nullptr) names.emplace_back(entry->d_name);
#endif
    return names;
}

bool IsInside(const fs::path& path, const fs::path& root) {
    std::error_code pathError, rootError;
    const fs::path realPath = fs::weakly_canonical(fs::absolute(path), pathError);
    const fs::path relative = realPath.lexically_relative(fs::weakly_canonical(fs::absolute(root), rootError));
    return !pathError && !rootError && !relative.empty() && *relative.begin() != "..";
}

}  // namespace

std::vector<std::byte> ReadAsset(const fs::path& path) {
    std::vector<std::byte> bytes = ReadFile(path);
    if (bytes.empty()) Fail<LoadError>("cannot load {:?}: it is empty", PathToText(path));
    if (AsChars(bytes).starts_with("version https://git-lfs"))
        Fail<LoadError>("cannot load {:?}: it is a Git LFS pointer; run `git lfs pull`", PathToText(path));
    return bytes;
}

Folder::Folder(const fs::path& file, const ReferenceOptions& options)
    : base_(file.empty()             ? options.folder
            : file.has_parent_path() ? file.parent_path()
                                     : "."),
      root_(options.folder.empty() ? base_ : options.folder),
      allowOutside_(options.allowOutside) {}

fs::path Folder::MatchCase(const fs::path& folder, const fs::path& name) const {
    std::error_code error;
    if (fs::exists(folder / name, error)) return folder / name;
    if (!listings_.contains(folder)) {
        Listing listing;
        for (const std::string& own : NamesIn(folder)) {
            std::string& first = listing[Lowercase(own)];
            if (first.empty() || own < first) first = own;
        }
        listings_.emplace(folder, std::move(listing));
    }
    const Listing& listing = listings_.at(folder);
    const auto match = listing.find(Lowercase(PathToText(name)));
    return folder / (match == listing.end() ? name : PathFromText(match->second));
}

fs::path Folder::Resolve(std::string_view reference) const {
    constexpr std::size_t kMaxLength = 4096;
    if (reference.size() > kMaxLength || reference.find('\0') != std::string_view::npos) {
        Fail<LoadError>("{:?} is not a file name", reference.substr(0, 80));
    }
    if (root_.empty()) Fail<LoadError>("it refers to the file {:?}, but no folder was given", reference);

    std::string text(reference);
    std::ranges::replace(text, '\\', '/');
    // Windows would contact the host even to say where such a path leads.
    if (!allowOutside_ && text.starts_with("//")) Fail<LoadError>("{:?} is a network path", reference);
    fs::path path = base_;
    for (const fs::path& name : PathFromText(text).lexically_normal()) path = MatchCase(path, name);
    if (!allowOutside_ && !IsInside(path, root_)) {
        Fail<LoadError>("{:?} lies outside the folder {:?}; allow outside references if the file is trusted", reference,
                        PathToText(root_));
    }
    return path;
}

std::string Lowercase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
    }
    return lower;
}

}  // namespace tessera::content
