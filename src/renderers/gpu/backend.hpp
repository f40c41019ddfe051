// What differs between graphics APIs that run shaders. gpu::CreateRenderer supplies everything else.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "frame/renderer.hpp"
#include "renderers/gpu/index_shadow.hpp"
#include "shader/program.hpp"

namespace tessera::gpu {

class TransientPool;

/// Work goes to the driver in batches, whose numbers are reused in a ring. One is always being recorded. A frame and
/// its presentation are a batch each, so two frames can be in flight.
inline constexpr int kBatchCount = 5;

inline constexpr std::chrono::nanoseconds kForever = std::chrono::nanoseconds::max();

// ---- Objects. A back end derives its own from these. None is destroyed while a batch that uses it is unfinished.

struct Resource {
    Resource() = default;
    Resource(const Resource&) = delete;
    Resource& operator=(const Resource&) = delete;
    virtual ~Resource() = default;

    Resource* nextInGarbage = nullptr;
};

struct Texture : Resource {
    frame::TextureDesc desc{};
    /// A back end that cannot clear the format turns this off, and is sent zeros as uploads.
    bool cleared = true;
};

struct Buffer : Resource {
    frame::BufferDesc desc{};
    /// Only of a transient block: where the CPU writes it.
    std::byte* memory = nullptr;
    /// Only of an index buffer.
    std::unique_ptr<IndexShadow> shadow;
};

struct Program : Resource {
    frame::ProgramDesc desc{};
    /// The back end sets its uniforms from the CPU, so it needs no buffers of them.
    bool plainUniforms = false;

    const shader::Reflection& Reflection() const { return desc.program->reflection; }
};

struct SamplerDesc {
    SamplerState state{};
    /// Never picks a mip level, which spares a CPU emulator the derivatives.
    bool firstLevelOnly = false;
    /// Gives an sRGB texture's bytes as they are.
    bool undecoded = false;

    bool operator==(const SamplerDesc&) const = default;
};

struct Sampler : Resource {
    SamplerDesc desc{};
};

// ---- Lowered work: no sprites, no ids, no bytes left on the CPU, and nothing that the back end's Traits rule out.

struct Slice {
    Buffer* buffer = nullptr;
    std::uint32_t offset = 0, bytes = 0;

    bool operator==(const Slice&) const = default;
};

struct TextureUse {
    Texture* texture = nullptr;
    Sampler* sampler = nullptr;

    bool operator==(const TextureUse&) const = default;
};

struct StorageUse {
    Slice buffer{};
    Texture* image = nullptr;
    int level = 0;

    bool operator==(const StorageUse&) const = default;
};

struct Stream {
    Slice records{};
    std::uint32_t stride = 0, frequency = 0;

    bool operator==(const Stream&) const = default;
};

/// Each range is in the WorkList's array of that name, in the order of the program's reflection. Consecutive draws that
/// bind the same things have equal ranges.
struct Bindings {
    Program* program = nullptr;
    frame::Range uniforms{}, textures{}, storage{};
    /// All the blocks, as the reflection lays them out.
    const std::byte* uniformBytes = nullptr;
};

inline constexpr int kNoQuery = -1;

struct DrawCall {
    const frame::RenderState* state = nullptr;
    Bindings bindings{};
    std::span<const frame::VertexAttribute> attributes{};
    frame::Range streams{};
    PrimitiveType type = PrimitiveType::TriangleList;
    IndexElementSize indexSize = IndexElementSize::SixteenBits;
    /// Each has no buffer if the draw has none.
    Slice indices{}, arguments{};
    std::int32_t baseVertex = 0;
    frame::Range elements{};
    std::uint32_t instances = 1;
    /// Replaces the state's.
    float pixelOffset = 0;
    /// The number of its occlusion query in the batch. They count up from 0, and each covers consecutive draws.
    int query = kNoQuery;

