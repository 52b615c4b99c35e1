// Trunk's hook: compiles the page and its workers, bundles each with its glue, and links them from
// the page. Each file's name holds a hash of its contents and of the names that it refers to, so no
// cache can pair a new page with an old worker or part.
import { createHash } from "node:crypto";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { basename, join, parse } from "node:path";
import { build, type Plugin } from "esbuild";
import { compile, type Module } from "./wasm";

const PAGE: Module = { name: "page", role: "page", binary: "lanescope-web" };
const ENGINE: Module = { name: "engine", role: "worker", binary: "lanescope-engine-worker" };
const CODEC: Module = { name: "codec", role: "worker", binary: "lanescope-codec-worker" };

const site = process.env.TRUNK_STAGING_DIR ?? "dist";
const isRelease = process.env.TRUNK_PROFILE !== "debug";

/** Adapts the loader that the splitter writes, and fails the build if that has changed. */
function importing(part: string): Plugin {
  const address = JSON.stringify(`./${basename(part)}`);
  const edits: [before: string, after: string][] = [
    // esbuild neither copies nor hashes a file that a plain string names.
    [address, "part"],
    // Streaming fails on a host that does not know wasm's media type.
    ["instantiateStreaming(src,", "instantiate(await (await src).arrayBuffer(),"],
  ];
  return {
    name: "deferred-part",
    setup: (bundler) =>
      bundler.onLoad({ filter: /__wasm_split\.js$/ }, async ({ path }) => {
        let loader = await readFile(path, "utf8");
        for (const [before, after] of edits) {
          if (!loader.includes(before)) throw new Error(`${path} has no ${before}`);
          loader = loader.replace(before, after);
        }
        return { contents: `import part from ${address};\n${loader}` };
      }),
  };
}

interface Bundle {
  script: string;
  /** What the script needs before it can run. */
  imports: string[];
  wasm: string;
  style: string;
  files: string[];
}

async function bundle(module: Module, define: Record<string, string> = {}): Promise<Bundle> {
  const { bindings, wasm, deferred } = compile(module, isRelease);
  const entry = `web/glue/${module.role}.ts`;
  const { metafile } = await build({
    entryPoints: { [module.name]: entry },
    alias: { bindings, "module.wasm": wasm },
    loader: { ".wasm": "file" },
    plugins: deferred ? [importing(deferred)] : [],
    entryNames: "[name]-[hash]",
    assetNames: "[name]-[hash]",
    outdir: site,
    format: "esm",
    target: "es2022",
    bundle: true,
    splitting: true,
    minify: isRelease,
    metafile: true,
    define,
  });
  const outputs = Object.entries(metafile.outputs);
  const [script, output] = outputs.find(([, { entryPoint }]) => entryPoint === entry) ?? [];
  const files = outputs.map(([path]) => basename(path));
  const first = files.find((file) => file.startsWith(`${parse(wasm).name}-`));
  if (!script || !output || !first) throw new Error(`the bundle of ${entry} is incomplete`);
  return {
    script: basename(script),
    imports: output.imports
      .filter(({ kind }) => kind === "import-statement")
      .map(({ path }) => basename(path)),
    wasm: first,
    style: basename(output.cssBundle ?? ""),
    files,
  };
}

const [engine, codec] = [await bundle(ENGINE), await bundle(CODEC)];
const page = await bundle(PAGE, {
  ENGINE_SCRIPT: JSON.stringify(engine.script),
  CODEC_SCRIPT: JSON.stringify(codec.script),
});
const tags = [
  `<link rel="stylesheet" href="${page.style}">`,
  `<link rel="preload" href="${page.wasm}" as="fetch" crossorigin>`,
  ...page.imports.map((file) => `<link rel="modulepreload" href="${file}">`),
  `<script type="module" src="${page.script}"></script>`,
];
const index = join(site, "index.html");
await writeFile(index, (await readFile(index, "utf8")).replace("</head>", `${tags.join("")}</head>`));

// What one visit stores for working offline. The other examples are stored as they are opened.
const lessons = (await readdir(join(site, "lessons"))).map((name) => `lessons/${name}`);
const isStored = (name: string) => /^(triton|attention)/.test(name);
const examples = (await readdir(join(site, "examples"))).filter(isStored).map((name) => `examples/${name}`);
const files = [...page.files, ...engine.files, ...codec.files, ...lessons, ...examples, "icon.svg"];
const release = createHash("sha256");
for (const file of ["index.html", ...files]) release.update(await readFile(join(site, file)));
await build({
  entryPoints: ["web/glue/service-worker.ts"],
  outdir: site,
  bundle: true,
  minify: true,
  define: {
    RELEASE: JSON.stringify(release.digest("hex").slice(0, 16)),
    FILES: JSON.stringify(["./", ...files]),
  },
});
