# The probes use only the public API, so they can be linked with the shared library or with its inner parts.
add_library(tessera_probes OBJECT capability_probes.cpp climb.cpp feature_probes.cpp format_probes.cpp limit_probes.cpp
                                  probes.cpp tiny_effects.cpp)
target_include_directories(tessera_probes PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_compile_definitions(tessera_probes PRIVATE $<$<NOT:$<BOOL:${TESSERA_BUILD_SHARED}>>:TESSERA_STATIC>)
target_link_libraries(tessera_probes PRIVATE tessera_common)
tessera_use_precompiled(tessera_probes ${TESSERA_COLD_HEADERS})
tessera_add_effect(tessera_probes NAME lime FRAGMENT lime.frag)
