import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import {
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
} from "./support";

const step = (page: Page) => page.getByTestId("step");
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });

test.use({ viewport: { width: 1280, height: 720 } });

for (const id of readFileSync("public/lessons/index.txt", "utf8").trim().split("\n")) {
  test(`the lesson ${id} runs to its end, showing the figures that it claims`, async ({ page }) => {
    const steps = readFileSync(`public/lessons/${id}.yaml`, "utf8").split("\n  - title: ").slice(1);
    await page.goto(`./#lesson/${id}/1`);
    for (const [index, source] of steps.entries()) {
      await expect(step(page).getByRole("heading")).toHaveText(source.split("\n")[0]);
      if (source.includes("answer: |")) {
        await expect(page.locator(".lesson-stage canvas")).toHaveCount(0);
        await button(page, "Reveal").click();
      }
      const claims = [...source.matchAll(/\{\{[^}]*= (\w+)\}\}/g)].map((claim) => claim[1]);
      await expect(step(page).locator("output")).toHaveText(claims);
      await expect(page.locator(".lesson-stage").locator("canvas:visible, .sums").first()).toBeVisible();
      await expect(page).toHaveURL(new RegExp(`#lesson/${id}/${index + 1}$`));
      await button(page, index + 1 < steps.length ? "Next" : "All lessons").click();
    }
    await expect(page.getByRole("navigation", { name: "Lessons" }).getByRole("button")).toHaveCount(9);
  });
}

test("an edit in mid-lesson moves its figures, travels in its link, and can be undone", async ({ page }) => {
  await visit(page);
  await paste(page, fixture("lanes.mir"), "lanes");
  await showView(page, "Learn");
  await page.getByRole("button", { name: "Live ranges and pressure" }).click();
  await page.getByRole("button", { name: "Step 3" }).click();
  await page.locator(".cm-line").getByText("S_ENDPGM").click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(", implicit %a");
  await expect(step(page).locator("output")).toHaveText(["4"]);
  await button(page, "Next").click();
  await expect(step(page).locator("output")).toHaveText(["4", "3"]);
  await expect(page.getByTestId("trace")).toContainText("4 + 1 − 2 = 3");

  const other = await page.context().newPage();
  const link = await share(page);
  await other.goto(link);
  await expect(step(other).locator("output")).toHaveText(["4", "3"]);
  await showView(other, "Explore");
  await expect(verdict(other)).toHaveAttribute("data-function", "attn");

  await button(page, "Reset the code").click();
  await expect(step(page).locator("output")).toHaveText(["3", "2"]);
  await showView(page, "Explore");
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");

  await showView(page, "Learn");
  await expect(step(page).locator("output")).toHaveText(["3", "2"]);
  await openFile(page, link);
  await expect(step(page).locator("output")).toHaveText(["4", "3"]);
});

test("the stepper walks the user's own code both ways, and plays", async ({ page }) => {
  await visit(page);
  await paste(page, fixture("lanes.mir"), "lanes");
  await showView(page, "Learn");
  const trace = page.getByTestId("trace");
  await page.getByRole("button", { name: "Downward" }).click();
  await button(page, "Restart").click();
  await expect(trace).toContainText(/Line 15.*Nothing reads lanes 0xC3 of %tuple.*0 \+ 4 − 2 = 2/);
  await button(page, "Step").click();
  await expect(trace).toContainText("Line 16");
  await button(page, "Back").click();
  await expect(trace).toContainText("Line 15");
  await page.getByRole("button", { name: "Upward" }).click();
  await button(page, "Restart").click();
  await button(page, "Play").click();
  await expect(trace).toContainText("Line 21");
  await button(page, "Pause").click();
  await expectAccessible(page);
});

test("a presentation has large type and arrow keys, and an embed has no toolbar", async ({ page }) => {
  await page.goto("./#lesson/loops/3");
  const height = async () => (await step(page).getByRole("heading").boundingBox())?.height ?? 0;
  await expect(step(page).locator("output")).toHaveText(["4"]);
  const normal = await height();
  await button(page, "Present").click();
  await expect(page.getByRole("banner")).toBeHidden();
  expect(await height()).toBeGreaterThan(1.2 * normal);
  await page.keyboard.press("ArrowRight");
  await expect(button(page, "Reveal")).toBeVisible();
  await page.keyboard.press("ArrowRight");
  await expect(page.getByTestId("answer")).toContainText("5");
  await expect(page).toHaveURL(/#lesson\/loops\/4\/present$/);
  await expectAccessible(page);

  const embedded = new URL("#lesson/lane-masks/2/embed", page.url());
  await page.goto("../tests/fixtures/embed.html");
  await page
    .locator("iframe")
    .evaluate((frame: HTMLIFrameElement, address) => Object.assign(frame, { src: address }), embedded.href);
  await expect(page.frameLocator("iframe").locator("output")).toHaveText(["4", "0xF3", "3"]);
  await expect(page.frameLocator("iframe").locator(".toolbar")).toBeHidden();
});

test("every example opens, and the commands for one's own input can be copied", async ({ page }) => {
  test.slow();
  await visit(page);
  const examples = page.locator("#menu-Examples button:not(.apart)");
  for (let index = 1; index < (await examples.count()); index++) {
    const before = await verdict(page).innerText();
    await button(page, "Examples ▾").click();
    await examples.nth(index).click();
    await expect(verdict(page)).not.toHaveText(before);
    await expect(verdict(page)).toContainText(/(peak|needs|reported) \d+/i);
  }
  await button(page, "Examples ▾").click();
  await page.getByRole("button", { name: "Get your own input" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Copy" }).first().click();
  await expect(button(page, "Copied")).toBeVisible();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(
    "-stop-after=machine-scheduler",
  );
});
