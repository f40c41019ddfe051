if(NOT TARGET tessera_cli OR CMAKE_CROSSCOMPILING)
  return()
endif()
add_test(NAME cli COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/cli_test.sh $<TARGET_FILE:tessera_cli>)

if(TARGET demo AND TESSERA_BUILD_SHARED)
  tessera_test(programs SOURCES programs_test.cpp)
  add_dependencies(programs_test demo hello hello_c tessera_cli tilemap)
  target_compile_definitions(programs_test PRIVATE BINARY_FOLDER="${PROJECT_BINARY_DIR}" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                                                   HAS_WINDOWS=$<TARGET_EXISTS:tessera_platform_sdl>)
endif()
