// Probes can fail: each capability has a lie that only its last rung catches.
#include "probes/probes.hpp"

#include <map>

#include "device/wrapped_device.hpp"
#include "shader/program.hpp"
#include "support/conformance.hpp"

namespace tessera::test {
namespace {

using frame::Frame;
using probes::Proof;

template <class Item>
Meddling Each(std::vector<Item> Frame::* array, void (*change)(std::type_identity_t<Item>&)) {
    return {.frame = [=](Frame& frame) { std::ranges::for_each(frame.*array, change); }};
}

template <class Command>
Meddling EachCommand(void (*change)(Command&)) {
    return {.frame = [=](Frame& frame) { ForEach<Command>(frame, change); }};
}

/// Draws with the stock sprite program in place of a custom one.
Meddling IgnoresCustomShaders() {
    return {
        .program = [](frame::ProgramDesc& desc) { desc.program = shader::StockProgram(shader::StockEffect::Sprite); },
        .frame =
            [](Frame& frame) {
                for (frame::Draw& draw : frame.draws) draw.shading.textures = {std::uint32_t(frame.textures.size()), 2};
                if (!frame.draws.empty()) frame.textures.resize(frame.textures.size() + 2);
            }};
}

/// Loses the low bits of each channel of a texel with so many bytes.
Meddling LosesPrecision(std::size_t texelBytes) {
    return {.texels = [=](std::span<std::byte> bytes) {
        for (std::size_t at = 0; bytes.size() == texelBytes && at < bytes.size(); at += texelBytes / 4)
            std::ranges::fill(bytes.subspan(at, texelBytes / 8), std::byte{0});
    }};
}

Meddling LieAbout(Capability capability) {
    using frame::RenderState;
    switch (capability) {
        case Capability::ThreeD:
            return Each(&Frame::textures, [](frame::TextureBinding& binding) { binding.texture = {}; });
        case Capability::DepthStencilBuffer:
            return Each(&Frame::states, [](RenderState& state) { state.depthStencil = DepthStencilState::None; });
        case Capability::MultiSampleAntiAliasing:
            return EachCommand<frame::Pass>([](frame::Pass& pass) { pass.colors[0].resolve = false; });
        case Capability::MultipleRenderTargets:
            return EachCommand<frame::Pass>([](frame::Pass& pass) { pass.colorCount = 1; });
        case Capability::AnisotropicFiltering:
            return Each(&Frame::samplers, [](SamplerState& sampler) { sampler = SamplerState::LinearClamp; });
        case Capability::WireFrame:
            return Each(&Frame::states, [](RenderState& state) { state.rasterizer.fillMode = FillMode::Solid; });
        case Capability::OcclusionQuery:
            return Each(&Frame::states, [](RenderState& state) {
                if (state.occlusion) state.depthStencil.depthFunction = CompareFunction::Always;
            });
        case Capability::CustomEffects:
        case Capability::CompiledEffects: return IgnoresCustomShaders();
        case Capability::Texture3D:
            return EachCommand<frame::TextureUpload>(
                [](frame::TextureUpload& upload) { upload.data.count /= std::exchange(upload.region.layers, 1); });
        case Capability::MultiStreamVertexInput:
            return Each(&Frame::attributes, [](frame::VertexAttribute& attribute) { attribute.stream = 0; });
        case Capability::Instancing:
            return Each(&Frame::streams,
                        [](frame::VertexStream& stream) { stream.frequency = std::min(stream.frequency, 1U); });
        case Capability::StencilBuffer:
            return Each(&Frame::states, [](RenderState& state) { state.depthStencil.stencilEnable = false; });
        case Capability::AdditiveBlending:
            return Each(&Frame::states, [](RenderState& state) { state.blend = BlendState::AlphaBlend; });
        case Capability::FloatRenderTargets: return LosesPrecision(16);
        case Capability::HalfFloatRenderTargets: return LosesPrecision(8);
        case Capability::HalfFloatTextureLinearFiltering:
            return Each(&Frame::samplers, [](SamplerState& sampler) { sampler = SamplerState::PointClamp; });
        case Capability::ComputeShaders:
            return EachCommand<frame::Dispatch>([](frame::Dispatch& dispatch) { dispatch.groups = {1, 1, 1}; });
        case Capability::IndirectDraw:
            return Each(&Frame::draws, [](frame::Draw& draw) {
                auto& mesh = std::get<frame::MeshGeometry>(draw.geometry);
                mesh.arguments = {};
                mesh.elements = {0, 6};
            });
    }
    return {};
}

probes::Finding Examine(const Meddling& meddling, Capability capability, const char* renderer = "software") {
    GraphicsDevice device = WrappedDevice(meddling, {.width = 8, .height = 4, .renderers = {renderer}});
    return probes::Examine(device, renderer, capability);
}

class EveryCapability : public testing::TestWithParam<int> {};

TEST_P(EveryCapability, IsProvedByPixelsAndItsLieIsCaught) {
    const auto capability = Capability(GetParam());
    const probes::Finding honest = Examine({}, capability);
    EXPECT_EQ(honest.problem, "");
    if (honest.proof < Proof::Created) GTEST_SKIP() << "this build was made without what the probe needs";
    EXPECT_EQ(honest.proof, Proof::Pixels);

    const probes::Finding lying = Examine(LieAbout(capability), capability);
    EXPECT_EQ(lying.proof, Proof::Engaged) << lying.problem;
    EXPECT_THAT(lying.problem, testing::HasSubstr("differ"));
    EXPECT_THAT(lying.claim, testing::HasSubstr("renderer: software"));
    EXPECT_NE(lying.actual, lying.expected);
}

TEST_P(EveryCapability, IsRefusedByNameWhenTheAnswerIsNo) {
    const auto capability = Capability(GetParam());
    const auto withdraw = [&](CapabilityProfile& profile) {
        for (FeatureAnswer& answer : profile.features) {
            const FeatureAnswer kept = std::exchange(answer, {});
            if (!profile.Supports(capability)) return;
            answer = kept;
        }
    };
    const probes::Finding finding = Examine({.profile = withdraw}, capability);
    EXPECT_FALSE(finding.supported);
    EXPECT_EQ(finding.proof, Proof::None);
    EXPECT_EQ(finding.problem, "");
}

TEST_P(EveryCapability, CompletesOnHeadless) {
    const probes::Finding finding = Examine({}, Capability(GetParam()), "headless");
    EXPECT_EQ(finding.problem, "");
    EXPECT_TRUE(finding.proof == Proof::Completed || finding.proof < Proof::Created) << Name(finding.proof);
}

INSTANTIATE_TEST_SUITE_P(Probes, EveryCapability, testing::Range(0, kCapabilityCount),
                         [](const auto& info) { return std::string(Name(Capability(info.param))); });

TEST(Probes, StopAtTheRungThatBreaks) {
    const auto proofWith = [](const Meddling& meddling) {
        const probes::Finding finding = Examine(meddling, Capability::DepthStencilBuffer);
        EXPECT_NE(finding.problem, "");
        return finding.proof;
    };
    const auto noDepth = [](frame::TextureDesc& desc) {
        if (desc.depth == DepthFormat::Depth24) throw Error("out of memory");
    };
    EXPECT_EQ(proofWith({.texture = noDepth}), Proof::Reported);
    EXPECT_EQ(proofWith({.frame = [](Frame&) { throw Error("the driver failed"); }}), Proof::Created);
    EXPECT_EQ(proofWith({.frame = [](Frame& frame) { frame.Clear(); }}), Proof::Completed);

    GraphicsDevice device = WrappedDevice({});
    EXPECT_EQ(probes::Examine(device, "vulkan", Capability::ThreeD).proof, Proof::Completed);
}

TEST(Probes, CatchAFalseFormatUsageAndAFalseLimit) {
    GraphicsDevice device =
        WrappedDevice({.profile =
                           [](CapabilityProfile& profile) {
                               Only2D(profile);
                               profile.limits = {};
                               profile.Set(Limit::MaxTextureDimension, 512);
                               profile.formats[int(SurfaceFormat::Color)].Set(FormatUsage::StorageAtomic, true);
                           },
                       .texture =
                           [](frame::TextureDesc& desc) {
                               if (desc.width > 256) throw Error("too wide");
                               if (desc.format == SurfaceFormat::Bgra4444) desc.format = SurfaceFormat::Bgr565;
                           }});
    std::map<std::string, std::string> problems;
    probes::ExamineAll(device, "software",
                       {.found = [&](const probes::Finding& finding) { problems[finding.name] = finding.problem; }});
    EXPECT_EQ(problems.at("Bgr565.Sampled"), "");
    EXPECT_NE(problems.at("Bgra4444.Sampled"), "");
    EXPECT_NE(problems.at("Color.StorageAtomic"), "");
    EXPECT_EQ(problems.at("MaxTextureDimension"), "too wide");
}

TEST(Capabilities, AreNoUntilSomeoneSaysOtherwise) {
    CapabilityProfile profile;
    for (int index = 0; index < kCapabilityCount; ++index) EXPECT_FALSE(profile.Supports(Capability(index)));
    EXPECT_THROW(profile.Supports(Capability(kCapabilityCount)), ArgumentError);

    profile.Set(Feature::InstancedDrawing, true, "one \"stream\"");
    profile.Set(Limit::MaxSamples, 4);
    profile.formats[0].Set(FormatUsage::Sampled, false);
    EXPECT_TRUE(profile.Supports(Capability::Instancing));
    EXPECT_THAT(profile.ToText(), testing::ContainsRegex("InstancedDrawing +Restricted: one \"stream\""));
    for (const char* part : {R"("note": "one \"stream\"")", R"("MaxSamples": 4)", R"("MaxAnisotropy": null)",
                             R"("Sampled": "Unsupported")", R"("Filterable": "Unknown")"})
        EXPECT_THAT(profile.ToJson(), testing::HasSubstr(part));
}

TEST(DrawClaim, DescribesTheLastDrawEvenAfterItsFrameHasGone) {
    GraphicsDevice device = WrappedDevice({});
    EXPECT_THAT(device.DescribeLastDraw(), testing::HasSubstr("none so far"));
    const VertexDeclaration colors{{0, VertexElementFormat::Color, VertexElementUsage::Color}};
    device.SetVertexBuffers({{VertexBuffer(device, std::array<VertexPosition, 3>{})},
                             {VertexBuffer(device, colors, std::array<Color, 2>{}), 0, 2}});
    device.SetIndexBuffer(IndexBuffer(device, std::array{0, 1, 2}));
    ApplyPixelEffect(device);
    device.DrawInstancedPrimitives(PrimitiveType::TriangleList, 0, 0, 1, 3);
    device.Finish();
    device.SetVertexBuffer(nullptr);
    for (const char* part :
         {"software (CPU)", "(built in)", "host: ", "32-bit indices", "3 instances", "stream 0: stride 12, per vertex",
          "stream 1: stride 4, every 2 instances; \"color\" Color at 0", "BasicEffect", "native kernels",
          "ThreeD, DepthStencilBuffer, MultiStreamVertexInput, Instancing\n"})
        EXPECT_THAT(device.DescribeLastDraw(), testing::HasSubstr(part));
}

}  // namespace
}  // namespace tessera::test
