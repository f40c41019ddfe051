#include "toolkit/xna/states.hpp"

#include <algorithm>
#include <cmath>

namespace tessera::xna {
namespace {

/// The order of the effect framework's table of states, which is not that of D3DRENDERSTATETYPE.
enum Operation : std::uint32_t {
    kZEnable = 0,
    kFillMode = 1,
    kZWriteEnable = 3,
    kAlphaTestEnable = 4,
    kSrcBlend = 6,
    kDestBlend = 7,
    kCullMode = 8,
    kZFunc = 9,
    kDitherEnable = 12,
    kAlphaBlendEnable = 13,
    kFogEnable = 14,
    kSpecularEnable = 15,
    kStencilEnable = 22,
    kStencilFail = 23,
    kStencilZFail = 24,
    kStencilPass = 25,
    kStencilFunc = 26,
    kStencilRef = 27,
    kStencilMask = 28,
    kStencilWriteMask = 29,
    kLighting = 48,
    kPointSpriteEnable = 62,
    kMultiSampleAntiAlias = 67,
    kMultiSampleMask = 68,
    kColorWriteEnable = 73,
    kBlendOp = 75,
    kScissorTestEnable = 78,
    kSlopeScaleDepthBias = 79,
    kTwoSidedStencilMode = 88,
    kCcwStencilFail = 89,
    kCcwStencilZFail = 90,
    kCcwStencilPass = 91,
    kCcwStencilFunc = 92,
    kColorWriteEnable1 = 93,
    kColorWriteEnable2 = 94,
    kColorWriteEnable3 = 95,
    kBlendFactor = 96,
    kSrgbWriteEnable = 97,
    kDepthBias = 98,
    kSeparateAlphaBlendEnable = 99,
    kSrcBlendAlpha = 100,
    kDestBlendAlpha = 101,
    kBlendOpAlpha = 102,
    kAddressU = 165,
    kAddressV = 166,
    kAddressW = 167,
    kBorderColor = 168,
    kMagFilter = 169,
    kMinFilter = 170,
    kMipFilter = 171,
    kMipMapLodBias = 172,
    kMaxMipLevel = 173,
    kMaxAnisotropy = 174,
};

/// What a state is assigned.
class Value {
public:
    Value(const State& state, std::span<const float> numbers) : operation_(state.operation) {
        if (state.expression) {
            std::ranges::copy(state.expression->Evaluate(numbers), parts_.begin());
            isVector_ = state.expression->End() > kFloats + 1;
        } else {
            std::copy_n(state.constant.begin(), std::min<std::size_t>(4, state.constant.size()), parts_.begin());
            isVector_ = state.constant.size() > 1;
        }
    }

    bool AsBool() const { return parts_[0] != 0; }
    float AsFloat() const { return std::isfinite(parts_[0]) ? float(parts_[0]) : Refuse<float>(); }
    std::uint32_t AsBits() const {
        return std::abs(parts_[0]) < 0x1p32 ? std::uint32_t(std::int64_t(parts_[0])) : Refuse<std::uint32_t>();
    }
    int AsByte() const { return int(AsBits() & 0xFF); }
    Color AsColor() const {
        if (isVector_) return Color::FromVector(Vector4(parts_[0], parts_[1], parts_[2], parts_[3]));
        const std::uint32_t argb = AsBits();
        return {std::uint8_t(argb >> 16), std::uint8_t(argb >> 8), std::uint8_t(argb), std::uint8_t(argb >> 24)};
    }

    /// Direct3D's enums count from 1.
    template <class Enum>
    Enum OneOf(std::initializer_list<std::optional<Enum>> meanings) const {
        const std::uint32_t index = AsBits() - 1;
        return index < meanings.size() && meanings.begin()[index] ? *meanings.begin()[index] : Refuse<Enum>();
    }
    Blend AsBlend() const {
        using enum Blend;
        return OneOf<Blend>({Zero, One, SourceColor, InverseSourceColor, SourceAlpha, InverseSourceAlpha,
                             DestinationAlpha, InverseDestinationAlpha, DestinationColor, InverseDestinationColor,
                             SourceAlphaSaturation, std::nullopt, std::nullopt, BlendFactor, InverseBlendFactor});
    }
    BlendFunction AsBlendFunction() const {
        using enum BlendFunction;
        return OneOf<BlendFunction>({Add, Subtract, ReverseSubtract, Min, Max});
    }
    CompareFunction AsComparison() const {
        using enum CompareFunction;
        return OneOf<CompareFunction>({Never, Less, Equal, LessEqual, Greater, NotEqual, GreaterEqual, Always});
    }
    StencilOperation AsStencilOperation() const {
        using enum StencilOperation;
        return OneOf<StencilOperation>(
            {Keep, Zero, Replace, IncrementSaturation, DecrementSaturation, Invert, Increment, Decrement});
    }
    TextureAddressMode AsAddressMode() const {
        using enum TextureAddressMode;
        return OneOf<TextureAddressMode>({Wrap, Mirror, Clamp, Border});
    }
    BorderColor AsBorder() const {
        const Color color = AsColor();
        if (color == Color::Transparent) return BorderColor::Transparent;
        if (color == Color::Black) return BorderColor::Black;
        return color == Color::White ? BorderColor::White : Refuse<BorderColor>();
    }

