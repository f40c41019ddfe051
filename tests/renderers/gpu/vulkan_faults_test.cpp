// The vulkan renderer over a loader that misbehaves on request, with the real driver and its validation behind it.
#include <climits>
#include <functional>

#include "renderers/gpu/busy_scene.hpp"
#include "renderers/gpu/helpers.hpp"
#include "renderers/vulkan/backend.hpp"
#include "startup/output.hpp"
#include "support/sweep.hpp"
#include "support/virtual_display.hpp"

namespace tessera::test {
namespace {

struct Faults {
    /// The next `times` calls of this function return `result`.
    std::string function;
    VkResult result = VK_SUCCESS;
    int times = 0;
    /// The driver does the call's work all the same.
    bool afterCalling = false;

    /// So many calls succeed first.
    int spared = 0;

    bool hidesExtensions = false, dropsBarriers = false, hasNoArea = false;
    int swapChainsMade = 0, presents = 0;
    std::size_t cacheBytesGiven = 0;
    /// Changes what the GPU says of itself.
    void (*pose)(VkPhysicalDeviceProperties&) = nullptr;
} faults;

// clang-format off
#define TESSERA_FALLIBLE(X) \
    X(vkCreateInstance) X(vkCreateDevice) X(vkCreatePipelineCache) X(vkCreateCommandPool) X(vkAllocateCommandBuffers) \
    X(vkCreateFence) X(vkCreateSemaphore) X(vkBeginCommandBuffer) X(vkCreateImage) X(vkCreateBuffer) \
    X(vkCreateShaderModule) X(vkCreateDescriptorSetLayout) X(vkCreatePipelineLayout) X(vkCreateSampler) \
    X(vkCreateRenderPass) X(vkCreateImageView) X(vkCreateFramebuffer) X(vkCreateGraphicsPipelines) \
    X(vkCreateDescriptorPool) X(vkAllocateDescriptorSets) X(vkQueueSubmit)
#define TESSERA_OTHER_HOOKS(X) \
    X(vkWaitForFences) X(vkAcquireNextImageKHR) X(vkQueuePresentKHR) X(vkCreateSwapchainKHR) \
    X(vkGetPhysicalDeviceSurfaceCapabilitiesKHR) X(vkEnumerateDeviceExtensionProperties) X(vkAllocateMemory) \
    X(vkMapMemory) X(vkBindBufferMemory) X(vkBindImageMemory) X(vkCreateComputePipelines) X(vkCreateQueryPool) \
    X(vkGetQueryPoolResults) X(vkEndCommandBuffer) X(vkResetCommandPool) X(vkResetFences) X(vkDeviceWaitIdle) \
    X(vkCreateDebugUtilsMessengerEXT) X(vkEnumeratePhysicalDevices) X(vkGetPhysicalDeviceImageFormatProperties) \
    X(vkGetPipelineCacheData) X(vkGetSwapchainImagesKHR) X(vkGetPhysicalDeviceSurfaceFormatsKHR) \
    X(vkGetPhysicalDeviceSurfacePresentModesKHR)
// clang-format on

// What a hook does after the driver's call, chosen by the arguments' types.
void Observe(auto... /*arguments*/) {}
void Observe(VkDevice, const VkSwapchainCreateInfoKHR*, const VkAllocationCallbacks*, VkSwapchainKHR*) {
    ++faults.swapChainsMade;
}
void Observe(VkQueue, const VkPresentInfoKHR*) { ++faults.presents; }
void Observe(VkDevice, const VkPipelineCacheCreateInfo* info, const VkAllocationCallbacks*, VkPipelineCache*) {
    faults.cacheBytesGiven = info->initialDataSize;
}
void Observe(VkPhysicalDevice, VkSurfaceKHR, VkSurfaceCapabilitiesKHR* capabilities) {
    if (faults.hasNoArea) capabilities->currentExtent = {0, 0};
}
void Observe(VkPhysicalDevice, const char*, std::uint32_t* count, VkExtensionProperties*) {
    if (faults.hidesExtensions) *count = 0;
}

template <class Function>
struct Hook;

template <class... Arguments>
struct Hook<VkResult(VKAPI_PTR*)(Arguments...)> {
    static inline VkResult(VKAPI_PTR* real)(Arguments...) = nullptr;
    static inline std::string_view name;

