// Linked shaders.
#pragma once

#include "renderers/gpu/backend.hpp"
#include "renderers/opengl/driver.hpp"
#include "renderers/opengl/glsl.hpp"

namespace tessera::opengl {

/// Its uniform blocks, samplers and storage resources are bound to their indices in the reflection.
class Program final : public gpu::Program {
public:
    /// Throws NotSupportedError with the driver's log.
    Program(const Driver& gl, const frame::ProgramDesc& source);

    GLuint Name() const { return name_.value; }
    /// In clip space, with y down. The program must be in use.
    void SetOffset(Vector2 offset);
    /// Does nothing unless its uniforms are plain. The program must be in use.
    void SetUniforms(const std::byte* bytes);

private:
    struct Owner {
        const Driver& gl;
        GLuint value;

        ~Owner() {
            if (!gl.closing) gl.DeleteProgram(value);
        }
    };

    /// One stage's copy of a uniform block.
    struct PlainBlock {
        GLint location;
        std::uint32_t offset;
        std::vector<std::uint32_t> floatsRead;
        /// What the driver has.
        std::vector<float> values;
    };

    std::vector<GlslStage> Translate();
    void FindBlock(const GlslStage& stage, const GlslStage::Binding& block);

    Owner name_;
    std::vector<PlainBlock> plainBlocks_;
    GLint offsetLocation_ = -1;
    Vector2 offset_{0};
};

}  // namespace tessera::opengl
