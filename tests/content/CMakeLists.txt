# The tests read and write every format, so they need the codecs' libraries.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
tessera_test(content SOURCES damaged_files_test.cpp files_test.cpp fonts_test.cpp gltf_test.cpp images_test.cpp xnb_test.cpp)
target_include_directories(content_test SYSTEM PRIVATE ${JSON_INCLUDE_DIR})
