tessera_module(simd SOURCES level.cpp)
target_compile_definitions(tessera_simd PRIVATE TESSERA_SIMD_LEVELS=${TESSERA_SIMD_LEVELS})
