tessera_test(pixel_promise SOURCES pixel_promise_test.cpp)
target_compile_definitions(pixel_promise_test PRIVATE MODEL_FILE="${PROJECT_SOURCE_DIR}/tests/cli/triangle.gltf")

# The other tests read and write every format, so they need the codecs' libraries.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
tessera_test(content SOURCES damaged_files_test.cpp files_test.cpp fonts_test.cpp gltf_test.cpp images_test.cpp xnb_test.cpp)
target_include_directories(content_test SYSTEM PRIVATE ${JSON_INCLUDE_DIR})
