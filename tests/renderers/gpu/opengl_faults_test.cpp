// The opengl renderer on the real driver, made to answer as others do.
#include <deque>
#include <map>

#include "platform/null_window.hpp"
#include "renderers/gpu/helpers.hpp"
#include "renderers/opengl/driver.hpp"
#include "renderers/renderers.hpp"
#include "startup/environment.hpp"

namespace tessera::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Quirks {
    std::deque<GLenum> errors{};
    GLenum resetStatus = GL_NO_ERROR;
    std::map<GLenum, GLint64> integers{};
    GLint timestampBits = 64;
    std::deque<GLuint64> timestamps{};
    std::vector<GLintptr> boundOffsets{};
} quirks;

template <class T>
T Next(std::deque<T>& values) {
    const T value = values.front();
    values.pop_front();
    return value;
}

class QuirkyContext final : public platform::GlContext {
public:
    explicit QuirkyContext(const platform::GlVersion& version)
        : real_(opengl::CreateOffScreenContext({&version, 1}, {})) {}

    void MakeCurrent(bool current) override { real_->MakeCurrent(current); }
    int SetSwapInterval(int interval) override { return real_->SetSwapInterval(interval); }
    void Swap() override { real_->Swap(); }

    void* GetProcAddress(const char* name) override {
        static PFNGLGETERRORPROC getError;
        static PFNGLGETINTEGER64VPROC getInteger;
        void* address = real_->GetProcAddress(name);
        const auto replace = [&](std::string_view function, auto hook, decltype(hook)* driver = nullptr) {
            if (name != function) return;
            if (driver) *driver = reinterpret_cast<decltype(hook)>(address);
            address = reinterpret_cast<void*>(hook);
        };
        replace("glGetError", +[] { return quirks.errors.empty() ? getError() : Next(quirks.errors); }, &getError);
        replace("glGetGraphicsResetStatus", +[] { return quirks.resetStatus; });
        replace("glGetQueryiv", +[](GLenum, GLenum, GLint* bits) { *bits = quirks.timestampBits; });
        replace("glGetQueryObjectui64v", +[](GLuint, GLenum, GLuint64* value) { *value = Next(quirks.timestamps); });
        replace(
            "glBindBufferRange",
            +[](GLenum, GLuint, GLuint, GLintptr offset, GLsizeiptr) { quirks.boundOffsets.push_back(offset); });
        replace(
            "glGetInteger64v",
            +[](GLenum what, GLint64* value) {
                if (quirks.integers.contains(what)) *value = quirks.integers[what];
                else getInteger(what, value);
            },
            &getInteger);
        return address;
    }

private:
    std::unique_ptr<platform::GlContext> real_;
};

class QuirkyWindow final : public platform::NullWindow {
public:
    using NullWindow::NullWindow;

    std::unique_ptr<platform::GlContext> CreateGlContext(const platform::GlVersion& version) override {
        return std::make_unique<QuirkyContext>(version);
    }
};

GraphicsDevice Start(const Quirks& given) {
    quirks = given;
    return {{.width = 16, .height = 16, .renderers = {"opengl"}, .window = WindowOptions{}, .useEnvironment = false},
            {.renderers = {{.name = "opengl", .create = CreateOpenGlRenderer}},
             .openWindow = [](const platform::WindowDesc& desc) { return std::make_unique<QuirkyWindow>(desc); }}};
}

TEST(OpenGlFaults, ALostContextIsAnErrorAndOneEvent) {
    for (const Quirks& loss : {Quirks{.errors = {GL_INVALID_OPERATION, GL_CONTEXT_LOST}},
                               Quirks{.resetStatus = GL_INNOCENT_CONTEXT_RESET}}) {
        GraphicsDevice device = Start({});
        int events = 0;
        const auto subscription = device.Lost().Subscribe([&] { ++events; });
        ASSERT_TRUE(DrawsCorrectly(device));
        quirks = loss;
        EXPECT_THROW(DrawsCorrectly(device), DeviceLostError);
        // A driver reports a reset only until it is over.
        quirks = {};
        EXPECT_THROW(DrawsCorrectly(device), DeviceLostError);
        EXPECT_EQ(events, 1);
    }
}

TEST(OpenGlFaults, SeveralErrorFlagsAreOneError) {
    GraphicsDevice device = Start({.errors = {GL_INVALID_ENUM, GL_INVALID_VALUE}});
    quirks.errors = {GL_INVALID_FRAMEBUFFER_OPERATION, GL_OUT_OF_MEMORY, GL_INVALID_OPERATION};
    EXPECT_THAT([&] { Texture2D(device, {1, 1}); }, ThrowsMessage<Error>(HasSubstr("out of memory")));
    EXPECT_TRUE(DrawsCorrectly(device));
}

TEST(OpenGlFaults, ACounterOfNoBitsIsNoTimer) {
    EXPECT_FALSE(Start({.timestampBits = 0}).GetCapabilities().Has(Feature::GpuTimers));
}

TEST(OpenGlFaults, ATimerSurvivesItsCounterWrappingOrSteppingBack) {
    constexpr GLuint64 kTurn = GLuint64{1} << 36;
    GraphicsDevice device = Start({.timestampBits = 36, .timestamps = {kTurn - 100, 250, 900, 890, 1000, 1007}});
    for (const auto expected : {350ns, 0ns, 7ns}) {
        GpuTimer timer(device);
        timer.Begin();
        timer.End();
        EXPECT_EQ(timer.Elapsed(), expected);
    }
}

TEST(OpenGlFaults, NoBufferIsLargerThanAShaderCanSee) {
    const GraphicsDevice device = Start({.integers = {{GL_MAX_SHADER_STORAGE_BLOCK_SIZE, 1 << 24}}});
    if (!device.Supports(Capability::ComputeShaders)) GTEST_SKIP() << "the driver has no compute shaders";
    EXPECT_EQ(device.GetCapabilities().Get(Limit::MaxBufferBytes), 1 << 24);
}

TEST(OpenGlFaults, AnAlignmentNeedNotBeAPowerOfTwo) {
    constexpr GLintptr kAlignment = 768;
    GraphicsDevice device = Start({.integers = {{GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, kAlignment}}});
    // Its bones are too many to be plain uniforms.
    SkinnedEffect effect(device);
    effect.texture.emplace(device, TextureOptions{1, 1});
    const VertexDeclaration layout{{0, VertexElementFormat::Vector3, VertexElementUsage::Position},
                                   {12, VertexElementFormat::Vector3, VertexElementUsage::Normal},
                                   {24, VertexElementFormat::Vector2, VertexElementUsage::TextureCoordinate},
                                   {32, VertexElementFormat::Byte4, VertexElementUsage::BlendIndices},
                                   {36, VertexElementFormat::Vector4, VertexElementUsage::BlendWeight}};
    const VertexBuffer vertices(device, layout, std::array<std::array<float, 13>, 3>{});
    device.SetVertexBuffers({{vertices}});
    for (const float alpha : {0.1f, 0.2f, 0.3f}) {
        effect.alpha = alpha;
        effect.Apply();
        device.DrawPrimitives(PrimitiveType::TriangleList, 0, 1);
    }
    device.Finish();
    EXPECT_GE(quirks.boundOffsets.size(), 3U);
    for (const GLintptr offset : quirks.boundOffsets) EXPECT_EQ(offset % kAlignment, 0);
}

}  // namespace
}  // namespace tessera::test
