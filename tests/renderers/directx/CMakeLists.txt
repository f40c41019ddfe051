tessera_test(directx SOURCES directx_test.cpp)
