add_custom_target(benchmarks)

# tessera_benchmark(<name> SOURCES ... LINK ...) builds bin/<name>, which prints rows for report.py.
function(tessera_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_link_libraries(${name} PRIVATE ${arg_LINK} tessera_common)
  tessera_use_precompiled(${name} tessera_hot_headers)
  add_dependencies(benchmarks ${name})
endfunction()

file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
