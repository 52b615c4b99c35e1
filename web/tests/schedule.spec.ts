import type { Page } from "@playwright/test";
import {
  colouredShare,
  expect,
  expectAccessible,
  fixture,
  openFile,
  press,
  share,
  showView,
  test,
  verdict,
  visit,
} from "./support";

const CONSTANTS = `name: constants
body: |
  bb.0:
    %a:vgpr_32 = IMPLICIT_DEF
    %b:vgpr_32 = IMPLICIT_DEF
    %c:vgpr_32 = IMPLICIT_DEF
    S_NOP 0, implicit %c
    S_NOP 0, implicit %b
    S_NOP 0, implicit %a
    S_ENDPGM 0
`;

const list = (page: Page) => page.getByRole("listbox", { name: "Instructions of the region" });
const row = (page: Page, text: string) => list(page).getByRole("option").filter({ hasText: text });
const ready = (page: Page) => page.getByRole("table", { name: "Ready list" }).locator("tbody tr");
const status = (page: Page) => page.locator(".schedule-status");

async function schedule(page: Page, text: string, name: string): Promise<void> {
  await visit(page);
  await openFile(page, text);
  await expect(verdict(page)).toHaveAttribute("data-function", name);
  await showView(page, "Schedule");
  await expect(page.getByTestId("bound")).toHaveText(/\d/);
}

/** The input lines of the instructions, from the top. */
async function expectOrder(page: Page, lines: number[]): Promise<void> {
  await expect(list(page).locator(".muted.number")).toHaveText(lines.map(String));
}

async function expectColumn(page: Page, column: number, figures: number[]): Promise<void> {
  await expect(ready(page).locator(`td:nth-child(${column})`)).toHaveText(figures.map(String));
}

test("the ready list shows three estimates beside the truth, and marks the wrong ones", async ({ page }) => {
  await schedule(page, fixture("read-out.mir"), "read_out");
  await expectColumn(page, 3, [32, 32, 32, 32]);
  await expectColumn(page, 4, [4, 3, 2, 1]);
  await expectColumn(page, 5, [1, 1, 1, 1]);
  await expectColumn(page, 6, [1, 1, 1, 1]);
  await expect(ready(page).locator(".wrong")).toHaveText(["32", "4", "32", "3", "32", "2", "32"]);
  await expect(page.getByTestId("bound")).toHaveText("32");
  await expectAccessible(page);
});

test("picks go forwards and backwards, by the user or an estimate, and travel in a link", async ({
  page,
}) => {
  await schedule(page, fixture("read-out.mir"), "read_out");
  await ready(page).first().click();
  await expectOrder(page, [8, 10, 11, 12, 9]);
  await page.keyboard.press("ArrowRight");
  await expectColumn(page, 1, [10, 11]);
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowLeft");
  await expectOrder(page, [8, 9, 10, 11, 12]);
  await press(page, "Forward");
  await expectOrder(page, [8, 10, 11, 12, 9]);

  const copy = await page.context().newPage();
  await visit(copy, await share(page));
  await expectColumn(copy, 1, [10, 11, 12]);
  await ready(copy).nth(1).click();
  await expectColumn(copy, 1, [10, 12]);
  await ready(copy).nth(1).click();
  await expectOrder(copy, [8, 10, 12, 11, 9]);

  await row(copy, "IMPLICIT_DEF").dblclick();
  await expect(status(copy)).toContainText("Line 8 must stay above line 10");
  await press(copy, "Top-down");
  await expectColumn(copy, 1, [8]);
  await press(copy, "AGPR");
  await copy.getByLabel("Estimate that picks").selectOption("Old intervals picks");
  await press(copy, "Finish");
  await expectOrder(copy, [8, 12, 9, 10, 11]);
  await expect(status(copy)).toHaveText("All 5 are picked.");
});

