tessera_module(capture SOURCES capture_file.cpp capturing_renderer.cpp records.cpp)
