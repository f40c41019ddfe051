tessera_module(frame HOT SOURCES capabilities.cpp sprite_lowering.cpp)