    static VkResult VKAPI_CALL Call(Arguments... arguments) {
        if (Sweep::Running() && Sweep::Running()->Refuses(*CallChain([](std::uintptr_t) { return true; })))
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        const bool fails = faults.function == name && faults.spared-- <= 0 && faults.times-- > 0;
        if (fails && !faults.afterCalling) return faults.result;
        const VkResult result = real(arguments...);
        Observe(arguments...);
        return fails ? faults.result : result;
    }

    static PFN_vkVoidFunction Install(std::string_view function, PFN_vkVoidFunction driver) {
        name = function;
        real = reinterpret_cast<decltype(real)>(driver);
        return reinterpret_cast<PFN_vkVoidFunction>(&Call);
    }
};

void VKAPI_CALL NoBarrier(VkCommandBuffer, VkPipelineStageFlags, VkPipelineStageFlags, VkDependencyFlags, std::uint32_t,
                          const VkMemoryBarrier*, std::uint32_t, const VkBufferMemoryBarrier*, std::uint32_t,
                          const VkImageMemoryBarrier*) {}

PFN_vkGetPhysicalDeviceProperties realGetProperties = nullptr;

void VKAPI_CALL PosedProperties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* properties) {
    realGetProperties(gpu, properties);
    faults.pose(*properties);
}

PFN_vkVoidFunction Hooked(std::string_view name, PFN_vkVoidFunction driver) {
    if (!driver) return nullptr;
    if (faults.dropsBarriers && name == "vkCmdPipelineBarrier") return reinterpret_cast<PFN_vkVoidFunction>(&NoBarrier);
    if (faults.pose && name == "vkGetPhysicalDeviceProperties") {
        realGetProperties = reinterpret_cast<PFN_vkGetPhysicalDeviceProperties>(driver);
        return reinterpret_cast<PFN_vkVoidFunction>(&PosedProperties);
    }
#define TESSERA_HOOK(function) \
    if (name == #function) return Hook<PFN_##function>::Install(#function, driver);
    TESSERA_FALLIBLE(TESSERA_HOOK)
    TESSERA_OTHER_HOOKS(TESSERA_HOOK)
#undef TESSERA_HOOK
    return driver;
}

PFN_vkVoidFunction VKAPI_CALL FaultyLoader(VkInstance instance, const char* name) {
    static PFN_vkGetDeviceProcAddr deviceLoader = nullptr;
    const PFN_vkVoidFunction driver = vulkan::SystemLoader()(instance, name);
    if (std::string_view(name) != "vkGetDeviceProcAddr") return Hooked(name, driver);
    deviceLoader = reinterpret_cast<PFN_vkGetDeviceProcAddr>(driver);
    return reinterpret_cast<PFN_vkVoidFunction>(
        +[](VkDevice device, const char* function) { return Hooked(function, deviceLoader(device, function)); });
}

class VulkanFaults : public testing::Test {
protected:
    VulkanFaults() {
        faults = {};
        testing::internal::CaptureStderr();
    }
    /// What validation says during shutdown, of a leak for instance, can only be printed.
    ~VulkanFaults() override {
        EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::Not(testing::HasSubstr("validation reports")));
    }

    static GraphicsDevice Start(const DeviceOptions& options = OptionsFor("vulkan")) {
        const auto create = [](const frame::RendererOptions& given) {
            return gpu::CreateRenderer([&] { return vulkan::CreateBackend(given, FaultyLoader); });
        };
        return {options, {{{.name = "vulkan", .create = create, .api = platform::WindowApi::Vulkan}}}};
    }

    /// Sweeps the work that `prepare` returns for a device. One that could not submit is lost, and is replaced.
    static void SweepDevices(const DeviceOptions& options,
                             const std::function<std::function<void()>(GraphicsDevice&)>& prepare) {
        Sweep sweep(Sweep::Failing::Once);
        for (bool lost = true; std::exchange(lost, false);) {
            GraphicsDevice device = Start(options);
            const auto subscription = device.Lost().Subscribe([&] { lost = true; });
            const std::function<void()> work = prepare(device);
            const int pointsBefore = sweep.Points();
            do {
                const std::optional<std::string> error = sweep.Try(work);
                ASSERT_TRUE(!error || lost || (sweep.Struck() && error->ends_with("out of memory"))) << *error;
            } while (sweep.Struck() && !lost);
            ASSERT_GT(sweep.Points(), lost ? pointsBefore : 0) << "it was lost though nothing failed";
        }
        Report(sweep);
    }

    ScratchFolder cache_;
    ScopedVariable cacheVariable_{"TESSERA_CACHE_DIR", cache_.Path()};
};

TEST_F(VulkanFaults, RunningOutOfMemoryAtAnyStepIsNamedAndLeaksNothing) {
#define TESSERA_NAME(function) #function,
    for (const char* function : {TESSERA_FALLIBLE(TESSERA_NAME)}) {
        faults = {function, VK_ERROR_OUT_OF_HOST_MEMORY, 1};
        const auto draw = [] {
            GraphicsDevice device = Start();
            DrawsCorrectly(device);
        };
        EXPECT_THAT(draw, testing::ThrowsMessage<Error>(testing::HasSubstr("out of memory"))) << function;
    }
}

TEST_F(VulkanFaults, AStartThatRunsOutOfMemoryAnywhereFailsOrGivesTheSameAnswers) {
    const GraphicsDevice reference = Start();
    Sweep sweep(Sweep::Failing::Once);
    do {
        std::string answers;
        const auto error = sweep.Try([&] { answers = Start().GetCapabilities().ToJson(); });
        if (error) ASSERT_THAT(*error, testing::HasSubstr("out of memory"));
        else ASSERT_TRUE(answers == reference.GetCapabilities().ToJson()) << sweep.Points();
    } while (sweep.Struck());
    Report(sweep);
}

TEST_F(VulkanFaults, AFrameThatRunsOutOfMemoryAnywhereSpoilsNoLaterOne) {
    GraphicsDevice reference = Start();
    const Image expected = BusyScene(reference).Draw();
    SweepDevices(OptionsFor("vulkan"), [&](GraphicsDevice& device) {
        return [&, scene = std::make_shared<BusyScene>(device)] { EXPECT_TRUE(scene->Draw() == expected); };
    });
}

TEST_F(VulkanFaults, WhatCouldNotBeFilledIsMadeAgain) {
    // Each needs memory for an upload after its object exists: zeros for blocks, black for an empty slot, and indices.
    const auto draw = [](GraphicsDevice& device, bool compressed) {
        if (compressed) Texture2D(device, {.width = 4, .height = 4, .format = SurfaceFormat::Dxt1}).Dispose();
        const RenderTarget2D source(device, {.width = 1, .height = 1});
        device.Clear(Color::Red);
        SpriteBatch batch(device);
        batch.Begin({.blend = BlendState::Opaque});
        batch.Draw(source, Rect{0, 0, 1, 1}, Color::White);
        batch.End();
        return device.ReadBackBuffer().At(0, 0);
    };
    for (const auto& [compressed, spared] : {std::pair{true, 0}, {false, 0}, {false, 1}}) {
        faults = {};
        GraphicsDevice device = Start();
        faults = {.function = "vkCreateBuffer", .result = VK_ERROR_OUT_OF_DEVICE_MEMORY, .times = 1, .spared = spared};
        EXPECT_THROW(draw(device, compressed), Error);
        EXPECT_EQ(draw(device, compressed), Color::Transparent) << compressed << spared;
    }
}

TEST_F(VulkanFaults, NoVertexIsLongerThanItsElementsCanBeFound) {
    faults.pose = [](VkPhysicalDeviceProperties& gpu) {
        gpu.limits.maxVertexInputBindingStride = 4095;
        gpu.limits.maxVertexInputAttributeOffset = 2047;
    };
    EXPECT_EQ(Start().GetCapabilities().Get(Limit::MaxVertexStride), 2048);
}

TEST_F(VulkanFaults, ALostDeviceIsAnErrorAndOneEvent) {
    for (const char* function : {"vkQueueSubmit", "vkWaitForFences"}) {
        faults = {};
        GraphicsDevice device = Start();
        int events = 0;
        const auto subscription = device.Lost().Subscribe([&] { ++events; });
        ASSERT_TRUE(DrawsCorrectly(device));
        faults = {function, VK_ERROR_DEVICE_LOST, INT_MAX, true};
        EXPECT_THROW(DrawsCorrectly(device), DeviceLostError) << function;
        EXPECT_THROW(DrawsCorrectly(device), DeviceLostError) << function;
        EXPECT_EQ(events, 1) << function;
    }
}

TEST_F(VulkanFaults, ValidationCatchesAMissingBarrier) {
    faults.dropsBarriers = true;
    const auto draw = [] {
        GraphicsDevice device = Start();
        DrawsCorrectly(device);
    };
    EXPECT_THAT(draw, testing::ThrowsMessage<Error>(testing::HasSubstr("SYNC-HAZARD")));
    // Shutting down may have had more to say about it.
    testing::internal::GetCapturedStderr();
    testing::internal::CaptureStderr();
}

TEST_F(VulkanFaults, ADamagedOrOutdatedPipelineCacheNeverReachesTheDriver) {
    const auto run = [] {
        GraphicsDevice device = Start();
        EXPECT_TRUE(DrawsCorrectly(device));
        return faults.cacheBytesGiven;
    };
    EXPECT_EQ(run(), 0U);
    EXPECT_GT(run(), 0U);
    const std::filesystem::path file = std::filesystem::directory_iterator(cache_.Path())->path();
    const std::vector<std::byte> sound = ReadFile(file);
    std::vector<std::byte> flipped = sound;
    flipped[sound.size() / 2] ^= std::byte{1};
    for (const auto& damaged : {flipped, std::vector(sound.begin(), sound.end() - 1), std::vector<std::byte>()}) {
        WriteFile(file, damaged);
        EXPECT_EQ(run(), 0U);
    }
    EXPECT_GT(run(), 0U);
    faults.pose = [](VkPhysicalDeviceProperties& gpu) { ++gpu.driverVersion; };
    EXPECT_EQ(run(), 0U);
}

TEST_F(VulkanFaults, NeedsNoExtensionForInstanceFrequenciesOrBgra4444) {
    faults.hidesExtensions = true;
    GraphicsDevice device = Start(OptionsFor("vulkan", 1));
    EXPECT_FALSE(device.GetCapabilities().Get(SurfaceFormat::Bgra4444).Has(FormatUsage::RenderTarget));
    BasicEffect effect(device);
    effect.vertexColorEnabled = true;
    effect.texture.emplace(device, TextureOptions{.width = 1, .height = 1, .format = SurfaceFormat::Bgra4444});
    effect.texture->SetData(std::array<std::uint16_t, 1>{0x1F53});
    effect.Apply();
    const VertexBuffer corners(device,
                               std::array<VertexPositionTexture, 3>{{{{-1, -1, 0}}, {{-1, 3, 0}}, {{3, -1, 0}}}});
    const VertexBuffer tints(device, {{0, VertexElementFormat::Color, VertexElementUsage::Color}},
                             std::array{Color{15, 15, 0, 0}, Color{0, 0, 255, 255}});
    device.SetVertexBuffers({{corners}, {tints, 0, 3}});
    device.Clear(Color::Transparent);
    device.SetBlendState({.colorDestination = Blend::One, .alphaDestination = Blend::One});
    device.DrawPrimitives(PrimitiveType::TriangleList, 0, 1, 5);
    EXPECT_EQ(device.ReadBackBuffer().At(0, 0), (Color{3 * 15, 3 * 5, 2 * 0x33, 2 * 0x11}));
}

class SwapChainFaults : public VulkanFaults {
protected:
    void SetUp() override {
        if (!VirtualDisplay::IsAvailable()) GTEST_SKIP() << "needs Xvfb, openbox, xdotool and ImageMagick";
        display_.emplace();
        DeviceOptions options = OptionsFor("vulkan", 64);
        options.window.emplace();
        device_.emplace(Start(options));
        PresentFrames(1);
        faults = {};
    }

