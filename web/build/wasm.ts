// Compiles a crate to wasm. The page comes in two parts: what starts at once, and what only its
// `#[wasm_split]` function reaches. Trunk's own Rust pipeline cannot split a module.
import { spawnSync } from "node:child_process";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

export interface Module {
  name: string;
  /** Names the Cargo profile of a release, and the script in web/glue. */
  role: "page" | "worker";
  binary: string;
}

/** The files that the bundler starts from. The bindings import the deferred part's loader. */
export interface Compiled {
  bindings: string;
  wasm: string;
  deferred: string | undefined;
}

const TARGET = "wasm32-unknown-unknown";
const FEATURES = ["bulk-memory", "multivalue", "nontrapping-float-to-int", "reference-types", "simd"];
/** Functions that are alike compress best whole and side by side. */
const OPTIMISATION = [
  "-Oz",
  "--low-memory-unused",
  "--skip-pass=inlining-optimizing",
  "--skip-pass=merge-similar-functions",
  "--reorder-functions-by-name",
];
const targetFolder = resolve(process.env.CARGO_TARGET_DIR ?? "target");

const changedAt = (path: string) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function run(tool: string, ...words: string[]): void {
  const { error, status } = spawnSync(tool, words, { stdio: "inherit" });
  if (error) throw error;
  // The tool has said what is wrong.
  if (status !== 0) process.exit(1);
}

export function compile({ name, role, binary }: Module, isRelease: boolean): Compiled {
  const [crate, isSplit] = role === "page" ? ["lanescope-web", true] : ["lanescope-worker", false];
  const output = join(targetFolder, TARGET, isRelease ? role : "debug");
  const [linked, folder] = [join(output, `${binary}.wasm`), join(output, `${binary}-parts`)];
  const stamp = join(folder, "finished");
  const compiled = {
    bindings: join(folder, `${name}.js`),
    wasm: join(folder, `${name}_bg.wasm`),
    deferred: isSplit ? join(folder, `split_${name}.wasm`) : undefined,
  };
  const choice = [
    `--package=${crate}`,
    `--bin=${binary}`,
    `--target=${TARGET}`,
    `--profile=${isRelease ? role : "dev"}`,
  ];
  // The splitter follows relocations to learn what each function uses.
  run("cargo", "rustc", ...choice, "--", ...(isSplit ? ["-Clink-arg=--emit-relocs"] : []));
  if (changedAt(stamp) > Math.max(changedAt(linked), changedAt("web/build/wasm.ts"))) return compiled;

  rmSync(folder, { recursive: true, force: true });
  const bind = [`--out-dir=${folder}`, `--out-name=${name}`, "--target=web", "--no-typescript"];
  if (isSplit) {
    run("wasm-split-cli", linked, folder, `--out-name=${name}`);
    run("wasm-bindgen", join(folder, `${name}.wasm`), ...bind, "--keep-lld-exports", "--no-demangle");
  } else {
    run("wasm-bindgen", linked, ...bind);
  }
  const features = FEATURES.map((feature) => `--enable-${feature}`);
  for (const part of [compiled.wasm, compiled.deferred])
    if (isRelease && part) run("wasm-opt", part, "-o", part, ...OPTIMISATION, ...features);
  writeFileSync(stamp, "");
  return compiled;
}
