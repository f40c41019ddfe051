// What must hold for any sequence of calls, tried on seeded ones; and that each fuzzer starts from inputs that load.
#include <gtest/gtest.h>

#include <algorithm>

#include "fuzz/calls.hpp"
#include "fuzz/targets.hpp"
#include "support/scratch_folder.hpp"
#include "tessera/replay.hpp"

namespace tessera::fuzz {
namespace {

constexpr std::uint32_t kSequences = 40;
constexpr std::size_t kSequenceBytes = 3000;

/// Repeats each sequence without the calls that threw, on a device with `options`.
void ExpectRepeatable(std::uint32_t firstSeed, const DeviceOptions& options) {
    std::size_t calls = 0, refused = 0, draws = 0;
    for (std::uint32_t seed = firstSeed; seed < firstSeed + kSequences; ++seed) {
        const ByteVector bytes = RandomBytes(seed, kSequenceBytes);
        const Transcript first = MakeCalls(bytes, SmallOptions());
        EXPECT_EQ(RepeatCalls(first, options), "") << "seed " << seed;
        calls += first.calls.size();
        refused += std::ranges::count_if(first.calls, [](const CallRecord& call) { return !call.error.empty(); });
        draws += first.draws;
    }
    EXPECT_GT(refused, calls / 10);
    EXPECT_GT(draws, calls / 25);
}

TEST(Calls, OneThatThrowsChangesNothing) { ExpectRepeatable(100, SmallOptions()); }

TEST(Calls, FlushingAfterEveryCommandChangesNothing) {
    DeviceOptions options = SmallOptions();
    options.flushEveryCommand = true;
    ExpectRepeatable(200, options);
}

TEST(Calls, ThreadsChangeNothing) {
    DeviceOptions options = SmallOptions();
    options.threads = 3;
    options.renderThread = true;
    ExpectRepeatable(300, options);
}

TEST(Calls, WhatADeviceAcceptsAReplayAccepts) {
    for (std::uint32_t seed = 400; seed < 400 + kSequences; ++seed) {
        const test::ScratchFolder folder;
        DeviceOptions options = SmallOptions();
        options.capture = folder / "capture";
        MakeCalls(RandomBytes(seed, kSequenceBytes), options);
        EXPECT_NO_THROW(Replay(options.capture, {}, {SmallOptions()})) << "seed " << seed;
    }
}

TEST(Fuzzers, MostSeedsAreAccepted) {
    for (const Target& target : Targets()) {
        const std::vector<ByteVector> seeds = target.seeds();
        std::size_t refused = 0;
        std::string errors;
        for (const ByteVector& seed : seeds) {
            try {
                target.run(seed);
            } catch (const Error& error) {
                ++refused;
                errors += fmt::format("\n{}", error.what());
            }
        }
        // Some public files are damaged on purpose, and some effects need vertices that the target lacks.
        EXPECT_LE(refused, seeds.size() / 3) << target.name << errors;
    }
}

}  // namespace
}  // namespace tessera::fuzz
