if(WIN32)
  tessera_test(win32 SOURCES capabilities_test.cpp probe_test.cpp window_test.cpp LINK tessera_probes)
  # It photographs the screen, and changes its mode.
  set_tests_properties(win32 PROPERTIES RUN_SERIAL ON)

  add_executable(desktop_keeper desktop_keeper.c)
  add_dependencies(win32_test desktop_keeper)
endif()
