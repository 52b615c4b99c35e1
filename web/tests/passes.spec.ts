import { readFileSync } from "node:fs";
import { gunzipSync, inflateSync } from "node:zlib";
import type { Page } from "@playwright/test";
import {
  colouredShare,
  expect,
  expectAccessible,
  fixture,
  lanescope,
  openFile,
  paste,
  share,
  showView,
  test,
  verdict,
  visit,
} from "./support";

const LINES = {
  wide: "%0:vreg_1024_align2 = IMPLICIT_DEF",
  useWide: "S_NOP 0, implicit %0",
  other: "%1:vreg_1024_align2 = IMPLICIT_DEF",
  load: "%2:vreg_128_align2 = DS_READ_B128_gfx9 undef %9:vgpr_32, 0, 0, implicit $exec",
  useOther: "S_NOP 1, implicit %1",
  useLoad: "S_ENDPGM 0, implicit %2",
};
const { wide, useWide, other, load, useOther, useLoad } = LINES;
/** 64 registers at the peak, which is 8 waves on gfx90a. Hoisting the load makes it 68, and 7 waves. */
const LATE = [wide, other, useWide, useOther, load, useLoad].join("\n");
const HOISTED = [load, wide, other, useWide, useOther, useLoad].join("\n").replaceAll("%2", "%72");

const dump = (pass: string, body: string, name = "k") =>
  `# *** IR Dump After A Pass (${pass}) ***:\n# Machine code for function ${name}: NoPHIs\nbb.0:\n${body}\n` +
  `# End machine code for function ${name}.\n`;
const LOG = dump("coalescer", LATE) + dump("rename", LATE) + dump("scheduler", HOISTED);

const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const headline = (page: Page) => page.getByTestId("passes-verdict");
const chosen = (page: Page) => page.getByTestId("chosen-pass");

async function openLog(page: Page, log: string | Buffer = LOG): Promise<void> {
  await visit(page);
  await openFile(page, log);
  await expect(page.getByTestId("passes")).toHaveAttribute("data-done");
  await expect(chosen(page)).toHaveText("scheduler");
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "68");
}

test("the example shows the scheduler raising the peak, and the loads behind it", async ({ page }) => {
  await visit(page);
  await showView(page, "Passes");
  await expectAccessible(page);
  await button(page, "Try the log of an FFT kernel").click();
  await expect(headline(page)).toContainText("machine-scheduler raises the peak most, by 102: 129 → 231");
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "231");
  await expect(page.getByTestId("blame").getByRole("row").nth(1)).toContainText("GLOBAL_LOAD_DWORDX2");
  expect(await colouredShare(page.getByTestId("passes-chart"))).toBeGreaterThan(0.1);
  await expectAccessible(page);

  const chart = page.getByTestId("passes-chart");
  await chart.hover({ position: { x: 68, y: 150 } });
  await expect(page.getByTestId("tooltip")).toContainText("amdgpu-isel");
  await chart.click({ position: { x: 68, y: 150 } });
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "129");
  await page.keyboard.press("ArrowRight");
  await expect(chosen(page)).toHaveText("finalize-isel");
});

test("choosing a processor names the pass that costs a wave", async ({ page }) => {
  await visit(page);
  await paste(page, LOG, "k");
  await page.getByLabel("Processor").selectOption("gfx90a");
  await expect(headline(page)).toContainText("scheduler costs 1 wave: 8 → 7 waves, 64 → 68 vector registers");
  await expect(page.getByTestId("blame").getByRole("button")).toHaveText(["%72 (was %2)", "%72 (was %2)"]);

  const passes = page.getByRole("table", { name: "Passes" }).getByRole("button");
  await expect(passes).toHaveText(["coalescer", "scheduler"]);
  await page.getByLabel("List the passes that changed nothing").check();
  await expect(passes).toHaveText(["coalescer", "rename", "scheduler"]);
});

test("stepping keeps the cursor and the selection on the same value", async ({ page }) => {
  await openLog(page);
  await page.getByTestId("blame").getByRole("button").first().click();
  const place = () => page.evaluate(() => [history.state.state.cursor, history.state.state.selection]);
  await expect.poll(place).toEqual([4, "%72"]);
  await page.keyboard.press(",");
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "64");
  await expect(page.getByRole("group", { name: "Pass", exact: true })).toContainText("coalescer");
  await expect.poll(place).toEqual([8, "%2"]);
  await page.goBack();
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "68");
});

