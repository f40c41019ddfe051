#include "shader/link.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/fail.hpp"
#include "shader/cpu_kernel.hpp"
#include "shader/integer_inputs.hpp"
#include "shader/limits.hpp"

namespace tessera::shader {
namespace {

constexpr std::size_t kMaxUniformBlocks = 8;
constexpr int kMaxColorOutputs = 4;
/// Those that every Vulkan device can store to.
constexpr std::pair<spv::ImageFormat, SurfaceFormat> kImageFormats[]{
    {spv::ImageFormatRgba8, SurfaceFormat::Color},  {spv::ImageFormatRgba16f, SurfaceFormat::HalfVector4},
    {spv::ImageFormatR32f, SurfaceFormat::Single},  {spv::ImageFormatR32i, SurfaceFormat::Single},
    {spv::ImageFormatR32ui, SurfaceFormat::Single}, {spv::ImageFormatRgba32f, SurfaceFormat::Vector4}};

std::uint32_t RoundUpTo16(std::uint32_t bytes) { return (bytes + 15) & ~15u; }

/// Reads `aTexCoord1`, `in_position` or `vertexNormal`.
std::optional<Semantic> SemanticOf(std::string_view name) {
    using enum VertexElementUsage;
    static constexpr std::pair<std::string_view, VertexElementUsage> kWords[]{{"position", Position},
                                                                              {"pos", Position},
                                                                              {"color", Color},
                                                                              {"colour", Color},
                                                                              {"uv", TextureCoordinate},
                                                                              {"texcoord", TextureCoordinate},
                                                                              {"texcoords", TextureCoordinate},
                                                                              {"texturecoordinate", TextureCoordinate},
                                                                              {"normal", Normal},
                                                                              {"binormal", Binormal},
                                                                              {"bitangent", Binormal},
                                                                              {"tangent", Tangent},
                                                                              {"blendindices", BlendIndices},
                                                                              {"joints", BlendIndices},
                                                                              {"blendweight", BlendWeight},
                                                                              {"blendweights", BlendWeight},
                                                                              {"weights", BlendWeight},
                                                                              {"depth", Depth},
                                                                              {"fog", Fog},
                                                                              {"pointsize", PointSize},
                                                                              {"sample", Sample},
                                                                              {"tessellatefactor", TessellateFactor}};
    std::string word;
    for (const char letter : name)
        if (letter != '_') word += char(std::tolower(static_cast<unsigned char>(letter)));
    int index = 0;
    for (int weight = 1; weight <= 10 && !word.empty() && word.back() >= '0' && word.back() <= '9'; weight *= 10) {
        index += (word.back() - '0') * weight;
        word.pop_back();
    }
    for (const std::string_view prefix : {"", "a", "v", "in", "vertex"})
        for (const auto& [known, usage] : kWords)
            if (word.starts_with(prefix) && std::string_view(word).substr(prefix.size()) == known)
                return Semantic{usage, index};
    return std::nullopt;
}

SamplerShape ShapeOf(const SpirvModule& module, spv::Id variable) {
    const SpirvInstruction& image = module[module[module.PointeeOf(variable)][0]];
    const bool shadow = image[2] == 1, layered = image[3] || image[4];
    if (!layered && module.ScalarTypeOf(image[0]) == ScalarType::Float) {
        if (image[1] == spv::Dim2D) return shadow ? SamplerShape::FlatShadow : SamplerShape::Flat;
        if (image[1] == spv::DimCube && !shadow) return SamplerShape::Cube;
        if (image[1] == spv::Dim3D && !shadow) return SamplerShape::Volume;
    }
    Fail<NotSupportedError>("sampler {:?} is not a sampler2D, sampler2DShadow, samplerCube or sampler3D",
                            module.Name(variable));
}

SurfaceFormat ImageFormatOf(const SpirvModule& module, spv::Id variable) {
    const SpirvInstruction& image = module[module.PointeeOf(variable)];
    if (image[1] == spv::Dim2D && !image[3] && !image[4]) {
        for (const auto& [declared, format] : kImageFormats)
            if (image[6] == std::uint32_t(declared)) return format;
    }
    Fail<NotSupportedError>("image {:?} is not an image2D of format rgba8, rgba16f, rgba32f, r32f, r32i or r32ui",
                            module.Name(variable));
}

/// Lists the leaves of a uniform block.
class BlockReader {
public:
    BlockReader(const SpirvModule& module, spv::Id type) : module_(module) {
        if (module.ScalarCount(type) > kMaxUniformBlockBytes / 4) TooLarge(type);
        Members(type, "", 0);
        if (end_ > kMaxUniformBlockBytes) TooLarge(type);
        for (const SpirvInstruction& in : module.Instructions())
            if (in.op == spv::OpConstantComposite && module.Name(in.result) == kInitialGlobals &&
                module.Name(type) == kGlobalsBlock)
                ReadInitialValues(in.operands);
    }

