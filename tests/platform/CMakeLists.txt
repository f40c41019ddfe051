tessera_test(presenter SOURCES presenter_test.cpp)
if(TARGET tessera_sdl_headers)
  tessera_test(window SOURCES window_test.cpp LINK tessera_sdl_headers)
endif()
