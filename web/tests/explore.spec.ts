import type { Page } from "@playwright/test";
import { expect, expectAccessible, fixture, paste, test, verdict, visitMir } from "./support";

const [LEFT_MARGIN, RIGHT_MARGIN, VALUE_ROW, LANE_ROW] = [112, 92, 18, 14];

/** A place on a canvas: `share` of the way across its plot, and `y` pixels down. */
async function place(page: Page, canvas: string, share: number, y: number): Promise<[number, number]> {
  const box = await page.getByTestId(canvas).boundingBox();
  if (!box) throw new Error(`${canvas} is not shown`);
  return [box.x + LEFT_MARGIN + share * (box.width - LEFT_MARGIN - RIGHT_MARGIN), box.y + y];
}

async function drag(page: Page, from: [number, number], to: [number, number]): Promise<void> {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await page.mouse.up();
}

/** The points at the charts' edges; the example has 4061. */
async function zoom(page: Page): Promise<{ start: number; span: number }> {
  const [start, end] = ((await page.getByTestId("charts").getAttribute("data-zoom")) ?? "0,4061")
    .split(",")
    .map(Number);
  return { start, span: end - start };
}

const picture = (page: Page, canvas: string) =>
  page.getByTestId(canvas).evaluate((element: HTMLCanvasElement) => element.toDataURL());
const heading = (page: Page) => page.getByTestId("live-heading");

/** Its eight instructions are on lines 15 to 22. */
async function openLanes(page: Page): Promise<void> {
  await visitMir(page);
  await paste(page, fixture("lanes.mir"), "lanes");
}

test("the chart, timeline, editor and inspector share one cursor", async ({ page }) => {
  await openLanes(page);
  await page.mouse.click(...(await place(page, "pressure-chart", 0.5 / 8, 80)));
  await expect(heading(page)).toHaveText("4 vector registers live at line 15, once it has written");
  await expect(page.locator(".cm-cursor-line")).toContainText("%tuple:vreg_128_align2");

  await page.mouse.click(...(await place(page, "timeline", 7.5 / 8, 5)));
  await expect(page.locator(".cm-cursor-line")).toContainText("S_ENDPGM");

  await page.locator(".cm-line").getByText("%flag:sreg_64").click();
  await expect(heading(page)).toContainText("line 20");
  await expect(page.getByTestId("selection")).toHaveText("%flag, sreg_64: 0xF live · def");
  await expect(page.locator(".lit")).toHaveCount(2);

  await page.locator(".cm-line").getByText("%0:sreg_32").click();
  await expect(verdict(page)).toHaveAttribute("data-function", "small");
});

test("a row opens into lanes, each with its state and mask", async ({ page }) => {
  await openLanes(page);
  const hover = async (point: number, lane: number) =>
    page.mouse.move(
      ...(await place(page, "timeline", (point + 0.5) / 8, VALUE_ROW + (lane + 0.5) * LANE_ROW)),
    );
  const tooltip = page.locator(".timeline-pane").getByTestId("tooltip");
  const open = async (name: string) => {
    await page.getByTestId("search").fill(name);
    await page.mouse.click(...(await place(page, "timeline", -0.1, 8)));
  };
  await open("%tuple");
  await hover(0, 0);
  await expect(tooltip).toContainText("0x3 live · dead on arrival");
  await hover(2, 2);
  await expect(tooltip).toContainText("0x30 live · last use");
  await open("%part");
  await hover(1, 1);
  await expect(tooltip).toContainText(/%part.sub1.lo16.*0x8 live · def/);
  await hover(1, 2);
  await expect(tooltip).toContainText(/%part.sub1.hi16.*0x4 never defined/);
});

