tessera_module(c_api SOURCES c_api.cpp)
