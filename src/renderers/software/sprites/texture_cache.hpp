// What the sprite renderer derives from textures, and keeps while they stay the same.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "renderers/software/pixels/texture.hpp"
#include "renderers/software/resources.hpp"
#include "renderers/software/sprites/opacity.hpp"
#include "renderers/software/worker_pool.hpp"
#include "tessera/states.hpp"

namespace tessera::software::sprites {

/// The sides on which a sampler reads its border, and what it reads there.
struct Border {
    bool alongU = false, alongV = false;
    Color color = Color::Transparent;

    static Border Of(const SamplerState& state);
    explicit operator bool() const { return alongU || alongV; }
    bool operator==(const Border&) const = default;
};

/// Results are valid until the texture changes or is destroyed.
class TextureCache {
public:
    TextureCache(const Resources& resources, WorkerPool& workers, simd::Level level)
        : resources_(resources), workers_(workers), level_(level) {}

    /// The texture in the Color format, which the fused kernels read, with any border in its guard texels.
    const Texture& AsColor(frame::TextureId id, Border border);
    /// Of `texels`, which are the texture's or its copy's. Null until it has stayed the same for long enough to repay
    /// the survey.
    const Opacity* OpacityOf(frame::TextureId id, const PixelBuffer& texels, bool linear, std::uint64_t frame);
    /// Frees a little of what was kept for destroyed textures.
    void Sweep();

private:
    struct Copy {
        Border border;
        std::unique_ptr<Texture> texture;
        std::uint64_t version = 0;
    };
    struct Survey {
        std::uint64_t version = 0, sinceFrame = 0;
        std::array<std::unique_ptr<Opacity>, 2> byFilter{};
    };
    struct Entry {
        frame::TextureId id{};
        std::vector<Copy> copies{};
        Survey survey{};
    };

    Entry& EntryOf(frame::TextureId id);
    void Convert(const Texture& source, const frame::TextureRegion& region, Texture& copy);

    const Resources& resources_;
    WorkerPool& workers_;
    simd::Level level_;
    std::vector<Entry> entries_;
    std::size_t swept_ = 0;
    std::uint64_t surveys_ = 0;
};

}  // namespace tessera::software::sprites
