#include "device/recorder.hpp"

#include <limits>

namespace tessera::device {
namespace {

/// Recorded work, or resources that wait to be destroyed, may hold about this much before they are submitted.
constexpr std::size_t kFlushBytes = std::size_t{64} << 20;
/// A large upload goes in pieces, so that it is never held twice over.
constexpr std::size_t kUploadPieceBytes = std::size_t{16} << 20;
/// Pieces that are submitted one by one stay in the cache.
constexpr std::size_t kEarlyPieceBytes = std::size_t{1} << 20;
/// Past either of these, overwriting a resource splits the pass instead of renaming it.
constexpr std::size_t kMaxSpares = 256, kMaxSpareBytes = std::size_t{32} << 20;

std::size_t BytesOf(const frame::TextureDesc& desc) {
    return ByteSize(desc.format, desc.width, desc.height) * desc.layers * desc.samples;
}

}  // namespace

TargetDescription Attachments::Describe() const {
    const frame::TextureDesc& desc = First().desc;
    return {desc.width, desc.height, desc.format, Depth() ? Depth()->desc.depth : DepthFormat::None, desc.samples};
}

void Attachments::CheckAlive() const {
    for (const Color& color : Colors())
        if (!color.texture->core) FailDisposed(color.texture.get());
    if (Depth() && !Depth()->core) FailDisposed(Depth());
}

Recorder::Recorder(frame::Renderer& renderer, Registry& registry, bool flushEveryCommand)
    : renderer_(renderer), registry_(registry), flushAtBytes_(flushEveryCommand ? 0 : kFlushBytes) {
    frame.serial = 1;
}

void Recorder::Lose(const DeviceLostError& error) {
    if (lostReason_) return;
    lostReason_ = error.what();
    try {
        lost.Raise();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the loss is the error to report
    }
}

// ---- Creation

void Recorder::FreeId(const frame::ResourceId& id) {
    idPools_[id.index()].free.push_back(std::visit([](auto typed) { return typed.index; }, id));
}

template <class IdType, class Create>
IdType Recorder::CreateWithNewId(std::size_t bytes, Create create) {
    if (createdBytes_ >= kFlushBytes && !midCall && registry_.HasRetired()) Flush();
    return Call([&](frame::Renderer& renderer) {
        const auto id = NewId<IdType>();
        try {
            create(renderer, id);
        } catch (...) {
            FreeId(id);
            throw;
        }
        createdBytes_ += bytes;
        return id;
    });
}

frame::TextureId Recorder::CreateTexture(const frame::TextureDesc& desc) {
    return CreateWithNewId<frame::TextureId>(BytesOf(desc),
                                             [&](auto& renderer, auto id) { renderer.CreateTexture(id, desc); });
}

frame::BufferId Recorder::CreateBuffer(const frame::BufferDesc& desc) {
    return CreateWithNewId<frame::BufferId>(desc.bytes,
                                            [&](auto& renderer, auto id) { renderer.CreateBuffer(id, desc); });
}

frame::ProgramId Recorder::CreateProgram(const frame::ProgramDesc& desc) {
    constexpr std::size_t kTypicalBytes = std::size_t{256} << 10;
    return CreateWithNewId<frame::ProgramId>(kTypicalBytes,
                                             [&](auto& renderer, auto id) { renderer.CreateProgram(id, desc); });
}

// ---- Passes

void Recorder::Attach(Attachments attachments) {
    const auto markBound = [&](bool bound) {
        for (const Attachments::Color& color : attached_.Colors()) color.texture->bound = bound;
        if (attached_.Depth()) attached_.Depth()->bound = bound;
    };
    if (attached_.count > 0) {
        TextureState* depth = attached_.Depth();
        const bool sampled = depth && depth->desc.sampled;
        const bool alive =
            std::ranges::all_of(attached_.Colors(), [](const auto& color) { return color.texture->core; });
        // Shaders may read it from now on, so a clear cannot wait any longer.
        if (sampled && alive && depth->core && !attached_.IsStub()) passTestsDepth_ |= depth->pendingClear.depth;
        ClosePass();
        if (sampled) depth->lastPassFrame = 0;
        else if (attached_.First().usage == RenderTargetUsage::DiscardContents) ClearDepth(1.0F, 0);
        markBound(false);
    }
    attached_ = std::move(attachments);
    if (attached_.count > 0) markBound(true);
    ++epoch_;
}

void Recorder::ClearColors(unsigned targets, Vector4 color) {
    if (PassHasDraws()) ClosePass();
    for (int index = 0; index < attached_.count; ++index) pass_.colors[index].clear |= (targets >> index & 1) != 0;
    pass_.clearColor = color;
}

void Recorder::ClearDepth(std::optional<float> depth, std::optional<int> stencil) {
    TextureState* buffer = attached_.Depth();
    if (!buffer) return;
    const bool hasStencil = buffer->desc.depth == DepthFormat::Depth24Stencil8;
    if (!hasStencil) stencil.reset();
    if (!depth && !stencil) return;
    if (passTestsDepth_) ClosePass();

    PendingDepthClear& pending = buffer->pendingClear;
    pending = {pending.depth || depth, pending.stencil || stencil, depth.value_or(pending.depthValue),
               stencil.value_or(pending.stencilValue)};
    frame::Pass* last = LastPassOf(*buffer);
    if (last && pending.depth && pending.stencil == hasStencil) last->depth.store = false;
}

frame::Pass* Recorder::LastPassOf(const TextureState& texture) {
    return texture.lastPassFrame == frame.serial ? &std::get<frame::Pass>(frame.commands[texture.lastPass]) : nullptr;
}

void Recorder::ClosePass() {
    const bool clears = std::ranges::any_of(pass_.colors, &frame::ColorAttachment::clear);
    if (!clears && !passTestsDepth_ && !PassHasDraws()) return;
    if (PassHasDraws()) RememberLastDraw();
    MakeRoomForCommands(1);

    const auto attach = [&](TextureState& texture) {
        texture.lastPass = frame.commands.size();
        texture.lastPassFrame = frame.serial;
        return texture.id;
    };
    pass_.colorCount = attached_.count;
    for (int index = 0; index < attached_.count; ++index) {
        const auto& [texture, layer] = attached_.colors[index];
        pass_.colors[index].texture = attach(*texture);
        pass_.colors[index].layer = layer;
        if (texture->desc.samples > 1 || texture->desc.levels > 1) texture->unsettledLayers |= 1U << layer;
    }
    // A pass that tests neither depth nor stencil leaves the buffer out, so 2D drawing never touches it.
    if (passTestsDepth_) {
        const PendingDepthClear clear = std::exchange(attached_.Depth()->pendingClear, {});
        pass_.depth = {attach(*attached_.Depth()), clear.depth, clear.stencil};
        pass_.clearDepth = clear.depthValue;
        pass_.clearStencil = clear.stencilValue;
    }
    pass_.draws.count = std::uint32_t(frame.draws.size()) - pass_.draws.first;
    frame.commands.emplace_back(pass_);

    pass_ = {.draws = {std::uint32_t(frame.draws.size()), 0}};
    passTestsDepth_ = false;
    ++passNumber_;
    ++epoch_;
    ++statistics.passes;
}

void Recorder::SettleNow(TextureState& texture) {
    if (texture.bound) ClosePass();
    if (texture.unsettledLayers == 0) return;
    MakeRoomForCommands(texture.desc.layers + 1);
    unsigned layers = std::exchange(texture.unsettledLayers, 0);
    if (texture.desc.samples > 1) {
        if (frame::Pass* last = LastPassOf(texture))
            for (frame::ColorAttachment& color : last->colors)
                if (color.texture == texture.id) {
                    color.resolve = true;
                    layers &= ~(1U << color.layer);
                }
        for (int layer = 0; layers >> layer != 0; ++layer)
            if (layers >> layer & 1)
                frame.commands.emplace_back(
                    frame::Pass{.colors = {{{texture.id, layer, false, true}}}, .colorCount = 1});
    }
    if (texture.desc.levels > 1) frame.commands.emplace_back(frame::GenerateMips{texture.id});
}

// ---- Other commands

/// Gives the resource storage that the open pass has not used. False if it has all the spares that it may.
template <class State, class Create>
bool Recorder::Rename(State& state, std::size_t storageBytes, std::size_t uploadBytes, Create create) {
    auto& spares = state.spares;
    if (spares.empty() || spares[state.nextSpare].usedInPass == passNumber_) {
        if (spares.size() >= kMaxSpares || (spares.size() + 1) * storageBytes > kMaxSpareBytes) return false;
        spares.reserve(spares.size() + 1);
        spares.insert(spares.begin() + state.nextSpare, {create(), 0});
    }
    // The upload that follows must not fail, since the old contents will be gone.
    MakeRoomForCommands(1);
    MakeRoom(frame.data, std::min(uploadBytes, kUploadPieceBytes) + 16);
    std::swap(spares[state.nextSpare].id, state.id);
    std::swap(spares[state.nextSpare].usedInPass, state.usedInPass);
    if (++state.nextSpare == spares.size()) state.nextSpare = 0;
    ++(std::is_same_v<State, BufferState> ? bufferEpoch_ : epoch_);
    return true;
}

std::size_t Recorder::UploadPieceBytes() const { return UploadsEarly() ? kEarlyPieceBytes : kUploadPieceBytes; }

void Recorder::EndUploadPiece() {
    if (frame.data.size() >= kEarlyPieceBytes / 2 && UploadsEarly() && !lostReason_)
        Call([&](frame::Renderer& renderer) { SubmitCommands(renderer); });
    FlushIfFull();
}

void Recorder::Upload(TextureState& texture, frame::TextureRegion region, std::span<const std::byte> bytes) {
    const frame::TextureDesc& desc = texture.desc;
    Settle(texture);
    if (PassHasUsed(texture)) {
        const bool whole = !desc.renderTarget && desc.levels == 1 && bytes.size() == BytesOf(desc);
        if (!whole || !Rename(texture, bytes.size(), bytes.size(), [&] { return CreateTexture(desc); })) ClosePass();
    }
    region.texture = texture.id;
    statistics.uploadedBytes += bytes.size();

    const auto add = [&](const frame::TextureRegion& piece) {
        const std::size_t size = ByteSize(desc.format, piece.width, piece.height) * piece.layers;
        frame.commands.emplace_back(frame::TextureUpload{piece, AppendData(bytes.first(size))});
        bytes = bytes.subspan(size);
        EndUploadPiece();
    };
    const std::size_t pieceBytes = UploadPieceBytes();
    if (bytes.size() <= pieceBytes) return add(region);
    // Four rows at a time suit compressed formats too.
    const int rows = 4 * int(std::max<std::size_t>(1, pieceBytes / ByteSize(desc.format, region.width, 4)));
    for (int layer = 0; layer < region.layers; ++layer)
        for (int row = 0; row < region.height; row += rows)
            add({region.texture, region.level, region.x, region.y + row, region.layer + layer, region.width,
                 std::min(rows, region.height - row)});
}

void Recorder::Upload(BufferState& buffer, std::uint32_t offset, std::span<const std::byte> bytes,
                      SetDataOptions options) {
    // The promise of NoOverwrite is taken only from a write that appends, so that a broken one seldom shows.
    const bool appends = options == SetDataOptions::NoOverwrite && offset >= buffer.writtenEnd;
    if (PassHasUsed(buffer) && !appends) {
        const bool whole = options == SetDataOptions::Discard || bytes.size() == buffer.desc.bytes;
        if (!whole || !Rename(buffer, buffer.desc.bytes, bytes.size(), [&] { return CreateBuffer(buffer.desc); }))
            ClosePass();
    }
    const auto end = std::uint32_t(offset + bytes.size());
    buffer.writtenEnd = options == SetDataOptions::Discard ? end : std::max(end, buffer.writtenEnd);
    statistics.uploadedBytes += bytes.size();

    const std::size_t pieceBytes = UploadPieceBytes();
    for (std::size_t done = 0; done < bytes.size(); done += pieceBytes) {
        const frame::Range data = AppendData(bytes.subspan(done, std::min(pieceBytes, bytes.size() - done)));
        ClaimAhead(frame.commands, sizeof(frame::Command));
        frame.commands.emplace_back(frame::BufferUpload{buffer.id, std::uint32_t(offset + done), data});
        EndUploadPiece();
    }
}

void Recorder::Copy(TextureState& source, TextureState& destination, const frame::TextureCopy& copy) {
    Settle(source);
    Settle(destination);
    AddAfterPass(copy);
}

void Recorder::GenerateMips(TextureState& texture) {
    if (texture.bound || PassHasUsed(texture)) ClosePass();
    if (texture.unsettledLayers != 0) SettleNow(texture);
    else frame.commands.emplace_back(frame::GenerateMips{texture.id});
    FlushIfFull();
}

void Recorder::AddAfterDraws(const frame::Command& command) {
    if (PassHasDraws()) ClosePass();
    frame.commands.push_back(command);
    FlushIfFull();
}

void Recorder::AddAfterPass(const frame::Command& command) {
    ClosePass();
    AddAfterDraws(command);
}

void Recorder::Read(TextureState& texture, frame::TextureRegion region, std::span<std::byte> bytes) {
    Settle(texture);
    Flush();
    region.texture = texture.id;
    Call([&](frame::Renderer& renderer) { renderer.ReadTexture(region, bytes); });
}

void Recorder::Read(const BufferState& buffer, std::uint32_t offset, std::span<std::byte> bytes) {
    Flush();
    Call([&](frame::Renderer& renderer) { renderer.ReadBuffer(buffer.id, offset, bytes); });
}

// ---- Submission

void Recorder::ForgetCommands() {
    frame.Clear();
    pass_.draws = {};
    dataEnd_ = 0;
    ++epoch_;
}

void Recorder::SubmitCommands(frame::Renderer& renderer) {
    std::exception_ptr error;
    if (!frame.commands.empty()) {
        try {
            if (frame.data.size() < dataEnd_) frame.data.resize(dataEnd_);
            renderer.Submit(frame);
            submitted_ = frame.serial;
        } catch (...) {
            error = std::current_exception();
        }
        ++frame.serial;
        ++statistics.submissions;
    }
    ForgetCommands();
    if (error) std::rethrow_exception(error);
}

void Recorder::DestroyRetired() {
    createdBytes_ = 0;
    while (const std::optional<frame::ResourceId> id = registry_.TakeRetired()) {
        try {
            renderer_.Destroy(*id);
        } catch (const std::bad_alloc&) {
            return registry_.Retire(*id);  // A render thread's queue could not grow, so it waits for the next time.
        }
        FreeId(*id);
    }
}

std::uint64_t Recorder::Flush() {
    ClosePass();
    // A failure here keeps the frame, which one in the submission would lose.
    frame.data.reserve(dataEnd_);
    if (lostReason_) {
        // Nothing will ever draw it, and a program that carries on must not fill the memory.
        ++frame.serial;
        ForgetCommands();
        DestroyRetired();
    }
    Call([&](frame::Renderer& renderer) {
        try {
            SubmitCommands(renderer);
        } catch (...) {
            DestroyRetired();
            throw;
        }
        DestroyRetired();
    });
    return submitted_;
}

bool Recorder::Wait(std::uint64_t serial, std::chrono::nanoseconds timeout) {
    if (serial >= frame.serial) Flush();
    serial = std::min(serial, submitted_);
    return Call([&](frame::Renderer& renderer) { return serial == 0 || renderer.Wait(serial, timeout); });
}

// ---- The last draws

void Recorder::TakeBackDraws(std::uint64_t count) noexcept {
    const auto kept = std::uint32_t(frame.draws.size() - std::min<std::uint64_t>(count, frame.draws.size()));
    statistics.draws -= frame.draws.size() - kept;
    frame.draws.erase(frame.draws.begin() + kept, frame.draws.end());
    pass_.draws.first = std::min(pass_.draws.first, kept);
    for (auto command = frame.commands.rbegin(); command != frame.commands.rend(); ++command) {
        auto* pass = std::get_if<frame::Pass>(&*command);
        if (!pass) continue;
        const std::uint32_t first = std::min(pass->draws.first, kept);
        pass->draws = {first, std::min(pass->draws.count, kept - first)};
        if (first != 0 && first < kept) break;
    }
}

void Recorder::RememberLastDraw() {
    const frame::Draw& draw = frame.draws.back();
    lastDraw_.draw = draw;
    lastDraw_.state = frame.states[draw.state];
    lastDraw_.target = attached_.Describe();
    lastDraw_.targetCount = attached_.count;
    lastDraw_.attributes.clear();
    lastDraw_.streams.clear();
    lastDraw_.samplers.clear();
    const auto addSamplers = [&](std::span<const frame::TextureBinding> bindings) {
        for (const frame::TextureBinding& binding : bindings)
            if (binding.texture) lastDraw_.samplers.push_back(frame.samplers[binding.sampler]);
    };
    if (const auto* mesh = std::get_if<frame::MeshGeometry>(&draw.geometry)) {
        Append(lastDraw_.attributes, mesh->attributes.In(frame.attributes));
        Append(lastDraw_.streams, mesh->streams.In(frame.streams));
    } else {
        addSamplers(std::get<frame::SpriteGeometry>(draw.geometry).textures.In(frame.textures).first(1));
    }
    addSamplers(draw.shading.textures.In(frame.textures));
}

const DrawRecord* Recorder::LastDraw() {
    if (PassHasDraws()) RememberLastDraw();
    return lastDraw_.targetCount > 0 ? &lastDraw_ : nullptr;
}

}  // namespace tessera::device
