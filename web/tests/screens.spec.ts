// Whoever opens a link sees what its sender saw. Each case changes every control of one view.

import type { Locator, Page } from "@playwright/test";
import {
  assembly,
  chooseFolder,
  expect,
  fixture,
  openFile,
  press,
  share,
  showView,
  test,
  verdict,
  visit,
  visitMir,
  writeFolder,
} from "./support";

/** What the page shows below its toolbar, but for the editor, which draws only some of its lines. */
function screen(page: Page) {
  return page.locator("main").evaluate(async (main: HTMLElement) => {
    const shown = <T extends HTMLElement>(selector: string) =>
      [...main.querySelectorAll<T>(selector)].filter(
        (one) => one.checkVisibility() && !one.closest(".cm-editor"),
      );
    const digest = async (canvas: HTMLCanvasElement) => {
      const hash = await crypto.subtle.digest("SHA-1", new TextEncoder().encode(canvas.toDataURL()));
      return `${canvas.dataset.testid} ${new Uint32Array(hash)[0]}`;
    };
    const texts = shown("*").flatMap((one) => [...one.childNodes].filter((node) => node instanceof Text));
    return {
      // A link holds the dumps on screen, and says that it lacks the rest of their log.
      text: texts
        .map((node) => node.data.trim())
        .filter((text) => text && !text.startsWith("The log is not open")),
      editors: shown(".editor").length,
      chosen: shown("[aria-pressed=true], [aria-current], [aria-selected=true], .selected").map(
        (one) => one.textContent,
      ),
      fields: shown<HTMLInputElement>("input, select").map((one) => `${one.value} ${one.checked}`),
      bands: shown(".band:not(.hover)").map((one) => one.style.cssText),
      canvases: await Promise.all(shown<HTMLCanvasElement>("canvas").map(digest)),
    };
  });
}

/** Waits until the screen has stopped changing. */
async function settled(page: Page) {
  let now = await screen(page);
  await expect(async () => {
    const earlier = now;
    await page.waitForTimeout(500);
    now = await screen(page);
    expect(now).toEqual(earlier);
  }).toPass();
  return now;
}

/** Shares, and opens the link in a browser that has never seen the site. */
async function expectLinkShowsTheSame(page: Page): Promise<string> {
  await page.mouse.move(0, 0);
  const sent = await settled(page);
  expect(sent.text.length).toBeGreaterThan(10);
  await share(page);
  const link = await page.evaluate(() => navigator.clipboard.readText());
  await page.getByRole("status", { name: "Link" }).getByRole("button", { name: "Close" }).click();
  const context = await page.context().browser()?.newContext({ viewport: page.viewportSize() });
  if (!context) throw new Error("there is no browser");
  const other = await context.newPage();
  await other.goto(link);
  await expect.poll(() => screen(other)).toEqual(sent);
  expect(await settled(other)).toEqual(sent);
  await context.close();
  return link;
}

async function choose(page: Page, label: string, option: string): Promise<void> {
  await page.getByLabel(label, { exact: true }).selectOption(option);
}

async function pressIn(page: Page, group: string, name: string | RegExp): Promise<void> {
  await page.getByRole("group", { name: group, exact: true }).getByRole("button", { name }).click();
}

async function scroll(list: Locator, pixels: number): Promise<void> {
  const top = () => list.evaluate((element) => element.scrollTop);
  const before = await top();
  await list.evaluate((element, by) => element.scrollBy(0, by), pixels);
  expect(await top()).not.toBe(before);
}

async function openExample(page: Page, id: string): Promise<void> {
  await visit(page);
  const before = await verdict(page).innerText();
  await openFile(page, await (await page.request.get(`examples/${id}.txt`)).text());
  await expect(verdict(page)).not.toHaveText(before);
  await expect(verdict(page)).toHaveAttribute("data-function");
}

test.slow();

