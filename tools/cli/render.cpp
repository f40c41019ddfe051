// tessera render: models to picture files.
#include <unistd.h>

#include <future>
#include <map>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "numbers.hpp"
#include "stage.hpp"

namespace tessera::cli {
namespace {

namespace fs = std::filesystem;

struct Options {
    StageOptions stage{.device = {.width = 512, .height = 512}};
    std::vector<std::string> models;
    std::string output;
    double time = 0, framesPerSecond = 30;
    int turntable = 0;
    /// The first frame, and the one after the last.
    std::optional<std::pair<int, int>> frames;
    ImageSaveOptions save;
};

/// A bar on standard error, if that is a terminal.
class Progress {
public:
    explicit Progress(std::size_t total) : total_(total), shown_(total > 1 && isatty(STDERR_FILENO)) {}
    Progress(const Progress&) = delete;
    ~Progress() { Erase(); }

    void Show(std::size_t done) const {
        constexpr std::size_t kWidth = 40;
        if (shown_)
            fmt::print(stderr, "\r[{:<{}}] {}/{}", std::string(done * kWidth / total_, '#'), kWidth, done, total_);
    }
    void Erase() const {
        if (shown_) std::fputs("\r\x1B[K", stderr);
    }

private:
    std::size_t total_;
    bool shown_;
};

/// The output's name, with `{name}` and `{frame}` wherever they are needed to keep the files apart.
std::string OutputPattern(const Options& options) {
    fs::path pattern = PathFromText(options.output);
    if (!pattern.has_extension() || fs::is_directory(pattern)) pattern /= "{name}.png";
    const std::string extension = CLI::detail::to_lower(PathToText(pattern.extension()));
    const bool isPicture = extension == ".png" || extension == ".jpg" || extension == ".jpeg";
    if (!isPicture || options.output.empty() || options.output == "-") {
        throw CLI::ValidationError(
            "--output", fmt::format("{:?} must end in .png, .jpg or .jpeg, or in / for a folder", options.output));
    }
    const auto lacks = [&](std::string_view field) { return options.output.find(field) == std::string::npos; };
    if (options.frames && lacks("{frame}")) {
        pattern.replace_filename(
            PathFromText(PathToText(pattern.stem()) + "-{frame}" + PathToText(pattern.extension())));
    }
    return PathToText(pattern);
}

fs::path OutputPath(std::string_view pattern, const std::string& model, int frame) {
    const std::pair<std::string_view, std::string> fields[] = {{"{name}", PathToText(PathFromText(model).stem())},
                                                               {"{frame}", fmt::format("{:04}", frame)}};
    std::string path;
    while (!pattern.empty()) {
        const auto* field = std::ranges::find_if(fields, [&](const auto& f) { return pattern.starts_with(f.first); });
        const bool plain = field == std::end(fields);
        path += plain ? pattern.substr(0, 1) : field->second;
        pattern.remove_prefix(plain ? 1 : field->first.size());
    }
    return PathFromText(path);
}

void RefuseClashes(const Options& options, std::string_view pattern) {
    std::map<fs::path, std::string> writers;
    for (const std::string& model : options.models) {
        const auto [writer, isNew] = writers.emplace(OutputPath(pattern, model, 0), model);
        if (isNew) continue;
        Fail<ArgumentError>(
            "{:?} and {:?} would both be written to {:?}; give -o a folder or {{name}}, and the models different names",
            writer->second, model, PathToText(writer->first));
    }
}

/// A model's picture often has the model's own name, as the output does.
void RefuseOverwritingInput(const Model& model, const std::string& name, const fs::path& output) {
    for (const fs::path& input : model.ReferencedFiles()) {
        if (std::error_code absent; fs::equivalent(input, output, absent))
            Fail<ArgumentError>("{:?} reads {:?}, so it is not replaced; give -o another place", name,
                                PathToText(output));
    }
}

void Render(Options& options) {
    if (options.turntable > 0 && !options.frames) options.frames = {0, options.turntable};
    const auto [first, end] = options.frames.value_or(std::pair(0, 1));
    const std::string pattern = OutputPattern(options);
    RefuseClashes(options, pattern);

    GraphicsDevice device(options.stage.ForDevice());
    const std::size_t framesEach = end - first;
    const Progress progress(options.models.size() * framesEach);
    bool failed = false;
    for (std::size_t i = 0; i < options.models.size(); ++i) {
        try {
            Stage stage(device, PathFromText(options.models[i]), options.stage);
            stage.Pose(options.time);
            stage.Frame(options.frames.has_value());
            // Each picture is saved while the next is drawn.
            std::future<void> saving;
            // A frame depends on its number alone, so that a job can be split anywhere.
            for (int frame = first; frame < end; ++frame) {
                progress.Show(i * framesEach + (frame - first));
                stage.Pose(options.time + frame / options.framesPerSecond);
                stage.Draw(
                    options.stage.orbit,
                    options.turntable ? 360.0f * float(frame % options.turntable) / float(options.turntable) : 0);
                const fs::path path = OutputPath(pattern, options.models[i], frame);
                RefuseOverwritingInput(stage.GetModel(), options.models[i], path);
                std::error_code saveWillSay;
                if (pattern.find('{') != std::string::npos) fs::create_directories(path.parent_path(), saveWillSay);
                // Copied, not moved: if no thread starts, std::async needs it again to run it here.
                const auto save = [&options, path, picture = std::make_shared<Image>(device.ReadBackBuffer())] {
                    picture->Save(path, options.save);
                };
                if (saving.valid()) saving.get();
                if (frame + 1 == end) save();
                else saving = std::async(save);
            }
        } catch (const DeviceLostError&) {
            throw;
        } catch (const Error& error) {
            progress.Erase();
            PrintError(error.what());
            failed = true;
        }
    }
    if (failed) throw CLI::RuntimeError(1);
}

void SetUp(CLI::App& app) {
    static Options options;
    const auto setFrames = [](const std::string& text) {
        options.frames = ParsePair<int>("--frames", text, ":");
        if (options.frames->first < 0 || options.frames->first >= options.frames->second) {
            throw CLI::ValidationError("--frames", "A must be 0 or more, and below B: 0:10 is the ten frames 0 to 9");
        }
    };
    app.add_option("MODEL", options.models, ".gltf, .glb or .xnb files")->required()->type_name("");
    app.add_option("-o,--output", options.output, "A .png or .jpg, which may hold {name} and {frame}, or a folder")
        ->required()
        ->type_name("PATH");
    options.stage.AddTo(app);
    app.add_option("--time", options.time, "Into the animation, which loops [0]")
        ->type_name("SECONDS")
        ->transform(Between(0.0, 1e9));
    app.add_option("--turntable", options.turntable, "Turn the model once in N frames")
        ->type_name("N")
        ->transform(Between(1, 1 << 24));
    app.add_option_function<std::string>("--frames", setFrames, "Write frames A up to, but not including, B")
        ->type_name("A:B");
    app.add_option("--fps", options.framesPerSecond, "Frames for each second of the animation [30]")
        ->transform(Between(0.001, 1e6));
    app.add_option("--quality", options.save.jpegQuality, "Of a JPEG, from 1 to 100 [90]")->transform(Between(1, 100));
    app.add_option("--threads", options.stage.device.threads, "Of the software renderer [one for each core]")
        ->transform(Between(1, 256));
    app.footer(
        "Examples:\n"
        "  tessera render duck.glb -o duck.png --size 1280x720\n"
        "  tessera render models/*.glb -o thumbnails/ --background transparent\n"
        "  tessera render fox.glb -o 'run/{frame}.png' --animation Run --turntable 120 --frames 0:60\n");
    app.callback([] { Render(options); });
}

const Command kRender{"render", "Draw models into picture files, with no window or GPU", SetUp};

}  // namespace
}  // namespace tessera::cli
