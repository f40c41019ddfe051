// Which surfaces are drawn to: the back buffer, or render targets.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "device/pipeline.hpp"

namespace tessera::device {

class Targets {
public:
    Targets(Core& core, Rules& rules, Recorder& recorder, Pipeline& pipeline)
        : core_(core), rules_(rules), recorder_(recorder), pipeline_(pipeline) {}

    /// None binds the back buffer.
    void Bind(std::span<const RenderTargetBinding> targets);
    std::vector<RenderTargetBinding> Bound() const;
    void Clear(ClearOptions options, Vector4 color, float depth, int stencil);
    void CopyTo(const Texture2D& destination, const std::optional<Rect>& source, int x, int y);

    TextureState& BackBuffer() const { return *backBuffer_; }
    bool IsBackBufferBound() const { return backBuffer_->bound; }
    /// Binds it if the old one was bound. Only a change of size resets the viewport and the scissor rectangle.
    void InstallBackBuffer(std::shared_ptr<TextureState> backBuffer);
    /// Resolves it, and submits everything.
    frame::TextureId SubmitBackBuffer();

private:
    /// Throws unless the targets can be bound together.
    Attachments Check(std::span<const RenderTargetBinding> targets) const;

    Core& core_;
    Rules& rules_;
    Recorder& recorder_;
    Pipeline& pipeline_;
    std::shared_ptr<TextureState> backBuffer_;
};

}  // namespace tessera::device
