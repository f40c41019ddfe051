#!/usr/bin/env bash
# check_packaging.sh BUILD [all]: uses Tessera as other projects do, from outside the checkout.
# BUILD is a finished shared build. 'all' also builds the last commit from source: static, and as a subproject.
set -euo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/..")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2; echo "failed: $*" >&2; exit 1; }; }

cp -r "$root/tests/projects/consumer" "$root/tests/cli/triangle.gltf" "$root/examples/hello_c.c" .
cp "$root/examples/hello.cpp" consumer/

check_hello() {
    quietly "$1" sprite.png out.png
    [[ -f hello.png ]] || cp out.png hello.png
    cmp hello.png out.png
}

# consume NAME [CMAKE OPTION...]
consume() {
    echo "packaging: $1"
    quietly cmake -S consumer -B "build-$1" -G Ninja "${@:2}"
    quietly cmake --build "build-$1" --target hello
    check_hello "build-$1/hello"
}

check_prefix() {
    local prefix=$work/$1 flags
    # Nothing may lead back to the checkout, or to the libraries beside it.
    if { cat "$prefix"/lib*/cmake/Tessera/* "$prefix"/lib*/pkgconfig/*; readelf -d "$prefix"/bin/*; ldd "$prefix/bin/tessera"; } |
        grep -F -e "$root" -e "$build"; then
        exit 1
    fi
    quietly "$prefix/bin/tessera" render triangle.gltf -o sprite.png --size 32x32
    if compgen -G "$prefix/lib*/tessera/libSDL3*" >/dev/null; then
        SDL_VIDEO_DRIVER=offscreen LD_DEBUG=libs quietly "$prefix/bin/tessera" view triangle.gltf --renderer software --exit-after 1
        grep -q "calling init: $prefix/.*libSDL3" log || { echo "SDL did not come from $prefix" >&2; exit 1; }
    fi
    consume "${1//\//-}" -DCMAKE_PREFIX_PATH="$prefix"
    read -ra flags < <(PKG_CONFIG_PATH=$(echo "$prefix"/lib*/pkgconfig) pkg-config --cflags --libs tessera)
    quietly cc hello_c.c -o hello_c "${flags[@]}"
    quietly ./hello_c out.png
}

quietly cmake --install "$build" --prefix "$work/first"
mv first moved
check_prefix moved

echo "packaging: exported symbols"
if nm -DC --defined-only moved/lib*/libtessera.so | cut -c20- | grep -vE '^((typeinfo|typeinfo name|vtable) for |non-virtual thunk to )?(tessera::[A-Z]|tessera::operator|tessera_|.* tessera::ContentManager::Load<)'; then
    exit 1
fi

echo "packaging: starter project"
cp -r moved/share/tessera/starter .
quietly cmake -S starter -B build-starter -G Ninja -DCMAKE_PREFIX_PATH="$work/moved"
quietly cmake --build build-starter
TESSERA_APPROVE=1 quietly ctest --test-dir build-starter
quietly ctest --test-dir build-starter

quietly cpack --config "$build/CPackConfig.cmake" -B packages
mkdir archive
tar -xf packages/tessera-*.tar.gz -C archive --strip-components=1
check_prefix archive
dpkg-deb --extract packages/tessera_*.deb deb
check_prefix deb/usr

if [[ ${2:-} == all ]]; then
    # Unoptimised, and for one instruction set, since only the build rules are on trial.
    cheap=(-DCMAKE_BUILD_TYPE=None -DTESSERA_QUICK=ON)
    consume fetched "${cheap[@]}" -DREPOSITORY="file://$root" -DCOMMIT="$(git -C "$root" rev-parse HEAD)"
    mv build-fetched/_deps/tessera-src source
    consume subdirectory "${cheap[@]}" -DSOURCE="$work/source" -DTESSERA_{BUILD_SHARED=OFF,BUILD_TOOLS=ON,INSTALL=ON}
    quietly cmake --build build-subdirectory --target tessera_cli
    quietly cmake --install build-subdirectory/tessera --prefix "$work/static"
    rm -rf source build-subdirectory
    check_prefix static
fi
echo "packaging: clean"
