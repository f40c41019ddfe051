// What `tessera doctor` checks, in a build that has no command.
#include <gtest/gtest.h>

#include "probes/probes.hpp"

namespace tessera::test {
namespace {

class Win32Capabilities : public testing::TestWithParam<std::string> {};

TEST_P(Win32Capabilities, HaveNoFalseAnswer) {
    GraphicsDevice device({.width = 16, .height = 16, .renderers = {GetParam()}});
    int proved = 0;
    probes::ExamineAll(device, GetParam(), {.found = [&](const probes::Finding& finding) {
                           EXPECT_EQ(finding.problem, "") << finding.name << "\n" << finding.claim;
                           proved += finding.proof == probes::Proof::Pixels;
                       }});
    EXPECT_GT(proved, 0);
}

INSTANTIATE_TEST_SUITE_P(EveryRenderer, Win32Capabilities,
                         testing::Values("software", "vulkan", "opengl", "directx1", "directx2", "directx3"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace tessera::test
