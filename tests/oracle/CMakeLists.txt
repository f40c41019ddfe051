tessera_test_program(oracle SOURCES oracle_test.cpp LINK tessera_test_support tessera_oracle_lib)

set(setups software freedirect)
list(APPEND setups ${TESSERA_GPU_SETUPS})

foreach(setup IN LISTS setups)
  string(REPLACE , _ name oracle_${setup})
  add_test(NAME ${name} COMMAND oracle_test --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT TESSERA_TEST_SETUP=${setup})
endforeach()
