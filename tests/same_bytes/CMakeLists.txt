tessera_test(same_bytes SOURCES same_bytes_test.cpp)
tessera_add_effect(same_bytes_test NAME functions FRAGMENT functions.frag)
