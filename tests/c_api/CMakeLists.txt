tessera_test(c_api PUBLIC_API SOURCES c_api_test.cpp LINK tessera_base)
