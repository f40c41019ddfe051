// The part of a GPU renderer that is the same for every API: the ring of batches, lifetimes, queries and presenting.
#include <algorithm>
#include <cmath>

#include "base/fail.hpp"
#include "base/overloaded.hpp"
#include "platform/driver_lock.hpp"
#include "renderers/gpu/backend.hpp"
#include "renderers/gpu/lowering.hpp"
#include "renderers/gpu/profile.hpp"
#include "renderers/gpu/timestamp_clock.hpp"

namespace tessera::gpu {
namespace {

using frame::Frame;

frame::RenderState StateCovering(const Texture& target) {
    const Viewport viewport{0, 0, target.desc.width, target.desc.height};
    return {.depthStencil = DepthStencilState::None,
            .rasterizer = RasterizerState::CullNone,
            .viewport = viewport,
            .clip = viewport.Bounds()};
}

class Renderer final : public frame::Renderer {
public:
    explicit Renderer(std::unique_ptr<Backend> backend) : backend_(std::move(backend)), info_(backend_->Describe()) {
        CompleteProfile(info_.profile);
        backend_->BeginBatch(open_);
    }
    ~Renderer() override {
        closing_ = platform::LockDrivers();
        backend_->Drain();
    }

    const frame::RendererInfo& Info() const override { return info_; }
    void HoldContext(bool hold) override { backend_->HoldContext(hold); }

    frame::SurfaceDesc ConfigureSurface(const frame::SurfaceDesc& surface) override {
        const auto lock = Enter();
        return backend_->ConfigureSurface(surface);
    }

    void CreateTexture(frame::TextureId id, const frame::TextureDesc& desc) override { Create(id, desc); }
    void CreateBuffer(frame::BufferId id, const frame::BufferDesc& desc) override { Create(id, desc); }
    void CreateProgram(frame::ProgramId id, const frame::ProgramDesc& desc) override {
        if (desc.program->compute.empty() && desc.program->fragment.empty())
            Fail<NotSupportedError>("an effect written in C++ runs only on the software renderer");
        Create(id, desc);
    }

    void Destroy(frame::ResourceId resource) override {
        std::visit(Overloaded{[&](frame::QueryId id) { queries_.Erase(id); }, [&](auto id) { objects_.Destroy(id); }},
                   resource);
    }

    void Submit(const Frame& frame) override {
        const auto lock = Enter();
        objects_.DiscardSurplus();
        for (const frame::Command& command : frame.commands)
            std::visit([&](const auto& specific) { Run(frame, specific); }, command);
        lastSerial_ = frame.serial;
        SubmitBatch(frame.serial);
    }

    bool Wait(std::uint64_t serial, std::chrono::nanoseconds timeout) override {
        const auto lock = Enter();
        if (timeout == kForever && serial >= lastSerial_) objects_.Loops().Check();
        for (int age = 1; age < kBatchCount; ++age) {
            const int newest = (open_ + kBatchCount - age) % kBatchCount;
            if (batches_[newest].running && batches_[newest].serial <= serial) return RetireUpTo(newest, timeout);
        }
        return true;
    }

    void Present(const frame::Presentation& presentation) override {
        const auto lock = Enter();
        Texture* surface = backend_->AcquireSurface();
        if (!surface) return;
        Texture& source = objects_[presentation.source];
        const Rect& to = presentation.destination;
        frame::SpriteQuad quad{.origin = {to.x, to.y},
                               .xAxis = {to.width, 0},
                               .yAxis = {0, to.height},
                               .sourceTo = {source.desc.width, source.desc.height},
                               .color = Color::White};
        if (traits_.surfaceIsBottomUp) {
            quad.origin.y = float(surface->desc.height) - quad.origin.y;
            quad.yAxis.y = -quad.yAxis.y;
        }
        frame::RenderState state = StateCovering(*surface);
        // A compositor would show the desktop through the back buffer's alpha.
        state.blend.writeChannels.fill(ColorWriteChannels::Red | ColorWriteChannels::Green | ColorWriteChannels::Blue);
        const SamplerDesc sampler{presentation.smooth ? SamplerState::LinearClamp : SamplerState::PointClamp, true,
                                  true};
        backend_->Draw({.colors = {{{.clear = true}}}, .colorCount = 1, .clearColor = {0, 0, 0, 1}}, {{surface}},
                       lowering_.LowerOwnSprites({&quad, 1}, state, {&source, &objects_.SamplerFor(sampler)}));
        // Waiting for the frame does not wait for the display.
        SubmitBatch(lastSerial_ + 1);
        objects_.Loops().CheckNowAndThen();
    }

    void ReadTexture(const frame::TextureRegion& region, std::span<std::byte> bytes) override {
        const auto lock = Enter();
        objects_.Loops().Check();
        backend_->Read(objects_[region.texture], region, bytes);
    }

