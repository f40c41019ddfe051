#include "fuzz/calls.hpp"

#include <algorithm>
#include <memory>
#include <random>

#include "fuzz/choices.hpp"
#include "fuzz/shaders.hpp"
#include "tessera/tessera.hpp"

namespace tessera::fuzz {
namespace {

/// Wider than a tile, and no multiple of a vector.
constexpr int kWidth = 70, kHeight = 21, kTextureSide = 9, kVertices = 9;
constexpr SurfaceFormat kLastFormat = SurfaceFormat(kSurfaceFormatCount - 1);

/// It has what any effect reads.
struct Vertex {
    Vector3 position, normal;
    Color color, bones;
    Vector2 uv, uv1;
    Vector4 weights;

    static VertexDeclaration Declaration() {
        using Format = VertexElementFormat;
        using Usage = VertexElementUsage;
        return {{0, Format::Vector3, Usage::Position},
                {12, Format::Vector3, Usage::Normal},
                {24, Format::Color, Usage::Color},
                {28, Format::Byte4, Usage::BlendIndices},
                {32, Format::Vector2, Usage::TextureCoordinate},
                {40, Format::Vector2, Usage::TextureCoordinate, 1},
                {48, Format::Vector4, Usage::BlendWeight}};
    }
};

std::size_t Hash(DataSource data) { return std::hash<std::string_view>()(AsChars(data.bytes)); }

/// Each step makes one call that can throw, so a step that threw can be left out.
class Caller {
public:
    Caller(const DeviceOptions& options, const startup::Environment& environment) : device_(options, environment) {
        for (Texture2D& texture : textures_) texture.SetData(RandomBytes(1, texture.Width() * texture.Height() * 4));
        const std::vector<std::byte> start = RandomBytes(2, 400);
        in_ = Choices(start);
        vertices_[0].SetData(Vertices(kVertices));
        device_.SetVertexBuffer(vertices_[0]);
        device_.SetIndexBuffer(indices_[0]);
        device_.SetRasterizerState(RasterizerState::CullNone);
        device_.Clear(Color::CornflowerBlue);
        basic_.vertexColorEnabled = true;
        basic_.Apply();
    }

    CallRecord Call(Bytes bytes, const CallWrapper& wrapper = {}) {
        // Those that are listed more than once are chosen more often.
        static constexpr std::array kSteps{
            &Caller::SetState,    &Caller::SetState,    &Caller::SetSlot,    &Caller::Clear,      &Caller::BindTargets,
            &Caller::MakeTexture, &Caller::MakeBuffer,  &Caller::Upload,     &Caller::Upload,     &Caller::BindBuffers,
            &Caller::ApplyEffect, &Caller::ApplyEffect, &Caller::DrawUser,   &Caller::DrawUser,   &Caller::DrawBuffers,
            &Caller::BeginOrEnd,  &Caller::BeginOrEnd,  &Caller::DrawSprite, &Caller::DrawSprite, &Caller::DrawSprite,
            &Caller::Compute,     &Caller::Query,       &Caller::ReadBack,   &Caller::Manage};
        const auto call = [&] {
            in_ = Choices(bytes);
            (this->*in_.Among(kSteps))();
        };
        seen_ = 0;
        try {
            wrapper ? wrapper(call) : call();
        } catch (const Error& error) {
            return {bytes, error.what()};
        }
        return {bytes, "", seen_};
    }

    /// Otherwise each is made by the first call that needs it.
    void MakeShaders() {
        Custom();
        Kernel();
    }

    Bytes Rest() const { return in_.Rest(); }
    std::uint64_t Draws() const { return device_.GetStatistics().draws; }

