add_library(tessera_oracle_lib STATIC cases.cpp scenes.cpp)
target_include_directories(tessera_oracle_lib PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_include_directories(tessera_oracle_lib SYSTEM PUBLIC ${JSON_INCLUDE_DIR})
target_link_libraries(tessera_oracle_lib PUBLIC tessera_internals)
tessera_use_precompiled(tessera_oracle_lib ${TESSERA_COLD_HEADERS})

add_executable(tessera_oracle main.cpp)
target_link_libraries(tessera_oracle PRIVATE tessera_oracle_lib)
tessera_use_precompiled(tessera_oracle ${TESSERA_COLD_HEADERS})
