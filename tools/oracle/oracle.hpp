// Draws the scenes and cases of which XNA's and MonoGame's own pictures are known. Each data folder's FORMAT.md
// describes its files. Pictures hold the target's bytes, marked straight so that saving does not change them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "content/json.hpp"
#include "tessera/graphics_device.hpp"
#include "tessera/sprite_font.hpp"

namespace tessera::oracle {

/// `options` with XNA's pixel centres. A renderer that lacks the profile or the depth format starts without, and then
/// refuses what needs them. It also asks Mesa's CPU drivers, through the environment, to filter as GPUs do.
DeviceOptions AsXna(DeviceOptions options, DepthFormat depth, GraphicsProfile profile = GraphicsProfile::HiDef);

/// Sorted.
std::vector<std::filesystem::path> FindScenes(const std::filesystem::path& folder);
Image DrawScene(const std::filesystem::path& file, const DeviceOptions& options);

/// A folder with a cases.json.
class CaseFolder {
public:
    CaseFolder(std::filesystem::path folder, DeviceOptions options);

    content::Json operator[](std::string_view key) const { return root_[key]; }
    std::filesystem::path Path(const content::Json& name) const;

    Image Draw(const content::Json& testCase) const;
    /// One size for each item of `measure`.
    std::vector<Vector2> Measure() const;

private:
    std::filesystem::path folder_;
    DeviceOptions options_;
    content::Json root_;
};

}  // namespace tessera::oracle
