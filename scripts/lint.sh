#!/usr/bin/env bash
# lint.sh BUILD: every static check, from the project's root. The compiler's own warnings are errors in the build.
set -euo pipefail
build=$1

sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

sources '*.cpp' '*.hpp' '*.c' '*.h' | xargs clang-format-19 --dry-run --Werror
sources '*.sh' dev .ci/run | xargs shellcheck --external-sources
sources '*.py' | xargs ruff check --quiet
sources '*.py' | xargs ruff format --check --quiet
sources '*.py' ':!*_test.py' | xargs mypy --strict --no-error-summary
python3 scripts/check_includes.py
scripts/api_reference.sh "$build/reference" >/dev/null
cmake --preset windows -DTESSERA_HOST_KERNELGEN="$build/bin/tessera_kernelgen" >/dev/null
python3 scripts/tidy.py "$build" --windows build/windows
echo "lint: clean"
