#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <spirv-tools/optimizer.hpp>

#include "kernel_rig.hpp"
#include "shader/compiler.hpp"
#include "shader/embedded.hpp"
#include "support/random_shader.hpp"

namespace tessera::shader {
namespace {

std::unique_ptr<CpuKernel> KernelOf(std::span<const std::uint32_t> spirv, simd::Level level = simd::ChooseLevel()) {
    return MakeCpuKernel(LinkForSprites(spirv), Stage::Fragment, 0, level);
}

std::unique_ptr<CpuKernel> KernelOf(const std::string& main, const std::string& declarations = "") {
    const std::string start = "#version 450\nin vec2 uv; in vec4 color; out vec4 result; uniform sampler2D t;\n";
    return KernelOf(CompileGlsl({.fragment = {start + declarations + "\nvoid main() {" + main + "}"}}).fragment);
}

TEST(Interpreter, FunctionsAreAsAccurateAsVulkanAsks) {
    const struct {
        const char* name;
        double (*exact)(double);
        float from, to;
        double absolute, relative;
    } functions[]{{"sin", std::sin, -1000, 1000, 3e-7, 0}, {"cos", std::cos, -1000, 1000, 3e-7, 0},
                  {"exp2", std::exp2, -120, 120, 0, 3e-7}, {"log2", std::log2, 1e-3f, 4, 1e-7, 3e-7},
                  {"atan", std::atan, -20, 20, 4e-7, 0},   {"acos", std::acos, -1, 1, 6e-7, 0}};
    std::mt19937 random(3);
    KernelRig rig;
    for (const auto& function : functions) {
        const auto kernel = KernelOf(fmt::format("result = vec4({}(uv.x));", function.name));
        for (int trial = 0; trial < 20; ++trial) {
            for (float& lane : rig.inputs[0].lanes)
                lane = std::uniform_real_distribution(function.from, function.to)(random);
            rig.Run(*kernel, kBatchLanes);
            for (int lane = 0; lane < kBatchLanes; ++lane) {
                const double exact = function.exact(rig.inputs[0].lanes[lane]);
                ASSERT_NEAR(rig.outputs[0].lanes[lane], exact, function.absolute + function.relative * std::abs(exact))
                    << function.name << " of " << rig.inputs[0].lanes[lane];
            }
        }
    }
}

TEST(Interpreter, LinearCoordinatesNeedNoQuads) {
    const KernelInfo linear =
        KernelOf("result = texture(t, (0.5 - uv.yx) * scale + 1.0);", "uniform float scale;")->Info();
    EXPECT_FALSE(linear.slopes[0].quads);
    EXPECT_EQ(linear.slopes[0].varyings, 3u);
    const KernelInfo curved = KernelOf("result = texture(t, uv * uv);")->Info();
    EXPECT_TRUE(curved.slopes[0].quads);
    EXPECT_FALSE(curved.needsQuads);
    EXPECT_FALSE(KernelOf("result = textureGrad(t, fract(uv), dFdx(uv), dFdy(uv));")->Info().needsQuads);
    EXPECT_TRUE(KernelOf("result = dFdx(color);")->Info().needsQuads);
}

TEST(Interpreter, SkipsASampleThatNoLaneNeeds) {
    static int samples = 0;
    KernelRig rig;
    rig.sampler.sample = [](const CpuSampler&, const SampleRequest&) { ++samples; };
    const auto kernel = KernelOf("result = color; if (uv.x > 1.0) result = textureLod(t, uv, 0.0);");
    rig.Run(*kernel, kBatchLanes);
    EXPECT_EQ(samples, 0);
    rig.inputs[0].lanes[100] = 2;
    rig.Run(*kernel, kBatchLanes);
    EXPECT_EQ(samples, 1);
}

TEST(Interpreter, AnEndlessLoopIsAnErrorButNotInSpareOrDiscardedLanes) {
    const auto kernel =
        KernelOf("if (uv.y > 0.0) discard; float x = 0.0; while (x < 1.0) x += uv.x; result = vec4(x);");
    KernelRig rig;
    rig.inputs[0].lanes[0] = 0.25f;
    rig.inputs[1].lanes[1] = 1;
    rig.Run(*kernel, 2);
    EXPECT_EQ(rig.outputs[0].lanes[0], 1);
    EXPECT_THROW(rig.Run(*kernel, 3), InvalidOperationError);
    EXPECT_THROW(rig.Run(*KernelOf("for (;;) {}"), 1), InvalidOperationError);
}

TEST(Interpreter, DividesByConstantsExactly) {
    std::mt19937 random(8);
    KernelRig rig;
    for (const std::uint32_t divisor :
         {1u, 3u, 7u, 10u, 641u, 1000u, 4096u, 6700417u, 0x7fffffffu, 0x80000001u, 0xffffffffu}) {
        std::array<std::uint32_t, kBatchLanes> dividends{0, ~0u, divisor, divisor - 1};
        std::generate(dividends.begin() + 4, dividends.end(), [&] { return random() >> random() % 32; });
        rig.inputs[0] = std::bit_cast<Row>(dividends);
        rig.Run(
            *KernelOf(fmt::format("uint n = floatBitsToUint(uv.x);"
                                  "result = vec4(uintBitsToFloat(n / {0}u), n % {0}u, n & {0}u, n >> ({0}u & 31u));",
                                  divisor)),
            kBatchLanes);
        for (int lane = 0; lane < kBatchLanes; ++lane) {
            const std::uint32_t n = dividends[lane];
            ASSERT_EQ(std::bit_cast<std::uint32_t>(rig.outputs[0].lanes[lane]), n / divisor) << divisor;
            ASSERT_EQ(rig.outputs[1].lanes[lane], float(n % divisor)) << divisor;
            ASSERT_EQ(rig.outputs[2].lanes[lane], float(n & divisor)) << divisor;
            ASSERT_EQ(rig.outputs[3].lanes[lane], float(n >> (divisor & 31))) << divisor;
        }
    }
}

TEST(Interpreter, AProductWithZeroIsDroppedUnlessItIsPrecise) {
    EXPECT_EQ(KernelOf("result = texture(t, uv) * 0.0;")->Info().inputs, 0u);
    KernelRig rig;
    rig.inputs[0].lanes[0] = std::numeric_limits<float>::infinity();
    rig.Run(*KernelOf("precise float product = uv.x * 0.0; result = vec4(product);"), 1);
    EXPECT_TRUE(std::isnan(rig.outputs[0].lanes[0]));
}

TEST(Interpreter, AsksASamplerForJustTheChannelsThatItReads) {
    static unsigned channels = 0;
    KernelRig rig;
    rig.sampler.sample = [](const CpuSampler&, const SampleRequest& request) { channels = request.channels; };
    rig.Run(*KernelOf("result = texture(t, uv).aaar;"), 1);
    EXPECT_EQ(channels, 0b1001u);
}

TEST(Interpreter, OrdersGroupsOnlyWhereTheOrderShows) {
    const auto orders = [](const std::string& body) {
        const Program program = Link(CompileGlsl({.compute = {"buffer A { uint x, y, a[]; }; buffer B { uint b[]; };"
                                                              "void main() { uint i = gl_WorkGroupID.x; " +
                                                              body + " }"}})
                                         .Stages());
        return MakeCpuKernel(program, Stage::Compute, 0, simd::ChooseLevel())->Info().ordersGroups;
    };
    EXPECT_FALSE(orders("atomicAdd(a[b[i]], 1u);"));
    EXPECT_FALSE(orders("atomicAdd(x, i); atomicMax(y, i); b[i] = i;"));
    for (const char* body : {"b[atomicAdd(x, 1u)] = i;", "atomicExchange(x, i);", "atomicAdd(x, i); atomicOr(x, i);",
                             "atomicAdd(a[i], 1u); atomicMin(a[1], 1u);", "atomicAdd(a[i], 1u); b[i] = a[i];"})
        EXPECT_TRUE(orders(body)) << body;
}

TEST(Interpreter, RefusesByName) {
    const auto refuses = [](const char* name) {
        return testing::ThrowsMessage<NotSupportedError>(testing::HasSubstr(name));
    };
    EXPECT_THAT([] { KernelOf("result = vec4(double(uv.x) * 2.0lf);"); }, refuses("double"));
    EXPECT_THAT([] { KernelOf("result = interpolateAtCentroid(color);"); }, refuses("interpolateAt"));
    EXPECT_THAT([] { KernelOf("result = gl_PointCoord.xyxy;"); }, refuses("gl_PointCoord"));
    EXPECT_THAT([] { KernelOf("float a[100000000]; a[int(uv.x)] = 1.0; result = vec4(a[5]);"); },
                refuses("local arrays"));

    std::string doubling = "float f0(float x) { return x + 1.0; }\n";
    for (int level = 1; level <= 40; ++level)
        doubling += fmt::format("float f{0}(float x) {{ return f{1}(f{1}(x)); }}\n", level, level - 1);
    EXPECT_THAT([&] { KernelOf("result = vec4(f40(uv.x));", doubling); }, refuses("inlined"));
}

/// The optimiser inlines, makes phis and rewrites control flow, so this is a second way to the same answers.
TEST(Interpreter, OptimisedSpirvGivesTheSameBytesOnEveryInstructionSet) {
    KernelRig rig;
    for (unsigned seed = 100; seed < 112; ++seed) {
        std::mt19937 random(seed);
        rig.Randomise(random);
        for (const int row : {kFragCoordRow, kFragCoordRow + 1})
            for (float& lane : rig.inputs[row].lanes) lane = float(random() % 20);
        const auto visible = [&](const CpuKernel& kernel) {
            rig.Run(kernel, kBatchLanes);
            std::vector<float> reds;
            reds.reserve(kBatchLanes);
            for (int lane = 0; lane < kBatchLanes; ++lane) {
                const bool discarded =
                    kernel.Info().discards && std::bit_cast<int>(rig.outputs[kDiscardRow].lanes[lane]);
                reds.push_back(discarded ? -1 : rig.outputs[0].lanes[lane]);
            }
            return reds;
        };
        const std::vector<std::uint32_t> plain = CompileGlsl({.fragment = {test::RandomShader(seed).Text()}}).fragment;
        std::vector<std::uint32_t> optimised;
        spvtools::Optimizer optimiser(SPV_ENV_VULKAN_1_0);
        ASSERT_TRUE(optimiser.RegisterPerformancePasses().Run(plain.data(), plain.size(), &optimised));
        const std::vector<float> expected =
            visible(*MakeInterpretedKernel(LinkForSprites(plain), Stage::Fragment, 0, simd::ChooseLevel(), false));
        EXPECT_EQ(visible(*KernelOf(plain)), expected) << "seed " << seed;
        for (const simd::Level level : simd::AvailableLevels())
            EXPECT_EQ(visible(*KernelOf(optimised, level)), expected) << "seed " << seed;
    }
}

}  // namespace
}  // namespace tessera::shader
