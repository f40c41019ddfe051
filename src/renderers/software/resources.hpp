// The software renderer's objects, as its passes find them.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "frame/resource_table.hpp"
#include "renderers/software/multisample_buffer.hpp"
#include "renderers/software/pages.hpp"
#include "shader/cpu_kernel.hpp"

namespace tessera::software {

class Texture;

/// One variant of a program, ready to run.
struct Program {
    std::shared_ptr<const shader::Program> source;
    std::uint32_t variant = 0;
    std::unique_ptr<shader::CpuKernel> vertex, fragment, compute;
};

struct Resources {
    /// Colour textures, and the sampled copies of depth textures.
    frame::ResourceTable<frame::TextureId, Texture> textures;
    /// One for each layer of a multisampled colour texture.
    frame::ResourceTable<frame::TextureId, std::vector<MultisampleBuffer>> samples;
    frame::ResourceTable<frame::BufferId, Pages> buffers;
    frame::ResourceTable<frame::ProgramId, Program> programs;
    frame::ResourceTable<frame::QueryId, std::atomic<std::uint64_t>> queries;
};

}  // namespace tessera::software
