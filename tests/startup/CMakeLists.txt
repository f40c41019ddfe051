tessera_test(startup SOURCES fallback_test.cpp probe_test.cpp render_thread_test.cpp reset_test.cpp settings_test.cpp)

if(TESSERA_WITH_VULKAN AND TESSERA_BUILD_SHARED AND TARGET tessera_cli AND NOT CMAKE_CROSSCOMPILING)
  add_library(crashing_driver MODULE crashing_driver.c)
  add_executable(plugin_host plugin_host.c)
  target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})
  target_include_directories(plugin_host PRIVATE ${PROJECT_SOURCE_DIR}/include)
  add_test(NAME crashing_driver
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/crashing_driver_test.sh $<TARGET_FILE:crashing_driver>
                   $<TARGET_FILE:tessera_cli> ${PROJECT_SOURCE_DIR}/tests/cli/triangle.gltf $<TARGET_FILE:plugin_host>
                   $<TARGET_FILE:tessera>)
endif()
