#include <numeric>

#include "kernel_rig.hpp"
#include "march.hpp"
#include "reverse.hpp"
#include "shader/embedded.hpp"
#include "shader/link.hpp"

namespace tessera::generated {
#define TESSERA_RANDOM_EFFECT(name) extern const shader::EmbeddedProgram name;
#include "random_effects.inc"
#undef TESSERA_RANDOM_EFFECT
}  // namespace tessera::generated

namespace tessera::shader {
namespace {

/// Generated kernels and the JIT, on every instruction set, against the interpreter on the first.
void ExpectSameBytes(const Program& program, std::uint32_t variant, std::mt19937& random, KernelRig& rig) {
    rig.sampler.usesSlopes = random() % 2;
    const int count = 4 * int(1 + random() % (kBatchLanes / 4));
    for (const Stage stage : {Stage::Vertex, Stage::Fragment}) {
        const auto reference = MakeInterpretedKernel(program, stage, variant, simd::AvailableLevels().front(), false);
        rig.Run(*reference, count);
        const std::vector<std::uint32_t> expected = rig.Written(reference->Info(), stage, count);
        for (const simd::Level level : simd::AvailableLevels()) {
            for (const auto& kernel : {MakeCpuKernel(program, stage, variant, level),
                                       MakeInterpretedKernel(program, stage, variant, level, true)}) {
                rig.Run(*kernel, count);
                ASSERT_EQ(kernel->Info().inputs, reference->Info().inputs) << "variant " << variant;
                ASSERT_EQ(rig.Written(kernel->Info(), stage, count), expected)
                    << "variant " << variant << ", stage " << int(stage);
            }
        }
    }
}

class StockKernels : public testing::TestWithParam<StockEffect> {};

TEST_P(StockKernels, GiveTheBytesOfTheInterpreter) {
    const std::shared_ptr<const Program> program = StockProgram(GetParam());
    std::mt19937 random(1);
    KernelRig rig;
    rig.Randomise(random);
    // These count the turns of loops.
    for (const Uniform& uniform : program->reflection.uniforms)
        if (uniform.type != ScalarType::Float) rig.SetUniform(uniform.offset, 2);
    for (int variant = 0; variant < VariantCount(*program) && !HasFailure(); ++variant)
        ExpectSameBytes(*program, std::uint32_t(variant), random, rig);
}

INSTANTIATE_TEST_SUITE_P(All, StockKernels,
                         testing::Values(StockEffect::Sprite, StockEffect::Basic, StockEffect::AlphaTest,
                                         StockEffect::DualTexture, StockEffect::EnvironmentMap, StockEffect::Skinned,
                                         StockEffect::Pbr));

TEST(StockVariants, AskOnlyForWhatTheVariantUses) {
    const std::shared_ptr<const Program> sprite = StockProgram(StockEffect::Sprite);
    const simd::Level level = simd::ChooseLevel();
    const KernelInfo plain = MakeCpuKernel(*sprite, Stage::Fragment, 0, level)->Info();
    EXPECT_EQ(plain.inputs, 0xf3u);
    EXPECT_EQ(plain.slopes[0].varyings, 3u);
    EXPECT_FALSE(plain.slopes[0].quads);
    EXPECT_EQ(MakeCpuKernel(*sprite, Stage::Vertex, 0, level)->Info().outputs, 0xf3u);
    EXPECT_EQ(MakeCpuKernel(*sprite, Stage::Fragment, kSpriteClampToSource, level)->Info().flatInputs, 0xf00u);
    EXPECT_EQ(sprite->inputsOfVariant, (std::vector<std::uint16_t>{7, 15, 7, 15}));
}

TEST(UserKernels, GiveTheBytesOfTheInterpreter) {
    const std::vector<const EmbeddedProgram*> effects{
        &generated::march,
#define TESSERA_RANDOM_EFFECT(name) &generated::name,
#include "random_effects.inc"
    };
    std::mt19937 random(2);
    KernelRig rig;
    for (std::size_t index = 0; index < effects.size(); ++index) {
        SCOPED_TRACE(index);
        for (int trial = 0; trial < 6; ++trial) {
            rig.Randomise(random);
            for (const int row : {kFragCoordRow, kFragCoordRow + 1})
                for (float& lane : rig.inputs[row].lanes) lane = float(random() % 20);
            ExpectSameBytes(LoadEmbedded(*effects[index]), 0, random, rig);
        }
    }
}

TEST(UserKernels, StopAtBarriersAndStayInsideTheirBuffers) {
    Program program = LoadEmbedded(generated::reverse);
    for (const bool native : {true, false}) {
        if (!native) program.native = nullptr;
        const auto kernel = MakeCpuKernel(program, Stage::Compute, 0, simd::ChooseLevel());
        EXPECT_TRUE(kernel->Info().ordersGroups);
        // The total, then values for a group and a half, then a word that is not the buffer's.
        std::vector<std::uint32_t> words(452);
        std::iota(words.begin() + 1, words.end(), 0u);
        const CpuStorage storage{reinterpret_cast<std::byte*>(words.data()), 4 * 451};
        alignas(16) std::array<std::byte, 256> uniforms{std::byte{3}}, constants{};
        std::vector<Row> scratch(kernel->Info().scratchRows);
        kernel->Prepare(uniforms.data(), constants.data());
        for (std::uint32_t group = 0; group < 2; ++group)
            kernel->RunGroup({constants.data(), uniforms.data(), nullptr, &storage}, {group, 0, 0}, {2, 1, 1},
                             scratch.data());
        EXPECT_EQ(words[0], 450u);
        for (std::uint32_t index = 0; index < 450; ++index)
            ASSERT_EQ(words[1 + index], (index < 300 ? 299 - index : 0) + 3);
        EXPECT_EQ(words[451], 450u);
    }
}

}  // namespace
}  // namespace tessera::shader
