import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import {
  assembly,
  chooseFolder,
  colouredShare,
  drop,
  expect,
  expectAccessible,
  fixture,
  openFile,
  paste,
  share,
  showView,
  test,
  verdict,
  visit,
  writeFolder,
} from "./support";

const grid = (page: Page) => page.getByRole("grid", { name: "Kernels" });
const names = (page: Page) => grid(page).locator(".kernels-name button");
const row = (page: Page, name: string) => grid(page).getByRole("row", { name });
const chosen = (page: Page) => grid(page).getByRole("row", { selected: true });
const tally = (page: Page) => page.getByTestId("kernels-tally");
const currentView = (page: Page) => page.getByRole("navigation", { name: "Views" }).locator("[aria-current]");

async function cell(page: Page, name: string, heading: string) {
  await grid(page).getByRole("columnheader", { name: heading }).waitFor();
  const headings = await grid(page).getByRole("columnheader").allTextContents();
  return row(page, name).getByRole("gridcell").nth(headings.indexOf(heading));
}

async function openFolder(page: Page, files: Record<string, string>): Promise<void> {
  await visit(page);
  await chooseFolder(page, writeFolder(files));
  await expect(grid(page)).toHaveAttribute("aria-busy", "false");
}

const GEMM_8 = "_Z4gemmIfLi8EEvPT_";
const GEMM_16 = "_Z4gemmIfLi16EEvPT_";
const LIBRARY = { "copy.s": assembly({ copy: 8 }), "gemm.s": assembly({ [GEMM_8]: 72, [GEMM_16]: 200 }) };

test("a folder opens in the table, at its worst kernel, and says what it left out", async ({ page }) => {
  const broken = "---\nname: broken\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY %1.sub!\n...\n";
  await openFolder(page, { ...LIBRARY, "notes.md": "Some notes\n", "broken.mir": broken });
  await expect(names(page)).toHaveText(["gemm<float, 16>", "gemm<float, 8>", "copy", "broken"]);
  await expect(verdict(page)).toHaveAttribute("data-function", GEMM_16);
  await expect(names(page).first()).toHaveAttribute("title", /^void gemm<float, 16>\(float\*\)/);
  await expect(page.locator(".kernels-notes")).toContainText(/passed over/i);
  await expect(page.getByTestId("kernels-unread")).toContainText("broken.mir could not be read: line 5");
  expect(await colouredShare(page.getByTestId("kernels-plot"))).toBeGreaterThan(0);
  await expectAccessible(page);
});

for (const archive of ["build.zip", "build.tar.xz"]) {
  test(`${archive} opens as its code, without its links and resource forks`, async ({ page }) => {
    await visit(page);
    await openFile(page, readFileSync(`tests/fixtures/archives/${archive}`), archive);
    await expect(page.getByTestId("document")).toHaveText("k.s");
    await expect(verdict(page)).toHaveAttribute("data-function", "k");
  });
}

test("a folder that is dropped is walked to its depths", async ({ page }) => {
  const folder = writeFolder({ "copy.s": LIBRARY["copy.s"], "deep/down/gemm.s": LIBRARY["gemm.s"] });
  await visit(page);
  await drop(page, folder);
  await expect(names(page)).toHaveText(["gemm<float, 16>", "gemm<float, 8>", "copy"]);
});

test("rows are sorted, searched and chosen, by pointer and by keys", async ({ page }) => {
  await openFolder(page, LIBRARY);
  await grid(page).getByRole("button", { name: "Function" }).click();
  await expect(names(page)).toHaveText(["copy", "gemm<float, 8>", "gemm<float, 16>"]);
  const before = await grid(page).boundingBox();
  await (await cell(page, "copy", "Waves")).click();
  await expect(verdict(page)).toHaveAttribute("data-function", "copy");
  expect(await grid(page).boundingBox()).toEqual(before);

  await page.keyboard.press("/");
  await page.keyboard.type("gemm<float,");
  await expect(tally(page)).toHaveText("2 of 3 functions");
  await expect(grid(page)).not.toHaveAttribute("aria-activedescendant");
  await page.keyboard.press("ArrowDown");
  await expect(verdict(page)).toHaveAttribute("data-function", GEMM_8);
  await page.keyboard.press("ArrowDown");
  await expect(chosen(page)).toContainText("gemm<float, 16>");
  await expect(currentView(page)).toHaveText("Kernels");
  await page.keyboard.press("Enter");
  await expect(currentView(page)).toHaveText("Explore");
  await expect(verdict(page)).toHaveAttribute("data-function", GEMM_16);
});

test("the plot names the kernel under the pointer, and a click chooses it", async ({ page }) => {
  await openFolder(page, LIBRARY);
  await expect(verdict(page)).toHaveAttribute("data-function", GEMM_16);
  // The axis runs to 225 registers from 34 pixels in, and 8 waves are 36 pixels down.
  const box = await page.getByTestId("kernels-plot").boundingBox();
  const position = { x: 34 + (((box?.width ?? 0) - 60) * 8) / 225, y: 36 };
  await page.getByTestId("kernels-plot").hover({ position });
  await expect(page.getByTestId("tooltip")).toContainText("copy");
  await page.getByTestId("kernels-plot").click({ position });
  await expect(verdict(page)).toHaveAttribute("data-function", "copy");
});

