if(TARGET tessera_sdl_headers)
  add_executable(directdraw_bench blits.cpp)
  target_link_libraries(directdraw_bench PRIVATE Tessera::DirectDraw tessera_sdl_headers ${SDL3_LIBRARY})
endif()