    std::vector<std::size_t> Ending() {
        std::vector<std::size_t> hashes{
            Hash(device_.ReadBackBuffer().Pixels()),    Hash(std::array{device_.GetViewport()}),
            Hash(std::array{device_.GetScissorRect()}), Hash(std::array{device_.GetBlendState()}),
            device_.GetRenderTargets().size(),          device_.GetVertexBuffers().size()};
        const auto add = [&](const auto& resources) {
            for (const auto& resource : resources)
                hashes.push_back(resource.IsDisposed() ? 0 : Hash(resource.template GetData<std::byte>()));
        };
        if (!device_.GetRenderTargets().empty()) device_.SetRenderTarget(nullptr);
        add(textures_);
        add(targets_);
        add(vertices_);
        add(indices_);
        add(std::array{storage_});
        return hashes;
    }

private:
    // ---- Arguments

    SurfaceFormat Format() { return in_.Bool() ? in_.Enum(kLastFormat) : SurfaceFormat::Color; }
    PrimitiveType Type() { return in_.Enum(PrimitiveType::LineStrip); }
    CubeMapFace Face() { return in_.Enum(CubeMapFace::NegativeZ); }
    int Level() { return in_.Seldom() ? in_.Int(0, 3) : 0; }
    int Samples() { return in_.Seldom() ? in_.Size(0, 8) : 1 << 2 * in_.Below(2); }
    Texture2D& Flat() { return in_.Below(3) == 2 ? in_.Among(targets_) : in_.Among(textures_); }

    Texture AnyTexture() {
        switch (in_.Below(8)) {
            case 7: return cube_;
            case 6: return volume_;
            case 5: return in_.Bool() ? Texture(cubeTarget_) : in_.Among(targets_).DepthTexture();
            default: return Flat();
        }
    }

    std::vector<Vertex> Vertices(int count) {
        std::vector<Vertex> vertices(count);
        for (Vertex& vertex : vertices) {
            const Vector3 position{in_.Float2(-1.5F, 1.5F), in_.Float(-0.1F, 1.1F)};
            const Color color = in_.AnyColor();
            const Vector2 uv = in_.Float2(-1, 2);
            vertex = {position, position, color, color, uv, uv, {uv, 0, 0}};
        }
        return vertices;
    }

    template <class Index>
    std::vector<Index> Indices(int count) {
        std::vector<Index> indices(count);
        for (Index& index : indices) index = Index(in_.Int(0, kVertices));
        return indices;
    }

    /// As many bytes as the region takes, if that is few.
    std::vector<std::byte> Texels(const Texture& texture, int width, int height, int depth = 1) {
        const bool fits = std::min({width, height, depth}) >= 0 && std::max({width, height, depth}) <= 2 * kWidth;
        return RandomBytes(in_.Byte(), fits ? ByteSize(texture.Format(), width, height) * depth : 4);
    }
    std::vector<std::byte> Texels(const Texture2D& texture, int level, const std::optional<Rect>& rect) {
        const auto side = [&](int full) { return std::max(1, full >> (level & 15)); };
        return rect ? Texels(texture, rect->width, rect->height)
                    : Texels(texture, side(texture.Width()), side(texture.Height()));
    }

    BlendState Blending() {
        static constexpr std::array kPresets{BlendState::AlphaBlend, BlendState::Opaque, BlendState::Additive,
                                             BlendState::NonPremultiplied};
        if (in_.Below(3) < 2) return in_.Among(kPresets);
        const auto factor = [&] { return in_.Enum(Blend::SourceAlphaSaturation); };
        const auto function = [&] { return in_.Enum(BlendFunction::Max); };
        BlendState state{factor(), factor(), function(), factor(), factor(), function()};
        if (in_.Bool()) in_.Among(state.writeChannels) = in_.Enum(ColorWriteChannels::All);
        state.blendFactor = in_.AnyColor();
        if (in_.Seldom()) state.multiSampleMask = in_.Byte();
        return state;
    }

