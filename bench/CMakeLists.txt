foreach(folder yardstick recording presenting directdraw)
  add_subdirectory(${folder})
endforeach()

file(GLOB sources CONFIGURE_DEPENDS wide/*.cpp)
add_executable(wide ${sources})
target_link_libraries(wide PRIVATE tessera tessera_common)
tessera_use_precompiled(wide tessera_hot_headers)

# Some are built only where their peer is installed.
set(programs yardstick wide wide_imgui recording presenting directdraw_bench)
list(TRANSFORM programs REPLACE "(.+)" "$<TARGET_NAME_IF_EXISTS:\\1>")
add_custom_target(benchmarks DEPENDS ${programs})
