// What `tessera doctor` finds, and how it is shown.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "probes/probes.hpp"

namespace tessera::cli {

struct Examination {
    std::string renderer{};
    bool available = false;
    /// Why it did not start.
    std::string reason{};
    std::string driver{}, driverKind{};
    /// CapabilityProfile::ToJson.
    std::string profile{};
    std::vector<probes::Finding> findings{};

    int FalseAnswers() const;
};

/// Runs the probes in this process, and writes what they find to standard output as it goes. Ends the process if one
/// takes longer than `timeout`.
void ExamineHere(const std::string& renderer, std::chrono::seconds timeout);
/// Runs `tessera doctor --examine` in another process. A probe that takes it down is a false answer.
Examination ExamineApart(const std::string& renderer, std::chrono::seconds timeout);

std::string AsTable(const std::vector<Examination>& examinations);
std::string AsJson(const std::vector<Examination>& examinations);
std::string AsHtml(const std::vector<Examination>& examinations);

}  // namespace tessera::cli
