// Builds frames: groups draws into passes, orders uploads around them, and submits.
//
// A pass joins the frame's commands when it closes, so whatever is recorded while it is open goes before it. That is
// right unless the pass has used the resource, which `Resource::usedInPass` tells. Nothing here validates.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/prefetch.hpp"
#include "device/registry.hpp"
#include "frame/renderer.hpp"
#include "tessera/graphics_device.hpp"

namespace tessera::device {

/// Where draws go.
struct Attachments {
    struct Color {
        std::shared_ptr<TextureState> texture;
        int layer = 0;
    };

    std::span<const Color> Colors() const { return {colors.data(), std::size_t(count)}; }
    TextureState& First() const { return *colors[0].texture; }
    TextureState* Depth() const { return First().depthBuffer.get(); }
    TargetDescription Describe() const;
    /// Throws if one of them has been disposed since it was bound.
    void CheckAlive() const;
    /// One of them stands in for what a 2D renderer cannot make, so nothing is drawn.
    bool IsStub() const {
        return std::ranges::any_of(Colors(), [](const Color& color) { return !color.texture->id; });
    }

    std::array<Color, kMaxRenderTargets> colors{};
    int count = 0;
};

/// A draw with all that it refers to, kept after its frame has gone.
struct DrawRecord {
    frame::Draw draw;
    frame::RenderState state;
    std::vector<frame::VertexAttribute> attributes;
    std::vector<frame::VertexStream> streams;
    std::vector<SamplerState> samplers;
    TargetDescription target;
    int targetCount = 0;
};

class Recorder {
public:
    Recorder(frame::Renderer& renderer, Registry& registry, bool flushEveryCommand);

    /// The only way to the renderer. If the device turns out to be lost, the last thing it does is to raise `lost`.
    template <class Action>
    decltype(auto) Call(Action&& action) {
        if (lostReason_) throw DeviceLostError(*lostReason_);
        try {
            return action(renderer_);
        } catch (const DeviceLostError& error) {
            Lose(error);
            throw;
        }
    }

    frame::TextureId CreateTexture(const frame::TextureDesc& desc);
    frame::BufferId CreateBuffer(const frame::BufferDesc& desc);
    frame::ProgramId CreateProgram(const frame::ProgramDesc& desc);
    frame::QueryId CreateQuery() { return NewId<frame::QueryId>(); }

    // ---- Passes

    const Attachments& Attached() const { return attached_; }
    void Attach(Attachments attachments);
    /// Bit n of `targets` is attachment n.
    void ClearColors(unsigned targets, Vector4 color);
    void ClearDepth(std::optional<float> depth, std::optional<int> stencil);
    /// The ranges must have been made in the present epoch. The caller fills in the geometry, where it lies: a copy of
    /// fields that were just written one by one would stall.
    template <class Geometry>
    Geometry& AddDraw(std::uint32_t state, const frame::Shading& shading, frame::Range uniforms, bool testsDepth) {
        ClaimAhead(frame.draws, sizeof(frame::Draw));
        // A copy is a few moves, where GCC would clear a new one with a slow string instruction.
        static constinit frame::Draw blank{.geometry = Geometry()};
        frame::Draw& draw = frame.draws.emplace_back(blank);
        draw.state = state;
        draw.shading = shading;
        draw.shading.uniforms = uniforms;
        passTestsDepth_ |= testsDepth;
        ++statistics.draws;
        return *std::get_if<Geometry>(&draw.geometry);
    }
    void Use(Resource& resource) const { resource.usedInPass = passNumber_; }

    /// While this stays the same, ids, `Use` marks and places in the frame's arrays stay valid.
    std::uint64_t Epoch() const { return epoch_; }
    /// The same for the ids of buffers, which change more often.
    std::uint64_t BufferEpoch() const { return bufferEpoch_; }
    void InvalidateBindings() { ++epoch_; }

    // ---- The frame's arrays

    frame::Range AppendData(std::span<const std::byte> bytes) {
        if (const std::size_t over = frame.data.size() % 16) frame.data.resize(frame.data.size() + 16 - over);
        ClaimAhead(frame.data, bytes.size());
        return Append(frame.data, bytes);
    }
    /// A range of `size` bytes that starts with `used`. The rest overlaps whatever is appended later.
    frame::Range AppendUniforms(std::span<const std::byte> used, std::uint32_t size) {
        const std::uint32_t first = AppendData(used).first;
        dataEnd_ = std::max<std::size_t>(dataEnd_, first + size);
        return {first, size};
    }
    template <class T>
    static frame::Range Append(std::vector<T>& array, std::span<const T> items) {
        const frame::Range range{std::uint32_t(array.size()), std::uint32_t(items.size())};
        array.insert(array.end(), items.begin(), items.end());
        return range;
    }
    /// So that appending `count` items cannot fail.
    template <class T>
    static void MakeRoom(std::vector<T>& array, std::size_t count) {
        if (array.capacity() - array.size() < count) array.reserve(std::bit_ceil(array.size() + count));
    }
    /// Makes the items from `first` on a range, sharing the ones before them if those are the same.
    template <class T>
    static frame::Range InternTail(std::vector<T>& array, std::size_t first) {
        const std::size_t count = array.size() - first;
        ClaimAhead(array, sizeof(T));
        if (count <= first && std::equal(array.begin() + first, array.end(), array.begin() + (first - count))) {
            array.resize(first);
            first -= count;
        }
        return {std::uint32_t(first), std::uint32_t(count)};
    }
    /// Looks only at recent items, so that its cost is bounded.
    template <class T>
    static std::uint32_t Intern(std::vector<T>& array, const T& item) {
        const std::size_t stop = array.size() - std::min<std::size_t>(array.size(), 16);
        for (std::size_t index = array.size(); index-- > stop;)
            if (array[index] == item) return std::uint32_t(index);
        array.push_back(item);
        return std::uint32_t(array.size() - 1);
    }

