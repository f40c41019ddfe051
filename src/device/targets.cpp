#include "device/targets.hpp"

#include "device/texture_access.hpp"

namespace tessera::device {

Attachments Targets::Check(std::span<const RenderTargetBinding> targets) const {
    if (targets.size() > kMaxRenderTargets)
        Fail<ArgumentError>("at most {} render targets can be bound, not {}", kMaxRenderTargets, targets.size());
    Attachments attachments;
    for (const RenderTargetBinding& binding : targets) {
        const auto& target = Live<TextureState>(binding.Target(), core_);
        CheckEnum(binding.Face(), CubeMapFace::NegativeZ, "CubeMapFace");
        // Assigning through a reference to the base class can put any texture in a target's handle.
        if (!target.desc.renderTarget || target.desc.depth != DepthFormat::None)
            Fail<ArgumentError>("the {} is not a render target", target.Label());
        const int layer = int(binding.Face());
        for (const auto& [other, otherLayer] : attachments.Colors()) {
            if (other.get() == &target && otherLayer == layer)
                Fail<ArgumentError>("the {} cannot be bound twice", target.Label());
            if (other->desc.width != target.desc.width || other->desc.height != target.desc.height)
                Fail<ArgumentError>("render targets must have one size, not {} x {} and {} x {}", other->desc.width,
                                    other->desc.height, target.desc.width, target.desc.height);
            if (other->desc.samples != target.desc.samples)
                Fail<ArgumentError>("render targets must have one sample count, not {} and {}", other->desc.samples,
                                    target.desc.samples);
        }
        attachments.colors[attachments.count++] = {Share<TextureState>(binding.Target()), layer};
    }
    attachments.CheckAlive();
    if (attachments.IsStub() && rules_.Stubs(Feature::CubeTextures, "SetRenderTarget")) return attachments;
    if (targets.size() > 1) {
        rules_.Require(Feature::MultipleRenderTargets, "SetRenderTargets");
        rules_.RequireAtMost(Limit::MaxRenderTargets, std::ssize(targets), "SetRenderTargets");
    }
    return attachments;
}

void Targets::Bind(std::span<const RenderTargetBinding> targets) {
    Attachments attachments = targets.empty() ? Attachments{{{{backBuffer_}}}, 1} : Check(targets);
    const bool stub = attachments.IsStub();
    recorder_.Attach(std::move(attachments));
    pipeline_.DropBoundTargets();
    pipeline_.CoverTarget();
    if (stub) return rules_.Warn("SetRenderTarget");

    unsigned discarded = 0;
    for (int index = 0; const Attachments::Color& color : recorder_.Attached().Colors())
        discarded |= unsigned(color.texture->usage == RenderTargetUsage::DiscardContents) << index++;
    if (discarded != 0) recorder_.ClearColors(discarded, Color::Black.ToVector());
    if (discarded & 1) recorder_.ClearDepth(1.0F, 0);
    recorder_.FlushIfFull();
}

std::vector<RenderTargetBinding> Targets::Bound() const {
    std::vector<RenderTargetBinding> bindings;
    if (!IsBackBufferBound())
        for (const auto& [texture, layer] : recorder_.Attached().Colors())
            bindings.push_back(Access::Binding(texture, CubeMapFace(layer)));
    return bindings;
}

void Targets::Clear(ClearOptions options, Vector4 color, float depth, int stencil) {
    CheckEnum(options, ClearOptions::All, "set of ClearOptions");
    const auto has = [&](ClearOptions option) { return (int(options) & int(option)) != 0; };
    if (has(ClearOptions::DepthBuffer) && !(depth >= 0 && depth <= 1))
        Fail<ArgumentError>("depth can be cleared to 0..1, not {}", depth);
    recorder_.Attached().CheckAlive();
    if (recorder_.Attached().IsStub()) return;

    if (has(ClearOptions::Target)) recorder_.ClearColors(~0U, color);
    recorder_.ClearDepth(has(ClearOptions::DepthBuffer) ? std::optional(depth) : std::nullopt,
                         has(ClearOptions::Stencil) ? std::optional(stencil & 0xFF) : std::nullopt);
    recorder_.FlushIfFull();
}

void Targets::CopyTo(const Texture2D& destination, const std::optional<Rect>& source, int x, int y) {
    const Attachments& attached = recorder_.Attached();
    attached.CheckAlive();
    TextureState& from = attached.First();
    auto& to = Live<TextureState>(destination, core_);
    if (to.bound)
        Fail<InvalidOperationError>("the {} is bound as a render target, so it cannot be copied to", to.Label());
    CheckWritable(to);
    if (from.desc.format != to.desc.format)
        Fail<ArgumentError>("the target is {}, but the {} is {}", Describe(from.desc.format).name, to.Label(),
                            Describe(to.desc.format).name);

    frame::TextureCopy copy{.source = RegionOf(from, 0, BoxOf(source), attached.colors[0].layer)};
    copy.destination = RegionOf(to, 0, Box{x, y, 0, copy.source.width, copy.source.height, 1});
    if (attached.IsStub()) return;
    rules_.Require(from.desc.format, FormatUsage::TransferSource, "CopyToTexture");
    rules_.Require(to.desc.format, FormatUsage::TransferDestination, "CopyToTexture");
    recorder_.Copy(from, to, copy);
}

void Targets::InstallBackBuffer(std::shared_ptr<TextureState> backBuffer) {
    if (backBuffer == backBuffer_) return;
    const bool binds = !backBuffer_ || backBuffer_->bound;
    if (binds) recorder_.Attach({{{{backBuffer}}}, 1});
    const std::shared_ptr<TextureState> old = std::exchange(backBuffer_, std::move(backBuffer));
    if (!binds) return;
    if (!old || old->desc.width != backBuffer_->desc.width || old->desc.height != backBuffer_->desc.height)
        pipeline_.CoverTarget();
}

frame::TextureId Targets::SubmitBackBuffer() {
    recorder_.Settle(*backBuffer_);
    recorder_.Flush();
    return backBuffer_->id;
}

}  // namespace tessera::device
