find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)

add_library(yardstick_scenes OBJECT art.cpp runner.cpp shapes.cpp workloads.cpp runners/tessera.cpp)
target_include_directories(yardstick_scenes PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(yardstick_scenes PRIVATE tessera)

add_executable(yardstick main.cpp census.cpp image.cpp)
target_link_libraries(yardstick PRIVATE yardstick_scenes PNG::PNG tessera)
add_dependencies(benchmarks yardstick)

set(pool_run _ZN7tessera8software10WorkerPool3RunEiPKvPFvS3_iiE)
tessera_benchmark(serial_share SOURCES serial_share.cpp LINK yardstick_scenes tessera_internals)
set_source_files_properties(serial_share.cpp PROPERTIES COMPILE_DEFINITIONS POOL_RUN_SYMBOL="${pool_run}")
target_link_options(serial_share PRIVATE LINKER:--wrap=${pool_run})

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
