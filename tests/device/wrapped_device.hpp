// A device whose renderer a test can watch, or make lie.
#pragma once

#include <functional>

#include "frame/forwarding_renderer.hpp"
#include "startup/environment.hpp"
#include "tessera/graphics_device.hpp"

namespace tessera::test {

/// Each part may be empty.
struct Meddling {
    std::function<void(CapabilityProfile&)> profile{};
    std::function<void(frame::TextureDesc&)> texture{};
    std::function<void(frame::ProgramDesc&)> program{};
    std::function<void(frame::Frame&)> frame{};
    /// After a texture has been read.
    std::function<void(std::span<std::byte>)> texels{};
    std::function<void(const frame::ResourceId&)> destroyed{};
};

class MeddlingRenderer final : public frame::ForwardingRenderer {
public:
    MeddlingRenderer(std::unique_ptr<Renderer> inner, Meddling meddling)
        : ForwardingRenderer(std::move(inner)), meddling_(std::move(meddling)), info_(inner_->Info()) {
        info_.profile = Changed(info_.profile, meddling_.profile);
    }

    const frame::RendererInfo& Info() const override { return info_; }
    void CreateTexture(frame::TextureId id, const frame::TextureDesc& desc) override {
        inner_->CreateTexture(id, Changed(desc, meddling_.texture));
    }
    void CreateProgram(frame::ProgramId id, const frame::ProgramDesc& desc) override {
        inner_->CreateProgram(id, Changed(desc, meddling_.program));
    }
    void Destroy(frame::ResourceId id) override {
        if (meddling_.destroyed) meddling_.destroyed(id);
        inner_->Destroy(id);
    }
    void Submit(const frame::Frame& frame) override { inner_->Submit(Changed(frame, meddling_.frame)); }
    void ReadTexture(const frame::TextureRegion& region, std::span<std::byte> bytes) override {
        inner_->ReadTexture(region, bytes);
        if (meddling_.texels) meddling_.texels(bytes);
    }

private:
    template <class T>
    static T Changed(T value, const std::function<void(T&)>& change) {
        if (change) change(value);
        return value;
    }

    Meddling meddling_;
    frame::RendererInfo info_;
};

inline GraphicsDevice WrappedDevice(const Meddling& meddling, DeviceOptions options = {.width = 16, .height = 16}) {
    if (options.renderers.empty()) options.renderers = {"software"};
    options.useEnvironment = false;
    return {options,
            {.wrap = [=](auto inner) { return std::make_unique<MeddlingRenderer>(std::move(inner), meddling); }}};
}

/// Takes away everything that SDL_Renderer lacks too.
inline void Only2D(CapabilityProfile& profile) {
    for (int feature = 0; feature < kFeatureCount; ++feature) profile.Set(Feature(feature), false);
    for (const Feature feature : {Feature::ReadBack, Feature::AdditiveBlending}) profile.Set(feature, true);
}

/// Calls `visit` with each of the frame's commands of one type.
template <class Command, class Visit>
void ForEach(frame::Frame& frame, Visit visit) {
    for (frame::Command& command : frame.commands)
        if (auto* found = std::get_if<Command>(&command)) visit(*found);
}

}  // namespace tessera::test
