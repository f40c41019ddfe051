tessera_module(platform_win32 SOURCES displays.cpp input.cpp probe_process.cpp surfaces.cpp system.cpp window.cpp
               LINK comctl32)
