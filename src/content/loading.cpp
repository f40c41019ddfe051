#include "content/loading.hpp"

#include <algorithm>
#include <optional>

namespace tessera::content {
namespace {

namespace fs = std::filesystem;

/// The entry of `folder` that is `name` but for its case; the first by name if there are several.
fs::path MatchCase(const fs::path& folder, const fs::path& name) {
    std::error_code error;
    if (fs::exists(folder / name, error)) return folder / name;
    const std::string wanted = Lowercase(PathToText(name));
    std::optional<fs::path> match;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        if (Lowercase(PathToText(entry.path().filename())) != wanted) continue;
        if (!match || entry.path() < *match) match = entry.path();
    }
    return match.value_or(folder / name);
}

bool IsInside(const fs::path& path, const fs::path& root) {
    std::error_code pathError, rootError;
    const fs::path realPath = fs::weakly_canonical(fs::absolute(path), pathError);
    const fs::path relative = realPath.lexically_relative(fs::weakly_canonical(fs::absolute(root), rootError));
    return !pathError && !rootError && !relative.empty() && *relative.begin() != "..";
}

}  // namespace

Folder::Folder(const fs::path& file, const ReferenceOptions& options)
    : base_(file.empty()             ? options.folder
            : file.has_parent_path() ? file.parent_path()
                                     : "."),
      root_(options.folder.empty() ? base_ : options.folder),
      allowOutside_(options.allowOutside) {}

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
