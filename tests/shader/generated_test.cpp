#include "kernel_rig.hpp"
#include "shader/embedded.hpp"
#include "shader/link.hpp"

namespace tessera::shader {
namespace {

/// Generated kernels on every instruction set against the interpreter on the first.
void ExpectSameBytes(const Program& program, std::uint32_t variant, std::mt19937& random, KernelRig& rig) {
    Program interpreted = program;
    interpreted.native = nullptr;
    rig.sampler.usesSlopes = random() % 2;
    const int count = 4 * int(1 + random() % (kBatchLanes / 4));
    for (const Stage stage : {Stage::Vertex, Stage::Fragment}) {
        const auto reference = MakeCpuKernel(interpreted, stage, variant, simd::AvailableLevels().front());
        rig.Run(*reference, count);
        const std::vector<std::uint32_t> expected = rig.Written(reference->Info(), stage, count);
        for (const simd::Level level : simd::AvailableLevels()) {
            const auto kernel = MakeCpuKernel(program, stage, variant, level);
            rig.Run(*kernel, count);
            ASSERT_EQ(kernel->Info().inputs, reference->Info().inputs) << "variant " << variant;
            ASSERT_EQ(rig.Written(kernel->Info(), stage, count), expected)
                << "variant " << variant << ", stage " << int(stage);
        }
    }
}

class StockKernels : public testing::TestWithParam<StockEffect> {};

TEST_P(StockKernels, GiveTheBytesOfTheInterpreter) {
    const std::shared_ptr<const Program> program = StockProgram(GetParam());
    std::mt19937 random(1);
    KernelRig rig;
    rig.Randomise(random);
    for (int variant = 0; variant < VariantCount(*program) && !HasFailure(); ++variant)
        ExpectSameBytes(*program, std::uint32_t(variant), random, rig);
}

INSTANTIATE_TEST_SUITE_P(All, StockKernels,
                         testing::Values(StockEffect::Sprite, StockEffect::Basic, StockEffect::AlphaTest,
                                         StockEffect::DualTexture, StockEffect::EnvironmentMap, StockEffect::Skinned));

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

}  // namespace
}  // namespace tessera::shader
