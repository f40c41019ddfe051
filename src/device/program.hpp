// A shader program on one device.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "device/effects.hpp"
#include "device/resources.hpp"
#include "tessera/capabilities.hpp"

namespace tessera::device {

struct Program : Resource {
    using Resource::Resource;

    void GiveUpIds(std::vector<frame::ResourceId>& ids) override {
        for (const auto& variant : variants) ids.emplace_back(variant.second);
    }

    std::shared_ptr<const shader::Program> code;
    ProgramOptions options;
    /// It stands in for what a 2D renderer cannot run, and has no variants.
    bool stub = false;
    std::vector<std::pair<std::uint32_t, frame::ProgramId>> variants;
};

/// The feature that programs of this origin need.
Feature FeatureOf(ProgramOrigin origin);

}  // namespace tessera::device
