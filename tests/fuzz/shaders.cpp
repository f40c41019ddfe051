#include "fuzz/shaders.hpp"

#include <string>

namespace tessera::fuzz {
namespace {

constexpr const char* kSpriteInputs = R"(#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 result;
)";

constexpr const char* kFragments[] = {
    R"(layout(binding = 0) uniform sampler2D sprite;
void main() {
    result = texture(sprite, uv * uv) * color + texelFetch(sprite, ivec2(uv * 9), 0) / 4;
    if (result.a < 0.2) discard;
})",
    R"(layout(binding = 0) uniform sampler2D flat2;
layout(binding = 1) uniform samplerCube cube;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform sampler2DShadow shadow;
void main() {
    result = textureLod(cube, color.rgb, uv.x) + textureGrad(volume, color.rgb, color.gba, color.abr) +
             texture(shadow, color.rgb) + textureGather(flat2, uv, 1) + textureOffset(flat2, uv, ivec2(1, -2), 1.0) +
             textureProj(flat2, color) + textureSize(flat2, 1).x * textureQueryLevels(volume) + fwidth(uv.x);
    gl_FragDepth = gl_FrontFacing ? gl_FragCoord.z : 0.5;
})",
    R"(struct Light { vec3 place; float power[2]; };
layout(binding = 0) uniform Values { Light lights[3]; layout(row_major) mat3x4 turn; int count; bool on; };
float Fall(inout Light light, int i) { light.power[i & 1] += 1; if (i > 2) return 0; return light.power[1]; }
void main() {
    float sums[70];
    for (int i = 0; i < 5 + count; ++i) {
        Light light = lights[i];
        switch (int(uv.x * 4) + i) { case 0: continue; case 1: sums[i] = 1; case 5: break; default: sums[69] = 2; }
        do sums[i * 3] = Fall(light, i); while (on);
        if (sums[int(uv.y * 99)] > 1) break;
    }
    result = turn[count] * sums[3] + color[count];
})",
    R"(layout(constant_id = 7) const int kSteps = 3;
const vec2 kTable[3] = vec2[](vec2(1, 2), vec2(3, 4), vec2(5, 6));
void main() {
    mat3 m = inverse(outerProduct(color.rgb, color.gba)) * transpose(mat3(uv.x));
    int e; float whole; uint carry;
    uint bits = bitfieldInsert(packUnorm4x8(color), uaddCarry(uint(uv.x), 7u, carry), 3, kSteps + 1) >> findMSB(int(uv.y));
    result.xyz = refract(m * cross(color.rgb, color.bgr), normalize(color.rgb), determinant(m));
    result.w = frexp(uv.x, e) + modf(uv.y, whole) + ldexp(atan(uv.x, uv.y), e % kSteps) + unpackHalf2x16(bits).y;
    result.xy += mix(kTable[bits / carry], smoothstep(uv, uv.yx, pow(uv, uv)), lessThan(uv, sin(uv.yx)));
})"};

constexpr const char* kVertex = R"(#version 450
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 color;
layout(location = 2) flat out ivec2 extra[2];
layout(binding = 0) uniform Matrices { mat4 bones[2]; };
layout(binding = 16) uniform sampler2D heights;
void main() {
    gl_Position = vec4(position, 1) + bones[gl_InstanceIndex] * textureLod(heights, position.xy, 0);
    uv = position.xy;
    color = tint;
    extra[gl_VertexIndex & 1] = ivec2(3);
})";

constexpr const char* kCompute = R"(#version 450
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0) buffer Data { uint total; float values[]; };
layout(binding = 1, rgba8) uniform image2D picture;
shared float mirror[8];
void main() {
    uint own = gl_LocalInvocationIndex;
    mirror[own] = values[own] + values.length();
    barrier();
    if (gl_WorkGroupID.x == 0) imageStore(picture, ivec2(gl_LocalInvocationID), vec4(mirror[7 - own] / 99));
    atomicAdd(total, own + imageSize(picture).x);
})";

}  // namespace

const std::vector<shader::CompiledGlsl>& SampleShaders() {
    static const std::vector<shader::CompiledGlsl> shaders = [] {
        std::vector<shader::CompiledGlsl> all;
        for (const char* body : kFragments)
            all.push_back(shader::CompileGlsl({.fragment = {std::string(kSpriteInputs) + body}}));
        const std::string plain = std::string(kSpriteInputs) + kFragments[0];
        all.push_back({.vertex = shader::CompileGlsl({.vertex = {kVertex}, .fragment = {plain}}).vertex});
        all.push_back(shader::CompileGlsl({.compute = {kCompute}}));
        return all;
    }();
    return shaders;
}

}  // namespace tessera::fuzz
