tessera_module(base HOT SOURCES color.cpp formats.cpp math.cpp)
