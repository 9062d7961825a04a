# shellcheck shell=bash
# Sourced by the scripts in this folder. Each need_* function installs only what is missing:
# system packages through apt, and all else into .venv, which it puts on PATH.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
venv=$PWD/.venv

step() { printf '\n== %s\n' "$*"; }

fail() {
  printf '%s\n' "$@" >&2
  exit 2
}

have() { command -v "$1" >/dev/null; }

is_debian() { grep -qsx 'ID=debian' /etc/os-release; }

# need_packages DESCRIPTION COMMANDS PACKAGE...
# On Debian, installs the packages. Elsewhere, goes on only if COMMANDS are all on PATH.
need_packages() {
  local description=$1 commands=$2 name missing=() as_root=()
  shift 2
  if ! is_debian; then
    for name in $commands; do
      have "$name" || fail "$name was not found. Install $description, then run this again." \
        "On Debian 12 the packages are: $*"
    done
    return
  fi

  for name in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$name" 2>/dev/null) == installed ]] ||
      missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    have sudo || fail "As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  step "Installing ${missing[*]}"
  # A broken third-party source must not stop an install that needs only Debian's own.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

# need_python_packages NAME: installs ci/requirements/NAME.txt into .venv.
need_python_packages() {
  local requirements=ci/requirements/$1.txt stamp=$venv/installed-$1.txt
  if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
    need_packages "Python 3.11 or later with its venv module" python3 python3-venv ca-certificates
    python3 -m venv --clear "$venv"
  fi
  [[ :$PATH: == *:$venv/bin:* ]] || export PATH=$venv/bin:$PATH
  cmp -s "$requirements" "$stamp" && return
  step "Installing $requirements"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$requirements"
  cp "$requirements" "$stamp"
}

need_build_tools() {
  need_packages "CMake 3.25, Ninja, Clang 22, LLVM and MLIR 22 with their headers and tools, \
nlohmann/json, CLI11, toml++, GoogleTest, zlib and zstd" "cmake ninja clang++-22 git" \
    ccache clang-22 clang-tools-22 cmake g++ git libclang-rt-22-dev libcli11-dev libgmock-dev \
    libgtest-dev libmlir-22-dev libtomlplusplus-dev libzstd-dev lld-22 llvm-22-dev llvm-22-tools \
    mlir-22-tools ninja-build nlohmann-json3-dev zlib1g-dev
}

# Where NVIDIA's Python packages put the toolkit.
venv_cuda() {
  "$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib") + "/nvidia/cu13")'
}

# The machine's own toolkit serves if it is new enough for sm_100.
need_nvcc() {
  have nvcc && have ptxas && [[ $(nvcc --list-gpu-arch) == *compute_100* ]] && return
  need_python_packages nvcc
  # nvcc links against lib64, which the packages name lib.
  ln -sfn lib "$(venv_cuda)/lib64"
  PATH=$(venv_cuda)/bin:$PATH
}

need_cuobjdump() {
  have cuobjdump && return
  need_python_packages cuobjdump
  PATH=$PATH:$(venv_cuda)/bin
}

# configure [FLAG...]
# shellcheck disable=SC2120
configure() {
  local flags=("$@")
  [[ ! -x $venv/bin/python ]] || flags+=(-DPython3_EXECUTABLE="$venv/bin/python")
  step "Configuring"
  cmake --preset default --log-level=WARNING "${flags[@]}"
}

# build TARGET
build() {
  step "Building"
  cmake --build --preset default --parallel "$(nproc)" --target "$1"
}
