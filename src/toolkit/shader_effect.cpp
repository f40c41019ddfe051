#include "tessera/shader_effect.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <glm/matrix.hpp>

#include "base/fail.hpp"
#include "tessera/graphics_device.hpp"
#include "toolkit/shader_recipe.hpp"

namespace tessera {
namespace {

using shader::Uniform;

constexpr std::size_t kMaxListedNames = 40;

struct MatrixRole {
    std::string_view name;
    Matrix (*compute)(const EffectMatrices&);
};

constexpr MatrixRole kMatrixRoles[]{
    {"world", [](const EffectMatrices& m) { return m.world; }},
    {"view", [](const EffectMatrices& m) { return m.view; }},
    {"projection", [](const EffectMatrices& m) { return m.projection; }},
    {"worldView", [](const EffectMatrices& m) { return m.view * m.world; }},
    {"viewProjection", [](const EffectMatrices& m) { return m.projection * m.view; }},
    {"worldViewProjection", [](const EffectMatrices& m) { return m.projection * m.view * m.world; }},
    {"worldInverseTranspose", [](const EffectMatrices& m) { return glm::transpose(glm::inverse(m.world)); }}};

bool SameLetters(std::string_view a, std::string_view b) {
    const auto lower = [](unsigned char letter) { return std::tolower(letter); };
    return std::ranges::equal(a, b, {}, lower, lower);
}

UniformType TypeOf(const Uniform& uniform) {
    return {UniformType::Scalar(uniform.type), uniform.rows, uniform.columns};
}

std::string GlslName(UniformType type) {
    constexpr std::string_view kScalars[]{"float", "int", "uint", "bool"}, kPrefixes[]{"", "i", "u", "b"};
    if (type.columns > 1)
        return type.columns == type.rows ? fmt::format("mat{}", type.rows)
                                         : fmt::format("mat{}x{}", type.columns, type.rows);
    return type.rows > 1 ? fmt::format("{}vec{}", kPrefixes[int(type.scalar)], type.rows)
                         : std::string(kScalars[int(type.scalar)]);
}

/// Whole numbers and truth values go together, because SPIR-V stores a bool as a uint.
bool Fits(UniformType a, UniformType b) {
    using enum UniformType::Scalar;
    return a.rows == b.rows && a.columns == b.columns && (a.scalar == Float) == (b.scalar == Float);
}

std::size_t ElementsOf(const Uniform& uniform) { return std::size_t(std::max(uniform.arraySize, 1)); }
std::size_t ScalarsOf(const Uniform& uniform) { return std::size_t(uniform.rows) * std::size_t(uniform.columns); }

/// Of a scalar, counting through the elements and then down each column.
std::size_t OffsetOf(const Uniform& uniform, std::size_t scalar) {
    const std::size_t rows = uniform.rows, within = scalar % ScalarsOf(uniform);
    return uniform.offset + scalar / ScalarsOf(uniform) * uniform.arrayStride + within / rows * uniform.columnStride +
           within % rows * uniform.rowStride;
}

/// `scalars` go down each column, and there are `rows` of them to a column.
void WriteElement(const Uniform& uniform, std::size_t element, const void* scalars, int rows, std::byte* bytes) {
    std::byte* const first = bytes + uniform.offset + element * uniform.arrayStride;
    const std::size_t columnStride = uniform.columnStride, rowStride = uniform.rowStride;
    for (int column = 0, columns = uniform.columns, used = uniform.rows; column < columns; ++column)
        for (int row = 0; row < used; ++row)
            std::memcpy(first + column * columnStride + row * rowStride,
                        static_cast<const std::byte*>(scalars) + 4 * (column * rows + row), 4);
}

bool Holds(const shader::UniformBlock& block, const Uniform& uniform) {
    return uniform.offset >= block.offset && uniform.offset < block.offset + block.bytes;
}

template <class... Lists>
[[noreturn]] void FailForName(std::string_view what, std::string_view name, const Lists&... lists) {
    std::vector<std::string_view> names;
    (std::ranges::for_each(lists, [&](const auto& item) { names.emplace_back(item.name); }), ...);
    if (names.empty()) Fail<ArgumentError>("the effect has no {} {:?}, nor any other", what, name);
    const std::size_t listed = std::min(names.size(), kMaxListedNames);
    Fail<ArgumentError>("the effect has no {} {:?}; it has {:?}{}", what, name,
                        fmt::join(std::span(names).first(listed), ", "),
                        listed < names.size() ? fmt::format(" and {} more", names.size() - listed) : "");
}

struct Target {
    std::size_t uniform = 0, element = 0;
};

/// Blocks may share a member's name, and then all of those are meant, unless `Block.member` says which.
std::vector<Target> Find(const shader::Reflection& reflection, std::string_view name) {
    std::vector<Target> targets;
    for (std::size_t index = 0; index < reflection.uniforms.size(); ++index) {
        const Uniform& uniform = reflection.uniforms[index];
        std::string_view rest = name;
        for (const shader::UniformBlock& block : reflection.blocks)
            if (Holds(block, uniform) && name.starts_with(block.name) &&
                name.substr(block.name.size()).starts_with('.'))
                rest.remove_prefix(block.name.size() + 1);
        if (!rest.starts_with(uniform.name)) continue;
        rest.remove_prefix(uniform.name.size());
        std::size_t element = 0;
        if (uniform.arraySize && rest.starts_with('[') && rest.ends_with(']')) {
            const auto [end, error] = std::from_chars(rest.data() + 1, &rest.back(), element);
            if (error == std::errc() && end == &rest.back()) rest = {};
        }
        if (rest.empty()) targets.push_back({index, element});
    }
    return targets;
}

}  // namespace

struct toolkit::LoadedShader {
    ShaderRecipe recipe;
    std::shared_ptr<const shader::Program> code;
    std::shared_ptr<device::Program> program;
    /// The uniforms that are named after a matrix.
    std::vector<std::pair<std::size_t, const MatrixRole*>> matrices{};
};

ProgrammableEffect::WatchedFile ProgrammableEffect::WatchedFile::Now(const std::filesystem::path& path) {
    // A missing file has a time and a size of its own.
    std::error_code ignored;
    return {path, std::filesystem::last_write_time(path, ignored), std::filesystem::file_size(path, ignored)};
}

ProgrammableEffect::ProgrammableEffect(GraphicsDevice& device, const toolkit::ShaderRecipe& recipe) : Effect(device) {
    Load(recipe);
}

const toolkit::LoadedShader& ProgrammableEffect::Loaded() const {
    if (!loaded_) Fail<ObjectDisposedError>("the effect has been moved from");
    return *loaded_;
}

void ProgrammableEffect::Load(const toolkit::ShaderRecipe& recipe) {
    toolkit::Paths read;
    Load(recipe, read);
}

void ProgrammableEffect::Load(const toolkit::ShaderRecipe& recipe, toolkit::Paths& read) {
    device::RequireOrigin(*this, recipe.origin);
    auto code = std::make_shared<const shader::Program>(recipe.build(read));
    const bool forSprites = code->vertex == shader::StockProgram(shader::StockEffect::Sprite)->vertex;
    toolkit::LoadedShader loaded{recipe, code, device::MakeProgram(*this, code, {recipe.origin, forSprites})};

    const shader::Reflection none, &now = code->reflection, &before = loaded_ ? loaded_->code->reflection : none;
    std::vector<std::byte> bytes(now.uniformBytes);
    std::vector<bool> assigned(now.uniforms.size());
    for (std::size_t index = 0; index < now.uniforms.size(); ++index) {
        const Uniform& uniform = now.uniforms[index];
        for (const MatrixRole& role : kMatrixRoles)
            if (uniform.columns > 1 && !uniform.arraySize && SameLetters(uniform.name, role.name))
                loaded.matrices.emplace_back(index, &role);
        for (std::size_t scalar = 0; scalar < uniform.initial.size(); ++scalar)
            std::memcpy(&bytes[OffsetOf(uniform, scalar)], &uniform.initial[scalar], 4);
        const auto old = std::ranges::find(before.uniforms, uniform.name, &Uniform::name);
        if (old == before.uniforms.end() || !Fits(tessera::TypeOf(*old), tessera::TypeOf(uniform))) continue;
        assigned[index] = assigned_[std::size_t(old - before.uniforms.begin())];
        if (!assigned[index]) continue;
        for (std::size_t scalar = 0; scalar < std::min(ElementsOf(*old), ElementsOf(uniform)) * ScalarsOf(uniform);
             ++scalar)
            std::memcpy(&bytes[OffsetOf(uniform, scalar)], &bytes_[OffsetOf(*old, scalar)], 4);
    }
    std::vector<std::optional<Texture>> textures;
    for (const shader::Sampler& sampler : now.samplers) {
        const auto old = std::ranges::find(before.samplers, sampler.name, &shader::Sampler::name);
        const bool kept = old != before.samplers.end() && old->shape == sampler.shape;
        textures.push_back(kept ? textures_[std::size_t(old - before.samplers.begin())] : std::nullopt);
    }
    std::vector<WatchedFile> watched;
    std::ranges::transform(read, std::back_inserter(watched), WatchedFile::Now);

    loaded_ = std::make_shared<const toolkit::LoadedShader>(std::move(loaded));
    watched_ = std::move(watched);
    bytes_ = std::move(bytes);
    assigned_ = std::move(assigned);
    textures_ = std::move(textures);
}

bool ProgrammableEffect::ReloadIfChanged() {
    std::vector<WatchedFile> seen;
    std::ranges::transform(watched_, std::back_inserter(seen), WatchedFile::Now, &WatchedFile::path);
    if (seen == watched_) return false;
    watched_ = seen;

    toolkit::Paths read;
    try {
        Load(loaded_->recipe, read);
    } catch (const Error&) {
        // The cure may come in a file that only this attempt read.
        for (const std::filesystem::path& path : read)
            if (std::ranges::count(watched_, path, &WatchedFile::path) == 0) watched_.push_back(WatchedFile::Now(path));
        throw;
    }
    // A file that was saved again during the compilation must still count as changed.
    for (WatchedFile& file : watched_)
        if (const auto before = std::ranges::find(seen, file.path, &WatchedFile::path); before != seen.end())
            file = std::move(*before);
    return true;
}

bool ProgrammableEffect::Has(std::string_view uniform) const {
    const shader::Reflection& reflection = Loaded().code->reflection;
    return !Find(reflection, uniform).empty() ||
           std::ranges::count(reflection.samplers, uniform, &shader::Sampler::name);
}

void ProgrammableEffect::Write(std::string_view name, UniformType type, std::span<const std::uint32_t> words) {
    const shader::Reflection& reflection = Loaded().code->reflection;
    const std::vector<Target> targets = Find(reflection, name);
    if (targets.empty() && Has(name))
        Fail<ArgumentError>("{:?} is a sampler, which takes a texture, not a {}", name, GlslName(type));
    if (targets.empty()) FailForName("uniform", name, reflection.uniforms, reflection.samplers);
    for (const auto [index, element] : targets) {
        const Uniform& uniform = reflection.uniforms[index];
        if (!Fits(tessera::TypeOf(uniform), type))
            Fail<ArgumentError>("the uniform {:?} has type {}, not {}", name, GlslName(tessera::TypeOf(uniform)),
                                GlslName(type));
        const std::size_t count = words.size() / ScalarsOf(uniform);
        if (element >= ElementsOf(uniform) || count > ElementsOf(uniform) - element)
            Fail<ArgumentError>("the uniform {:?} holds {} values, so {} do not fit from element {}", uniform.name,
                                ElementsOf(uniform), count, element);
    }
    for (const auto [index, element] : targets) {
        const Uniform& uniform = reflection.uniforms[index];
        for (std::size_t done = 0, at = element; done < words.size(); done += ScalarsOf(uniform))
            WriteElement(uniform, at++, &words[done], uniform.rows, bytes_.data());
        assigned_[index] = true;
    }
}

void ProgrammableEffect::SetBlock(std::string_view name, DataSource data) {
    const shader::Reflection& reflection = Loaded().code->reflection;
    const auto block = std::ranges::find(reflection.blocks, name, &shader::UniformBlock::name);
    if (block == reflection.blocks.end()) FailForName("uniform block", name, reflection.blocks);
    std::size_t needed = 0;
    for (const Uniform& uniform : reflection.uniforms)
        if (Holds(*block, uniform))
            needed =
                std::max(needed, OffsetOf(uniform, ElementsOf(uniform) * ScalarsOf(uniform) - 1) + 4 - block->offset);
    if (data.bytes.size() < needed || data.bytes.size() > block->bytes)
        Fail<ArgumentError>("the uniform block {:?} takes {} bytes, not {}", name, block->bytes, data.bytes.size());
    std::ranges::copy(data.bytes, bytes_.begin() + block->offset);
    for (std::size_t index = 0; index < assigned_.size(); ++index)
        if (Holds(*block, reflection.uniforms[index])) assigned_[index] = true;
}

void ProgrammableEffect::SetTexture(std::string_view name, const std::optional<Texture>& texture) {
    const std::vector<shader::Sampler>& samplers = Loaded().code->reflection.samplers;
    if (std::ranges::count(samplers, name, &shader::Sampler::name) == 0) FailForName("sampler", name, samplers);
    for (std::size_t index = 0; index < samplers.size(); ++index)
        if (samplers[index].name == name) textures_[index] = texture;
}

void ProgrammableEffect::WriteMatrices(const EffectMatrices& matrices) {
    for (const auto& [index, role] : Loaded().matrices) {
        if (assigned_[index]) continue;
        const Uniform& uniform = loaded_->code->reflection.uniforms[index];
        const Matrix matrix = role->compute(matrices);
        WriteElement(uniform, 0, &matrix, 4, bytes_.data());
    }
}

void ProgrammableEffect::OnApply(int) {
    std::array<device::TextureSlot, shader::kTextureSlots + shader::kVertexTextureSlots> slots;
    std::size_t count = 0;
    for (std::size_t index = 0; index < textures_.size(); ++index)
        if (textures_[index]) slots[count++] = {loaded_->code->reflection.samplers[index].slot, &*textures_[index]};
    device::ApplyProgram(*this, loaded_->program, 0, bytes_, std::span(slots).first(count));
}

ShaderEffect::ShaderEffect(GraphicsDevice& device, const ShaderSource& source)
    : ShaderEffect(toolkit::RecipeOf(source), device) {}

ShaderEffect::ShaderEffect(GraphicsDevice& device, const shader::EmbeddedProgram& compiled)
    : ShaderEffect(toolkit::RecipeOf(compiled, false), device) {}

ShaderEffect ShaderEffect::FromFiles(GraphicsDevice& device, const ShaderFiles& files) {
    return {toolkit::RecipeOf(files), device};
}

ShaderEffect ShaderEffect::FromSpirv(GraphicsDevice& device, const ShaderSpirv& spirv) {
    return {toolkit::RecipeOfSpirv(spirv.vertex, spirv.fragment, {}), device};
}

void ShaderEffect::Reload(const ShaderSource& source) { Load(toolkit::RecipeOf(source)); }

void ShaderEffect::OnApply(int pass) {
    WriteMatrices(*this);
    ProgrammableEffect::OnApply(pass);
}

ComputeEffect::ComputeEffect(GraphicsDevice& device, std::string_view glsl, const GlslOptions& options)
    : ComputeEffect(toolkit::ComputeRecipeOf(glsl, options), device) {}

ComputeEffect::ComputeEffect(GraphicsDevice& device, const shader::EmbeddedProgram& compiled)
    : ComputeEffect(toolkit::RecipeOf(compiled, true), device) {}

ComputeEffect ComputeEffect::FromFile(GraphicsDevice& device, const std::filesystem::path& path,
                                      const GlslOptions& options) {
    return {toolkit::ComputeRecipeOfFile(path, options), device};
}

ComputeEffect ComputeEffect::FromSpirv(GraphicsDevice& device, std::span<const std::uint32_t> spirv) {
    return {toolkit::RecipeOfSpirv({}, {}, spirv), device};
}

std::array<int, 3> ComputeEffect::GroupSize() const {
    const auto [x, y, z] = Loaded().code->reflection.groupSize;
    return {int(x), int(y), int(z)};
}

void ComputeEffect::Dispatch(int groupsX, int groupsY, int groupsZ) {
    Apply();
    GetDevice().Dispatch(groupsX, groupsY, groupsZ);
}

}  // namespace tessera
