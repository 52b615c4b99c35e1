import { writeFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import {
  downloaded,
  expect,
  fixture,
  lanescope,
  openFile,
  press,
  showView,
  test,
  verdict,
  visit,
} from "./support";

/** Saves one of Export's choices, and leaves a copy among the test's results to be looked at. */
async function exported(page: Page, name: string): Promise<Buffer> {
  const bytes = await downloaded(page, async () => {
    await press(page, "Export ▾");
    await press(page, name);
  });
  writeFileSync(test.info().outputPath(name.replace(" as ", ".").toLowerCase()), bytes);
  return bytes;
}

async function expectPrinted(page: Page, name: string, words: string, input: string): Promise<void> {
  const printed = lanescope([...words.split(" "), "-"], input).replaceAll("<stdin>", "input.txt");
  expect(String(await exported(page, name))).toBe(printed);
}

/** Saves a chart in both forms, and returns the texts in it. */
async function picture(page: Page, name: string): Promise<string[]> {
  const png = await exported(page, `${name} as PNG`);
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16)]).toEqual(["PNG", 2400]);
  expect(png.length).toBeGreaterThan(20_000);
  const svg = String(await exported(page, `${name} as SVG`));
  return [...svg.matchAll(/<text[^>]*>([^<]*)</g)].map((match) => match[1].trim());
}

async function open(page: Page, text: string, name: string, view: string): Promise<void> {
  await visit(page);
  await openFile(page, text);
  await expect(verdict(page)).toHaveAttribute("data-function", name);
  await showView(page, view);
}

test("Explore's exports are what the command line prints", async ({ page }) => {
  const text = fixture("lanes.mir");
  await open(page, text, "lanes", "Explore");
  for (const [name, words] of [
    ["Pressure chart as SVG", "chart"],
    ["Timeline as SVG", "chart --kind timeline"],
    ["Figures as CSV", "pressure --format csv"],
    ["Figures as JSON", "pressure --format json"],
    ["Summary as Markdown", "explain --format markdown"],
  ]) {
    await expectPrinted(page, name, `${words} --function lanes`, text);
  }
  expect(await picture(page, "Pressure chart")).toContain("VGPR");
});

test("the timeline is saved with the rows in view", async ({ page }) => {
  const names = Array.from({ length: 300 }, (_, index) => `%${index}`);
  const lines = names.map((name) => `    ${name}:vgpr_32 = IMPLICIT_DEF\n    S_NOP 0, implicit ${name}\n`);
  await open(page, `name: many\nbody: |\n  bb.0:\n${lines.join("")}`, "many", "Explore");
  await page.getByLabel("Order").selectOption("By start");
  const rows = page.getByRole("group", { name: "Timeline rows" });
  await rows.evaluate((element) => element.scrollTo(0, 200 * 18));
  const inView = Math.round((await rows.evaluate((element) => element.clientHeight)) / 18);
  const texts = await picture(page, "Timeline");
  expect(texts[0]).toBe(`many: values 201 to ${200 + inView} of 300`);
  expect(texts.filter((text) => text.startsWith("%"))).toEqual(names.slice(200, 200 + inView));
});

test("Compare saves its chart in the chosen bank, and its diff", async ({ page }) => {
  const text = fixture("accumulator.mir");
  await open(page, text, "accumulator", "Compare");
  await page.getByRole("button", { name: /^Fold AGPRs/ }).click();
  await expect(page.getByTestId("diff-tally")).toContainText("added");
  await expectPrinted(page, "Diff as text", "apply fold-agpr --diff", text);
  await press(page, "AGPR");
  const texts = await picture(page, "Before and after");
  expect(texts[0]).toMatch(/^accumulator.*: Fold AGPRs$/);
  expect(texts).toEqual(expect.arrayContaining(["before", "after", "more", "fewer", "AGPR"]));

  await press(page, "Another build");
  const buffer = Buffer.from(text.replace("S_ENDPGM 0", "S_NOP 7\n    S_ENDPGM 0"));
  await page
    .getByLabel("File of the other build")
    .setInputFiles({ name: "old.mir", mimeType: "text/plain", buffer });
  await expect(page.getByTestId("diff-tally")).toContainText("inferred");
  expect(String(await exported(page, "Diff as text"))).toMatch(/^-.*S_NOP 7$/m);
});

test("Passes saves its chart and its table", async ({ page }) => {
  const dump = (pass: string, kind: string) =>
    `# *** IR Dump After A Pass (${pass}) ***:\n# Machine code for function k: NoPHIs\nbb.0:\n` +
    `%0:${kind} = IMPLICIT_DEF\nS_ENDPGM 0, implicit %0\n# End machine code for function k.\n`;
  const log = dump("narrow", "vreg_64") + dump("widen", "vreg_1024");
  await visit(page);
  await openFile(page, log);
  await expect(page.getByTestId("passes")).toHaveAttribute("data-done");
  await expectPrinted(page, "Passes as CSV", "passes --format csv", log);
  const texts = await picture(page, "Chart of passes");
  expect(texts).toEqual(expect.arrayContaining(["k: peak pressure after each pass", "VGPR peak"]));
});

test("Resources saves its figures", async ({ page }) => {
  const text = fixture("accumulator.mir");
  await open(page, text, "accumulator", "Resources");
  await expectPrinted(page, "Resources as text", "resources --spills", text);
  await expectPrinted(page, "Resources as CSV", "resources --format csv", text);
});

test("Schedule saves the chart of its region", async ({ page }) => {
  await open(page, fixture("read-out.mir"), "read_out", "Schedule");
  await expect(page.getByTestId("bound")).toHaveText("32");
  await press(page, "Forward");
  const texts = await picture(page, "Region's chart");
  expect(texts[0]).toMatch(/^read_out.*lines 8.12/);
  expect(texts[1]).toContain("No order gets below 32");
  expect(texts).toEqual(expect.arrayContaining(["true beyond each pick", "bound"]));
});

test("a lesson saves what it shows, and gives no answer away", async ({ page }) => {
  await page.goto("./#lesson/agpr-phis/2");
  await expect(page.getByTestId("diff-tally")).toContainText("added");
  const code = String(await exported(page, "The lesson's code"));
  expect(code).toContain("PHI");
  await expectPrinted(page, "Diff as text", "apply fold-agpr --remove-dead-copies --diff --cpu gfx908", code);
  await press(page, "Next");
  await press(page, "Export ▾");
  await expect(page.locator("#menu-Export button")).toHaveText(["The lesson's code"]);
});
