#include "platform/pixel_presenter.hpp"

#include <algorithm>
#include <thread>
#include <utility>

#include "platform/present_kernels.hpp"
#include "platform/window.hpp"

namespace tessera::platform {
namespace {

constexpr int kTileWidth = PresentKernels::kTileWidth, kTileHeight = 16;
constexpr int kPixelBytes = 4;
/// Each rectangle is a request to the window system; past this many, their bounding box is cheaper.
constexpr std::size_t kMaxRects = 64;

/// How the picture's columns, or its rows, map to those of the window that show it.
struct Axis {
    /// The window's first column that is covered.
    int start = 0;
    std::vector<std::int32_t> first, second;
    std::vector<std::uint32_t> weights;

    void Build(int sourceSize, int offset, int shownSize, int windowSize, bool smooth) {
        start = std::clamp(offset, 0, windowSize);
        const int count = std::clamp(offset + shownSize, 0, windowSize) - start;
        first.resize(count);
        second.resize(count);
        weights.resize(count);
        for (int i = 0; i < count; ++i) {
            // The centre of the shown pixel, in 256ths of a source pixel.
            std::int64_t centre = (2 * std::int64_t{start + i - offset} + 1) * sourceSize * 128 / shownSize;
            if (smooth) centre = std::clamp<std::int64_t>(centre - 128, 0, (sourceSize - 1) * 256);
            first[i] = std::int32_t(centre / 256);
            second[i] = smooth ? std::min(first[i] + 1, sourceSize - 1) : first[i];
            weights[i] = smooth ? std::uint32_t(centre % 256) * 0x10001 : 0;
        }
    }

    /// The entries that read any of the source's `size` columns from `from`: the first, and how many.
    std::pair<int, int> Readers(int from, int size) const {
        const auto begin = int(std::ranges::lower_bound(second, from) - second.begin());
        return {begin, int(std::ranges::lower_bound(first, from + size) - first.begin()) - begin};
    }
};

struct Layout {
    Size source, window;
    Rect destination;
    bool smooth = false, swap = false;

    bool IsScaled() const { return source != Size{destination.width, destination.height}; }
    bool operator==(const Layout&) const = default;
};

std::uint32_t* PixelAt(const PixelBuffer& buffer, int x, int y) {
    return reinterpret_cast<std::uint32_t*>(buffer.Row(y)) + x;
}

Rect BoundingBox(std::span<const Rect> rects) {
    int left = rects[0].x, top = rects[0].y, right = left, bottom = top;
    for (const Rect& rect : rects) {
        left = std::min(left, rect.x);
        top = std::min(top, rect.y);
        right = std::max(right, rect.x + rect.width);
        bottom = std::max(bottom, rect.y + rect.height);
    }
    return {left, top, right - left, bottom - top};
}

}  // namespace

class PixelPresenter::State {
public:
    explicit State(Window& window) : window_(window), kernels_(PresentKernelsFor(simd::ChooseLevel())) {}

    void SetSwapInterval(int interval) {
        const float rate = window_.RefreshRate();
        period_ = std::chrono::nanoseconds(std::int64_t(1e9 * interval / (rate >= 1 ? rate : 60)));
    }

    void Present(const PixelBuffer& source, const frame::Presentation& presentation) {
        const auto [target, lost] = window_.MapPixels();
        // A minimised window keeps the pace too, or the program would spin.
        if (!target.pixels) return Pace();
        const Layout layout{{source.width, source.height},
                            {target.width, target.height},
                            presentation.destination,
                            presentation.smooth,
                            (source.format == SurfaceFormat::ColorBgra) != (target.format == SurfaceFormat::ColorBgra)};
        const bool everything = lost || layout != layout_ || !whole_;
        whole_ = false;
        if (everything) StartAfresh(layout, target);

        shown_.clear();
        if (layout.IsScaled()) ShowScaled(source, target, everything);
        else ShowUnscaled(source, target, everything);
        if (everything) shown_ = {{0, 0, target.width, target.height}};
        if (shown_.size() > kMaxRects) shown_ = {BoundingBox(shown_)};

        Pace();
        if (!shown_.empty()) window_.ShowPixels(shown_);
        whole_ = true;
    }

private:
    void StartAfresh(const Layout& layout, const PixelBuffer& target) {
        layout_ = layout;
        const Rect& to = layout.destination;
        columns_.Build(layout.source.width, to.x, to.width, target.width, layout.smooth);
        rows_.Build(layout.source.height, to.y, to.height, target.height, layout.smooth);
        last_.resize(
            layout.IsScaled() ? std::size_t(layout.source.width) * layout.source.height + PresentKernels::kPadding : 0);
        for (auto& row : scaledRows_) row.resize(columns_.first.size());
        for (int y = 0; y < target.height; ++y) std::fill_n(PixelAt(target, 0, y), target.width, 0xFF000000);
    }

    std::uint32_t* LastRow(int y) { return last_.data() + std::size_t(y) * layout_.source.width; }

