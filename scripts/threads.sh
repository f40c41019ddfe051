#!/usr/bin/env bash
# Builds the `tsan` preset, and runs the tests of the threaded parts under ThreadSanitizer.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

build=$PWD/build/tsan
# Each test program, and those of its tests that use threads.
declare -A tests=(
    [threads]='*'
    [startup]='RenderThread.*:Shutdown*:Fallback.*:Presenting.*'
    [software_mesh]='WorkerPool.*:SameBytes.ForAnyThreadCount'
)
programs=("${!tests[@]}")
export TSAN_OPTIONS=halt_on_error=1:second_deadlock_stack=1

# The sanitizer cannot start where the kernel randomises more than 28 bits of each address. The build runs a sanitized
# program too. Some containers forbid turning that off.
fixed_addresses=(setarch -R)
if ! "${fixed_addresses[@]}" true 2>/dev/null; then
    fixed_addresses=()
    echo "threads.sh: addresses stay random. If the sanitizer cannot start, set vm.mmap_rnd_bits to 28." >&2
fi

cmake --preset tsan >/dev/null
"${fixed_addresses[@]}" cmake --build "$build" --parallel "$(nproc)" --target "${programs[@]/%/_test}"
for program in "${programs[@]}"; do
    timeout 900 "${fixed_addresses[@]}" "$build/bin/${program}_test" --gtest_brief=1 "--gtest_filter=${tests[$program]}"
done
