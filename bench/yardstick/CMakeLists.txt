find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)

add_executable(yardstick main.cpp art.cpp census.cpp image.cpp runner.cpp shapes.cpp workloads.cpp runners/tessera.cpp)
target_include_directories(yardstick PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(yardstick PRIVATE PNG::PNG tessera)

# Builds runners/<name>.cpp if the pkg-config modules after the name are installed.
function(yardstick_runner name)
  pkg_check_modules(${name} IMPORTED_TARGET ${ARGN})
  if(${name}_FOUND)
    target_sources(yardstick PRIVATE runners/${name}.cpp)
    target_link_libraries(yardstick PRIVATE PkgConfig::${name})
  else()
    message(STATUS "yardstick: building without the ${name} runner")
  endif()
endfunction()

yardstick_runner(gl egl opengl)
yardstick_runner(sdl sdl3)
yardstick_runner(pixman pixman-1)
