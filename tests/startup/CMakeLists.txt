tessera_test(startup SOURCES fallback_test.cpp probe_test.cpp render_thread_test.cpp reset_test.cpp settings_test.cpp)
