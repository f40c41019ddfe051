// tessera doctor: proves every renderer's answers on this machine.
#include "doctor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "base/files.hpp"
#include "numbers.hpp"

namespace tessera::cli {
namespace {

struct Options {
    std::vector<std::string> renderers;
    bool json = false;
    std::string html, examine;
    int timeoutSeconds = 30;
};

int Doctor(const Options& options) {
    const std::vector<std::string> built = RendererNames();
    const std::vector<std::string>& renderers = options.renderers.empty() ? built : options.renderers;
    for (const std::string& renderer : renderers)
        if (std::ranges::count(built, renderer) == 0)
            throw ArgumentError(
                fmt::format("unknown renderer {:?}; this build has {}", renderer, fmt::join(built, ", ")));

    std::vector<std::future<Examination>> running(renderers.size());
    std::ranges::transform(renderers, running.begin(), [&](const auto& name) {
        return std::async(
            [&name, &options] { return ExamineApart(name, std::chrono::seconds(options.timeoutSeconds)); });
    });
    std::vector<Examination> examinations(running.size());
    std::ranges::transform(running, examinations.begin(), [](auto& future) { return future.get(); });

    fmt::print("{}\n", options.json ? AsJson(examinations) : AsTable(examinations));
    FlushOutput();
    if (!options.html.empty()) WriteFile(PathFromText(options.html), AsHtml(examinations));
    return std::ranges::any_of(examinations, &Examination::FalseAnswers) ? 1 : 0;
}

void SetUp(CLI::App& app) {
    static Options options;
    AddRendererOption(app, options.renderers);
    app.get_option("--renderer")->description("Renderers to examine [all]");
    app.add_flag("--json", options.json, "Print every finding and the detailed profile as JSON");
    app.add_option("--html", options.html, "Write one HTML page with each probe's pictures")->type_name("FILE");
    app.add_option("--timeout", options.timeoutSeconds, "Call a probe hung if it takes longer [30]")
        ->type_name("SECONDS")
        ->transform(Between(1, 86400));
    app.add_option("--examine", options.examine)->group("");
    app.footer("Exits with 1 if any answer was false. A renderer that does not start has given no answers.");
    app.callback([] {
        if (!options.examine.empty()) return ExamineHere(options.examine, std::chrono::seconds(options.timeoutSeconds));
        throw CLI::RuntimeError(Doctor(options));
    });
}

const Command kDoctor{"doctor", "Prove each renderer's capabilities on this machine", SetUp};

}  // namespace
}  // namespace tessera::cli
