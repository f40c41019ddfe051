// Finds what a draw or a dispatch names, in the form that kernels take.
#pragma once

#include <span>

#include "frame/frame.hpp"
#include "renderers/software/resources.hpp"
#include "renderers/software/storage.hpp"

namespace tessera::software {

/// What all the commands of one frame work with.
struct FrameContext {
    const frame::Frame& frame;
    const Resources& resources;
    simd::Level level;

    std::span<const std::byte> BytesOf(const frame::BufferRange& range) const {
        if (!range.buffer) return range.bytes.In(frame.data);
        return resources.buffers[range.buffer].Bytes().subspan(range.bytes.first, range.bytes.count);
    }

    /// Samplers and storage. `spriteTexture`, if given, takes slot 0.
    shader::Bindings BindResources(const frame::Shading& shading, const frame::TextureBinding* spriteTexture,
                                   Arena& arena) const;
    /// Completes `bindings` for one stage.
    shader::Bindings BindUniforms(shader::Bindings bindings, const frame::Shading& shading,
                                  const shader::CpuKernel& kernel, Arena& arena) const;
};

}  // namespace tessera::software
