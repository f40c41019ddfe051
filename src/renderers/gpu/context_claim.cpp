#include "renderers/gpu/context_claim.hpp"

#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "platform/driver_lock.hpp"

namespace tessera::gpu {
namespace {

struct Holders {
    std::mutex mutex;
    std::map<std::thread::id, ContextClaim*> byThread;
};

/// Never destroyed, since a static device may outlive it.
Holders& AllHolders() {
    static auto* const holders = new Holders;
    return *holders;
}

ContextClaim* HolderOfThisThread() {
    const std::scoped_lock lock(AllHolders().mutex);
    const auto holder = AllHolders().byThread.find(std::this_thread::get_id());
    return holder == AllHolders().byThread.end() ? nullptr : holder->second;
}

#ifndef _WIN32
/// EGL would keep the context bound to a thread that is gone, and no other could ever have it.
struct ReleaseAtThreadExit {
    ~ReleaseAtThreadExit() {
        try {
            const auto lock = platform::LockDrivers();
            if (ContextClaim* holder = HolderOfThisThread()) holder->Hold(false);
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): its next user is told that it is taken
        }
    }
};
#endif

}  // namespace

ContextClaim::ContextClaim(std::function<void()> unbind) : unbind_(std::move(unbind)) { Hold(true); }

ContextClaim::~ContextClaim() {
    const std::scoped_lock lock(AllHolders().mutex);
    std::erase_if(AllHolders().byThread, [&](const auto& entry) { return entry.second == this; });
}

void ContextClaim::Hold(bool hold) {
    if (hold == (HolderOfThisThread() == this)) return;
#ifndef _WIN32
    static thread_local const ReleaseAtThreadExit release;
#endif
    // Keeps the last holder from being destroyed on another thread meanwhile.
    const auto drivers = platform::LockDrivers();
    if (ContextClaim* last = HolderOfThisThread()) last->unbind_();
    const std::scoped_lock lock(AllHolders().mutex);
    if (hold) AllHolders().byThread[std::this_thread::get_id()] = this;
    else AllHolders().byThread.erase(std::this_thread::get_id());
}

}  // namespace tessera::gpu
