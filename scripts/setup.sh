# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and configures and builds in build/, or else in
# PITCHKIT_BUILD_DIR.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=${PITCHKIT_BUILD_DIR:-$root/build}

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# Installs those of the named Debian packages that are not there. With PITCHKIT_OFFLINE set, and on other systems,
# they are left to CMake's own search.
install_missing() {
  [[ -z ${PITCHKIT_OFFLINE:-} ]] && command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"; }; then
    fail "could not install them; as root, run: apt-get install ${missing[*]}"
  fi
}

# Sets CUDACXX, by which CMake finds nvcc.
find_nvcc() {
  CUDACXX=$(command -v "${CUDACXX:-nvcc}" || command -v "${CUDA_PATH:-/usr/local/cuda}/bin/nvcc") ||
    fail "nvcc was not found. Install the CUDA Toolkit, 12.6 or later, from https://developer.nvidia.com/cuda-downloads" \
      "(it needs no GPU), or set CUDACXX to your nvcc."
  export CUDACXX
}

# prepare [PACKAGE...]: makes sure of nvcc, CMake, the samples' libraries and the named packages.
prepare() {
  find_nvcc
  command -v cmake >/dev/null || fail "CMake was not found. Install 4.4 or later, from https://cmake.org/download"
  install_missing make libstb-dev libcli11-dev "$@"
}

# configure [CMAKE_OPTION...]
configure() {
  cmake -S "$root" -B "$build_dir" --log-level=WARNING "$@" >/dev/null
}

# build TARGET
build() {
  cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$1"
}