test("Kernels", async ({ page }) => {
  const kernels = (most: number) =>
    assembly(Object.fromEntries(Array.from({ length: 80 }, (_, n) => [`k${n}`, most - n])));
  await visit(page);
  await chooseFolder(
    page,
    writeFolder({ "before/k.s": kernels(100), "after/k.s": kernels(120), "a.txt": "?" }),
  );
  const grid = page.getByRole("grid", { name: "Kernels" });
  await expect(grid).toHaveAttribute("aria-busy", "false");
  await press(page, "Swap");
  await expectLinkShowsTheSame(page);

  await pressIn(page, "Rows", "All");
  await page.getByLabel("Search kernels").fill("k");
  await grid.getByRole("button", { name: "Function" }).click();
  await grid.getByRole("row").nth(4).getByRole("gridcell").last().click();
  await scroll(grid, 480);
  await expectLinkShowsTheSame(page);
});

test("Explore", async ({ page }) => {
  await visitMir(page);
  await press(page, "By origin");
  await choose(page, "LLVM view", "LLVM view: downward");
  await choose(page, "Order", "By length");
  await choose(page, "Bank", "VGPR");
  await choose(page, "Size", "Size ≥ 2");
  await choose(page, "Length", "Length ≥ 10");
  await page.getByTestId("search").fill("%");
  await page.getByTestId("charts").focus();
  for (const key of ["w", "ArrowLeft", "[", "ArrowRight", "]", "ArrowDown", "Enter"])
    await page.keyboard.press(key);
  await page.getByTestId("advice").locator("summary").first().click();
  await page.getByRole("button", { name: "Show more" }).click();
  await scroll(page.getByRole("group", { name: "Timeline rows" }), 205);
  await expectLinkShowsTheSame(page);

  await pressIn(page, "Registers", "Scalar");
  await press(page, "Role in loop");
  await page.getByTestId("groups").locator(".group").first().click();
  await page.getByTestId("charts").press("l");
  await expectLinkShowsTheSame(page);
  await press(page, "LLVM differences");
  await expectLinkShowsTheSame(page);
});

test("the Source pane", async ({ page }) => {
  await visit(page);
  await pressIn(page, "Code", "Source");
  await press(page, "What attn.py:20 inlined");
  await page.locator("[data-line='25']").click();
  await scroll(page.getByRole("group", { name: "Source lines" }), -60);
  await expectLinkShowsTheSame(page);
  await choose(page, "Source file", "standard.py");
  await expectLinkShowsTheSame(page);
});

test("Compare", async ({ page }) => {
  await openExample(page, "gemm-ssa");
  await showView(page, "Compare");
  await page.getByRole("button", { name: /^Fold AGPRs/ }).click();
  await page.getByLabel("Remove dead copies").check();
  await pressIn(page, "Registers", "SGPR");
  await press(page, "Unified");
  await page.getByLabel("Unfold refusals").check();
  await pressIn(page, "Details", /^Remarks/);
  await pressIn(page, "Show", /^applied/);
  const diff = page.getByTestId("diff");
  await diff.getByRole("button", { name: "unchanged line" }).first().click();
  await press(page, "Next change");
  await press(page, "Zoom");
  for (const _ of [1, 2, 3]) await page.keyboard.press("ArrowDown");
  await settled(page);
  await scroll(diff, 900);
  await scroll(page.getByRole("group", { name: "Changed values" }), 30);
  await expectLinkShowsTheSame(page);

  await pressIn(page, "Details", /^Copies/);
  await pressIn(page, "Show", /^before/);
  await press(page, "Next change");
  await expectLinkShowsTheSame(page);
});

