// Turns Dear ImGui's triangles into sprites where it can, and draws both kinds in as few runs as order allows.
#pragma once

#include <imgui.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "tessera/graphics_device.hpp"
#include "tessera/sprite_batch.hpp"
#include "tessera/stock_effects.hpp"

namespace tessera::imgui {

/// What the shapes of one draw command share.
struct Look {
    Texture2D texture;
    Rect scissor;
    SamplerState sampler;
};

inline Color Premultiplied(ImU32 packed) {
    const unsigned alpha = packed >> IM_COL32_A_SHIFT & 0xFF;
    const auto channel = [&](int shift) { return std::uint8_t(((packed >> shift & 0xFF) * alpha + 127) / 255); };
    return {channel(IM_COL32_R_SHIFT), channel(IM_COL32_G_SHIFT), channel(IM_COL32_B_SHIFT), std::uint8_t(alpha)};
}

/// Which small cells of the target some rectangles touch.
class Occupancy {
public:
    void Reset(const Viewport& viewport) {
        const int width = std::max(viewport.width, 1), height = std::max(viewport.height, 1);
        last_ = {width - 1, height - 1};
        words_ = width / kCell / 64 + 1;
        cells_.assign(std::size_t(words_) * (height / kCell + 1), 0);
    }
    void Mark(Vector2 low, Vector2 high) {
        ForEachWord(low, high, [](std::uint64_t& word, std::uint64_t bits) { word |= bits; });
    }
    bool Touches(Vector2 low, Vector2 high) {
        std::uint64_t found = 0;
        ForEachWord(low, high, [&](std::uint64_t word, std::uint64_t bits) { found |= word & bits; });
        return found != 0;
    }

private:
    static constexpr int kCell = 2;

    template <class Visit>
    void ForEachWord(Vector2 low, Vector2 high, Visit visit) {
        const auto cell = [](float at, float last) { return (at > 0 ? int(std::min(at, last)) : 0) / kCell; };
        // Only the pixels whose centres lie inside, or all but do.
        constexpr float kInset = 0.49f;
        const int left = cell(low.x + kInset, last_.x), right = cell(high.x - kInset, last_.x);
        const int top = cell(low.y + kInset, last_.y), bottom = cell(high.y - kInset, last_.y);
        for (int word = left / 64; word <= right / 64; ++word) {
            const std::uint64_t bits =
                (~0ULL << std::max(left - 64 * word, 0)) & (~0ULL >> std::max(64 * word + 63 - right, 0));
            for (int row = top; row <= bottom; ++row) visit(cells_[std::size_t(row) * words_ + word], bits);
        }
    }

    Vector2 last_{0};
    int words_ = 0;
    std::vector<std::uint64_t> cells_;
};

/// The queued sprites are drawn before the queued triangles, so a sprite may join them only if it touches none of
/// those.
class DrawQueue {
public:
    explicit DrawQueue(GraphicsDevice& device) : batch_(device), effect_(device), white_(device, {1, 1}) {
        white_.SetData(std::array{Color::White});
        effect_.vertexColorEnabled = true;
    }

    /// A vertex at `origin` goes to the viewport's corner.
    void Start(Vector2 origin, Vector2 scale) {
        origin_ = origin;
        scale_ = scale;
        looks_.clear();
        Forget();
    }

    /// `whiteUv` is where the look's texture is known to be white, if anywhere.
    void Add(const Look& look, const ImDrawVert* vertices, std::span<const ImDrawIdx> indices, const ImVec2* whiteUv) {
        looks_.push_back({look, sprites_.size(), vertices_.size()});
        for (std::size_t i = 0; i + 3 <= indices.size();) {
            const bool quad =
                i + 6 <= indices.size() && indices[i + 3] == indices[i] && indices[i + 4] == indices[i + 2];
            if (quad && AddSprite(vertices[indices[i]], vertices[indices[i + 1]], vertices[indices[i + 2]],
                                  vertices[indices[i + 5]], whiteUv)) {
                i += 6;
            } else {
                AddTriangle({&vertices[indices[i]], &vertices[indices[i + 1]], &vertices[indices[i + 2]]});
                i += 3;
            }
        }
    }

    void Flush() {
        for (std::size_t i = 0; i < looks_.size(); ++i)
            DrawSprites(looks_[i], i + 1 < looks_.size() ? looks_[i + 1].firstSprite : sprites_.size());
        for (std::size_t i = 0; i < looks_.size(); ++i)
            DrawTriangles(looks_[i], i + 1 < looks_.size() ? looks_[i + 1].firstVertex : vertices_.size());
        if (!looks_.empty()) looks_ = {{looks_.back().look, 0, 0}};
        Forget();
    }

private:
    static constexpr RasterizerState kScissored{.cullMode = CullMode::None, .scissorTestEnable = true};