    template <class Result = void>
    [[noreturn]] Result Refuse() const {
        Fail<LoadError>("it sets state {} to {}, which XNA 4.0 has no equal of", operation_, parts_[0]);
    }

private:
    std::uint32_t operation_;
    std::array<double, 4> parts_{};
    bool isVector_;
};

bool AssignDepthStencil(Operation operation, const Value& value, DepthStencilState& state) {
    StencilFace& face = operation > kTwoSidedStencilMode ? state.counterClockwiseStencil : state.stencil;
    switch (operation) {
        case kZEnable: state.depthEnable = value.AsBool(); break;
        case kZWriteEnable: state.depthWriteEnable = value.AsBool(); break;
        case kZFunc: state.depthFunction = value.AsComparison(); break;
        case kStencilEnable: state.stencilEnable = value.AsBool(); break;
        case kTwoSidedStencilMode: state.twoSidedStencil = value.AsBool(); break;
        case kStencilRef: state.referenceStencil = value.AsByte(); break;
        case kStencilMask: state.stencilMask = value.AsByte(); break;
        case kStencilWriteMask: state.stencilWriteMask = value.AsByte(); break;
        case kStencilFail:
        case kCcwStencilFail: face.fail = value.AsStencilOperation(); break;
        case kStencilZFail:
        case kCcwStencilZFail: face.depthFail = value.AsStencilOperation(); break;
        case kStencilPass:
        case kCcwStencilPass: face.pass = value.AsStencilOperation(); break;
        case kStencilFunc:
        case kCcwStencilFunc: face.function = value.AsComparison(); break;
        default: return false;
    }
    return true;
}

bool AssignRasterizer(Operation operation, const Value& value, RasterizerState& state) {
    using enum CullMode;
    switch (operation) {
        case kFillMode:
            state.fillMode = value.OneOf<FillMode>({std::nullopt, FillMode::WireFrame, FillMode::Solid});
            break;
        case kCullMode:
            state.cullMode = value.OneOf<CullMode>({None, CullClockwiseFace, CullCounterClockwiseFace});
            break;
        case kMultiSampleAntiAlias: state.multiSampleAntiAlias = value.AsBool(); break;
        case kScissorTestEnable: state.scissorTestEnable = value.AsBool(); break;
        case kDepthBias: state.depthBias = value.AsFloat(); break;
        case kSlopeScaleDepthBias: state.slopeScaleDepthBias = value.AsFloat(); break;
        default: return false;
    }
    return true;
}

/// Direct3D has switches where XNA has only factors.
struct BlendBuilder {
    BlendState state;
    bool enabled = true;
    bool separateAlpha = state.colorSource != state.alphaSource || state.colorDestination != state.alphaDestination ||
                         state.colorFunction != state.alphaFunction;

    bool Assign(Operation operation, const Value& value) {
        switch (operation) {
            case kAlphaBlendEnable: enabled = value.AsBool(); break;
            case kSeparateAlphaBlendEnable: separateAlpha = value.AsBool(); break;
            case kSrcBlend: state.colorSource = value.AsBlend(); break;
            case kDestBlend: state.colorDestination = value.AsBlend(); break;
            case kBlendOp: state.colorFunction = value.AsBlendFunction(); break;
            case kSrcBlendAlpha: state.alphaSource = value.AsBlend(); break;
            case kDestBlendAlpha: state.alphaDestination = value.AsBlend(); break;
            case kBlendOpAlpha: state.alphaFunction = value.AsBlendFunction(); break;
            case kBlendFactor: state.blendFactor = value.AsColor(); break;
            case kMultiSampleMask: state.multiSampleMask = value.AsBits(); break;
            case kColorWriteEnable: state.writeChannels[0] = ColorWriteChannels(value.AsBits() & 15); break;
            case kColorWriteEnable1:
            case kColorWriteEnable2:
            case kColorWriteEnable3:
                state.writeChannels[1 + operation - kColorWriteEnable1] = ColorWriteChannels(value.AsBits() & 15);
                break;
            default: return false;
        }
        return true;
    }

