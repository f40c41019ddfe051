# Copy this folder to start a game:
#   cmake -B build -DCMAKE_PREFIX_PATH=<where Tessera is installed> && cmake --build build && build/my_game
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Debug, Release or RelWithDebInfo")
project(my_game LANGUAGES CXX)

find_package(Tessera REQUIRED)

add_executable(my_game main.cpp)
target_link_libraries(my_game PRIVATE Tessera::Tessera)

# The first run fails, since there is no picture yet. Look at it, then: TESSERA_APPROVE=1 ctest --test-dir build
enable_testing()
add_test(NAME picture COMMAND my_game --check golden/start.png WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
