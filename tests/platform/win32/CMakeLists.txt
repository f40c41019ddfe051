if(WIN32)
  tessera_test(win32 SOURCES capabilities_test.cpp probe_test.cpp window_test.cpp LINK tessera_probes)
endif()
