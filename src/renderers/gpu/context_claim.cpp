#include "renderers/gpu/context_claim.hpp"

#include <map>
#include <mutex>
#include <thread>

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

}  // namespace

ContextClaim::ContextClaim(std::function<void()> unbind) : unbind_(std::move(unbind)) { Hold(true); }

ContextClaim::~ContextClaim() {
    const std::scoped_lock lock(AllHolders().mutex);
    std::erase_if(AllHolders().byThread, [&](const auto& entry) { return entry.second == this; });
}

void ContextClaim::Hold(bool hold) {
    const std::scoped_lock lock(AllHolders().mutex);
    auto& holders = AllHolders().byThread;
    const auto holder = holders.find(std::this_thread::get_id());
    if (hold == (holder != holders.end() && holder->second == this)) return;
    if (holder != holders.end()) {
        holder->second->unbind_();
        holders.erase(holder);
    }
    if (hold) holders.emplace(std::this_thread::get_id(), this);
}

}  // namespace tessera::gpu