    /// The window's own pixels serve as the last picture, so each is touched once.
    void ShowUnscaled(const PixelBuffer& source, const PixelBuffer& target, bool everything) {
        const Rect visible = Intersect(layout_.destination, {0, 0, target.width, target.height});
        if (visible.IsEmpty()) return;
        const PixelBuffer part{source.Row(rows_.first[0]) + columns_.first[0] * kPixelBytes, visible.width,
                               visible.height, source.stride};
        CopyChanges(part, PixelAt(target, visible.x, visible.y), target.stride / kPixelBytes, everything);
        for (const Rect& change : changes_)
            shown_.push_back({visible.x + change.x, visible.y + change.y, change.width, change.height});
    }

    void ShowScaled(const PixelBuffer& source, const PixelBuffer& target, bool everything) {
        CopyChanges(source, last_.data(), source.width, everything);
        for (const Rect& change : changes_) Draw(change, target);
    }

    /// Brings `copy` up to date in the window's format, and lists in `changes_` the runs of tiles that differed.
    void CopyChanges(const PixelBuffer& source, std::uint32_t* copy, std::ptrdiff_t copyPitch, bool everything) {
        changes_.clear();
        const int tiles = (source.width + kTileWidth - 1) / kTileWidth;
        for (int top = 0; top < source.height; top += kTileHeight) {
            const int height = std::min(kTileHeight, source.height - top);
            changedTiles_.assign(tiles, everything);
            for (int y = top; y < top + height; ++y)
                kernels_.update(source.Row(y), source.width, layout_.swap, copy + y * copyPitch, changedTiles_.data());

            for (auto run = changedTiles_.begin();
                 (run = std::find(run, changedTiles_.end(), 1)) != changedTiles_.end();) {
                const int left = int(run - changedTiles_.begin()) * kTileWidth;
                run = std::find(run, changedTiles_.end(), 0);
                const int right = std::min(int(run - changedTiles_.begin()) * kTileWidth, source.width);
                AddChange({left, top, right - left, height});
            }
        }
    }

    void AddChange(const Rect& run) {
        Rect* above = changes_.empty() ? nullptr : &changes_.back();
        if (above && above->x == run.x && above->width == run.width && above->y + above->height == run.y)
            above->height += run.height;
        else changes_.push_back(run);
    }

    /// Redraws every pixel of the window that reads any of `change`.
    void Draw(const Rect& change, const PixelBuffer& target) {
        const auto [left, width] = columns_.Readers(change.x, change.width);
        const auto [top, height] = rows_.Readers(change.y, change.height);
        if (width <= 0 || height <= 0) return;
        shown_.push_back({columns_.start + left, rows_.start + top, width, height});

        const Taps taps{&columns_.first[left], &columns_.second[left],
                        layout_.smooth ? &columns_.weights[left] : nullptr};
        // Neighbouring rows differ in their lowest bit, so the two that are blended never share a slot.
        std::array<int, 2> held{-1, -1};
        const auto scaled = [&, count = width](int row) {
            std::uint32_t* pixels = scaledRows_[row & 1].data();
            if (std::exchange(held[row & 1], row) != row) kernels_.resample(LastRow(row), taps, count, pixels);
            return pixels;
        };
        for (int i = top; i < top + height; ++i) {
            std::uint32_t* to = PixelAt(target, columns_.start + left, rows_.start + i);
            if (rows_.weights[i] == 0) std::copy_n(scaled(rows_.first[i]), width, to);
            else kernels_.blend(scaled(rows_.first[i]), scaled(rows_.second[i]), rows_.weights[i], width, to);
        }
    }

    /// The display's refresh cannot be seen from here, so the clock stands in for it.
    void Pace() {
        due_ = std::max(due_ + period_, std::chrono::steady_clock::now());
        std::this_thread::sleep_until(due_);
    }

    Window& window_;
    const PresentKernels& kernels_;
    std::chrono::nanoseconds period_{0};
    std::chrono::steady_clock::time_point due_{};

    Layout layout_;
    /// The window shows the last picture; not so after a Present that threw.
    bool whole_ = false;
    Axis columns_, rows_;
    /// A scaled picture as it was last presented.
    std::vector<std::uint32_t> last_;
    std::array<std::vector<std::uint32_t>, 2> scaledRows_;
    std::vector<std::uint8_t> changedTiles_;
    /// In the picture, and in the window.
    std::vector<Rect> changes_, shown_;
};

PixelPresenter::PixelPresenter(Window& window) : state_(std::make_unique<State>(window)) {}

PixelPresenter::~PixelPresenter() = default;

frame::SurfaceDesc PixelPresenter::Configure(const frame::SurfaceDesc& surface) {
    state_->SetSwapInterval(surface.swapInterval);
    return surface;
}

void PixelPresenter::Present(const PixelBuffer& source, const frame::Presentation& presentation) {
    state_->Present(source, presentation);
}

}  // namespace tessera::platform
