# They rely on Linux's process limits and /proc, and on the fuzzers' inputs.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR CMAKE_CROSSCOMPILING OR NOT TESSERA_BUILD_LOADERS)
  return()
endif()

tessera_test(faults SOURCES injection.cpp limits_test.cpp loading_test.cpp names_test.cpp shortages_test.cpp
             LINK tessera_fuzz_targets)
target_link_options(faults_test PRIVATE LINKER:--wrap=calloc)

tessera_test(soak SOURCES soak_test.cpp)
add_test(NAME soak_long COMMAND soak_test)
set_tests_properties(soak_long PROPERTIES LABELS long ENVIRONMENT TESSERA_TEST_LONG=1)

if(TARGET tessera_cli)
  add_test(NAME names COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/names_test.sh $<TARGET_FILE:tessera_cli>
                              ${PROJECT_SOURCE_DIR}/tests/cli/triangle.gltf)
endif()
