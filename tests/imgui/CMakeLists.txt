# The back end is all in headers, so only the programs that check it need Dear ImGui itself.
find_path(IMGUI_INCLUDE_DIR imgui.h HINTS ${TESSERA_EXTRA_PREFIX}/include)
find_library(IMGUI_LIBRARY imgui HINTS ${TESSERA_EXTRA_PREFIX}/lib)
if(NOT IMGUI_INCLUDE_DIR OR NOT IMGUI_LIBRARY OR CMAKE_CROSSCOMPILING)
  tessera_left_out("the tests of the Dear ImGui back end" "Install Dear ImGui 1.92 or later (conda-forge: imgui).")
  return()
endif()

# Searched last, so that nothing else in ImGui's prefix hides the system's headers.
add_library(tessera_imgui INTERFACE)
target_compile_options(tessera_imgui INTERFACE -idirafter${IMGUI_INCLUDE_DIR})
target_link_libraries(tessera_imgui INTERFACE ${IMGUI_LIBRARY})
# Its prefix may have a newer C++ library than the one that the linker sees.
target_link_options(tessera_imgui INTERFACE LINKER:--allow-shlib-undefined)
if(TESSERA_SANITIZE AND SDL3_LIBRARY)
  # Its SDL 2 opens SDL 3 through its own run path, which AddressSanitizer's dlopen does not see.
  target_link_libraries(tessera_imgui INTERFACE ${SDL3_LIBRARY})
endif()

tessera_test(imgui PUBLIC_API SOURCES backend_test.cpp LINK tessera_imgui tessera_test_support tessera_base)
foreach(renderer vulkan opengl sdl)
  if(TARGET tessera_${renderer})
    add_test(NAME imgui_${renderer} COMMAND imgui_test --gtest_brief=1)
    set_tests_properties(imgui_${renderer} PROPERTIES ENVIRONMENT TESSERA_TEST_SETUP=${renderer})
  endif()
endforeach()

add_executable(imgui_tool ${PROJECT_SOURCE_DIR}/examples/imgui/imgui_tool.cpp)
target_link_libraries(imgui_tool PRIVATE tessera tessera_imgui)

if(TESSERA_BUILD_BENCH)
  tessera_benchmark(wide_imgui SOURCES ${PROJECT_SOURCE_DIR}/bench/wide/main.cpp
                    ${PROJECT_SOURCE_DIR}/bench/imgui/demo_window.cpp LINK tessera tessera_imgui)
endif()
