add_subdirectory(pixels)
add_subdirectory(sprites)

tessera_module(software HOT SOURCES worker_pool.cpp)
