# Builds hello.cpp against Tessera from a folder (SOURCE), a git repository (REPOSITORY) or an installation.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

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
