#!/usr/bin/env bash
# crashing_driver_test.sh DRIVER TESSERA MODEL PLUGIN_HOST LIBRARY: real programs meet a Vulkan driver that crashes.
set -euo pipefail
driver=$1 tessera=$2 model=$3 host=$4 library=$5
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO" >&2' ERR
cd "$work"
ulimit -c 0

cp "$driver" driver.so
echo '{"file_format_version": "1.0.0", "ICD": {"api_version": "1.3.0", "library_path": "./driver.so"}}' >driver.json
export VK_DRIVER_FILES=$work/driver.json TESSERA_CACHE_DIR=$work/cache
render() { TESSERA_RENDERER=$1 "$tessera" render "$model" --size 48x32 -o "$2"; }

# A program that links the library probes, and so never meets the crash.
render software expected.png
render vulkan,software survived.png
cmp expected.png survived.png
if render vulkan none.png 2>error; then false; fi
grep -qF 'crashed while starting (Segmentation fault)' error

# One that loads it later cannot be probed, and must not be run again. It crashes once.
export TESSERA_RENDERER=vulkan,software TESSERA_CACHE_DIR=$work/other
if { "$host" "$library"; } 2>/dev/null; then false; fi
"$host" "$library"
[[ $(wc -l <runs) == 2 ]]
