import { assembly, EXTREMES, extreme, type Kernel, kernel, kernels, LLC, mirBefore, passLog } from "./inputs";
import { LANESCOPE, megabytes, milliseconds, peakMegabytes, ratio, shown, table } from "./measure";

const UNSCHEDULED = "machine-scheduler";
const ours = (words: string, ...files: string[]) => [LANESCOPE, ...words.split(" "), ...files];
/** The target for peak memory. */
const allowed = (...files: string[]) => files.reduce((sum, file) => sum + 5 * megabytes(file), 10);

export const printerTime = (each: Kernel) =>
  milliseconds([
    LLC,
    `-mcpu=${each.cpu}`,
    "-run-pass=amdgpu-print-rp",
    mirBefore(each, UNSCHEDULED),
    "-o",
    "/dev/null",
  ]);

export function pressure(): void {
  const row = table(
    "pressure against amdgpu-print-rp",
    "Input",
    "MB",
    "llc, ms",
    "Lanescope, ms",
    "Ratio",
    "Memory, MB",
    "Allowed",
  );
  const large: number[] = [];
  for (const each of kernels()) {
    const mir = mirBefore(each, UNSCHEDULED);
    const theirs = printerTime(each);
    const command = ours(`pressure --format llvm --cpu ${each.cpu}`, mir);
    const time = milliseconds(command);
    if (megabytes(mir) >= 1) large.push(ratio(theirs, time) ?? Number.NaN);
    const memory = [peakMegabytes(command), allowed(mir)].map((figure) => shown(figure));
    row(
      each.name,
      shown(megabytes(mir)),
      shown(theirs),
      shown(time),
      shown(ratio(theirs, time), "×"),
      ...memory,
    );
  }
  const mean = Math.exp(large.reduce((sum, each) => sum + Math.log(each), 0) / large.length);
  console.log(`\nGeometric mean over the inputs of 1 MB or more: ${shown(mean, "×")}.`);
}

export function transforms(): void {
  const jobs = [
    ["apply fold-agpr", "-run-pass", "si-fold-operands"],
    ["apply form-clauses", "-run-pass", "si-form-memory-clauses"],
    ["apply bundle-clauses", "-run-pass", "si-post-ra-bundler"],
    ["apply min-pressure", "-run-pass", UNSCHEDULED],
    ["resources", "-start-before", "amdgpu-resource-usage"],
  ] as const;
  const row = table(
    "Times as fast as the same pass in llc",
    "Input",
    ...jobs.map(([words]) => `\`${words.replace("apply ", "")}\``),
  );
  for (const each of ["softmax", "gemm", "attn_fwd_spill", "fft", "sha256_chain", "libclc"].map(kernel)) {
    const cells = jobs.map(([words, option, pass]) => {
      const mir = mirBefore(each, pass);
      const theirs = milliseconds([LLC, `-mcpu=${each.cpu}`, `${option}=${pass}`, mir, "-o", "/dev/null"], 2);
      const time = milliseconds(ours(`${words} --cpu ${each.cpu}`, mir));
      return `${shown(ratio(theirs, time), "×")} (${shown(time)} ms)`;
    });
    row(each.name, ...cells);
  }
}

export function commands(): void {
  const row = table(
    "Commands that llc has no counterpart of, ms",
    "Input",
    "`explain`",
    "`chart`",
    "`link`",
    "`diff`",
    "`check`",
    "`pressure` on assembly",
    "`source` on assembly",
  );
  for (const each of ["softmax", "attn_fwd_spill", "sha256_chain", "libclc"].map(kernel)) {
    const [mir, scheduled] = [mirBefore(each, UNSCHEDULED), mirBefore(each, "si-form-memory-clauses")];
    const all = [
      ...["explain", "chart", "link"].map((words) => ours(words, mir)),
      ours("diff", mir, scheduled),
      ours("check", mirBefore(each, "amdgpu-resource-usage")),
      ours("pressure", assembly(each)),
      ours("source", assembly(each)),
    ];
    row(each.name, ...all.map((command) => shown(milliseconds(command))));
  }
  const logRow = table(
    "passes against grep -c",
    "Log",
    "MB",
    "grep, ms",
    "Lanescope, ms",
    "Times grep's",
    "Memory, MB",
  );
  for (const each of ["softmax", "attn_fwd_spill"].map(kernel)) {
    const log = passLog(each);
    // grep stops at the first match if it sees that its output is discarded.
    const grep = milliseconds(["sh", "-c", `grep -c "Machine code" ${log} > target/bench/count`]);
    const time = milliseconds(ours("passes", log));
    logRow(
      each.name,
      shown(megabytes(log)),
      shown(grep),
      shown(time),
      shown(ratio(time, grep), "×"),
      shown(peakMegabytes(ours("passes", log))),
    );
  }
}

export function memory(): void {
  const jobs = [
    ["explain", UNSCHEDULED],
    ["chart", UNSCHEDULED],
    ["link", UNSCHEDULED],
    ["apply fold-agpr", "si-fold-operands"],
    ["apply form-clauses", "si-form-memory-clauses"],
    ["apply form-clauses --diff", "si-form-memory-clauses"],
    ["apply bundle-clauses", "si-post-ra-bundler"],
    ["apply min-pressure", UNSCHEDULED],
    ["resources", "amdgpu-resource-usage"],
  ] as const;
  const inputs = ["softmax", "attn_fwd_spill", "sha256_chain", "libclc"].map(kernel);
  const row = table(
    "Peak memory of the other commands, as a share of what is allowed",
    "Command",
    ...inputs.map(({ name }) => name),
  );
  const share = (words: string, ...files: string[]) =>
    shown((100 * peakMegabytes(ours(words, ...files))) / allowed(...files), "%");
  for (const [words, pass] of jobs)
    row(`\`${words}\``, ...inputs.map((each) => share(`${words} --cpu ${each.cpu}`, mirBefore(each, pass))));
  row(
    "`diff`",
    ...inputs.map((each) =>
      share("diff", mirBefore(each, UNSCHEDULED), mirBefore(each, "si-form-memory-clauses")),
    ),
  );
}

export function extremes(): void {
  const row = table(
    "Generated extremes",
    "Input",
    "Command",
    "MB",
    "ms",
    "Memory, MB",
    "Allowed",
    "Time, against a tenth",
    "Memory, against a tenth",
  );
  for (const [kind, [size]] of Object.entries(EXTREMES)) {
    for (const words of [
      "pressure",
      "explain",
      "chart",
      "resources",
      "apply form-clauses",
      "apply min-pressure",
    ]) {
      const [tenth, whole] = [size / 10, size].map((count) => {
        const file = extreme(kind, count);
        const command = ours(`${words} --cpu gfx942`, file);
        return { file, time: milliseconds(command), memory: peakMegabytes(command) };
      });
      if (!tenth || !whole) continue;
      const figures = [megabytes(whole.file), whole.time, whole.memory, allowed(whole.file)].map((figure) =>
        shown(figure),
      );
      const growth = [ratio(whole.time, tenth.time), ratio(whole.memory, tenth.memory)].map((figure) =>
        shown(figure, "×"),
      );
      row(
        `${size.toLocaleString("en")} ${kind}`,
        `\`${words.replace("apply ", "")}\``,
        ...figures,
        ...growth,
      );
    }
  }
}
