// tessera_oracle DIR OUT [--renderer NAME]: draws each scene or case of DIR into OUT/NAME.png.
#include "base/files.hpp"
#include "oracle/oracle.hpp"

namespace {

using namespace tessera;
namespace fs = std::filesystem;

int Run(const fs::path& folder, const fs::path& output, const DeviceOptions& options) {
    fs::create_directories(output);
    int drawn = 0, failed = 0;
    const auto save = [&](const fs::path& name, const auto& draw) {
        try {
            draw().Save(output / name.filename() += ".png");
            ++drawn;
        } catch (const std::exception& error) {
            fmt::print(stderr, "{:?}: {}\n", PathToText(name), error.what());
            ++failed;
        }
    };
    for (const fs::path& scene : oracle::FindScenes(folder))
        save(scene.stem(), [&] { return oracle::DrawScene(scene, options); });
    if (fs::exists(folder / "cases.json")) {
        const oracle::CaseFolder cases(folder, options);
        for (const content::Json& item : cases["cases"].Items())
            save(PathFromText(item["name"].String()), [&] { return cases.Draw(item); });
        std::string sizes;
        for (const Vector2 size : cases.Measure()) sizes += fmt::format("{} {}\n", size.x, size.y);
        WriteFile(output / "measure.txt", sizes);
    }
    fmt::print("{} drawn, {} failed\n", drawn, failed);
    return failed > 0 || drawn == 0;
}

}  // namespace

int main(int argc, char** argv) try {
    std::vector<std::string> folders, renderers;
    for (int i = 1; i < argc; ++i) {
        const bool isRenderer = std::string_view(argv[i]) == "--renderer" && i + 1 < argc;
        (isRenderer ? renderers : folders).emplace_back(argv[i += isRenderer]);
    }
    if (folders.size() == 2)
        return Run(folders[0], folders[1], {.renderers = renderers, .useEnvironment = renderers.empty()});
    fmt::print(stderr, "usage: tessera_oracle DIR OUT [--renderer NAME]\n");
    return 2;
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
