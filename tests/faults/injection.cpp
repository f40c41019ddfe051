#include "faults/injection.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <new>

namespace tessera::test {
namespace {

std::atomic<bool> armed = false, struck = false;
std::atomic<Scarce> scarce;
std::atomic<Lasting> duration;
std::atomic<std::int64_t> left = 0, liveBlocks = 0;
std::atomic<std::uint64_t> bytesRequested = 0;
thread_local int respites = 0;

bool Refuses(Scarce what) {
    if (!armed || scarce != what || respites > 0) return false;
    const std::int64_t before = left--;
    if (before > 0 || (before < 0 && duration == Lasting::Once)) return false;
    struck = true;
    return true;
}

void* Allocate(std::size_t bytes, std::align_val_t alignment = std::align_val_t{alignof(std::max_align_t)}) noexcept {
    bytesRequested += bytes;
    void* block = nullptr;
    if (Refuses(Scarce::Memory) || posix_memalign(&block, std::max(std::size_t(alignment), sizeof block), bytes) != 0)
        return nullptr;
    ++liveBlocks;
    return block;
}

void* OrThrow(void* block) { return block ? block : throw std::bad_alloc(); }

void Free(void* block) noexcept {
    if (block) --liveBlocks;
    std::free(block);
}

std::uint64_t ExchangeFileSizeLimit(std::uint64_t bytes) {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit wanted{bytes, limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &wanted);
    return limit.rlim_cur;
}

}  // namespace

Shortage::Shortage(Scarce what, std::int64_t allowed, Lasting lasting) {
    scarce = what;
    left = allowed;
    duration = lasting;
    struck = false;
    armed = true;
}
Shortage::~Shortage() { armed = false; }
bool Shortage::Struck() { return struck; }

Respite::Respite() { ++respites; }
Respite::~Respite() { --respites; }

FullDisk::FullDisk(std::size_t bytes) : before_(ExchangeFileSizeLimit(bytes)) { std::signal(SIGXFSZ, SIG_IGN); }
FullDisk::~FullDisk() { ExchangeFileSizeLimit(before_); }

std::int64_t LiveBlocks() { return liveBlocks; }
std::uint64_t BytesRequested() { return bytesRequested; }

}  // namespace tessera::test

using namespace tessera::test;

// Every form is replaced, since a sanitizer's own do not call one another.
void* operator new(std::size_t bytes) { return OrThrow(Allocate(bytes)); }
void* operator new[](std::size_t bytes) { return OrThrow(Allocate(bytes)); }
void* operator new(std::size_t bytes, std::align_val_t to) { return OrThrow(Allocate(bytes, to)); }
void* operator new[](std::size_t bytes, std::align_val_t to) { return OrThrow(Allocate(bytes, to)); }
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return Allocate(bytes); }
void* operator new[](std::size_t bytes, const std::nothrow_t&) noexcept { return Allocate(bytes); }
void operator delete(void* block) noexcept { Free(block); }
void operator delete[](void* block) noexcept { Free(block); }
void operator delete(void* block, std::size_t) noexcept { Free(block); }
void operator delete[](void* block, std::size_t) noexcept { Free(block); }
void operator delete(void* block, std::align_val_t) noexcept { Free(block); }
void operator delete[](void* block, std::align_val_t) noexcept { Free(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { Free(block); }
void operator delete[](void* block, std::size_t, std::align_val_t) noexcept { Free(block); }

// The linker's --wrap sends this program's own calls here.
extern "C" void* __real_calloc(std::size_t count, std::size_t size);
extern "C" void* __wrap_calloc(std::size_t count, std::size_t size) {
    bytesRequested += count * size;
    return Refuses(Scarce::Memory) ? nullptr : __real_calloc(count, size);
}

extern "C" [[gnu::visibility("default")]] int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                                             void* (*start)(void*), void* argument) noexcept {
    static const auto next = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
    return Refuses(Scarce::Threads) ? EAGAIN : next(thread, attributes, start, argument);
}
