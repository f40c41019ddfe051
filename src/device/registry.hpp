// Which of a device's resources are alive. It outlives the device, since handles may.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "device/resources.hpp"

namespace tessera::device {

/// The one part of a device that other threads reach, when they drop a resource's last handle.
class Registry : public std::enable_shared_from_this<Registry> {
public:
    void Add(Resource& resource, Core& core);
    /// The deleter of every resource.
    static void Delete(Resource* resource) noexcept;
    /// Raises the disposing event and frees the resource, even if a listener throws.
    static void Dispose(Resource& resource);

    /// `visit` may make resources, which it may then miss, and dispose of any. Nothing is allocated.
    void ForEachAlive(const auto& visit) {
        for (std::size_t end = SIZE_MAX; std::shared_ptr<Resource> resource = LastAliveBefore(end);)
            visit(std::move(resource));
    }

    /// Call before making an id that has never been used. Retiring one then cannot fail, as a destructor needs.
    void MakeRoomForId();
    /// The id is destroyed once the frame being recorded has been submitted.
    void Retire(frame::ResourceId id);
    bool HasRetired();
    /// The one retired last, if there is any.
    std::optional<frame::ResourceId> TakeRetired();

private:
    void Remove(Resource& resource);
    /// Moves `end` down to the place of the resource that it returns.
    std::shared_ptr<Resource> LastAliveBefore(std::size_t& end);

    std::mutex mutex_;
    std::vector<Resource*> alive_;
    std::vector<frame::ResourceId> retired_;
    std::size_t idCount_ = 0;
};

}  // namespace tessera::device