    DepthStencilState DepthStencil() {
        if (in_.Bool()) return in_.Bool() ? DepthStencilState::Default : DepthStencilState::None;
        const auto function = [&] { return in_.Enum(CompareFunction::NotEqual); };
        const auto operation = [&] { return in_.Enum(StencilOperation::Invert); };
        const auto face = [&] { return StencilFace{function(), operation(), operation(), operation()}; };
        return {in_.Bool(), in_.Bool(), function(),    in_.Bool(),        face(),
                in_.Bool(), face(),     in_.Int(0, 3), in_.Int(250, 255), in_.Int(250, 255)};
    }

    RasterizerState Rasterizer() {
        if (in_.Bool()) return RasterizerState::CullNone;
        return {in_.Enum(CullMode::CullCounterClockwiseFace),
                in_.Bool(),
                in_.Seldom() ? in_.Enum(FillMode::WireFrame) : FillMode::Solid,
                in_.Float(0, 0.1F),
                in_.Float(0, 2),
                in_.Bool()};
    }

    SamplerState Sampler() {
        const auto address = [&] { return in_.Enum(TextureAddressMode::Border); };
        if (in_.Bool()) return SamplerState::Of(in_.Enum(TextureFilter::Point), address());
        return {in_.Enum(TextureFilter::MinPointMagLinearMipPoint),
                address(),
                address(),
                address(),
                in_.Int(1, 16),
                Level(),
                in_.Float(-2, 2),
                in_.Enum(BorderColor::White)};
    }

    ShaderEffect& Custom() {
        if (!custom_) custom_ = ShaderEffect::FromSpirv(device_, {.fragment = SampleShaders().front().fragment});
        return *custom_;
    }

    ComputeEffect& Kernel() {
        if (!compute_) compute_ = ComputeEffect::FromSpirv(device_, SampleShaders().back().compute);
        return *compute_;
    }

    // ---- Steps

    void SetState() {
        switch (in_.Below(6)) {
            case 0: return device_.SetBlendState(Blending());
            case 1: return device_.SetDepthStencilState(DepthStencil());
            case 2: return device_.SetRasterizerState(Rasterizer());
            case 3: return device_.SetScissorRect(in_.AnyRect(kWidth));
            case 4: return device_.SetReferenceStencil(in_.Int(0, 3));
            default:
                return device_.SetViewport({in_.Int(-4, 8), in_.Int(-4, 8), in_.Int(8, 2 * kWidth), in_.Int(8, kWidth),
                                            in_.Float(0, 0.4F), in_.Float(0.6F, 1)});
        }
    }

    void SetSlot() {
        const int slot = in_.Int(0, 3);
        switch (in_.Below(6)) {
            case 0: return device_.SetTexture(slot, AnyTexture());
            case 1: return device_.SetTexture(slot, nullptr);
            case 2: return device_.SetVertexTexture(slot, AnyTexture());
            default: return device_.SetSamplerState(slot, Sampler());
        }
    }

    void Clear() {
        const ClearOptions options = in_.Enum(ClearOptions::All);
        const Vector4 color = in_.Float4(0, 1);
        const float depth = in_.Float(0.5F, 1);
        device_.Clear(options, color, depth, in_.Int(0, 3));
    }

    void BindTargets() {
        switch (in_.Below(6)) {
            case 0: return device_.SetRenderTargets({{cubeTarget_, Face()}});
            case 1: return device_.SetRenderTargets({in_.Among(targets_), in_.Among(targets_)});
            case 2:
            case 3: return device_.SetRenderTarget(in_.Among(targets_));
            default: return device_.SetRenderTarget(nullptr);
        }
    }

