// Reference counting, and the boundary that no exception crosses.
#pragma once

#include <ddraw.h>

#include <atomic>
#include <cstring>
#include <memory>
#include <new>
#include <string>

#include "tessera/math.hpp"

namespace tessera::directdraw {

inline thread_local std::string lastError;

/// Runs `work`, which returns an HRESULT, and turns an exception into one.
template <class Work>
HRESULT Guarded(const Work& work) noexcept {
    try {
        return work();
    } catch (const std::bad_alloc&) {
        return DDERR_OUTOFMEMORY;
    } catch (const std::exception& error) {
        lastError = error.what();
        return DDERR_GENERIC;
    }
}

/// Writes a method's one result.
template <class T, class Value>
HRESULT Answer(T* place, const Value& value) {
    if (!place) return DDERR_INVALIDPARAMS;
    *place = T(value);
    return DD_OK;
}

template <class Interface>
inline constexpr const GUID* kIdOf = nullptr;
template <>
inline constexpr const GUID* kIdOf<IDirectDraw> = &IID_IDirectDraw;
template <>
inline constexpr const GUID* kIdOf<IDirectDraw2> = &IID_IDirectDraw2;
template <>
inline constexpr const GUID* kIdOf<IDirectDrawSurface> = &IID_IDirectDrawSurface;
template <>
inline constexpr const GUID* kIdOf<IDirectDrawSurface2> = &IID_IDirectDrawSurface2;
template <>
inline constexpr const GUID* kIdOf<IDirectDrawPalette> = &IID_IDirectDrawPalette;
template <>
inline constexpr const GUID* kIdOf<IDirectDrawClipper> = &IID_IDirectDrawClipper;

/// One count for all of an object's interfaces. It starts at 1.
template <class First, class... Others>
class ComObject : public First, public Others... {
public:
    ComObject() = default;
    ComObject(const ComObject&) = delete;
    ComObject& operator=(const ComObject&) = delete;
    virtual ~ComObject() = default;

    HRESULT QueryInterface(REFIID id, LPVOID* object) final {
        if (!object) return DDERR_INVALIDPARAMS;
        const auto is = [&](const GUID* known) { return std::memcmp(&id, known, sizeof id) == 0; };
        *object = is(&IID_IUnknown) || is(kIdOf<First>) ? static_cast<First*>(this) : nullptr;
        ((*object = is(kIdOf<Others>) ? static_cast<Others*>(this) : *object), ...);
        // Surfaces have always had an error of their own for this.
        if (!*object) return kIdOf<First> == &IID_IDirectDrawSurface ? E_INVALIDARG : E_NOINTERFACE;
        AddRef();
        return DD_OK;
    }
    ULONG AddRef() final { return ++references_; }
    ULONG Release() final {
        const ULONG left = --references_;
        if (left == 0) delete this;
        return left;
    }

private:
    std::atomic<ULONG> references_ = 1;
};

struct Releaser {
    template <class T>
    void operator()(T* object) const {
        object->Release();
    }
};
template <class T>
using Reference = std::unique_ptr<T, Releaser>;

/// A further reference to `object`, which may be null.
template <class T>
Reference<T> Share(T* object) {
    if (object) object->AddRef();
    return Reference<T>(object);
}

/// Gives the caller a reference to `object`, or the error `ifNull`.
template <class Interface, class T>
HRESULT HandOut(Interface** place, T* object, HRESULT ifNull) {
    if (!place) return DDERR_INVALIDPARAMS;
    *place = Share(object).release();
    return object ? DD_OK : ifNull;
}

/// The object behind any of its interfaces: programs cast freely between the generations.
template <class T>
T* ObjectOf(IUnknown* anyInterface) {
    return static_cast<T*>(dynamic_cast<void*>(anyInterface));  // NOLINT(bugprone-casting-through-void)
}

/// Empty if it is inverted, or has a side that no int can hold.
inline Rect ToRect(const RECT& rect) {
    const std::int64_t width = std::int64_t{rect.right} - rect.left, height = std::int64_t{rect.bottom} - rect.top;
    if (width <= 0 || height <= 0 || width > INT32_MAX || height > INT32_MAX) return {};
    return {rect.left, rect.top, int(width), int(height)};
}

inline RECT ToCorners(const Rect& rect) { return {rect.x, rect.y, rect.x + rect.width, rect.y + rect.height}; }

}  // namespace tessera::directdraw
