#include "renderers/vulkan/device.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "base/fail.hpp"
#include "platform/system.hpp"
#include "platform/window.hpp"

namespace tessera::vulkan {
namespace {

VkBool32 VKAPI_CALL OnValidation(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                                 VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                                 const VkDebugUtilsMessengerCallbackDataEXT* data, void* log) {
    // Vulkan lets an effect write an output that no later stage or target takes, and so does XNA.
    const std::string_view id = data->pMessageIdName ? data->pMessageIdName : "";
    if (!id.ends_with("OutputNotConsumed")) static_cast<gpu::DebugLog*>(log)->Add(data->pMessage);
    return VK_FALSE;
}

bool Lists(const std::vector<VkExtensionProperties>& extensions, std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto& extension) { return name == extension.extensionName; });
}

int Score(VkPhysicalDeviceType type) {
    switch (type) {
        case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 4;
        case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 3;
        case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU: return 2;
        case VK_PHYSICAL_DEVICE_TYPE_CPU: return 0;
        default: return 1;
    }
}

/// Those that Tessera uses; others can cost speed just by being on.
VkPhysicalDeviceFeatures Wanted(const VkPhysicalDeviceFeatures& offered) {
    using Features = VkPhysicalDeviceFeatures;
    Features wanted{};
    for (const auto feature :
         {&Features::robustBufferAccess, &Features::fullDrawIndexUint32, &Features::independentBlend,
          &Features::fillModeNonSolid, &Features::samplerAnisotropy, &Features::textureCompressionBC,
          &Features::occlusionQueryPrecise, &Features::shaderImageGatherExtended,
          &Features::vertexPipelineStoresAndAtomics, &Features::fragmentStoresAndAtomics})
        wanted.*feature = offered.*feature;
    return wanted;
}

/// The loader unloads its drivers with the last instance, and NVIDIA's can be loaded only about thirty times in a
/// process. So a program that makes more than one device is given an instance that is never destroyed.
void KeepDriversLoaded(PFN_vkGetInstanceProcAddr loader) {
    static VkInstance anchor{};
    static std::once_flag once;
    std::call_once(once, [&] {
        const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
        reinterpret_cast<PFN_vkCreateInstance>(loader(nullptr, "vkCreateInstance"))(&info, nullptr, &anchor);
    });
}

template <class Head, class Link>
void Chain(Head& head, Link& link) {
    link.pNext = const_cast<void*>(std::exchange(head.pNext, &link));
}

}  // namespace

void Check(VkResult result, std::string_view action) {
    if (result >= VK_SUCCESS) return;
    switch (result) {
        case VK_ERROR_DEVICE_LOST: Fail<DeviceLostError>("the Vulkan device was lost");
        case VK_ERROR_SURFACE_LOST_KHR: Fail<DeviceLostError>("the Vulkan device lost its window");
        case VK_ERROR_OUT_OF_HOST_MEMORY: Fail<Error>("Vulkan cannot {}: out of memory", action);
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: Fail<Error>("Vulkan cannot {}: out of video memory", action);
        case VK_ERROR_INCOMPATIBLE_DRIVER: Fail<StartupError>("there is no Vulkan driver");
        case VK_ERROR_INITIALIZATION_FAILED: Fail<Error>("Vulkan cannot {}: its driver did not initialise", action);
        case VK_ERROR_LAYER_NOT_PRESENT:
            Fail<StartupError>("debugging needs Vulkan's validation layer, which is missing");
        default: Fail<Error>("Vulkan cannot {} (VkResult {})", action, int(result));
    }
}

PFN_vkGetInstanceProcAddr SystemLoader() {
#ifdef _WIN32
    constexpr const char* kLoader = "vulkan-1.dll";
#else
    constexpr const char* kLoader = "libvulkan.so.1";
#endif
    void* library = platform::OpenLibrary(kLoader);
    void* entry = library ? platform::FindSymbol(library, "vkGetInstanceProcAddr") : nullptr;
    if (!entry) Fail<StartupError>("Vulkan needs {}, which cannot be loaded", kLoader);
    const auto loader = reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
    static std::atomic<bool> usedBefore = false;
    if (usedBefore.exchange(true)) KeepDriversLoaded(loader);
    return loader;
}

