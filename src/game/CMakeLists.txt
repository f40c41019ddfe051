tessera_module(game SOURCES game.cpp graphics_device_manager.cpp)