    void PresentFrames(int count) {
        for (int i = 0; i < count; ++i) {
            EXPECT_TRUE(DrawsCorrectly(*device_));
            device_->Present();
        }
    }

    std::optional<VirtualDisplay> display_;
    std::optional<GraphicsDevice> device_;
};

TEST_F(SwapChainFaults, OneThatIsOutOfDateIsMadeAgainWithNoFrameLost) {
    for (const Faults& fault : {Faults{"vkAcquireNextImageKHR", VK_ERROR_OUT_OF_DATE_KHR, 1},
                                Faults{"vkAcquireNextImageKHR", VK_SUBOPTIMAL_KHR, 1, true},
                                Faults{"vkQueuePresentKHR", VK_ERROR_OUT_OF_DATE_KHR, 1, true},
                                Faults{"vkQueuePresentKHR", VK_SUBOPTIMAL_KHR, 1, true}}) {
        faults = fault;
        PresentFrames(6);
        EXPECT_EQ(faults.swapChainsMade, 1) << fault.function << ' ' << fault.result;
        EXPECT_EQ(faults.presents, 6) << fault.function << ' ' << fault.result;
    }
}

TEST_F(SwapChainFaults, FramesAreSkippedWhileThereIsNoImageToBeHad) {
    for (const Faults& fault : {Faults{"vkAcquireNextImageKHR", VK_ERROR_OUT_OF_DATE_KHR, INT_MAX},
                                Faults{"vkAcquireNextImageKHR", VK_TIMEOUT, INT_MAX},
                                Faults{.function = "vkAcquireNextImageKHR",
                                       .result = VK_ERROR_OUT_OF_DATE_KHR,
                                       .times = 1,
                                       .hasNoArea = true}}) {
        faults = fault;
        PresentFrames(6);
        EXPECT_EQ(faults.presents, 0) << fault.result;
        faults = {};
        PresentFrames(2);
        EXPECT_EQ(faults.presents, 2) << fault.result;
    }
}

TEST_F(SwapChainFaults, PresentingCanRunOutOfMemoryAnywhere) {
    DeviceOptions options = OptionsFor("vulkan");
    options.window.emplace();
    SweepDevices(options, [](GraphicsDevice& device) {
        return [&] {
            for (const int interval : {0, 1}) {
                PresentationParameters parameters = device.GetPresentationParameters();
                parameters.swapInterval = interval;
                device.Reset(parameters);
                device.Present();
            }
            device.Finish();
        };
    });
}

TEST_F(SwapChainFaults, ADeviceThatIsLostWhilePresentingShutsDownCleanly) {
    faults = {"vkQueuePresentKHR", VK_ERROR_DEVICE_LOST, INT_MAX, true};
    EXPECT_THROW(PresentFrames(1), DeviceLostError);
}

}  // namespace
}  // namespace tessera::test
