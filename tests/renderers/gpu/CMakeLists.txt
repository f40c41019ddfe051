tessera_test(gpu SOURCES differential_test.cpp drivers_test.cpp)
set_tests_properties(gpu PROPERTIES FAIL_REGULAR_EXPRESSION "validation reports")

if(TARGET tessera_egl)
  target_sources(gpu_test PRIVATE opengl_faults_test.cpp)
  target_include_directories(gpu_test SYSTEM PRIVATE ${OPENGL_HEADERS_DIR})

  tessera_test(gpu_shortages SOURCES own_memory.cpp shortages_test.cpp)
  # AddressSanitizer would end the program where a driver is refused memory.
  set_tests_properties(
    gpu_shortages PROPERTIES FAIL_REGULAR_EXPRESSION "validation reports" ENVIRONMENT_MODIFICATION
                             ASAN_OPTIONS=string_append::allocator_may_return_null=1)
endif()

if(TARGET tessera_sdl_headers)
  tessera_test(presenting SOURCES presenting_test.cpp)
  set_tests_properties(presenting PROPERTIES FAIL_REGULAR_EXPRESSION "validation reports")
  if(TARGET tessera_vulkan)
    tessera_test(vulkan_faults SOURCES vulkan_faults_test.cpp LINK tessera_vulkan_headers)
  endif()
endif()

# Mesa can pose as the oldest contexts that the renderer accepts, which takes it down the paths for what they lack.
if(TARGET tessera_opengl AND NOT WIN32)
  set(extensions ARB_buffer_storage ARB_clip_control ARB_ES2_compatibility EXT_buffer_storage EXT_clip_control
                 EXT_draw_buffers_indexed EXT_draw_elements_base_vertex
                 OES_draw_buffers_indexed OES_draw_elements_base_vertex)
  list(JOIN extensions " -GL_" hidden)
  set(oldest "MESA_GL_VERSION_OVERRIDE=3.3;MESA_GLES_VERSION_OVERRIDE=3.0;MESA_EXTENSION_OVERRIDE=-GL_${hidden}")
  foreach(renderer opengl opengles)
    add_test(NAME conformance_oldest_${renderer} COMMAND conformance_test --gtest_brief=1)
    set_tests_properties(conformance_oldest_${renderer} PROPERTIES ENVIRONMENT
                                                                   "${oldest};TESSERA_TEST_SETUP=${renderer},debug")
  endforeach()
endif()
