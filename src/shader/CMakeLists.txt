find_path(SPIRV_INCLUDE_DIR spirv/unified1/spirv.hpp REQUIRED)

# What the kernel generator shares with the library.
tessera_module(
  shader_lowering HOT
  SOURCES builder.cpp integer_inputs.cpp limits.cpp link.cpp liveness.cpp loop_bounds.cpp lower_flow.cpp
          lower_memory.cpp lower_sampling.cpp lower_values.cpp lowering.cpp schedule.cpp spirv_editor.cpp
          spirv_module.cpp stretches.cpp
  SIMD row_operations.cpp)
target_include_directories(tessera_shader_lowering SYSTEM PRIVATE ${SPIRV_INCLUDE_DIR})

if(CMAKE_CROSSCOMPILING)
  set(TESSERA_HOST_KERNELGEN "" CACHE FILEPATH "tessera_kernelgen from a build for this machine")
  if(NOT TESSERA_HOST_KERNELGEN)
    message(FATAL_ERROR "Build the target tessera_kernelgen for this machine, and give it as TESSERA_HOST_KERNELGEN")
  endif()
  set(generator ${TESSERA_HOST_KERNELGEN})
  tessera_module(shader_compiler SOURCES no_compiler.cpp)
  tessera_left_out("the run-time GLSL compiler" "Compile effects with tessera_add_effect.")
else()
  # glslang's package names these targets without finding them.
  find_package(SPIRV-Tools CONFIG REQUIRED)
  find_package(SPIRV-Tools-opt CONFIG REQUIRED)
  find_package(SPIRV-Tools-link CONFIG REQUIRED)
  find_package(glslang CONFIG REQUIRED)
  set(generator tessera_kernelgen)
  tessera_module(shader_compiler SOURCES compiler.cpp glsl_dialect.cpp spirv_tools.cpp
                 LINK glslang::SPIRV glslang::glslang-default-resource-limits SPIRV-Tools-opt)
  target_include_directories(tessera_shader_compiler SYSTEM PRIVATE ${SPIRV_INCLUDE_DIR})
  add_subdirectory(${PROJECT_SOURCE_DIR}/tools/kernelgen ${PROJECT_BINARY_DIR}/tools/kernelgen)
endif()

_tessera_set_up_effects(
  GENERATOR ${generator}
  SHADERS ${PROJECT_SOURCE_DIR}/shaders
  INCLUDES ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src
  SYSTEM_INCLUDES ${HIGHWAY_INCLUDE_DIR}
  OPTIONS ${TESSERA_SIMD_OPTIONS})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_CROSSCOMPILING)
  find_package(asmjit CONFIG QUIET)
  if(NOT asmjit_FOUND)
    tessera_left_out("the JIT, without which run-time shaders are slower" "Install libasmjit-dev.")
  endif()
endif()
if(asmjit_FOUND)
  tessera_module(shader_jit SOURCES jit.cpp jit_assembler.cpp jit_order.cpp LINK asmjit::asmjit)
else()
  tessera_module(shader_jit SOURCES no_jit.cpp)
endif()

tessera_module(shader HOT SOURCES cpu_kernel.cpp embedded.cpp interpreter.cpp)
file(GLOB present CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*.vert)
set(stock "")
foreach(effect Sprite Basic AlphaTest DualTexture EnvironmentMap Skinned Pbr)
  string(REGEX REPLACE "(.)([A-Z])" "\\1_\\2" name ${effect})
  string(TOLOWER ${name} name)
  set(path ${PROJECT_SOURCE_DIR}/shaders/${name})
  if(${path}.vert IN_LIST present)
    tessera_add_effect(tessera_shader NAME stock_${name} VERTEX ${path}.vert FRAGMENT ${path}.frag)
    string(APPEND stock "TESSERA_STOCK(${effect}, stock_${name})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT tessera_shader_effects/stock_effects.inc CONTENT "${stock}")
