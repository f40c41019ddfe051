#!/usr/bin/env bash
# cli_test.sh TESSERA: runs `render` and `compare` as a user does.
set -euo pipefail
tessera=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO" >&2' ERR
cp "$(dirname "$0")/triangle.gltf" "$work/é b.gltf"
cd "$work"

render() { "$tessera" render "é b.gltf" --size 48x32 "$@"; }

# refuses CODE TEXT COMMAND...: it exits with CODE, after one line on standard error that holds TEXT.
refuses() {
    local code=0
    "${@:3}" 2>error >/dev/null || code=$?
    [[ $code == "$1" && $(wc -l <error) == 1 ]] && grep -qF -- "$2" error && return
    echo "exit $code from ${*:3}: $(cat error)" >&2
    return 1
}

differ() { [[ -f $1 && -f $2 ]] && ! cmp -s "$1" "$2"; }

"$tessera" --version >version
grep -qE '^tessera [0-9]+\.[0-9]+' version
refuses 2 'did you mean render?' "$tessera" rendr x
refuses 2 'did you mean --turntable?' render -o a.png --turntabel 4
refuses 2 '"48"' "$tessera" render x -o a.png --size 48
refuses 2 'below B' render -o a.png --frames 3:3
refuses 1 'software' render -o a.png --renderer sofware
refuses 1 'it has "Slide"' render -o a.png --animation Walk
for option in --zoom --time --fps; do refuses 2 '"nan" is not a number from' render -o a.png $option nan; done
for output in a.gif - ''; do refuses 2 'must end in .png' render -o "$output"; done
[[ $("$tessera" help render) == "$("$tessera" render --help)" ]]

# Every option changes the picture, and the number of threads does not.
render -o plain.png
for option in --camera=Front --orbit=-40,10 --zoom=2 --background=Transparent --samples=1; do
    render -o other.png "$option"
    differ plain.png other.png
done
render -o fixed.png --camera 0
render -o other.png --camera 0 --time 0.5
differ fixed.png other.png
render -o other.png --threads 3 --renderer software
cmp plain.png other.png

# A bad model is named, costs no earlier output, and does not stop the others.
head -c 300 "é b.gltf" >broken.gltf
refuses 1 broken.gltf "$tessera" render broken.gltf -o other.png
refuses 1 missing.glb "$tessera" render missing.glb -o other.png
cmp plain.png other.png
refuses 1 broken.gltf "$tessera" render broken.gltf "é b.gltf" --size 48x32 -o many/
cmp plain.png "many/é b.png"
refuses 1 'would both be written' "$tessera" render broken.gltf "é b.gltf" -o other.png

# A model's own picture is not replaced by the output of the same name.
sed 's/"doubleSided"/"emissiveTexture": {"index": 0}, &/; s/"cameras"/"textures": [{"source": 0}], "images": [{"uri": "milk.png"}], &/' \
    "é b.gltf" >milk.gltf
cp fixed.png milk.png
refuses 1 'is not replaced' "$tessera" render milk.gltf -o .
cmp fixed.png milk.png

# The progress bar shows on a terminal alone, and leaves nothing behind.
printf -v command '%q ' "$tessera" render "é b.gltf" --size 8x8 --turntable 4 -o bar/
SHELL=$BASH script --quiet --return --command "$command" /dev/null >terminal </dev/null
grep -qF '[####################                    ] 2/4' terminal
[[ $(<terminal) == *$'\r\e[K' ]]
[[ -z $(render --turntable 4 -o bar/ 2>&1) ]]

# A frame that cannot be saved is reported, though it is saved while the next is drawn.
mkdir -p blocked/0001.png
refuses 1 0001.png render --turntable 4 -o 'blocked/{frame}.png'

# A split job gives the same bytes.
render --turntable 6 --fps 4 -o whole/
for range in 4:6 0:1 1:4; do render --turntable 6 --fps 4 --frames $range -o split/; done
render --turntable 010 -o decimal/
[[ -f "decimal/é b-0009.png" ]]
diff -r whole split
differ "whole/é b-0001.png" "whole/é b-0005.png"
[[ $("$tessera" compare whole split) == "6 of 6 match" ]]

cp plain.png "whole/<b>.png"
cp fixed.png "split/<b>.png"
rm "split/é b-0002.png"
if "$tessera" compare whole split --report report.html >output; then false; fi
grep -q '5 of 7 match' output
grep -q '&#60;b&#62;.png' report.html
[[ $(grep -o 'data:image/png;base64,iVBORw0KGgo' report.html | wc -l) == 3 ]]
"$tessera" compare plain.png fixed.png --tolerance 255 >/dev/null
if "$tessera" compare plain.png plain.png >/dev/full 2>error; then false; fi
grep -q 'cannot write.*No space left' error
refuses 2 'two files or two folders' "$tessera" compare whole plain.png
