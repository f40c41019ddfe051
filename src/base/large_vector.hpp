// Vectors of many megabytes, which cost more in page faults than in the work that fills them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace tessera {

/// Asks for huge pages for memory that has not been touched yet, if there is enough of it.
inline void PreferHugePages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
    constexpr std::size_t kHugePage = 2 << 20;
    if (bytes < 2 * kHugePage) return;
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % kHugePage;
    madvise(static_cast<std::byte*>(memory) + skipped, (bytes - skipped) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

/// As `std::vector<T>(count, fill...)`.
template <class T>
std::vector<T> LargeVector(std::size_t count, const auto&... fill) {
    std::vector<T> items;
    items.reserve(count);
    PreferHugePages(items.data(), count * sizeof(T));
    items.resize(count, fill...);
    return items;
}

}  // namespace tessera