    void MakeTexture() {
        const auto side = [&] { return in_.Size(1, kTextureSide); };
        const auto depth = [&] { return in_.Enum(DepthFormat::Depth24Stencil8); };
        const auto usage = [&] { return in_.Enum(RenderTargetUsage::PlatformContents); };
        switch (in_.Below(7)) {
            case 0: cube_ = TextureCube(device_, {side(), in_.Bool(), Format(), Level()}); return;
            case 1: volume_ = Texture3D(device_, {side(), side(), side(), in_.Bool(), Format(), Level()}); return;
            case 2:
                cubeTarget_ = RenderTargetCube(device_, {side(), depth(), Samples(), Format(), in_.Bool(), usage()});
                return;
            case 3:
            case 4: {
                const int width = in_.Bool() ? in_.Size(1, kWidth) : 16, height = in_.Bool() ? side() : 16;
                in_.Among(targets_) = RenderTarget2D(device_, {width, height, depth(), Samples(), Format(), in_.Bool(),
                                                               usage(), in_.Seldom(), in_.Seldom()});
                return;
            }
            default:
                in_.Among(textures_) =
                    Texture2D(device_, {side(), side(), in_.Bool(), Format(), Level(), in_.Seldom()});
        }
    }

    VertexDeclaration Declaration() {
        if (in_.Bool()) return DeclarationOf<Vertex>();
        const auto format = [&] { return in_.Enum(VertexElementFormat::HalfVector4); };
        return {{{0, format(), VertexElementUsage::Position},
                 {4 * in_.Below(2) + 16, format(), VertexElementUsage::Color},
                 {in_.Seldom() ? in_.Int(0, 64) : 36, format(), in_.Enum(VertexElementUsage::Normal), Level()}},
                in_.Seldom() ? in_.Int(0, 64) : int(sizeof(Vertex))};
    }

    void MakeBuffer() {
        const auto size = [&] { return in_.Enum(IndexElementSize::ThirtyTwoBits); };
        switch (in_.Below(7)) {
            case 0: in_.Among(vertices_) = VertexBuffer(storage_, Declaration()); return;
            case 1: in_.Among(indices_) = IndexBuffer(storage_, size()); return;
            case 2: in_.Among(indices_) = IndexBuffer(device_, {size(), in_.Size(1, 12)}); return;
            case 3: in_.Among(indices_) = IndexBuffer(device_, Indices<std::uint32_t>(12)); return;
            case 4: in_.Among(vertices_) = VertexBuffer(device_, {Declaration(), in_.Size(1, kVertices)}); return;
            default: {
                const VertexDeclaration declaration = Declaration();
                in_.Among(vertices_) = VertexBuffer(device_, declaration, Vertices(kVertices));
            }
        }
    }

    void Upload() {
        const int start = in_.Bool() ? 0 : in_.Int(0, 4);
        switch (in_.Below(10)) {
            case 0: return in_.Among(vertices_).SetData(Vertices(in_.Bool() ? kVertices : 2), start);
            case 1: return in_.Among(indices_).SetData(Indices<std::uint16_t>(in_.Bool() ? 12 : 3), start);
            case 2: return AnyTexture().GenerateMips();
            case 3: {
                const CubeMapFace face = Face();
                return cube_.SetData(face, Texels(cube_, cube_.Size(), cube_.Size()));
            }
            case 4: {
                const Box box{start, Level(), Level(), in_.Int(1, 3), in_.Int(1, 3), in_.Int(1, 3)};
                return volume_.SetData(Texels(volume_, box.width, box.height, box.depth), 0, box);
            }
            case 5: {
                const Rect source = in_.AnyRect(6);
                return device_.CopyToTexture(Flat(), source, start, start);
            }
            default: {
                Texture2D& texture = Flat();
                const int level = Level();
                const std::optional<Rect> rect = in_.MaybeRect(4);
                return texture.SetData(Texels(texture, level, rect), level, rect);
            }
        }
    }

    void BindBuffers() {
        const auto stream = [&](int frequency) {
            return VertexBufferBinding{in_.Among(vertices_), in_.Int(0, 1), frequency};
        };
        switch (in_.Below(3)) {
            case 0: return device_.SetIndexBuffer(in_.Among(indices_));
            case 1: return device_.SetVertexBuffers({stream(0), stream(in_.Int(0, 2))});
            default: return device_.SetVertexBuffers({stream(0)});
        }
    }

