# The manual's C++ samples must compile.
if(CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(Python3 REQUIRED)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(
  OUTPUT samples.cpp
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/extract_samples.py samples.cpp ${pages}
  DEPENDS extract_samples.py ${pages})
add_library(doc_samples OBJECT ${CMAKE_CURRENT_BINARY_DIR}/samples.cpp)
target_link_libraries(doc_samples PRIVATE tessera GTest::gtest $<TARGET_NAME_IF_EXISTS:tessera_imgui>)
# A sample's main() is inside a namespace here, where it has no implied return.
target_compile_options(doc_samples PRIVATE -O0 -Wno-unused -Wno-unused-parameter -Wno-return-type)
