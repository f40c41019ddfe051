tessera_module(frame HOT SOURCES sprite_lowering.cpp)
