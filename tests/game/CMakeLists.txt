tessera_test(game SOURCES game_test.cpp)