    bool DrawsTriangles() const { return type == PrimitiveType::TriangleList || type == PrimitiveType::TriangleStrip; }
};

struct WorkList {
    std::vector<DrawCall> draws;
    std::vector<Slice> uniforms;
    std::vector<TextureUse> textures;
    std::vector<StorageUse> storage;
    std::vector<Stream> streams;
    /// The highest `query` of the draws.
    int lastQuery = kNoQuery;
};

/// False if the source simply replaces the destination.
constexpr bool Blends(const BlendState& blend) {
    return blend.colorSource != Blend::One || blend.colorDestination != Blend::Zero ||
           blend.colorFunction != BlendFunction::Add || blend.alphaSource != Blend::One ||
           blend.alphaDestination != Blend::Zero || blend.alphaFunction != BlendFunction::Add;
}

/// The textures that a frame::Pass names.
struct Targets {
    std::array<Texture*, kMaxRenderTargets> colors{};
    Texture* depth = nullptr;
    /// How many of the driver's units of constant depth bias span the depth range.
    float depthBiasUnits = 0;
};

struct Traits {
    /// Of offsets into buffers. They need not be powers of two.
    std::uint32_t uniformAlignment = 256, storageAlignment = 256;
    std::uint32_t maxInstanceFrequency = 1;
    bool baseVertex = true;
    /// The 16-bit index 65535 always ends a strip.
    bool restartsStrips = false;
    /// The window's first row is its bottom one.
    bool surfaceIsBottomUp = false;
    /// No call may overlap the start or the end of another device.
    bool needsDriverLock = false;
    /// A timestamp is a count of ticks that wraps round.
    int timestampBits = 64;
    double nanosecondsPerTick = 1;
    /// For each shader::Stage, how many storage resources it can have if it stores to one.
    std::array<std::size_t, 3> writableBuffers{};
    bool isLlvmpipe = false;
};

enum class QueryKind { Occlusion, Timestamp };

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    /// The answers that depend on the driver. See CompleteProfile.
    virtual frame::RendererInfo Describe() const = 0;
    virtual Traits GetTraits() const = 0;
    /// Every other call comes while the context is held. It must be cheap to take again.
    virtual void HoldContext(bool hold) = 0;

    virtual std::unique_ptr<Texture> CreateTexture(const frame::TextureDesc& desc) = 0;
    virtual std::unique_ptr<Buffer> CreateBuffer(const frame::BufferDesc& desc) = 0;
    /// A buffer with `memory`, fit for any use.
    virtual std::unique_ptr<Buffer> CreateTransientBlock(std::uint32_t bytes) = 0;
    virtual std::unique_ptr<Program> CreateProgram(const frame::ProgramDesc& desc) = 0;
    virtual std::unique_ptr<Sampler> CreateSampler(const SamplerDesc& desc) = 0;

    // Commands of the open batch. Each sees the effects of all that came before it.

    /// Lets the GPU see what was written to a transient block's memory.
    virtual void Publish(const Slice& written) = 0;
    virtual void Draw(const frame::Pass& pass, const Targets& targets, const WorkList& work) = 0;
    /// Averages the samples of one layer into its texels. Draw leaves this to its caller.
    virtual void Resolve(Texture& texture, int layer) = 0;
    virtual void Dispatch(const Bindings& bindings, const WorkList& work, std::array<std::uint32_t, 3> groups) = 0;
    virtual void Upload(Texture& texture, const frame::TextureRegion& region, std::span<const std::byte> bytes,
                        TransientPool& staging) = 0;
    virtual void Upload(Buffer& buffer, std::uint32_t offset, std::span<const std::byte> bytes,
                        TransientPool& staging) = 0;
    virtual void Copy(Texture& source, Texture& destination, const frame::TextureCopy& regions) = 0;
    virtual void GenerateMips(Texture& texture) = 0;
    /// Timestamps are numbered from 0 in each batch.
    virtual void WriteTimestamp(int query) = 0;
    /// These two wait for all earlier commands, and leave the batch open.
    virtual void Read(Texture& texture, const frame::TextureRegion& region, std::span<std::byte> bytes) = 0;
    virtual void Read(Buffer& buffer, std::uint32_t offset, std::span<std::byte> bytes) = 0;

    /// Opens a batch, whose last use has finished.
    virtual void BeginBatch(int batch) = 0;
    /// Starts the open batch's work. If it acquired the surface, that is shown afterwards.
    virtual void SubmitBatch() = 0;
    virtual bool WaitForBatch(int batch, std::chrono::nanoseconds timeout) = 0;
    /// Of a finished batch: a count of samples, or of ticks.
    virtual std::uint64_t QueryResult(int batch, QueryKind kind, int query) = 0;
    /// Waits until the driver uses nothing, even if the device is lost.
    virtual void Drain() noexcept = 0;

    virtual frame::SurfaceDesc ConfigureSurface(const frame::SurfaceDesc& surface) = 0;
    /// The window as a target of the open batch, or null if it has no area.
    virtual Texture* AcquireSurface() = 0;
};

/// The back end is made and destroyed under platform::LockDrivers.
std::unique_ptr<frame::Renderer> CreateRenderer(const std::function<std::unique_ptr<Backend>()>& createBackend);

}  // namespace tessera::gpu
