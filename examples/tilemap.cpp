// Scrolls over a map from the Tiled editor, at fractional positions and zoom, with no seams from an unpadded atlas.
// Usage: tilemap MAP.json [OUT.png]. The map has one tile set, and its layers are CSV, or base64 with zlib.
#include <zlib.h>

#include <cmath>
#include <cstdio>
#include <fstream>
#include <nlohmann/json.hpp>
#include <numbers>
#include <tessera/tessera.hpp>

using namespace tessera;
using nlohmann::json;

namespace {

json ReadJson(const std::filesystem::path& path) {
    std::ifstream file(path);
    if (!file) throw LoadError("cannot read " + path.string());
    return json::parse(file);
}

std::vector<std::uint32_t> ReadCells(const json& layer) {
    if (layer.at("data").is_array()) return layer.at("data");
    constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::vector<Bytef> packed;
    unsigned bits = 0, count = 0;
    for (const char letter : layer.at("data").get<std::string>()) {
        if (letter == '=') break;
        bits = bits << 6 | kDigits.find(letter);
        count += 6;
        if (count >= 8) packed.push_back(Bytef(bits >> (count -= 8)));
    }
    std::vector<std::uint32_t> cells(layer.at("width").get<std::size_t>() * layer.at("height").get<std::size_t>());
    uLongf size = cells.size() * sizeof(cells[0]);
    if (uncompress(reinterpret_cast<Bytef*>(cells.data()), &size, packed.data(), packed.size()) != Z_OK) {
        throw LoadError("a layer is damaged, or is not compressed with zlib");
    }
    return cells;
}

class TileMap : public Game {
public:
    explicit TileMap(std::filesystem::path path) : path_(std::move(path)) {}

private:
    void LoadContent() override {
        const json map = ReadJson(path_), entry = map.at("tilesets").at(0);
        const auto setPath =
            entry.contains("source") ? path_.parent_path() / entry.at("source").get<std::string>() : path_;
        const json set = entry.contains("source") ? ReadJson(setPath) : entry;
        atlas_ = Texture2D::FromFile(GetDevice(), setPath.parent_path() / set.at("image").get<std::string>());
        batch_.emplace(GetDevice());

        const int width = set.at("tilewidth"), height = set.at("tileheight"), columns = set.at("columns");
        const int across = map.at("width"), first = entry.at("firstgid");
        const int margin = set.value("margin", 0), spacing = set.value("spacing", 0);
        const Vector2 cell(width, height);
        size_ = {across * width, map.at("height").get<int>() * height};
        for (const json& layer : map.at("layers")) {
            if (layer.at("type") != "tilelayer" || !layer.value("visible", true)) continue;
            const std::vector<std::uint32_t> cells = ReadCells(layer);
            for (int i = 0; i < std::ssize(cells); ++i) {
                // The top bits of a cell are its flips.
                const int tile = int(cells[i] & 0x0FFFFFFF) - first;
                if (tile < 0) continue;
                const bool mirrorX = cells[i] >> 31, mirrorY = cells[i] >> 30 & 1, diagonal = cells[i] >> 29 & 1;
                // A flip about the diagonal is a vertical flip and then a quarter turn.
                const int flip = diagonal ? int(mirrorY) | int(!mirrorX) << 1 : int(mirrorX) | int(mirrorY) << 1;
                tiles_.push_back({.position = (Vector2(i % across, i / across) + 0.5f) * cell,
                                  .source = Rect{margin + tile % columns * (width + spacing),
                                                 margin + tile / columns * (height + spacing), width, height},
                                  .rotation = diagonal ? std::numbers::pi_v<float> / 2 : 0,
                                  .origin = cell / 2.0f,
                                  .flip = SpriteEffects(flip)});
            }
        }
    }

    void Draw(const GameTime& time) override {
        const Viewport screen = GetDevice().GetViewport();
        const float zoom = 0.47f + 0.06f * std::sin(time.TotalSeconds() * 0.7f);
        const Vector2 slack = size_ * zoom - Vector2(screen.width, screen.height);
        const Vector2 camera(slack.x * (0.5f - 0.5f * std::cos(time.TotalSeconds() * 0.3f)), slack.y);

        GetDevice().Clear(Color::CornflowerBlue);
        batch_->Begin(
            {.transform = CreateTranslation({-camera, 0}) * CreateScale({zoom, zoom, 1}), .clampToSource = true});
        for (const Sprite& tile : tiles_) batch_->Draw(*atlas_, tile);
        batch_->End();
    }

    std::filesystem::path path_;
    std::optional<Texture2D> atlas_;
    std::optional<SpriteBatch> batch_;
    std::vector<Sprite> tiles_;
    Vector2 size_{0};
};

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 2) throw ArgumentError("usage: tilemap MAP.json [OUT.png]");
    TileMap game(argv[1]);
    game.Run(argc > 2 ? RunOptions{.frames = 100, .offScreen = true} : RunOptions{});
    if (argc > 2) game.GetDevice().ReadBackBuffer().Save(argv[2]);
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