Device::Device(const frame::RendererOptions& options, PFN_vkGetInstanceProcAddr loader) : GetInstanceProcAddr(loader) {
    CreateInstance(options);
    if (options.window)
        surface = {instance, VkSurfaceKHR(options.window->CreateVulkanSurface(instance)), DestroySurfaceKHR};
    ChooseGpu(options.gpuIndex);
    CreateLogicalDevice();
}

void Device::Drain() const noexcept {
    // Even a wait can run out of memory.
    constexpr int kAttempts = 100;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
        const VkResult result = DeviceWaitIdle(handle);
        if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
}

void Device::CreateInstance(const frame::RendererOptions& options) {
    const VkApplicationInfo application{
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Tessera", .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    std::vector<const char*> extensions =
        options.window ? options.window->VulkanExtensions() : std::vector<const char*>{};

    constexpr const char* kLayer = "VK_LAYER_KHRONOS_validation";
    constexpr auto kSynchronisation = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT validation{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                       .enabledValidationFeatureCount = 1,
                                       .pEnabledValidationFeatures = &kSynchronisation};
    if (options.debug) {
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &kLayer;
        extensions.insert(extensions.end(),
                          {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
        Chain(info, validation);
    }
    info.enabledExtensionCount = std::uint32_t(extensions.size());
    info.ppEnabledExtensionNames = extensions.data();

    VkInstance made{};
    const auto create = reinterpret_cast<PFN_vkCreateInstance>(GetInstanceProcAddr(nullptr, "vkCreateInstance"));
    Check(create(&info, nullptr, &made), "start");
#define TESSERA_VK_LOAD(name) name = reinterpret_cast<PFN_vk##name>(GetInstanceProcAddr(made, "vk" #name));
    TESSERA_VK_INSTANCE_FUNCTIONS(TESSERA_VK_LOAD)
#undef TESSERA_VK_LOAD
    instance = {made, DestroyInstance};
    if (!options.debug) return;

    const VkDebugUtilsMessengerCreateInfoEXT listener{
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = OnValidation,
        .pUserData = &log};
    VkDebugUtilsMessengerEXT listening{};
    Check(CreateDebugUtilsMessengerEXT(instance, &listener, nullptr, &listening), "listen to its validation");
    messenger = {instance, listening, DestroyDebugUtilsMessengerEXT};
}

std::string_view Device::FindQueues(VkPhysicalDevice gpu) {
    GetPhysicalDeviceProperties(gpu, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_1) return "lacks Vulkan 1.1";
    if (surface && !Lists(Enumerate<VkExtensionProperties>(EnumerateDeviceExtensionProperties, gpu, nullptr),
                          VK_KHR_SWAPCHAIN_EXTENSION_NAME))
        return "cannot present";

    const auto families = Enumerate<VkQueueFamilyProperties>(GetPhysicalDeviceQueueFamilyProperties, gpu);
    std::optional<std::uint32_t> graphics, present;
    for (std::uint32_t family = 0; family < families.size() && !(graphics && graphics == present); ++family) {
        constexpr VkQueueFlags kNeeded = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
        const bool draws = (families[family].queueFlags & kNeeded) == kNeeded;
        VkBool32 presents = VK_TRUE;
        // One GPU's failure is no reason to pass over the others.
        if (surface && GetPhysicalDeviceSurfaceSupportKHR(gpu, family, surface, &presents) != VK_SUCCESS)
            presents = VK_FALSE;
        if (draws && (presents || !graphics)) graphics = family;
        if (presents && (draws || !present)) present = family;
    }
    if (!graphics) return "cannot draw";
    if (!present) return "cannot present to this window";
    graphicsFamily = *graphics;
    presentFamily = *present;
    timestampBits = int(families[graphicsFamily].timestampValidBits);
    return {};
}

void Device::ChooseGpu(std::optional<int> index) {
    auto gpus = Enumerate<VkPhysicalDevice>(EnumeratePhysicalDevices, VkInstance(instance));
    if (index) {
        if (std::size_t(*index) >= gpus.size())
            Fail<StartupError>("there is no GPU with index {}: Vulkan lists {}", *index, gpus.size());
        gpus = {gpus[*index]};
    }
    std::ranges::stable_sort(gpus, std::greater{}, [&](VkPhysicalDevice gpu) {
        GetPhysicalDeviceProperties(gpu, &properties);
        return Score(properties.deviceType);
    });
    std::string reasons;
    for (VkPhysicalDevice gpu : gpus) {
        physical = gpu;
        const std::string_view reason = FindQueues(gpu);
        if (reason.empty()) return;
        reasons += fmt::format("; {:?} {}", std::string_view(properties.deviceName), reason);
    }
    Fail<StartupError>("Vulkan has no GPU that can be used{}", reasons);
}

void Device::CreateLogicalDevice() {
    const auto offered = Enumerate<VkExtensionProperties>(EnumerateDeviceExtensionProperties, physical, nullptr);
    std::vector<const char*> extensions;
    if (surface) extensions.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    VkPhysicalDeviceFeatures2 allFeatures{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    VkPhysicalDeviceProperties2 allProperties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    const auto use = [&](const char* extension, auto& head, auto& link) {
        if (!Lists(offered, extension)) return false;
        extensions.push_back(extension);
        Chain(head, link);
        return true;
    };
    VkPhysicalDeviceLineRasterizationFeaturesEXT lines{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT};
    VkPhysicalDevice4444FormatsFeaturesEXT formats{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_4444_FORMATS_FEATURES_EXT};
    VkPhysicalDeviceVertexAttributeDivisorFeaturesEXT divisors{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_FEATURES_EXT};
    VkPhysicalDeviceVertexAttributeDivisorPropertiesEXT divisorLimit{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_ATTRIBUTE_DIVISOR_PROPERTIES_EXT};
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceRobustness2FeaturesEXT robustness{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
    use(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME, allFeatures, robustness);
    use(VK_EXT_LINE_RASTERIZATION_EXTENSION_NAME, allFeatures, lines);
    use(VK_EXT_4444_FORMATS_EXTENSION_NAME, allFeatures, formats);
    use(VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME, allProperties, driver);
    if (use(VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME, allFeatures, divisors)) Chain(allProperties, divisorLimit);
    GetPhysicalDeviceFeatures2(physical, &allFeatures);
    GetPhysicalDeviceProperties2(physical, &allProperties);

    features = allFeatures.features = Wanted(allFeatures.features);
    readsZerosPastBuffers = robustness.robustBufferAccess2;
    hasBresenhamLines = lines.bresenhamLines;
    hasArgb4444 = formats.formatA4R4G4B4;
    if (divisors.vertexAttributeInstanceRateDivisor)
        maxInstanceFrequency = std::max(divisorLimit.maxVertexAttribDivisor, 1U);
    driverVersion =
        fmt::format("Vulkan {}.{}.{}, {}", VK_API_VERSION_MAJOR(properties.apiVersion),
                    VK_API_VERSION_MINOR(properties.apiVersion), VK_API_VERSION_PATCH(properties.apiVersion),
                    *driver.driverInfo ? driver.driverInfo : fmt::format("driver {:#x}", properties.driverVersion));

    constexpr float kPriority = 1;
    std::array<VkDeviceQueueCreateInfo, 2> queues{};
    queues.fill({VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, graphicsFamily, 1, &kPriority});
    queues[1].queueFamilyIndex = presentFamily;
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &allFeatures,
                                  .queueCreateInfoCount = graphicsFamily == presentFamily ? 1U : 2U,
                                  .pQueueCreateInfos = queues.data(),
                                  .enabledExtensionCount = std::uint32_t(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
    VkDevice made{};
    Check(CreateDevice(physical, &info, nullptr, &made), "make a device");
    handle = {made, DestroyDevice};
#define TESSERA_VK_LOAD(name) name = reinterpret_cast<PFN_vk##name>(GetDeviceProcAddr(made, "vk" #name));
    TESSERA_VK_DEVICE_FUNCTIONS(TESSERA_VK_LOAD)
#undef TESSERA_VK_LOAD
    GetDeviceQueue(handle, graphicsFamily, 0, &graphicsQueue);
    GetDeviceQueue(handle, presentFamily, 0, &presentQueue);
}

}  // namespace tessera::vulkan
