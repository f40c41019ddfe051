# Header-only, so that cross builds have it too.
find_path(TOMLPLUSPLUS_INCLUDE_DIR toml++/toml.h REQUIRED)

tessera_module(startup SOURCES adapter.cpp driver_guard.cpp driver_trial.cpp environment.cpp output.cpp parameters.cpp
                               render_thread.cpp settings.cpp settings_file.cpp)
target_include_directories(tessera_startup SYSTEM PRIVATE ${TOMLPLUSPLUS_INCLUDE_DIR})
set_source_files_properties(driver_guard.cpp PROPERTIES COMPILE_DEFINITIONS TESSERA_VERSION="${PROJECT_VERSION}")
foreach(renderer VULKAN OPENGL SDL)
  if(TESSERA_WITH_${renderer})
    set_property(SOURCE environment.cpp APPEND PROPERTY COMPILE_DEFINITIONS TESSERA_WITH_${renderer})
  endif()
endforeach()
