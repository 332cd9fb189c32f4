# shellcheck shell=bash
# Shared by the scripts beside it, which source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Otherwise ccache preprocesses each file that it has not seen, just before the compiler does.
export CCACHE_DEPEND=1

# Runs a command under a named lock, so that two scripts may run at once.
locked() {
  mkdir -p "$root/build"
  {
    flock 9
    "${@:2}" 9>&-
  } 9>"$root/build/$1.lock"
}

# Installs those of the named Debian packages that are missing.
install_packages() { locked packages install_packages_unlocked "$@"; }
install_packages_unlocked() {
  local missing=() package sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts conda-forge packages in build/tools/NAME, unless the same ones are there already.
install_tools() { locked tools install_tools_unlocked "$@"; }
install_tools_unlocked() {
  local prefix="$root/build/tools/$1"
  shift
  [[ -f $prefix/packages && $(<"$prefix/packages") == "$*" ]] && return
  if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba on PATH, to install: $*" >&2
    return 1
  fi
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" -c conda-forge "$@"
  echo "$*" >"$prefix/packages"
}

# Puts npm packages in build/tools/NAME/node_modules, unless the same ones are there already.
install_node_tools() {
  command -v npm >/dev/null || install_packages nodejs npm
  locked tools install_node_tools_unlocked "$@"
}
install_node_tools_unlocked() {
  local prefix="$root/build/tools/$1"
  shift
  [[ -f $prefix/packages && $(<"$prefix/packages") == "$*" ]] && return
  rm -rf "$prefix"
  npm install --prefix "$prefix" --no-save --no-package-lock --ignore-scripts --no-audit --no-fund \
    --loglevel=error "$@"
  echo "$*" >"$prefix/packages"
}

# Sets up client/usd, a project of its own, in build/usd. It needs build_targets' packages.
configure_usd() {
  install_tools usd openusd=25.11 tbb-devel
  local log="$root/build/configure-usd.log"
  locked usd cmake -S "$root/client/usd" -B "$root/build/usd" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG" -DCMAKE_PREFIX_PATH="$root/build/tools/usd" \
    -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$root/build/bin" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON >"$log" 2>&1 || { cat "$log" >&2 && return 1; }
}

build_usd() {
  configure_usd
  locked usd cmake --build "$root/build/usd"
}

# Builds the named targets of $preset, or else of the release preset.
build_targets() {
  local preset=${preset:-release}
  install_packages g++ cmake ninja-build pkgconf ccache mold \
    libgrpc++-dev libprotobuf-dev protobuf-compiler protobuf-compiler-grpc libeigen3-dev \
    libtbb-dev libopenvdb-dev libboost-iostreams-dev libspdlog-dev libfmt-dev libembree-dev \
    libhwy-dev libnanoflann-dev libcli11-dev libstb-dev libpng-dev libssl-dev \
    glslang-dev glslang-tools spirv-tools libgtest-dev libgmock-dev \
    libtinyobjloader-dev prometheus-cpp-dev nlohmann-json3-dev libdraco-dev libmeshoptimizer-dev \
    libassimp-dev zlib1g-dev
  local log="$root/build/configure.log"
  # Debian's packages print harmless warnings here, so the output is shown only on failure.
  locked "$preset" cmake -S "$root" --preset "$preset" >"$log" 2>&1 || { cat "$log" >&2 && return 1; }
  locked "$preset" cmake --build "$root/build/$preset" --parallel "$(nproc)" --target "$@"
}
