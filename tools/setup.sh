# Installs what ./dev needs, on Debian or Ubuntu. Sourced from the repository's root.
#
# Debian's packages go to the system. What Debian lacks comes from conda-forge into .deps/conda.

deps=$PWD/.deps

say() { echo "dev: $*" >&2; }

# need PACKAGE...
need() {
  if ! command -v dpkg-query >/dev/null; then
    say "not Debian or Ubuntu; going on as if these were installed: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>&1) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID == 0)); then
    install_packages env "${missing[@]}"
  elif can_sudo; then
    install_packages sudo "${missing[@]}"
  else
    say "this needs packages that only root can install: apt-get install ${missing[*]}"
    return 1
  fi
}

can_sudo() {
  command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }
}

install_packages() {
  local as_root=$1
  shift
  say "installing $*"
  "$as_root" apt-get -qq update
  "$as_root" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "$@" >/dev/null
}

# Debian's own Python sees Debian's modules; one that comes first on PATH may not.
debian_python() { PATH=/usr/bin:$PATH python3 "$@"; }

# need_conda NAME SPECIFICATION... installs into .deps/conda/NAME. Fails without micromamba.
need_conda() {
  local prefix=$deps/conda/$1
  shift
  [[ ! -e $prefix/.complete || $(<"$prefix/.complete") != "$*" ]] || return 0
  if ! command -v micromamba >/dev/null; then
    say "Debian has no package for $*, and micromamba is not here to get it from conda-forge"
    return 1
  fi
  say "installing $*"
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2 && echo "$*" >"$prefix/.complete"
}

# need_npm FOLDER installs what the folder's lock file names, if the folder has one.
need_npm() {
  [[ $1/package-lock.json -nt $1/node_modules/.package-lock.json ]] || return 0
  command -v npm >/dev/null || need nodejs npm
  say "installing the Node packages of $1"
  (cd "$1" && npm ci --silent --no-audit --no-fund)
}
