#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <glm/gtc/packing.hpp>
#include <numeric>
#include <random>

#include "renderers/software/pixels/blender.hpp"
#include "renderers/software/pixels/formats.hpp"
#include "renderers/software/pixels/texel_spans.hpp"
#include "renderers/software/pixels/texture.hpp"
#include "support/reference_sampler.hpp"

namespace tessera::software {
namespace {

using reference::Distance;
using reference::dvec4;
using shader::kBatchLanes;
using Bytes = std::vector<std::byte>;

Bytes RandomBytes(std::mt19937& random, std::size_t count) {
    Bytes bytes(count);
    for (std::byte& byte : bytes) byte = std::byte(random());
    return bytes;
}

std::vector<SurfaceFormat> Targets() {
    CapabilityProfile profile;
    DescribeFormats(profile);
    std::vector<SurfaceFormat> targets;
    for (int i = 0; i < kSurfaceFormatCount; ++i)
        if (profile.formats[i].Has(FormatUsage::RenderTarget)) targets.push_back(SurfaceFormat(i));
    return targets;
}

class TexelTest : public testing::TestWithParam<simd::Level> {
protected:
    const TexelSpans& spans_ = TexelSpansFor(GetParam());
    std::mt19937 random_{3};
};

INSTANTIATE_TEST_SUITE_P(EveryInstructionSet, TexelTest, testing::ValuesIn(simd::AvailableLevels()));

TEST_P(TexelTest, EveryHalfIsReadExactlyAndWrittenToTheNearestEven) {
    const SpanCodec& codec = spans_.CodecOf(SurfaceFormat::HalfSingle);
    std::array<std::uint16_t, kBatchLanes> halves{}, written{};
    shader::Row rgba[4];
    for (int first = 0; first < 0x10000; first += kBatchLanes) {
        std::iota(halves.begin(), halves.end(), first);
        codec.decode(reinterpret_cast<std::byte*>(halves.data()), kBatchLanes, rgba);
        for (int i = 0; i < kBatchLanes; ++i) {
            const float value = glm::unpackHalf1x16(halves[i]);
            ASSERT_TRUE(std::isnan(value) ? std::isnan(rgba[0].lanes[i]) : rgba[0].lanes[i] == value) << first + i;
            const bool largest = (halves[i] & 0x7FFF) == 0x7BFF;
            const float next = largest ? std::copysign(65536.0f, value) : glm::unpackHalf1x16(halves[i] + 1);
            if (std::isfinite(value)) rgba[0].lanes[i] = (value + next) / 2;
        }
        codec.encode(rgba, kBatchLanes, reinterpret_cast<std::byte*>(written.data()));
        for (int i = 0; i < kBatchLanes; ++i)
            ASSERT_EQ(written[i], (halves[i] & 0x7FFF) > 0x7C00 ? 0x7E00 : (halves[i] + 1) & ~1) << first + i;
    }
}

TEST_P(TexelTest, DecodingThenEncodingChangesNoNormalizedTexel) {
    for (const SurfaceFormat format : Targets()) {
        if (Describe(format).floatBits != 0) continue;
        for (int trial = 0; trial < 40; ++trial) {
            const int count = 1 + int(random_() % kBatchLanes);
            const Bytes texels = RandomBytes(random_, ByteSize(format, count, 1));
            Bytes again(texels.size());
            shader::Row rgba[4];
            spans_.DecodeExactly(format, texels.data(), count, rgba);
            spans_.EncodeExactly(format, rgba, count, again.data());
            ASSERT_EQ(again, texels) << Describe(format).name;
        }
    }
}

TEST(Srgb, FollowsTheStandardCurve) {
    for (int byte = 0; byte < 256; ++byte) {
        const double x = byte / 255.0, linear = x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
        const Bytes texel(4, std::byte(byte));
        const Vector4 decoded = DecodeToVectors(SurfaceFormat::ColorSrgb, texel, 1, 1)[0];
        EXPECT_LT(Distance(decoded, {linear, linear, linear, x}), byte % 255 == 0 ? 1e-12 : 1.2e-4) << byte;
    }
}

TEST_P(TexelTest, BlendingFollowsTheEquationInEveryTargetFormat) {
    const auto unit = [&] { return float(random_() % 256) / 255; };
    for (const SurfaceFormat format : Targets()) {
        for (int trial = 0; trial < (IsByteColor(format) ? 400 : 60); ++trial) {
            const auto factor = [&] { return Blend(random_() % 13); };
            BlendState state{factor(), factor(), BlendFunction(random_() % 5),
                             factor(), factor(), BlendFunction(random_() % 5)};
            state.blendFactor = std::bit_cast<Color>(std::uint32_t(random_()));
            if (trial % 3 == 0) state.writeChannels[2] = ColorWriteChannels(random_() % 16);
            const BlendState usual[] = {BlendState::Opaque,
                                        BlendState::AlphaBlend,
                                        BlendState::Additive,
                                        BlendState::NonPremultiplied,
                                        {.colorDestination = Blend::One, .alphaDestination = Blend::One}};
            if (trial < 5) state = usual[trial];

            constexpr int kCount = 32;
            std::vector<Vector4> sources(kCount), expected(kCount);
            shader::Row rgba[4];
            for (int i = 0; i < kCount; ++i) {
                for (int c = 0; c < 4; ++c) rgba[c].lanes[i] = sources[i][c] = unit();
                expected[i] = {unit(), unit(), unit(), unit()};
            }
            Bytes pixels = EncodeVectors(format, expected), best = pixels;
            const std::vector<Vector4> old = DecodeToVectors(format, pixels, kCount, 1);
            Blender(state, 2, format, GetParam()).Apply(rgba, pixels.data(), kCount);
            Blender(state, 2, format, simd::AvailableLevels().back()).Apply(rgba, best.data(), kCount);
            ASSERT_EQ(pixels, best);

            const std::vector<Vector4> actual = DecodeToVectors(format, pixels, kCount, 1);
            // A result on a tie may be stored on either side of it.
            const auto storedWith = [&](double nudge) {
                for (int i = 0; i < kCount; ++i) expected[i] = reference::Blended(state, sources[i], old[i], 2) + nudge;
                return DecodeToVectors(format, EncodeVectors(format, expected), kCount, 1);
            };
            const std::vector<Vector4> low = storedWith(-1e-6), high = storedWith(1e-6);
            for (int i = 0; i < kCount; ++i)
                ASSERT_EQ(actual[i], glm::clamp(actual[i], low[i], high[i])) << Describe(format).name << ", " << trial;
        }
    }
}

TEST_P(TexelTest, FillingWritesExactlyItsArea) {
    const Vector4 color[] = {{1, 0, 0.25f, 0.75f}};
    for (const SurfaceFormat format : Targets()) {
        for (const int width : {1, 7, 37, 140}) {
            const Bytes texel = EncodeVectors(format, color);
            Bytes expected(ByteSize(format, 150, 3)), actual(expected.size());
            for (int y = 1; y < 3; ++y)
                for (int x = 2; x < 2 + width; ++x) std::ranges::copy(texel, &expected[(y * 150 + x) * texel.size()]);
            const PixelBuffer target{actual.data(), 150, 3, std::ptrdiff_t(150 * texel.size()), format};
            Filler(color[0], format, GetParam()).Fill(target, {2, 1, width, 2});
            ASSERT_EQ(actual, expected) << Describe(format).name << ", " << width;
        }
    }
}

TEST_P(TexelTest, SamplesAverageToTheNearestByte) {
    constexpr int kCount = 37, kSpacing = 4 * kBatchLanes;
    const Bytes samples = RandomBytes(random_, 8 * kSpacing);
    for (const int runs : {2, 4, 8}) {
        Bytes mean(4 * kCount + 1);
        shader::Row rgba[4];
        spans_.averageBytes(samples.data(), kSpacing, runs, kCount, mean.data());
        spans_.averageColors(spans_.CodecOf(SurfaceFormat::Color), samples.data(), kSpacing, runs, kCount, rgba);
        for (int i = 0; i < 4 * kCount; ++i) {
            double sum = 0;
            for (int run = 0; run < runs; ++run) sum += int(samples[run * kSpacing + i]);
            ASSERT_EQ(int(mean[i]), std::nearbyint(sum / runs));
            ASSERT_NEAR(rgba[i % 4].lanes[i / 4] * 255, sum / runs, 1e-3);
        }
        EXPECT_EQ(mean.back(), std::byte(0));
    }
}

TEST_P(TexelTest, MipsAverageTheLevelAbove) {
    for (const SurfaceFormat format : {SurfaceFormat::Color, SurfaceFormat::ColorSrgb, SurfaceFormat::HalfVector4}) {
        Texture texture({.width = 300, .height = 6, .levels = 9, .format = format}, GetParam());
        const auto read = [&](int level) {
            const int width = texture.Desc().WidthAt(level), height = texture.Desc().HeightAt(level);
            Bytes bytes(ByteSize(format, width, height));
            texture.Read({.level = level, .width = width, .height = height}, bytes);
            return reference::Level{{width, height, 1}, DecodeToVectors(format, bytes, width, height)};
        };
        const auto noise = DecodeToVectors(SurfaceFormat::Color, RandomBytes(random_, 4 * 300 * 6), 300, 6);
        texture.Upload({.width = 300, .height = 6}, EncodeVectors(format, noise));
        WorkerPool workers(2);
        texture.GenerateMips(workers);
        for (int level = 1; level < 9; ++level) {
            const reference::Level larger = read(level - 1), smaller = read(level);
            for (int i = 0; i < int(smaller.texels.size()); ++i) {
                const glm::dvec3 at =
                    (glm::dvec3(i % smaller.size.x, i / smaller.size.x, 0) + 0.5) / glm::dvec3(smaller.size);
                ASSERT_LT(Distance(smaller.texels[i], FilterLevel(larger, SamplerState::LinearClamp, at, true)), 0.006);
            }
        }
    }
}

TEST_P(TexelTest, CompressedBlocksDecodeAlike) {
    for (const SurfaceFormat format : {SurfaceFormat::Dxt1, SurfaceFormat::Dxt3, SurfaceFormat::Dxt5}) {
        const Bytes blocks = RandomBytes(random_, ByteSize(format, 37, 22));
        std::vector<Color> colors(37 * 22);
        spans_.decompress(format, blocks.data(), {reinterpret_cast<std::byte*>(colors.data()), 37, 22, 4 * 37});
        EXPECT_EQ(colors, DecodeToColors(format, blocks, 37, 22));
    }
}

}  // namespace
}  // namespace tessera::software
