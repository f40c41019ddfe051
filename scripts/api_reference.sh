#!/usr/bin/env bash
# api_reference.sh FOLDER: writes the API reference as FOLDER/index.html. A warning from Doxygen is a failure.
set -euo pipefail
mkdir -p "$1"
TESSERA_REFERENCE_FOLDER=$(realpath "$1")
export TESSERA_REFERENCE_FOLDER
cd "$(dirname "$0")/.."
doxygen docs/Doxyfile
echo "API reference: $TESSERA_REFERENCE_FOLDER/index.html"