    // ---- Other commands

    void Upload(TextureState& texture, frame::TextureRegion region, std::span<const std::byte> bytes);
    void Upload(BufferState& buffer, std::uint32_t offset, std::span<const std::byte> bytes, SetDataOptions options);
    void Copy(TextureState& source, TextureState& destination, const frame::TextureCopy& copy);
    void GenerateMips(TextureState& texture);
    /// Goes after every draw so far.
    void AddAfterDraws(const frame::Command& command);
    /// Goes after every draw and clear so far.
    void AddAfterPass(const frame::Command& command);
    /// Brings a target's texels and mips up to date with what was drawn. It ends the pass only if the target is bound.
    void Settle(TextureState& texture) {
        if (texture.bound || texture.unsettledLayers != 0) SettleNow(texture);
    }

    void Read(TextureState& texture, frame::TextureRegion region, std::span<std::byte> bytes);
    void Read(const BufferState& buffer, std::uint32_t offset, std::span<std::byte> bytes);

    // ---- Submission

    /// Ends each public call that records.
    void FlushIfFull() {
        const std::size_t bytes = frame.data.size() + frame.sprites.size() * sizeof(frame::SpriteQuad) +
                                  (frame.draws.size() + frame.commands.size()) * kBytesPerDraw;
        if (bytes >= flushAtBytes_ && !midCall) Flush();
    }
    /// Returns the serial of the last frame submitted.
    std::uint64_t Flush();
    /// Submits frame `serial` if it is the one being recorded.
    bool Wait(std::uint64_t serial, std::chrono::nanoseconds timeout);

    /// Removes the last `count` draws, or as many of them as have not been submitted.
    void TakeBackDraws(std::uint64_t count) noexcept;
    /// Null if nothing has been drawn.
    const DrawRecord* LastDraw();

    frame::Frame frame;
    DeviceStatistics statistics;
    Event<> lost;
    /// A public call has more to record, and may yet take back its draws, so they are not submitted unasked.
    bool midCall = false;

private:
    /// With its share of the smaller arrays.
    static constexpr std::size_t kBytesPerDraw = 2 * sizeof(frame::Draw);

    static constexpr std::size_t kPrefetchDistance = 2048;

    /// The renderer's threads were the last to read the array's memory.
    template <class T>
    static void ClaimAhead(const std::vector<T>& array, std::size_t bytes) {
        for (std::size_t done = 0; done < std::min(bytes, kPrefetchDistance); done += 64)
            PrefetchForWriting(array.data() + array.size(), kPrefetchDistance + done);
    }

    /// The ids of one kind: dense, and reused with a new generation.
    struct IdPool {
        std::vector<std::uint32_t> generations, free;
    };

    template <class IdType>
    IdType NewId() {
        IdPool& pool = idPools_[frame::ResourceId(IdType()).index()];
        if (pool.free.empty()) {
            // So that neither retiring nor freeing it can fail.
            registry_.MakeRoomForId();
            pool.free.reserve(std::bit_ceil(pool.generations.size() + 1));
            pool.generations.push_back(0);
            pool.free.push_back(std::uint32_t(pool.generations.size() - 1));
        }
        const std::uint32_t index = pool.free.back();
        pool.free.pop_back();
        pool.generations[index] = std::max(1U, pool.generations[index] + 1);
        return {index, pool.generations[index]};
    }
    void FreeId(const frame::ResourceId& id);
    template <class IdType, class Create>
    IdType CreateWithNewId(std::size_t bytes, Create create);
    template <class State, class Create>
    bool Rename(State& state, std::size_t storageBytes, std::size_t uploadBytes, Create create);

    bool PassHasDraws() const { return frame.draws.size() > pass_.draws.first; }
    bool PassHasUsed(const Resource& resource) const { return resource.usedInPass == passNumber_; }
    /// Comes before any change of state that must not be made without its commands.
    void MakeRoomForCommands(std::size_t count) { MakeRoom(frame.commands, count); }
    void ClosePass();
    /// The pass in this frame that last had the texture attached, if it may still be changed.
    frame::Pass* LastPassOf(const TextureState& texture);
    void SettleNow(TextureState& texture);
    void RememberLastDraw();
    /// With no draw recorded, uploads can be submitted while the pass stays open.
    bool UploadsEarly() const { return frame.draws.empty() && renderer_.Info().submitsFreely; }
    std::size_t UploadPieceBytes() const;
    void EndUploadPiece();
    /// Empties the frame, even if it throws.
    void SubmitCommands(frame::Renderer& renderer);
    void ForgetCommands();
    void DestroyRetired();
    void Lose(const DeviceLostError& error);

    frame::Renderer& renderer_;
    Registry& registry_;
    std::size_t flushAtBytes_;
    std::optional<std::string> lostReason_;

    std::array<IdPool, std::variant_size_v<frame::ResourceId>> idPools_;
    std::size_t createdBytes_ = 0;
    /// How far ranges reach into the frame's data, which may be past its end until it is submitted.
    std::size_t dataEnd_ = 0;

    Attachments attached_;
    frame::Pass pass_;
    bool passTestsDepth_ = false;
    std::uint64_t passNumber_ = 1, epoch_ = 1, bufferEpoch_ = 1, submitted_ = 0;
    DrawRecord lastDraw_;
};

}  // namespace tessera::device
