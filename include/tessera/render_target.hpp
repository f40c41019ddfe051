// Textures that can be drawn to. Samples are resolved and mips are generated before anything reads them.
#pragma once

#include "tessera/texture.hpp"

namespace tessera {

/// Binding a DiscardContents target clears it to opaque black, depth 1 and stencil 0. The other two keep everything.
enum class RenderTargetUsage { DiscardContents, PreserveContents, PlatformContents };

struct RenderTargetOptions {
    int width = 0, height = 0;
    DepthFormat depth = DepthFormat::None;
    /// 1, 2, 4 or 8 (0 means 1). A count that the renderer lacks is refused: see GraphicsDevice::BestSampleCount.
    int samples = 1;
    SurfaceFormat format = SurfaceFormat::Color;
    bool mipmaps = false;
    RenderTargetUsage usage = RenderTargetUsage::PreserveContents;
    /// Allows DepthTexture(). Needs a depth format and one sample.
    bool sampledDepth = false;
    /// Compute shaders may bind it as an image.
    bool storage = false;
};

class TESSERA_API RenderTarget2D : public Texture2D {
public:
    RenderTarget2D(GraphicsDevice& device, const RenderTargetOptions& options);

    DepthFormat DepthStencilFormat() const;
    int SampleCount() const;
    RenderTargetUsage Usage() const;
    /// The depth buffer, for a shadow sampler or to be sampled as (depth, 1, 1, 1). It has no SetData or GetData.
    Texture2D DepthTexture() const;
};

struct RenderTargetCubeOptions {
    int size = 0;
    /// The faces share one depth buffer.
    DepthFormat depth = DepthFormat::None;
    int samples = 1;
    SurfaceFormat format = SurfaceFormat::Color;
    bool mipmaps = false;
    RenderTargetUsage usage = RenderTargetUsage::PreserveContents;
};

class TESSERA_API RenderTargetCube : public TextureCube {
public:
    RenderTargetCube(GraphicsDevice& device, const RenderTargetCubeOptions& options);

    DepthFormat DepthStencilFormat() const;
    int SampleCount() const;
    RenderTargetUsage Usage() const;
};

/// A flat target, or one face of a cube.
class RenderTargetBinding {
public:
    RenderTargetBinding(const RenderTarget2D& target) : target_(target) {}
    RenderTargetBinding(const RenderTargetCube& target, CubeMapFace face) : target_(target), face_(face) {}

    const Texture& Target() const { return target_; }
    CubeMapFace Face() const { return face_; }
    bool operator==(const RenderTargetBinding& other) const { return target_ == other.target_ && face_ == other.face_; }

private:
    friend struct device::Access;
    RenderTargetBinding(Texture target, CubeMapFace face) : target_(std::move(target)), face_(face) {}

    Texture target_;
    CubeMapFace face_ = CubeMapFace::PositiveX;
};

}  // namespace tessera
