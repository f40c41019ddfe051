#include "renderers/software/pixels/sampler.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <limits>
#include <random>

#include "renderers/software/pixels/formats.hpp"
#include "renderers/software/pixels/texel_spans.hpp"
#include "renderers/software/pixels/texture.hpp"
#include "support/reference_sampler.hpp"

namespace tessera::software {
namespace {

using frame::TextureDesc;
using frame::TextureShape;
using reference::Distance;
using reference::dvec3;
using reference::dvec4;
using shader::SampleKind;

simd::Level Best() { return simd::AvailableLevels().back(); }

struct Batch {
    shader::Row at[3]{}, slopeX[3]{}, slopeY[3]{}, lod{}, reference{}, results[4]{};
    shader::SampleRequest request{.count = shader::kBatchLanes};

    void Put(int lane, Vector3 coordinates, Vector3 x = {}, Vector3 y = {}) {
        for (int axis = 0; axis < 3; ++axis) {
            at[axis].lanes[lane] = coordinates[axis];
            slopeX[axis].lanes[lane] = x[axis];
            slopeY[axis].lanes[lane] = y[axis];
        }
    }
    void Run(const Sampler& sampler, SampleKind kind = SampleKind::Slopes) {
        request.kind = kind;
        request.coordinates = {at[0].lanes, at[1].lanes, at[2].lanes};
        request.slopeX = {slopeX[0].lanes, slopeX[1].lanes, slopeX[2].lanes};
        request.slopeY = {slopeY[0].lanes, slopeY[1].lanes, slopeY[2].lanes};
        request.lod = lod.lanes;
        request.results = {results[0].lanes, results[1].lanes, results[2].lanes, results[3].lanes};
        sampler.sample(sampler, request);
    }
    dvec3 At(int i) const { return {at[0].lanes[i], at[1].lanes[i], at[2].lanes[i]}; }
    Vector4 Result(int i) const {
        return {results[0].lanes[i], results[1].lanes[i], results[2].lanes[i], results[3].lanes[i]};
    }
    /// With every NaN alike.
    glm::uvec4 Bits(int i) const {
        return glm::floatBitsToUint(glm::mix(Result(i), Vector4(-7), glm::isnan(Result(i))));
    }
};

class SamplerTest : public testing::Test {
protected:
    int Below(int end) { return int(random_() % end); }
    float Between(float low, float high) { return low + (high - low) * float(Below(1 << 20)) / (1 << 20); }
    Vector3 Point(float reach) { return {Between(-reach, reach), Between(-reach, reach), Between(-reach, reach)}; }

    TextureDesc AnyDesc(TextureShape shape) {
        const auto side = [&] { return Below(2) ? 1 << Below(5) : 1 + Below(20); };
        TextureDesc desc{.shape = shape, .width = side(), .height = side()};
        if (shape == TextureShape::Cube) desc.height = desc.width, desc.layers = 6;
        if (shape == TextureShape::Volume) desc.layers = 1 + Below(5);
        desc.levels = 1 + Below(int(std::bit_width(unsigned(std::max(desc.width, desc.height)))));
        desc.format = Below(3) == 0 ? SurfaceFormat::Color : SurfaceFormat(Below(kSurfaceFormatCount));
        if (IsCompressed(desc.format)) desc.format = SurfaceFormat::ColorBgra;
        return desc;
    }

    SamplerState AnyState() {
        SamplerState state = SamplerState::Of(TextureFilter(Below(9)), TextureAddressMode(Below(4)));
        if (Below(3) == 0) state.addressV = TextureAddressMode(Below(4));
        state.borderColor = BorderColor(Below(3));
        state.maxMipLevel = Below(4) == 0 ? Below(3) : 0;
        state.mipBias = Below(4) == 0 ? float(Below(9) - 4) / 4 : 0;
        return state;
    }

