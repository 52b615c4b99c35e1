import type { Page } from "@playwright/test";
import { expect, fixture, openFile, press, share, showView, test, verdict, visit } from "./support";

/** `k`, `other` and `k`, alike but for their lines. The first has its regions at lines 5 and 9. */
const NAMESAKES = fixture("order/namesakes.mir");

const list = (page: Page) => page.getByRole("listbox", { name: "Instructions of the region" });
const chain = (page: Page) => page.getByRole("list", { name: "Transforms" }).locator("strong");
const tally = (page: Page) => page.getByTestId("diff-tally");
const figures = (page: Page) => page.getByTestId("step").locator("output");
const lessons = (page: Page) => page.getByRole("navigation", { name: "Lessons" });

async function expectOrder(page: Page, lines: number[]): Promise<void> {
  await expect(list(page).locator(".muted.number")).toHaveText(lines.map(String));
}

async function choose(page: Page, label: string, index: number): Promise<void> {
  await page.getByLabel(label, { exact: true }).selectOption({ index });
}

async function schedule(page: Page): Promise<void> {
  await visit(page);
  await openFile(page, NAMESAKES);
  await expect(verdict(page)).toHaveAttribute("data-function", "k");
  await showView(page, "Schedule");
  await expectOrder(page, [5, 6, 7]);
}

async function swapFirstTwo(page: Page): Promise<void> {
  await press(page, "Move by hand");
  await list(page).getByRole("option").first().click();
  await press(page, "Down");
}

async function typeAfter(page: Page, text: string, typed: string): Promise<void> {
  await page.locator(".cm-line").filter({ hasText: text }).first().click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(typed);
}

test("each function keeps its own orders and undo, and a namesake takes neither", async ({ page }) => {
  await schedule(page);
  await choose(page, "Region", 1);
  await expectOrder(page, [9, 10, 11]);
  await swapFirstTwo(page);
  await expectOrder(page, [10, 9, 11]);

  await choose(page, "Function", 2);
  await expectOrder(page, [31, 32, 33]);
  await choose(page, "Region", 1);
  await expectOrder(page, [35, 36, 37]);
  await expect(page.getByRole("button", { name: "Undo" })).toBeDisabled();
  await choose(page, "Region", 0);
  await expectOrder(page, [31, 32, 33]);
  await swapFirstTwo(page);
  await expectOrder(page, [32, 31, 33]);

  await choose(page, "Function", 0);
  await expectOrder(page, [10, 9, 11]);
  await press(page, "Undo");
  await choose(page, "Region", 1);
  await expectOrder(page, [9, 10, 11]);
  await choose(page, "Function", 2);
  await expectOrder(page, [32, 31, 33]);
});

test("picks outlast another region, the other direction and another view, and so does undo", async ({
  page,
}) => {
  await schedule(page);
  await swapFirstTwo(page);
  await press(page, "Pick by pick");
  await press(page, "Top-down");
  await page.getByRole("table", { name: "Ready list" }).getByRole("button", { name: "%b:" }).click();
  await expectOrder(page, [6, 5, 7]);
  await choose(page, "Region", 1);
  await expectOrder(page, [9, 10, 11]);
  await press(page, "Forward");
  await choose(page, "Region", 0);
  await press(page, "Bottom-up");
  await expectOrder(page, [5, 6, 7]);
  await press(page, "Top-down");
  await showView(page, "Explore");
  await showView(page, "Schedule");
  await expectOrder(page, [6, 5, 7]);

  await press(page, "Restart");
  await expectOrder(page, [5, 6, 7]);
  await showView(page, "Resources");
  await showView(page, "Schedule");
  await press(page, "Forward");
  await expectOrder(page, [6, 5, 7]);
  await press(page, "Move by hand");
  await press(page, "Undo");
  await expectOrder(page, [5, 6, 7]);
});

test("Schedule adds to Compare's chain, and Undo brings back what it replaced", async ({ page }) => {
  await schedule(page);
  await showView(page, "Compare");
  await page.getByRole("button", { name: /^Form clauses/ }).click();
  await press(page, "BUNDLE");
  await press(page, "Another build");
  await press(page, "Use a copy of the input");
  await expect(page.getByRole("button", { name: "Swap" })).toBeVisible();
  await showView(page, "Schedule");
  await press(page, "Minimise pressure");
  await expect(chain(page)).toHaveText(["Form clauses", "Minimise pressure"]);

  await showView(page, "Schedule");
  await swapFirstTwo(page);
  await press(page, "Compare my order");
  await expect(chain(page)).toHaveText(["Your order", "Form clauses"]);
  await expect(tally(page)).toHaveText("1 moved");
  await press(page, "Undo");
  await expect(chain(page)).toHaveText(["Form clauses", "Minimise pressure"]);
  await expect(page.getByRole("button", { name: "BUNDLE", exact: true, pressed: true })).toBeVisible();
  await press(page, "Undo");
  await expect(page.getByRole("button", { name: "Swap" })).toBeVisible();
});