    BlendState Result() const {
        if (!enabled)
            return {.writeChannels = state.writeChannels,
                    .blendFactor = state.blendFactor,
                    .multiSampleMask = state.multiSampleMask};
        BlendState result = state;
        if (!separateAlpha) {
            result.alphaSource = state.colorSource;
            result.alphaDestination = state.colorDestination;
            result.alphaFunction = state.colorFunction;
        }
        return result;
    }
};

/// Parts of the fixed pipeline, which an effect may turn off.
constexpr Operation kAlwaysOff[] = {kAlphaTestEnable, kDitherEnable,      kFogEnable,      kSpecularEnable,
                                    kLighting,        kPointSpriteEnable, kSrgbWriteEnable};

void CheckSamplerState(const State& state, std::span<const float> numbers) {
    if (!IsSamplerState(state)) Value(state, numbers).Refuse();
    if (!state.expression) SamplerBuilder({}).Assign(state, numbers);
}

void CheckPassState(const State& state, const EffectFile& file) {
    if (IsRenderState(state)) {
        RenderStates unused;
        if (!state.expression) AssignRenderStates({&state, 1}, file.numbers, unused);
    } else if (state.operation == kVertexShaderState || state.operation == kPixelShaderState) {
        const auto stage = state.operation == kVertexShaderState ? shader::Stage::Vertex : shader::Stage::Fragment;
        for (const std::uint32_t object : state.objects) {
            const auto found = file.shaders.find(object);
            if (found != file.shaders.end() && found->second.stage != stage)
                Fail<LoadError>("a pass has a shader of the wrong stage");
        }
    } else {
        SlotOf(state);
        if (state.operation != kSamplerState) CheckSamplerState(state, file.numbers);
    }
}

}  // namespace

void AssignRenderStates(std::span<const State> states, std::span<const float> numbers, RenderStates& result) {
    BlendBuilder blend{result.blend};
    for (const State& state : states) {
        if (!IsRenderState(state)) continue;
        const auto operation = Operation(state.operation);
        const Value value(state, numbers);
        const bool known = blend.Assign(operation, value) ||
                           AssignDepthStencil(operation, value, result.depthStencil) ||
                           AssignRasterizer(operation, value, result.rasterizer);
        if (!known && (value.AsBool() || std::ranges::count(kAlwaysOff, operation) == 0)) value.Refuse();
    }
    result.blend = blend.Result();
}

SamplerBuilder::SamplerBuilder(const SamplerState& start)
    : state_(start), filter_(PartsOf(start.filter)), anisotropic_(start.filter == TextureFilter::Anisotropic) {}

void SamplerBuilder::Assign(const State& state, std::span<const float> numbers) {
    // D3DTEXTUREFILTERTYPE has none, point, linear and anisotropic.
    constexpr std::uint32_t kLinear = 2;
    const Value value(state, numbers);
    switch (state.operation) {
        case kTextureState: break;
        case kAddressU: state_.addressU = value.AsAddressMode(); break;
        case kAddressV: state_.addressV = value.AsAddressMode(); break;
        case kAddressW: state_.addressW = value.AsAddressMode(); break;
        case kBorderColor: state_.borderColor = value.AsBorder(); break;
        case kMagFilter: filter_.magLinear = value.AsBits() >= kLinear; break;
        case kMipFilter: filter_.mipLinear = value.AsBits() >= kLinear; break;
        case kMinFilter:
            filter_.minLinear = value.AsBits() >= kLinear;
            anisotropic_ = value.AsBits() > kLinear;
            break;
        case kMipMapLodBias: state_.mipBias = value.AsFloat(); break;
        case kMaxMipLevel: state_.maxMipLevel = value.AsByte(); break;
        case kMaxAnisotropy: state_.maxAnisotropy = std::max(1, value.AsByte()); break;
        default:
            if (value.AsBool()) value.Refuse();
    }
}

SamplerState SamplerBuilder::Result() const {
    using enum TextureFilter;
    constexpr TextureFilter kFilters[2][2][2] = {
        {{Point, PointMipLinear}, {MinPointMagLinearMipPoint, MinPointMagLinearMipLinear}},
        {{MinLinearMagPointMipPoint, MinLinearMagPointMipLinear}, {LinearMipPoint, Linear}}};
    SamplerState result = state_;
    result.filter = anisotropic_ ? Anisotropic : kFilters[filter_.minLinear][filter_.magLinear][filter_.mipLinear];
    return result;
}

int SlotOf(const State& state) {
    constexpr std::uint32_t kFirstVertexSampler = 257;
    if (state.index < shader::kTextureSlots) return int(state.index);
    if (state.index - kFirstVertexSampler >= shader::kVertexTextureSlots)
        Fail<LoadError>("a pass sets sampler {}, which does not exist", state.index);
    return shader::kTextureSlots + int(state.index - kFirstVertexSampler);
}

void CheckStates(const EffectFile& file) {
    for (const std::vector<State>& sampler : file.samplers)
        for (const State& state : sampler) CheckSamplerState(state, file.numbers);
    for (const std::vector<Pass>& technique : file.passes)
        for (const Pass& pass : technique)
            for (const State& state : pass.states) CheckPassState(state, file);
}

}  // namespace tessera::xna
