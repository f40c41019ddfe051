// Linked shaders.
#pragma once

#include "renderers/gpu/backend.hpp"
#include "renderers/opengl/driver.hpp"

namespace tessera::opengl {

/// Its uniform blocks, samplers and storage resources are bound to their indices in the reflection.
class Program final : public gpu::Program {
public:
    /// Leaves it in use. Throws NotSupportedError with the driver's log.
    Program(const Driver& gl, const frame::ProgramDesc& source);

    GLuint Name() const { return name_.value; }
    /// In clip space, with y down. The program must be in use.
    void SetOffset(Vector2 offset);

private:
    struct Owner {
        const Driver& gl;
        GLuint value;

        ~Owner() {
            if (!gl.closing) gl.DeleteProgram(value);
        }
    };

    Owner name_;
    GLint offsetLocation_ = -1;
    Vector2 offset_{0};
};

}  // namespace tessera::opengl
