// Lets the toolkit draw to a target of its own in the middle of the program's pass.
#pragma once

#include <memory>
#include <vector>

#include "device/core.hpp"

namespace tessera::device {

/// While it lives, the targets that were bound when it was made keep their contents when they are bound again.
class KeptContents {
public:
    explicit KeptContents(const GraphicsDevice& device) {
        for (const Attachments::Color& color : Access::CoreOf(device).recorder.Attached().Colors())
            if (color.texture->usage == RenderTargetUsage::DiscardContents) discarding_.push_back(color.texture);
        SetUsage(RenderTargetUsage::PreserveContents);
    }
    KeptContents(const KeptContents&) = delete;
    KeptContents& operator=(const KeptContents&) = delete;
    ~KeptContents() { SetUsage(RenderTargetUsage::DiscardContents); }

private:
    void SetUsage(RenderTargetUsage usage) const {
        for (const std::shared_ptr<TextureState>& target : discarding_) target->usage = usage;
    }

    std::vector<std::shared_ptr<TextureState>> discarding_;
};

}  // namespace tessera::device
