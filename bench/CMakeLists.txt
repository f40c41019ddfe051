add_subdirectory(directdraw)
add_subdirectory(yardstick)

file(GLOB sources CONFIGURE_DEPENDS wide/*.cpp)
add_executable(wide ${sources})
target_link_libraries(wide PRIVATE tessera tessera_common)
tessera_use_precompiled(wide tessera_hot_headers)
add_subdirectory(presenting)
add_subdirectory(recording)
