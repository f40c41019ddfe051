tessera_test(base SOURCES values_test.cpp)
