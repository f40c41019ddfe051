cmake_minimum_required(VERSION 3.25)
project(
  Tessera
  VERSION 0.1.0
  DESCRIPTION "XNA 4.0's graphics model in C++20, on whichever renderer the machine can run"
  LANGUAGES C CXX)

option(TESSERA_BUILD_SHARED "Build a shared library, not a static one" ON)
option(TESSERA_BUILD_LOADERS "Build the file loaders, and the C API, which needs them" ON)
option(TESSERA_BUILD_TOOLS "Build the tessera command" ${PROJECT_IS_TOP_LEVEL})
option(TESSERA_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TESSERA_BUILD_TESTS "Build the tests" OFF)
option(TESSERA_BUILD_BENCH "Build the benchmarks" OFF)
option(TESSERA_QUICK "Compile fast: AVX2 only, and only the drawing path optimised" OFF)
option(TESSERA_SANITIZE "With Clang: AddressSanitizer, UndefinedBehaviorSanitizer and the fuzzers" OFF)
set(TESSERA_EXTRA_PREFIX ${PROJECT_SOURCE_DIR}/.deps CACHE PATH "Also searched for SDL3, Dear ImGui and VMA")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(NOT TESSERA_BUILD_SHARED)
  # A static package lists the files behind each folder's imported targets.
  set(CMAKE_FIND_PACKAGE_TARGETS_GLOBAL ON)
endif()
find_package(Threads REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(glm CONFIG REQUIRED)
find_path(HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

include(cmake/Modules.cmake)
include(cmake/TesseraEffects.cmake)

add_subdirectory(src)
add_subdirectory(tools)
if(TESSERA_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TESSERA_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(TESSERA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
