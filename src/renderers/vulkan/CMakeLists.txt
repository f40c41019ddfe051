find_path(VULKAN_HEADERS_DIR vulkan/vulkan_core.h)
# The folder of this one header, so that nothing else comes from the extra prefix.
find_path(VMA_HEADER_DIR vk_mem_alloc.h HINTS ${TESSERA_EXTRA_PREFIX}/include PATH_SUFFIXES vma)

if(VULKAN_HEADERS_DIR AND VMA_HEADER_DIR)
  set(TESSERA_WITH_VULKAN ON CACHE INTERNAL "")
  add_library(tessera_vulkan_headers INTERFACE)
  target_include_directories(tessera_vulkan_headers SYSTEM INTERFACE ${VULKAN_HEADERS_DIR} ${VMA_HEADER_DIR})
  target_compile_definitions(tessera_vulkan_headers INTERFACE VK_NO_PROTOTYPES VMA_STATIC_VULKAN_FUNCTIONS=0
                                                              VMA_VULKAN_VERSION=1001000)
  tessera_module(
    vulkan
    SOURCES allocator.cpp backend.cpp commands.cpp device.cpp formats.cpp passes.cpp pipelines.cpp resources.cpp
            swap_chain.cpp
    LINK $<BUILD_INTERFACE:tessera_vulkan_headers>)
else()
  set(TESSERA_WITH_VULKAN OFF CACHE INTERNAL "")
  tessera_left_out("the vulkan renderer" "Install libvulkan-dev, and VMA (conda-forge: vulkan-memory-allocator).")
endif()
