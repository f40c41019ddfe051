// The back end's objects: those that the device names by id, and those that lowering needs besides.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "frame/resource_table.hpp"
#include "renderers/gpu/backend.hpp"
#include "renderers/gpu/loop_guard.hpp"

namespace tessera::gpu {

using Garbage = std::vector<std::unique_ptr<Resource>>;

/// Sprites are drawn in runs of at most this many, so that 16 bits index their vertices.
inline constexpr std::uint32_t kSpritesPerRun = 4096;

class Objects {
public:
    Objects(Backend& backend, TransientPool& transients) : backend_(backend), transients_(transients) {}

    /// A texture that holds zeros, whether or not the back end can clear it.
    std::unique_ptr<Texture> MakeTexture(const frame::TextureDesc& desc);

    void Create(frame::TextureId id, const frame::TextureDesc& desc) { textures_.Emplace(id, MakeTexture(desc)); }
    void Create(frame::BufferId id, const frame::BufferDesc& desc);
    void Create(frame::ProgramId id, const frame::ProgramDesc& desc);

    Texture& operator[](frame::TextureId id) const { return *textures_[id]; }
    Buffer& operator[](frame::BufferId id) const { return *buffers_[id]; }
    Program& operator[](frame::ProgramId id) const { return *programs_[id]; }

    void Discard(frame::TextureId id, Garbage& garbage) { Discard(textures_, id, garbage); }
    void Discard(frame::BufferId id, Garbage& garbage) { Discard(buffers_, id, garbage); }
    void Discard(frame::ProgramId id, Garbage& garbage) { Discard(programs_, id, garbage); }

    LoopGuard& Loops() { return loops_; }

    // These are made on first use.

    Sampler& SamplerFor(const SamplerDesc& desc);
    /// Samples as (0, 0, 0, 1).
    TextureUse Unbound(shader::SamplerShape shape);
    /// The triangles of kSpritesPerRun quads.
    Slice SpriteIndices();
    /// The stock sprite program with no clamp and no palette. Untinted, it ignores the sprites' colours.
    Program& SpriteProgram(bool tinted);

    /// Objects that could not be filled, and the samplers once there are too many.
    void DiscardSurplus(Garbage& garbage);

private:
    template <class Id, class T>
    using Table = frame::ResourceTable<Id, std::unique_ptr<T>>;

    struct SamplerHash {
        std::size_t operator()(const SamplerDesc& desc) const;
    };

    template <class Id, class T>
    static void Discard(Table<Id, T>& table, Id id, Garbage& garbage) {
        if (const auto slot = table.Erase(id)) garbage.push_back(std::move(*slot));
    }

    /// If `fill` throws, the object is kept, since the open batch may already name it.
    template <class T, class Fill>
    std::unique_ptr<T> Filled(std::unique_ptr<T> object, Fill fill);

    Backend& backend_;
    TransientPool& transients_;
    LoopGuard loops_{backend_, transients_};
    Table<frame::TextureId, Texture> textures_;
    Table<frame::BufferId, Buffer> buffers_;
    Table<frame::ProgramId, Program> programs_;
    std::unordered_map<SamplerDesc, std::unique_ptr<Sampler>, SamplerHash> samplers_;
    std::array<std::unique_ptr<Texture>, 4> unbound_;
    std::unique_ptr<Buffer> spriteIndices_;
    std::array<std::unique_ptr<Program>, 2> spritePrograms_;
    Garbage abandoned_;
};

}  // namespace tessera::gpu
