// directx2 and directx3: IDirect3DDevice2's fixed-function pipeline, given transformed and lit vertices.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "base/fail.hpp"
#include "renderers/directx/painter.hpp"
#include "renderers/directx/renderers.hpp"
#include "renderers/directx/screen_vertices.hpp"
#include "renderers/software/pixels/formats.hpp"
#include "renderers/software/pixels/texture.hpp"

namespace tessera::directx {
namespace {

// Each is indexed by our enum.
constexpr D3DBLEND kBlends[] = {D3DBLEND_ONE,         D3DBLEND_ZERO,     D3DBLEND_SRCCOLOR,
                                D3DBLEND_INVSRCCOLOR, D3DBLEND_SRCALPHA, D3DBLEND_INVSRCALPHA};
constexpr D3DCMPFUNC kComparisons[] = {D3DCMP_ALWAYS, D3DCMP_NEVER,        D3DCMP_LESS,    D3DCMP_LESSEQUAL,
                                       D3DCMP_EQUAL,  D3DCMP_GREATEREQUAL, D3DCMP_GREATER, D3DCMP_NOTEQUAL};

/// Those that 8 bits a channel hold without loss.
constexpr SurfaceFormat kFormats[] = {SurfaceFormat::Color,    SurfaceFormat::ColorBgra, SurfaceFormat::Bgr565,
                                      SurfaceFormat::Bgra5551, SurfaceFormat::Bgra4444,  SurfaceFormat::Dxt1,
                                      SurfaceFormat::Dxt3,     SurfaceFormat::Dxt5,      SurfaceFormat::Alpha8};

D3DTEXTUREADDRESS AddressOf(TextureAddressMode mode) {
    if (mode == TextureAddressMode::Wrap) return D3DTADDRESS_WRAP;
    return mode == TextureAddressMode::Mirror ? D3DTADDRESS_MIRROR : D3DTADDRESS_CLAMP;
}

D3DCULL CullOf(CullMode mode) {
    if (mode == CullMode::None) return D3DCULL_NONE;
    return mode == CullMode::CullClockwiseFace ? D3DCULL_CW : D3DCULL_CCW;
}

/// AlphaTestEffect keeps the alphas inside an interval, or those outside it.
std::pair<D3DCMPFUNC, DWORD> AlphaTestOf(float from, float to, bool keepsInside) {
    const auto firstFrom = [](float bound) { return DWORD(std::clamp(std::ceil(bound * 255), 0.0F, 256.0F)); };
    const DWORD first = firstFrom(from), end = firstFrom(to);
    if (end <= first || end - first == 256) return {keepsInside == (end > first) ? D3DCMP_ALWAYS : D3DCMP_NEVER, 0};
    // A driver may compare floats, which are equal only by luck.
    if (first > 0 && end < 256)
        Fail<NotSupportedError>("an alpha test cannot be for equality in fixed-function Direct3D");
    return {keepsInside == (first == 0) ? D3DCMP_LESS : D3DCMP_GREATEREQUAL, first == 0 ? end : first};
}

/// A texture as the driver has it.
struct LoadedTexture {
    Com<IDirectDrawSurface> surface;
    Com<IDirect3DTexture2> texture;
    D3DTEXTUREHANDLE handle = 0;
    /// Of the software::Texture that it was filled from.
    std::uint64_t version = 0;
    bool opaque = false;
};

Direct3d& Direct3dOf(Draw& draw) {
    if (!draw.direct3d) draw.direct3d = std::make_shared<Direct3d>(draw);
    return *draw.direct3d;
}

class Scene {
public:
    explicit Scene(IDirect3DDevice2& device) : device_(device) { Check(device.BeginScene(), "beginning a scene"); }
    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;
    ~Scene() { device_.EndScene(); }

private:
    IDirect3DDevice2& device_;
};

bool IsFogged(const software::Program& program) {
    return program.source->stock != shader::StockEffect::Sprite && Reads(program, kFogRow);
}

DWORD AlphaOf(const ShadedVertex& vertex) { return RGBA_GETALPHA(PackColor(vertex.color)); }

class Direct3dPainter final : public Painter {
public:
    explicit Direct3dPainter(Draw& draw) : draw_(draw), direct3d_(Direct3dOf(draw)) {}
    ~Direct3dPainter() override { direct3d_.Unbind(); }

