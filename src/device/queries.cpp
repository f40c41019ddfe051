#include "tessera/queries.hpp"

#include "device/core.hpp"

namespace tessera {
namespace {

using namespace std::chrono_literals;

/// An occlusion query uses the first id, and a timer both. A stub uses neither.
struct QueryState : device::Resource {
    using Resource::Resource;

    void GiveUpIds(std::vector<frame::ResourceId>& retired) override {
        for (const frame::QueryId id : ids)
            if (id) retired.emplace_back(id);
    }

    frame::QueryId Renew(int which) {
        const frame::QueryId old = std::exchange(ids[which], core->recorder.CreateQuery());
        if (old) registry->Retire(old);
        return ids[which];
    }

    void CheckCanBegin() const {
        if (open) Fail<InvalidOperationError>("the {} has already begun", Label());
    }

    void CheckCanEnd() const {
        if (!open) Fail<InvalidOperationError>("the {} has not begun", Label());
    }

    void Close() {
        open = false;
        serial = core->recorder.frame.serial;
    }

    bool IsComplete() const { return !open && serial != 0 && core->recorder.Wait(serial, 0ns); }

    std::uint64_t Read(int which) const {
        if (open || serial == 0) Fail<InvalidOperationError>("the {} has no result before End", Label());
        if (!ids[which]) return 0;
        core->rules.Require(Feature::ReadBack, "a query's result");
        core->recorder.Wait(serial, std::chrono::nanoseconds::max());
        return core->recorder.Call([&](frame::Renderer& renderer) { return renderer.ReadQuery(ids[which]); });
    }

    std::array<frame::QueryId, 2> ids{};
    bool open = false;
    /// The frame in which it last ended.
    std::uint64_t serial = 0;
};

QueryState& StateOf(const GraphicsResource& query) { return device::Live<QueryState>(query); }

}  // namespace

OcclusionQuery::OcclusionQuery(GraphicsDevice& device)
    : GraphicsResource(device::Access::CoreOf(device).Make<QueryState>("OcclusionQuery")) {
    device::Rules& rules = StateOf(*this).core->rules;
    if (rules.Stubs(Feature::OcclusionQueries, "OcclusionQuery")) rules.Warn("OcclusionQuery");
}

void OcclusionQuery::Begin() {
    QueryState& query = StateOf(*this);
    device::Core& core = *query.core;
    query.CheckCanBegin();
    if (const auto other = core.pipeline.Query())
        Fail<InvalidOperationError>("another {} has begun, and must end first", other->Label());
    const bool stub = core.rules.Stubs(Feature::OcclusionQueries, "OcclusionQuery::Begin");
    core.pipeline.SetQuery(query.shared_from_this(), stub ? frame::QueryId() : query.Renew(0));
    query.open = true;
}

void OcclusionQuery::End() {
    QueryState& query = StateOf(*this);
    query.CheckCanEnd();
    query.Close();
    query.core->pipeline.SetQuery(nullptr, {});
}

bool OcclusionQuery::IsComplete() const { return StateOf(*this).IsComplete(); }
std::uint64_t OcclusionQuery::PixelCount() const { return StateOf(*this).Read(0); }

GpuTimer::GpuTimer(GraphicsDevice& device)
    : GraphicsResource(device::Access::CoreOf(device).Make<QueryState>("GpuTimer")) {
    StateOf(*this).core->rules.Require(Feature::GpuTimers, "GpuTimer");
}

void GpuTimer::Begin() {
    QueryState& timer = StateOf(*this);
    timer.CheckCanBegin();
    timer.core->recorder.AddAfterPass(frame::Timestamp{timer.Renew(0)});
    timer.open = true;
}

void GpuTimer::End() {
    QueryState& timer = StateOf(*this);
    timer.CheckCanEnd();
    timer.core->recorder.AddAfterPass(frame::Timestamp{timer.Renew(1)});
    timer.Close();
}

bool GpuTimer::IsComplete() const { return StateOf(*this).IsComplete(); }

std::chrono::nanoseconds GpuTimer::Elapsed() const {
    const std::uint64_t start = StateOf(*this).Read(0), end = StateOf(*this).Read(1);
    return std::chrono::nanoseconds(end - std::min(start, end));
}

Fence::Fence(GraphicsDevice& device)
    : GraphicsResource(device, "Fence"), serial_(device::Access::CoreOf(device).recorder.Flush()) {}

bool Fence::Wait(std::chrono::nanoseconds timeout) const {
    return device::Live(*this).core->recorder.Wait(serial_, std::max(timeout, 0ns));
}

}  // namespace tessera
