tessera_module(replay SOURCES catalog.cpp frame_check.cpp replay.cpp)
