tessera_test(pixels SOURCES sampler_test.cpp texel_test.cpp)