test("two folders show their changes, and a pair opens in Compare", async ({ page }) => {
  await openFolder(page, {
    "after/k.s": assembly({ grew: 72, shrank: 32, fresh: 8 }),
    "before/k.s": assembly({ grew: 64, shrank: 40, gone: 8 }),
  });
  await expect(tally(page)).toHaveText("4 functions · 1 worse · 1 better · 1 added · 1 removed");
  await expect(names(page)).toHaveText(["grew", "shrank", "fresh", "gone"]);
  await expect(await cell(page, "grew", "Vector")).toHaveText("64 → 72");
  await expectAccessible(page);
  await page.getByRole("button", { name: "All", exact: true }).click();
  await expect(tally(page)).toHaveText("6 functions");
  await page.getByRole("button", { name: "Changes" }).click();
  await page.getByRole("button", { name: "Swap" }).click();
  await expect(await cell(page, "grew", "Vector")).toHaveText("72 → 64");
  await (await cell(page, "grew", "Vector")).dblclick();
  await expect(currentView(page)).toHaveText("Compare");
  const both = page.getByRole("grid", { name: "Functions of both builds" });
  await expect(both.getByRole("row", { selected: true })).toContainText("72 → 64");
});

test("a folder that is added is compared whole, and the verdict is of its side", async ({ page }) => {
  const build = (name: string, vgprs: number) => ({
    [`${name}/blas/k.s`]: assembly({ init: 8, gemm: vgprs }),
    [`${name}/fft/k.s`]: assembly({ init: 16, fft: 32 }),
  });
  const folder = writeFolder({ ...build("one", 64), ...build("two", 72) });
  await visit(page);
  await chooseFolder(page, `${folder}/one`);
  await expect(tally(page)).toHaveText("4 functions");
  await page.locator(".kernels-sides input[type=file]").setInputFiles(`${folder}/two`);
  await expect(tally(page)).toHaveText("4 functions · 1 worse · 3 same");
  await expect(page.getByTestId("document")).toHaveText(/gemm\s*two\/blas\/k.s/);
});

test("an edit and a choice of processor reach the table", async ({ page }) => {
  await openFolder(page, LIBRARY);
  await names(page).getByText("copy").click();
  await page.locator(".cm-content").getByText("v7").click();
  await page.keyboard.press("End");
  await page.keyboard.insertText("\n  v_mov_b32 v99, 0");
  await showView(page, "Kernels");
  await expect(await cell(page, "copy", "Vector")).toHaveText("100");
  await page.getByLabel("Processor", { exact: true }).selectOption("gfx90a");
  await expect(await cell(page, "gemm<float, 8>", "Processor")).toHaveText("gfx90a");
});

test("spilling kernels come first and are marked in words, and counts open in Resources", async ({
  page,
}) => {
  await visit(page);
  await paste(page, fixture("resources/remarks.txt"), "gemm");
  await showView(page, "Kernels");
  await expect(grid(page).getByRole("row").nth(1)).toContainText(/^gemm\s*spills/);
  await names(page).getByText("transpose").click();
  await expect(currentView(page)).toHaveText("Resources");
  await expect(verdict(page)).toHaveAttribute("data-function", "transpose");
  await showView(page, "Kernels");
  await page.getByLabel("Spilling only").check();
  await expect(names(page)).toHaveText(["gemm"]);
});

test("an allocated kernel has the waves that its callees leave it", async ({ page }) => {
  await visit(page);
  await paste(page, fixture("resources/raytrace.s"), "trace");
  await showView(page, "Kernels");
  await page.getByLabel("Filter by kind").selectOption("Kernels");
  // llc reports an occupancy of 4.
  await expect(await cell(page, "render", "Waves")).toHaveText("4");
  await expect(row(page, "trace")).toHaveCount(0);
});

test("a long table holds only the rows in view, and a link keeps its place", async ({ page, context }) => {
  await visit(page);
  await openFile(page, assembly(Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`k${n}`, 8]))));
  await expect(verdict(page)).toHaveAttribute("data-function", "k0");
  await showView(page, "Kernels");
  await grid(page).getByRole("button", { name: "Function" }).click();
  await grid(page).evaluate((element) => element.scrollTo(0, 1500 * 24));
  await expect(names(page).getByText("k1500", { exact: true })).toBeInViewport();
  expect(await names(page).count()).toBeLessThan(100);
  const friend = await context.newPage();
  await visit(friend, await share(page));
  await expect(names(friend).getByText("k1500", { exact: true })).toBeInViewport();
  await grid(friend).press("End");
  await expect(verdict(friend)).toHaveAttribute("data-function", "k1999");
  await expect(chosen(friend)).toBeInViewport();
});

test("Export saves the listed rows, and the plot", async ({ page }) => {
  await openFolder(page, LIBRARY);
  await page.getByLabel("Search kernels").fill("gemm");
  await expect(tally(page)).toHaveText("2 of 3 functions");
  const save = async (choice: string, name: string) => {
    await page.getByRole("button", { name: "Export" }).click();
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: choice }).click();
    expect((await download).suggestedFilename()).toBe(name);
    return readFileSync(await (await download).path(), "utf8");
  };
  const lines = (await save("Table as CSV", "kernels.csv")).trim().split("\n");
  expect(lines.map((line) => line.split(",")[0])).toEqual(["function", GEMM_16, GEMM_8]);
  expect(await save("Plot as SVG", "kernels.svg")).toContain("2 of 3 functions");
});
