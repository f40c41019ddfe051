tessera_benchmark(recording SOURCES recording.cpp LINK tessera)
