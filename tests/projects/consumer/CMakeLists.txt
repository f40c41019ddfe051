# Builds programs against Tessera from a folder (SOURCE), a git repository (REPOSITORY) or an installation.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C CXX)

if(SOURCE)
  add_subdirectory(${SOURCE} tessera EXCLUDE_FROM_ALL)
elseif(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Tessera GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(Tessera)
else()
  find_package(Tessera 0.1 REQUIRED)
endif()

add_executable(hello hello.cpp)
target_link_libraries(hello PRIVATE Tessera::Tessera)

add_executable(palette_cycling palette_cycling.c)
target_link_libraries(palette_cycling PRIVATE Tessera::DirectDraw)

add_executable(effect effect.cpp)
target_link_libraries(effect PRIVATE Tessera::Tessera)
tessera_add_effect(effect NAME swap FRAGMENT swap.frag INCLUDE_DIRECTORIES glsl DEFINES ORDER=bgra)