    const std::vector<Uniform>& Leaves() const { return leaves_; }
    std::uint32_t Bytes() const { return RoundUpTo16(std::uint32_t(end_)); }

private:
    [[noreturn]] void TooLarge(spv::Id type) const {
        Fail<NotSupportedError>("uniform block {:?} has more than {} bytes", module_.Name(type), kMaxUniformBlockBytes);
    }

    void ReadInitialValues(std::span<const spv::Id> constants) {
        for (Uniform& leaf : leaves_) {
            const int scalars = std::max(leaf.arraySize, 1) * leaf.columns * leaf.rows;
            for (leaf.initial.clear(); std::ssize(leaf.initial) < scalars && !constants.empty();
                 constants = constants.subspan(1))
                leaf.initial.push_back(module_[constants[0]].op == spv::OpConstant ? module_[constants[0]][0] : 0);
        }
    }

    void Members(spv::Id type, const std::string& prefix, std::uint64_t offset) {
        for (std::uint32_t member = 0; member < module_.PartCount(type); ++member) {
            const auto decoration = [&](spv::Decoration which) { return module_.Decoration(type, which, member); };
            const std::string_view name = module_.Name(type, member);
            Uniform leaf{.name = prefix + (name.empty() ? fmt::format("_{}", member) : std::string(name)),
                         .columnStride = decoration(spv::DecorationMatrixStride).value_or(0)};
            if (decoration(spv::DecorationRowMajor) && leaf.columnStride) std::swap(leaf.columnStride, leaf.rowStride);
            Part(module_.PartType(type, member), leaf, offset + decoration(spv::DecorationOffset).value_or(0));
        }
    }

    void Part(spv::Id type, Uniform leaf, std::uint64_t offset) {
        const auto is = [&](spv::Id id, spv::Op op) { return module_[id].op == op; };
        if (is(type, spv::OpTypeStruct)) return Members(type, leaf.name + ".", offset);
        if (is(type, spv::OpTypeArray)) {
            const spv::Id element = module_.PartType(type);
            const std::uint32_t stride = module_.Decoration(type, spv::DecorationArrayStride).value_or(0);
            if (is(element, spv::OpTypeStruct) || is(element, spv::OpTypeArray)) {
                for (std::uint32_t index = 0; index < module_.PartCount(type); ++index) {
                    Uniform inner = leaf;
                    inner.name += fmt::format("[{}]", index);
                    Part(element, inner, offset + std::uint64_t(index) * stride);
                }
                return;
            }
            leaf.arraySize = int(module_.PartCount(type));
            leaf.arrayStride = stride;
            type = element;
        }
        if (is(type, spv::OpTypeSampledImage) || is(type, spv::OpTypeImage))
            Fail<NotSupportedError>("{:?} is a sampler in an array of structures, or in a nested one", leaf.name);
        leaf.type = module_.ScalarTypeOf(type);
        leaf.columns = is(type, spv::OpTypeMatrix) ? int(module_.PartCount(type)) : 1;
        leaf.rows = int(module_.ScalarCount(type)) / leaf.columns;
        leaf.offset = std::uint32_t(offset);
        const auto span = [](int count, std::uint64_t stride) {
            return std::uint64_t(std::max(count - 1, 0)) * stride;
        };
        end_ = std::max(end_, offset + span(leaf.arraySize, leaf.arrayStride) + span(leaf.columns, leaf.columnStride) +
                                  span(leaf.rows, leaf.rowStride) + 4);
        leaves_.push_back(std::move(leaf));
    }

