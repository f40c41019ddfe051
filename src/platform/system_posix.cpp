#include <dlfcn.h>
#include <link.h>

#include <cstdlib>

#include "platform/system.hpp"

namespace tessera::platform {

std::string EnvironmentVariable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

std::filesystem::path CacheFolder() {
    std::filesystem::path folder = EnvironmentVariable("TESSERA_CACHE_DIR");
    if (folder.empty()) {
        const std::filesystem::path cache = EnvironmentVariable("XDG_CACHE_HOME"), home = EnvironmentVariable("HOME");
        if (!cache.is_absolute() && !home.is_absolute()) return {};
        folder = (cache.is_absolute() ? cache : home / ".cache") / "tessera";
    }
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    return error ? std::filesystem::path() : folder;
}

void* OpenLibrary(const std::filesystem::path& name) { return dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL); }

void* FindSymbol(void* library, const char* name) { return dlsym(library, name); }

std::filesystem::path OwnBinary() {
    Dl_info info{};
    link_map* map = nullptr;
    dladdr1(reinterpret_cast<void*>(&OwnBinary), &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
    std::error_code error;
    return std::filesystem::canonical(map && *map->l_name ? map->l_name : "/proc/self/exe", error);
}

}  // namespace tessera::platform
