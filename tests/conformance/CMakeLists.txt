# The harness, which other test programs can link too.
add_library(tessera_test_support OBJECT ../support/conformance.cpp ../support/pictures.cpp)
target_include_directories(tessera_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(tessera_test_support PRIVATE tessera_common GTest::gmock)
target_compile_definitions(tessera_test_support PRIVATE $<TARGET_PROPERTY:tessera,INTERFACE_COMPILE_DEFINITIONS>)
tessera_use_precompiled(tessera_test_support tessera_test_headers)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(NOT TESSERA_BUILD_LOADERS)
  list(FILTER sources EXCLUDE REGEX "compiled_effect_test")
endif()
tessera_test_program(conformance PUBLIC_API SOURCES ${sources} LINK tessera_test_support tessera_base)

set(setups software software,threads=1 software,threads=3,render-thread software,flush)
list(APPEND setups freedirect)
list(APPEND setups ${TESSERA_GPU_SETUPS})
if(WIN32)
  # Wine has no validation layers.
  set(setups software software,render-thread vulkan opengl,debug directx1 directx2 directx3)
endif()

foreach(setup IN LISTS setups)
  string(REGEX REPLACE "[,=]" "_" name conformance_${setup})
  add_test(NAME ${name} COMMAND conformance_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TESSERA_TEST_SETUP=${setup} FAIL_REGULAR_EXPRESSION
                                                                             "validation reports")
endforeach()
