# They need the codecs and the GLSL compiler.
if(CMAKE_CROSSCOMPILING OR NOT TESSERA_BUILD_LOADERS)
  return()
endif()

add_library(tessera_fuzz_targets OBJECT calls.cpp seeds.cpp shaders.cpp targets.cpp)
# Compiled in every build, so that it is linted.
add_library(tessera_fuzz_entry OBJECT fuzzer.cpp)
foreach(target tessera_fuzz_targets tessera_fuzz_entry)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${target} PRIVATE tessera_common GTest::gmock)
  tessera_use_precompiled(${target} tessera_test_headers)
endforeach()

tessera_test(properties SOURCES properties_test.cpp LINK tessera_fuzz_targets)

if(TESSERA_SANITIZE)
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE tessera_fuzz_entry tessera_fuzz_targets tessera_internals)
  # With the shared runtime, libFuzzer would put the C++ library ahead of it.
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer -static-libsan)
endif()
