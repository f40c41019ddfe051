add_subdirectory(pixels)
add_subdirectory(sprites)

tessera_module(
  software HOT
  SOURCES bindings.cpp
          compute_runner.cpp
          depth_buffer.cpp
          multisample_buffer.cpp
          pass_runner.cpp
          profile.cpp
          software_renderer.cpp
          worker_pool.cpp
          mesh/binner.cpp
          mesh/clipper.cpp
          mesh/mesh_renderer.cpp
          mesh/outline.cpp
          mesh/pipeline.cpp
  SIMD mesh/assembly.cpp mesh/geometry_stage.cpp mesh/tile_stage.cpp)
set_source_files_properties(software_renderer.cpp PROPERTIES COMPILE_DEFINITIONS TESSERA_VERSION="${PROJECT_VERSION}")
