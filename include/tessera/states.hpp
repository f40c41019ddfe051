// The four pipeline states. They are values: copy a preset and change it freely.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "tessera/color.hpp"

namespace tessera {

inline constexpr int kMaxRenderTargets = 4;

enum class Blend {
    One,
    Zero,
    SourceColor,
    InverseSourceColor,
    SourceAlpha,
    InverseSourceAlpha,
    DestinationColor,
    InverseDestinationColor,
    DestinationAlpha,
    InverseDestinationAlpha,
    BlendFactor,
    InverseBlendFactor,
    SourceAlphaSaturation,
};

/// Min and Max ignore the factors.
enum class BlendFunction { Add, Subtract, ReverseSubtract, Min, Max };

enum class ColorWriteChannels { None = 0, Red = 1, Green = 2, Blue = 4, Alpha = 8, All = 15 };

constexpr ColorWriteChannels operator|(ColorWriteChannels a, ColorWriteChannels b) {
    return ColorWriteChannels(int(a) | int(b));
}

struct BlendState {
    Blend colorSource = Blend::One, colorDestination = Blend::Zero;
    BlendFunction colorFunction = BlendFunction::Add;
    Blend alphaSource = Blend::One, alphaDestination = Blend::Zero;
    BlendFunction alphaFunction = BlendFunction::Add;
    /// One mask for each bound target.
    std::array<ColorWriteChannels, kMaxRenderTargets> writeChannels{ColorWriteChannels::All, ColorWriteChannels::All,
                                                                    ColorWriteChannels::All, ColorWriteChannels::All};
    Color blendFactor = Color::White;
    /// Bit n allows sample n of a multisampled target.
    std::uint32_t multiSampleMask = ~0U;

    bool operator==(const BlendState&) const = default;
    static const BlendState Opaque, AlphaBlend, Additive, NonPremultiplied;
};

inline constexpr BlendState BlendState::Opaque{};
inline constexpr BlendState BlendState::AlphaBlend{.colorDestination = Blend::InverseSourceAlpha,
                                                   .alphaDestination = Blend::InverseSourceAlpha};
inline constexpr BlendState BlendState::Additive{.colorSource = Blend::SourceAlpha,
                                                 .colorDestination = Blend::One,
                                                 .alphaSource = Blend::SourceAlpha,
                                                 .alphaDestination = Blend::One};
inline constexpr BlendState BlendState::NonPremultiplied{.colorSource = Blend::SourceAlpha,
                                                         .colorDestination = Blend::InverseSourceAlpha,
                                                         .alphaSource = Blend::SourceAlpha,
                                                         .alphaDestination = Blend::InverseSourceAlpha};

/// The incoming value is on the left: Less passes if incoming < stored.
enum class CompareFunction { Always, Never, Less, LessEqual, Equal, GreaterEqual, Greater, NotEqual };

enum class StencilOperation {
    Keep,
    Zero,
    Replace,
    Increment,
    Decrement,
    IncrementSaturation,
    DecrementSaturation,
    Invert,
};

struct StencilFace {
    CompareFunction function = CompareFunction::Always;
    StencilOperation pass = StencilOperation::Keep, fail = StencilOperation::Keep, depthFail = StencilOperation::Keep;

    bool operator==(const StencilFace&) const = default;
};

struct DepthStencilState {
    /// With the test off, nothing is written either.
    bool depthEnable = true, depthWriteEnable = true;
    CompareFunction depthFunction = CompareFunction::LessEqual;
    bool stencilEnable = false;
    StencilFace stencil{};
    /// Counter-clockwise faces use `counterClockwiseStencil` only if this is set.
    bool twoSidedStencil = false;
    StencilFace counterClockwiseStencil{};
    /// Only the low 8 bits count.
    int referenceStencil = 0, stencilMask = 0xFF, stencilWriteMask = 0xFF;

