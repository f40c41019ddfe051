tessera_test(replay SOURCES replay_test.cpp)
target_compile_definitions(replay_test PRIVATE VERSION_1_FILE="${CMAKE_CURRENT_SOURCE_DIR}/version1.capture")
if(TARGET tessera_cli AND NOT CMAKE_CROSSCOMPILING)
  if(TESSERA_BUILD_EXAMPLES)
    # Between them: compute, indirect draws, several targets and a sampled depth buffer.
    set(examples $<TARGET_FILE:particles> $<TARGET_FILE:deferred> $<TARGET_FILE:shadows>)
  endif()
  add_test(NAME replay_command COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command_test.sh $<TARGET_FILE:tessera_cli>
                                       ${PROJECT_SOURCE_DIR}/tests/cli/triangle.gltf ${examples})
endif()