    void Describe(CapabilityProfile& profile) const override {
        using enum Feature;
        using enum Limit;
        profile.Set(ThreeDimensionalPipeline, true,
                    "only BasicEffect and SkinnedEffect, lit per vertex, and AlphaTestEffect; fog and highlights only "
                    "with an opaque texture, and fog only with one alpha for all vertices");
        for (const Feature feature : {DepthStencilBuffer, WireFrameRasterization, MultiStreamVertexInput})
            profile.Set(feature, true);
        constexpr std::pair<Limit, int> kLimits[] = {{MaxVertexStreams, frame::kMaxVertexStreams},
                                                     {MaxVertexAttributes, frame::kMaxVertexAttributes},
                                                     {MaxVertexStride, 2048},
                                                     {MaxPrimitivesPerDraw, 1 << 26},
                                                     {MaxIndexBits, 32},
                                                     {MaxUniformBlockBytes, 65536},
                                                     {MaxBufferBytes, 1 << 30}};
        for (const auto& [limit, value] : kLimits) profile.Set(limit, value);
        profile.Set(MaxTextureDimension, direct3d_.LargestTexture());
        for (int i = 0; i < kSurfaceFormatCount; ++i)
            if (std::ranges::count(kFormats, SurfaceFormat(i)) == 0)
                profile.formats[i].usages.fill(Support::Unsupported);
    }

    Com<IDirectDrawSurface> MakeTarget(const frame::TextureDesc& desc) override {
        DDSURFACEDESC wanted = ColorSurface(desc.width, desc.height, DDSCAPS_OFFSCREENPLAIN | DDSCAPS_3DDEVICE, true);
        if (desc.depth != DepthFormat::None) {
            wanted.dwFlags ^= DDSD_PIXELFORMAT | DDSD_ZBUFFERBITDEPTH;
            wanted.ddsCaps.dwCaps = DDSCAPS_ZBUFFER;
            wanted.dwZBufferBitDepth = desc.depth == DepthFormat::Depth16 ? 16 : 24;
        }
        Com<IDirectDrawSurface> surface = draw_.MakeSurface(wanted);
        if (desc.depth == DepthFormat::None) Check(Fill(*surface, nullptr, 0), "clearing");
        else ClearDepth(*surface, 1);
        return surface;
    }

    std::string_view Lacks(const software::Program& program) const override {
        using enum shader::StockEffect;
        switch (program.source->stock) {
            // The profile allows a clamp only with a point filter, which the vertices keep inside the source.
            case Sprite: return program.variant & shader::kSpritePalette ? "palettes" : "";
            case Basic:
            case Skinned: return Reads(program, kNormalRow) ? "lighting per pixel in fixed-function Direct3D" : "";
            case AlphaTest: return "";
            case DualTexture: return "DualTextureEffect in fixed-function Direct3D";
            case EnvironmentMap: return "EnvironmentMapEffect in fixed-function Direct3D";
            default: return "PbrEffect in fixed-function Direct3D";
        }
    }

    void Forget(frame::TextureId id) override {
        direct3d_.Unbind();
        textures_.Erase(id);
    }

    void Paint(const software::FrameContext& context, const frame::Pass& pass, IDirectDrawSurface& color,
               IDirectDrawSurface* depth) override {
        RestoreIfLost(color);
        if (depth) RestoreIfLost(*depth);
        if (pass.colors[0].clear) Check(Fill(color, nullptr, PackColor(pass.clearColor)), "clearing");
        if (depth && pass.depth.clearDepth) ClearDepth(*depth, pass.clearDepth);
        if (pass.draws.count == 0) return;

        direct3d_.Bind(color, depth);
        const Scene scene(direct3d_.Device());
        for (const frame::Draw& draw : pass.draws.In(context.frame.draws)) {
            RequireOneAlphaUnderFog(context, draw);
            ApplyState(context.frame.states[draw.state]);
            vertices_.Run(context, draw, [&](const ShadedBatch& batch) { DrawBatch(context, draw, batch); });
        }
    }

private:
    void Set(D3DRENDERSTATETYPE state, DWORD value) const { direct3d_.Set(state, value); }

