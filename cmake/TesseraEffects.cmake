# Compiles GLSL effects at build time. The installed package holds this file too.

# Says where the parts are. They are global, so that a project which adds Tessera as a folder finds them.
function(_tessera_set_up_effects)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "GENERATOR;SHADERS" "INCLUDES;SYSTEM_INCLUDES;OPTIONS")
  foreach(part GENERATOR SHADERS INCLUDES SYSTEM_INCLUDES OPTIONS)
    set_property(GLOBAL PROPERTY TESSERA_EFFECT_${part} "${arg_${part}}")
  endforeach()
endfunction()

# tessera_add_effect(<target> NAME <name> {[VERTEX <file>] FRAGMENT <file> | COMPUTE <file>}
#                    [INCLUDE_DIRECTORIES <folder>...] [DEFINES <name>[=<value>]...])
#
# Adds the effect's SPIR-V and CPU kernels to a target of the current folder. The header "<name>.hpp" then declares
# tessera::generated::<name>, from which a ShaderEffect or a ComputeEffect is made.
function(tessera_add_effect target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;VERTEX;FRAGMENT;COMPUTE" "INCLUDE_DIRECTORIES;DEFINES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_NAME MATCHES "^[A-Za-z][A-Za-z0-9_]*$")
    message(FATAL_ERROR "tessera_add_effect needs a NAME that is a C++ identifier, and takes no other arguments than "
                        "VERTEX, FRAGMENT, COMPUTE, INCLUDE_DIRECTORIES and DEFINES")
  endif()
  if((arg_COMPUTE AND (arg_VERTEX OR arg_FRAGMENT)) OR NOT (arg_COMPUTE OR arg_FRAGMENT))
    message(FATAL_ERROR "tessera_add_effect(${arg_NAME}) needs FRAGMENT, with or without VERTEX, or else COMPUTE")
  endif()
  foreach(part GENERATOR SHADERS INCLUDES SYSTEM_INCLUDES OPTIONS)
    get_property(effect_${part} GLOBAL PROPERTY TESSERA_EFFECT_${part})
  endforeach()

  if(NOT effect_SYSTEM_INCLUDES)
    message(FATAL_ERROR "tessera_add_effect needs Highway's headers (libhwy-dev), or HIGHWAY_INCLUDE_DIR")
  elseif(NOT effect_GENERATOR)
    message(FATAL_ERROR "tessera_add_effect needs TESSERA_HOST_KERNELGEN: a tessera_kernelgen for this machine")
  endif()

  set(arguments "")
  set(files "")
  foreach(stage VERTEX FRAGMENT COMPUTE)
    if(arg_${stage})
      get_filename_component(file "${arg_${stage}}" ABSOLUTE)
      string(TOLOWER --${stage} option)
      list(APPEND arguments ${option} "${file}")
      list(APPEND files "${file}")
    endif()
  endforeach()
  if(arg_FRAGMENT AND NOT arg_VERTEX)
    list(APPEND arguments --sprite-vertex "${effect_SHADERS}/sprite.vert")
  endif()
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    get_filename_component(folder "${folder}" ABSOLUTE)
    list(APPEND arguments --include "${folder}")
  endforeach()
  if(WIN32)
    # OpenGL there has no translator at run time.
    list(APPEND arguments --embed glsl)
  endif()
  foreach(define IN LISTS arg_DEFINES)
    list(APPEND arguments --define "${define}")
  endforeach()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_effects")
  set(source "${folder}/${arg_NAME}_kernels.cpp")
  file(CONFIGURE OUTPUT "${folder}/${arg_NAME}.hpp" @ONLY CONTENT [[
// Written by tessera_add_effect. Do not edit.
#pragma once

namespace tessera::shader {
struct EmbeddedProgram;
}
namespace tessera::generated {
extern const shader::EmbeddedProgram @arg_NAME@;
}
]])
  add_custom_command(
    OUTPUT "${source}"
    COMMAND ${effect_GENERATOR} ${arg_NAME} "${source}" ${arguments}
    DEPENDS ${effect_GENERATOR} ${files}
    DEPFILE "${source}.d"
    COMMENT "Compiling the effect ${arg_NAME}"
    VERBATIM)
  # Only the kernels see Tessera's inner headers. They are optimised in every build, and never contracted.
  list(TRANSFORM effect_SYSTEM_INCLUDES PREPEND -idirafter)
  set_source_files_properties(
    "${source}"
    PROPERTIES COMPILE_OPTIONS "${effect_OPTIONS};${effect_SYSTEM_INCLUDES};-O2;-ffp-contract=off;-fno-fast-math"
               INCLUDE_DIRECTORIES "${effect_INCLUDES}"
               SKIP_PRECOMPILE_HEADERS ON
               SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE "${source}")
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()

include(${CMAKE_CURRENT_LIST_DIR}/TesseraEffectsSetup.cmake OPTIONAL)
