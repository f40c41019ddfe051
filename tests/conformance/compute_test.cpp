#include <numeric>

#include "support/conformance.hpp"
#include "tessera/shader_effect.hpp"

namespace tessera::test {
namespace {

using testing::ElementsAre;
using Words = std::vector<std::uint32_t>;

Words Counting(std::size_t count) {
    Words words(count);
    std::iota(words.begin(), words.end(), 0u);
    return words;
}

CONFORMANCE(Compute, EveryInvocationKnowsWhereItIs, Feature::ShaderEffects, Feature::ComputeShaders) {
    ComputeEffect effect(device, R"(#version 450
        layout(local_size_x = 5, local_size_y = 3, local_size_z = 10) in;
        layout(std430, binding = 3) buffer Out { uvec4 cells[]; };
        uniform uint extra;
        void main() {
            uvec3 at = gl_GlobalInvocationID, size = gl_NumWorkGroups * gl_WorkGroupSize;
            cells[(at.z * size.y + at.y) * size.x + at.x] =
                uvec4(gl_LocalInvocationIndex, gl_WorkGroupID.xy, cells.length() + extra);
        })");
    EXPECT_THAT(effect.GroupSize(), ElementsAre(5, 3, 10));
    const StorageBuffer buffer(device, sizeof(glm::uvec4) * 10 * 9 * 10);
    device.SetStorageBuffer(3, buffer);
    effect.Set("extra", 1);
    effect.Dispatch(2, 3);
    const auto cells = buffer.GetData<glm::uvec4>();
    for (unsigned index = 0; index < cells.size(); ++index) {
        const unsigned x = index % 10, y = index / 10 % 9, z = index / 90;
        ASSERT_EQ(cells[index], glm::uvec4(z * 15 + y % 3 * 5 + x % 5, x / 5, y / 3, 901)) << index;
    }
}

CONFORMANCE(Compute, BarriersOrderSharedMemory, Feature::ShaderEffects, Feature::ComputeShaders) {
    ComputeEffect scan(device, R"(#version 450
        layout(local_size_x = 320) in;
        layout(std430, binding = 0) buffer Data { uint values[]; };
        uniform uint width;
        shared uint sums[320];
        void main() {
            uint me = gl_LocalInvocationID.x;
            sums[me] = values[gl_GlobalInvocationID.x];
            for (uint reach = 1u; reach < width; reach *= 2u) {
                barrier();
                uint before = me >= reach ? sums[me - reach] : 0u;
                barrier();
                sums[me] += before;
            }
            barrier();
            values[gl_GlobalInvocationID.x] = sums[319u - me];
        })");
    Words expected = Counting(960);
    const StorageBuffer buffer(device, expected);
    device.SetStorageBuffer(0, buffer);
    scan.Set("width", 320);
    scan.Dispatch(3);
    for (auto group = expected.begin(); group != expected.end(); group += 320) {
        std::partial_sum(group, group + 320, group);
        std::reverse(group, group + 320);
    }
    EXPECT_EQ(buffer.GetData<std::uint32_t>(), expected);
}

CONFORMANCE(Compute, AtomicsCountEveryLaneOnce, Feature::ShaderEffects, Feature::ComputeShaders) {
    ComputeEffect effect(device, R"(#version 450
        layout(local_size_x = 200) in;
        layout(std430, binding = 0) buffer Totals { uint odd, greatest; int least; uint bits, winners, flag, tickets; };
        shared uint local;
        void main() {
            uint me = gl_GlobalInvocationID.x;
            if (gl_LocalInvocationIndex == 0u) local = 0u;
            barrier();
            if (me % 2u == 1u) atomicAdd(local, 1u);
            barrier();
            if (gl_LocalInvocationIndex == 199u) atomicAdd(odd, local);
            atomicMax(greatest, me);
            atomicMin(least, 5 - int(me));
            atomicOr(bits, 1u << me % 7u);
            if (atomicCompSwap(flag, 0u, 9u) == 0u) atomicAdd(winners, 1u);
            for (uint i = 0u; i < me % 3u; ++i) atomicAdd(tickets, 1u);
        })");
    const StorageBuffer buffer(device, 28);
    device.SetStorageBuffer(0, buffer);
    effect.Dispatch(6);
    EXPECT_THAT(buffer.GetData<int>(), ElementsAre(600, 1199, -1194, 127, 1, 9, 1200));
}

CONFORMANCE(Compute, AtomicsThatOnlyAccumulate, Feature::ShaderEffects, Feature::ComputeShaders) {
    ComputeEffect effect(device, R"(#version 450
        layout(local_size_x = 64) in;
        layout(std430, binding = 0) buffer Histogram { uint bins[]; };
        layout(std430, binding = 1) buffer Totals { uint count, greatest; };
        void main() {
            uint me = gl_GlobalInvocationID.x;
            atomicAdd(bins[me % 5u * 4096u], me);
            atomicAdd(count, 1u);
            atomicMax(greatest, me);
        })");
    Words expected(5 * 4096, 7);
    const StorageBuffer histogram(device, expected), totals(device, 8);
    device.SetStorageBuffer(0, histogram);
    device.SetStorageBuffer(1, totals);
    effect.Dispatch(100);
    for (unsigned index = 0; index < 6400; ++index) expected[std::size_t{index} % 5 * 4096] += index;
    EXPECT_TRUE(histogram.GetData<std::uint32_t>() == expected);
    EXPECT_THAT(totals.GetData<int>(), ElementsAre(6400, 6399));
}

CONFORMANCE(Compute, ImagesOfIntegersHaveAtomics, Feature::ShaderEffects, Feature::ComputeImageBinding) {
    if (Has(Feature::ComputeImageBinding) && !Has(SurfaceFormat::Single, FormatUsage::StorageAtomic))
        GTEST_SKIP() << "the driver has no image atomics";
    ComputeEffect effect(device, R"(#version 450
        layout(local_size_x = 10) in;
        layout(binding = 0, r32ui) uniform uimage2D counts;
        layout(binding = 1, r32i) uniform iimage2D extremes;
        void main() {
            int me = int(gl_GlobalInvocationID.x);
            if (imageAtomicAdd(counts, ivec2(me % 2, 0), 1u) == 14u) imageStore(counts, ivec2(me % 2, 1), uvec4(9));
            imageAtomicMin(extremes, ivec2(1, 1), imageLoad(extremes, ivec2(0)).x - me);
        })");
    const TextureOptions options{.width = 2, .height = 2, .format = SurfaceFormat::Single, .storage = true};
    const Texture2D counts(device, options), extremes(device, options);
    device.SetStorageImage(0, counts);
    device.SetStorageImage(1, extremes);
    effect.Dispatch(3);
    EXPECT_THAT(counts.GetData<int>(), ElementsAre(15, 15, 9, 9));
    EXPECT_THAT(extremes.GetData<int>(), ElementsAre(0, 0, 0, -29));
}

CONFORMANCE(Compute, AnEndlessLoopEndsInAnError, Feature::ShaderEffects, Feature::ComputeShaders) {
    ComputeEffect effect(device, R"(#version 450
        layout(local_size_x = 2) in;
        layout(std430, binding = 0) buffer List { uint next[]; };
        void main() { uint at = 0u; do at = next[at]; while (at != 1u); next[1] = 1u; })");
    device.SetStorageBuffer(0, StorageBuffer(device, 8));
    EXPECT_THAT(
        [&] {
            effect.Dispatch(1);
            device.Finish();
        },
        Throws<InvalidOperationError>("loop"));
}

CONFORMANCE(Compute, FollowsTheLayoutOfStructs, Feature::ShaderEffects, Feature::ComputeShaders) {
    ComputeEffect effect(device, R"(#version 450
        layout(local_size_x = 2) in;
        struct Body { vec3 at; float mass; mat2 turn; };
        layout(std430, binding = 0) readonly buffer In { float scale; Body bodies[]; };
        layout(std430, binding = 1) writeonly buffer Out { vec2 results[]; };
        void main() {
            Body body = bodies[gl_GlobalInvocationID.x];
            results[gl_GlobalInvocationID.x] = body.turn * body.at.xz * body.mass * scale + bodies[1].at.y;
        })");
    const std::vector<float> input{2, 0, 0, 0, 1, 0, 2, 1, 0, 1, 1, 0, 3, 100, 4, 0.5, 1, 0, 0, -1};
    const StorageBuffer output(device, 16);
    device.SetStorageBuffer(0, StorageBuffer(device, input));
    device.SetStorageBuffer(1, output);
    effect.Dispatch(1);
    EXPECT_THAT(output.GetData<float>(), ElementsAre(104, 102, 103, 96));
}

CONFORMANCE(Compute, ReadsAndWritesImages, Feature::ShaderEffects, Feature::ComputeImageBinding) {
    for (const auto& [format, name] : {std::pair{SurfaceFormat::Color, "rgba8"},
                                       {SurfaceFormat::HalfVector4, "rgba16f"},
                                       {SurfaceFormat::Single, "r32f"},
                                       {SurfaceFormat::Vector4, "rgba32f"}}) {
        const std::string start = std::string("#version 450\nlayout(local_size_x = 4, local_size_y = 4) in;\n") +
                                  "#define AT ivec2(gl_GlobalInvocationID)\nlayout(binding = 0, " + name +
                                  ") uniform image2D middle;\n";
        ComputeEffect fill(device, start + R"(layout(binding = 0) uniform sampler2D source;
            void main() {
                if (AT.x < imageSize(middle).x && AT.y < imageSize(middle).y)
                    imageStore(middle, AT, AT == ivec2(2, 0) ? texture(source, vec2(0.5)) : vec4(0, 0, 0, 1));
            })");
        ComputeEffect mirror(device, start + R"(layout(binding = 1, rgba8) writeonly uniform image2D last;
            void main() { if (AT.x < 3 && AT.y < 2) imageStore(last, AT, imageLoad(middle, ivec2(2, 1) - AT)); })");
        const Texture2D last(device, {.width = 3, .height = 2, .storage = true});
        device.SetStorageImage(0, Texture2D(device, {.width = 3, .height = 2, .format = format, .storage = true}));
        device.SetStorageImage(1, last);
        fill.Set("source", Texel(device, Color::Magenta));
        fill.Dispatch(1);
        mirror.Dispatch(1);
        DrawTexture(device, last, {0, 0, 3, 2});
        EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 3, 2}),
                              {"...", format == SurfaceFormat::Single ? "R.." : "M.."}))
            << name;
    }
}

