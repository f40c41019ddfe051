tessera_module(c_api SOURCES device.cpp effects.cpp errors.cpp resources.cpp sprites.cpp)
