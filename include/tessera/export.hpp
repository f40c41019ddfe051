// Marks the symbols that the shared library exports. Valid as C too.
#pragma once

#if defined(TESSERA_STATIC)
#define TESSERA_API
#elif defined(_WIN32) && defined(TESSERA_BUILDING)
#define TESSERA_API __declspec(dllexport)
#elif defined(_WIN32)
#define TESSERA_API __declspec(dllimport)
#else
#define TESSERA_API __attribute__((visibility("default")))
#endif
