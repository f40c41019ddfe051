#include "startup/output.hpp"

#include "base/fail.hpp"
#include "base/printable.hpp"
#include "capture/capturing_renderer.hpp"
#include "frame/capabilities.hpp"
#include "platform/null_window.hpp"
#include "renderers/headless/headless_renderer.hpp"
#include "startup/driver_guard.hpp"
#include "startup/parameters.hpp"
#include "startup/render_thread.hpp"
#include "startup/settings.hpp"

namespace tessera {

std::string StartupReport::ToString() const {
    std::string text;
    for (const StartupAttempt& attempt : attempts)
        text += fmt::format("{}: {}: {}\n", attempt.renderer, attempt.started ? "started" : "not used", attempt.reason);
    return Printable(text);
}

namespace startup {
namespace {

/// The renderers to try, in order.
std::vector<Trial> ChooseCandidates(const DeviceOptions& options, const Environment& environment) {
    std::vector<std::string> names = options.renderers;
    const bool automatic = names.empty();
    if (automatic && !options.window) names = {"software"};
    if (automatic && options.window)
        for (const RendererEntry& entry : environment.renderers)
            if (entry.automatic) names.push_back(entry.name);

    std::vector<Trial> trials;
    trials.reserve(names.size());
    for (const std::string& name : names)
        trials.push_back({name, options.window.has_value(), automatic && !options.gpuIndex, options.gpuIndex});
    return trials;
}

Size SizeOf(const PresentationParameters& parameters) { return {parameters.width, parameters.height}; }

}  // namespace

// ---- Start-up

Output::Output(const DeviceOptions& options, const Environment& environment)
    : options_(ResolveSettings(options, environment)) {
    const std::vector<Trial> trials = ChooseCandidates(options_, environment);
    DriverGuard guard(trials, environment);
    for (std::size_t index = 0; index < trials.size() && !renderer_; ++index) {
        report_.attempts.push_back({trials[index].renderer});
        try {
            Start(environment, *environment.Find(RendererName()), guard, index);
        } catch (const std::exception& error) {
            report_.attempts.back().reason = ReasonOf(error);
            renderer_.reset();
            window_.reset();
        }
    }
    if (!renderer_) {
        std::string reasons = report_.ToString();
        if (!reasons.empty()) reasons.pop_back();
        Fail<StartupError>("no renderer could be started:\n{}", reasons);
    }

    if (options_.capture.empty()) return;
    try {
        const capture::Origin origin{RendererName(), DriverName(renderer_->Info().driver)};
        auto capture = std::make_unique<capture::CapturingRenderer>(std::move(renderer_), options_.capture, origin);
        capture_ = capture.get();
        renderer_ = std::move(capture);
    } catch (const Error& error) {
        throw StartupError(error.what());
    }
}

Output::~Output() = default;

void Output::Start(const Environment& environment, const RendererEntry& entry, DriverGuard& guard, std::size_t index) {
    if (entry.immediate && options_.renderThread)
        Fail<NotSupportedError>("it draws each call as it is made, so it cannot have a render thread");
    const auto inProgress = guard.Admit(index);
    if (options_.window) OpenWindow(environment, entry.api);
    renderer_ = entry.create({window_.get(), options_.threads, options_.gpuIndex, options_.debug});
    headless_ = dynamic_cast<const headless::HeadlessRenderer*>(renderer_.get());
    guard.Confirm(index, renderer_->Info().driver);
    if (environment.wrap) renderer_ = environment.wrap(std::move(renderer_));

    GraphicsProfile profile = options_.profile;
    const std::string stepDown = SettleProfile(renderer_->Info().profile, profile);
    profile_ = frame::Narrow(renderer_->Info().profile, profile);
    for (const Capability capability : options_.required)
        if (!profile_.Supports(capability)) Fail<NotSupportedError>("it lacks {}, which is required", Name(capability));
    parameters_ = Plan(ParametersOf(options_));

    if (options_.renderThread) renderer_ = OnRenderThread(std::move(renderer_), window_ ? 2 : 1);
    if (window_) {
        surface_.reset();
        UpdateSurface();
        if (environment.showsWindow) window_->Show();
        if (parameters_.fullScreen) SetFullScreen(true);
        Settle();
    }
    options_.profile = profile;
    options_.flushEveryCommand |= entry.immediate;
    report_.attempts.back() = {entry.name, true, DriverName(renderer_->Info().driver) + stepDown};
}

void Output::OpenWindow(const Environment& environment, platform::WindowApi api) {
    platform::WindowDesc desc{*options_.window, api, options_.adapter};
    if (desc.options.width == 0) desc.options.width = options_.width;
    if (desc.options.height == 0) desc.options.height = options_.height;
    window_ =
        api == platform::WindowApi::None ? std::make_unique<platform::NullWindow>(desc) : environment.openWindow(desc);
}

std::string Output::SettleProfile(const CapabilityProfile& renderer, GraphicsProfile& profile) const {
    const std::string missing = MissingFor(profile, renderer);
    if (missing.empty()) return {};
    const std::string reason = fmt::format("the {} profile needs {}", frame::Name(profile), missing);
    if (!options_.allowLowerProfile) throw NotSupportedError(reason);
    profile = MissingFor(GraphicsProfile::Reach, renderer).empty() ? GraphicsProfile::Reach : GraphicsProfile::Native;
    return fmt::format("; stepped down to {}, since {}", frame::Name(profile), reason);
}

std::string Output::Trace() const {
    if (!headless_) Fail<NotSupportedError>("only the headless renderer keeps a trace, and this is {}", RendererName());
    return headless_->Trace();
}

// ---- Presenting

void Output::UpdateSurface() {
    const Size pixels = window_->GetPixelSize();
    frame::SurfaceDesc wanted{pixels.width, pixels.height, parameters_.swapInterval};
    if (surface_ == wanted) return;
    surface_.reset();
    const int interval = renderer_->ConfigureSurface(wanted).swapInterval;
    if (!pixels.IsEmpty()) parameters_.swapInterval = wanted.swapInterval = interval;
    surface_ = wanted;
}

void Output::Present(frame::TextureId backBuffer) {
    if (capture_) capture_->EndFrame(backBuffer);
    if (!window_) return;
    window_->Pump({});
    UpdateSurface();
    const platform::PresentationTransform transform = window_->Transform();
    if (transform.Destination().IsEmpty()) return;
    renderer_->Present({backBuffer, transform.Destination(), parameters_.smooth && !transform.IsWholeScale()});
}

PresentationParameters Output::FittedParameters() const {
    PresentationParameters fitted = parameters_;
    if (!window_) return fitted;
    const Size size = platform::FitBackBuffer(SizeOf(fitted), fitted.mode, window_->GetPixelSize(),
                                              int(profile_.Get(Limit::MaxTextureDimension)));
    fitted.width = size.width;
    fitted.height = size.height;
    return fitted;
}

// ---- Changing the parameters

PresentationParameters Output::Plan(const PresentationParameters& wanted) const {
    CheckParameters(wanted);
    return StepDown(wanted, profile_, window_ != nullptr);
}

void Output::SetFullScreen(bool on) {
    if (on == window_->IsFullScreen()) return;
    if (on) windowedSize_ = window_->GetSize();
    window_->SetFullScreen(on);
}

/// Reads back what the window and the surface really did.
void Output::Settle() {
    parameters_ = FittedParameters();
    parameters_.fullScreen = window_->IsFullScreen();
    window_->SetContent(SizeOf(parameters_), parameters_.mode);
    UpdateSurface();
}

void Output::Apply(const PresentationParameters& planned, std::optional<std::uint32_t> display) {
    // A size that only follows the window, or that goes in a window of the program's choosing, leaves it alone.
    const bool resizesWindow = window_ && !window_->IsBorrowed() && options_.window->width == 0 &&
                               options_.window->height == 0 && SizeOf(planned) != SizeOf(parameters_) &&
                               SizeOf(planned) != SizeOf(FittedParameters());
    const bool switchesScreen = planned.fullScreen != parameters_.fullScreen;
    parameters_ = planned;
    if (!window_) return;
    const bool fullScreen = switchesScreen ? planned.fullScreen : window_->IsFullScreen();
    const bool moves = display && *display != window_->GetDisplay();
    if (!fullScreen || moves) SetFullScreen(false);
    if (moves) window_->MoveToDisplay(*display);
    if (resizesWindow && !window_->IsFullScreen()) window_->SetSize(SizeOf(planned));
    SetFullScreen(fullScreen);
    Settle();
}

Output::Snapshot Output::Save() const {
    if (!window_) return {parameters_};
    const bool fullScreen = window_->IsFullScreen();
    return {parameters_, fullScreen ? windowedSize_ : window_->GetSize(), window_->GetDisplay(), fullScreen};
}

void Output::Restore(const Snapshot& snapshot) noexcept {
    parameters_ = snapshot.parameters;
    if (!window_) return;
    const auto attempt = [](const auto& step) {
        try {
            step();
        } catch (const std::exception&) {
            return;  // The caller has the first error to report, and the other steps may still succeed.
        }
    };
    const bool moves = snapshot.display != window_->GetDisplay();
    if (!snapshot.fullScreen || moves) attempt([&] { SetFullScreen(false); });
    if (moves) attempt([&] { window_->MoveToDisplay(snapshot.display); });
    if (!window_->IsFullScreen() && window_->GetSize() != snapshot.windowSize && !snapshot.windowSize.IsEmpty())
        attempt([&] { window_->SetSize(snapshot.windowSize); });
    attempt([&] { SetFullScreen(snapshot.fullScreen); });
    attempt([&] { window_->SetContent(SizeOf(parameters_), parameters_.mode); });
    attempt([&] { UpdateSurface(); });
}

}  // namespace startup
}  // namespace tessera
