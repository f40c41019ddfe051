#!/usr/bin/env bash
# names_test.sh TESSERA TRIANGLE: names from files stay text in the terminal and in a report.
set -euo pipefail
tessera=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO" >&2' ERR
sed 's/"Slide"/"mark\\u001b[2J\\u0007"/; s/"Front"/"mark\\u001b[2J"/' "$2" >"$work/model.gltf"
cd "$work"
name=$'mark\e[2J\a<i onclick=\'x\'>'

# mentions COMMAND...: it fails, and names what is marked with no control character.
mentions() {
    if "$tessera" "$@" >output 2>&1; then return 1; fi
    grep -q mark output && ! grep -q '[[:cntrl:]]' output && return
    cat -v output >&2
    return 1
}

mentions render model.gltf -o out.png --animation Walk
mentions render model.gltf -o out.png --camera Back
echo '{"asset":{"version":"2.0"},"extensionsRequired":["mark\u001b[2J"]}' >extension.gltf
mentions render extension.gltf -o out.png

mkdir expected actual
echo damaged >"actual/$name.png"
mentions render "actual/$name.png" -o out.png
mentions replay "actual/$name.png" -o frames
mentions compare expected actual --report report.html
grep -q 'mark' report.html
if grep -q '<i onclick' report.html; then false; fi