    struct Stretch {
        Look look;
        std::size_t firstSprite, firstVertex;
    };

    /// A solid one has no source.
    struct Queued {
        Vector2 position, size;
        Rect source;
        Color color;
    };

    Vector2 Place(ImVec2 point) const { return (Vector2{point.x, point.y} - origin_) * scale_; }

    void Forget() {
        sprites_.clear();
        vertices_.clear();
        occupied_.Reset(batch_.GetDevice().GetViewport());
    }

    /// The corners go clockwise from the top left. False if they are not an upright rectangle of whole texels.
    bool AddSprite(const ImDrawVert& a, const ImDrawVert& b, const ImDrawVert& c, const ImDrawVert& d,
                   const ImVec2* whiteUv) {
        const auto upright = [&](ImVec2 ImDrawVert::* field) {
            return (a.*field).y == (b.*field).y && (b.*field).x == (c.*field).x && (c.*field).y == (d.*field).y &&
                   (d.*field).x == (a.*field).x;
        };
        if (!upright(&ImDrawVert::pos) || !upright(&ImDrawVert::uv) || a.col != b.col || a.col != c.col ||
            a.col != d.col)
            return false;
        Rect source;
        const auto isWhite = [&](ImVec2 uv) { return whiteUv && uv.x == whiteUv->x && uv.y == whiteUv->y; };
        if (!isWhite(a.uv) || !isWhite(c.uv)) {
            const Texture2D& texture = looks_.back().look.texture;
            const Vector2 size(texture.Width(), texture.Height());
            const Vector4 texels{Vector2{a.uv.x, a.uv.y} * size, Vector2{c.uv.x, c.uv.y} * size};
            glm::ivec4 whole;
            for (int i = 0; i < 4; ++i) {
                if (!(texels[i] >= 0 && texels[i] <= size[i % 2])) return false;
                whole[i] = int(texels[i] + 0x1p-9f);
                if (std::abs(texels[i] - float(whole[i])) > 0x1p-9f) return false;
            }
            source = {whole.x, whole.y, whole.z - whole.x, whole.w - whole.y};
            if (source.IsEmpty()) return false;
        }
        const Vector2 from = Place(a.pos), to = Place(c.pos);
        if (!vertices_.empty() && occupied_.Touches(glm::min(from, to), glm::max(from, to))) Flush();
        sprites_.push_back({from, to - from, source, Premultiplied(a.col)});
        return true;
    }

    void AddTriangle(const std::array<const ImDrawVert*, 3>& corners) {
        Vector2 low = Place(corners[0]->pos), high = low;
        for (const ImDrawVert* corner : corners) {
            const Vector2 at = Place(corner->pos);
            low = glm::min(low, at);
            high = glm::max(high, at);
            vertices_.push_back({{at, 0}, Premultiplied(corner->col), {corner->uv.x, corner->uv.y}});
        }
        occupied_.Mark(low, high);
    }

    void DrawSprites(const Stretch& stretch, std::size_t end) {
        if (stretch.firstSprite == end) return;
        batch_.GetDevice().SetScissorRect(stretch.look.scissor);
        batch_.Begin({.sampler = stretch.look.sampler, .rasterizer = kScissored});
        for (std::size_t i = stretch.firstSprite; i < end; ++i) {
            const auto& [position, size, source, color] = sprites_[i];
            if (source.IsEmpty()) batch_.Draw(white_, {.position = position, .size = size, .color = color});
            else batch_.Draw(stretch.look.texture, {position, size, source, color});
        }
        batch_.End();
    }

    void DrawTriangles(const Stretch& stretch, std::size_t end) {
        if (stretch.firstVertex == end) return;
        GraphicsDevice& device = batch_.GetDevice();
        device.SetScissorRect(stretch.look.scissor);
        device.SetBlendState(BlendState::AlphaBlend);
        device.SetDepthStencilState(DepthStencilState::None);
        device.SetRasterizerState(kScissored);
        device.SetSamplerState(0, stretch.look.sampler);
        const Viewport viewport = device.GetViewport();
        const float edge = device.GetPixelCenter() == PixelCenter::Integer ? 0.5f : 0;
        effect_.projection =
            CreateOrthographicOffCenter(edge, float(viewport.width) + edge, float(viewport.height) + edge, edge, -1, 1);
        effect_.texture = stretch.look.texture;
        effect_.Apply();
        device.DrawUserPrimitives(PrimitiveType::TriangleList,
                                  std::span(vertices_).subspan(stretch.firstVertex, end - stretch.firstVertex));
    }

    SpriteBatch batch_;
    BasicEffect effect_;
    Texture2D white_;
    Vector2 origin_{0}, scale_{1};
    std::vector<Stretch> looks_;
    std::vector<Queued> sprites_;
    std::vector<VertexPositionColorTexture> vertices_;
    Occupancy occupied_;
};

}  // namespace tessera::imgui