    bool operator==(const DepthStencilState&) const = default;
    static const DepthStencilState Default, DepthRead, None;
};

inline constexpr DepthStencilState DepthStencilState::Default{};
inline constexpr DepthStencilState DepthStencilState::DepthRead{.depthWriteEnable = false};
inline constexpr DepthStencilState DepthStencilState::None{.depthEnable = false, .depthWriteEnable = false};

/// Winding is judged as seen on screen. Front faces are clockwise.
enum class CullMode { None, CullClockwiseFace, CullCounterClockwiseFace };
enum class FillMode { Solid, WireFrame };

struct RasterizerState {
    CullMode cullMode = CullMode::CullCounterClockwiseFace;
    bool scissorTestEnable = false;
    FillMode fillMode = FillMode::Solid;
    /// A triangle's 0..1 depth grows by `depthBias + slopeScaleDepthBias * (its steepest slope per pixel)`.
    float depthBias = 0, slopeScaleDepthBias = 0;
    /// If off, every sample of a multisampled target takes the coverage of the pixel's centre.
    bool multiSampleAntiAlias = true;

    bool operator==(const RasterizerState&) const = default;
    static const RasterizerState CullNone, CullClockwise, CullCounterClockwise;
};

inline constexpr RasterizerState RasterizerState::CullNone{.cullMode = CullMode::None};
inline constexpr RasterizerState RasterizerState::CullClockwise{.cullMode = CullMode::CullClockwiseFace};
inline constexpr RasterizerState RasterizerState::CullCounterClockwise{};

enum class TextureFilter {
    Linear,
    Point,
    Anisotropic,
    LinearMipPoint,
    PointMipLinear,
    MinLinearMagPointMipLinear,
    MinLinearMagPointMipPoint,
    MinPointMagLinearMipLinear,
    MinPointMagLinearMipPoint,
};

enum class TextureAddressMode { Wrap, Clamp, Mirror, Border };

/// The three colours that every graphics API has.
enum class BorderColor { Transparent, Black, White };

struct SamplerState {
    TextureFilter filter = TextureFilter::Linear;
    TextureAddressMode addressU = TextureAddressMode::Wrap, addressV = TextureAddressMode::Wrap,
                       addressW = TextureAddressMode::Wrap;
    int maxAnisotropy = 4;
    /// The largest mip level that is used; 0 is the full size.
    int maxMipLevel = 0;
    float mipBias = 0;
    BorderColor borderColor = BorderColor::Transparent;
    /// For a shadow sampler: compares the shader's reference with each depth texel, then filters the answers.
    /// None compares by LessEqual.
    std::optional<CompareFunction> comparison{};

    /// One filter, and one address mode for all axes.
    static constexpr SamplerState Of(TextureFilter filter, TextureAddressMode address) {
        return {filter, address, address, address};
    }
    bool operator==(const SamplerState&) const = default;
    static const SamplerState PointClamp, PointWrap, LinearClamp, LinearWrap, AnisotropicClamp, AnisotropicWrap;
};

inline constexpr SamplerState SamplerState::PointClamp = Of(TextureFilter::Point, TextureAddressMode::Clamp);
inline constexpr SamplerState SamplerState::PointWrap = Of(TextureFilter::Point, TextureAddressMode::Wrap);
inline constexpr SamplerState SamplerState::LinearClamp = Of(TextureFilter::Linear, TextureAddressMode::Clamp);
inline constexpr SamplerState SamplerState::LinearWrap = Of(TextureFilter::Linear, TextureAddressMode::Wrap);
inline constexpr SamplerState SamplerState::AnisotropicClamp =
    Of(TextureFilter::Anisotropic, TextureAddressMode::Clamp);
inline constexpr SamplerState SamplerState::AnisotropicWrap = Of(TextureFilter::Anisotropic, TextureAddressMode::Wrap);

/// A TextureFilter, taken apart. Anisotropic is linear throughout.
struct FilterParts {
    bool minLinear = true, magLinear = true, mipLinear = true;
};

constexpr FilterParts PartsOf(TextureFilter filter) {
    switch (filter) {
        case TextureFilter::Point: return {false, false, false};
        case TextureFilter::LinearMipPoint: return {true, true, false};
        case TextureFilter::PointMipLinear: return {false, false, true};
        case TextureFilter::MinLinearMagPointMipLinear: return {true, false, true};
        case TextureFilter::MinLinearMagPointMipPoint: return {true, false, false};
        case TextureFilter::MinPointMagLinearMipLinear: return {false, true, true};
        case TextureFilter::MinPointMagLinearMipPoint: return {false, true, false};
        default: return {};
    }
}

}  // namespace tessera
