add_executable(tessera_kernelgen glsl_writer.cpp kernel_writer.cpp main.cpp program_writer.cpp)
target_link_libraries(tessera_kernelgen PRIVATE tessera_common tessera_base tessera_simd tessera_shader_lowering
                                                tessera_shader_compiler)
tessera_use_precompiled(tessera_kernelgen ${TESSERA_COLD_HEADERS})

# The opengl renderer's translator, if this build has it.
target_link_libraries(tessera_kernelgen PRIVATE $<TARGET_NAME_IF_EXISTS:tessera_glsl>)
target_compile_definitions(tessera_kernelgen PRIVATE TESSERA_TRANSLATES_GLSL=$<TARGET_EXISTS:tessera_glsl>)