test("rows are searched, filtered and sorted", async ({ page }) => {
  await openLanes(page);
  const tally = page.getByTestId("tally");
  const filter = async (label: string, option: string, shown: string) => {
    await page.getByLabel(label, { exact: true }).selectOption(option);
    await expect(tally).toHaveText(shown);
    await page.getByLabel(label, { exact: true }).selectOption({ index: 0 });
  };
  await filter("Bank", "SGPR", "1 of 5");
  await filter("Size", "Size ≥ 4", "1 of 5");
  await filter("Origin", "global or buffer load", "1 of 5");
  await filter("Length", "Length ≥ 10", "0 of 5");
  await page.getByLabel("Live at the cursor").check();
  await expect(tally).toHaveText("3 of 5");
  await page.getByLabel("Live at the cursor").uncheck();
  await page.keyboard.press("/");
  await page.keyboard.type("implicit_def");
  await expect(tally).toHaveText("3 of 5");
  await page.getByTestId("search").clear();

  for (const [order, first] of [
    ["By start", "%tuple"],
    ["By origin", "%loaded"],
    ["By length", "%tuple"],
    ["Peak first", "%part"],
  ]) {
    await page.getByLabel("Order", { exact: true }).selectOption(order);
    await page.mouse.click(...(await place(page, "timeline", 0.45, 8)));
    await expect(page.getByTestId("selection")).toContainText(`${first},`);
  }
});

test("wheel, drag, pinch and the minimap zoom and pan", async ({ page }) => {
  await visitMir(page);
  const [before, middle] = [await picture(page, "timeline"), await place(page, "pressure-chart", 0.5, 80)];
  await page.mouse.move(...middle);
  await page.mouse.wheel(0, -700);
  await expect.poll(async () => (await zoom(page)).span).toBeLessThan(1100);
  expect(await picture(page, "timeline")).not.toBe(before);

  const zoomed = await zoom(page);
  await drag(page, middle, await place(page, "pressure-chart", 0.25, 80));
  await expect
    .poll(async () => Math.abs((await zoom(page)).start - zoomed.start - zoomed.span / 4))
    .toBeLessThan(5);

  await page.mouse.click(...(await place(page, "minimap", 0.01, 10)));
  await expect.poll(async () => (await zoom(page)).start).toBe(0);

  const devtools = await page.context().newCDPSession(page);
  const touch = (type: "touchStart" | "touchMove" | "touchEnd", apart?: number) => {
    const touchPoints = apart
      ? [-1, 1].map((side, id) => ({ x: middle[0] + side * apart, y: middle[1], id }))
      : [];
    return devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  };
  await touch("touchStart", 40);
  for (const apart of [60, 90, 120]) await touch("touchMove", apart);
  await touch("touchEnd");
  await expect.poll(async () => (await zoom(page)).span).toBeLessThan(zoomed.span / 2);

  await page.getByRole("button", { name: "Fit" }).click();
  await expect(page.getByTestId("charts")).not.toHaveAttribute("data-zoom");
});

test("a dragged range gets its figures", async ({ page }) => {
  await openLanes(page);
  await drag(
    page,
    await place(page, "pressure-chart", 3.5 / 8, 8),
    await place(page, "pressure-chart", 5.5 / 8, 8),
  );
  await expect(page.getByTestId("range")).toContainText(
    /3 instructions, lines 18–20\s*peak 5 vector, 2 scalar\s*mean 5\s*live in 3 vector, 0 scalar\s*untouched 3 vector/,
  );
});

test("everything works by keyboard", async ({ page }) => {
  await visitMir(page);
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("w", "w", "w");
  await expect.poll(async () => Math.round(4061 / (await zoom(page)).span)).toBe(3);
  const { start } = await zoom(page);
  await press("d");
  await expect.poll(async () => (await zoom(page)).start).toBeGreaterThan(start);
  await press("a", "s", "s", "s");
  await expect(page.getByTestId("charts")).not.toHaveAttribute("data-zoom");

  await press("ArrowRight", "Shift+ArrowRight");
  await expect(heading(page)).toContainText("line 951");
  await press("[", "ArrowRight", "ArrowRight", "]");
  await expect(page.getByTestId("range")).toContainText("lines 951–953");
  await press("f");
  await expect.poll(async () => (await zoom(page)).span).toBe(16);
  await press("Escape", "0", "Shift+P");
  await expect(heading(page)).toContainText("522 vector registers live at line 940");
  await press("p");
  await expect(heading(page)).toContainText(/line 1\d\d\d/);

  await press("ArrowDown", "Enter", "n");
  await expect(page.getByTestId("selection")).toHaveText(/%2469, .*use.*def, lanes shown/);
  await expect(page.getByTestId("charts").locator("[aria-live]")).toHaveText(
    /Line 1400, V_PK_MUL_F32: \d+ VGPRs/,
  );

  await press("?");
  await expect(page.getByRole("dialog")).toContainText("Next def or use");
  await expectAccessible(page);
  await press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
});

