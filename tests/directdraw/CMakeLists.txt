# Links DirectDraw alone, as a game would: the system's on Windows, and ours elsewhere.
add_library(directdraw_from_c OBJECT from_c.c)
target_link_libraries(directdraw_from_c PRIVATE Tessera::DirectDraw)

add_executable(directdraw_test blits_test.cpp objects_test.cpp)
target_include_directories(directdraw_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(directdraw_test PRIVATE directdraw_from_c Tessera::DirectDraw tessera_hang_watch tessera_common
                                              GTest::gmock GTest::gtest_main)
tessera_use_precompiled(directdraw_test tessera_test_headers)
add_test(NAME directdraw COMMAND directdraw_test --gtest_brief=1)
if(WIN32)
  add_executable(directdraw_example ${PROJECT_SOURCE_DIR}/examples/directdraw/palette_cycling.c)
  target_link_libraries(directdraw_example PRIVATE Tessera::DirectDraw)
  add_dependencies(directdraw_test directdraw_example)
  add_test(NAME directdraw_example COMMAND directdraw_example 5)
  # They change the screen's mode.
  set_tests_properties(directdraw directdraw_example PROPERTIES RUN_SERIAL ON)
endif()

if(TARGET tessera_sdl_headers)
  tessera_test(directdraw_window SOURCES window_test.cpp LINK Tessera::DirectDraw)
endif()
