#include "startup/render_thread.hpp"

#include <condition_variable>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <variant>

#include "base/fail.hpp"
#include "base/overloaded.hpp"

namespace tessera::startup {
namespace {

using namespace frame;
using namespace std::chrono_literals;

class ThreadedRenderer final : public Renderer {
public:
    ThreadedRenderer(std::unique_ptr<Renderer> inner, int framesInFlight)
        : inner_(std::move(inner)), info_(inner_->Info()), frames_(framesInFlight) {
        info_.submitsFreely = false;
        inner_->HoldContext(false);
        try {
            Start();
            Call([&] { inner_->HoldContext(true); });
        } catch (...) {
            Stop();
            throw;
        }
    }
    ~ThreadedRenderer() override { Stop(); }

    const RendererInfo& Info() const override { return info_; }
    void HoldContext(bool /*hold*/) override {}

    SurfaceDesc ConfigureSurface(const SurfaceDesc& surface) override {
        return Ask([&] { return inner_->ConfigureSurface(surface); });
    }
    void CreateTexture(TextureId id, const TextureDesc& desc) override {
        Call([&] { inner_->CreateTexture(id, desc); });
    }
    void CreateBuffer(BufferId id, const BufferDesc& desc) override {
        Call([&] { inner_->CreateBuffer(id, desc); });
    }
    void CreateProgram(ProgramId id, const ProgramDesc& desc) override {
        Call([&] { inner_->CreateProgram(id, desc); });
    }
    void ReadTexture(const TextureRegion& region, std::span<std::byte> bytes) override {
        Call([&] { inner_->ReadTexture(region, bytes); });
    }
    void ReadBuffer(BufferId id, std::uint32_t offset, std::span<std::byte> bytes) override {
        Call([&] { inner_->ReadBuffer(id, offset, bytes); });
    }
    std::uint64_t ReadQuery(QueryId id) override {
        return Ask([&] { return inner_->ReadQuery(id); });
    }
    PixelBuffer MapTexture(TextureId id, const PixelBuffer& replacement) override {
        return Ask([&] { return inner_->MapTexture(id, replacement); });
    }

    void Destroy(ResourceId id) override { Post(id); }

    void Submit(const Frame& frame) override {
        Slot& slot = frames_[submits_ % frames_.size()];
        AwaitJob(slot.job);
        slot.frame = frame;
        slot.job = Post(&slot.frame);
        ++submits_;
    }

    void Present(const Presentation& presentation) override {
        // A program that presents and submits nothing must not run ahead without limit either.
        Slot& slot = frames_[presents_ % frames_.size()];
        AwaitJob(slot.presentJob);
        slot.presentJob = Post(presentation);
        ++presents_;
    }

    bool Wait(std::uint64_t serial, std::chrono::nanoseconds timeout) override {
        if (timeout < 24h) {
            const auto deadline = std::chrono::steady_clock::now() + timeout;
            std::unique_lock lock(mutex_);
            progress_.wait_until(lock, deadline, [&] { return done_ == posted_ || complete_ >= serial; });
            RethrowError();
            if (complete_ >= serial) return true;
            if (done_ != posted_) return false;
            timeout = std::max<std::chrono::nanoseconds>(deadline - std::chrono::steady_clock::now(), 0ns);
        }
        return Ask([&] { return inner_->Wait(serial, timeout); });
    }

private:
    using Job = std::variant<const Frame*, Presentation, ResourceId, const std::function<void()>*>;

    struct Slot {
        Frame frame;
        /// The numbers of the jobs that last used it.
        std::uint64_t job = 0, presentJob = 0;
    };

    /// Returns the job's number, counting from 1.
    std::uint64_t Post(const Job& job) {
        const std::lock_guard lock(mutex_);
        queue_.push_back(job);
        work_.notify_one();
        return ++posted_;
    }

    void RethrowError() {
        if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    }

    void AwaitJob(std::uint64_t number) {
        std::unique_lock lock(mutex_);
        progress_.wait(lock, [&] { return done_ >= number; });
        RethrowError();
    }

    /// An earlier job's error is thrown in place of making the call, which then has changed nothing.
    void Call(const std::function<void()>& call) {
        AwaitJob(posted_);
        AwaitJob(Post(&call));
    }

    template <class Function>
    std::invoke_result_t<Function> Ask(Function function) {
        std::invoke_result_t<Function> result{};
        Call([&] { result = function(); });
        return result;
    }

    void Start() try {
        thread_ = std::thread([this] { Serve(); });
    } catch (const std::system_error& error) {
        Fail<StartupError>("the render thread cannot start: {}", error.what());
    }

    void Serve() {
        std::vector<Job> batch;
        std::uint64_t complete = 0;
        const Overloaded run{
            [&](const Frame* frame) {
                inner_->Submit(*frame);
                // So that a poll has an answer even if the queue is never empty.
                while (complete < frame->serial && inner_->Wait(complete + 1, 0ns)) ++complete;
            },
            [&](const Presentation& presentation) { inner_->Present(presentation); },
            [&](const ResourceId& id) { inner_->Destroy(id); },
            [&](const std::function<void()>* call) { (*call)(); },
        };
        while (TakeJobs(batch)) {
            for (const Job& job : batch) {
                std::exception_ptr error;
                try {
                    std::visit(run, job);
                } catch (...) {
                    error = std::current_exception();
                }
                const std::lock_guard lock(mutex_);
                if (!error_) error_ = std::move(error);
                complete_ = complete;
                ++done_;
                progress_.notify_one();
            }
        }
        HoldContextIfPossible(false);
    }

    bool TakeJobs(std::vector<Job>& batch) {
        batch.clear();
        std::unique_lock lock(mutex_);
        work_.wait(lock, [&] { return !queue_.empty() || stopping_; });
        batch.swap(queue_);
        return !batch.empty();
    }

    void Stop() noexcept {
        if (thread_.joinable()) {
            {
                const std::lock_guard lock(mutex_);
                stopping_ = true;
                work_.notify_one();
            }
            thread_.join();
        }
        HoldContextIfPossible(true);
    }

    void HoldContextIfPossible(bool hold) noexcept {
        try {
            inner_->HoldContext(hold);
        } catch (const std::exception&) {
            return;  // The device is lost, and its renderer frees what it can without a context.
        }
    }

    std::unique_ptr<Renderer> inner_;
    RendererInfo info_;
    std::vector<Slot> frames_;
    std::size_t submits_ = 0, presents_ = 0;

    std::mutex mutex_;
    std::condition_variable work_, progress_;
    std::vector<Job> queue_;
    std::uint64_t posted_ = 0, done_ = 0;
    /// The last serial that the renderer is known to have finished.
    std::uint64_t complete_ = 0;
    std::exception_ptr error_;
    bool stopping_ = false;
    std::thread thread_;
};

}  // namespace

std::unique_ptr<Renderer> OnRenderThread(std::unique_ptr<Renderer> renderer, int framesInFlight) {
    return std::make_unique<ThreadedRenderer>(std::move(renderer), framesInFlight);
}

}  // namespace tessera::startup