test("the chart stacks by origin, and the tooltip's parts add up", async ({ page }) => {
  await visitMir(page);
  const byBank = await picture(page, "pressure-chart");
  await page.getByRole("button", { name: "By origin" }).click();
  await expect(page.getByRole("list", { name: "Legend" })).toContainText("matrix accumulator");
  expect(await picture(page, "pressure-chart")).not.toBe(byBank);
  await page.mouse.click(...(await place(page, "pressure-chart", 0.2, 80)));
  await page.mouse.move(...(await place(page, "pressure-chart", 0.2, 82)));
  const tooltip = page.getByTestId("charts").getByTestId("tooltip");
  const title = await tooltip.locator("strong").innerText();
  expect(title).toMatch(/^attn\.py:\d+ · Line \d+$/);
  await expect(heading(page)).toContainText(title.replace(/.* · /, "").toLowerCase());
  const total = (await tooltip.locator("dd").allInnerTexts()).reduce((sum, part) => sum + Number(part), 0);
  await expect(heading(page)).toContainText(`${total} vector registers`);
});

test("the LLVM view says where llc differs, and why", async ({ page }) => {
  await openLanes(page);
  await page.getByLabel("LLVM view").selectOption("LLVM view: upward");
  await page.getByRole("button", { name: "LLVM differences" }).click();
  await page.getByTestId("differences").getByRole("button", { name: "Next" }).click();
  await expect(page.locator(".here")).toContainText(/LLVM prints 0 SGPR, 7 VGPR.*maxima of VGPR and av_\*/);
  await page.getByLabel("LLVM view").selectOption("LLVM view: downward");
  await expect(page.locator(".here")).toContainText("frees an operand only at the next instruction");
});

test("groups filter the values, and advice and stretches lead to their lines", async ({ page }) => {
  await visitMir(page);
  await page.getByRole("button", { name: "Role in loop" }).click();
  await page.getByRole("button", { name: /passes through unused/ }).click();
  await expect(page.getByTestId("values").locator("tbody tr")).toHaveCount(23);
  await page.getByRole("button", { name: "Source line", exact: true }).click();
  await expect(page.getByTestId("groups")).toContainText("attn.py:29");
  await page.getByRole("button", { name: "Scalar" }).click();
  await expect(heading(page)).toContainText("24 SGPRs");
  await page.getByRole("button", { name: "Vector", exact: true }).click();

  await page.getByText("loads nearer to the first use").click();
  await page
    .getByTestId("advice")
    .getByTitle(/Go to line/)
    .first()
    .click();
  await expect(page.locator(".cm-cursor-line")).toContainText("BUFFER_LOAD");
  await page.getByTestId("stretches").getByRole("button").first().click();
  await expect(page.getByTestId("range")).toContainText("peak 522 vector");
});

test("panes resize", async ({ page }) => {
  await visitMir(page);
  const width = async () => (await page.locator(".editor").boundingBox())?.width ?? 0;
  const before = await width();
  await drag(page, [before, 300], [before + 200, 300]);
  expect(Math.abs((await width()) - before - 200)).toBeLessThan(5);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`it is accessible in ${colorScheme}, and fits a phone`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await visitMir(page);
    await expect(heading(page)).toBeVisible();
    await expectAccessible(page);
    await page.setViewportSize({ width: 390, height: 844 });
    await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });
}
