tessera_test(pixel_promise SOURCES pixel_promise_test.cpp)
target_compile_definitions(pixel_promise_test PRIVATE MODEL_FILE="${PROJECT_SOURCE_DIR}/tests/cli/triangle.gltf")

# The other tests read and write every format, so they need the codecs' libraries.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
tessera_test(content SOURCES codecs_test.cpp damaged_files_test.cpp files_test.cpp fonts_test.cpp gltf_test.cpp images_test.cpp xnb_test.cpp)
target_include_directories(content_test SYSTEM PRIVATE ${JSON_INCLUDE_DIR})
find_file(TESSERA_TEST_OTF NimbusSans-Regular.otf PATHS /usr/share/fonts PATH_SUFFIXES opentype/urw-base35)
set_source_files_properties(fonts_test.cpp PROPERTIES COMPILE_DEFINITIONS OTF_FILE="${TESSERA_TEST_OTF}")

# With these stand-ins in the program, the linker takes none of the codecs from the archive.
set(stand_ins ${PROJECT_SOURCE_DIR}/src/content/left_out.cpp)
tessera_test(left_out SOURCES left_out_test.cpp ${stand_ins})
set(formats PNG JPEG TGA TTF PACKED_XNB)
list(TRANSFORM formats PREPEND TESSERA_WITHOUT_)
set_source_files_properties(${stand_ins} PROPERTIES COMPILE_DEFINITIONS "${formats}")
