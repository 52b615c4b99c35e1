// Prints the tables of docs/performance.md. Arguments choose sections; none means all.
import { cpus } from "node:os";
import { commands, extremes, memory, pressure, transforms } from "./command-line";
import { page } from "./page";

const sections: Record<string, () => unknown> = { pressure, transforms, commands, memory, extremes, page };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections);
console.log(`${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of chosen) {
  const section = sections[name];
  if (!section) throw new Error(`no section ${name}; there are ${Object.keys(sections).join(", ")}`);
  await section();
}
