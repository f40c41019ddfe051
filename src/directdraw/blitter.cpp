#include "directdraw/blitter.hpp"

#include <algorithm>
#include <cstring>

namespace tessera::directdraw {
namespace {

/// Which source column, or row, a destination one shows. It steps in 16.16 fixed point from the first pixel's edge,
/// as Wine's DirectDraw does.
class Axis {
public:
    Axis(int from, int fromSize, int to, int toSize, bool mirror)
        : from_(from),
          origin_(mirror ? to + (toSize - 1) : to),
          step_((std::int64_t{fromSize} << 16) / toSize * (mirror ? -1 : 1)) {}

    int operator()(int position) const { return from_ + int((std::int64_t{position} - origin_) * step_ >> 16); }

private:
    int from_, origin_;
    std::int64_t step_;
};

bool KeepsColumns(const Blit& blit) { return blit.from.width == blit.to.width && !blit.mirrorX; }
bool KeepsRows(const Blit& blit) { return blit.from.height == blit.to.height && !blit.mirrorY; }
bool IsKeyed(const Blit& blit) { return blit.sourceKey.mask || blit.destinationKey.mask; }

}  // namespace

void Blitter::Fill(const Bitmap& destination, const Rect& area, std::uint32_t color) const {
    kernels_.fill({destination.At(area.x, area.y), destination.Pitch(), nullptr, 0, area.width, area.height},
                  BytesOf(destination.GetFormat()), color);
}

void Blitter::Draw(const Bitmap& destination, const Blit& blit, std::span<const Rect> parts) {
    if (blit.source != &destination || Intersect(blit.from, blit.to).IsEmpty()) {
        for (const Rect& part : parts) DrawPart(destination, blit, part);
    } else if (parts.size() == 1 && KeepsColumns(blit) && KeepsRows(blit) && !IsKeyed(blit)) {
        Scroll(destination, blit, parts[0]);
    } else {
        const Bitmap before(blit.from.width, blit.from.height, destination.GetFormat());
        DrawPart(before, {.source = blit.source, .from = blit.from, .to = before.Bounds()}, before.Bounds());
        Blit fromCopy = blit;
        fromCopy.source = &before;
        fromCopy.from = before.Bounds();
        Draw(destination, fromCopy, parts);
    }
}

void Blitter::Scroll(const Bitmap& bitmap, const Blit& blit, const Rect& part) const {
    const int dx = blit.from.x - blit.to.x, dy = blit.from.y - blit.to.y;
    for (int i = 0; i < part.height; ++i) {
        const int y = part.y + (dy < 0 ? part.height - 1 - i : i);
        std::memmove(bitmap.At(part.x, y), bitmap.At(part.x + dx, y + dy), part.width * BytesOf(bitmap.GetFormat()));
    }
}

void Blitter::Transfer(const Block& block, Format to, const Blit& blit) const {
    const Format from = blit.source->GetFormat();
    if (from == to) kernels_.copy(block, BytesOf(to), blit.sourceKey, blit.destinationKey);
    else kernels_.convert(block, from, to, blit.colors);
}

void Blitter::DrawPart(const Bitmap& destination, const Blit& blit, const Rect& part) {
    const Bitmap& source = *blit.source;
    const Format format = destination.GetFormat();
    const bool keepsColumns = KeepsColumns(blit);
    const int left = keepsColumns ? blit.from.x + (part.x - blit.to.x) : 0;
    if (keepsColumns && KeepsRows(blit)) {
        return Transfer({destination.At(part.x, part.y), destination.Pitch(),
                         source.At(left, blit.from.y + (part.y - blit.to.y)), source.Pitch(), part.width, part.height},
                        format, blit);
    }

    const int pixelBytes = BytesOf(source.GetFormat());
    if (!keepsColumns) PlanColumns(blit, part);
    const bool picksInPlace =
        source.GetFormat() == format && !IsKeyed(blit) && part.width * pixelBytes % kShuffleBytes == 0;
    const Axis rows(blit.from.y, blit.from.height, blit.to.y, blit.to.height, blit.mirrorY);
    for (int y = part.y, end = part.y + part.height, count = 0; y < end; y += count) {
        const int sourceRow = rows(y);
        for (count = 1; y + count < end && rows(y + count) == sourceRow;) ++count;
        Block block{destination.At(part.x, y), destination.Pitch(), source.At(left, sourceRow), 0, part.width, count};
        if (!keepsColumns) {
            std::uint8_t* picked = picksInPlace ? block.to : row_.data();
            PickColumns(block.from, pixelBytes, picked);
            block.from = picked;
            if (picksInPlace) {
                if (--block.height == 0) continue;
                block.to += block.toPitch;
            }
        }
        Transfer(block, format, blit);
    }
}

void Blitter::PlanColumns(const Blit& blit, const Rect& part) {
    const int pixelBytes = BytesOf(blit.source->GetFormat()), perPiece = kShuffleBytes / pixelBytes;
    const int pieces = (part.width + perPiece - 1) / perPiece;
    const Axis axis(blit.from.x, blit.from.width, blit.to.x, blit.to.width, blit.mirrorX);
    columns_.resize(std::size_t(pieces) * perPiece);
    for (int i = 0; i < pieces * perPiece; ++i) columns_[i] = axis(part.x + std::min(i, part.width - 1)) * pixelBytes;
    row_.resize(std::size_t(pieces) * kShuffleBytes + Bitmap::kMargin);

    int loads = 1;
    starts_.resize(pieces);
    for (int piece = 0; piece < pieces; ++piece) {
        const auto [low, high] = std::minmax(columns_[piece * perPiece], columns_[(piece + 1) * perPiece - 1]);
        starts_[piece] = low;
        loads = std::max(loads, (high - low) / kShuffleBytes + 1);
    }
    shuffle_ = {};
    if (loads > std::min(kMostShuffleLoads, perPiece / 2)) return;

    picks_.assign(std::size_t(pieces) * loads * kShuffleBytes, 0x80);
    const std::int32_t* column = columns_.data();
    for (int piece = 0; piece < pieces; ++piece) {
        for (int at = 0; at < kShuffleBytes; at += pixelBytes) {
            const int offset = *column++ - starts_[piece];
            std::uint8_t* pick = &picks_[(piece * loads + offset / kShuffleBytes) * kShuffleBytes + at];
            for (int byte = 0; byte < pixelBytes; ++byte) pick[byte] = std::uint8_t(offset % kShuffleBytes + byte);
        }
    }
    shuffle_ = {starts_.data(), picks_.data(), pieces, loads};
}

void Blitter::PickColumns(const std::uint8_t* row, int pixelBytes, std::uint8_t* to) const {
    if (shuffle_.loads) kernels_.shuffle(row, shuffle_, to);
    else kernels_.pick(row, columns_, pixelBytes, to);
}

}  // namespace tessera::directdraw
