# Copy this folder to start a tool. IMGUI_DIR holds the sources of Dear ImGui 1.92 or later:
#   cmake -B build -DCMAKE_PREFIX_PATH=<where Tessera is installed> -DIMGUI_DIR=<folder> && cmake --build build
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Debug, Release or RelWithDebInfo")
project(my_tool LANGUAGES CXX)

find_package(Tessera REQUIRED)
set(IMGUI_DIR ${PROJECT_SOURCE_DIR}/imgui CACHE PATH "The sources of Dear ImGui")
file(GLOB imgui_sources ${IMGUI_DIR}/imgui*.cpp)
if(NOT imgui_sources)
  message(FATAL_ERROR "Put Dear ImGui's sources in ${IMGUI_DIR}, or name their folder with -DIMGUI_DIR.")
endif()

add_executable(my_tool imgui_tool.cpp ${imgui_sources})
target_include_directories(my_tool PRIVATE ${IMGUI_DIR})
target_link_libraries(my_tool PRIVATE Tessera::Tessera)
