#include "renderers/software/sprites/texture_cache.hpp"

#include <algorithm>
#include <cstring>

#include "renderers/software/pixels/texel_spans.hpp"

namespace tessera::software::sprites {
namespace {

/// A survey waits one frame more for each this many texels, which bounds the work wasted on a texture that keeps
/// changing.
constexpr std::uint64_t kTexelsPerFrame = 1 << 20;
constexpr int kTexelsPerJob = 1 << 14;

void WriteBorder(const PixelBuffer& texels, Border border) {
    const auto write = [&](int x, int y) { std::memcpy(texels.Row(y) + 4 * std::ptrdiff_t(x), &border.color, 4); };
    for (int y = -1; border.alongU && y <= texels.height; ++y) write(-1, y), write(texels.width, y);
    for (int x = -1; border.alongV && x <= texels.width; ++x) write(x, -1), write(x, texels.height);
}

}  // namespace

Border Border::Of(const SamplerState& state) {
    constexpr Color kColors[] = {Color::Transparent, Color::Black, Color::White};
    const Border border{state.addressU == TextureAddressMode::Border, state.addressV == TextureAddressMode::Border,
                        kColors[int(state.borderColor)]};
    return border ? border : Border{};
}

TextureCache::Entry& TextureCache::EntryOf(frame::TextureId id) {
    if (id.index >= entries_.size()) entries_.resize(id.index + 1);
    Entry& entry = entries_[id.index];
    if (entry.id != id) entry = {id};
    return entry;
}

const Texture& TextureCache::AsColor(frame::TextureId id, Border border) {
    const Texture& source = resources_.textures[id];
    const frame::TextureDesc& desc = source.Desc();
    std::vector<Copy>& copies = EntryOf(id).copies;
    auto copy = std::ranges::find(copies, border, &Copy::border);
    if (copy == copies.end()) {
        // As with a storage image, any level is written through its view.
        const frame::TextureDesc colors{
            .width = desc.width, .height = desc.height, .levels = desc.levels, .storage = true};
        copy = copies.insert(copy, {border, std::make_unique<Texture>(colors, level_)});
    }
    Texture& texture = *copy->texture;
    if (copy->version == source.Version()) return texture;

    for (const frame::TextureRegion& region : source.ChangesSince(copy->version)) Convert(source, region, texture);
    texture.Touch();
    for (int level = 0; level < desc.levels; ++level) WriteBorder(texture.Texels(level), border);
    copy->version = source.Version();
    return texture;
}

void TextureCache::Convert(const Texture& source, const frame::TextureRegion& region, Texture& copy) {
    const PixelBuffer from = source.Texels(region.level), to = copy.Texels(region.level);
    const std::ptrdiff_t texelBytes = source.Layout().texelBytes;
    const TexelSpans& spans = TexelSpansFor(level_);
    const int rowsPerJob = std::max(1, kTexelsPerJob / region.width);
    workers_.ForEach((region.height + rowsPerJob - 1) / rowsPerJob, [&](int job, int /*thread*/) {
        shader::Row rgba[4];
        for (int row = job * rowsPerJob; row < std::min(region.height, (job + 1) * rowsPerJob); ++row) {
            if (from.format == SurfaceFormat::ColorSrgb) {
                spans.linearize(from.Row(region.y + row) + region.x * texelBytes, region.width,
                                to.Row(region.y + row) + region.x * texelBytes);
                continue;
            }
            for (int column = 0; column < region.width; column += shader::kBatchLanes) {
                const int count = std::min(shader::kBatchLanes, region.width - column);
                const std::ptrdiff_t x = region.x + column;
                spans.CodecOf(from.format).decode(from.Row(region.y + row) + x * texelBytes, count, rgba);
                spans.EncodeExactly(to.format, rgba, count, to.Row(region.y + row) + 4 * x);
            }
        }
    });
}

const Opacity* TextureCache::OpacityOf(frame::TextureId id, const PixelBuffer& texels, bool linear,
                                       std::uint64_t frame) {
    Survey& survey = EntryOf(id).survey;
    const std::uint64_t version = resources_.textures[id].Version();
    if (survey.version != version) survey = {version, frame};
    std::unique_ptr<Opacity>& opacity = survey.byFilter[linear];
    if (!opacity && frame > survey.sinceFrame + std::uint64_t(texels.width) * texels.height / kTexelsPerFrame)
        opacity = std::make_unique<Opacity>(texels, linear, ++surveys_, workers_, level_);
    return opacity.get();
}

void TextureCache::Sweep() {
    if (entries_.empty()) return;
    Entry& entry = entries_[swept_++ % entries_.size()];
    if (!resources_.textures.Find(entry.id)) entry = {};
}

}  // namespace tessera::software::sprites