    /// Looks at the whole draw first, so that a refused one has drawn nothing.
    void RequireOneAlphaUnderFog(const software::FrameContext& context, const frame::Draw& draw) {
        const software::Program& program = context.resources.programs[draw.shading.program];
        if (!IsFogged(program) || !Reads(program, kAlphaRow)) return;
        std::optional<DWORD> first;
        vertices_.Run(context, draw, [&](const ShadedBatch& batch) {
            for (const std::uint32_t corner : batch.corners) {
                const DWORD alpha = AlphaOf(batch.vertices[corner]);
                if (alpha != first.value_or(alpha))
                    Fail<NotSupportedError>("fog needs one alpha for all vertices in fixed-function Direct3D");
                first = alpha;
            }
        });
    }

    static void ClearDepth(IDirectDrawSurface& surface, float depth) {
        DDSURFACEDESC desc{sizeof desc};
        Check(surface.GetSurfaceDesc(&desc), "reading the depth buffer's format");
        const double largest = desc.dwZBufferBitDepth == 16 ? 0xFFFF : 0xFFFFFF;
        Check(Fill(surface, nullptr, DWORD(std::lround(depth * largest)), DDBLT_DEPTHFILL), "clearing depth");
    }

    void ApplyState(const frame::RenderState& state) const {
        direct3d_.SetClip(state.clip);
        // The profile allows only states that treat alpha as they do colour.
        Set(D3DRENDERSTATE_ALPHABLENDENABLE, TRUE);
        Set(D3DRENDERSTATE_SRCBLEND, kBlends[int(state.blend.colorSource)]);
        Set(D3DRENDERSTATE_DESTBLEND, kBlends[int(state.blend.colorDestination)]);
        Set(D3DRENDERSTATE_ZENABLE, state.depthStencil.depthEnable);
        Set(D3DRENDERSTATE_ZWRITEENABLE, state.depthStencil.depthWriteEnable);
        Set(D3DRENDERSTATE_ZFUNC, kComparisons[int(state.depthStencil.depthFunction)]);
        Set(D3DRENDERSTATE_CULLMODE, CullOf(state.rasterizer.cullMode));
        Set(D3DRENDERSTATE_FILLMODE, state.rasterizer.fillMode == FillMode::Solid ? D3DFILL_SOLID : D3DFILL_WIREFRAME);
    }

    const LoadedTexture& Load(frame::TextureId id, const software::Texture& source) {
        const PixelBuffer from = source.Texels();
        LoadedTexture* loaded = textures_.Find(id);
        if (!loaded) {
            LoadedTexture made{draw_.MakeSurface(ColorSurface(from.width, from.height, DDSCAPS_TEXTURE, true))};
            made.texture = Query<IDirect3DTexture2>(*made.surface, IID_IDirect3DTexture2);
            Check(made.texture->GetHandle(&direct3d_.Device(), &made.handle), "naming a texture");
            loaded = &textures_.Emplace(id, std::move(made));
        }
        if (loaded->version == source.Version() && loaded->surface->IsLost() == DD_OK) return *loaded;

        const Locked lock(*loaded->surface, DDLOCK_WRITEONLY);
        loaded->opaque = true;
        for (int y = 0; y < from.height; ++y) {
            std::vector<Color> row = software::DecodeToColors(
                from.format, {from.Row(y), ByteSize(from.format, from.width, 1)}, from.width, 1);
            for (Color& texel : row) {
                std::swap(texel.r, texel.b);
                loaded->opaque &= texel.a == 255;
            }
            std::memcpy(lock.Pixels().Row(y), row.data(), row.size() * sizeof(Color));
        }
        loaded->version = source.Version();
        return *loaded;
    }

    /// Null if there is none.
    const LoadedTexture* ApplyTexture(const software::FrameContext& context, const frame::TextureBinding* binding) {
        if (!binding || !binding->texture) {
            Set(D3DRENDERSTATE_TEXTUREHANDLE, 0);
            return nullptr;
        }
        const software::Texture* source = context.resources.textures.Find(binding->texture);
        if (!source) Fail<NotSupportedError>("fixed-function Direct3D cannot sample a depth buffer");
        const LoadedTexture& loaded = Load(binding->texture, *source);
        const SamplerState& sampler = context.frame.samplers[binding->sampler];
        const FilterParts filter = PartsOf(sampler.filter);
        Set(D3DRENDERSTATE_TEXTUREHANDLE, loaded.handle);
        Set(D3DRENDERSTATE_TEXTUREMAPBLEND, D3DTBLEND_MODULATEALPHA);
        Set(D3DRENDERSTATE_TEXTUREMIN, filter.minLinear ? D3DFILTER_LINEAR : D3DFILTER_NEAREST);
        Set(D3DRENDERSTATE_TEXTUREMAG, filter.magLinear ? D3DFILTER_LINEAR : D3DFILTER_NEAREST);
        Set(D3DRENDERSTATE_TEXTUREADDRESSU, AddressOf(sampler.addressU));
        Set(D3DRENDERSTATE_TEXTUREADDRESSV, AddressOf(sampler.addressV));
        return &loaded;
    }

