// What Tessera asks of the operating system, apart from windows.
#pragma once

#include <filesystem>
#include <string>

namespace tessera::platform {

/// Empty if it is not set. UTF-8.
std::string EnvironmentVariable(const char* name);

/// Tessera's folder in the user's cache, or TESSERA_CACHE_DIR; it is made if need be. Empty if there can be none.
std::filesystem::path CacheFolder();

/// A shared library, which is never unloaded; null if it cannot be loaded.
void* OpenLibrary(const std::filesystem::path& name);
/// Null if the library lacks it.
void* FindSymbol(void* library, const char* name);

/// The shared library or, in a static build, the program that holds Tessera's code.
std::filesystem::path OwnBinary();

}  // namespace tessera::platform
