// Trunk's last step: bundles the glue with the wasm bindings, and links it from the page. Each
// file's name holds a hash of its contents and of the names that it refers to, so no cache can
// pair a new page with an old worker.
import { createHash } from "node:crypto";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { build } from "esbuild";

const site = process.env.TRUNK_STAGING_DIR ?? "dist";

/** Returns the names of the files that it wrote. */
async function bundle(entry: string, crate: string, define: Record<string, string> = {}): Promise<string[]> {
  const [bindings, wasm] = [join(site, `${crate}.js`), join(site, `${crate}_bg.wasm`)];
  const { metafile } = await build({
    entryPoints: [`web/glue/${entry}.ts`],
    alias: { bindings, "module.wasm": wasm },
    loader: { ".wasm": "file" },
    entryNames: "[name]-[hash]",
    assetNames: "[name]-[hash]",
    outdir: site,
    format: "esm",
    target: "es2022",
    bundle: true,
    minify: process.env.TRUNK_PROFILE !== "debug",
    metafile: true,
    define,
  });
  await Promise.all([rm(bindings), rm(wasm)]);
  return Object.keys(metafile.outputs).map((path) => basename(path));
}

function ending(files: string[], extension: string): string {
  const file = files.find((name) => name.endsWith(extension));
  if (!file) throw new Error(`the bundle has no ${extension} file`);
  return file;
}

const worker = await bundle("worker", "lanescope-worker");
const page = await bundle("page", "lanescope-web", { WORKER_SCRIPT: JSON.stringify(ending(worker, ".js")) });
const tags = [
  `<link rel="stylesheet" href="${ending(page, ".css")}">`,
  `<link rel="preload" href="${ending(page, ".wasm")}" as="fetch" crossorigin>`,
  `<script type="module" src="${ending(page, ".js")}"></script>`,
];
const index = join(site, "index.html");
await writeFile(index, (await readFile(index, "utf8")).replace("</head>", `${tags.join("")}</head>`));

// What one visit stores for working offline. The other examples are stored as they are opened.
const lessons = (await readdir(join(site, "lessons"))).map((name) => `lessons/${name}`);
const files = [...page, ...worker, ...lessons, "icon.svg", "examples/attention.txt"];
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
