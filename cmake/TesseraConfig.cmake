# find_package(Tessera) gives the target Tessera::Tessera.
include(CMakeFindDependencyMacro)
find_dependency(glm CONFIG)
include(${CMAKE_CURRENT_LIST_DIR}/TesseraTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/TesseraEffects.cmake)
