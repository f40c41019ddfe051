// A frame that takes a GPU renderer down each path on which it makes something.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "faults/scene.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {

/// The picture does not depend on what was drawn before, or on where that stopped.
class BusyScene {
public:
    explicit BusyScene(GraphicsDevice& device) : device_(device) {
        if (!device.Supports(Capability::ComputeShaders)) return;
        sum_.emplace(device, R"(#version 450
            layout(local_size_x = 1) in;
            layout(std430, binding = 0) buffer Words { uint words[]; };
            void main() { for (uint i = 0u; i < words[0]; ++i) words[1] += 40u; })");
    }

    Image Draw() {
        device_.SetRenderTarget(nullptr);
        device_.SetRasterizerState({});
        device_.SetBlendState({});
        if (device_.Supports(Capability::ThreeD)) DrawScene(device_);
        else device_.Clear(Color::Black);

        std::optional<GpuTimer> timer;
        if (Has(Feature::GpuTimers)) timer.emplace(device_).Begin();
        DrawSprites(Compute());
        if (timer) timer->End();
        if (device_.Supports(Capability::ThreeD)) DrawOddMesh();
        device_.Finish();
        if (timer) timer->Elapsed();
        return device_.ReadBackBuffer();
    }

private:
    bool Has(Feature feature) const { return device_.GetCapabilities().Has(feature); }

    Color Compute() {
        if (!sum_) return Color::Orange;
        const StorageBuffer words(device_, std::vector<std::uint32_t>{5, 0});
        device_.SetStorageBuffer(0, words);
        sum_->Dispatch(1);
        return {std::uint8_t(words.GetData<std::uint32_t>()[1]), 99, 0};
    }

    void DrawSprites(Color color) {
        Texture2D texel(device_, {.width = 1, .height = 1, .format = SurfaceFormat::ColorBgra});
        texel.SetData(std::array{color});
        SpriteBatch batch(device_);
        batch.Begin();
        batch.Draw(texel, Rect{0, 12, 4, 4}, Color::White);
        if (device_.GetCapabilities().Get(SurfaceFormat::Dxt1).Has(FormatUsage::Sampled))
            batch.Draw(Texture2D(device_, {.width = 4, .height = 4, .format = SurfaceFormat::Dxt1}), Vector2(2, 14),
                       Color::White);
        batch.End();
    }

    /// It is biased, masked and counted, and one index is past its vertices.
    void DrawOddMesh() {
        const VertexBuffer corners(device_, std::array<VertexPosition, 2>{{{{1, 0, 0}}, {{1, -1, 0}}}});
        BasicEffect effect(device_);
        OcclusionQuery query(device_);
        device_.SetRasterizerState({.cullMode = CullMode::None, .depthBias = 0.001F});
        device_.SetDepthStencilState(DepthStencilState::Default);
        device_.SetBlendState({.writeChannels = {ColorWriteChannels::Green}});
        effect.Apply();
        device_.SetVertexBuffer(corners);
        device_.SetIndexBuffer(IndexBuffer(device_, std::array<std::uint16_t, 3>{0, 1, 9}));
        query.Begin();
        device_.DrawIndexedPrimitives(PrimitiveType::TriangleList, 0, 0, 1);
        query.End();
        query.PixelCount();
    }

    GraphicsDevice& device_;
    std::optional<ComputeEffect> sum_;
};

}  // namespace tessera::test
