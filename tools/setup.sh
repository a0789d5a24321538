# Installs what ./dev needs, on Debian or Ubuntu. Sourced from the repository's root.
#
# Debian's packages go to the system where we may become root, and are otherwise unpacked into
# .deps/root. What Debian lacks comes from conda-forge into .deps/conda, if micromamba is there.

deps=$PWD/.deps
unpacked=$deps/root

say() { echo "dev: $*" >&2; }

# need PACKAGE...
need() {
  if ! command -v dpkg-query >/dev/null; then
    say "not Debian or Ubuntu; going on as if these were installed: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ -e $deps/have/$package || $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>&1) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  if ((EUID == 0)); then
    install_packages env "${missing[@]}"
  elif can_sudo; then
    install_packages sudo "${missing[@]}"
  else
    unpack_packages "${missing[@]}"
    use_unpacked_packages
  fi
}

can_sudo() {
  command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }
}

install_packages() {
  local as_root=$1
  shift
  "$as_root" apt-get -qq update
  "$as_root" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "$@" >/dev/null
}

unpack_packages() {
  local apt=(apt-get -qq -o Debug::NoLocking=1 -o "Dir::State::Lists=$deps/apt/lists"
    -o "Dir::Cache=$deps/apt/cache")
  mkdir -p "$deps"/{have,apt/lists/partial,apt/cache/archives/partial} "$unpacked"/usr/{bin,lib}
  ln -sfn usr/lib "$unpacked/lib"
  ln -sfn usr/bin "$unpacked/bin"
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends "$@" >/dev/null
  local archive package
  for archive in "$deps"/apt/cache/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$archive" | tar -x --keep-directory-symlink -C "$unpacked"
    rm "$archive"
  done
  relocate_unpacked_packages
  for package in "$@"; do touch "$deps/have/$package"; done
}

# Packages expect to lie at /, among those that the system already has.
relocate_unpacked_packages() {
  local libraries link target compiler
  libraries=/usr/lib/$(uname -m)-linux-gnu
  mkdir -p "$unpacked$libraries" "$deps/bin"
  # What is private to the C library must stay with the loader that it came with.
  rm -f "$unpacked$libraries"/{ld-linux*,lib{c,m,mvec}.so.*}
  find "$unpacked" -type l -lname '/*' | while read -r link; do
    target=$(readlink "$link")
    if [[ -e $unpacked$target && $unpacked$target != "$link" ]]; then
      ln -sfn "$unpacked$target" "$link"
    fi
  done
  for target in {,/usr}"${libraries#/usr}"/*.so*; do
    link=$unpacked$libraries/${target##*/}
    [[ -e $link || ! -e $target ]] || ln -sfn "$target" "$link"
  done
  if [[ -f $unpacked$libraries/libc_nonshared.a ]]; then
    sed -i "s| $libraries/libc_nonshared.a| libc_nonshared.a|" "$unpacked$libraries/libc.so"
  fi
  for compiler in cc:gcc c++:g++; do
    target=$(PATH=$unpacked/usr/bin:/usr/bin command -v "${compiler#*:}") || continue
    printf '#!/bin/bash\nexec %q -B%q -idirafter %q -idirafter %q "$@"\n' "$target" \
      "$unpacked$libraries" "$unpacked/usr/include" "$unpacked/usr/include/${libraries##*/}" \
      >"$deps/bin/${compiler%:*}"
    chmod +x "$deps/bin/${compiler%:*}"
  done
}

use_unpacked_packages() {
  [[ -d $unpacked ]] || return 0
  local libraries
  libraries=$unpacked/usr/lib/$(uname -m)-linux-gnu
  export PATH=$deps/bin:$unpacked/usr/bin:$PATH
  export CMAKE_PREFIX_PATH=$unpacked/usr${CMAKE_PREFIX_PATH:+:$CMAKE_PREFIX_PATH}
  export PYTHONPATH=$unpacked/usr/lib/python3/dist-packages${PYTHONPATH:+:$PYTHONPATH}
  export LD_LIBRARY_PATH=$libraries:$libraries/blas:$libraries/lapack${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  # CPack runs `file` and dpkg-shlibdeps, which look for their data at fixed paths.
  local folder
  for folder in "$unpacked"/usr/share/{perl5,perl/*} "$libraries"/perl/*; do
    [[ ! -d $folder ]] || export PERL5LIB=$folder${PERL5LIB:+:$PERL5LIB}
  done
  [[ ! -e $unpacked/usr/lib/file/magic.mgc ]] || export MAGIC=$unpacked/usr/lib/file/magic.mgc
}

# Debian's own Python sees Debian's modules; one that comes first on PATH may not.
debian_python() { PATH=$unpacked/usr/bin:/usr/bin:$PATH python3 "$@"; }

# need_conda NAME SPECIFICATION... installs into .deps/conda/NAME. Fails without micromamba.
need_conda() {
  local prefix=$deps/conda/$1
  shift
  [[ ! -e $prefix/.complete ]] || return 0
  if ! command -v micromamba >/dev/null; then
    say "Debian has no package for $*, and micromamba is not here to get it from conda-forge"
    return 1
  fi
  say "installing $*"
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2 && touch "$prefix/.complete"
}

# need_npm FOLDER installs what the folder's lock file names, if the folder has one.
need_npm() {
  [[ $1/package-lock.json -nt $1/node_modules/.package-lock.json ]] || return 0
  command -v npm >/dev/null || need nodejs npm
  say "installing the Node packages of $1"
  (cd "$1" && npm ci --silent --no-audit --no-fund)
}

use_unpacked_packages