    const SpirvModule& module_;
    std::vector<Uniform> leaves_;
    std::uint64_t end_ = 4;
};

class Linker {
public:
    Words AddStage(const SpirvModule& module, spv::ExecutionModel model, std::string_view stageName) {
        const SpirvInstruction& entry = module.EntryPoint();
        if (entry.op != spv::OpEntryPoint || entry[0] != std::uint32_t(model))
            Fail<LoadError>("the SPIR-V given as the {} shader is not one", stageName);
        if (LiteralText(entry.operands.subspan(2)) != "main")
            Fail<LoadError>("the entry point of the {} shader is not called main", stageName);
        if (!module.Globals(spv::StorageClassPushConstant).empty())
            Fail<NotSupportedError>("push constants are not supported: use a uniform block");

        CheckLimits(module);

        changes_.clear();
        compute_ = model == spv::ExecutionModelGLCompute;
        std::vector<spv::Id> variables;
        for (const auto storage :
             {spv::StorageClassUniform, spv::StorageClassStorageBuffer, spv::StorageClassUniformConstant})
            std::ranges::copy(module.Globals(storage), std::back_inserter(variables));
        std::ranges::stable_sort(variables, {}, [&](spv::Id id) { return BindingOf(module, id); });
        for (const spv::Id variable : variables) AddResource(module, variable);
        FreezeSpecialisationConstants(module);
        return module.Redecorated(changes_);
    }

    void AddVertexInputs(const SpirvModule& module) {
        for (const spv::Id variable : module.Globals(spv::StorageClassInput)) {
            const std::string_view name = module.Name(variable);
            std::optional<Semantic> semantic = SemanticOf(name);
            int previous = -1;
            for (const InterfaceScalar& scalar : Located(module, variable, kLocationRows / 4)) {
                if (scalar.type != ScalarType::Float)
                    Fail<NotSupportedError>("vertex input {:?} is an array of integers", name);
                const int location = scalar.row / 4;
                if (std::exchange(previous, location) == location) continue;
                if (std::ranges::count(reflection.inputs, location, &VertexInput::location) == 0)
                    reflection.inputs.push_back({std::string(name), location, semantic});
                if (module.IsUsed(variable)) usedInputs |= 1 << location;
                // The columns of a matrix take successive usage indices.
                if (semantic) ++semantic->index;
            }
        }
        std::ranges::sort(reflection.inputs, {}, &VertexInput::location);
    }

    static void MatchVaryings(const SpirvModule& vertex, const SpirvModule& fragment) {
        std::array<std::optional<ScalarType>, kLocationRows> written{};
        for (const spv::Id variable : vertex.Globals(spv::StorageClassOutput))
            for (const InterfaceScalar& scalar : Located(vertex, variable, kLocationRows / 4))
                written[scalar.row] = scalar.type;
        for (const spv::Id variable : fragment.Globals(spv::StorageClassInput))
            for (const InterfaceScalar& scalar : Located(fragment, variable, kLocationRows / 4))
                if (fragment.IsUsed(variable) && written[scalar.row] != scalar.type)
                    Fail<LoadError>("the vertex shader has no output of the type of fragment input {:?} at location {}",
                                    fragment.DeclaredName(variable), scalar.row / 4);
    }

    void AddColorOutputs(const SpirvModule& module) {
        for (const spv::Id variable : module.Globals(spv::StorageClassOutput)) {
            if (module.Decoration(variable, spv::DecorationIndex).value_or(0) != 0)
                Fail<NotSupportedError>("output {:?} is for dual-source blending", module.Name(variable));
            for (const InterfaceScalar& scalar : Located(module, variable, kMaxColorOutputs)) {
                if (scalar.type != ScalarType::Float)
                    Fail<NotSupportedError>("output {:?} is an integer, and no target is", module.Name(variable));
                if (module.IsUsed(variable)) reflection.colorOutputs |= 1u << scalar.row / 4;
            }
        }
    }

    void AddGroup(const SpirvModule& module) {
        const auto size = reflection.groupSize = module.GroupSize();
        const double invocations = double(size[0]) * size[1] * size[2];
        if (invocations < 1 || invocations > kMaxGroupInvocations)
            Fail<NotSupportedError>("a work group of {} is not 1 to {} invocations", fmt::join(size, " x "),
                                    kMaxGroupInvocations);
        for (const spv::Id variable : module.Globals(spv::StorageClassWorkgroup)) {
            reflection.sharedBytes += 4 * module.ScalarCount(module.PointeeOf(variable));
            if (reflection.sharedBytes > kMaxSharedBytes)
                Fail<NotSupportedError>("the shared variables take more than {} bytes", kMaxSharedBytes);
        }
    }

