// Counts each thread's allocations. It replaces operator new, so only one source of a program may include it.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <new>

namespace tessera::test {
inline thread_local std::size_t allocations = 0;
}

// This form too, since a sanitizer's own does not call the other.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    ++tessera::test::allocations;
    return std::malloc(std::max<std::size_t>(bytes, 1));
}
void* operator new(std::size_t bytes) {
    if (void* memory = operator new(bytes, std::nothrow)) return memory;
    throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }
