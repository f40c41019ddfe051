if(TARGET tessera_sdl_headers)
  tessera_benchmark(directdraw_bench SOURCES blits.cpp LINK Tessera::DirectDraw tessera_sdl_headers ${SDL3_LIBRARY})
endif()
