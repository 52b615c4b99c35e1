// The benchmark's inputs, made once and kept under target/bench.
import { execFileSync } from "node:child_process";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";

export const LLC = process.env.LLC ?? "llc-22";
const CLANG = process.env.CLANG ?? "clang-22";
const LIBCLC = process.env.LIBCLC ?? "/usr/lib/clc/amdgcn-amd-amdhsa.bc";
const KERNELS = "tools/bench/kernels";
const FOLDER = "target/bench";

export interface Kernel {
  name: string;
  cpu: string;
  ir: string;
}

/** The path of a file, which `make` writes if it is not there yet. */
function kept(name: string, make: (path: string) => void): string {
  const path = `${FOLDER}/${name}`;
  if (!existsSync(path)) {
    mkdirSync(FOLDER, { recursive: true });
    make(`${path}.part`);
    renameSync(`${path}.part`, path);
  }
  return path;
}

function irOf(file: string, name: string, cpu: string): string {
  const source = `${KERNELS}/${file}`;
  return kept(`${name}.ll`, (path) => {
    if (file.endsWith(".xz"))
      return writeFileSync(path, execFileSync("xz", ["-dc", source], { maxBuffer: 1 << 28 }));
    const target = ["--target=amdgcn-amd-amdhsa", `-mcpu=${cpu}`, "-nogpulib"];
    execFileSync(CLANG, [
      ...target,
      "-O3",
      "-mllvm",
      "-pragma-unroll-threshold=1000000",
      "-S",
      "-emit-llvm",
      source,
      "-o",
      path,
    ]);
  });
}

/** Every twelfth function of libclc. llc's time to print MIR grows as the square of a module's size. */
function libclc(): string {
  const tool = (name: string) => LLC.replace(/llc(?=[^/]*$)/, name);
  return kept("libclc.gfx906.bc", (path) => {
    const names = execFileSync(tool("llvm-nm"), ["--defined-only", LIBCLC], {
      encoding: "utf8",
      maxBuffer: 1 << 28,
    })
      .split("\n")
      .flatMap((line) => line.split(" T ").slice(1));
    const chosen = names.filter((_, index) => index % 12 === 0).map((name) => `--func=${name}`);
    execFileSync(tool("llvm-extract"), [...chosen, LIBCLC, "-o", path]);
  });
}

export function kernels(): Kernel[] {
  const own = readdirSync(KERNELS).map((file) => {
    const [stem = "", cpu = ""] = file.split(".");
    return { name: `${stem}.${cpu}`, cpu, ir: irOf(file, `${stem}.${cpu}`, cpu) };
  });
  return [...own, { name: "libclc.gfx906", cpu: "gfx906", ir: libclc() }];
}

export function kernel(name: string): Kernel {
  const found = kernels().find((candidate) => candidate.name.startsWith(name));
  if (!found) throw new Error(`no kernel ${name}`);
  return found;
}

/** The MIR just before `pass`, spelt so that llc 22 reads its own wave32 output back. */
export function mirBefore({ name, cpu, ir }: Kernel, pass: string): string {
  return kept(`${name}.${pass}.mir`, (path) => {
    execFileSync(LLC, [`-mcpu=${cpu}`, `-stop-before=${pass}`, ir, "-o", path], { stdio: "ignore" });
    const text = readFileSync(path, "latin1").replace(
      /implicit (killed |undef )*\$vcc_lo\b/g,
      "implicit undef $vcc",
    );
    writeFileSync(path, text.replace(/(implicit-def (dead )?)\$vcc_lo\b/g, "$1$$vcc"), "latin1");
  });
}

export function assembly({ name, cpu, ir }: Kernel): string {
  return kept(`${name}.s`, (path) =>
    execFileSync(LLC, [`-mcpu=${cpu}`, ir, "-o", path], { stdio: "ignore" }),
  );
}

export function passLog({ name, cpu, ir }: Kernel): string {
  return kept(`${name}.log`, (path) => {
    const log = openSync(path, "w");
    execFileSync(LLC, [`-mcpu=${cpu}`, "-print-after-all", ir, "-o", "/dev/null"], {
      stdio: ["ignore", "ignore", log],
    });
    closeSync(log);
  });
}

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join("");
const header = (name: string) => `---\nname: ${name}\ntracksRegLiveness: true\nbody: |\n  bb.0:\n`;
const constant = (index: number) => `    %${index}:vgpr_32 = V_MOV_B32_e32 ${index}, implicit $exec\n`;
const sum = (index: number, a: number, b: number) =>
  `    %${index}:vgpr_32 = V_ADD_U32_e32 %${a}, %${b}, implicit $exec\n`;
const end = (index: number) => `    S_ENDPGM 0, implicit %${index}\n...\n`;

/** `live` constants, then sums that each read the last value and one from up to `live` back. */
function chain(name: string, instructions: number, live: number): string {
  const step = (index: number) =>
    index < live ? constant(index) : sum(index, index - 1, index - live + ((index >> 9) % 7) * (live >> 3));
  return header(name) + lines(instructions, step) + end(instructions - 1);
}

/** Blocks of four sums each; every tenth branches back nine. */
function blocks(count: number): string {
  const block = (index: number) => {
    const first = 40 + 4 * index;
    const branch = `    S_CBRANCH_SCC1 %bb.${index % 10 === 9 ? index - 8 : index + 2}, implicit undef $scc\n`;
    return `  bb.${index + 1}:\n${lines(4, (offset) => sum(first + offset, first + offset - 1, (first + offset) % 40))}${branch}`;
  };
  return `${header("blocks")}${lines(40, constant)}${lines(count, block)}  bb.${count + 1}:\n${end(39 + 4 * count)}`;
}

/** Each with its full size; a tenth of it shows how time and memory grow. */
export const EXTREMES: Record<string, [size: number, make: (size: number) => string]> = {
  "instructions in one block": [1_000_000, (size) => chain("long", size, 64)],
  blocks: [20_000, blocks],
  "values live at once": [10_000, (size) => chain("wide", 10 * size, size)],
  functions: [5_000, (size) => lines(size, (index) => chain(`f${index}`, 100, 16))],
};

export function extreme(kind: string, size: number): string {
  return kept(`${size}-${kind.replaceAll(" ", "-")}.mir`, (path) =>
    writeFileSync(path, EXTREMES[kind]?.[1](size) ?? ""),
  );
}