    /// The fields are set on a copy, so that nothing is left of a step that throws.
    template <class Stock>
    Stock Varied(Stock effect) {
        effect.world = in_.AnyMatrix();
        if (in_.Seldom()) effect.projection = in_.AnyMatrix();
        if constexpr (std::derived_from<Stock, ClassicEffect>) {
            if (in_.Bool()) effect.texture = Flat();
            effect.alpha = in_.Float(0.5F, 1);
            effect.fogEnabled = in_.Seldom();
            effect.fogEnd = in_.Float(-1, 1);
        }
        if constexpr (std::derived_from<Stock, EffectLights>) {
            if (in_.Bool()) effect.EnableDefaultLighting();
        }
        if constexpr (std::derived_from<Stock, PhongLighting>) {
            effect.preferPerPixelLighting = in_.Bool();
            effect.specularPower = in_.Float(0, 32);
        }
        return effect;
    }

    void ApplyEffect() {
        switch (in_.Below(9)) {
            case 0: {
                auto effect = Varied(AlphaTestEffect(device_));
                effect.alphaFunction = in_.Enum(CompareFunction::NotEqual);
                effect.referenceAlpha = in_.Int(0, 200);
                return effect.Apply();
            }
            case 1: {
                auto effect = Varied(DualTextureEffect(device_));
                effect.texture2 = Flat();
                return effect.Apply();
            }
            case 2: {
                auto effect = Varied(EnvironmentMapEffect(device_));
                effect.environmentMap = in_.Bool() ? cube_ : cubeTarget_;
                effect.fresnelFactor = in_.Float(0, 2);
                return effect.Apply();
            }
            case 3: {
                auto effect = Varied(SkinnedEffect(device_));
                effect.bones = {in_.AnyMatrix(), in_.AnyMatrix()};
                effect.weightsPerVertex = in_.Int(1, 4);
                return effect.Apply();
            }
            case 4: {
                auto effect = Varied(PbrEffect(device_));
                effect.roughness = in_.Float(0, 1);
                if (in_.Bool()) effect.baseColorMap = {Flat()};
                if (in_.Bool()) effect.normalMap = {Flat()};
                return effect.Apply();
            }
            default: return Varied(basic_).Apply(in_.Seldom() ? in_.Int(0, 0) : 0);
        }
    }

    void DrawUser() {
        const PrimitiveType type = Type();
        const std::vector<Vertex> vertices = Vertices(6);
        const int offset = in_.Seldom() ? in_.Int(0, 3) : 0;
        const auto count = in_.Seldom() ? std::optional(in_.Int(0, 3)) : std::nullopt;
        switch (in_.Below(4)) {
            case 0:
                return device_.DrawUserIndexedPrimitives(type, vertices, Indices<std::uint16_t>(6), offset, 0, count);
            case 1:
                return device_.DrawUserIndexedPrimitives(type, vertices, Indices<std::uint32_t>(6), 0, offset, count);
            case 2: return device_.DrawUserPrimitives(type, Declaration(), vertices, offset, count);
            default: return device_.DrawUserPrimitives(type, vertices, offset, count);
        }
    }

    void DrawBuffers() {
        const PrimitiveType type = Type();
        const int base = in_.Int(-2, 2), start = in_.Int(0, 3), count = in_.Int(0, 3), first = Level();
        const int instances = std::min(in_.Int(1, 3), 300);
        switch (in_.Below(4)) {
            case 0: return device_.DrawPrimitives(type, start, count, instances, first);
            case 1: return device_.DrawInstancedPrimitives(type, base, start, count, instances, first);
            case 2: {
                const auto copies = std::uint32_t(instances & 3), elements = std::uint32_t(in_.Below(16));
                if (in_.Bool()) {
                    const std::array arguments{DrawArguments{elements, copies, std::uint32_t(start)}};
                    return device_.DrawPrimitivesIndirect(type, StorageBuffer(device_, arguments), first);
                }
                const std::array arguments{DrawIndexedArguments{elements, copies, std::uint32_t(start), base}};
                return device_.DrawIndexedPrimitivesIndirect(type, StorageBuffer(device_, arguments), first);
            }
            default: return device_.DrawIndexedPrimitives(type, base, start, count);
        }
    }

