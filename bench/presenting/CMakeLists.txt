if(TARGET tessera_sdl_headers)
  tessera_benchmark(presenting SOURCES presenting.cpp LINK tessera_internals tessera_sdl_headers)
endif()
