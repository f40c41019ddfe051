// What generated kernels are compiled against. They link to nothing, so that users' programs can hold them too.
#pragma once

#include <atomic>
#include <bit>
#include <cstring>
#include <utility>

#include "shader/cpu_kernel.hpp"
#include "tessera/errors.hpp"

namespace tessera::shader {

/// How often the loops of a shader may go round, in all, for one batch.
inline constexpr std::uint32_t kMaxLoopTurns = 1 << 20;

// The input rows of a compute shader. Each but the last is the first of three.
inline constexpr int kLocalIdRow = 0, kGroupIdRow = 3, kGroupCountRow = 6, kLocalIndexRow = 9, kComputeInputRows = 10;

/// One batch on its way through a kernel.
struct Invocation {
    const Bindings& bindings;
    Batch batch;
    std::span<std::byte> shared{};
    /// Where to go on from. A kernel that stops at a barrier sets it, and one that finishes clears it.
    std::uint32_t resumeAt = 0;
    std::uint32_t turnsLeft = kMaxLoopTurns;
};

inline void CheckTurns(std::uint32_t turnsLeft) {
    if (turnsLeft == 0) throw InvalidOperationError("a loop in a shader ran out of turns before it ended");
}

/// Positions among the operands of a Sample, and of a Load, Store or Atomic.
enum CallOperand : int {
    kCoordinates = 0,
    kSlopesX = 3,
    kSlopesY = 6,
    kLod = 9,
    kReference = 10,
    kCallOperands = 11,

    kAddress = 0,
    kWritingLanes = 1,
    kComparand = 2,
    kWords = 3,
};
using CallRows = std::array<const float*, kCallOperands>;

struct SampleOptions {
    int sampler = 0;
    SampleKind kind = SampleKind::Slopes;
    std::array<int, 3> offset{};
    int gatherChannel = 0;
    bool slopesFromQuads = false;
    unsigned channels = kAllChannels;

