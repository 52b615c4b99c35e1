#!/usr/bin/env bash
# Builds, serves and tests Lanescope, fetching what that needs into the user's cache folder.
set -euo pipefail
cd "$(dirname "$0")"
. tools/setup.sh

usage() {
  cat <<'TEXT'
usage: ./x COMMAND [ARGUMENTS]
  serve [--port N]   serve the page at http://localhost:8080
  build [--debug]    write the site to dist/
  test               run every test, native and in a real browser
  lint               rustfmt, clippy, Biome and the type checker
  dist               archives of the site and the command line, in target/archives
  bench [SECTION…]   time everything beside llc: pressure, transforms, commands, memory, extremes, page
  fuzz KIND [SECS]   fuzz mir, assembly, report, log or link; ten minutes by default
  wasm COMMAND…      run a command with the wasm toolchain, such as cargo check
TEXT
}

# Runs in a subshell, so that native builds keep the user's own toolchain and target folder.
with_wasm() (
  use_wasm_tools
  export CARGO_TARGET_DIR=target/wasm CARGO_PROFILE_DEV_DEBUG=false TRUNK_SKIP_VERSION_CHECK=true
  "$@"
)

build() {
  need_node_packages
  if [ "${1:-}" = --debug ]; then with_wasm trunk build; else with_wasm trunk build --release; fi
}

build_everything() {
  need_cargo
  need_browsers
  cargo build --locked --release
  build
}

command=${1:-help}
shift || true
case $command in
serve)
  need_node_packages
  with_wasm trunk serve --release "$@"
  ;;
build) build "$@" ;;
test)
  need_cargo
  cargo test --locked
  build_everything
  npx playwright test "$@"
  ;;
dist)
  build_everything
  tools/package
  ;;
bench)
  need_bench_tools
  build_everything >&2
  npx tsx tools/bench/main.ts "$@"
  ;;
fuzz)
  need_cargo
  PATH=$cache/tools/bin:$PATH
  has cargo-fuzz || cargo_install cargo-fuzz 0.13.2
  kind=${1:?which kind of input: mir, assembly, report, log or link}
  mkdir -p "fuzz/corpus/$kind"
  # The code has no unsafe part, so a sanitizer would only slow it, and stable Rust will do.
  FUZZ_KIND=$kind cargo fuzz run --sanitizer none --debug-assertions inputs "fuzz/corpus/$kind" "fuzz/seeds/$kind" -- \
    -max_total_time="${2:-600}" -max_len=6000 -timeout=20
  ;;
lint)
  need_cargo
  need_node_packages
  cargo fmt --all --check
  cargo clippy --locked --all-targets -- -D warnings
  with_wasm cargo clippy --locked --all-targets --target wasm32-unknown-unknown \
    -p lanescope-web -p lanescope-worker -- -D warnings
  npx biome ci
  npx tsc
  ;;
wasm) with_wasm "$@" ;;
help | -h | --help) usage ;;
*)
  usage >&2
  exit 2
  ;;
esac
