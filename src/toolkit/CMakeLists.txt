file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(sources)
  tessera_module(toolkit HOT SOURCES ${sources})
endif()
