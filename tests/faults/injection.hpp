// Makes allocation, thread creation and writing fail on demand, in any program that links injection.cpp.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tessera::test {

enum class Scarce { Memory, Threads };
enum class Lasting { Once, FromThenOn };

/// While it lives, `allowed` more requests succeed, on whichever thread, and then one fails or all do.
class Shortage {
public:
    Shortage(Scarce what, std::int64_t allowed, Lasting lasting);
    Shortage(const Shortage&) = delete;
    Shortage& operator=(const Shortage&) = delete;
    ~Shortage();

    /// Whether a request has failed since the last Shortage began.
    static bool Struck();
};

/// While it lives, this thread's requests are neither counted nor failed.
class Respite {
public:
    Respite();
    Respite(const Respite&) = delete;
    Respite& operator=(const Respite&) = delete;
    ~Respite();
};

/// While it lives, no file can grow past `bytes`.
class FullDisk {
public:
    explicit FullDisk(std::size_t bytes);
    FullDisk(const FullDisk&) = delete;
    FullDisk& operator=(const FullDisk&) = delete;
    ~FullDisk();

private:
    std::uint64_t before_;
};

/// Blocks from operator new that have not been deleted.
std::int64_t LiveBlocks();
/// All that operator new, and Tessera's own calls of calloc, have been asked for.
std::uint64_t BytesRequested();

}  // namespace tessera::test
