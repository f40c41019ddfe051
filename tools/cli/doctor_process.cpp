// Each renderer is examined in a process of its own, which reports in lines of JSON.
#include <fmt/format.h>

#include <atomic>
#include <bit>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>
#include <optional>
#include <sstream>
#include <thread>

#include "doctor.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/wait.h>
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

constexpr int kHungStatus = 124;
/// Sets the reports apart from whatever a driver prints.
constexpr std::string_view kMark = "tessera-doctor:";

std::atomic<unsigned> linesSent = 0;

void Send(const char* kind, const nlohmann::json& body) {
    const nlohmann::json line{{"kind", kind}, {"body", body}};
    fmt::print("\n{}{}\n", kMark, line.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    std::fflush(stdout);
    ++linesSent;
}

/// It takes no lock and allocates nothing, since the thread that hangs may hold any lock.
void EndIfSilent(std::chrono::seconds timeout) {
    for (unsigned before = ~0U; std::exchange(before, linesSent) != linesSent;) std::this_thread::sleep_for(timeout);
    std::_Exit(kHungStatus);
}

/// From what pclose returned. Empty if it ended well.
std::string FaultOf(int status) {
    if (status == 0 || status == -1) return {};
#ifndef _WIN32
    if (WIFSIGNALED(status)) return fmt::format("crashed ({})", strsignal(WTERMSIG(status)));
    status = WEXITSTATUS(status);
#endif
    return status == kHungStatus ? "hung" : fmt::format("crashed (exit status {})", status);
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

struct Outcome {
    std::string output, fault;
};

/// `renderer` is one of RendererNames, so the shell has nothing to expand.
Outcome RunExaminer(const std::string& renderer, std::chrono::seconds timeout) {
    const std::string command =
        fmt::format("{} doctor --examine {} --timeout {} 2>&1", OwnCommand(), renderer, timeout.count());
    // NOLINTNEXTLINE(bugprone-command-processor): no text from a user is in the command
    std::FILE* pipe = popen(command.c_str(), "r");
    if (!pipe) throw Error("cannot start a process to run the probes in");
    std::string output;
    std::array<char, 4096> piece{};
    while (const std::size_t count = std::fread(piece.data(), 1, piece.size(), pipe))
        output.append(piece.data(), count);
    return {output, FaultOf(pclose(pipe))};
}

}  // namespace

int Examination::FalseAnswers() const {
    return int(
        std::ranges::count_if(findings, [](const probes::Finding& finding) { return !finding.problem.empty(); }));
}

void ExamineHere(const std::string& renderer, std::chrono::seconds timeout) {
    std::thread(EndIfSilent, timeout).detach();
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

Examination ExamineApart(const std::string& renderer, std::chrono::seconds timeout) {
    Examination examination{.renderer = renderer};
    std::optional<probes::Finding> running;
    const auto [output, fault] = RunExaminer(renderer, timeout);
    const std::string ending = fault.empty() ? "ended" : fault;
    std::string lastWords;
    std::istringstream lines(output);
    for (std::string line; std::getline(lines, line);) {
        const auto report =
            nlohmann::json::parse(line.starts_with(kMark) ? line.substr(kMark.size()) : "", nullptr, false);
        if (report.is_discarded()) {
            if (!line.empty()) lastWords = fmt::format(", after printing {:?}", line);
            continue;
        }
        const auto &kind = report.at("kind"), &body = report.at("body");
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
    } else if (examination.available && !fault.empty()) {
        examination.findings.push_back({.group = "process",
                                        .name = "exit",
                                        .problem = fmt::format("the process {} while exiting{}", fault, lastWords)});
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
    // In ASCII, so that no control character reaches a terminal.
    return nlohmann::ordered_json{{"renderers", renderers}}.dump(2, ' ', true,
                                                                 nlohmann::json::error_handler_t::replace);
}

}  // namespace cli
}  // namespace tessera
