tessera_test(threads SOURCES threads_test.cpp)