    Reflection reflection;
    std::uint16_t usedInputs = 0;

private:
    static std::uint32_t BindingOf(const SpirvModule& module, spv::Id variable) {
        return module.Decoration(variable, spv::DecorationBinding).value_or(0);
    }

    static int SlotOf(const SpirvModule& module, spv::Id variable, int slots) {
        const std::uint32_t binding = BindingOf(module, variable);
        if (binding >= std::uint32_t(slots))
            Fail<LoadError>("{:?} has binding {}; the last slot is {}", module.DeclaredName(variable), binding,
                            slots - 1);
        return int(binding);
    }

    /// The scalars that are not built in.
    static std::vector<InterfaceScalar> Located(const SpirvModule& module, spv::Id variable, int locations) {
        std::vector<InterfaceScalar> scalars = module.Interface(variable);
        std::erase_if(scalars, [](const InterfaceScalar& scalar) { return scalar.builtIn.has_value(); });
        for (const InterfaceScalar& scalar : scalars)
            if (scalar.row >= 4 * locations)
                Fail<NotSupportedError>("{:?} is at location {}; the last is {}", module.DeclaredName(variable),
                                        scalar.row / 4, locations - 1);
        return scalars;
    }

    void Bind(spv::Id variable, std::uint32_t set, std::size_t binding) {
        changes_.push_back({variable, spv::DecorationDescriptorSet, set});
        changes_.push_back({variable, spv::DecorationBinding, std::uint32_t(binding)});
    }

    void AddResource(const SpirvModule& module, spv::Id variable) {
        const SpirvInstruction& type = module[module.PointeeOf(variable)];
        if (type.op == spv::OpTypeSampledImage) AddSampler(module, variable);
        else if (module.IsStorageBuffer(variable) && type.op == spv::OpTypeStruct) AddStorage(module, variable, {});
        else if (type.op == spv::OpTypeImage && type[5] == 2)
            AddStorage(module, variable, ImageFormatOf(module, variable));
        else if (type.op == spv::OpTypeStruct) AddBlock(module, variable);
        else if (type.op == spv::OpTypeImage || type.op == spv::OpTypeSampler)
            Fail<NotSupportedError>("{:?} is a separate texture or sampler: use a sampler2D", module.Name(variable));
        else
            Fail<NotSupportedError>("{:?} is an array of blocks, or a structure that holds samplers",
                                    module.Name(variable));
    }

    void AddSampler(const SpirvModule& module, spv::Id variable) {
        constexpr int kSlots = kTextureSlots + kVertexTextureSlots;
        Sampler sampler{std::string(module.Name(variable)), SlotOf(module, variable, kSlots),
                        ShapeOf(module, variable)};
        auto& samplers = reflection.samplers;
        const auto same = std::ranges::find_if(samplers, [&](const Sampler& other) {
            return other.name == sampler.name && other.slot == sampler.slot && other.shape == sampler.shape;
        });
        Bind(variable, kSamplerSet, std::size_t(same - samplers.begin()));
        if (same == samplers.end()) samplers.push_back(std::move(sampler));
        if (samplers.size() > kSlots) Fail<NotSupportedError>("the shaders have more than {} samplers", kSlots);
    }

    void AddStorage(const SpirvModule& module, spv::Id variable, std::optional<SurfaceFormat> format) {
        const std::string_view name = module.DeclaredName(variable);
        const spv::Id type = module.PointeeOf(variable);
        bool written = format.has_value();
        for (std::uint32_t member = 0; member < module.PartCount(type); ++member)
            written |= !module.Decoration(type, spv::DecorationNonWritable, member);
        written &= !module.Decoration(variable, spv::DecorationNonWritable);
        if (!compute_ && (written || format))
            Fail<NotSupportedError>("outside a compute shader, {:?} must be a readonly buffer", name);
        const int slot = SlotOf(module, variable, kStorageSlots);
        auto& storage = reflection.storage;
        // Both stages may read one buffer.
        const auto same = compute_ ? storage.end() : std::ranges::find(storage, slot, &StorageResource::slot);
        Bind(variable, kStorageSet, std::size_t(same - storage.begin()));
        if (same == storage.end())
            storage.push_back({std::string(name), slot, format, written,
                               format ? module.ScalarTypeOf(module[type][0]) : ScalarType::Float});
        if (storage.size() > kStorageSlots)
            Fail<NotSupportedError>("the shaders have more than {} storage buffers and images", kStorageSlots);
    }

