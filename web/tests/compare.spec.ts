import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import {
  colouredShare,
  expect,
  expectAccessible,
  fixture,
  lanescope,
  openFile,
  share,
  showView,
  test,
  verdict,
  visit,
} from "./support";

async function open(page: Page, text: string, name: string): Promise<void> {
  await visit(page);
  await openFile(page, text);
  await expect(verdict(page)).toHaveAttribute("data-function", name);
  await showView(page, "Compare");
}

async function start(page: Page, transform: string): Promise<void> {
  const offers = page.getByRole("group", { name: "Choose a transform" });
  await offers.getByRole("button", { name: new RegExp(`^${transform}`) }).click();
}

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const tally = (page: Page) => page.getByTestId("diff-tally");
const current = (page: Page) => page.getByTestId("diff").locator("[aria-current]").first();
const figures = (page: Page, table: string, label: string) =>
  page.getByTestId(table).getByRole("row", { name: label }).locator("td.number");

test("a PHI fold marks its operands, and takes the moves out of the loop", async ({ page }) => {
  const text = fixture("accumulator.mir");
  await open(page, text, "accumulator");
  await button(page, "Copies in loops 2").click();
  await expect(page.getByTestId("crossings")).toContainText("the PHI of %x has the class vgpr_32");
  await button(page, "Summary").click();

  await start(page, "Fold AGPRs");
  await expect(tally(page)).toHaveText("2 changed, 4 added, 3 removed");
  const diff = page.getByTestId("diff");
  await expect(diff.locator(".new mark")).toHaveText([
    "%1:agpr_32",
    "%0",
    "%acc.sub0",
    "%3:agpr_32",
    "%2",
    "%acc.sub1",
  ]);
  await expect(figures(page, "figures", "at loop depth 1")).toHaveText(["4", "0", "−4"]);
  await expect(page.getByTestId("changed-values")).toContainText("2 values changed bank");
  await expect.poll(() => colouredShare(page.getByTestId("compare-timeline"))).toBeGreaterThan(0.005);
  await expect(current(page)).toContainText("%2:agpr_32 = COPY %zero");
  await page.keyboard.press("n");
  await expect(current(page)).toContainText("%x:vgpr_32 = PHI");
  await expectAccessible(page);

  await button(page, "Copy result").click();
  await expect(page.getByText("Copied")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(
    lanescope(["apply", "fold-agpr", "-"], text),
  );

  await page.getByLabel("Through two copies").uncheck();
  await expect(tally(page)).toHaveText("no change");
  await expect(page.getByTestId("notes")).toContainText("Nothing folds");
  await expect(diff).toContainText("through two copies, and that shape is turned off");
});

test("a link brings back a clause hint with its options", async ({ page, context }) => {
  await open(page, fixture("wide-loads.mir"), "wide_loads");
  await start(page, "Form clauses");
  await expect(page.getByTestId("diff").locator(".new")).toHaveText([/KILL %ptr/]);
  await expect(page.getByTestId("changed-values")).toHaveText("1 value held by KILL");
  await expect(figures(page, "hints", "Peak vector")).toHaveText(["11", "12", "12"]);
  await expect(figures(page, "hints", "over the budget")).toHaveText(["0", "0", "1"]);
  await button(page, "BUNDLE").click();
  await page.getByLabel("Length limit").fill("8");
  await button(page, "Unified").click();
  await expect(tally(page)).toHaveText("2 added");

  const receiver = await context.newPage();
  await visit(receiver, await share(page));
  await expect(tally(receiver)).toHaveText("2 added");
  await expect(button(receiver, "Unified")).toHaveAttribute("aria-pressed", "true");
  await expect(receiver.getByTestId("diff")).toContainText("130 VGPRs in whole tuples");
  await expect.poll(() => colouredShare(receiver.getByTestId("compare-chart"))).toBeGreaterThan(0.005);
});

test("the bundler drops a KILL, and its result can become the input", async ({ page }) => {
  const cases = readFileSync("crates/transform/tests/cases/bundler-basic.gfx90a.mir", "utf8");
  await open(page, cases.slice(0, cases.indexOf("...")), "loads_and_their_kill");
  await start(page, "Bundle clauses");
  const diff = page.getByTestId("diff");
  await expect(diff.locator(".old")).toHaveText([/KILL killed renamable \$vgpr0_vgpr1/]);
  await expect(diff.locator(".new")).toHaveText([/BUNDLE implicit-def \$vgpr4_vgpr5/]);
  await expect(figures(page, "figures", "KILLs")).toHaveText(["1", "0", "−1"]);

  await button(page, "Use as input").click();
  await expect(tally(page)).toHaveText("no change");
  await expect(figures(page, "figures", "Bundles")).toHaveText(["1", "1", ""]);
});

test("transforms chain and are undone, and unchanged lines unfold", async ({ page }) => {
  const movable = fixture("wide-loads.mir").replace(
    /S_NOP 0, implicit %(\d)/g,
    "%not$1:vgpr_32 = V_NOT_B32_e32 %$1",
  );
  await open(page, movable.replace(/V_NOT.*/g, "$&, implicit $$exec"), "wide_loads");
  await start(page, "Form clauses");
  await expect(tally(page)).toHaveText("1 added");
  await button(page, "Add a transform ▾").click();
  await page.getByRole("button", { name: /^Minimise pressure/ }).click();
  await expect(tally(page)).toContainText("moved");
  await expect(page.getByTestId("notes")).toContainText("ignores latency");

  await button(page, "Undo").click();
  await expect(tally(page)).toHaveText("1 added");
  const diff = page.getByTestId("diff");
  await expect(diff).not.toContainText("S_ENDPGM");
  await diff.getByRole("button", { name: "8 unchanged lines" }).click();
  await expect(diff).toContainText("S_ENDPGM");
});

test("a long diff makes only the lines in view, and keys reach its end", async ({ page }) => {
  const clause = (id: number) =>
    `%p${id}:vreg_64 = COPY $vgpr0_vgpr1\n` +
    ["a", "b"]
      .map((name) => `%${name}${id}:vgpr_32 = GLOBAL_LOAD_DWORD %p${id}, 0, 0, implicit $exec\n`)
      .join("");
  const body = Array.from({ length: 500 }, (_, id) => clause(id)).join("");
  await open(page, `# RUN: llc -mcpu=gfx900\nbb.0:\n${body}S_ENDPGM 0\n`, "unnamed");
  await start(page, "Form clauses");
  await expect(tally(page)).toHaveText("500 added");
  await page.keyboard.press("Shift+N");
  await expect(current(page)).toContainText("KILL %p499");
  await expect(current(page)).toBeInViewport();
  expect(await page.getByTestId("diff").locator(".line").count()).toBeLessThan(100);
});
