// Rewrites the tables of which processors lack which instructions, by asking llvm-mc 22. With --check,
// only compares. crates/target/data/README.md describes the tables.

import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

type Rule = [prefix: string, answer: string];

const DATA = new URL("../../crates/target/data/", import.meta.url);
/** Other MIR opcodes are often spelt differently from their mnemonics, so their names prove nothing. */
const OPCODE_FAMILIES = /^V_(MFMA|SMFMAC|ACCVGPR|WMMA|SWMMAC|PK|DOT\d\w?)_/;
/** What the table of mnemonics lacks: a half of a VOPD pair, which stands for them all, and two short forms. */
const OTHER_MNEMONICS = ["v_dual_mov_b32", "v_accvgpr_read", "v_accvgpr_write"];
const LETTERS = "abcdefghijklmnopqrstuvwxyz";

function assemblerErrors(processor: string, input: string): string {
  const options = { input, encoding: "utf8", maxBuffer: 1 << 28 } as const;
  const run = spawnSync("llvm-mc-22", ["-triple=amdgcn", `-mcpu=${processor}`], options);
  if (run.error) throw run.error;
  return run.stderr;
}

function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? "");
}

/** The assembler rejects a mnemonic that the processor lacks before it looks for operands. */
function lackedBy(processor: string, mnemonics: string[]): string[] {
  const errors = assemblerErrors(processor, `${mnemonics.join("\n")}\n`);
  const lines = new Set(
    captures(errors, /^<stdin>:(\d+):\d+: error: instruction not supported on this GPU/gm),
  );
  if (lines.size === 0)
    throw new Error(`llvm-mc rejected nothing for ${processor}; has its message changed?`);
  return mnemonics.filter((_, index) => lines.has(String(index + 1)));
}

/** Shortest first, in whole words. */
function prefixesOf(name: string): string[] {
  const words = name.split("_");
  return words.map((_, index) => words.slice(0, index + 1).join("_"));
}

/** The fewest prefixes such that each name's longest one gives its answer. */
function fewestPrefixes(answers: Map<string, string>): Rule[] {
  const [children, below] = [new Map<string, Set<string>>(), new Map<string, Set<string>>()];
  const add = (sets: Map<string, Set<string>>, key: string, member: string) =>
    sets.set(key, (sets.get(key) ?? new Set<string>()).add(member));
  for (const [name, answer] of answers) {
    let parent = "";
    for (const prefix of prefixesOf(name)) {
      add(below, prefix, answer);
      add(children, parent, prefix);
      parent = prefix;
    }
  }
  const known = new Map<string, Rule[]>();
  const rules = (prefix: string, inherited: string): Rule[] => {
    const key = `${prefix} ${inherited}`;
    const given = (answer: string): Rule[] => [
      ...(answer === inherited ? [] : [[prefix, answer] satisfies Rule]),
      ...[...(children.get(prefix) ?? [])].sort().flatMap((child) => rules(child, answer)),
    ];
    const own = answers.get(prefix);
    const choices = own === undefined ? [inherited, ...[...(below.get(prefix) ?? [])].sort()] : [own];
    const best =
      known.get(key) ?? choices.map(given).reduce((one, other) => (other.length < one.length ? other : one));
    known.set(key, best);
    return best;
  };
  return rules("", "");
}

/** `lacks` gives those of `names` that each processor lacks. */
function tableOf(names: string[], lacks: Map<string, string[]>): string {
  const groups = new Map<string, string[]>();
  for (const [processor, lacked] of lacks)
    groups.set(lacked.join(" "), [...(groups.get(lacked.join(" ")) ?? []), processor]);
  if (groups.size > LETTERS.length) throw new Error("there are more groups of processors than letters");
  const lackedSets = [...groups.keys()].map((lacked) => new Set(lacked.split(" ")));
  const answerOf = (name: string) =>
    lackedSets.map((lacked, index) => (lacked.has(name) ? LETTERS[index] : "")).join("");
  const rules = fewestPrefixes(new Map(names.map((name) => [name, answerOf(name)])));
  const rows = [...new Set(rules.map(([, answer]) => answer))].sort().map((answer) => {
    const prefixes = rules.filter((rule) => rule[1] === answer).map(([prefix]) => prefix);
    return `${answer}\t${prefixes.join(" ")}\n`;
  });
  return `${[...groups.values()].map((members) => members.join(" ")).join("\t")}\n${rows.join("")}`;
}

function rowsOf(table: string): string[][] {
  const lines = readFileSync(new URL(table, DATA), "utf8").trimEnd().split("\n");
  return lines.map((line) => line.split("\t"));
}

const mnemonics = new Set([
  ...rowsOf("mnemonics.tsv").flatMap((row) => row.at(-1)?.split(" ") ?? []),
  ...OTHER_MNEMONICS,
]);
const processors = captures(assemblerErrors("help", ""), /^ {2}(\S+) +- Select the \S+ processor/gm).filter(
  (name) => !name.startsWith("generic"),
);
const lacks = new Map(processors.map((processor) => [processor, lackedBy(processor, [...mnemonics].sort())]));

const opcodes = rowsOf("opcodes.tsv").map((row) => row[0] ?? "");
const mnemonicOf = (opcode: string) =>
  prefixesOf(opcode.toLowerCase()).findLast((prefix) => mnemonics.has(prefix)) ?? "";
const comparable = opcodes.filter((opcode) => OPCODE_FAMILIES.test(opcode));
const lacksOpcodes = new Map(
  [...lacks].map(([processor, lacked]) => [
    processor,
    comparable.filter((opcode) => lacked.includes(mnemonicOf(opcode))),
  ]),
);

for (const [name, text] of [
  ["lacked-mnemonics.tsv", tableOf([...mnemonics], lacks)],
  ["lacked-opcodes.tsv", tableOf(opcodes, lacksOpcodes)],
] as const) {
  const path = new URL(name, DATA);
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (readFileSync(path, "utf8") !== text) throw new Error(`${name} is stale`);
}