test("Compare, with another build", async ({ page }) => {
  const text = fixture("accumulator.mir");
  await visit(page);
  await openFile(page, text);
  await expect(verdict(page)).toHaveAttribute("data-function", "accumulator");
  await showView(page, "Compare");
  await press(page, "Another build");
  const buffer = Buffer.from(text.replace("S_ENDPGM 0", "S_NOP 0, implicit %zero\n    S_ENDPGM 0"));
  await page
    .getByLabel("File of the other build")
    .setInputFiles({ name: "old.mir", mimeType: "text/plain", buffer });
  await press(page, "Swap");
  await pressIn(page, "Details", "Summary");
  await expectLinkShowsTheSame(page);
});

test("Resources", async ({ page }) => {
  await openExample(page, "spills");
  await showView(page, "Resources");
  await page.getByLabel("Compare with defs only").check();
  await page.getByRole("spinbutton", { name: "VGPRs", exact: true }).fill("72");
  await page.getByRole("spinbutton", { name: "SGPRs", exact: true }).fill("40");
  await page.getByRole("spinbutton", { name: "LDS bytes" }).fill("8192");
  await page.getByTestId("register-map").click({ position: { x: 300, y: 60 } });
  await expectLinkShowsTheSame(page);
});

test("Schedule", async ({ page }) => {
  await visitMir(page);
  await showView(page, "Schedule");
  await pressIn(page, "Figure", "SGPR");
  await press(page, "Top-down");
  await choose(page, "Estimate that picks", "Whole class picks");
  for (const picks of [0, 1, 2]) {
    await expect(page.locator(".schedule-status")).toContainText(new RegExp(`^${picks} of .* just below`), {
      timeout: 60_000,
    });
    await press(page, "Forward");
  }
  await expect(page.getByTestId("bound")).toHaveText(/\d/, { timeout: 60_000 });
  const list = page.getByRole("listbox", { name: "Instructions of the region" });
  await scroll(list, 700);
  await expectLinkShowsTheSame(page);

  await press(page, "Keep this order");
  await list.press("ArrowDown");
  await list.press("Alt+Shift+ArrowUp");
  // What stopped a move is said once, to whoever made it.
  await list.press("ArrowDown");
  await expectLinkShowsTheSame(page);
});

test("Passes", async ({ page }) => {
  await visit(page);
  await showView(page, "Passes");
  await press(page, "Try the log of an FFT kernel");
  await expect(page.getByTestId("passes")).toHaveAttribute("data-done", { timeout: 60_000 });
  await page.getByLabel("List the passes that changed nothing").check();
  await page.getByRole("button", { name: "Previous pass with a change" }).click();
  await expectLinkShowsTheSame(page);
});

test("the stepper", async ({ page }) => {
  await visitMir(page);
  await showView(page, "Learn");
  await page.getByRole("button", { name: "Downward" }).click();
  await press(page, "Step");
  await expect(page.getByRole("navigation", { name: "Lessons" }).getByRole("button")).toHaveCount(9);
  await expectLinkShowsTheSame(page);
});

test("a lesson's stepper, and its address while that says all", async ({ page }) => {
  await page.goto("./#lesson/loops/2");
  await expect(page.getByTestId("trace")).toContainText("Line");
  expect(await expectLinkShowsTheSame(page)).toMatch(/#lesson\/loops\/2$/);
  await page.getByRole("button", { name: "↑ Upward" }).click();
  await press(page, "Step");
  await expectLinkShowsTheSame(page);
  await press(page, "Next");
  expect(await expectLinkShowsTheSame(page)).toMatch(/#lesson\/loops\/3$/);
});

test("a lesson's answer, what-ifs and opened code", async ({ page }) => {
  await page.goto("./#lesson/counting/3");
  await press(page, "Reveal");
  await expectLinkShowsTheSame(page);

  await page.goto("./#lesson/occupancy/5");
  await page.getByRole("spinbutton", { name: "VGPRs", exact: true }).fill("200");
  await expectLinkShowsTheSame(page);

  await page.goto("./#lesson/agpr-phis/2");
  await press(page, "Edit the code");
  await page.getByLabel("Remove dead copies").uncheck();
  await expectLinkShowsTheSame(page);
});
