file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tessera_benchmark(wide SOURCES ${sources} LINK tessera)
