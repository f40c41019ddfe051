#include "startup/driver_trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>
#include <sstream>

#include "platform/probe_process.hpp"
#include "shader/program.hpp"

namespace tessera::startup {
namespace {

using namespace frame;

constexpr int kSide = 4;
constexpr TextureId kTarget{0, 1}, kWhite{1, 1};
constexpr ProgramId kProgram{0, 1};
constexpr Color kBackground{255, 0, 0}, kForeground{0, 255, 0};
constexpr std::string_view kVerdictEnd = "\n.\n";

/// A green sprite on the top left quarter of a red target.
Frame TestCard(const shader::Reflection& reflection) {
    Frame frame{.serial = 1};
    frame.data.resize(reflection.uniformBytes);
    frame.data.insert(frame.data.end(), sizeof(Color), std::byte{255});
    frame.samplers = {SamplerState::PointClamp};
    frame.textures.resize(reflection.samplers.size());
    frame.textures[0].texture = kWhite;
    frame.states = {
        {.depthStencil = DepthStencilState::None, .viewport = {0, 0, kSide, kSide}, .clip = {0, 0, kSide, kSide}}};
    frame.sprites = {{{0, 0}, {kSide / 2, 0}, {0, kSide / 2}, {0, 0}, {1, 1}, 0, kForeground, 0}};
    frame.draws = {{.shading = {kProgram, {0, reflection.uniformBytes}, {0, std::uint32_t(frame.textures.size())}},
                    .geometry = SpriteGeometry{.quads = {0, 1}, .textures = {0, 1}}}};
    frame.commands = {
        TextureUpload{{.texture = kWhite, .width = 1, .height = 1}, {reflection.uniformBytes, sizeof(Color)}},
        Pass{.colors = {{{.texture = kTarget, .clear = true}}},
             .colorCount = 1,
             .clearColor = {1, 0, 0, 1},
             .draws = {0, 1}}};
    return frame;
}

/// What is wrong with the renderer's picture; empty if nothing.
std::string CheckPixels(Renderer& renderer, bool hasWindow) {
    const auto program = shader::StockProgram(shader::StockEffect::Sprite);
    renderer.CreateTexture(kTarget, {.width = kSide, .height = kSide, .renderTarget = true});
    renderer.CreateTexture(kWhite, {});
    renderer.CreateProgram(kProgram, {program});
    renderer.Submit(TestCard(program->reflection));
    if (hasWindow) renderer.Present({kTarget, {0, 0, kSide, kSide}});
    std::array<Color, kSide * kSide> pixels{};
    renderer.ReadTexture({.texture = kTarget, .width = kSide, .height = kSide},
                         std::as_writable_bytes(std::span(pixels)));

    if (std::ranges::all_of(pixels, [](Color pixel) { return pixel.r == 0 && pixel.g == 0 && pixel.b == 0; }))
        return "the driver draws only black";
    for (int i = 0; i < kSide * kSide; ++i)
        if (pixels[i] != (i % kSide < kSide / 2 && i / kSide < kSide / 2 ? kForeground : kBackground))
            return "the driver draws a test picture wrongly";
    return {};
}

// In a static build the program's own initialisers, which may open windows or files, must not run first.
#if defined(_MSC_VER)
#pragma init_seg(lib)
void DivertProbe();
const bool kDiverted = (DivertProbe(), true);
#elif defined(TESSERA_STATIC)
[[gnu::constructor(101)]]
#else
[[gnu::constructor]]
#endif
void DivertProbe() {
    if (!platform::ProbeRequest().empty()) ServeProbe({});
}

}  // namespace

std::string Trial::ToText() const {
    return fmt::format("{} {:d} {:d} {}", renderer, hasWindow, skipsEmulators, gpuIndex.value_or(-1));
}

std::string Verdict::ToText() const { return fmt::format("{}{}\n{}{}", char(kind), driver, reason, kVerdictEnd); }

std::optional<Verdict> Verdict::FromText(std::string_view text) {
    if (!text.ends_with(kVerdictEnd) || text.find_first_of("WEDBU") != 0) return std::nullopt;
    text.remove_suffix(kVerdictEnd.size());
    const std::size_t lineEnd = text.find('\n');
    if (lineEnd == std::string_view::npos) return std::nullopt;
    return Verdict{Kind(text[0]), std::string(text.substr(1, lineEnd - 1)), std::string(text.substr(lineEnd + 1))};
}

std::string DriverName(const DriverInfo& driver) {
    std::string name = driver.version.empty() ? driver.name : driver.name + ", " + driver.version;
    std::ranges::replace(name, '\n', ' ');
    return name;
}

std::string EmulatorReason(const DriverInfo& driver) {
    return fmt::format("{} emulates a GPU on the CPU, where the software renderer is faster", driver.name);
}

std::string ReasonOf(const std::exception& error) {
    return dynamic_cast<const std::bad_alloc*>(&error) ? "out of memory" : error.what();
}

Verdict RunTrial(const Trial& trial, const Environment& environment) {
    const RendererEntry& entry = *environment.Find(trial.renderer);
    try {
        constexpr int kWindowSide = 64;
        const auto window = trial.hasWindow
                                ? environment.openWindow({{.width = kWindowSide, .height = kWindowSide}, entry.api})
                                : nullptr;
        const auto renderer = entry.create({.window = window.get(), .gpuIndex = trial.gpuIndex});
        const DriverInfo& driver = renderer->Info().driver;
        if (trial.skipsEmulators && driver.kind == DriverKind::CpuEmulator)
            return {Verdict::Kind::Emulator, DriverName(driver), EmulatorReason(driver)};
        if (window) renderer->ConfigureSurface({window->GetPixelSize().width, window->GetPixelSize().height, 0});
        const std::string fault = CheckPixels(*renderer, trial.hasWindow);
        return {fault.empty() ? Verdict::Kind::Works : Verdict::Kind::Broken, DriverName(driver), fault};
    } catch (const std::exception& error) {
        return {.kind = Verdict::Kind::Declines, .reason = ReasonOf(error)};
    }
}

void ServeProbe(const Environment& environment) {
    Trial trial;
    int gpuIndex = -1;
    std::istringstream(platform::ProbeRequest()) >> trial.renderer >> trial.hasWindow >> trial.skipsEmulators >>
        gpuIndex;
    if (!environment.Find(trial.renderer)) return;
    if (gpuIndex >= 0) trial.gpuIndex = gpuIndex;
    platform::BeginProbe();
    platform::ReplyToProbe(kProbeGreeting);
    platform::ReplyToProbe(RunTrial(trial, environment).ToText());
    platform::EndProbe();
}

}  // namespace tessera::startup