    /// XNA scales fog and highlights by each pixel's alpha. Direct3D can match that only where the vertices decide it.
    void ApplyEffect(const software::FrameContext& context, const frame::Shading& shading, const LoadedTexture* texture,
                     DWORD alpha) const {
        const software::Program& program = context.resources.programs[shading.program];
        const bool fog = IsFogged(program), specular = Reads(program, kSpecularRow);
        if ((fog || specular) && texture && !texture->opaque)
            Fail<NotSupportedError>("{} needs an opaque texture in fixed-function Direct3D",
                                    fog ? "fog" : "a specular highlight");
        Set(D3DRENDERSTATE_SPECULARENABLE, specular);
        Set(D3DRENDERSTATE_FOGENABLE, fog);
        if (fog)
            Set(D3DRENDERSTATE_FOGCOLOR,
                PackColor(UniformOf(context, shading, "surface.fogColor") * (float(alpha) / 255)));

        const bool testsAlpha = program.source->stock == shader::StockEffect::AlphaTest;
        Set(D3DRENDERSTATE_ALPHATESTENABLE, testsAlpha);
        if (!testsAlpha) return;
        const auto uniform = [&](std::string_view name) { return UniformOf(context, shading, name).x; };
        const auto [function, reference] =
            AlphaTestOf(uniform("alphaFrom"), uniform("alphaTo"), uniform("keepsInside") != 0);
        Set(D3DRENDERSTATE_ALPHAFUNC, function);
        Set(D3DRENDERSTATE_ALPHAREF, reference);
    }

    void DrawBatch(const software::FrameContext& context, const frame::Draw& draw, const ShadedBatch& batch) {
        if (batch.corners.empty()) return;
        const LoadedTexture* texture = ApplyTexture(context, batch.texture);
        ApplyEffect(context, draw.shading, texture, AlphaOf(batch.vertices[batch.corners[0]]));
        const frame::RenderState& state = context.frame.states[draw.state];
        ToScreen(batch, state, std::holds_alternative<frame::MeshGeometry>(draw.geometry) ? state.pixelOffset : 0,
                 list_);
        // An empty slot samples opaque black.
        if (batch.texture && !texture)
            for (D3DTLVERTEX& vertex : list_) vertex.color &= 0xFF000000;

        // A multiple of both 2 and 3, within what the oldest runtime takes.
        constexpr std::size_t kMostVertices = 1020;
        for (std::size_t first = 0; first < list_.size(); first += kMostVertices)
            Check(direct3d_.Device().DrawPrimitive(batch.cornersEach == 2 ? D3DPT_LINELIST : D3DPT_TRIANGLELIST,
                                                   D3DVT_TLVERTEX, &list_[first],
                                                   DWORD(std::min(kMostVertices, list_.size() - first)), 0),
                  "drawing");
    }

    Draw& draw_;
    Direct3d& direct3d_;
    frame::ResourceTable<frame::TextureId, LoadedTexture> textures_;
    VertexStage vertices_;
    std::vector<D3DTLVERTEX> list_;
};

std::unique_ptr<Painter> MakePainter(Draw& draw, const software::Resources&, const frame::RendererOptions&) {
    return std::make_unique<Direct3dPainter>(draw);
}

}  // namespace
}  // namespace tessera::directx

std::unique_ptr<tessera::frame::Renderer> tessera::CreateDirectX2Renderer(const frame::RendererOptions& options) {
    return directx::CreateRenderer({"directx2", directx::Draw::Generation::First, directx::MakePainter}, options);
}

std::unique_ptr<tessera::frame::Renderer> tessera::CreateDirectX3Renderer(const frame::RendererOptions& options) {
    return directx::CreateRenderer({"directx3", directx::Draw::Generation::Second, directx::MakePainter}, options);
}
