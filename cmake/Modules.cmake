# How the project's own targets are compiled.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Contraction into fused multiply-adds would make pixels depend on the compiler and the CPU.
if(MSVC)
  # The two warnings are about GCC's pragmas and attributes, which are only hints.
  add_compile_options(/fp:precise /utf-8 /bigobj /Zc:preprocessor /Zc:__cplusplus /wd4068 /wd5030)
else()
  add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
endif()
if(NOT WIN32)
  # For programs too, where CMake would choose -fPIE, which cannot share precompiled headers with -fPIC.
  add_compile_options(-fPIC -fno-semantic-interposition)
else()
  add_compile_definitions(NOMINMAX UNICODE WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
endif()

if(TESSERA_SANITIZE)
  include(${CMAKE_CURRENT_LIST_DIR}/Sanitize.cmake)
endif()

if(MSVC)
  # Highway leaves out AVX-512 for this compiler.
  set(TESSERA_SIMD_LEVELS Level::Sse,Level::Avx2)
  set(TESSERA_SIMD_OPTIONS -DHWY_WANT_SSSE3 -DHWY_WANT_SSE4 -DHWY_DISABLE_PCLMUL_AES)
elseif(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(TESSERA_SIMD_LEVELS Level::Neon)
  # Highway marks its functions +crypto, and GCC inlines them only into the same. No such instruction is used.
  set(TESSERA_SIMD_OPTIONS -DHWY_COMPILE_ONLY_STATIC -march=armv8-a+crypto)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # It cannot see that generated kernels read a value only in the variants that set it.
    list(APPEND TESSERA_SIMD_OPTIONS -Wno-maybe-uninitialized)
  endif()
elseif(TESSERA_QUICK AND CMAKE_CROSSCOMPILING)
  # Two are enough to test the dispatch.
  set(TESSERA_SIMD_LEVELS Level::Sse,Level::Avx2)
  set(TESSERA_SIMD_OPTIONS -msse4.2 -DHWY_DISABLE_PCLMUL_AES "-DHWY_DISABLED_TARGETS=(HWY_AVX2-1)")
elseif(TESSERA_QUICK)
  set(TESSERA_SIMD_LEVELS Level::Avx2)
  set(TESSERA_SIMD_OPTIONS -mavx2 -mfma -mbmi -mbmi2 -mf16c -DHWY_DISABLE_PCLMUL_AES -DHWY_COMPILE_ONLY_STATIC)
else()
  set(TESSERA_SIMD_LEVELS Level::Sse,Level::Avx2,Level::Avx512)
  # The baseline keeps Highway from compiling older targets; the mask leaves out AVX-512's later subsets.
  set(TESSERA_SIMD_OPTIONS -msse4.2 -DHWY_DISABLE_PCLMUL_AES "-DHWY_DISABLED_TARGETS=(HWY_AVX3-1)")
endif()
# Highway's assertions need its library, which is not linked.
list(APPEND TESSERA_SIMD_OPTIONS -DHWY_IS_DEBUG_BUILD=0 ${TESSERA_SANITIZE_KERNELS})

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # Otherwise GCC leaves short loops over vectors rolled, copies structs of vectors 16 bytes at a time, and fills
  # small arrays with string instructions, which are slow to start.
  list(APPEND TESSERA_SIMD_OPTIONS -fpeel-loops)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND TESSERA_SIMD_OPTIONS -mmove-max=512 -mstore-max=512 -mstringop-strategy=libcall)
  endif()
endif()

# What every source inside the project can include.
add_library(tessera_common INTERFACE)
target_include_directories(tessera_common INTERFACE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(tessera_common SYSTEM INTERFACE ${HIGHWAY_INCLUDE_DIR})
target_link_libraries(tessera_common INTERFACE glm::glm Threads::Threads ${CMAKE_DL_LIBS} fmt::fmt)

# tessera_precompile(<name> <optimisation> <header>...) makes a set of precompiled headers that targets share.
function(tessera_precompile name optimisation)
  set(source ${PROJECT_BINARY_DIR}/precompiled.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE tessera_common)
  target_compile_options(${name} PRIVATE ${optimisation})
  set(headers algorithm array atomic bit chrono cmath cstring filesystem functional map memory mutex optional span
              stdexcept string unordered_map variant vector fmt/format.h glm/mat4x4.hpp ${ARGN})
  list(TRANSFORM headers REPLACE "(.+)" "<\\1>")
  target_precompile_headers(${name} PRIVATE ${headers})
  set_target_properties(${name} PROPERTIES TESSERA_OPTIMISATION "${optimisation}")
endfunction()

function(tessera_use_precompiled target name)
  get_target_property(optimisation ${name} TESSERA_OPTIMISATION)
  target_compile_options(${target} PRIVATE ${optimisation})
  target_precompile_headers(${target} REUSE_FROM ${name})
endfunction()

tessera_precompile(tessera_hot_headers "")
if(TESSERA_QUICK)
  tessera_precompile(tessera_quick_headers -O0)
  set(TESSERA_COLD_HEADERS tessera_quick_headers)
else()
  set(TESSERA_COLD_HEADERS tessera_hot_headers)
endif()

# Marks sources of the current folder as Highway code, which is compiled once for each instruction set.
function(tessera_simd_sources)
  if(TESSERA_QUICK AND CMAKE_CROSSCOMPILING)
    list(APPEND TESSERA_SIMD_OPTIONS -O2)
  endif()
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${TESSERA_SIMD_OPTIONS}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# tessera_module(<name> [HOT] SOURCES ... [SIMD ...] [LINK ...]) adds the object library tessera_<name> to Tessera.
# A HOT module is on the drawing path, and stays optimised in a quick build.
function(tessera_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "HOT" "" "SOURCES;SIMD;LINK")
  set(target tessera_${name})
  add_library(${target} OBJECT ${arg_SOURCES} ${arg_SIMD})
  target_link_libraries(${target} PRIVATE tessera_common ${arg_LINK})
  target_compile_definitions(${target} PRIVATE $<IF:$<BOOL:${TESSERA_BUILD_SHARED}>,TESSERA_BUILDING,TESSERA_STATIC>)
  if(TESSERA_QUICK AND CMAKE_CROSSCOMPILING)
    # A cross build is compiled afresh for each run of its tests, so only its kernels are optimised.
    tessera_use_precompiled(${target} ${TESSERA_COLD_HEADERS})
  elseif(arg_HOT)
    tessera_use_precompiled(${target} tessera_hot_headers)
  else()
    tessera_use_precompiled(${target} ${TESSERA_COLD_HEADERS})
  endif()
  if(arg_SIMD)
    tessera_simd_sources(${arg_SIMD})
  endif()
  set_property(GLOBAL APPEND PROPERTY TESSERA_MODULES ${target})
endfunction()

# Reports a part that this build goes without. `./dev` repeats these lines.
function(tessera_left_out part remedy)
  message(STATUS "Left out: ${part}. ${remedy}")
endfunction()