    void BeginOrEnd() {
        if (begun_ && !in_.Seldom()) {
            batch_.End();
            begun_ = false;
            return;
        }
        SpriteBatch batch = begun_ ? SpriteBatch(device_) : batch_;
        batch.Begin({in_.Enum(SpriteSortMode::FrontToBack), Blending(), Sampler(),
                     in_.Seldom() ? DepthStencil() : DepthStencilState::None, Rasterizer(),
                     in_.Seldom() ? &Custom() : nullptr, in_.Seldom() ? in_.AnyMatrix() : Matrix(1), in_.Seldom(),
                     in_.Below(32) == 31 ? std::optional(palette_) : std::nullopt});
        batch_ = batch;
        begun_ = true;
    }

    void DrawSprite() {
        const Texture2D& texture = Flat();
        const Color color = in_.Bool() ? in_.AnyColor() : Color::White;
        const auto flip = [&] { return in_.Enum(SpriteEffects::FlipBoth); };
        switch (in_.Below(5)) {
            case 0: return batch_.Draw(texture, Vector2{in_.Int(-4, kWidth), in_.Int(-4, kHeight)}, color);
            case 1: {
                const Rect destination = in_.AnyRect(kHeight * 2);
                return batch_.Draw(texture, destination, in_.AnyRect(kTextureSide), color);
            }
            case 2: {
                const SpriteFont font({.pages = {texture},
                                       .glyphs = {{U'a', in_.AnyRect(6), in_.AnyRect(4), in_.Float(-1, 1), 4}},
                                       .lineSpacing = in_.Int(0, 8),
                                       .spacing = in_.Float(0, 2),
                                       .defaultCharacter = U'a'});
                return batch_.DrawString(font, "aa\n\xFF",
                                         {in_.Float2(0, kHeight), color, in_.Bool() ? in_.Float(-4, 4) : 0, Vector2(0),
                                          in_.Float2(0, 3), flip()});
            }
            default:
                return batch_.Draw(texture, {in_.Float2(-4, kHeight),
                                             in_.Bool() ? std::optional(in_.Float2(-4, kWidth)) : std::nullopt,
                                             in_.MaybeRect(kTextureSide), color, in_.Bool() ? in_.Float(-4, 4) : 0,
                                             in_.Float2(0, 4), in_.Float2(0, 5), flip(), in_.Float(0, 1)});
        }
    }

    void Compute() {
        switch (in_.Below(4)) {
            case 0: return device_.SetStorageBuffer(in_.Int(0, 1), storage_);
            case 1: {
                const int level = Level();
                return device_.SetStorageImage(1, Flat(), level);
            }
            case 2: return Kernel().Apply();
            default: return device_.Dispatch(in_.Size(0, 2));
        }
    }

    void Query() {
        switch (in_.Below(3)) {
            case 0: return query_.Begin();
            case 1: return query_.End();
            default: seen_ = query_.PixelCount();
        }
    }

    void ReadBack() {
        const std::optional<Rect> rect = in_.MaybeRect(4);
        const int level = Level();
        switch (in_.Below(4)) {
            case 0: seen_ = Hash(device_.ReadBackBuffer(rect).Pixels()); return;
            case 1: seen_ = Hash(cubeTarget_.GetData<std::byte>(Face(), level, rect)); return;
            case 2: seen_ = Hash(Flat().ToImage(level).Pixels()); return;
            default: seen_ = Hash(Flat().GetData<std::byte>(level, rect));
        }
    }

