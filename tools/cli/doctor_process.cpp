// Each renderer is examined in a process of its own, which reports in lines of JSON.
#include <fmt/format.h>

#include <atomic>
#include <bit>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>
#include <thread>

#include "doctor.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace tessera {

void to_json(nlohmann::json& json, const Image& image) {
    std::vector<std::uint32_t> words(image.Pixels().size());
    std::ranges::transform(image.Pixels(), words.begin(), std::bit_cast<std::uint32_t, Color>);
    json = {image.Width(), image.Height(), words};
}

void from_json(const nlohmann::json& json, Image& image) {
    std::vector<Color> pixels;
    for (const std::uint32_t word : json.at(2)) pixels.push_back(std::bit_cast<Color>(word));
    image = Image(json.at(0), json.at(1), std::move(pixels));
}

namespace probes {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, group, name, supported, proof, problem, claim, expected, actual)
}

namespace cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Examination, renderer, available, reason, driver, driverKind, profile)

namespace {

using namespace std::chrono_literals;
constexpr auto kLongestSilence = 30s;
/// Sets the reports apart from whatever a driver prints.
constexpr std::string_view kMark = "tessera-doctor:";

std::atomic<unsigned> linesSent = 0;

void Send(const char* kind, const nlohmann::json& body) {
    const nlohmann::json line{{"kind", kind}, {"body", body}};
    fmt::print("\n{}{}\n", kMark, line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    std::fflush(stdout);
    ++linesSent;
}

void EndIfSilent() {
    for (unsigned before = ~0U; std::exchange(before, linesSent) != linesSent;)
        std::this_thread::sleep_for(kLongestSilence);
    Send("hung", {});
    std::_Exit(1);
}

std::string OwnCommand() {
#ifdef _WIN32
    std::array<char, 32768> path{};
    GetModuleFileNameA(nullptr, path.data(), DWORD(path.size()));
    return fmt::format("\"{}\"", path.data());
#else
    return fmt::format("exec /proc/{}/exe", getpid());
#endif
}

/// `renderer` is one of RendererNames, so the shell has nothing to expand.
std::string OutputOfExamining(const std::string& renderer) {
    // NOLINTNEXTLINE(bugprone-command-processor): no text from a user is in the command
    std::FILE* pipe = popen(fmt::format("{} doctor --examine {} 2>&1", OwnCommand(), renderer).c_str(), "r");
    if (!pipe) throw Error("cannot start a process to run the probes in");
    std::string output;
    std::array<char, 4096> piece{};
    while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), pipe))
        output.append(piece.data(), count);
    pclose(pipe);
    return output;
}

}  // namespace

int Examination::FalseAnswers() const {
    return int(
        std::ranges::count_if(findings, [](const probes::Finding& finding) { return !finding.problem.empty(); }));
}

void ExamineHere(const std::string& renderer) {
    std::thread(EndIfSilent).detach();
    std::optional<GraphicsDevice> device;
    try {
        device.emplace(DeviceOptions{.width = 8, .height = 4, .renderers = {renderer}, .useEnvironment = false});
    } catch (const StartupError& error) {
        return Send("started", Examination{.renderer = renderer, .reason = error.what()});
    }
    const DriverInfo& driver = device->GetDriver();
    Send("started",
         Examination{renderer, true, "", driver.version.empty() ? driver.name : driver.name + " " + driver.version,
                     std::string(Name(driver.kind)), device->GetCapabilities().ToJson()});
    probes::ExamineAll(*device, renderer,
                       {[](const probes::Finding& finding) { Send("starting", finding); },
                        [](const probes::Finding& finding) { Send("found", finding); }});
    device.reset();
    Send("finished", {});
}

Examination ExamineApart(const std::string& renderer) {
    Examination examination{.renderer = renderer};
    std::optional<probes::Finding> running;
    std::string ending = "crashed", lastWords;
    std::istringstream lines(OutputOfExamining(renderer));
    for (std::string line; std::getline(lines, line);) {
        const auto report =
            nlohmann::json::parse(line.starts_with(kMark) ? line.substr(kMark.size()) : "", nullptr, false);
        if (report.is_discarded()) {
            if (!line.empty()) lastWords = fmt::format(", after printing {:?}", line);
            continue;
        }
        const auto &kind = report.at("kind"), &body = report.at("body");
        if (kind == "hung") ending = "hung";
        if (kind == "started") examination = body;
        if (kind == "starting") running = body.get<probes::Finding>();
        if (kind == "found") examination.findings.push_back(body);
        if (kind == "found" || (kind == "started" && examination.available))
            running = {.group = "process", .name = "between probes"};
        if (kind == "finished") running.reset();
    }
    if (!examination.available && examination.reason.empty())
        examination.reason = fmt::format("it {} while starting{}", ending, lastWords);
    if (running) {
        running->proof = running->supported ? probes::Proof::Reported : probes::Proof::None;
        running->problem = fmt::format("the process {} here{}; any later probes were not run", ending, lastWords);
        examination.findings.push_back(*running);
    }
    return examination;
}

std::string AsJson(const std::vector<Examination>& examinations) {
    auto renderers = nlohmann::ordered_json::array();
    for (const Examination& examination : examinations) {
        nlohmann::ordered_json entry{
            {"name", examination.renderer}, {"available", examination.available}, {"driver", examination.driver}};
        entry[examination.available ? "driverKind" : "reason"] =
            examination.available ? examination.driverKind : examination.reason;
        entry["falseAnswers"] = examination.FalseAnswers();
        entry["capabilities"] = nlohmann::ordered_json::object();
        for (const probes::Finding& finding : examination.findings) {
            auto& answer = entry[finding.group][finding.name];
            answer = {{"supported", finding.supported}, {"proof", Name(finding.proof)}};
            if (!finding.problem.empty()) answer.update({{"problem", finding.problem}, {"claim", finding.claim}});
        }
        if (examination.available) entry["profile"] = nlohmann::ordered_json::parse(examination.profile);
        renderers.push_back(std::move(entry));
    }
    return nlohmann::ordered_json{{"renderers", renderers}}.dump(2, ' ', false,
                                                                 nlohmann::json::error_handler_t::replace);
}

}  // namespace cli
}  // namespace tessera
