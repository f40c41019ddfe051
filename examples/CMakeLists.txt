# Each NAME.cpp is a whole program, bin/NAME, that uses only the public API.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE Tessera::Tessera)
endforeach()
