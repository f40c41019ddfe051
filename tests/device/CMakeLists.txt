tessera_test(device SOURCES event_test.cpp policy_test.cpp probes_test.cpp recording_test.cpp LINK tessera_probes
             tessera_test_support)

find_package(Python3 COMPONENTS Interpreter)
if(TARGET tessera_cli AND Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME doctor COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/probes/matrix.py --check
                               $<TARGET_FILE:tessera_cli>)
  # The shell loads it too, which has no sanitizer.
  add_library(doctor_faults MODULE doctor_faults.c)
  set_target_properties(doctor_faults PROPERTIES C_VISIBILITY_PRESET default)
  target_compile_options(doctor_faults PRIVATE -fno-sanitize=all)
  target_link_options(doctor_faults PRIVATE -fno-sanitize=all)
  target_link_libraries(doctor_faults PRIVATE ${CMAKE_DL_LIBS})
  add_test(NAME doctor_command COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/doctor_test.py
                                       $<TARGET_FILE:tessera_cli> $<TARGET_FILE:doctor_faults>)
endif()
