#!/usr/bin/env bash
# cross.sh windows|arm [CTEST_OPTION...]: cross-builds the tests that suit the target, and runs them under Wine or qemu.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/packages.sh
source scripts/packages.sh

target=${1:-}
shift || true
build=$PWD/build/$target
programs=(directdraw same_bytes software_mesh)

case $target in
windows)
    packages=(g++-mingw-w64-x86-64-posix wine wine64 xvfb libgl-dev libgl1-mesa-dri libglx-mesa0 mesa-vulkan-drivers)
    programs+=(conformance directx win32)
    ;;
arm) packages=(g++-aarch64-linux-gnu qemu-user) ;;
*)
    echo "usage: scripts/cross.sh windows|arm [CTEST_OPTION...]" >&2
    exit 2
    ;;
esac

# A display and a Wine prefix of the build's own. Without a virtual desktop Wine cannot change the display's mode.
start_wine() {
    export WINEPREFIX=$build/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe=;winedbg.exe='
    local number
    exec {pipe}< <(exec Xvfb -displayfd 1 -screen 0 1024x768x24 -nolisten tcp -noreset 2>/dev/null)
    xvfb=$!
    trap 'wineserver -k || true; kill "$xvfb"' EXIT
    read -r -u "$pipe" number
    export DISPLAY=:$number
    if [[ ! -e $WINEPREFIX/ready ]]; then
        wine reg add 'HKCU\Software\Wine\Explorer' /v Desktop /d Default /f &>"$build/wine.log"
        wine reg add 'HKCU\Software\Wine\Explorer\Desktops' /v Default /d 1024x768 /f &>>"$build/wine.log"
        wineserver -w
        touch "$WINEPREFIX/ready"
    fi
    # Keeps Wine's services and desktop alive. Started by a test, they would hold the pipes that CTest waits on.
    wine start /min notepad &>>"$build/wine.log"
}

# Shaders are compiled on this machine.
if [[ -z ${TESSERA_HOST_KERNELGEN:-} ]]; then
    install_for_build
    cmake --preset release >/dev/null
    cmake --build build/release --parallel "$(nproc)" --target tessera_kernelgen
    TESSERA_HOST_KERNELGEN=$PWD/build/release/bin/tessera_kernelgen
fi
install_packages "${packages[@]}" libgtest-dev libgmock-dev

cmake --preset "$target" -DTESSERA_HOST_KERNELGEN="$TESSERA_HOST_KERNELGEN" | { grep 'Left out' >&2 || true; }
cmake --build "$build" --parallel "$(nproc)" --target "${programs[@]/%/_test}"

[[ $target != windows ]] || start_wine
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --timeout 600 \
    --tests-regex "^($(IFS='|' && echo "${programs[*]}"))" "$@"
