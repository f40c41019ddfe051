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
    packages=("${mingw_packages[@]}" wine wine64 xvfb libgl-dev libgl1-mesa-dri libglx-mesa0 mesa-vulkan-drivers)
    programs+=(conformance directx win32)
    ;;
arm) packages=(g++-aarch64-linux-gnu qemu-user) ;;
*)
    echo "usage: scripts/cross.sh windows|arm [CTEST_OPTION...]" >&2
    exit 2
    ;;
esac

# A display and a Wine prefix of the build's own, in which nothing is left of an earlier run.
start_wine() {
    export WINEPREFIX=$build/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=;winemenubuilder.exe=;winedbg.exe='
    # Direct3D's command thread spins, and would take a core from the tests.
    export WINE_D3D_CONFIG=csmt=0
    export TESSERA_CACHE_DIR=$build/verdicts
    local log=$build/wine.log answer
    rm -rf "$TESSERA_CACHE_DIR" "$log"
    wineserver -k 2>/dev/null || true

    exec {pipe}< <(exec Xvfb -displayfd 1 -screen 0 1024x768x24 -nolisten tcp -noreset 2>>"$log")
    xvfb=$!
    trap 'wineserver -k || true; kill "$xvfb"' EXIT
    read -r -t 120 -u "$pipe" answer || give_up "Xvfb did not start" "$log"
    export DISPLAY=:$answer

    if [[ ! -e $WINEPREFIX/ready ]]; then
        rm -rf "$WINEPREFIX"
        # Without a virtual desktop Wine cannot change the display's mode.
        {
            timeout 600 wine reg add 'HKCU\Software\Wine\Explorer' /v Desktop /d Default /f &&
                timeout 120 wine reg add 'HKCU\Software\Wine\Explorer\Desktops' /v Default /d 1024x768 /f &&
                timeout 120 wineserver -w
        } &>>"$log" || give_up "Wine's prefix could not be made" "$log"
        touch "$WINEPREFIX/ready"
    fi

    # Started by a test, Wine's services and desktop would hold the pipes that CTest waits on.
    coproc keeper { exec wine "$build/bin/desktop_keeper.exe" 2>>"$log"; }
    read -r -t 120 -u "${keeper[0]}" answer || give_up "Wine's desktop did not start" "$log"
}

# give_up REASON LOG
give_up() {
    echo "cross.sh: $1" >&2
    cat "$2" >&2
    exit 1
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
export TESSERA_TEST_CASE_SECONDS=${TESSERA_TEST_CASE_SECONDS:-300}
ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --timeout 900 --no-tests=error --label-exclude long \
    --tests-regex "^($(IFS='|' && echo "${programs[*]}"))" "$@"
