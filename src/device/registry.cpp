#include "device/registry.hpp"

#include <algorithm>
#include <bit>

#include "device/core.hpp"

namespace tessera {
namespace device {

void Registry::Add(Resource& resource, Core& core) {
    const std::scoped_lock lock(mutex_);
    resource.registryIndex = alive_.size();
    alive_.push_back(&resource);
    resource.registry = shared_from_this();
    resource.core = &core;
}

void Registry::Remove(Resource& resource) {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(resource.core, nullptr)) return;
    alive_.back()->registryIndex = resource.registryIndex;
    alive_[resource.registryIndex] = alive_.back();
    alive_.pop_back();
    resource.GiveUpIds(retired_);
}

void Registry::Delete(Resource* resource) noexcept {
    const std::unique_ptr<Resource> owned(resource);
    try {
        if (!resource->disposingRaised) resource->disposing.Raise();
    } catch (...) {  // NOLINT(bugprone-empty-catch): a destructor has nobody to tell
    }
    if (resource->registry) resource->registry->Remove(*resource);
}

void Registry::Dispose(Resource& resource) {
    if (!resource.core) return;
    const std::shared_ptr<Resource> keep = resource.shared_from_this();
    std::exception_ptr error;
    try {
        if (!std::exchange(resource.disposingRaised, true)) resource.disposing.Raise();
    } catch (...) {
        error = std::current_exception();
    }
    if (resource.core) resource.core->recorder.InvalidateBindings();
    resource.registry->Remove(resource);
    if (const auto* texture = dynamic_cast<TextureState*>(&resource); texture && texture->depthBuffer)
        Dispose(*texture->depthBuffer);
    if (error) std::rethrow_exception(error);
}

std::shared_ptr<Resource> Registry::LastAliveBefore(std::size_t& end) {
    const std::scoped_lock lock(mutex_);
    // Removal only moves a resource down, so a walk from the top misses none.
    for (end = std::min(end, alive_.size()); end > 0;)
        if (auto resource = alive_[--end]->weak_from_this().lock()) return resource;
    return nullptr;
}

void Registry::MakeRoomForId() {
    const std::scoped_lock lock(mutex_);
    retired_.reserve(std::bit_ceil(idCount_ + 1));
    ++idCount_;
}

void Registry::Retire(frame::ResourceId id) {
    const std::scoped_lock lock(mutex_);
    retired_.push_back(id);
}

bool Registry::HasRetired() {
    const std::scoped_lock lock(mutex_);
    return !retired_.empty();
}

std::optional<frame::ResourceId> Registry::TakeRetired() {
    const std::scoped_lock lock(mutex_);
    if (retired_.empty()) return std::nullopt;
    const frame::ResourceId id = retired_.back();
    retired_.pop_back();
    return id;
}

std::string Resource::Label() const { return name.empty() ? std::string(kind) : fmt::format("{} {:?}", kind, name); }

void FailDisposed(const Resource* resource) {
    if (!resource) Fail<ObjectDisposedError>("this handle has been moved from");
    Fail<ObjectDisposedError>("the {} has been disposed, or its device has", resource->Label());
}

void FailForeign(const Resource& resource) {
    Fail<ArgumentError>("the {} belongs to another GraphicsDevice", resource.Label());
}

}  // namespace device

GraphicsResource::GraphicsResource(GraphicsDevice& device, std::string_view kind)
    : resource_(device::Access::CoreOf(device).Make<device::Resource>(kind)) {}

GraphicsDevice& GraphicsResource::GetDevice() const { return *device::Live(*this).core->owner; }
std::string_view GraphicsResource::Kind() const { return device::Held(*this).kind; }
const std::string& GraphicsResource::Name() const { return device::Held(*this).name; }
void GraphicsResource::SetName(std::string name) { device::Held(*this).name = std::move(name); }
std::any& GraphicsResource::Tag() const { return device::Held(*this).tag; }
Event<>& GraphicsResource::Disposing() const { return device::Held(*this).disposing; }
bool GraphicsResource::IsDisposed() const { return !resource_ || !resource_->core; }

void GraphicsResource::Dispose() {
    if (resource_) device::Registry::Dispose(*resource_);
}

}  // namespace tessera
