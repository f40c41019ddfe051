// Takes ownership of cache lines before they are written.
#pragma once

#include <cstddef>

namespace tessera {

/// For memory that is refilled after another core has read it, where each store would otherwise wait for that core.
/// `ahead` is in bytes, and may lead past the end of the object.
inline void PrefetchForWriting([[maybe_unused]] const void* at, [[maybe_unused]] std::size_t ahead) {
#if defined(__x86_64__)
    // The built-in gives a mere read prefetch, unless the whole build requires this instruction. Old CPUs skip it.
    asm volatile("prefetchw (%0, %1)" : : "r"(at), "r"(ahead));
#elif defined(__GNUC__)
    __builtin_prefetch(static_cast<const char*>(at) + ahead, 1);
#endif
}

}  // namespace tessera
