#include "renderers/software/sprites/scene_builder.hpp"

#include <algorithm>

#include "renderers/software/pixels/texel_spans.hpp"
#include "renderers/software/pixels/texture.hpp"
#include "renderers/software/sprites/projection.hpp"
#include "renderers/software/sprites/test_planes.hpp"

namespace tessera::software::sprites {
namespace {

/// Beyond these sizes a float no longer holds a position in 1/256 texel: at all, and exactly from pixel to pixel.
constexpr int kLargestFused = 16384, kLargestAtUnitScale = 8192;
constexpr int kPaletteSlot = 1, kPaletteSize = 256;

int SamplerInSlot(const Program& program, int slot) {
    const std::vector<shader::Sampler>& samplers = program.source->reflection.samplers;
    const auto found = std::ranges::find(samplers, slot, &shader::Sampler::slot);
    return found == samplers.end() ? -1 : int(found - samplers.begin());
}

/// Whether the stock shader reads a copy in the Color format. Other normalised formats are rounded to bytes only where
/// the result will be too.
bool ReadsCopy(const Texture& texture, Border border, const Scene& scene) {
    const SurfaceFormat format = texture.Layout().format;
    // The kernels convert one level of ColorBgra as they go.
    if (IsByteColor(format)) return border || (format == SurfaceFormat::ColorBgra && texture.Desc().levels > 1);
    return scene.BlendsBytes() && Describe(format).floatBits == 0 && format != SurfaceFormat::Indexed8 &&
           format != SurfaceFormat::NormalizedByte2 && format != SurfaceFormat::NormalizedByte4;
}

/// Slot 0 does not count, since each sprite brings its own.
bool SharePipeline(const frame::Frame& frame, const frame::Draw& a, const frame::Draw& b, const Pipeline& ofA) {
    if (a.state != b.state || a.shading.program != b.shading.program) return false;
    if (!ofA.stock) return a.shading == b.shading;
    const std::span first = a.shading.textures.In(frame.textures), second = b.shading.textures.In(frame.textures);
    for (int i = 0; ofA.indexed && i < ofA.samplerCount; ++i)
        if (i != ofA.spriteSampler && first[i] != second[i]) return false;
    return true;
}

/// Of a draw of the stock program.
const frame::TextureBinding& SpriteTextureOf(const FrameContext& context, const frame::Draw& draw) {
    return draw.shading.textures.In(
        context.frame.textures)[SamplerInSlot(context.resources.programs[draw.shading.program], 0)];
}

}  // namespace

bool HoldsProjectedSprites(const FrameContext& context, const frame::Draw& draw) {
    if (context.resources.programs[draw.shading.program].source->stock != shader::StockEffect::Sprite ||
        IsTested(context.frame.states[draw.state].depthStencil))
        return false;
    // A sprite has one depth and one level of detail.
    const frame::TextureBinding& binding = SpriteTextureOf(context, draw);
    const Texture* texture = context.resources.textures.Find(binding.texture);
    if (!texture || texture->Desc().levels > 1 ||
        Sampler(texture, context.frame.samplers[binding.sampler], context.level).usesSlopes)
        return false;
    const auto quads = ProjectedQuads::Of(context, std::get<frame::MeshGeometry>(draw.geometry));
    return quads && quads->AreSprites();
}

void SceneBuilder::Build(const frame::Frame& frame, std::span<const frame::Draw> draws, Scene& scene) {
    const FrameContext context{frame, resources_, scene.level};
    arena_.Reset();
    cache_.Sweep();
    scene.runs.clear();
    scene.materials.clear();

    const frame::Draw* previous = nullptr;
    const Pipeline* pipeline = nullptr;
    std::span<const frame::TextureBinding> bound;
    std::size_t sprites = 0;
    for (const frame::Draw& draw : draws) {
        Run run{.state = &frame.states[draw.state]};
        std::span<const frame::TextureBinding> textures;
        if (const auto* flat = std::get_if<frame::SpriteGeometry>(&draw.geometry)) {
            run.quads = flat->quads.In(frame.sprites).data();
            run.transform = &flat->transform;
            run.count = flat->quads.count;
            textures = flat->textures.In(frame.textures);
        } else {
            run.projected = arena_.Make<ProjectedQuads>(
                ProjectedQuads::Of(context, std::get<frame::MeshGeometry>(draw.geometry)).value());
            run.count = run.projected->Count();
            textures = {&SpriteTextureOf(context, draw), 1};
        }
        if (run.count == 0) continue;
        if (!previous || !SharePipeline(frame, *previous, draw, *pipeline)) {
            pipeline = MakePipeline(context, draw, scene);
            bound = {};
        }
        previous = &draw;
        if (!std::ranges::equal(textures, bound)) {
            for (const frame::TextureBinding& binding : textures)
                scene.materials.push_back(MakeMaterial(context, binding, *pipeline, scene));
            bound = textures;
        }
        run.end = sprites += run.count;
        run.firstMaterial = std::uint32_t(scene.materials.size() - bound.size());
        scene.runs.push_back(run);
    }
}

const Pipeline* SceneBuilder::MakePipeline(const FrameContext& context, const frame::Draw& draw, const Scene& scene) {
    const Program& program = resources_.programs[draw.shading.program];
    const BlendState& blend = context.frame.states[draw.state].blend;
    const bool stock = program.source->stock == shader::StockEffect::Sprite;
    Pipeline& pipeline = *arena_.Make<Pipeline>(
        Pipeline{.recipe = BlendRecipe(blend),
                 .blender = Blender(blend, 0, scene.format, scene.level),
                 .state = &context.frame.states[draw.state],
                 .kernel = program.fragment.get(),
                 .bindings = context.BindUniforms(context.BindResources(draw.shading, nullptr, arena_), draw.shading,
                                                  *program.fragment, arena_),
                 .samplerCount = int(draw.shading.textures.count),
                 .spriteSampler = SamplerInSlot(program, 0),
                 .stock = stock,
                 .clampsToSource = stock && (program.variant & shader::kSpriteClampToSource),
                 .indexed = stock && (program.variant & shader::kSpritePalette)});
    if (pipeline.indexed) {
        const auto bindings = draw.shading.textures.In(context.frame.textures);
        const Texture* palette = resources_.textures.Find(bindings[SamplerInSlot(program, kPaletteSlot)].texture);
        if (palette && palette->Texels().format == SurfaceFormat::Color && palette->Desc().width >= kPaletteSize)
            pipeline.palette = reinterpret_cast<const std::uint32_t*>(palette->Texels().pixels);
    }
    return &pipeline;
}

Material SceneBuilder::MakeMaterial(const FrameContext& context, const frame::TextureBinding& binding,
                                    const Pipeline& pipeline, const Scene& scene) {
    const SamplerState& state = context.frame.samplers[binding.sampler];
    const Border border = Border::Of(state);
    const Texture& bound = resources_.textures[binding.texture];
    const bool copied = pipeline.stock && ReadsCopy(bound, border, scene);
    const Texture& texture = copied ? cache_.AsColor(binding.texture, border) : bound;
    const FilterParts filter = PartsOf(state.filter);
    Material material{.texels = texture.Texels(),
                      .texture = &texture,
                      .sampler = &state,
                      .pipeline = &pipeline,
                      .blending = pipeline.recipe.blending,
                      .linear = filter.magLinear,
                      .clampsToSource = pipeline.clampsToSource,
                      .hides = !pipeline.blender.ReadsDestination() && !pipeline.kernel->Info().discards};

    material.bordered = border && copied;

    const PixelBuffer& texels = material.texels;
    const int side = std::max(texels.width, texels.height);
    const bool readable = pipeline.indexed ? pipeline.palette && texels.format == SurfaceFormat::Indexed8 &&
                                                 !filter.minLinear && !filter.magLinear
                                           : texels.format != SurfaceFormat::Indexed8;
    const bool decoded = !pipeline.indexed && !IsByteColor(texels.format);
    const bool tested = IsTested(pipeline.state->depthStencil);
    if (!fuses_ || !pipeline.stock || !readable || side > kLargestFused ||
        (tested && (decoded || !scene.BlendsBytes())) || (border && (!copied || side == kLargestFused)))
        return material;
    material.fused = true;
    // Only a Mapping has a depth, and clear texels are tested too.
    material.fusedAtUnitScale = side <= kLargestAtUnitScale && !tested && !decoded;
    material.order = pipeline.indexed                            ? TexelOrder::Indexed
                     : decoded                                   ? TexelOrder::Decoded
                     : texels.format == SurfaceFormat::ColorBgra ? TexelOrder::Bgra
                                                                 : TexelOrder::Rgba;
    material.clampsAtEdges = material.clampsToSource || (state.addressU == TextureAddressMode::Clamp &&
                                                         state.addressV == TextureAddressMode::Clamp);
    material.choosesLevel =
        texture.Desc().levels > 1 || filter.minLinear != filter.magLinear || state.filter == TextureFilter::Anisotropic;
    if (material.choosesLevel) {
        const LevelChoice unit =
            Sampler(&texture, state, scene.level).ChooseLevel({1.0 / texels.width, 0}, {0, 1.0 / texels.height});
        material.linear = unit.linear;
        material.fusedAtUnitScale &= unit.level == 0 && unit.fraction == 0 && unit.taps == 1;
    }
    // One survey serves an sRGB texture and its copy, in which faint texels may have become clear.
    const bool srgb = bound.Layout().format == SurfaceFormat::ColorSrgb,
               surveyable = srgb || IsByteColor(texels.format);
    const PixelBuffer surveyed = srgb ? bound.Texels() : texels;
    if (surveyable && !tested && !border && material.blending != Blending::Replace &&
        material.blending != Blending::Other)
        material.opacity = cache_.OpacityOf(binding.texture, surveyed, material.linear, context.frame.serial);
    return material;
}

}  // namespace tessera::software::sprites
