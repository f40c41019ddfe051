# Lends this machine's header-only libraries to a cross compiler, through a folder that holds nothing else: its
# /usr/include would hide the target's C library.
set(TESSERA_LENT_HEADERS ${CMAKE_BINARY_DIR}/lent/include)
file(MAKE_DIRECTORY ${TESSERA_LENT_HEADERS}/GL)
foreach(name fmt glm hwy nlohmann spirv toml++ CLI vulkan vk_video KHR GL/glcorearb.h vma)
  foreach(prefix ${CMAKE_SOURCE_DIR}/.deps ${TESSERA_EXTRA_PREFIX} /usr)
    if(EXISTS ${prefix}/include/${name})
      file(CREATE_LINK ${prefix}/include/${name} ${TESSERA_LENT_HEADERS}/${name} SYMBOLIC)
    endif()
  endforeach()
endforeach()

list(APPEND CMAKE_FIND_ROOT_PATH ${CMAKE_BINARY_DIR}/lent)
list(APPEND CMAKE_INCLUDE_PATH /include)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_PROJECT_TOP_LEVEL_INCLUDES ${CMAKE_CURRENT_LIST_DIR}/packages.cmake)
