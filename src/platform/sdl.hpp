// SDL3, loaded on first use, so that a program with no window does not need it.
#pragma once

#include <SDL3/SDL.h>

#include <memory>
#include <string_view>

namespace tessera::platform {

/// Throws StartupError if SDL 3.2 or later cannot be loaded. SDL is never unloaded.
void* SdlSymbol(const char* name);

/// Throws an Error that gives SDL's reason why `what` failed, unless `succeeded`.
void CheckSdl(bool succeeded, std::string_view what);

struct SdlFree {
    void operator()(void* memory) const;
};
/// Memory that SDL allocated for its caller.
template <class T>
using SdlMemory = std::unique_ptr<T, SdlFree>;

template <class Function, std::size_t Length>
struct SdlName {
    char text[Length]{};

    constexpr SdlName(Function* /*type*/, const char (&name)[Length]) {
        for (std::size_t i = 0; i < Length; ++i) text[i] = name[i];
    }
    using Pointer = Function*;
};

template <SdlName Name>
auto SdlFunction() {
    static const auto function = reinterpret_cast<typename decltype(Name)::Pointer>(SdlSymbol(Name.text));
    return function;
}

}  // namespace tessera::platform

/// `TESSERA_SDL(RenderClear)(renderer)` calls SDL_RenderClear, which is looked up once.
#define TESSERA_SDL(name) \
    (::tessera::platform::SdlFunction<::tessera::platform::SdlName(decltype(&SDL_##name){}, "SDL_" #name)>())