    bool operator==(const SampleOptions&) const = default;
};

/// Whether CpuSampler::samplePlain can serve.
inline bool IsPlain(const CpuSampler& sampler, const SampleOptions& options, const float* reference) {
    return sampler.samplePlain && options.kind <= SampleKind::Level && !reference;
}

inline void CallSampler(const Invocation& invocation, const SampleOptions& options, const CallRows& rows,
                        const std::array<float*, 4>& results) {
    const CpuSampler& sampler = *invocation.bindings.samplers[options.sampler];
    if (IsPlain(sampler, options, rows[kReference]))
        return sampler.samplePlain(sampler, rows[kCoordinates], rows[kCoordinates + 1], options.offset,
                                   invocation.batch.count, options.channels, results);
    SampleRequest request{.kind = options.kind,
                          .count = invocation.batch.count,
                          .coordinates = {rows[kCoordinates], rows[kCoordinates + 1], rows[kCoordinates + 2]},
                          .lod = rows[kLod],
                          .reference = rows[kReference],
                          .offset = options.offset,
                          .gatherChannel = options.gatherChannel,
                          .channels = options.channels,
                          .results = results};
    if (sampler.usesSlopes) {
        request.slopesFromQuads = options.slopesFromQuads;
        request.slopeX = {rows[kSlopesX], rows[kSlopesX + 1], rows[kSlopesX + 2]};
        request.slopeY = {rows[kSlopesY], rows[kSlopesY + 1], rows[kSlopesY + 2]};
    }
    sampler.sample(sampler, request);
}

enum StorageFactKind : std::uint32_t { kStorageBytes, kStorageWidth, kStorageHeight, kStorageStride };

/// `which` is four times the number of the resource, plus a StorageFactKind.
inline std::uint32_t StorageFact(const Bindings& bindings, std::uint32_t which) {
    const CpuStorage& storage = bindings.storage[which / 4];
    const std::uint32_t facts[]{std::uint32_t(storage.size), std::uint32_t(storage.width),
                                std::uint32_t(storage.height), std::uint32_t(storage.stride)};
    return facts[which % 4];
}

enum class MemorySpace : std::uint8_t { Storage, Shared, Private };
enum class MemoryAction : std::uint8_t {
    Load,
    Store,
    Exchange,
    CompareExchange,
    Add,
    And,
    Or,
    Xor,
    IMin,
    IMax,
    UMin,
    UMax,
};

struct MemoryAccess {
    MemoryAction action = MemoryAction::Load;
    MemorySpace space = MemorySpace::Storage;
    /// How many a Load or a Store moves after the first.
    std::uint16_t moreWords : 2;
    /// Which storage resource or, in private memory, how many rows there are.
    std::uint16_t resource : 14;
};

inline std::uint32_t AtomicResult(MemoryAction action, std::uint32_t old, std::uint32_t word, std::uint32_t comparand) {
    switch (action) {
        case MemoryAction::CompareExchange: return old == comparand ? word : old;
        case MemoryAction::Add: return old + word;
        case MemoryAction::And: return old & word;
        case MemoryAction::Or: return old | word;
        case MemoryAction::Xor: return old ^ word;
        case MemoryAction::IMin: return std::int32_t(word) < std::int32_t(old) ? word : old;
        case MemoryAction::IMax: return std::int32_t(word) > std::int32_t(old) ? word : old;
        case MemoryAction::UMin: return word < old ? word : old;
        case MemoryAction::UMax: return word > old ? word : old;
        default: return word;
    }
}

/// Combines one thread's atomic operations on each word, so that threads do not fight over it. That is right only for
/// operations that commute, and whose results nothing reads.
class PendingAtomics {
public:
    void Add(std::uint32_t* word, MemoryAction action, std::uint32_t operand) {
        Entry& entry = entries_[reinterpret_cast<std::uintptr_t>(word) / 4 % entries_.size()];
        if (entry.word == word && entry.action == action) {
            entry.operand = AtomicResult(action, entry.operand, operand, 0);
        } else {
            Apply(entry);
            entry = {word, operand, action};
        }
    }

    void Flush() {
        for (Entry& entry : entries_) Apply(std::exchange(entry, {}));
    }

private:
    struct Entry {
        std::uint32_t* word;
        std::uint32_t operand;
        MemoryAction action;
    };

    static void Apply(const Entry& entry) {
        if (!entry.word) return;
        const std::atomic_ref target(*entry.word);
        std::uint32_t old = target.load();
        while (!target.compare_exchange_weak(old, AtomicResult(entry.action, old, entry.operand, 0))) continue;
    }

    std::array<Entry, 4096> entries_{};
};

/// The memory that an access reaches. Addresses are in bytes.
struct LaneMemory {
    std::span<std::byte> bytes;
    /// Word n of a lane's private memory is in row n.
    std::size_t addressScale = 1, laneBytes = 0;

