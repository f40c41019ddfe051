add_executable(tessera_kernelgen kernel_writer.cpp main.cpp program_writer.cpp)
target_link_libraries(tessera_kernelgen PRIVATE tessera_common tessera_base tessera_simd tessera_shader_lowering
                                                tessera_shader_compiler)
tessera_use_precompiled(tessera_kernelgen ${TESSERA_COLD_HEADERS})
