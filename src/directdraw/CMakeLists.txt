# Tessera::DirectDraw is the system's library on Windows, and ours elsewhere.
if(WIN32)
  add_library(tessera_ddraw INTERFACE)
  target_link_libraries(tessera_ddraw INTERFACE ddraw dxguid)
else()
  add_library(tessera_ddraw_headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(tessera_ddraw_headers INTERFACE ${PROJECT_SOURCE_DIR}/include/directdraw)
  # The objects are also part of Tessera, for the freedirect renderer.
  tessera_module(
    directdraw HOT
    SOURCES bitmap.cpp blitter.cpp clipper.cpp direct_draw.cpp palette.cpp screen.cpp surface.cpp surface_blits.cpp
    SIMD blit_kernels.cpp
    LINK $<BUILD_INTERFACE:tessera_ddraw_headers>)
  set_target_properties(tessera_ddraw_headers PROPERTIES SYSTEM OFF)

  # An archive, so that the library takes only what it uses of the other modules, and exports none of it.
  add_library(tessera_ddraw_parts STATIC)
  target_link_libraries(tessera_ddraw_parts PRIVATE tessera_directdraw tessera_base tessera_simd tessera_platform
                                                    tessera_presenter $<TARGET_NAME_IF_EXISTS:tessera_platform_sdl>
                                                    $<TARGET_NAME_IF_EXISTS:tessera_fmt>)
  add_library(tessera_ddraw SHARED exports.cpp)
  target_include_directories(tessera_ddraw PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/directdraw>)
  target_link_libraries(tessera_ddraw PRIVATE tessera_ddraw_parts tessera_common)
  tessera_use_precompiled(tessera_ddraw ${TESSERA_COLD_HEADERS})
  target_link_options(tessera_ddraw PRIVATE LINKER:--exclude-libs,ALL LINKER:--no-undefined)
  set_target_properties(tessera_ddraw PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH $ORIGIN/tessera)
endif()
add_library(Tessera::DirectDraw ALIAS tessera_ddraw)
set_target_properties(tessera_ddraw PROPERTIES EXPORT_NAME DirectDraw)
