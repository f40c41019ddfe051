tessera_module(pixels HOT SOURCES formats.cpp texture.cpp SIMD blender.cpp sampler.cpp texel_filters.cpp texel_spans.cpp)
