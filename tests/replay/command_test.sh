#!/usr/bin/env bash
# command_test.sh TESSERA MODEL [EXAMPLE...]: captures programs, and replays them as a user does.
set -euo pipefail
tessera=$(realpath "$1") model=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO" >&2' ERR
cd "$work"

TESSERA_CAPTURE="é bug.capture" "$tessera" render "$model" --size 48x32 -o drawn.png
TESSERA_RENDERER=headless "$tessera" replay "é bug.capture" --renderer software -o "new/out put" | grep -q 'Read-backs: 1'
cmp drawn.png "new/out put/read-0001.png"

head -c 100 "é bug.capture" >short.capture
if "$tessera" replay short.capture -o none 2>error; then false; fi
grep -q 'has no picture' error
if "$tessera" replay "é bug.capture" -o none --max-memory 1KiB 2>error; then false; fi
grep -q 'more memory than the limit' error
[[ ! -e none ]]

for example in "${@:3}"; do
    rm -rf replayed
    TESSERA_CAPTURE=example.capture "$example" example.png >/dev/null
    "$tessera" replay example.capture -o replayed >/dev/null
    "$tessera" compare example.png replayed/read-0001.png
done
