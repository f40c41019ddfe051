tessera_module(headless SOURCES headless_renderer.cpp)
