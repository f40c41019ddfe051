# What tessera_add_effect needs in an installed package. Install.cmake has set `package_folder`.

set(kernel_headers ${CMAKE_INSTALL_INCLUDEDIR}/tessera/kernels)
set(stock_shaders ${CMAKE_INSTALL_DATADIR}/tessera/shaders)
install(FILES src/shader/cpu_kernel.hpp src/shader/formulas-inl.hpp src/shader/native_code.hpp
              src/shader/operations-inl.hpp src/shader/program.hpp
        DESTINATION ${kernel_headers}/shader)
install(FILES src/simd/dispatch.hpp src/simd/level.hpp DESTINATION ${kernel_headers}/simd)
install(DIRECTORY shaders/ DESTINATION ${stock_shaders})

configure_package_config_file(cmake/TesseraEffectsSetup.cmake.in TesseraEffectsSetup.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS kernel_headers stock_shaders
                              NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
install(FILES ${PROJECT_BINARY_DIR}/TesseraEffectsSetup.cmake DESTINATION ${package_folder})
