// Which of a device's resources are alive. It outlives the device, since handles may.
#pragma once

#include <memory>
#include <mutex>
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

    std::vector<std::shared_ptr<Resource>> Alive();

    /// The id is destroyed once the frame being recorded has been submitted.
    void Retire(frame::ResourceId id);
    bool HasRetired();
    /// Exchanges the retired ids for an empty list.
    void TakeRetired(std::vector<frame::ResourceId>& empty);

private:
    void Remove(Resource& resource);

    std::mutex mutex_;
    std::vector<Resource*> alive_;
    std::vector<frame::ResourceId> retired_;
};

}  // namespace tessera::device
