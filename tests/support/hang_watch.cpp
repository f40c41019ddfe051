// Linked into every test program. If TESSERA_TEST_CASE_SECONDS is set, a case that takes longer ends the program, which
// says which case it was. So does an exit that never finishes.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>

#include <csignal>
#endif

namespace {

char lastWords[512];

// The system's timers are used, since tests count threads and the C++ library's waits are among the suspects.
#ifdef _WIN32
void CALLBACK GiveUp(void* /*context*/, BOOLEAN /*fired*/) {
    DWORD written = 0;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), lastWords, DWORD(std::strlen(lastWords)), &written, nullptr);
    TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
}

void RestartTimer(unsigned seconds) {
    static HANDLE timer = nullptr;
    if (timer) DeleteTimerQueueTimer(nullptr, timer, nullptr);
    if (!CreateTimerQueueTimer(&timer, nullptr, GiveUp, nullptr, 1000 * seconds, 0, WT_EXECUTEINTIMERTHREAD))
        timer = nullptr;
}
#else
void GiveUp(int /*signal*/) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, lastWords, std::strlen(lastWords));
    std::_Exit(EXIT_FAILURE);
}

void RestartTimer(unsigned seconds) {
    std::signal(SIGALRM, GiveUp);
    alarm(seconds);
}
#endif

class HangWatch final : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& test) override { Watch(test.test_suite_name(), ".", test.name()); }
    void OnTestProgramEnd(const testing::UnitTest& /*tests*/) override { Watch("The program's exit", "", ""); }

    static void Watch(const char* suite, const char* dot, const char* name) {
        const char* limit = std::getenv("TESSERA_TEST_CASE_SECONDS");
        const auto seconds = unsigned(limit ? std::strtoul(limit, nullptr, 10) : 0);
        if (seconds == 0) return;
        RestartTimer(seconds);
        std::snprintf(lastWords, sizeof lastWords, "[   HUNG   ] %s%s%s took over %u s\n", suite, dot, name, seconds);
    }
};

[[maybe_unused]] const bool kInstalled = (testing::UnitTest::GetInstance()->listeners().Append(new HangWatch), true);

}  // namespace
