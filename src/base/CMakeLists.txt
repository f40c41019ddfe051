tessera_module(base HOT SOURCES color.cpp files.cpp formats.cpp image.cpp image_comparison.cpp math.cpp)
