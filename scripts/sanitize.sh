#!/usr/bin/env bash
# Builds the `sanitize` preset, runs the tests in it, and then each fuzzer.
#   sanitize.sh        each fuzzer tries the same few thousand inputs every time
#   sanitize.sh full   each runs for 15 minutes, and keeps its corpus for the next time
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

case ${1:-} in
'' | full) ;;
*) echo "usage: sanitize.sh [full]" >&2 && exit 2 ;;
esac

build=$PWD/build/sanitize
export ASAN_OPTIONS=detect_odr_violation=0:handle_abort=1:quarantine_size_mb=32 UBSAN_OPTIONS=print_stacktrace=1

cmake --preset sanitize >/dev/null
cmake --build "$build" --parallel "$(nproc)"

# Of the set-ups that repeat one program, only a few are run.
repeats='^oracle_(vulkan|opengl|sdl|freedirect)|_(opengles|sdl|vulkan|opengl)_debug_render|oldest|opengles|software_(flush|threads_1)'
# Graphics drivers and window systems leak, so leaks are looked for only where none is loaded.
driverless='^(base|conformance_(software|freedirect).*|content|faults|oracle_software|pixel.*|properties|soak|software_mesh|sprite_renderer)$'
run_tests() { ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --timeout 900 --label-exclude long "$@"; }
run_tests --exclude-regex "$repeats" --tests-regex "$driverless"
ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 run_tests --exclude-regex "$repeats|$driverless"

# fuzz TARGET CORPORA [OPTION...]
fuzz() {
    local log=$build/fuzz/$1.log corpus=$2/$1 fuzzer=("$build/bin/fuzzer" "--target=$1")
    "${fuzzer[@]}" "--seeds=$corpus"
    if "${fuzzer[@]}" "$corpus" "${@:3}" -timeout=600 -malloc_limit_mb=512 -rss_limit_mb=3000 -len_control=0 \
        "-artifact_prefix=$build/fuzz/$1-" >"$log" 2>&1; then
        echo "fuzzer $1: $(tail -n 1 "$log")"
    else
        tail -n 80 "$log" >&2
        return 1
    fi
}
export -f fuzz
export build

if [[ ${1:-} == full ]]; then
    options=("${TESSERA_CORPUS:-$build/corpus}" -max_total_time=900)
else
    rm -rf "$build/fuzz"
    # Addresses and time must not steer the mutations, or two runs would differ.
    options=("$build/fuzz" -runs=1500 -seed=1 -use_cmp=0 -reload=0)
fi
mkdir -p "$build/fuzz"
"$build/bin/fuzzer" | xargs -P "$(nproc)" -I '{}' bash -c 'fuzz "$@"' - '{}' "${options[@]}"
