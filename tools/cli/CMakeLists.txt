find_package(CLI11 CONFIG REQUIRED)

# Each source but main.cpp adds its own subcommand. The library does not export its file helpers.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(tessera_cli ${sources} ${PROJECT_SOURCE_DIR}/src/base/files.cpp)
set_target_properties(tessera_cli PROPERTIES OUTPUT_NAME tessera)
target_link_libraries(tessera_cli PRIVATE Tessera::Tessera tessera_common tessera_probes CLI11::CLI11)
target_precompile_headers(tessera_cli PRIVATE <CLI/CLI.hpp> <fmt/format.h> <glm/mat4x4.hpp>)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS TESSERA_VERSION="${PROJECT_VERSION}")
# The library does the work, and optimising CLI11 would take minutes.
target_compile_options(tessera_cli PRIVATE -O0)