    std::size_t OffsetOf(float address, int lane) const {
        return (std::bit_cast<std::uint32_t>(address) & ~3u) * addressScale + std::size_t(lane) * laneBytes;
    }
    std::byte* Find(std::size_t offset) const { return offset + 4 <= bytes.size() ? bytes.data() + offset : nullptr; }
};

template <std::size_t... kIndex>
void LoadOrStore(const LaneMemory memory, bool store, int count, const CallRows rows,
                 const std::array<float*, 4> results) {
    const std::size_t step = 4 * memory.addressScale, last = (sizeof...(kIndex) - 1) * step;
    // Words outside the memory are read from one of these, and written to the other.
    std::byte zeros[4]{}, nowhere[4];
    const auto word = [&](std::size_t offset, std::byte* outside) {
        return memory.Find(offset) ? memory.Find(offset) : outside;
    };
    for (int lane = 0; lane < count && !store; ++lane) {
        const std::size_t offset = memory.OffsetOf(rows[kAddress][lane], lane);
        if (memory.Find(offset + last))
            (std::memcpy(results[kIndex] + lane, &memory.bytes[offset + kIndex * step], 4), ...);
        else (std::memcpy(results[kIndex] + lane, word(offset + kIndex * step, zeros), 4), ...);
    }
    for (int lane = 0; lane < count && store; ++lane) {
        if (!std::bit_cast<std::uint32_t>(rows[kWritingLanes][lane])) continue;
        const std::size_t offset = memory.OffsetOf(rows[kAddress][lane], lane);
        if (memory.Find(offset + last))
            (std::memcpy(&memory.bytes[offset + kIndex * step], rows[kWords + kIndex] + lane, 4), ...);
        else (std::memcpy(word(offset + kIndex * step, nowhere), rows[kWords + kIndex] + lane, 4), ...);
    }
}

/// With no `pending`, no other thread has the memory.
inline void Atomically(const LaneMemory memory, MemoryAction action, PendingAtomics* pending, int count,
                       const CallRows rows, float* result) {
    for (int lane = 0; lane < count; ++lane) {
        const auto operand = [&](int row) { return rows[row] ? std::bit_cast<std::uint32_t>(rows[row][lane]) : 0; };
        auto* word = reinterpret_cast<std::uint32_t*>(memory.Find(memory.OffsetOf(rows[kAddress][lane], lane)));
        std::uint32_t old = 0;
        if (word && operand(kWritingLanes)) {
            if (pending) pending->Add(word, action, operand(kWords));
            else old = std::exchange(*word, AtomicResult(action, *word, operand(kWords), operand(kComparand)));
        }
        result[lane] = std::bit_cast<float>(old);
    }
}

/// Goes through the lanes in order. Outside the memory, reads give 0 and writes do nothing.
inline void CallMemory(const Invocation& invocation, MemoryAccess access, const CallRows& rows,
                       const std::array<float*, 4>& results) {
    LaneMemory memory{invocation.shared};
    if (access.space == MemorySpace::Storage) {
        const CpuStorage& storage = invocation.bindings.storage[access.resource];
        memory = {{storage.bytes, storage.size}};
    } else if (access.space == MemorySpace::Private) {
        memory = {std::as_writable_bytes(std::span(invocation.batch.scratch, access.resource)), kBatchLanes, 4};
    }
    const int count = invocation.batch.count;
    PendingAtomics* pending = access.space == MemorySpace::Storage ? invocation.bindings.pendingAtomics : nullptr;
    if (access.action > MemoryAction::Store) return Atomically(memory, access.action, pending, count, rows, results[0]);
    constexpr std::array kByWords{LoadOrStore<0>, LoadOrStore<0, 1>, LoadOrStore<0, 1, 2>, LoadOrStore<0, 1, 2, 3>};
    kByWords[access.moreWords](memory, access.action == MemoryAction::Store, count, rows, results);
}

/// The functions of a generated kernel. `choices` is its variant's row of NativeVariant::choices.
struct NativeFunctions {
    void (*prepare)(const std::uint64_t* choices, const std::byte* uniforms, std::byte* constants);
    void (*run)(const std::uint64_t* choices, Invocation& invocation);
};

struct NativeVariant {
    const KernelInfo* info;
    /// The number of the variant, then a bit for each of the kernel's branches on it.
    const std::uint64_t* choices;
    /// Which of the program's kernels.
    int kernel;
    int privateRows;
};

/// One stage in desktop GLSL, for OpenGL in a build that cannot translate SPIR-V.
struct EmbeddedGlsl {
    Stage stage;
    bool depthFromZero;
    const char* source;
};

/// A program as tools/kernelgen writes it.
struct EmbeddedProgram {
    /// For each Stage, before linking.
    std::array<std::span<const std::uint32_t>, 3> spirv;
    std::array<std::span<const NativeVariant>, 3> variants;
    /// The kernels for one instruction set.
    const NativeFunctions* (*kernels)(simd::Level level);
    std::span<const EmbeddedGlsl> glsl{};
};

}  // namespace tessera::shader