    void ReadBuffer(frame::BufferId id, std::uint32_t offset, std::span<std::byte> bytes) override {
        const auto lock = Enter();
        objects_.Loops().Check();
        Buffer& buffer = objects_[id];
        if (buffer.shadow) std::ranges::copy(buffer.shadow->Read({offset, std::uint32_t(bytes.size())}), bytes.begin());
        else if (!bytes.empty()) backend_->Read(buffer, offset, bytes);
    }

    std::uint64_t ReadQuery(frame::QueryId id) override {
        const Query* query = queries_.Find(id);
        if (!query) return 0;
        Wait(query->lastSerial, kForever);
        return query->value;
    }

    PixelBuffer MapTexture(frame::TextureId /*id*/, const PixelBuffer& /*replacement*/) override {
        Fail<NotSupportedError>("a GPU's back buffer cannot be mapped");
    }

private:
    struct Batch {
        bool running = false;
        std::uint64_t serial = 0;
        /// What each of the back end's queries is added to.
        std::vector<frame::QueryId> occlusion, timestamps;
        Garbage garbage;
    };

    /// The sum of every driver query that measured a part of it.
    struct Query {
        std::uint64_t value = 0, lastSerial = 0;
    };

    /// Another device may have used this thread since the last call.
    [[nodiscard]] platform::DriverLock Enter() {
        backend_->HoldContext(true);
        return traits_.needsDriverLock ? platform::LockDrivers() : platform::DriverLock();
    }

    template <class Id, class Desc>
    void Create(Id id, const Desc& desc) {
        const auto lock = Enter();
        objects_.Create(id, desc);
    }

    void SubmitBatch(std::uint64_t serial) {
        Batch& batch = batches_[open_];
        for (const auto* ids : {&batch.occlusion, &batch.timestamps})
            for (const frame::QueryId id : *ids)
                (queries_.Find(id) ? queries_[id] : queries_.Emplace(id)).lastSerial = serial;
        const int next = (open_ + 1) % kBatchCount;
        RetireUpTo(next, kForever);
        backend_->SubmitBatch();
        batch.running = true;
        batch.serial = serial;
        batch.garbage.TakeAll(objects_.Discarded());
        transients_.Close(open_);
        backend_->BeginBatch(open_ = next);
    }

    /// Batches finish in order, so only the last can time out.
    bool RetireUpTo(int last, std::chrono::nanoseconds timeout) {
        if (!batches_[last].running) return true;
        if (!backend_->WaitForBatch(last, timeout)) return false;
        for (int index = open_; index != last;) {
            index = (index + 1) % kBatchCount;
            if (batches_[index].running && (index == last || backend_->WaitForBatch(index, kForever))) Retire(index);
        }
        return true;
    }

    void Retire(int index) {
        Batch& batch = batches_[index];
        const auto collect = [&](QueryKind kind, std::vector<frame::QueryId>& ids) {
            for (std::size_t i = 0; i < ids.size(); ++i) {
                Query* query = queries_.Find(ids[i]);
                if (!query) continue;
                const std::uint64_t result = backend_->QueryResult(index, kind, int(i));
                query->value += kind == QueryKind::Timestamp ? clock_.Advance(result) : result;
                // It must not be added twice if a later one cannot be read yet.
                ids[i] = {};
            }
            ids.clear();
        };
        collect(QueryKind::Occlusion, batch.occlusion);
        collect(QueryKind::Timestamp, batch.timestamps);
        batch.garbage.Clear();
        transients_.Recycle(index);
        batch.running = false;
    }

    void Run(const Frame& frame, const frame::Pass& pass) {
        Targets targets;
        for (int i = 0; i < pass.colorCount; ++i) targets.colors[i] = &objects_[pass.colors[i].texture];
        if (pass.depth.texture) {
            targets.depth = &objects_[pass.depth.texture];
            const auto biased = [](const frame::RenderState& state) { return state.rasterizer.depthBias != 0; };
            float& units = depthBiasUnits_[std::size_t(targets.depth->desc.depth)];
            if (units == 0 && std::ranges::any_of(pass.draws.In(frame.draws), [&](const frame::Draw& draw) {
                    return biased(frame.states[draw.state]);
                }))
                units = MeasureDepthBiasUnits(targets.depth->desc.depth);
            targets.depthBiasUnits = units;
        }
        std::vector<frame::QueryId>& occlusion = batches_[open_].occlusion;
        const std::size_t earlier = occlusion.size();
        try {
            backend_->Draw(pass, targets, lowering_.LowerPass(frame, pass, occlusion));
        } catch (...) {
            // A query that never began would never give a result.
            occlusion.resize(earlier);
            throw;
        }
        for (int i = 0; i < pass.colorCount; ++i)
            if (pass.colors[i].resolve && targets.colors[i]->desc.samples > 1)
                backend_->Resolve(*targets.colors[i], pass.colors[i].layer);
    }