test("an order is applied to no other function, nor to its region once that is edited", async ({ page }) => {
  await schedule(page);
  await swapFirstTwo(page);
  await press(page, "Compare my order");
  await expect(tally(page)).toHaveText("1 moved");
  await choose(page, "Function", 2);
  await expect(page.getByTestId("notes")).toContainText("made for another function of this name");
  await expect(tally(page)).not.toContainText("moved");

  await choose(page, "Function", 0);
  await showView(page, "Explore");
  await typeAfter(page, "%a:vgpr_32", " implicit $exec");
  await showView(page, "Compare");
  await expect(page.getByTestId("notes")).toContainText("instructions have changed");
  await showView(page, "Schedule");
  await expect(page.getByText("Your work is kept, but not applied")).toBeVisible();
  await expectOrder(page, [5, 6, 7]);
  await showView(page, "Explore");
  await page.getByRole("textbox", { name: "Machine code" }).press("ControlOrMeta+Z");
  await showView(page, "Schedule");
  await expectOrder(page, [6, 5, 7]);
});

test("the first release's picks, orders and chain open, for their function alone", async ({ page }) => {
  await visit(page, `./#${fixture("links/version-1-schedule.txt").trim()}`);
  await expectOrder(page, [36, 35, 37]);
  await press(page, "Move by hand");
  await choose(page, "Region", 0);
  await expectOrder(page, [32, 31, 33]);
  await showView(page, "Compare");
  await expect(tally(page)).toHaveText("1 moved");
  await choose(page, "Function", 0);
  await expect(tally(page)).not.toContainText("moved");
  await showView(page, "Schedule");
  await expectOrder(page, [5, 6, 7]);
});

test("a lesson keeps its edits, whether the list or an address opens it again", async ({ page, context }) => {
  await page.goto("./#lesson/live-ranges/3");
  await expect(figures(page)).toHaveText(["3"]);
  await typeAfter(page, "S_ENDPGM", ", implicit %a");
  await expect(figures(page)).toHaveText(["4"]);
  await press(page, "Lessons");
  await expect(lessons(page).getByRole("button", { name: "edited" })).toHaveText([/^Live ranges/]);
  await lessons(page).getByRole("button", { name: "Live ranges and pressure" }).click();
  await page.getByRole("button", { name: "Step 3" }).click();
  await expect(figures(page)).toHaveText(["4"]);

  const later = await context.newPage();
  await later.goto("./#lesson/live-ranges/3");
  await expect(figures(later)).toHaveText(["4"]);
  await later.goto("./#lesson/live-ranges/4");
  await expect(figures(later)).toHaveText(["4", "3"]);
  await press(later, "Reset the code");
  await expect(figures(later)).toHaveText(["3", "2"]);
  expect(await share(later)).toMatch(/#lesson\/live-ranges\/4$/);
  await press(later, "Lessons");
  await expect(lessons(later).getByRole("button")).toHaveCount(9);
  await expect(lessons(later).getByRole("button", { name: "edited" })).toHaveCount(0);
});

test("a link's edit of a lesson, edited further or reset, leaves the student's own", async ({
  page,
  context,
}) => {
  await page.goto("./#lesson/live-ranges/3");
  await expect(figures(page)).toHaveText(["3"]);
  await typeAfter(page, "S_ENDPGM", ", implicit %a, implicit %b");
  await expect(figures(page)).toHaveText(["5"]);

  const linked = await context.newPage();
  await linked.goto(`./#${fixture("links/version-1-lesson.txt").trim()}`);
  await expect(figures(linked)).toHaveText(["4"]);
  await typeAfter(linked, "S_ENDPGM", ", implicit %b, implicit %c");
  await expect(figures(linked)).toHaveText(["6"]);
  await press(linked, "Reset the code");
  await expect(figures(linked)).toHaveText(["3"]);
  await press(linked, "Show that edit");
  await expect(figures(linked)).toHaveText(["5"]);
  await expect(linked.getByRole("button", { name: "Show that edit" })).toHaveCount(0);
});
