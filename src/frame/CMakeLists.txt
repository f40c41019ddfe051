tessera_module(frame HOT SOURCES capabilities.cpp sprite_lowering.cpp)
if(CMAKE_CROSSCOMPILING)
  target_compile_definitions(tessera_frame PRIVATE TESSERA_WITHOUT_GLSL_COMPILER)
endif()
