tessera_benchmark(scaling SOURCES scaling.cpp LINK tessera)
