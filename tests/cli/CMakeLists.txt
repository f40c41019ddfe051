if(TARGET tessera_cli AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME cli COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli_test.sh $<TARGET_FILE:tessera_cli>)
endif()