    void AddBlock(const SpirvModule& module, spv::Id variable) {
        std::string name(module.DeclaredName(variable));
        if (name.empty()) name = fmt::format("_{}", BindingOf(module, variable));
        const BlockReader block(module, module.PointeeOf(variable));
        auto& blocks = reflection.blocks;
        const auto index = std::size_t(std::ranges::find(blocks, name, &UniformBlock::name) - blocks.begin());
        Bind(variable, kUniformSet, index);
        if (index < blocks.size()) {
            if (block.Leaves() != leavesOfBlock_[index])
                Fail<LoadError>("uniform block {:?} is declared in two different ways", name);
            return;
        }
        if (index == kMaxUniformBlocks)
            Fail<NotSupportedError>("the shaders have more than {} uniform blocks", kMaxUniformBlocks);
        blocks.push_back({name, reflection.uniformBytes, block.Bytes()});
        leavesOfBlock_.push_back(block.Leaves());
        for (Uniform leaf : block.Leaves()) {
            leaf.offset += reflection.uniformBytes;
            reflection.uniforms.push_back(std::move(leaf));
        }
        reflection.uniformBytes += block.Bytes();
    }

    /// Renderers set constant 0 to the variant, which must not change a constant that means something else.
    void FreezeSpecialisationConstants(const SpirvModule& module) {
        for (const SpirvInstruction& in : module.Instructions())
            if (in.op == spv::OpDecorate && in[1] == spv::DecorationSpecId && in[2] == 0 &&
                (module.Name(in[0]) != "variant" || module[in[0]].op != spv::OpSpecConstant))
                changes_.push_back({in[0], spv::DecorationSpecId, std::nullopt});
    }

    std::vector<std::vector<Uniform>> leavesOfBlock_;
    std::vector<Redecoration> changes_;
    bool compute_ = false;
};

}  // namespace

Program Link(const SpirvStages& stages) {
    Program program;
    Linker linker;
    if (!stages.compute.empty()) {
        const SpirvModule compute(stages.compute);
        program.compute = linker.AddStage(compute, spv::ExecutionModelGLCompute, "compute");
        linker.AddGroup(compute);
    } else {
        const Words vertexWords = WithFloatInputs(stages.vertex);
        const SpirvModule vertex(vertexWords), fragment(stages.fragment);
        program.vertex = linker.AddStage(vertex, spv::ExecutionModelVertex, "vertex");
        program.fragment = linker.AddStage(fragment, spv::ExecutionModelFragment, "fragment");
        linker.AddVertexInputs(vertex);
        Linker::MatchVaryings(vertex, fragment);
        linker.AddColorOutputs(fragment);
        program.inputsOfVariant = {linker.usedInputs};
    }
    program.reflection = std::move(linker.reflection);
    return program;
}

void DescribeStorageFormats(CapabilityProfile& profile) {
    for (int index = 0; index < kSurfaceFormatCount; ++index) {
        const bool storable = std::ranges::any_of(kImageFormats, [&](auto pair) { return int(pair.second) == index; });
        profile.formats[index].Set(FormatUsage::StorageRead, storable);
        profile.formats[index].Set(FormatUsage::StorageWrite, storable);
        profile.formats[index].Set(FormatUsage::StorageAtomic, index == int(SurfaceFormat::Single));
    }
}

int VariantCount(const Program& program) {
    for (const Words* words : {&program.vertex, &program.fragment, &program.compute}) {
        if (words->empty()) continue;
        const SpirvModule module(*words);
        for (const SpirvInstruction& in : module.Instructions()) {
            if (in.op != spv::OpSpecConstant || module.Name(in.result) != "variantCount") continue;
            if (in[0] < 1 || in[0] > kMaxVariants) Fail<LoadError>("variantCount is not 1 to {}", kMaxVariants);
            return int(in[0]);
        }
    }
    return 1;
}

}  // namespace tessera::shader
