#include "renderers/gpu/own_memory.hpp"

#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <new>
#include <span>
#include <unordered_set>
#include <vector>

#include "renderers/opengl/glsl.hpp"
#include "support/sweep.hpp"

namespace tessera::test {
namespace {

/// The program's code and that of the libraries that it links. Drivers are loaded later.
const auto kLinkedCode = [] {
    std::vector<std::pair<std::uintptr_t, std::uintptr_t>> ranges;
    const auto add = [](dl_phdr_info* library, std::size_t /*bytes*/, void* list) {
        for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum))
            if (segment.p_flags & PF_X)
                static_cast<decltype(&ranges)>(list)->emplace_back(library->dlpi_addr + segment.p_vaddr,
                                                                   segment.p_memsz);
        return 0;
    };
    dl_iterate_phdr(add, &ranges);
    return ranges;
}();

bool IsOurs(std::uintptr_t code) {
    if (code == reinterpret_cast<std::uintptr_t>(&opengl::TranslateToGlsl)) return false;
    return std::ranges::any_of(kLinkedCode, [&](const auto& range) { return code - range.first < range.second; });
}

thread_local bool keepingBooks = false;

/// The books' own memory is left out of them.
template <class Change>
void WithBlocks(Change change) {
    if (std::exchange(keepingBooks, true)) return;
    static std::mutex mutex;
    // Never destroyed, since blocks are deleted until the very end.
    static auto* const blocks = new std::unordered_set<void*>;
    const std::scoped_lock lock(mutex);
    change(*blocks);
    keepingBooks = false;
}

void* Allocate(std::size_t bytes, const void* caller) {
    const bool watched = Sweep::Running() && !keepingBooks && IsOurs(reinterpret_cast<std::uintptr_t>(caller));
    const auto point = watched ? CallChain(IsOurs) : std::nullopt;
    if (point && Sweep::Running()->Refuses(*point)) return nullptr;
    void* block = std::malloc(std::max<std::size_t>(bytes, 1));
    if (point) WithBlocks([&](auto& blocks) { blocks.insert(block); });
    return block;
}

void Free(void* block) {
    WithBlocks([&](auto& blocks) { blocks.erase(block); });
    std::free(block);
}

}  // namespace

std::size_t OwnBlocks() {
    std::size_t count = 0;
    WithBlocks([&](const auto& blocks) { count = blocks.size(); });
    return count;
}

}  // namespace tessera::test

void* operator new(std::size_t bytes) {
    if (void* block = tessera::test::Allocate(bytes, __builtin_return_address(0))) return block;
    throw std::bad_alloc();
}
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    return tessera::test::Allocate(bytes, __builtin_return_address(0));
}
void operator delete(void* block) noexcept { tessera::test::Free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { tessera::test::Free(block); }
