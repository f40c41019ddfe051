find_package(GTest CONFIG REQUIRED)

tessera_precompile(tessera_test_headers "-O0;${TESSERA_SANITIZE_TESTS}" gmock/gmock.h gtest/gtest.h random)
target_link_libraries(tessera_test_headers PRIVATE GTest::gmock)

add_library(tessera_hang_watch OBJECT support/hang_watch.cpp)
target_link_libraries(tessera_hang_watch PRIVATE tessera_common GTest::gmock)
tessera_use_precompiled(tessera_hang_watch tessera_test_headers)

# tessera_test_program(<name> [PUBLIC_API] SOURCES ... [LINK ...]) builds bin/<name>_test. With PUBLIC_API it links the
# library that users get; otherwise it can reach the inner parts.
function(tessera_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PUBLIC_API" "" "SOURCES;LINK")
  add_executable(${name}_test ${arg_SOURCES})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${arg_LINK} tessera_hang_watch tessera_common GTest::gmock GTest::gtest_main
                                             $<IF:$<BOOL:${arg_PUBLIC_API}>,tessera,tessera_internals>)
  tessera_use_precompiled(${name}_test tessera_test_headers)
endfunction()

# The same, and CTest runs it.
function(tessera_test name)
  tessera_test_program(${name} ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endfunction()

# How each GPU renderer that was built is run.
set(TESSERA_GPU_SETUPS)
foreach(renderer vulkan opengl opengles sdl)
  string(REPLACE opengles opengl module ${renderer})
  if(TARGET tessera_${module})
    list(APPEND TESSERA_GPU_SETUPS ${renderer},debug ${renderer},debug,render-thread)
  endif()
endforeach()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "/projects/")
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