test("a link carries the dumps in view and the chart, but not the log", async ({ page, context }) => {
  await openLog(page, LOG + dump("late", `S_NOP 7777\n${HOISTED}`));
  await button(page, "Compare with the pass before").click();
  await expect(page.getByTestId("diff-tally")).toHaveText("1 moved · pairs are inferred");
  const friend = await context.newPage();
  await visit(friend, await share(page));
  await expect(friend.getByTestId("diff-tally")).toHaveText("1 moved · pairs are inferred");
  await showView(friend, "Passes");
  await expect(headline(friend)).toContainText("scheduler raises the peak most");
  await expect(friend.getByTestId("log-state")).toContainText("not open here");
  await visit(friend, await share(friend));
  await expect(friend.getByTestId("blame").getByRole("button").first()).toHaveText("%72 (was %2)");

  await page.bringToFront();
  await page.keyboard.press("Escape");
  await showView(page, "Explore");
  const link = await share(page);
  expect(lanescope(["link", "-"], link)).toBe(dump("scheduler", HOISTED));
  expect(inflateSync(Buffer.from(link.split("/").at(-1) ?? "", "base64url")).toString()).not.toContain(
    "S_NOP 7777",
  );
});

test("a log with several functions, in UTF-16 and cut off, works up to the cut", async ({ page }) => {
  const log = dump("coalescer", useWide.replace("%0", "$vgpr0"), "small") + LOG + dump("greedy", HOISTED);
  await openLog(page, Buffer.from(`\ufeff${log.slice(0, -60)}`, "utf16le"));
  await expect(page.getByRole("list", { name: "Problems in the log" })).toContainText("breaks off");
  await page.getByLabel("Function in the log").selectOption({ index: 0 });
  await expect(verdict(page)).toHaveAttribute("data-function", "small");
});

test("a long log shows first results while it is read, and can be stopped", async ({ page }) => {
  await visit(page);
  const log = gunzipSync(readFileSync("public/examples/fft-passes.log.gz")).toString();
  await page.evaluate((text) => {
    const data = new DataTransfer();
    data.items.add(new File(Array(250).fill(new Blob([text])), "long.log"));
    window.dispatchEvent(new DragEvent("drop", { dataTransfer: data }));
  }, log);
  await expect(headline(page)).toContainText("machine-scheduler");
  await expect(page.getByRole("progressbar")).toBeVisible();
  await button(page, "Stop").click();
  await expect(page.getByTestId("log-state")).toHaveText(/Stopped after \d+% of the log/);
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "231");
});

test("one dump is an ordinary input", async ({ page }) => {
  await visit(page);
  await paste(page, dump("scheduler", HOISTED), "k");
  await expect(page.getByTestId("charts")).toBeVisible();
});

test("two builds give a table of functions and name the hoisted load", async ({ page, context }) => {
  const module = (body: string) => dump("end", body) + dump("end", "S_ENDPGM 0", "same");
  await visit(page);
  await paste(page, module(HOISTED), "k");
  await showView(page, "Compare");
  await button(page, "Another build").click();
  const file = { name: "old.mir", mimeType: "text/plain", buffer: Buffer.from(module(LATE)) };
  await page.getByLabel("File of the other build").setInputFiles(file);
  await expect(page.getByTestId("blame").getByRole("button").first()).toHaveText("%72 (was %2)");
  const functions = page.getByRole("grid", { name: "Functions of both builds" });
  await expect(functions.getByRole("row").nth(1)).toContainText("≈64 → ≈68");
  await expectAccessible(page);

  await button(page, "Swap").click();
  await expect(functions.getByRole("row").nth(1)).toContainText("≈68 → ≈64");
  const friend = await context.newPage();
  await visit(friend, await share(page));
  await friend
    .getByRole("grid", { name: "Functions of both builds" })
    .getByRole("button", { name: "same" })
    .click();
  await expect(friend.getByTestId("diff-tally")).toHaveText("no change · pairs are inferred");
});

test("a pasted, renumbered copy shows no change, and a bad paste says why", async ({ page }) => {
  await visit(page);
  await paste(page, dump("end", LATE), "k");
  await showView(page, "Compare");
  for (const text of ["not code", `bb.0:\n${LATE.replaceAll("%", "%5")}`]) {
    await button(page, "Another build").click();
    await page.getByLabel("Text of the other build").focus();
    await paste(page, text);
    if (text === "not code") await expect(page.getByText("no machine code found")).toBeVisible();
  }
  await expect(page.getByTestId("diff-tally")).toHaveText("no change · pairs are inferred");
});

test("a file dropped on Another build is the other build, and outlives a reload", async ({ page }) => {
  const small = fixture("lanes.mir");
  await visit(page);
  await paste(page, small, "lanes");
  await showView(page, "Compare");
  await button(page, "Another build").click();
  const dataTransfer = await page.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], "old.mir"));
    return data;
  }, `# The old one\n${small}`);
  await page.getByLabel("Text of the other build").dispatchEvent("drop", { dataTransfer });
  await expect(page.locator(".compare-builds")).toContainText("Old: old.mir · New: pasted text");
  await expect.poll(() => page.evaluate(() => history.state.state.compare.other)).toBeTruthy();
  expect(await page.evaluate(() => JSON.stringify(history.state))).not.toContain("The old one");
  await page.reload();
  await expect(page.getByTestId("diff-tally")).toHaveText("no change · pairs are inferred");
  await expect(page.locator(".compare-builds")).toContainText("Old: old.mir");
});
