file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tessera_test(shader SOURCES ${sources})
