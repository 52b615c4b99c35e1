# shellcheck shell=bash
# Finds or installs the tools that ./x needs. Nothing is installed inside the checkout but node_modules.

cache=${LANESCOPE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/lanescope}
wasm_target=wasm32-unknown-unknown
# conda-forge has no wasm library for the oldest Rust that the native crates support.
conda_rust=1.96.0
trunk_version=0.21.14
splitter_version=0.2.4

has() { command -v "$1" >/dev/null 2>&1; }
say() { printf 'x: %s\n' "$*" >&2; }
give_up() {
  say "$*"
  exit 1
}

# conda_install FOLDER PACKAGE…
conda_install() {
  local folder=$1 installer
  shift
  installer=$(command -v micromamba || command -v mamba || command -v conda) || return 1
  say "installing $* from conda-forge into $folder"
  "$installer" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2
}

# apt_install PACKAGE…, where that needs no password.
apt_install() {
  local as_root=()
  has apt-get || return 1
  [ "$(id -u)" = 0 ] || as_root=(sudo --non-interactive)
  say "installing $* with apt"
  "${as_root[@]}" apt-get update -qq >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >&2
}

use_conda_rust() {
  [ -x "$cache/conda/bin/cargo" ] ||
    conda_install "$cache/conda" "rust=$conda_rust" "rust-std-$wasm_target=$conda_rust" ||
    give_up "cannot get Rust for $wasm_target. Install rustup (https://rustup.rs) or micromamba, then run this again."
  PATH=$cache/conda/bin:$PATH
}

need_cargo() { has cargo || use_conda_rust; }

# cargo_install CRATE VERSION [OPTION…]
cargo_install() {
  say "building $1 $2 into $cache/tools; this takes a few minutes, once"
  cargo install --quiet --locked --force --root "$cache/tools" --version "$2" "${@:3}" "$1" ||
    give_up "cannot build $1. It needs crates.io and a C compiler."
}

has_rustup_target() {
  # Once conda-forge has stood in, it stays: changing compiler would rebuild everything.
  [ ! -x "$cache/conda/bin/cargo" ] && has rustup || return 1
  rustup target list --installed | grep -qx "$wasm_target" || rustup target add "$wasm_target" >/dev/null 2>&1
}

use_wasm_tools() {
  PATH=$cache/tools/bin:$PATH:$cache/web/bin
  has_rustup_target || use_conda_rust
  # conda-forge has both ready built; elsewhere Trunk is compiled, and binaryen comes from npm.
  { has trunk && has wasm-opt; } || conda_install "$cache/web" trunk binaryen || true
  has trunk || cargo_install trunk "$trunk_version"
  has wasm-opt || npm install --silent --global --prefix "$cache/web" binaryen ||
    give_up "cannot install wasm-opt. Install your system's binaryen package, then run this again."
  local bindgen
  bindgen=$(sed -n 's/^wasm-bindgen = "=\(.*\)"$/\1/p' Cargo.toml)
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $bindgen" ] || cargo_install wasm-bindgen-cli "$bindgen"
  # The splitter cannot tell its version, so cargo is asked.
  [[ $(cargo install --list --root "$cache/tools") == *"wasm_split_cli_support v$splitter_version:"* ]] ||
    cargo_install wasm_split_cli_support "$splitter_version" --features build-binary
}

need_node_packages() {
  PATH=$PATH:$cache/node/bin
  has npm || conda_install "$cache/node" nodejs ||
    give_up "cannot install Node.js. Install version 20 or later (https://nodejs.org), then run this again."
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --silent --no-audit --no-fund
}

need_browsers() {
  need_node_packages
  [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome || apt_install chromium ||
    npx playwright install chromium ||
    give_up "cannot install Chromium. Install it, or set CHROMIUM to its path, then run this again."
  [ -n "${FIREFOX:-}" ] || has firefox-esr || has firefox || apt_install firefox-esr ||
    give_up "cannot install Firefox. Install it, or set FIREFOX to its path, then run this again."
}

need_bench_tools() {
  { has "${LLC:-llc-22}" && has "${CLANG:-clang-22}" && has hyperfine && has xz && [ -x /usr/bin/time ] &&
    [ -f "${LIBCLC:-/usr/lib/clc/amdgcn-amd-amdhsa.bc}" ]; } ||
    apt_install llvm-22 clang-22 libclc-22 hyperfine xz-utils time ||
    give_up "cannot install the benchmark's tools: llc 22, clang 22, libclc 22, hyperfine, xz and GNU time."
}
