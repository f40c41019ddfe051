# From the bottom up: a folder may include only those before it.
foreach(
  folder
  base
  simd
  shader
  frame
  platform
  directdraw
  renderers/software
  renderers/headless
  renderers/gpu
  renderers/vulkan
  renderers/opengl
  renderers/sdl
  renderers/directx
  capture
  startup
  device
  replay
  toolkit
  game
  content
  c_api)
  if(TESSERA_BUILD_LOADERS OR NOT folder MATCHES "^(content|c_api)$")
    add_subdirectory(${folder})
  endif()
endforeach()

get_property(modules GLOBAL PROPERTY TESSERA_MODULES)

if(TESSERA_BUILD_SHARED)
  add_library(tessera SHARED)
else()
  add_library(tessera STATIC)
  target_compile_definitions(tessera INTERFACE TESSERA_STATIC)
endif()
add_library(Tessera::Tessera ALIAS tessera)
target_compile_features(tessera PUBLIC cxx_std_20)
target_include_directories(tessera PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(tessera PUBLIC glm::glm PRIVATE ${modules})
set_target_properties(tessera PROPERTIES EXPORT_NAME Tessera VERSION ${PROJECT_VERSION} SOVERSION 0)

# The same code with nothing hidden, for tests of the inner parts.
add_library(tessera_internals STATIC EXCLUDE_FROM_ALL)
target_link_libraries(tessera_internals PUBLIC tessera_common PRIVATE ${modules})
if(WIN32)
  target_compile_definitions(tessera_internals INTERFACE TESSERA_STATIC)
endif()
