import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";

export const LANESCOPE = process.env.LANESCOPE ?? "target/release/lanescope";
const SCRATCH = "target/bench/measurement";

/** A whole process's best time, over at least `runs` runs and as many more as fit in a second. Undefined if it fails. */
export function milliseconds(command: string[], runs = 3): number | undefined {
  const time = (count: number) => {
    const options = ["--shell=none", "--style=none", `--runs=${count}`, `--export-json=${SCRATCH}`];
    execFileSync("hyperfine", [...options, command.map((word) => `'${word}'`).join(" ")], {
      stdio: "ignore",
    });
    return 1000 * JSON.parse(readFileSync(SCRATCH, "utf8")).results[0].min;
  };
  try {
    const first = time(1);
    const more = first > 10_000 ? 0 : Math.min(Math.max(runs - 1, Math.floor(1000 / first)), 40);
    return more > 0 ? Math.min(first, time(more)) : first;
  } catch {
    return undefined;
  }
}

export function peakMegabytes(command: string[]): number {
  execFileSync("/usr/bin/time", ["--format=%M", `--output=${SCRATCH}`, ...command], { stdio: "ignore" });
  return (Number(readFileSync(SCRATCH, "utf8")) * 1024) / 1e6;
}

export const megabytes = (path: string) => statSync(path).size / 1e6;

/** Three figures at most. A dash is a run that failed. */
export function shown(figure: number | undefined, unit = ""): string {
  if (figure === undefined || Number.isNaN(figure)) return "–";
  return `${figure >= 100 ? Math.round(figure) : figure.toFixed(figure >= 10 ? 0 : 1)}${unit}`;
}

export const ratio = (slower?: number, faster?: number) => (slower && faster ? slower / faster : undefined);

export function percentile(figures: number[], share: number): number | undefined {
  return figures.toSorted((a, b) => a - b)[Math.min(Math.floor(share * figures.length), figures.length - 1)];
}

/** Starts a Markdown table, and returns what prints its rows. */
export function table(title: string, ...columns: string[]): (...cells: string[]) => void {
  const row = (...cells: string[]) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n### ${title}\n`);
  row(...columns);
  console.log(`|---|${"--:|".repeat(columns.length - 1)}`);
  return row;
}
