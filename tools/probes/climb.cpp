#include "probes/climb.hpp"

#include "base/fail.hpp"
#include "tessera/queries.hpp"
#include "tessera/stock_effects.hpp"
#include "tessera/testing.hpp"

namespace tessera::probes {

Climb::Climb(GraphicsDevice& device, std::string_view renderer, Finding& finding)
    : device(device), renderer_(renderer), finding_(finding), canvas_(device, {kWidth, kHeight}) {
    device.SetBlendState({});
    device.SetDepthStencilState({});
    device.SetRasterizerState({});
    for (int slot = 0; slot < 16; ++slot) {
        device.SetTexture(slot, nullptr);
        device.SetSamplerState(slot, SamplerState::PointClamp);
    }
    device.SetRenderTarget(canvas_);
    device.Clear(Color::Black);
}

void Climb::Created() { finding_.proof = Proof::Created; }

const RenderTarget2D& Climb::UseCanvas(RenderTargetOptions options) {
    options.width = kWidth;
    options.height = kHeight;
    canvas_ = RenderTarget2D(device, options);
    device.SetRenderTarget(canvas_);
    device.Clear(Color::Black);
    return canvas_;
}

void Climb::Expect(const Image& expected, const std::function<Image()>& read, int tolerance) {
    Created();
    finding_.claim = device.DescribeLastDraw();
    const auto stamp = std::uint8_t(device.GetStatistics().submissions);
    const Color color{stamp, std::uint8_t(~stamp), 77};
    const RenderTarget2D mark(device, {1, 1});
    device.SetRenderTarget(mark);
    device.Clear(color);
    // With no limit, since only the caller knows how long is too long for this machine.
    if (!Fence(device).Wait()) Fail<Error>("the frame did not finish");
    finding_.proof = Proof::Completed;
    if (!device.GetCapabilities().Has(Feature::ReadBack)) return;

    if (device.RendererName() != renderer_ || device.GetDriver().name.empty())
        Fail<Error>("the work went to {:?} on the driver {:?}", device.RendererName(), device.GetDriver().name);
    if (mark.GetData<Color>()[0] != color) Fail<Error>("the renderer did not run the frame");
    finding_.proof = Proof::Engaged;

    finding_.actual = read();
    finding_.expected = expected;
    if (const ImageComparison result = CompareImages(expected, finding_.actual, {tolerance}); !result)
        throw Error(result.message);
    finding_.proof = Proof::Pixels;
}

void Climb::Expect(const Image& expected, int tolerance) {
    Expect(expected, [&] { return canvas_.ToImage(); }, tolerance);
}

Texture2D Climb::TextureOf(const Image& image) {
    Texture2D texture(device, {image.Width(), image.Height()});
    texture.SetData(image.Pixels());
    return texture;
}

void Climb::Draw(const Texture2D& texture, const Sprite& sprite, const BatchOptions& options) {
    SpriteBatch batch(device);
    batch.Begin(options);
    batch.Draw(texture, sprite);
    batch.End();
}

void Climb::Fill(const Rect& rect, Color color, const BatchOptions& options) {
    Draw(TextureOf(Image(1, 1, Color::White)),
         {.position = Vector2(rect.x, rect.y), .size = Vector2(rect.width, rect.height), .color = color}, options);
}

void Climb::ApplyPixelEffect() {
    BasicEffect effect(device);
    effect.vertexColorEnabled = true;
    effect.projection = CreateOrthographicOffCenter(0, kWidth, kHeight, 0, 0, -1);
    effect.Apply();
}

void Climb::DrawQuad(const Rect& rect, Color color, float depth) {
    ApplyPixelEffect();
    device.DrawUserPrimitives(PrimitiveType::TriangleList, Quad(rect, color, depth));
}

void Climb::Shade(const std::string& declarations, const std::string& body) {
    ShaderEffect effect(
        device, {.fragment = Glsl(
                     "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 result;" + declarations, body)});
    Created();
    Fill(kWhole, Color::White, {.blend = BlendState::Opaque, .sampler = SamplerState::PointClamp, .effect = &effect});
}

void Climb::Cover(Effect& effect) {
    effect.Apply();
    device.DrawUserPrimitives(PrimitiveType::TriangleList, kCovering);
}

Image Bands(const std::vector<Color>& colors) {
    Image image(kWidth, kHeight);
    for (std::size_t index = 0; Color & pixel : image.Pixels())
        pixel = colors[index++ % kWidth * colors.size() / kWidth];
    return image;
}

Image AsPixels(DataSource data) {
    Image image(int((data.bytes.size() + 3) / 4), 1);
    std::ranges::copy(data.bytes, std::as_writable_bytes(image.Pixels()).begin());
    return image;
}

std::array<VertexPositionColor, 6> Quad(const Rect& rect, Color color, float depth) {
    std::array<VertexPositionColor, 6> vertices{};
    for (int index = 0; const int corner : {0, 1, 2, 3, 2, 1})
        vertices[index++] = {Vector3(rect.x + (corner & 1) * rect.width, rect.y + (corner >> 1) * rect.height, depth),
                             color};
    return vertices;
}

std::string Glsl(const std::string& declarations, const std::string& body) {
    return fmt::format("#version 450\n{}\nvoid main() {{ {} }}", declarations, body);
}

ShaderEffect TintEffect(GraphicsDevice& device, const std::string& declarations, const std::string& body) {
    return {device,
            {Glsl("layout(location = 0) in vec3 position; layout(location = 0) out vec4 tint;" + declarations,
                  "gl_Position = vec4(position, 1);" + body),
             Glsl("layout(location = 0) in vec4 tint; layout(location = 0) out vec4 result;", "result = tint;")}};
}

ShaderEffect OutputsEffect(GraphicsDevice& device, int outputs) {
    std::string declarations, body;
    for (int index = 0; index < outputs; ++index) {
        const Vector4 color = kOutputColors[index % kOutputColors.size()].ToVector();
        declarations += fmt::format("layout(location = {0}) out vec4 result{0};", index);
        body += fmt::format("result{} = vec4({}, {}, {}, 1);", index, color.x, color.y, color.z);
    }
    return {
        device,
        {Glsl("layout(location = 0) in vec3 position;", "gl_Position = vec4(position, 1);"), Glsl(declarations, body)}};
}

Image FirstPixels(const std::vector<RenderTarget2D>& targets) {
    std::vector<Color> colors(targets.size());
    std::ranges::transform(targets, colors.begin(), [](const auto& target) { return target.ToImage().At(0, 0); });
    return Bands(colors);
}

std::vector<RenderTarget2D> BindTargets(GraphicsDevice& device, int count) {
    std::vector<RenderTarget2D> targets;
    std::generate_n(std::back_inserter(targets), count, [&] { return RenderTarget2D(device, {kWidth, kHeight}); });
    device.SetRenderTargets(std::vector<RenderTargetBinding>(targets.begin(), targets.end()));
    device.Clear(Color::Black);
    return targets;
}

}  // namespace tessera::probes
