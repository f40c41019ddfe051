// tessera replay: a capture to picture files.
#include "tessera/replay.hpp"

#include <fmt/ranges.h>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "command.hpp"

namespace tessera::cli {
namespace {

struct Options {
    std::string file, output;
    std::vector<std::string> renderers;
    ReplayOptions replay;
};

void Run(Options options) {
    // As a flag, so that it beats TESSERA_RENDERER.
    if (!options.renderers.empty())
        options.replay.device.arguments = {fmt::format("--renderer={}", fmt::join(options.renderers, ","))};
    const std::filesystem::path folder = PathFromText(options.output);
    const auto save = [&](const ReplayedPicture& picture) {
        std::error_code error;
        std::filesystem::create_directories(folder, error);
        if (error) Fail<Error>("cannot make the folder {:?}: {}", options.output, error.message());
        picture.image.Save(folder / fmt::format("{}-{:04}.png", picture.presented ? "frame" : "read", picture.number));
    };
    const ReplayResult result = Replay(PathFromText(options.file), save, options.replay);
    if (result.frames + result.readBacks == 0)
        Fail<LoadError>("{:?} ends before its first Present or read-back, so it has no picture", options.file);
    fmt::print("Frames: {}. Read-backs: {}. Captured on {:?} ({:?}), and replayed on {}.\n", result.frames,
               result.readBacks, result.capturedRenderer, result.capturedDriver, result.renderer);
    if (result.cutShort) fmt::print("The capture was cut short, and was replayed to its last whole frame.\n");
}

void SetUp(CLI::App& app) {
    const auto options = std::make_shared<Options>();
    app.add_option("file", options->file, "A capture, as TESSERA_CAPTURE=FILE writes")->required();
    app.add_option("-o,--output", options->output, "The folder for frame-0001.png, read-0001.png and so on")
        ->required();
    AddRendererOption(app, options->renderers);
    app.add_option("--max-memory", options->replay.maxResourceBytes,
                   "The most that its textures and buffers may take (default: 4GiB)")
        ->transform(CLI::AsSizeValue(false));
    app.callback([options] { Run(*options); });
}

const Command kReplay{"replay", "Draw a capture's frames to picture files, on any renderer", SetUp};

}  // namespace
}  // namespace tessera::cli
