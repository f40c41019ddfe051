tessera_test(replay SOURCES replay_test.cpp)