CONFORMANCE(Compute, FeedsAnIndirectDraw, Feature::ShaderEffects, Feature::ComputeShaders, Feature::IndirectDrawing) {
    ComputeEffect emit(device, R"(#version 450
        layout(local_size_x = 8) in;
        layout(std430, binding = 0) buffer Arguments { uint vertices, instances; };
        layout(std430, binding = 1) buffer Places { float columns[]; };
        void main() {
            if (gl_LocalInvocationID.x % 3u == 1u) columns[atomicAdd(instances, 1u)] = float(gl_LocalInvocationID.x);
        })");
    ShaderEffect draw(device, {.vertex = R"(#version 450
        in vec3 position;
        in float uv1;
        void main() { gl_Position = vec4((position.x + uv1) / 4 - 1, 1 - position.y * 2, 0, 1); })",
                               .fragment = "#version 450\nout vec4 result; void main() { result = vec4(1); }"});
    const StorageBuffer arguments(device, std::array{DrawArguments{6, 0}}), places(device, 32);
    device.SetStorageBuffer(0, arguments);
    device.SetStorageBuffer(1, places);
    emit.Dispatch(1);

    const VertexDeclaration column({{0, VertexElementFormat::Single, VertexElementUsage::TextureCoordinate, 1}});
    device.SetViewport({0, 0, 8, 1});
    device.SetVertexBuffers(
        {{VertexBuffer(device, Quad({0, 0, 1, 1}, Color::White))}, {VertexBuffer(places, column), 0, 1}});
    draw.Apply();
    device.DrawPrimitivesIndirect(PrimitiveType::TriangleList, arguments);
    EXPECT_TRUE(LooksLike(device.ReadBackBuffer(Rect{0, 0, 8, 1}), {".W..W..W"}));
}

}  // namespace
}  // namespace tessera::test
