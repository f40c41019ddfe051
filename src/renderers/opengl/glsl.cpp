#include "renderers/opengl/glsl.hpp"

#include <spirv_cross/spirv_glsl.hpp>

#include "base/fail.hpp"

namespace tessera::opengl {
namespace {

using shader::Stage;
using spirv_cross::CompilerGLSL;
using spirv_cross::Resource;

constexpr std::array kInterpolations{spv::DecorationFlat, spv::DecorationNoPerspective, spv::DecorationCentroid};

class Translator {
public:
    Translator(Stage stage, const std::vector<std::uint32_t>& spirv, std::uint32_t variant, const GlslDialect& dialect)
        : compiler_(spirv), resources_(compiler_.get_shader_resources()), dialect_(dialect), result_{stage} {
        CompilerGLSL::Options options;
        options.version = std::uint32_t(dialect.version);
        options.es = dialect.es;
        options.enable_420pack_extension = false;
        options.force_flattened_io_blocks = true;
        // In ES an expression takes the precision of its operands, and built-ins such as bitCount give a low one.
        options.force_temporary = dialect.es;
        options.vertex.support_nonzero_base_instance = false;
        options.fragment.default_float_precision = CompilerGLSL::Options::Highp;
        compiler_.set_common_options(options);

        for (const spirv_cross::SpecializationConstant& constant : compiler_.get_specialization_constants())
            if (constant.constant_id == 0) compiler_.get_constant(constant.id).m.c[0].r[0].u32 = variant;
        NameResources();
        if (stage == Stage::Vertex) NameVaryings(resources_.stage_outputs);
        if (stage != Stage::Fragment) return;
        NameVaryings(resources_.stage_inputs);
        // An input that is never read need not be one of the vertex shader's outputs.
        compiler_.set_enabled_interface_variables(compiler_.get_active_interface_variables());
    }

    /// In SPIR-V only the fragment shader's qualifiers count. In older GLSL the two stages must agree.
    void InterpolateLike(const Translator& fragment) {
        for (const Resource& output : resources_.stage_outputs) {
            for (const Resource& input : fragment.resources_.stage_inputs) {
                if (fragment.VaryingName(input) != VaryingName(output)) continue;
                for (const spv::Decoration decoration : kInterpolations) {
                    if (fragment.compiler_.has_decoration(input.id, decoration))
                        compiler_.set_decoration(output.id, decoration);
                    else compiler_.unset_decoration(output.id, decoration);
                }
            }
        }
    }

    GlslStage Finish() {
        result_.source = compiler_.compile();
        if (result_.stage == Stage::Vertex) WrapMain();
        return std::move(result_);
    }

private:
    std::string VaryingName(const Resource& varying) const {
        return fmt::format("tesseraVarying{}c{}", compiler_.get_decoration(varying.id, spv::DecorationLocation),
                           compiler_.get_decoration(varying.id, spv::DecorationComponent));
    }

    /// Older GLSL matches them by name.
    void NameVaryings(const spirv_cross::SmallVector<Resource>& varyings) {
        for (const Resource& varying : varyings) {
            compiler_.set_name(varying.id, VaryingName(varying));
            const auto members = std::uint32_t(compiler_.get_type(varying.base_type_id).member_types.size());
            for (std::uint32_t i = 0; i < members; ++i)
                compiler_.set_member_name(varying.base_type_id, i, fmt::format("m{}", i));
        }
    }

    /// Each stage has names of its own, so that the linker never compares their declarations.
    void NameResources() {
        const auto rename = [&](const Resource& resource, std::string_view kind, spirv_cross::ID named) {
            const std::uint32_t binding = compiler_.get_decoration(resource.id, spv::DecorationBinding);
            GlslStage::Binding result{BindingName(kind, binding, result_.stage), binding};
            compiler_.set_name(resource.id, result.name + "Instance");
            compiler_.set_name(named, result.name);
            return result;
        };
        for (const Resource& block : resources_.uniform_buffers) {
            result_.blocks.push_back(rename(block, "Block", block.base_type_id));
            if (dialect_.plainUniforms) compiler_.flatten_buffer_block(block.id);
        }
        for (const Resource& sampler : resources_.sampled_images)
            result_.samplers.push_back(rename(sampler, "Sampler", sampler.id));
        for (const Resource& buffer : resources_.storage_buffers) rename(buffer, "Buffer", buffer.base_type_id);
        for (const Resource& image : resources_.storage_images) rename(image, "Image", image.id);
    }

    /// A new `main` runs after the shader's own, wherever that returns.
    void WrapMain() {
        constexpr std::string_view kMain = "\nvoid main()";
        std::string& source = result_.source;
        source.replace(source.rfind(kMain), kMain.size(), "\nvoid tesseraMain()");
        source += fmt::format(R"(
uniform vec2 {0};
void main()
{{
    tesseraMain();
    gl_Position.xy = vec2(gl_Position.x, -gl_Position.y) + {0} * gl_Position.w;
    {1}
}}
)",
                              kOffsetUniform,
                              dialect_.depthFromZero ? "" : "gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;");
    }

    CompilerGLSL compiler_;
    spirv_cross::ShaderResources resources_;
    GlslDialect dialect_;
    GlslStage result_;
};

}  // namespace

std::vector<GlslStage> TranslateToGlsl(const frame::ProgramDesc& desc, const GlslDialect& dialect) {
    const shader::Program& program = *desc.program;
    try {
        if (!program.compute.empty())
            return {Translator(Stage::Compute, program.compute, desc.variant, dialect).Finish()};
        Translator vertex(Stage::Vertex, program.vertex, desc.variant, dialect);
        Translator fragment(Stage::Fragment, program.fragment, desc.variant, dialect);
        vertex.InterpolateLike(fragment);
        return {vertex.Finish(), fragment.Finish()};
    } catch (const spirv_cross::CompilerError& error) {
        Fail<NotSupportedError>("the effect cannot be written in GLSL {}{}: {}", dialect.es ? "ES " : "",
                                dialect.version, error.what());
    }
}

}  // namespace tessera::opengl
