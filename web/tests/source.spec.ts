import { readFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import type { Page } from "@playwright/test";
import {
  downloaded,
  drop,
  editor,
  expect,
  expectAccessible,
  fixture,
  lanescope,
  openFile,
  press,
  share,
  showView,
  test,
  verdict,
  visit,
  writeFolder,
} from "./support";

const example = (id: string) => readFileSync(`public/examples/${id}.txt`, "utf8");
const [CODE, SOURCE] = [example("triton"), example("triton-source")];
const line = (page: Page, number: number) => page.getByTestId("source").locator(`[data-line='${number}']`);
const chosen = (page: Page) => page.getByTestId("source").locator(".selected");
const figures = (page: Page, number: number) => line(page, number).locator(".source-figure");
const linked = (link: string) =>
  inflateSync(Buffer.from(link.split("/").at(-1) ?? "", "base64url")).toString();

async function openCode(page: Page, code: string): Promise<void> {
  await visit(page);
  await openFile(page, code, "k.s");
  await expect(page.getByTestId("document")).toHaveText("k.s");
  await expect(verdict(page)).toHaveAttribute("data-function");
}

for (const colorScheme of ["light", "dark"] as const) {
  test(`the first visit shows a spilling kernel's source, in ${colorScheme}`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await visit(page);
    await expect(page.getByTestId("introduction")).toContainText("Lanescope shows which lines");
    await expect(chosen(page)).toContainText("res = tl.load(");
    await expect(figures(page, 19)).toHaveText(["148", "64", "64", "64"]);
    await expect(line(page, 24).locator(".src-keyword").first()).toHaveText("for");
    // Its values are made on line 19, pass the loop, and are used on line 38.
    for (const [number, marks] of [
      [19, /made/],
      [30, /above below/],
      [38, /above used/],
    ] as const)
      await expect(line(page, number).locator(".life").first()).toHaveClass(marks);
    await expectAccessible(page);
    await page.setViewportSize({ width: 390, height: 844 });
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
}

test("a dropped cache leads to line 19 in a click, and then to the edit's gain", async ({ page }) => {
  const entry = (folder: string, code: string) => ({
    [`${folder}/attn.amdgcn`]: code,
    [`${folder}/attn.json`]: example("triton-settings"),
    [`${folder}/attn.ttir`]: example("triton-ir"),
  });
  const work = writeFolder({
    ...entry(`before/${"A".repeat(52)}`, CODE),
    ...entry(`before/${"B".repeat(52)}`, fixture("triton/matmul.amdgcn")),
    ...entry(`after/${"C".repeat(52)}`, fixture("triton/attn-edited.amdgcn.gz")),
    "before/attn.py": SOURCE,
    "after/attn2.py": fixture("triton/attn-edited.txt"),
  });
  await visit(page);
  await drop(page, `${work}/before`);
  await expect(page.getByRole("grid", { name: "Kernels" })).toHaveAttribute("aria-busy", "false");
  await verdict(page).getByRole("button", { name: "attn.py:19" }).click();
  await expect(chosen(page)).toContainText("res = tl.load(");
  await expect(page.getByTestId("source-detail")).toContainText("64 spills and 64 reloads outside loops");

  await showView(page, "Kernels");
  await page.locator(".kernels-sides input[type=file]").setInputFiles(`${work}/after`);
  await page.getByRole("row", { name: "119 → 40" }).dblclick();
  const moved = page.getByTestId("compared-sources").locator("[data-old-line='19']");
  await expect(moved).toBeInViewport();
  await expect(moved).toContainText("moved to line 36");
  await expect(moved.locator(".source-change")).toHaveText(["−64", "−64"]);
  await expectAccessible(page);
});

test("a source line and its instructions choose each other", async ({ page }) => {
  await visit(page);
  const chart = () =>
    page.getByTestId("pressure-chart").evaluate((canvas: HTMLCanvasElement) => canvas.toDataURL());
  const before = await chart();
  await line(page, 36).click();
  await expect(page.locator(".cm-cursor-line")).toHaveClass(/cm-source-line/);
  await expect(page.getByTestId("live-heading")).toContainText("317 vector registers");
  await expect.poll(chart).not.toBe(before);
  await page.getByRole("group", { name: "Source lines" }).press("ArrowDown");
  await expect(chosen(page)).toHaveAttribute("data-line", "38");
  await verdict(page)
    .getByRole("button", { name: /needs 373/ })
    .click();
  await expect(chosen(page)).toHaveAttribute("data-line", "28");
  await press(page, "What attn.py:20 inlined");
  await expect(page.getByTestId("source")).toContainText("↳ standard.py:50");
});

test("an inlined line shows its text once its file is there", async ({ page }) => {
  await openCode(page, CODE);
  const helpers = Array.from({ length: 400 }, (_, index) => `helper_${index + 1}(${"x, ".repeat(30)})`);
  await openFile(page, helpers.join("\n"), "standard.py");
  await verdict(page).getByRole("button", { name: ":20" }).click();
  await press(page, "What attn.py:20 inlined");
  await expect(page.getByTestId("source")).toContainText(/↳ standard.py:50\s*helper_50\(/);
});

test("debug lines are hidden until they are asked for, or an edit reaches them", async ({ page }) => {
  await openCode(page, 'k:\n.file 1 "k.py"\n.loc 1 7 1\n  v_mov_b32 v0, 0\n.loc 1 8 1\n  s_endpgm\n');
  await expect(editor(page).locator(".cm-line")).toHaveText(["k:", "v_mov_b32 v0, 0", "s_endpgm", ""]);
  await editor(page).getByText("s_endpgm").click();
  for (const key of ["Home", "Home", "Backspace"]) await page.keyboard.press(key);
  await expect(editor(page)).toContainText(".loc 1 8 1");
  await page.getByLabel("Debug lines").check();
  await expect(editor(page)).toContainText(".loc 1 7 1");
});

test("without its text the pane lists the lines, and a dropped file attaches and outlives a reload", async ({
  page,
}) => {
  await openCode(page, CODE);
  await verdict(page).getByRole("button", { name: ":20" }).click();
  await expect(page.getByTestId("source")).toContainText("Drop attn.py here");
  await expect(figures(page, 20)).toHaveText(["177", "32", "32", "32"]);
  await openFile(page, "print(1)\n", "other.py");
  await expect(page.getByRole("alert")).toContainText("only from attn.py, standard.py");
  await openFile(page, `# <b>new</b>\n${SOURCE}`, "attn.py");
  await expect(page.getByTestId("source")).toContainText("is not the text that was compiled");
  await page
    .getByTestId("source")
    .locator("input[type=file]")
    .setInputFiles({ name: "saved.txt", mimeType: "text/plain", buffer: Buffer.from(SOURCE) });
  await expect(chosen(page)).toContainText("gate = tl.sigmoid");
  await page.waitForTimeout(1000);
  await page.reload();
  await expect(chosen(page)).toContainText("gate = tl.sigmoid");

  await showView(page, "Resources");
  await page
    .getByRole("group", { name: "Spill slots" })
    .getByRole("button", { name: "attn.py:24" })
    .first()
    .click();
  await expect(chosen(page)).toContainText("for s in range");
});

test("a link holds the source files that its card lists, and no others", async ({ page, context }) => {
  const code = CODE.replace('"standard.py"', '"standard.py" source "embedded words"');
  const work = writeFolder({ "attn.s": code, "attn.py": SOURCE, "private.py": "password = 1\n" });
  await visit(page);
  await drop(page, work);
  await expect(page.getByTestId("document")).toHaveText("attn.s");
  await expect(chosen(page)).toContainText("res = tl.load(");
  const whole = await share(page);
  const card = page.getByRole("status", { name: "Link" });
  await expect(card.getByRole("checkbox")).toHaveCount(2);
  expect(
    ["fp32 residual", "embedded words", "password"].map((words) => linked(whole).includes(words)),
  ).toEqual([true, true, false]);

  for (const [name, words] of [
    ["work/attn.py", "fp32 residual"],
    ["standard.py", "embedded words"],
  ]) {
    await card.getByLabel(name).uncheck();
    await expect
      .poll(async () => linked(await page.evaluate(() => navigator.clipboard.readText())))
      .not.toContain(words);
  }
  expect(linked(page.url())).not.toMatch(/fp32 residual|embedded words/);
  const friend = await context.newPage();
  await visit(friend, whole);
  await expect(chosen(friend)).toContainText("res = tl.load(");
});

test("Export saves the source as the command prints it", async ({ page }) => {
  const code = CODE.replace('"attn.py"', `"attn.py" source ${JSON.stringify(SOURCE)}`);
  await openCode(page, code);
  await press(page, "Export ▾");
  const saved = await downloaded(page, () => press(page, "Source as Markdown"));
  expect(String(saved)).toContain("res = tl.load(");
  expect(String(saved)).toBe(lanescope(["source", "--format", "markdown", "-"], code));
});
