// Fonts and sprite batches.
#include "base/files.hpp"
#include "c_api/effects.hpp"
#include "c_api/values.hpp"
#include "tessera/sprite_batch.hpp"

using namespace tessera;
using namespace tessera::c_api;

struct TesseraFont {
    SpriteFont object;
};
struct TesseraSpriteBatch {
    SpriteBatch object;
    /// Since Begin. A language with a collector cannot say when its handle goes.
    std::shared_ptr<Effect> effect{};
};

static_assert(TESSERA_SORT_FRONT_TO_BACK == int(SpriteSortMode::FrontToBack));
static_assert(TESSERA_FLIP_VERTICALLY == int(SpriteEffects::FlipVertically));

TesseraResult tessera_font_load(TesseraDevice* device, const char* path, float size, TesseraFont** font) {
    return Give(font, [&] {
        return new TesseraFont{path ? SpriteFont::FromFile(Get(device), PathFromText(path), {size})
                                    : SpriteFont::Default(Get(device), size)};
    });
}

TesseraResult tessera_font_load_memory(TesseraDevice* device, const void* file, size_t bytes, float size,
                                       TesseraFont** font) {
    return Give(font,
                [&] { return new TesseraFont{SpriteFont::FromMemory(Get(device), BytesAt(file, bytes), {size})}; });
}

void tessera_font_destroy(TesseraFont* font) { delete font; }

TesseraResult tessera_font_measure(TesseraFont* font, const char* text, TesseraVector2* size) {
    return Give(size, [&] { return std::bit_cast<TesseraVector2>(Get(font).MeasureString(NotNull(text))); });
}

TesseraResult tessera_sprite_batch_create(TesseraDevice* device, TesseraSpriteBatch** batch) {
    return Give(batch, [&] { return new TesseraSpriteBatch{SpriteBatch(Get(device))}; });
}

void tessera_sprite_batch_destroy(TesseraSpriteBatch* batch) { delete batch; }

TesseraResult tessera_sprite_batch_begin(TesseraSpriteBatch* batch, const TesseraBatchOptions* options) {
    return Guarded([&] {
        const TesseraBatchOptions given = options ? *options : TesseraBatchOptions{};
        BatchOptions wanted{.sort = SpriteSortMode(given.sortMode), .clampToSource = given.clampToSource};
        if (given.blend) wanted.blend = From(given.blend);
        if (given.sampler) wanted.sampler = From(given.sampler);
        if (given.depthStencil) wanted.depthStencil = From(given.depthStencil);
        if (given.rasterizer) wanted.rasterizer = From(given.rasterizer);
        if (given.effect) wanted.effect = Get(given.effect).get();
        if (given.transform) wanted.transform = From(given.transform);
        if (given.palette) wanted.palette = As<Texture2D>(given.palette);
        Get(batch).Begin(wanted);
        batch->effect = given.effect ? given.effect->object : nullptr;
    });
}

TesseraResult tessera_sprite_batch_draw(TesseraSpriteBatch* batch, TesseraTexture* texture,
                                        const TesseraSprite* sprites, size_t count) {
    return Guarded([&] {
        SpriteBatch& to = Get(batch);
        const Texture2D& picture = As<Texture2D>(texture);
        for (const TesseraSprite& sprite : Items(sprites, count)) {
            to.Draw(picture, {.position = From(sprite.position),
                              .source = Part(sprite.source),
                              .color = From(sprite.color),
                              .rotation = sprite.rotation,
                              .origin = From(sprite.origin),
                              .scale = From(sprite.scale),
                              .flip = SpriteEffects(sprite.flip),
                              .depth = sprite.depth});
        }
    });
}

TesseraResult tessera_sprite_batch_draw_string(TesseraSpriteBatch* batch, TesseraFont* font, const char* text,
                                               TesseraVector2 position, TesseraColor color) {
    return Guarded([&] { Get(batch).DrawString(Get(font), NotNull(text), From(position), From(color)); });
}

TesseraResult tessera_sprite_batch_draw_string_placed(TesseraSpriteBatch* batch, TesseraFont* font, const char* text,
                                                      const TesseraSprite* placement) {
    return Guarded([&] {
        const TesseraSprite& at = *NotNull(placement);
        Get(batch).DrawString(Get(font), NotNull(text),
                              {From(at.position), From(at.color), at.rotation, From(at.origin), From(at.scale),
                               SpriteEffects(at.flip), at.depth});
    });
}

TesseraResult tessera_sprite_batch_end(TesseraSpriteBatch* batch) {
    return Guarded([&] {
        Get(batch).End();
        batch->effect.reset();
    });
}
