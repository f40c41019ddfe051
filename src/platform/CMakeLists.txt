tessera_module(platform SOURCES input_collector.cpp presentation_transform.cpp window.cpp)
tessera_module(presenter HOT SOURCES pixel_presenter.cpp SIMD present_kernels.cpp)

if(WIN32)
  add_subdirectory(win32)
  return()
endif()
target_sources(tessera_platform PRIVATE probe_process_linux.cpp system_posix.cpp)

find_path(SDL3_INCLUDE_DIR SDL3/SDL.h HINTS ${TESSERA_EXTRA_PREFIX}/include)
find_library(SDL3_LIBRARY SDL3 HINTS ${TESSERA_EXTRA_PREFIX}/lib)
find_path(XINPUT2_INCLUDE_DIR X11/extensions/XInput2.h)
if(SDL3_INCLUDE_DIR AND SDL3_LIBRARY AND XINPUT2_INCLUDE_DIR AND NOT CMAKE_CROSSCOMPILING)
  # Searched last, so that nothing else in SDL's prefix hides the system's headers. SDL itself is loaded at run time.
  add_library(tessera_sdl_headers INTERFACE IMPORTED GLOBAL)
  target_compile_options(tessera_sdl_headers INTERFACE -idirafter${SDL3_INCLUDE_DIR})
  tessera_module(platform_sdl SOURCES sdl.cpp sdl_input.cpp sdl_video.cpp sdl_window.cpp x11_click_echoes.cpp
                 x11_error_guard.cpp
                 LINK $<BUILD_INTERFACE:tessera_sdl_headers>)
else()
  target_sources(tessera_platform PRIVATE no_window_system.cpp)
  tessera_left_out("windows" "Install SDL 3.2 or later (conda-forge: sdl3), and libxi-dev.")
endif()
