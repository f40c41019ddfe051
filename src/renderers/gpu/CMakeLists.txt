tessera_module(gpu HOT SOURCES context_claim.cpp index_shadow.cpp loop_guard.cpp lowering.cpp objects.cpp profile.cpp renderer.cpp transient_pool.cpp)
