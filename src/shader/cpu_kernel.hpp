// How the software renderer runs a shader: on a batch of lanes, with one row of memory for each scalar.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "shader/program.hpp"
#include "simd/level.hpp"

namespace tessera::shader {

inline constexpr int kBatchLanes = 128;
/// Work on a batch may run on to the next multiple of this. The spare lanes hold anything, and must do no harm.
inline constexpr int kLaneGroup = 16;

/// Integers are kept as their bits.
struct alignas(64) Row {
    float lanes[kBatchLanes];
};

/// Attribute, varying or colour output (location, component) is row `4 * location + component`.
inline constexpr int kLocationRows = 64;

// Further input rows. Vertex: both are integers.
inline constexpr int kVertexIndexRow = kLocationRows, kInstanceIndexRow = kLocationRows + 1;
// Fragment: four rows of gl_FragCoord, all bits set for a front face, then the slopes of each varying per pixel.
inline constexpr int kFragCoordRow = kLocationRows, kFrontFacingRow = kLocationRows + 4;
inline constexpr int kSlopeXRow = kLocationRows + 5, kSlopeYRow = kSlopeXRow + kLocationRows;
inline constexpr int kInputRows = kSlopeYRow + kLocationRows;

// Further output rows. Vertex: four rows of gl_Position.
inline constexpr int kPositionRow = kLocationRows;
// Fragment: gl_FragDepth, then all bits set in the lanes that were discarded.
inline constexpr int kFragDepthRow = kLocationRows, kDiscardRow = kLocationRows + 1;
inline constexpr int kOutputRows = kLocationRows + 4;

enum class SampleKind : std::uint8_t {
    /// The level comes from the slopes, plus `lod` as a bias if that is given.
    Slopes,
    /// The level is `lod`.
    Level,
    /// Integer coordinates and `lod`; outside the texture gives zeros.
    Fetch,
    /// Channel `gatherChannel` of the four texels that a linear filter would read.
    Gather,
    /// The integer width, height and depth of integer level `lod`, then the number of levels.
    Size,
};

/// Bit n is for channel n.
inline constexpr unsigned kAllChannels = 0b1111;

/// Every pointer is to a row's lanes, or null if the operand is not there.
struct SampleRequest {
    SampleKind kind = SampleKind::Slopes;
    int count = 0;
    std::array<const float*, 3> coordinates{};
    /// Null means level 0, magnified.
    std::array<const float*, 3> slopeX{}, slopeY{};
    /// The slopes are instead the differences of the coordinates across each quad of lanes.
    bool slopesFromQuads = false;
    /// Null means 0.
    const float* lod = nullptr;
    /// For a shadow sampler, whose answer is result 0.
    const float* reference = nullptr;
    /// In texels.
    std::array<int, 3> offset{};
    int gatherChannel = 0;
    /// The results that are wanted. The others may hold anything.
    unsigned channels = kAllChannels;
    /// Red, green, blue and alpha. None is null, and none is also an operand.
    std::array<float*, 4> results{};
};

/// A texture with its sampler state. The renderer derives from it.
struct CpuSampler {
    void (*sample)(const CpuSampler& self, const SampleRequest& request) = nullptr;
    /// If not, the result does not depend on the slopes (one level, one filter), and they need not be computed.
    bool usesSlopes = false;
    /// If not null, does with less ado what `sample` does for Slopes or Level with no reference.
    void (*samplePlain)(const CpuSampler& self, const float* u, const float* v, const std::array<int, 3>& offset,
                        int count, unsigned channels, const std::array<float*, 4>& results) = nullptr;
};

/// A storage buffer, or one level of a flat storage image. Reads outside it give zeros and writes do nothing.
struct CpuStorage {
    std::byte* bytes = nullptr;
    std::size_t size = 0;
    int width = 0, height = 0;
    std::ptrdiff_t stride = 0;
};

class PendingAtomics;

/// What is the same for every lane of a draw.
struct Bindings {
    /// What CpuKernel::Prepare wrote.
    const std::byte* constants = nullptr;
    /// The program's uniform bytes, on a multiple of 16.
    const std::byte* uniforms = nullptr;
    /// In the order of the reflection's lists.
    const CpuSampler* const* samplers = nullptr;
    const CpuStorage* storage = nullptr;
    /// Each thread's own, if several run the groups of a dispatch. Null if one runs them all.
    PendingAtomics* pendingAtomics = nullptr;
};

struct Batch {
    /// 1 to kBatchLanes.
    int count = 0;
    /// kInputRows rows, of which only those that KernelInfo asks for are filled.
    const Row* inputs = nullptr;
    /// kOutputRows rows.
    Row* outputs = nullptr;
    /// KernelInfo::scratchRows rows.
    Row* scratch = nullptr;
};

/// Where the slopes for one sampler's level of detail come from.
struct SlopeNeeds {
    /// Varying rows that are used as coordinates just as they arrive. The rasteriser fills their slope rows.
    std::uint64_t varyings = 0;
    /// Some coordinates are computed, so the kernel takes differences across quads.
    bool quads = false;
};

/// Masks have one bit for each of the kLocationRows rows.
struct KernelInfo {
    std::uint64_t inputs = 0, outputs = 0;
    /// Inputs that are taken from a primitive's first vertex, and inputs interpolated without perspective.
    std::uint64_t flatInputs = 0, screenLinearInputs = 0;
    bool readsVertexIndex = false, readsInstanceIndex = false, readsFragCoord = false, readsFrontFacing = false;
    bool discards = false, writesDepth = false;
    /// The shader takes derivatives itself. Lanes 4n to 4n + 3 must then be the top left, top right, bottom left and
    /// bottom right of a quad of pixels, covered or not.
    bool needsQuads = false;
    /// For each of the reflection's samplers; needed only where the bound one has `usesSlopes`.
    std::array<SlopeNeeds, kTextureSlots + kVertexTextureSlots> slopes{};
    int scratchRows = 0;
    /// A multiple of 16.
    std::size_t constantBytes = 0;
    /// A compute shader has atomic operations on a buffer or an image, and their results depend on the groups' order.
    bool hasStorageAtomics = false, ordersGroups = false;
    /// Bit n is set if it reads the uniform bytes from 16 n to 16 n + 15. The last bit stands for any others.
    std::uint64_t uniformRegisters = ~std::uint64_t{0};
};

/// One stage of one variant of a program. Any number of threads may run it at once.
class CpuKernel {
public:
    CpuKernel() = default;
    CpuKernel(const CpuKernel&) = delete;
    CpuKernel& operator=(const CpuKernel&) = delete;
    virtual ~CpuKernel() = default;

    virtual const KernelInfo& Info() const = 0;
    /// Does the work that depends on uniforms alone. `constants` is on a multiple of 16.
    virtual void Prepare(const std::byte* uniforms, std::byte* constants) const = 0;
    /// Vertex and fragment stages. Throws InvalidOperationError if a loop does not end.
    virtual void Run(const Bindings& bindings, const Batch& batch) const = 0;
    /// The compute stage: runs all of work group `group` of `groups`, with KernelInfo::scratchRows rows to work in.
    virtual void RunGroup(const Bindings& bindings, std::array<std::uint32_t, 3> group,
                          std::array<std::uint32_t, 3> groups, Row* scratch) const = 0;
};

/// Native if the program has that, interpreted otherwise; both give the same bytes. Throws NotSupportedError, naming
/// the construct, if the CPU cannot run it.
std::unique_ptr<CpuKernel> MakeCpuKernel(const Program& program, Stage stage, std::uint32_t variant, simd::Level level);

}  // namespace tessera::shader
