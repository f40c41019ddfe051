# Each NAME.cpp or NAME.c is a whole program, bin/NAME, that uses only the public API.
file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE Tessera::Tessera)
endforeach()

find_package(ZLIB)
if(ZLIB_FOUND)
  target_include_directories(tilemap SYSTEM PRIVATE ${JSON_INCLUDE_DIR})
  target_link_libraries(tilemap PRIVATE ZLIB::ZLIB)
else()
  set_target_properties(tilemap PROPERTIES EXCLUDE_FROM_ALL ON)
  tessera_left_out("the tilemap example" "Install zlib1g-dev.")
endif()

add_executable(palette_cycling directdraw/palette_cycling.c)
target_link_libraries(palette_cycling PRIVATE Tessera::DirectDraw)
