// tessera compare: pictures, or folders of them, against what was expected.
#include <set>

#include "base/fail.hpp"
#include "base/files.hpp"
#include "html.hpp"
#include "numbers.hpp"
#include "tessera/testing.hpp"

namespace tessera::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kDifferent = 1, kTrouble = 2;

struct Options {
    std::string expected, actual, report;
    ImageTolerance tolerance;
};

/// Adds their paths from `folder`, leaving out what a failed golden test wrote.
void FindPictures(const fs::path& folder, std::set<fs::path>& names) {
    const std::set<std::string> extensions{".png", ".jpg", ".jpeg", ".bmp", ".tga", ".dds"};
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
        const fs::path& path = entry.path();
        const bool leftOver = path.stem().extension() == ".actual" || path.stem().extension() == ".diff";
        if (!leftOver && !entry.is_directory() &&
            extensions.contains(CLI::detail::to_lower(PathToText(path.extension())))) {
            names.insert(path.lexically_relative(folder));
        }
    }
}

class Comparer {
public:
    explicit Comparer(const Options& options) : options_(options) {}

    void Compare(const fs::path& name, const fs::path& expectedPath, const fs::path& actualPath) {
        ++count_;
        try {
            const Image expected = Image::FromFile(expectedPath), actual = Image::FromFile(actualPath);
            const ImageComparison result = CompareImages(expected, actual, options_.tolerance);
            if (result) return;
            AddFailure(name, result.message);
            if (options_.report.empty()) return;
            sections_ += Figure("expected", expected) + Figure("actual", actual) +
                         Figure("difference", DifferenceImage(expected, actual, options_.tolerance));
        } catch (const LoadError& error) {
            AddFailure(name, error.what());
        }
    }

    int Finish() const {
        const std::string summary = fmt::format("{} of {} match", count_ - failures_, count_);
        fmt::print("{}\n", summary);
        if (!options_.report.empty()) {
            WriteFile(PathFromText(options_.report),
                      fmt::format(
                          "<!doctype html><meta charset='utf-8'><title>{0}</title>\n"
                          "<style>body{{font-family:sans-serif}}figure{{display:inline-block;margin:4px;max-width:32%}}"
                          "img{{max-width:100%;min-width:128px;image-rendering:pixelated;background:#ccc}}</style>\n"
                          "<h1>{0}</h1>{1}\n",
                          summary, sections_));
        }
        return failures_ > 0 ? kDifferent : 0;
    }

private:
    void AddFailure(const fs::path& name, std::string_view message) {
        ++failures_;
        fmt::print("{:?}: {}\n", PathToText(name), message);
        sections_ += fmt::format("\n<h2>{}</h2><p>{}</p>", EscapeHtml(PathToText(name)), EscapeHtml(message));
    }

    const Options& options_;
    int count_ = 0, failures_ = 0;
    std::string sections_;
};

int Compare(const Options& options) {
    const fs::path expected = PathFromText(options.expected), actual = PathFromText(options.actual);
    if (fs::is_directory(expected) != fs::is_directory(actual)) throw ArgumentError("give two files or two folders");
    Comparer comparer(options);
    if (fs::is_directory(expected)) {
        std::set<fs::path> names;
        for (const fs::path& folder : {expected, actual}) FindPictures(folder, names);
        if (names.empty()) throw ArgumentError("neither folder holds a picture");
        for (const fs::path& name : names) comparer.Compare(name, expected / name, actual / name);
    } else {
        comparer.Compare(actual, expected, actual);
    }
    return comparer.Finish();
}

void SetUp(CLI::App& app) {
    static Options options;
    app.add_option("EXPECTED", options.expected, "A picture, or a folder of them")
        ->required()
        ->type_name("")
        ->check(CLI::ExistingPath);
    app.add_option("ACTUAL", options.actual, "Another of the same kind")
        ->required()
        ->type_name("")
        ->check(CLI::ExistingPath);
    app.add_option("--tolerance", options.tolerance.channel, "How far a byte may be off, from 0 to 255 [0]")
        ->transform(Between(0, 255));
    app.add_option("--max-pixels", options.tolerance.pixels, "How many pixels may be off by more [0]")
        ->transform(Between(std::size_t{0}, Image::kMaxPixels));
    app.add_option("--report", options.report, "Write one HTML page that shows the differences")->type_name("FILE");
    app.footer("Exits with 0 if all match; 1 if a picture differs, is missing or is damaged; 2 on other trouble.\n");
    app.callback([] {
        int code = kTrouble;
        try {
            const int verdict = Compare(options);
            FlushOutput();
            code = verdict;
        } catch (const std::exception& error) {
            PrintError(error.what());
        }
        throw CLI::RuntimeError(code);
    });
}

const Command kCompare{"compare", "Compare pictures or folders of them, with an HTML report", SetUp};

}  // namespace
}  // namespace tessera::cli
