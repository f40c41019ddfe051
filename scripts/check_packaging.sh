#!/usr/bin/env bash
# check_packaging.sh BUILD [all]: uses Tessera as other projects do, with the checkout and its libraries out of reach.
# BUILD is a finished shared build. 'all' also builds the last commit from source: static, and as a subproject.
set -euo pipefail
build=$(realpath "$1")
root=$(realpath "$(dirname "$0")/..")
dependencies=$(realpath -m "$(sed -n 's/^TESSERA_EXTRA_PREFIX:[A-Z]*=//p' "$build/CMakeCache.txt")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2; echo "failed: $*" >&2; exit 1; }; }

# Runs a command that sees an empty folder in place of each of the three. Nothing changes for other processes.
hidden() {
    local namespaces=(--mount)
    ((EUID == 0)) || namespaces+=(--map-root-user)
    # shellcheck disable=SC2016
    unshare "${namespaces[@]}" sh -ec \
        'for folder in "$1" "$2" "$3"; do [ ! -d "$folder" ] || mount -t tmpfs none "$folder"; done; shift 3; exec "$@"' \
        sh "$build" "$dependencies" "$root" "$@"
}
apart() { quietly hidden "$@"; }

if ! hidden test ! -e "$root/CMakeLists.txt"; then
    echo "packaging: cannot hide the checkout; this needs root, or a system that allows user namespaces" >&2
    exit 1
fi

cp -r "$root/tests/projects/consumer" "$root/tests/cli/triangle.gltf" "$root/examples/hello_c.c" .
cp "$root"/examples/{hello.cpp,directdraw/palette_cycling.c} consumer/

# consume NAME [CMAKE OPTION...]: hello must draw the same picture however it was built.
consume() {
    echo "packaging: $1"
    apart cmake -S consumer -B "build-$1" -G Ninja "${@:2}"
    apart cmake --build "build-$1" --target hello
    apart "build-$1/hello" sprite.png out.png
    [[ -f hello.png ]] || cp out.png hello.png
    cmp hello.png out.png
}

check_prefix() {
    local prefix=$work/$1 name=${1//\//-} flags
    if { cat "$prefix"/lib*/cmake/Tessera/* "$prefix"/lib*/pkgconfig/*; readelf -d "$prefix"/bin/*; } |
        grep -F -e "$root" -e "$build" -e "$dependencies"; then
        echo "packaging: $1 names the place where it was built" >&2
        exit 1
    fi
    apart "$prefix/bin/tessera" render triangle.gltf -o sprite.png --size 32x32
    consume "$name" -DCMAKE_PREFIX_PATH="$prefix"
    apart cmake --build "build-$name" --target palette_cycling
    if compgen -G "$prefix/lib*/tessera/libSDL3*" >/dev/null; then
        apart env SDL_VIDEO_DRIVER=offscreen LD_DEBUG=libs "$prefix/bin/tessera" view triangle.gltf --renderer software --exit-after 1
        grep -q "calling init: $prefix/.*libSDL3" log || { echo "packaging: SDL did not come from $1" >&2; exit 1; }
        apart env SDL_VIDEO_DRIVER=offscreen "build-$name/palette_cycling" 3
    fi
    read -ra flags < <(PKG_CONFIG_PATH=$(echo "$prefix"/lib*/pkgconfig) pkg-config --cflags --libs tessera)
    apart cc -std=c99 -pedantic-errors hello_c.c -o hello_c "${flags[@]}"
    apart ./hello_c out.png
}

quietly cmake --install "$build" --prefix "$work/first"
mv first moved
[[ ! -d $build/lib/tessera ]] || diff -r "$build/lib/tessera" moved/lib*/tessera
check_prefix moved
apart cmake --build build-moved --target effect
apart build-moved/effect

echo "packaging: exported symbols"
if nm -DC --defined-only moved/lib*/libtessera.so | cut -c20- | grep -vE '^((typeinfo|typeinfo name|vtable) for |non-virtual thunk to )?(tessera::[A-Z]|tessera::operator|tessera_|.* tessera::ContentManager::Load<)'; then
    exit 1
fi

echo "packaging: starter project"
cp -r moved/share/tessera/starter .
apart cmake -S starter -B build-starter -G Ninja -DCMAKE_PREFIX_PATH="$work/moved"
apart cmake --build build-starter
apart env TESSERA_APPROVE=1 ctest --test-dir build-starter
apart ctest --test-dir build-starter

quietly cpack --config "$build/CPackConfig.cmake" -B packages
mkdir archive
tar -xf packages/tessera-*.tar.gz -C archive --strip-components=1
check_prefix archive
dpkg-deb --extract packages/tessera_*.deb deb
check_prefix deb/usr

if [[ ${2:-} == all ]]; then
    # Unoptimised, and for one instruction set, since only the build rules are on trial.
    cheap=(-DCMAKE_BUILD_TYPE=None -DTESSERA_QUICK=ON)
    git init --quiet --bare repository.git
    git -C repository.git fetch --quiet --update-shallow "$root" HEAD:refs/heads/trial
    consume fetched "${cheap[@]}" -DREPOSITORY="file://$work/repository.git" -DCOMMIT=trial
    mv build-fetched/_deps/tessera-src source
    consume subdirectory "${cheap[@]}" -DSOURCE="$work/source" -DTESSERA_{BUILD_SHARED=OFF,BUILD_TOOLS=ON,INSTALL=ON}
    apart cmake --build build-subdirectory --target tessera_cli tessera_kernelgen
    apart cmake --install build-subdirectory/tessera --prefix "$work/static"
    rm -rf source build-subdirectory
    check_prefix static
fi
echo "packaging: clean"
