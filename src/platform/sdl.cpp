#include "platform/sdl.hpp"

#include "base/fail.hpp"
#include "platform/system.hpp"

namespace tessera::platform {
namespace {

constexpr const char* kLibraryName = "libSDL3.so.0";

/// A copy that the program has already loaded is found by its name, and must come first: it owns borrowed windows.
void* OpenSdl() {
    // Tessera carries its own copy in lib/tessera, and is itself in lib or, linked statically, in bin.
    const std::filesystem::path own = OwnBinary().parent_path();
    const std::filesystem::path places[] = {kLibraryName, own / kLibraryName, own / "tessera" / kLibraryName,
                                            own / "../lib/tessera" / kLibraryName};
    for (const auto& place : places) {
        void* library = OpenLibrary(place);
        const auto version = library ? reinterpret_cast<int (*)()>(FindSymbol(library, "SDL_GetVersion")) : nullptr;
        if (version && version() >= SDL_VERSIONNUM(3, 2, 0)) return library;
    }
    Fail<StartupError>("SDL 3.2 or later ({}) was not found on the system or beside Tessera", kLibraryName);
}

}  // namespace

void* SdlSymbol(const char* name) {
    static void* const library = OpenSdl();
    void* symbol = FindSymbol(library, name);
    if (!symbol) Fail<StartupError>("this version of SDL has no {}", name);
    return symbol;
}

void SdlFree::operator()(void* memory) const { TESSERA_SDL(free)(memory); }

void CheckSdl(bool succeeded, std::string_view what) {
    if (!succeeded) Fail<Error>("{} failed: {}", what, TESSERA_SDL(GetError)());
}

}  // namespace tessera::platform
