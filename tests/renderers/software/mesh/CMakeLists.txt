tessera_test(software_mesh SOURCES coverage_test.cpp same_bytes_test.cpp worker_pool_test.cpp)
