# Loops over every pixel or vertex of a file.
tessera_module(
  codecs HOT
  SOURCES images/bmp.cpp images/codecs.cpp images/exif.cpp images/golden.cpp images/image_files.cpp
          models/geometry.cpp
  SIMD images/row_kernels.cpp models/deform_kernels.cpp)
tessera_module(
  content
  SOURCES content_manager.cpp
          fonts/bmfont.cpp
          fonts/font_files.cpp
          gltf/document.cpp
          gltf/materials.cpp
          gltf/meshes.cpp
          gltf/scene.cpp
          images/dds.cpp
          images/texture_data.cpp
          images/textures.cpp
          json.cpp
          left_out.cpp
          loading.cpp
          models/animation.cpp
          models/deformable.cpp
          models/model.cpp
          models/model_draw.cpp
          models/model_files.cpp
          xnb/assets.cpp
          xnb/container.cpp
          xnb/effect.cpp
          xnb/model.cpp
          xnb/reader.cpp)

find_path(JSON_INCLUDE_DIR nlohmann/json.hpp REQUIRED)
target_include_directories(tessera_content SYSTEM PRIVATE ${JSON_INCLUDE_DIR})

# tessera_format(<NAME> <module> <source> <Debian packages> HEADERS ... [LIBRARIES ...]) adds a format whose libraries
# may be missing.
function(tessera_format name module source packages)
  cmake_parse_arguments(PARSE_ARGV 4 arg "" "" "HEADERS;LIBRARIES")
  set(folders "")
  set(libraries "")
  foreach(header IN LISTS arg_HEADERS)
    string(MAKE_C_IDENTIFIER TESSERA_${header} variable)
    find_path(${variable} ${header} PATH_SUFFIXES freetype2 harfbuzz stb)
    list(APPEND folders ${${variable}})
  endforeach()
  foreach(library IN LISTS arg_LIBRARIES)
    find_library(TESSERA_${library}_LIBRARY ${library})
    list(APPEND libraries ${TESSERA_${library}_LIBRARY})
  endforeach()
  if("${folders};${libraries}" MATCHES "NOTFOUND")
    tessera_left_out("${name} files" "Install ${packages}.")
    set_property(SOURCE left_out.cpp APPEND PROPERTY COMPILE_DEFINITIONS TESSERA_WITHOUT_${name})
    return()
  endif()
  target_sources(tessera_${module} PRIVATE ${source})
  target_include_directories(tessera_${module} SYSTEM PRIVATE ${folders})
  target_link_libraries(tessera_${module} PRIVATE ${libraries})
endfunction()

tessera_format(PNG codecs images/png.cpp "libspng-dev and libdeflate-dev" HEADERS spng.h libdeflate.h
               LIBRARIES spng deflate)
tessera_format(JPEG content images/jpeg.cpp libjpeg-dev HEADERS jpeglib.h LIBRARIES jpeg)
tessera_format(TGA content images/tga.cpp libstb-dev HEADERS stb_image.h)
tessera_format(TTF content fonts/outline_font.cpp "libfreetype-dev and libharfbuzz-dev" HEADERS ft2build.h hb-ft.h
               LIBRARIES freetype harfbuzz)
tessera_format(PACKED_XNB content xnb/compression.cpp "libmspack-dev and liblz4-dev" HEADERS mspack.h lz4.h
               LIBRARIES mspack lz4)
set_source_files_properties(images/png.cpp PROPERTIES COMPILE_OPTIONS -fopenmp-simd SKIP_PRECOMPILE_HEADERS ON)

find_file(TESSERA_DEFAULT_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts TTF
          NO_CMAKE_FIND_ROOT_PATH)
set(escaped_font "")
if(TESSERA_DEFAULT_FONT)
  # Escaping takes a second, so the source is named for the font's hash and is made only once.
  file(MD5 ${TESSERA_DEFAULT_FONT} font_hash)
else()
  tessera_left_out("the default font" "Install fonts-dejavu-core.")
endif()
set(font_source ${CMAKE_CURRENT_BINARY_DIR}/default_font${font_hash}.cpp)
if(${CMAKE_CURRENT_SOURCE_DIR}/fonts/default_font.cpp.in IS_NEWER_THAN ${font_source})
  if(TESSERA_DEFAULT_FONT)
    file(READ ${TESSERA_DEFAULT_FONT} hex HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" escaped_font ${hex})
  endif()
  configure_file(fonts/default_font.cpp.in ${font_source} @ONLY)
endif()
target_sources(tessera_content PRIVATE ${font_source})
