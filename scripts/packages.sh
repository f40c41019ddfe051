# shellcheck shell=bash
# What each job needs, and how it is installed. Sourced by ./dev.

build_packages=(
    g++ cmake ninja-build pkg-config
    libglm-dev libfmt-dev libhwy-dev
    glslang-dev glslang-tools spirv-tools spirv-headers libspirv-cross-c-shared-dev libasmjit-dev
    libvulkan-dev libgl-dev libegl-dev libxi-dev
    libspng-dev libdeflate-dev libjpeg-dev zlib1g-dev libstb-dev libfreetype-dev libharfbuzz-dev
    libmspack-dev liblz4-dev fonts-dejavu-core
    libcli11-dev nlohmann-json3-dev libtomlplusplus-dev
)
test_packages=(
    libgtest-dev libgmock-dev libmojoshader-dev python3 git dpkg-dev file
    libpng-dev libpixman-1-dev libopengl-dev libgles2 libgl1-mesa-dri libegl-mesa0 libglx-mesa0
    mesa-vulkan-drivers vulkan-validationlayers xvfb xauth openbox xdotool x11-apps imagemagick fonts-urw-base35
)
sanitize_packages=(clang-19 libclang-rt-19-dev llvm-19 mold)
mingw_packages=(g++-mingw-w64-x86-64-posix lld-19 llvm-19)
lint_packages=("${mingw_packages[@]}" clang-format-19 clang-tidy-22 shellcheck doxygen)

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "dev: this is not Debian, so install the equivalents of these yourself: $*" >&2
        return
    fi
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "dev: installing ${missing[*]}" >&2
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# install_environment FILE PREFIX: makes a conda prefix, which is never activated. Fails if there is no conda tool.
install_environment() {
    cmp -s "$1" "$2/environment.yml" && return
    local tool
    tool=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    echo "dev: installing $1 into $2" >&2
    rm -rf "$2"
    "$tool" env create -y -q -p "$PWD/$2" -f "$1" >/dev/null && cp "$1" "$2/environment.yml"
}

install_for_build() {
    install_packages "${build_packages[@]}" "$@"
    install_environment environment.yml .deps ||
        echo "dev: going without conda-forge's packages (windows, Dear ImGui, Vulkan). To get them, install micromamba and run this again." >&2
}

install_for_tests() { install_for_build "${test_packages[@]}"; }

install_for_sanitizers() { install_for_build "${test_packages[@]}" "${sanitize_packages[@]}"; }

install_for_lint() {
    install_for_build "${test_packages[@]}" "${lint_packages[@]}"
    install_environment scripts/lint-environment.yml build/lint-tools || {
        echo "dev: ruff and mypy come from conda-forge; install micromamba and run this again." >&2
        return 1
    }
}
