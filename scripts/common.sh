# Sourced by the other scripts: installs what they need, and builds.
#
#   LLVM_PREFIX  an existing LLVM 22 with MLIR, clang, lld and OpenMP
#                (default: Debian's packages, installed if they are missing)
#   CC, CXX      the compilers that build TileIR (default: that LLVM's clang)
# shellcheck shell=bash

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

llvm=$(realpath -m "${LLVM_PREFIX:-/usr/lib/llvm-22}")
python=$PWD/.venv/bin/python

fail() {
  echo "error: $*" >&2
  exit 1
}

# Installs those of the given Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "note: without apt-get, these must already be installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID)); then
    command -v sudo >/dev/null || fail "as root, install these packages: ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  # One broken source of packages need not stop the others from serving.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Installs the given Python packages in .venv.
install_python_packages() {
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  "$python" -m pip install --quiet --disable-pip-version-check "$@"
}

# Installs what building takes, and the given Debian packages with it.
install_toolchain() {
  local packages=(ccache cmake g++ libboost-context-dev ninja-build "$@")
  [[ ${LLVM_PREFIX:-} ]] || packages+=(clang-22 libmlir-22-dev libomp-22-dev
    lld-22 llvm-22-dev llvm-22-tools mlir-22-tools)
  install_packages "${packages[@]}"
  [[ $("$llvm/bin/llvm-config" --version 2>/dev/null) == 22.* ]] ||
    fail "there is no LLVM 22 in $llvm; set LLVM_PREFIX to one"
}

# The value of a variable in CMake's cache, or nothing.
cached() {
  [[ ! -f build/CMakeCache.txt ]] || sed -n "s/^$1:[A-Z]*=//p" build/CMakeCache.txt
}

# Configures build/, with the given CMake options.
configure() {
  local cxx fresh=()
  cxx=$(command -v "${CXX:-$llvm/bin/clang++}") ||
    fail "there is no C++ compiler ${CXX:-$llvm/bin/clang++}; set CXX to one"
  # A cache made for another toolchain would override the options below.
  [[ $(cached CMAKE_CXX_COMPILER) == "$cxx" && $(cached CMAKE_PREFIX_PATH) == "$llvm" ]] ||
    fresh=(--fresh)
  cmake -S . -B build -G Ninja --log-level=WARNING "${fresh[@]}" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$llvm" \
    -DCMAKE_C_COMPILER="${CC:-$llvm/bin/clang}" -DCMAKE_CXX_COMPILER="$cxx" "$@"
}

build() {
  cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}
