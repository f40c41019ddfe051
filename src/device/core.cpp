#include "device/core.hpp"

namespace tessera::device {

Core::Core(GraphicsDevice& owner, const DeviceOptions& options, const startup::Environment& environment)
    : owner(&owner),
      output(options, environment),
      rules(output.RendererName(), output.Renderer().Info().profile, output.Options().profile),
      recorder(output.Renderer(), *registry, output.Options().flushEveryCommand),
      pipeline(*this, rules, recorder, output.Options().pixelCenter),
      targets(*this, rules, recorder, pipeline) {
    targets.InstallBackBuffer(MakeBackBuffer(output.Parameters()));
}

Core::~Core() = default;

std::shared_ptr<TextureState> Core::MakeTexture(std::string_view kind, const frame::TextureDesc& desc) {
    auto texture = Make<TextureState>(kind);
    texture->desc = desc;
    texture->id = recorder.CreateTexture(desc);
    return texture;
}

std::shared_ptr<TextureState> Core::MakeTarget(std::string_view kind, const frame::TextureDesc& desc, DepthFormat depth,
                                               RenderTargetUsage usage, bool sampledDepth) {
    auto target = MakeTexture(kind, desc);
    target->usage = usage;
    if (depth != DepthFormat::None) {
        target->depthBuffer = MakeTexture("depth texture", {.width = desc.width,
                                                            .height = desc.height,
                                                            .depth = depth,
                                                            .samples = desc.samples,
                                                            .renderTarget = true,
                                                            .sampled = sampledDepth});
        target->depthBuffer->internal = true;
    }
    return target;
}

std::shared_ptr<TextureState> Core::MakeBackBuffer(const PresentationParameters& parameters) {
    auto backBuffer = MakeTarget(
        "back buffer",
        {.width = parameters.width,
         .height = parameters.height,
         .format = parameters.format,
         .samples = parameters.samples,
         .renderTarget = true},
        parameters.depth,
        parameters.discardContents ? RenderTargetUsage::DiscardContents : RenderTargetUsage::PreserveContents);
    backBuffer->internal = true;
    return backBuffer;
}

Core& Access::CoreOf(const GraphicsDevice& device) {
    if (!device.core_) Fail<ObjectDisposedError>("the GraphicsDevice has been disposed or moved from");
    return *device.core_;
}

}  // namespace tessera::device
