# The first runs on every Apply, and the second when an effect is loaded.
tessera_module(xna HOT SOURCES compiled_effect.cpp preshader.cpp states.cpp)
tessera_module(xna_loader SOURCES constants.cpp effect_file.cpp linker.cpp texture_stages.cpp translator.cpp)
if(CMAKE_CROSSCOMPILING)
  # They go through the run-time GLSL compiler.
  target_compile_definitions(tessera_frame PRIVATE TESSERA_WITHOUT_COMPILED_EFFECTS)
endif()
