// Times each workload on the software renderer and on llvmpipe, in turn.
//
// usage: wide [--alone] [--png FOLDER] [--threads N] [--ms N] [WORD...]
//   WORD     runs only the workloads whose names hold it
//   --alone  leaves llvmpipe out, for profiling
//   --ms     the time for each of a renderer's rounds (default 150)
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <limits>
#include <vector>

#include "row.hpp"
#include "wide.hpp"

namespace wide {
namespace {

using namespace tessera;
using Milliseconds = std::chrono::duration<double, std::milli>;

constexpr int kRounds = 2, kFewestFrames = 3;
constexpr double kLargestMeanError = 1.5;

std::vector<Workload>& Workloads() {
    static std::vector<Workload> workloads;
    return workloads;
}

struct Arguments {
    std::vector<std::string> words;
    std::filesystem::path pictures;
    bool alone = false;
    int threads = 0;
    Milliseconds round{150};
};

Arguments Parse(const std::vector<std::string>& words) {
    Arguments arguments;
    for (std::size_t i = 0; i < words.size(); ++i) {
        if (words[i] == "--alone") arguments.alone = true;
        else if (words[i] == "--png") arguments.pictures = words.at(++i);
        else if (words[i] == "--threads") arguments.threads = std::stoi(words.at(++i));
        else if (words[i] == "--ms") arguments.round = Milliseconds(std::stod(words.at(++i)));
        else arguments.words.push_back(words[i]);
    }
    return arguments;
}

/// One renderer on one workload.
class Contestant {
public:
    Contestant(const Workload& workload, const std::string& renderer, int threads)
        : device_({.width = workload.width,
                   .height = workload.height,
                   .renderers = {renderer},
                   .depth = workload.depth,
                   .samples = workload.samples,
                   .threads = threads}),
          draw_(workload.prepare(device_)) {
        draw_(0);
        picture_.emplace(device_.ReadBackBuffer());
    }

    /// Noise only slows, so the round with the best median counts.
    void RunRound(Milliseconds length) {
        std::vector<double> times;
        double total = 0;
        while (total < length.count() || times.size() < kFewestFrames) {
            times.push_back(bench::Milliseconds([&] {
                draw_(int(times.size()) + 1);
                device_.Finish();
            }));
            total += times.back();
        }
        std::ranges::sort(times);
        best_ = std::min(best_, times[times.size() / 2]);
    }

    double Best() const { return best_; }
    const Image& Picture() const { return *picture_; }

private:
    GraphicsDevice device_;
    DrawFrame draw_;
    std::optional<Image> picture_;
    double best_ = std::numeric_limits<double>::infinity();
};

double MeanError(const Image& a, const Image& b) {
    const std::span first = std::as_bytes(a.Pixels()), second = std::as_bytes(b.Pixels());
    double sum = 0;
    for (std::size_t i = 0; i < first.size(); ++i) sum += std::abs(int(first[i]) - int(second[i]));
    return sum / double(first.size());
}

/// Returns whether it is on target.
bool Measure(const Workload& workload, const Arguments& arguments) {
    Contestant ours(workload, "software", arguments.threads);
    std::optional<Contestant> peer;
    if (!arguments.alone) peer.emplace(workload, "opengl", 0);
    for (int round = 0; round < kRounds; ++round) {
        ours.RunRound(arguments.round);
        if (peer) peer->RunRound(arguments.round);
    }
    if (!arguments.pictures.empty()) {
        ours.Picture().Save(arguments.pictures / (workload.name + ".png"));
        if (peer) peer->Picture().Save(arguments.pictures / (workload.name + ".llvmpipe.png"));
    }
    if (!peer) {
        fmt::print("| {:26} | {:8.3f} |\n", workload.name, ours.Best());
        return true;
    }
    const double error = MeanError(ours.Picture(), peer->Picture());
    const bool alike = error <= kLargestMeanError;
    const std::string name = alike ? workload.name : fmt::format("{} (wrong picture, by {:.1f})", workload.name, error);
    return bench::PrintRow(name, ours.Best(), peer->Best(), workload.target) && alike;
}

}  // namespace

Registration::Registration(std::initializer_list<Workload> workloads) {
    Workloads().insert(Workloads().end(), workloads);
}

}  // namespace wide

int main(int argc, char** argv) try {
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    const wide::Arguments arguments = wide::Parse({argv + 1, argv + argc});
    bool onTarget = true;
    for (const wide::Workload& workload : wide::Workloads()) {
        const auto named = [&](const std::string& word) { return workload.name.find(word) != std::string::npos; };
        if (!arguments.words.empty() && std::ranges::none_of(arguments.words, named)) continue;
        onTarget &= wide::Measure(workload, arguments);
    }
    return onTarget ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "wide: {}\n", error.what());
    return 2;
}