    void Run(const Frame& frame, const frame::TextureUpload& upload) {
        backend_->Upload(objects_[upload.region.texture], upload.region, upload.data.In(frame.data), transients_);
    }

    void Run(const Frame& frame, const frame::BufferUpload& upload) {
        if (upload.data.count == 0) return;
        Buffer& buffer = objects_[upload.buffer];
        backend_->Upload(buffer, upload.offset, upload.data.In(frame.data), transients_);
        if (buffer.shadow) buffer.shadow->Write(upload.offset, upload.data.In(frame.data));
    }

    void Run(const Frame& /*frame*/, const frame::TextureCopy& copy) {
        backend_->Copy(objects_[copy.source.texture], objects_[copy.destination.texture], copy);
    }

    void Run(const Frame& /*frame*/, const frame::GenerateMips& mips) {
        Texture& texture = objects_[mips.texture];
        if (texture.desc.levels > 1) backend_->GenerateMips(texture);
    }

    void Run(const Frame& frame, const frame::Dispatch& dispatch) {
        const WorkList& work = lowering_.LowerDispatch(frame, dispatch);
        backend_->Dispatch(work.draws.front().bindings, work, dispatch.groups);
    }

    void Run(const Frame& /*frame*/, const frame::Timestamp& timestamp) {
        std::vector<frame::QueryId>& timestamps = batches_[open_].timestamps;
        backend_->WriteTimestamp(int(timestamps.size()));
        timestamps.push_back(timestamp.query);
    }

    /// A unit of bias should be one step of the depth format, but drivers scale it by a power of two. This draws a row
    /// of biased pixels, each half as far in front of the cleared depth as the last, and counts those that end up
    /// behind.
    float MeasureDepthBiasUnits(DepthFormat format) {
        constexpr int kPixels = 12, kBehindIfExact = 9;
        constexpr float kCleared = 0.75f, kBias = 1.0f / 32;
        const float nominal = format == DepthFormat::Depth16 ? 0x1p16f : 0x1p24f;

        const auto color = objects_.MakeTexture({.width = kPixels, .renderTarget = true});
        const auto depth =
            objects_.MakeTexture({.width = kPixels, .depth = format, .renderTarget = true, .sampled = false});
        const Targets targets{{color.get()}, depth.get(), nominal};
        frame::RenderState state = StateCovering(*targets.depth);
        state.depthStencil = {.depthFunction = CompareFunction::Greater};
        state.rasterizer.depthBias = kBias;
        std::array<frame::SpriteQuad, kPixels> quads{};
        for (int i = 0; i < kPixels; ++i) {
            const float distance = kBias * std::exp2(float(kPixels - kBehindIfExact - i) - 0.5f);
            quads[i] = {.origin = {i, 0}, .xAxis = {1, 0}, .yAxis = {0, 1}, .depth = kCleared - distance};
        }
        backend_->Draw({.colorCount = 1, .depth = {.clearDepth = true}, .clearDepth = kCleared}, targets,
                       lowering_.LowerOwnSprites(quads, state, objects_.Unbound(shader::SamplerShape::Flat)));

        std::array<Color, kPixels> row;
        backend_->Read(*targets.colors[0], {.width = kPixels, .height = 1}, std::as_writable_bytes(std::span(row)));
        const auto behind = int(std::ranges::count(row, Color::Black));
        return behind == 0 ? nominal : std::ldexp(nominal, kBehindIfExact - behind);
    }

    platform::DriverLock closing_;
    std::unique_ptr<Backend> backend_;
    Traits traits_ = backend_->GetTraits();
    TimestampClock clock_{traits_.timestampBits, traits_.nanosecondsPerTick};
    frame::RendererInfo info_;
    TransientPool transients_{*backend_};
    Objects objects_{*backend_, transients_};
    Lowering lowering_{*backend_, objects_, transients_};
    frame::ResourceTable<frame::QueryId, Query> queries_;
    std::array<Batch, kBatchCount> batches_;
    int open_ = 0;
    std::uint64_t lastSerial_ = 0;
    /// For each DepthFormat; 0 until a draw needs it.
    std::array<float, 4> depthBiasUnits_{};
};

}  // namespace

std::unique_ptr<frame::Renderer> CreateRenderer(const std::function<std::unique_ptr<Backend>()>& createBackend) {
    const auto lock = platform::LockDrivers();
    return std::make_unique<Renderer>(createBackend());
}

}  // namespace tessera::gpu