test("keys move an instruction within its span, and a refusal names the dependence", async ({ page }) => {
  await schedule(page, CONSTANTS, "constants");
  await press(page, "Move by hand");
  await row(page, "%b:vgpr_32").click();
  await expect(list(page).locator(".legal")).toHaveCount(4);
  await page.keyboard.press("Alt+ArrowDown");
  await page.keyboard.press("Alt+ArrowDown");
  await expectOrder(page, [4, 6, 7, 5, 8, 9]);
  await expect(page.getByTestId("order-peak")).toHaveText("2");
  await page.keyboard.press("Alt+ArrowDown");
  await expect(status(page)).toHaveText(
    "Line 5 must stay above line 8: the earlier writes %b, which the later reads.",
  );
  await expectAccessible(page);

  await page.keyboard.press("ControlOrMeta+Z");
  await expectOrder(page, [4, 6, 5, 7, 8, 9]);
  await press(page, "Redo");
  await expectOrder(page, [4, 6, 7, 5, 8, 9]);
  const copy = await page.context().newPage();
  await visit(copy, await share(page));
  await expectOrder(copy, [4, 6, 7, 5, 8, 9]);
});

test("the chart follows a drag, which is one step to undo", async ({ page }) => {
  await schedule(page, CONSTANTS, "constants");
  await press(page, "Move by hand");
  const chart = page.getByTestId("schedule-chart");
  await row(page, "%a:vgpr_32").hover();
  await page.mouse.down();
  await expect(status(page)).toHaveText("Line 4 can move up 0 places and down 4.");
  const before = await colouredShare(chart);
  await row(page, "implicit %c").hover();
  await expect(page.getByTestId("order-peak")).toHaveText("2");
  await expect.poll(() => colouredShare(chart)).toBeLessThan(before);
  await row(page, "implicit %a").hover();
  await expect(status(page)).toContainText("Line 4 must stay above line 9");
  await page.mouse.up();
  await expectOrder(page, [5, 6, 7, 8, 4, 9]);
  await press(page, "Undo");
  await expectOrder(page, [4, 5, 6, 7, 8, 9]);
});

test("the best order and min-pressure open in Compare", async ({ page }) => {
  await schedule(page, CONSTANTS, "constants");
  await expect(page.getByTestId("finding")).toContainText("The input's order costs 2 VGPRs");
  await press(page, "Move by hand");
  await press(page, "Best found");
  await expectOrder(page, [6, 7, 5, 8, 4, 9]);
  await press(page, "Compare my order");
  await expect(page.getByText("Reordered a region of 6 instructions in bb.0: VGPRs 3 → 1.")).toBeVisible();

  await press(page, "Undo");
  await showView(page, "Schedule");
  await press(page, "Minimise pressure");
  await expect(page.getByText("Peak VGPRs 3 → 1.")).toBeVisible();
  await expect(page.getByText("The new order ignores latency")).toBeVisible();
});

test("a real kernel opens at the region of its peak, with only the rows in view", async ({ page }) => {
  await visit(page);
  const peak = await verdict(page).getAttribute("data-vgpr");
  await showView(page, "Schedule");
  await expect(page.getByTestId("input-peak")).toHaveText(peak ?? "");
  await expect(list(page).getByRole("option").first()).toBeVisible();
  expect(await list(page).getByRole("option").count()).toBeLessThan(60);
  await page.getByLabel("Region", { exact: true }).selectOption({ index: 0 });
  await expect(page.getByTestId("input-peak")).not.toHaveText(peak ?? "");
});

test("a function without a region says so", async ({ page }) => {
  await schedule(page, CONSTANTS, "constants");
  await openFile(page, "name: bare\nbody: |\n  bb.0:\n    S_ENDPGM 0\n");
  await expect(verdict(page)).toHaveAttribute("data-function", "bare");
  await showView(page, "Schedule");
  await expect(page.getByText("This function has no region to schedule")).toBeVisible();
});

test("allocated code has no bound and no free move", async ({ page }) => {
  await schedule(page, CONSTANTS, "constants");
  const moves = "    $vgpr0 = V_MOV_B32_e32 0\n    $vgpr1 = V_MOV_B32_e32 1\n";
  await openFile(page, `name: late\nbody: |\n  bb.0:\n${moves}    S_ENDPGM 0\n`);
  await expect(verdict(page)).toHaveAttribute("data-function", "late");
  await showView(page, "Schedule");
  await expect(page.getByTestId("finding")).toContainText("its registers force the order");
  await expect(page.getByTestId("bound")).toHaveCount(0);
  await expect(page.getByRole("button", { name: "Minimise pressure" })).toHaveCount(0);
  await press(page, "Move by hand");
  await row(page, "$vgpr0").click();
  await page.keyboard.press("Alt+ArrowDown");
  await expect(status(page)).toContainText("Line 4 must stay above line 5: this code is allocated");
  await expectOrder(page, [4, 5]);
});
