tessera_test(replay SOURCES replay_test.cpp)
if(TARGET tessera_cli AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME replay_command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command_test.sh $<TARGET_FILE:tessera_cli>
                                       ${PROJECT_SOURCE_DIR}/tests/cli/triangle.gltf)
endif()