    /// Fills the texture, and returns what it then holds.
    std::vector<reference::Level> Randomize(Texture& texture) {
        const TextureDesc& desc = texture.Desc();
        std::vector<reference::Level> levels;
        for (int level = 0; level < desc.levels; ++level) {
            const glm::ivec3 size(desc.WidthAt(level), desc.HeightAt(level), desc.LayersAt(level));
            std::vector<Vector4> colors(std::size_t(size.x) * size.y * size.z);
            for (Vector4& color : colors) color = {glm::abs(Point(1)), Between(0, 1)};
            const auto bytes = EncodeVectors(desc.format, colors);
            texture.Upload({.level = level, .width = size.x, .height = size.y, .layers = size.z}, bytes);
            levels.push_back({size, DecodeToVectors(desc.format, bytes, size.x, size.y * size.z)});
        }
        return levels;
    }

    /// Mostly ordinary numbers.
    void FillWithAnything(Batch& batch) {
        using Limits = std::numeric_limits<float>;
        const float odd[] = {Limits::infinity(),
                             -Limits::infinity(),
                             Limits::quiet_NaN(),
                             Limits::max(),
                             -1e9f,
                             3e6f,
                             Limits::denorm_min(),
                             0,
                             1,
                             -0.0f};
        const auto fill = [&](shader::Row& row, float reach) {
            for (float& lane : row.lanes) {
                lane = Between(-reach, reach);
                if (Below(12) == 0) lane = Below(2) ? odd[Below(10)] : std::bit_cast<float>(std::uint32_t(random_()));
            }
        };
        for (int axis = 0; axis < 3; ++axis) {
            fill(batch.at[axis], 2);
            fill(batch.slopeX[axis], 0.4f);
            fill(batch.slopeY[axis], 0.1f);
        }
        fill(batch.lod, 2);
        fill(batch.reference, 1);
    }