    void Manage() {
        switch (in_.Below(12)) {
            case 0: return AnyTexture().Dispose();
            case 1: return in_.Bool() ? in_.Among(vertices_).Dispose() : in_.Among(indices_).Dispose();
            case 2:
            case 3:
                return device_.Reset({in_.Size(1, 2 * kWidth), in_.Size(1, kWidth), Format(),
                                      in_.Enum(DepthFormat::Depth24Stencil8), Samples(), in_.Seldom()});
            case 4: return device_.Flush();
            case 5: return device_.Finish();
            default: return device_.Present();
        }
    }

    GraphicsDevice device_;
    Choices in_{{}};
    std::size_t seen_ = 0;

    std::array<Texture2D, 3> textures_{Texture2D(device_, {.width = 4, .height = 4, .storage = true}),
                                       Texture2D(device_, {9, 5, true}), Texture2D(device_, {8, 8})};
    std::array<RenderTarget2D, 2> targets_{
        RenderTarget2D(device_, {.width = 16, .height = 16, .depth = DepthFormat::Depth24, .sampledDepth = true}),
        RenderTarget2D(device_, {.width = 16, .height = 16, .mipmaps = true})};
    Texture2D palette_{device_, {256, 1}};
    TextureCube cube_{device_, {4}};
    RenderTargetCube cubeTarget_{device_, {4}};
    Texture3D volume_{device_, {4, 4, 4}};
    std::array<VertexBuffer, 2> vertices_{VertexBuffer(device_, {DeclarationOf<Vertex>(), kVertices}),
                                          VertexBuffer(device_, {DeclarationOf<Vertex>(), kVertices})};
    std::array<IndexBuffer, 2> indices_{
        IndexBuffer(device_, std::array<std::uint16_t, 12>{0, 1, 2, 3, 4, 5, 6, 7, 8, 2, 4, 6}),
        IndexBuffer(device_, {.count = 12})};
    StorageBuffer storage_{device_, 4 * sizeof(Vertex)};
    BasicEffect basic_{device_};
    std::optional<ShaderEffect> custom_;
    std::optional<ComputeEffect> compute_;
    OcclusionQuery query_{device_};
    SpriteBatch batch_{device_};
    bool begun_ = false;
};

}  // namespace

DeviceOptions SmallOptions() {
    return {.width = kWidth, .height = kHeight, .renderers = {"software"}, .threads = 1, .useEnvironment = false};
}

Transcript MakeCalls(Bytes bytes, const DeviceOptions& options, const startup::Environment& environment,
                     const CallWrapper& wrapper) {
    Transcript transcript;
    Caller caller(options, environment);
    if (wrapper) caller.MakeShaders();
    for (; !bytes.empty(); bytes = caller.Rest()) transcript.calls.push_back(caller.Call(bytes, wrapper));
    transcript.ending = caller.Ending();
    transcript.draws = caller.Draws();
    return transcript;
}

std::string RepeatCalls(const Transcript& first, const DeviceOptions& options) {
    Caller caller(options, {});
    for (std::size_t number = 0; number < first.calls.size(); ++number) {
        const CallRecord& before = first.calls[number];
        if (!before.error.empty()) continue;
        const CallRecord now = caller.Call(before.bytes);
        if (!now.error.empty()) return fmt::format("call {} threw only the second time: {}", number, now.error);
        if (now.seen != before.seen) return fmt::format("call {} read something else", number);
    }
    const std::vector<std::size_t> ending = caller.Ending();
    const auto differs = std::ranges::mismatch(ending, first.ending).in1;
    return differs == ending.end() ? "" : fmt::format("part {} of the ending differs", differs - ending.begin());
}

std::vector<std::byte> RandomBytes(std::uint32_t seed, std::size_t count) {
    std::minstd_rand random(seed + 1);
    std::vector<std::byte> bytes(count);
    for (std::byte& byte : bytes) byte = std::byte(random() >> 8);
    return bytes;
}

}  // namespace tessera::fuzz
