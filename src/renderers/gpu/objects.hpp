// The back end's objects: those that the device names by id, and those that lowering needs besides.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>

#include "frame/resource_table.hpp"
#include "renderers/gpu/backend.hpp"
#include "renderers/gpu/garbage.hpp"
#include "renderers/gpu/loop_guard.hpp"

namespace tessera::gpu {

/// Sprites are drawn in runs of at most this many, so that 16 bits index their vertices.
inline constexpr std::uint32_t kSpritesPerRun = 4096;

class Objects {
public:
    Objects(Backend& backend, TransientPool& transients) : backend_(backend), transients_(transients) {}

    /// A texture that holds zeros, whether or not the back end can clear it.
    Kept<Texture> MakeTexture(const frame::TextureDesc& desc);

    void Create(frame::TextureId id, const frame::TextureDesc& desc) { textures_.Emplace(id, MakeTexture(desc)); }
    void Create(frame::BufferId id, const frame::BufferDesc& desc);
    void Create(frame::ProgramId id, const frame::ProgramDesc& desc);

    Texture& operator[](frame::TextureId id) const { return *textures_[id]; }
    Buffer& operator[](frame::BufferId id) const { return *buffers_[id]; }
    Program& operator[](frame::ProgramId id) const { return *programs_[id]; }

    void Destroy(frame::TextureId id) { textures_.Erase(id); }
    void Destroy(frame::BufferId id) { buffers_.Erase(id); }
    void Destroy(frame::ProgramId id) { programs_.Erase(id); }

    LoopGuard& Loops() { return loops_; }

    // These are made on first use.

    Sampler& SamplerFor(const SamplerDesc& desc);
    /// Samples as (0, 0, 0, 1).
    TextureUse Unbound(shader::SamplerShape shape);
    /// The triangles of kSpritesPerRun quads.
    Slice SpriteIndices();
    /// The stock sprite program with no clamp and no palette. Untinted, it ignores the sprites' colours.
    Program& SpriteProgram(bool tinted);

    /// Drops the samplers once there are too many.
    void DiscardSurplus();
    /// What has been dropped since the last batch was submitted.
    Garbage& Discarded() { return discarded_; }

private:
    template <class Id, class T>
    using Table = frame::ResourceTable<Id, Kept<T>>;

    struct SamplerHash {
        std::size_t operator()(const SamplerDesc& desc) const;
    };

    template <class T>
    Kept<T> Keep(std::unique_ptr<T> object) {
        return {object.release(), {&discarded_}};
    }

    Backend& backend_;
    TransientPool& transients_;
    Garbage discarded_;
    LoopGuard loops_{backend_, transients_};
    Table<frame::TextureId, Texture> textures_;
    Table<frame::BufferId, Buffer> buffers_;
    Table<frame::ProgramId, Program> programs_;
    std::unordered_map<SamplerDesc, Kept<Sampler>, SamplerHash> samplers_;
    std::array<Kept<Texture>, 4> unbound_;
    Kept<Buffer> spriteIndices_;
    std::array<std::unique_ptr<Program>, 2> spritePrograms_;
};

}  // namespace tessera::gpu
