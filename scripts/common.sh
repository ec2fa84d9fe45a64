# shellcheck shell=bash
# What the scripts share: finding what is missing, and installing it where that is possible.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/build/venv

say() { printf '%s\n' "$*" >&2; }

in_conda() { [[ -n ${CONDA_PREFIX:-} && -e $CONDA_PREFIX/include/httplib.h ]]; }

# Prints the Debian packages of the named groups of packages.txt.
packages_of() {
  local group
  for group in "$@"; do
    sed -n "s/^$group: *//p" "$root/scripts/packages.txt"
  done | tr ' ' '\n'
}

# Installs the missing packages of the named groups. Returns 1, having said what is needed, if it
# cannot.
install_packages() {
  local package missing=() as_root=()
  for package in $(packages_of "$@"); do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  if command -v apt-get >/dev/null; then
    if [[ $(id -u) != 0 ]]; then
      as_root=(sudo)
      # Without a terminal nobody can type a password.
      [[ -t 0 ]] || as_root+=(-n)
    fi
    say "Installing ${missing[*]}"
    if "${as_root[@]}" true 2>/dev/null; then
      "${as_root[@]}" apt-get update -qq >&2 || true
      "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 && return 0
    fi
  fi
  say "These Debian packages, or their like on this system, are needed and cannot be installed from here:"
  say "  apt-get install ${missing[*]}"
  return 1
}

# Installs into build/venv what pyproject.toml lists for the package, and for an extra unless it is "base".
install_python() {
  local stamp
  stamp=$venv/installed-$(cksum <"$root/pyproject.toml" | tr ' ' -)-$1
  [[ -e $stamp ]] && "$venv/bin/python" -c '' 2>/dev/null && return 0
  say "Installing Python packages into $venv"
  if ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
    local options=(--clear)
    in_conda && options+=(--system-site-packages)
    python3 -m venv "${options[@]}" "$venv"
  fi
  "$venv/bin/python" -c 'import tomllib' 2>/dev/null || "$venv/bin/python" -m pip install -q tomli >&2
  "$venv/bin/python" "$root/scripts/requirements.py" "$1" >"$venv/requirements.txt"
  "$venv/bin/python" -m pip install -q --disable-pip-version-check --prefer-binary \
    -r "$venv/requirements.txt" >&2
  touch "$stamp"
}

# Builds the named targets with a preset.
build_targets() {
  local preset=$1 options=()
  shift
  if ! in_conda && ! install_packages build; then
    say "Without root, conda has them all:"
    say "  conda env create -f '$root/environment.yml' && conda activate chaosweep"
    [[ -z $(command -v apt-get) && -n $(command -v cmake) ]] || exit 1
    say "Trying with what this system has."
  fi
  in_conda && options+=("-DCMAKE_PREFIX_PATH=$CONDA_PREFIX")
  [[ -n ${CI:-} ]] && options+=(-DCHAOSWEEP_WERROR=ON)
  if [[ ! -e $root/build/$preset/build.ninja || -n ${CI:-} ]]; then
    cmake -S "$root" --preset "$preset" --log-level=WARNING "${options[@]}" >&2
  fi
  # chaosweep-mpi goes with chaosweep, where MPI was found.
  if [[ $1 == chaosweep ]] && grep -q '^build chaosweep-mpi:' "$root/build/$preset/build.ninja"; then
    set -- "$@" chaosweep-mpi
  fi
  cmake --build "$root/build/$preset" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@" >&2
}
