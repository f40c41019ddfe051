#!/usr/bin/env bash
# names_test.sh TESSERA TRIANGLE: names from files stay text in the terminal and in a report.
set -euo pipefail
tessera=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO" >&2' ERR
sed 's/"Slide"/"mark\\u001b[2J\\u0007"/; s/"Front"/"mark\\u001b[2J"/' "$2" >"$work/model.gltf"
cd "$work"
name=$'mark\e[2J\a\x7f\xc2\x9b\xff"<i onclick=\'x\'>'

# plain FILE: it names what is marked, and is all printable ASCII.
plain() {
    LC_ALL=C grep -q mark "$1" && ! LC_ALL=C grep -q '[^ -~]' "$1" && return
    cat -v "$1" >&2
    return 1
}

# mentions COMMAND...: it fails, and says so plainly.
mentions() {
    if "$tessera" "$@" >output 2>&1; then return 1; fi
    plain output
}

mentions render model.gltf -o out.png --animation Walk
mentions render model.gltf -o out.png --camera Back
echo '{"asset":{"version":"2.0"},"extensionsRequired":["mark\u001b[2J"]}' >extension.gltf
mentions render extension.gltf -o out.png

mkdir expected actual
echo damaged >"actual/$name.png"
mentions render "actual/$name.png" -o out.png
mentions replay "actual/$name.png" -o frames
mentions render model.gltf -o out.png --samples "$name"
mentions compare "missing/$name" actual
mentions compare expected actual --report report.html
plain report.html
if grep -q '<i onclick' report.html; then false; fi
