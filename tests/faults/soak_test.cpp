// Long use leaves nothing behind. TESSERA_TEST_LONG runs the full counts.
#include <gtest/gtest.h>
#include <malloc.h>

#include <cstdlib>
#include <deque>
#include <filesystem>
#include <thread>

#include "faults/scene.hpp"
#include "support/eventually.hpp"

/// Null unless a sanitizer has replaced the allocator.
extern "C" [[gnu::weak, gnu::visibility("default")]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace tessera::test {
namespace {

const bool kLong = std::getenv("TESSERA_TEST_LONG") != nullptr;

std::int64_t HeapBytes() {
    if (__sanitizer_get_current_allocated_bytes) return std::int64_t(__sanitizer_get_current_allocated_bytes());
    const auto heap = mallinfo2();
    return std::int64_t(heap.uordblks + heap.hblkhd);
}

auto CountOf(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }

class Soak : public testing::Test {
protected:
    void TearDown() override {
        EXPECT_EQ(CountOf("/proc/self/fd"), descriptors_);
        // The system lists a thread for a moment after it has been joined.
        EXPECT_TRUE(Eventually([&] { return CountOf("/proc/self/task") <= threads_; }));
    }

    static void ExpectFlat(std::int64_t before, std::int64_t slack) {
        const std::int64_t growth = HeapBytes() - before;
        RecordProperty("growth", int(growth));
        EXPECT_LE(growth, slack);
    }

private:
    std::ptrdiff_t descriptors_ = CountOf("/proc/self/fd"), threads_ = CountOf("/proc/self/task");
};

/// All that it does repeats every kPeriod frames, so after the first rounds no buffer has a reason to grow.
class Churn {
public:
    static constexpr int kPeriod = 100;

    explicit Churn(const DeviceOptions& options) : device_(options) {}

    Image RunPeriod() {
        for (int frame = 0; frame < kPeriod; ++frame) {
            if (frame % 10 == 0)
                device_.Reset({.width = 20 + frame, .height = 70 - frame / 2, .samples = frame % 20 ? 1 : 4});
            held_.emplace_back(device_, TextureOptions{1 + frame, 3});
            if (frame % 4 == 0) held_[held_.size() / 2].Dispose();
            if (held_.size() > 7) held_.pop_front();
            const Subscription listening = device_.WasReset().Subscribe([] {});
            DrawScene(device_, frame);
        }
        return device_.ReadBackBuffer();
    }

private:
    GraphicsDevice device_;
    std::deque<Texture2D> held_;
};

TEST_F(Soak, FramesWithResetsAndResourceChurn) {
    // Helpers would make their scratch memory grow whenever they first happened to get a large share.
    Churn churn({.threads = 1, .renderThread = true, .useEnvironment = false});
    const Image first = churn.RunPeriod();
    churn.RunPeriod();
    const std::int64_t before = HeapBytes();
    for (int frames = 0; frames < (kLong ? 100'000 : 800); frames += Churn::kPeriod)
        ASSERT_TRUE(churn.RunPeriod() == first) << "after " << frames << " frames";
    ExpectFlat(before, 128 << 10);
}

TEST_F(Soak, StartUpsOnSeveralThreads) {
    constexpr int kThreads = 4;
    const auto draw = [](int number) {
        GraphicsDevice device({.width = 300,
                               .height = 200,
                               .threads = 1 + number % 3,
                               .renderThread = number % 2 == 1,
                               .useEnvironment = false});
        DrawScene(device);
        return device.ReadBackBuffer();
    };
    const Image expected = draw(0);
    const auto startUp = [&](int devices) {
        std::vector<std::jthread> threads(kThreads);
        for (std::jthread& thread : threads)
            thread = std::jthread([&] {
                for (int number = 0; number < devices / kThreads; ++number) EXPECT_TRUE(draw(number) == expected);
            });
    };
    startUp(24);
    const std::int64_t before = HeapBytes();
    startUp(kLong ? 1000 : 48);
    ExpectFlat(before, 256 << 10);
}

}  // namespace
}  // namespace tessera::test