    std::mt19937 random_{7};
};

TEST_F(SamplerTest, FlatAndVolumeTexturesMatchTheDefinition) {
    for (int trial = 0; trial < 500; ++trial) {
        const bool volume = trial % 4 == 0;
        Texture texture(AnyDesc(volume ? TextureShape::Volume : TextureShape::Flat), Best());
        const auto levels = Randomize(texture);
        const SamplerState state = AnyState();
        Batch batch;
        batch.request.count = 1 + Below(40);
        if (Below(4) == 0) batch.request.offset = {Below(16) - 8, Below(16) - 8, volume ? Below(3) - 1 : 0};
        for (int i = 0; i < batch.request.count; ++i) {
            // Clear of the lines between texels, where a point filter may go either way.
            Vector3 at = (glm::round(Point(2.5f) * 7.0f) + 0.5f) / 7.0f + 1.0f / 560;
            if (!volume) at.z = 0.5f;
            batch.Put(i, at);
            batch.lod.lanes[i] = trial % 3 == 0 ? 0.25f : float(Below(24) - 4) / 4;
        }
        batch.Run(Sampler(&texture, state, Best()), SampleKind::Level);
        const auto [x, y, z] = batch.request.offset;
        for (int i = 0; i < batch.request.count; ++i) {
            double nearest = 1;
            for (const double nudge : {0.0, 2e-3, -2e-3})
                for (int axes = 1; axes < (nudge == 0 ? 2 : 8) && nearest > 0.012; ++axes) {
                    const dvec3 at = batch.At(i) + nudge * dvec3(axes & 1, axes >> 1 & 1, axes >> 2);
                    const dvec4 expected = reference::Sample(levels, state, at, batch.lod.lanes[i], {x, y, z});
                    nearest = std::min(nearest, Distance(batch.Result(i), expected));
                }
            ASSERT_LT(nearest, 0.012) << "trial " << trial << ", lane " << i;
        }
    }
}

TEST_F(SamplerTest, UnroundedBytesAreWithinAFiftiethOfAStep) {
    Texture texture({.width = 8, .height = 8, .levels = 2}, Best());
    const auto levels = Randomize(texture);
    Batch batch;
    for (int i = 0; i < shader::kBatchLanes; ++i) {
        batch.Put(i, {float(Below(1024)) / 1024, float(Below(1024)) / 1024, 0.5f});
        batch.lod.lanes[i] = float(Below(5)) / 4;
    }
    for (const simd::Level level : simd::AvailableLevels()) {
        Sampler sampler(&texture, SamplerState::LinearWrap, level);
        sampler.roundsToBytes = false;
        batch.Run(sampler, SampleKind::Level);
        for (int i = 0; i < shader::kBatchLanes; ++i)
            ASSERT_LT(Distance(batch.Result(i), reference::Sample(levels, {}, batch.At(i), batch.lod.lanes[i])),
                      0.02 / 255);
    }
}

TEST_F(SamplerTest, TheLevelIsTheLogarithmOfTheLongerSlope) {
    Texture texture({.width = 64, .height = 16, .levels = 7, .format = SurfaceFormat::Single}, Best());
    for (int level = 0; level < 7; ++level) {
        const PixelBuffer size = texture.Texels(level);
        const std::vector values(std::size_t(size.width) * size.height, float(level));
        texture.Upload({.level = level, .width = size.width, .height = size.height}, std::as_bytes(std::span(values)));
    }
    const Sampler sampler(&texture, SamplerState::LinearWrap, Best());
    Batch batch;
    for (int i = 0; i < shader::kBatchLanes; ++i) batch.Put(i, Point(3), Point(0.004f * float(i)), Point(0.1f));
    batch.Run(sampler);
    for (int i = 0; i < shader::kBatchLanes; ++i) {
        const Vector2 x(batch.slopeX[0].lanes[i], batch.slopeX[1].lanes[i]), size(64, 16);
        const Vector2 y(batch.slopeY[0].lanes[i], batch.slopeY[1].lanes[i]);
        EXPECT_NEAR(batch.Result(i).r, std::log2(std::max({glm::length(x * size), glm::length(y * size), 1.0f})), 0.01);
        const LevelChoice choice = sampler.ChooseLevel(x, y);
        EXPECT_EQ(batch.Result(i).r * 256, choice.level * 256 + choice.fraction);
    }
}

TEST_F(SamplerTest, CubesAreSeamless) {
    constexpr int kSize = 16;
    Texture texture({TextureShape::Cube, kSize, kSize, 6, 2, SurfaceFormat::Vector4}, Best());
    std::vector<Vector4> directions;
    for (int i = 0; i < 6 * kSize * kSize; ++i) {
        const double s = (i % kSize + 0.5) * 2 / kSize - 1, t = (i / kSize % kSize + 0.5) * 2 / kSize - 1;
        directions.emplace_back(glm::normalize(reference::CubeDirection(i / (kSize * kSize), s, t)), 1);
    }
    texture.Upload({.width = kSize, .height = kSize, .layers = 6}, std::as_bytes(std::span(directions)));
    WorkerPool workers(2);
    texture.GenerateMips(workers);
    for (int edge = 0; edge < 24; ++edge) {
        Batch batch;
        for (int i = 0; i < shader::kBatchLanes; ++i) {
            const double along = Between(-0.85f, 0.85f),
                         across = (edge & 1 ? 1 : -1) * (i < 64 ? 0.999 : Between(0, 1));
            batch.Put(i,
                      3.0 * reference::CubeDirection(edge / 4, edge & 2 ? along : across, edge & 2 ? across : along));
            batch.lod.lanes[i] = float(i % 2);
        }
        batch.Run(Sampler(&texture, SamplerState::LinearWrap, Best()), SampleKind::Level);
        // Clamping at the edge would be off by 0.022 in level 0, and 0.045 in level 1.
        for (int i = 0; i < shader::kBatchLanes; ++i)
            ASSERT_LT(Distance(batch.Result(i), {glm::normalize(batch.At(i)), 1}), i % 2 ? 0.032 : 0.016) << edge;
    }
}

TEST_F(SamplerTest, FetchGatherAndSizeReadWholeTexels) {
    Texture texture({.width = 5, .height = 3, .levels = 2}, Best());
    const auto levels = Randomize(texture);
    for (int mode = 0; mode < 4; ++mode) {
        const SamplerState state = SamplerState::Of(TextureFilter::Linear, TextureAddressMode(mode));
        const Sampler sampler(&texture, state, Best());
        Batch batch;
        const auto texel = [](int i) { return glm::ivec3(i % 8 - 2, i / 8 % 5 - 1, 0); };
        for (int i = 0; i < shader::kBatchLanes; ++i) batch.Put(i, (Vector3(texel(i)) + 0.8f) / Vector3(5, 3, 1));
        batch.request.gatherChannel = mode;
        batch.Run(sampler, SampleKind::Gather);
        for (int i = 0; i < shader::kBatchLanes; ++i) {
            const auto corner = [&](int x, int y) {
                return Texel(levels[0], state, texel(i) + glm::ivec3(x, y, 0))[mode];
            };
            EXPECT_EQ(dvec4(batch.Result(i)), dvec4(corner(0, 1), corner(1, 1), corner(1, 0), corner(0, 0)));
        }

        for (int i = 0; i < shader::kBatchLanes; ++i) {
            batch.Put(i, glm::intBitsToFloat(texel(i)));
            batch.lod.lanes[i] = std::bit_cast<float>(i / 40);
        }
        batch.Run(sampler, SampleKind::Fetch);
        const SamplerState zeros = SamplerState::Of(TextureFilter::Point, TextureAddressMode::Border);
        for (int i = 0; i < shader::kBatchLanes; ++i)
            EXPECT_EQ(dvec4(batch.Result(i)), i < 80 ? Texel(levels[i / 40], zeros, texel(i)) : dvec4(0));

        batch.Run(sampler, SampleKind::Size);
        EXPECT_EQ(glm::floatBitsToInt(batch.Result(0)), glm::ivec4(5, 3, 1, 2));
        EXPECT_EQ(glm::floatBitsToInt(batch.Result(40)), glm::ivec4(2, 1, 1, 2));
    }
}

TEST_F(SamplerTest, NoTextureIsOpaqueBlack) {
    Batch batch;
    FillWithAnything(batch);
    batch.Run(Sampler(nullptr, SamplerState::Of(TextureFilter::Anisotropic, TextureAddressMode::Border), Best()));
    for (int i = 0; i < shader::kBatchLanes; ++i) EXPECT_EQ(batch.Result(i), Vector4(0, 0, 0, 1));
}

TEST_F(SamplerTest, AnyFloatGivesTheSameBitsAloneOrInABatchOnEveryInstructionSet) {
    for (int trial = 0; trial < 600; ++trial) {
        Texture texture(AnyDesc(TextureShape(trial % 3)), Best());
        Randomize(texture);
        const SamplerState state = AnyState();
        const auto kind = SampleKind(trial % 2 ? 0 : Below(5));
        Batch batch;
        FillWithAnything(batch);
        if (trial % 15 == 0) batch.request.reference = batch.reference.lanes;
        batch.Run(Sampler(&texture, state, Best()), kind);
        for (const simd::Level level : simd::AvailableLevels()) {
            Batch other = batch;
            other.Run(Sampler(&texture, state, level), kind);
            for (int i = 0; i < shader::kBatchLanes; ++i) ASSERT_EQ(other.Bits(i), batch.Bits(i)) << trial << ", " << i;
            other.request.count = 1;
            other.Run(Sampler(&texture, state, level), kind);
            ASSERT_EQ(other.Bits(0), batch.Bits(0)) << trial;
        }
    }
}

TEST_F(SamplerTest, MagnifiedRowsAreFilteredLikeScatteredTexels) {
    for (int trial = 0; trial < 200; ++trial) {
        Texture texture({.width = 1 + Below(40), .height = 1 + Below(9)}, Best());
        Randomize(texture);
        const SamplerState state =
            SamplerState::Of(trial % 3 ? TextureFilter::Linear : TextureFilter::Point, TextureAddressMode(Below(4)));
        const Vector3 start = Point(1), step(Between(0, 1.3f) / float(texture.Desc().width), Between(0, 0.004f), 0);
        // This order puts distant pixels side by side.
        const auto elsewhere = [](int lane) { return lane * 37 % shader::kBatchLanes; };
        Batch row, scattered;
        for (int lane = 0; lane < shader::kBatchLanes; ++lane) {
            row.Put(lane, start + step * float(lane));
            scattered.Put(elsewhere(lane), start + step * float(lane));
        }
        if (Below(2)) scattered.request.offset = {Below(5) - 2, Below(5) - 2, 0};
        for (const simd::Level level : simd::AvailableLevels()) {
            Sampler sampler(&texture, state, level);
            sampler.roundsToBytes = trial % 5 == 0;
            scattered.Run(sampler);
            sampler.samplePlain(
                sampler, row.at[0].lanes, row.at[1].lanes, scattered.request.offset, shader::kBatchLanes,
                shader::kAllChannels,
                {row.results[0].lanes, row.results[1].lanes, row.results[2].lanes, row.results[3].lanes});
            for (int lane = 0; lane < shader::kBatchLanes; ++lane)
                ASSERT_EQ(row.Bits(lane), scattered.Bits(elsewhere(lane))) << "trial " << trial << ", lane " << lane;
        }
    }
}

TEST_F(SamplerTest, SomeChannelsAndSlopesFromQuadsAreLikeTheWholeRequest) {
    for (int trial = 0; trial < 120; ++trial) {
        Texture texture({.width = 8 + Below(40),
                         .height = 8 + Below(40),
                         .levels = 1 + Below(4),
                         .format = Below(2) ? SurfaceFormat::Color : SurfaceFormat::ColorBgra},
                        Best());
        Randomize(texture);
        const SamplerState state = SamplerState::Of(TextureFilter(Below(9)), TextureAddressMode(Below(4)));
        Batch whole, part;
        for (int first = 0; first < shader::kBatchLanes; first += 4) {
            const float reach = Between(0, 0.2f);
            const Vector3 corner = Point(1);
            const std::array quad{corner, corner + reach * Point(1), corner + reach * Point(1),
                                  corner + reach * Point(1)};
            for (int i = 0; i < 4; ++i) {
                whole.Put(first + i, quad[i], quad[i | 1] - quad[i & 2], quad[i | 2] - quad[i & 1]);
                part.Put(first + i, quad[i]);
            }
        }
        part.request.slopesFromQuads = true;
        part.request.channels = 1 + Below(15);
        for (const simd::Level level : simd::AvailableLevels()) {
            Sampler sampler(&texture, state, level);
            sampler.roundsToBytes = trial % 5 == 0;
            whole.Run(sampler);
            part.Run(sampler);
            for (int channel = 0; channel < 4; ++channel)
                for (int lane = 0; part.request.channels >> channel & 1 && lane < shader::kBatchLanes; ++lane)
                    ASSERT_EQ(part.Bits(lane)[channel], whole.Bits(lane)[channel]) << "trial " << trial;
        }
    }
}

TEST_F(SamplerTest, RunsOfAdjacentTexelsAreFilteredLikeScatteredOnes) {
    for (int format = 0; format < kSurfaceFormatCount; ++format) {
        if (IsCompressed(SurfaceFormat(format))) continue;
        Texture texture({.width = 64, .height = 4, .format = SurfaceFormat(format)}, Best());
        Randomize(texture);
        for (const SamplerState& state : {SamplerState::LinearWrap, SamplerState::PointClamp}) {
            Batch forward, backward;
            for (int i = 0; i < shader::kBatchLanes; ++i) {
                const Vector3 at((float(i) + 0.7f) / 64, i < 32 ? 0.375f : 0.9f, 0);
                forward.Put(i, at);
                backward.Put(shader::kBatchLanes - 1 - i, at);
            }
            forward.Run(Sampler(&texture, state, Best()));
            backward.Run(Sampler(&texture, state, Best()));
            for (int i = 0; i < shader::kBatchLanes; ++i)
                ASSERT_EQ(forward.Bits(i), backward.Bits(shader::kBatchLanes - 1 - i)) << format;
        }
    }
}

}  // namespace
}  // namespace tessera::software
