import {
  downloaded,
  expect,
  fixture,
  lanescope,
  openFile,
  paste,
  share,
  showView,
  test,
  verdict,
  visit,
  visitMir,
} from "./support";

const small = fixture("lanes.mir");

test("a link restores input, target, function, zoom and selection in another browser", async ({
  page,
  browser,
}) => {
  await visit(page);
  await paste(page, fixture("attention.mir.gz"));
  await expect(verdict(page)).toContainText("line 14218");
  await page.getByLabel("Processor").selectOption("gfx950");
  await page.getByRole("button", { name: "By origin" }).click();
  for (const key of ["w", "w", "ArrowRight", "ArrowDown"]) await page.keyboard.press(key);
  const link = await share(page);
  expect(link.length).toBeLessThan(60_000);
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(link);
  await expect(page.getByRole("status", { name: "Link" })).toContainText(`${link.length} characters`);
  await expect(page.getByRole("status", { name: "Link" })).toContainText("Too long for chat tools");

  const other = await browser.newPage();
  await visit(other, link);
  await expect(verdict(other)).toHaveText(await verdict(page).innerText());
  await expect(other.getByLabel("Processor")).toHaveValue("gfx950");
  await expect(other.getByTestId("live-heading")).toContainText("line 14219");
  await expect(other.getByTestId("selection")).toContainText("%2469");
  await expect(other.getByRole("button", { name: "By origin" })).toHaveAttribute("aria-pressed", "true");
  await expect(other.getByTestId("charts")).toHaveAttribute(
    "data-zoom",
    String(await page.getByTestId("charts").getAttribute("data-zoom")),
  );
  await other.close();
});

test("the command line and the page read each other's links", async ({ page, baseURL }) => {
  await visit(
    page,
    lanescope(
      ["link", "-", "--site", String(baseURL), "--function", "small", "--cpu", "gfx1201"],
      small,
    ).trim(),
  );
  await expect(verdict(page)).toHaveAttribute("data-function", "small");
  await expect(verdict(page)).toContainText("16 waves");
  await paste(page, small.replace("name: lanes", "name: again"), "again");
  expect(lanescope(["link", await share(page)])).toBe(small.replace("name: lanes", "name: again"));
});

test("a version 1 link opens", async ({ page }) => {
  await visit(page, `./#${fixture("links/version-1.txt").trim()}`);
  await expect(verdict(page)).toHaveAttribute("data-function", "naïve");
  await expect(page.getByTestId("selection")).toContainText("%0, vreg_64: 0xC live · last use, lanes shown");
});

test("an example's link is short, and keeps the view", async ({ page }) => {
  await visitMir(page);
  await showView(page, "Resources");
  const link = await share(page);
  expect(link.length).toBeLessThan(800);
  await page.goto("about:blank");
  await visit(page, link);
  await expect(page.locator("nav [aria-current]").first()).toHaveText("Resources");
});

test("a saved link file opens as the link would", async ({ page }) => {
  await visit(page);
  await paste(page, small, "lanes");
  await page.getByLabel("Function", { exact: true }).selectOption("small");
  await expect(verdict(page)).toHaveAttribute("data-function", "small");
  await share(page);
  const saved = await downloaded(page, () => page.getByRole("button", { name: "Save as a file" }).click());
  await paste(page, "S_ENDPGM 0\n", "unnamed");
  await openFile(page, saved, "small.lanescope");
  await expect(verdict(page)).toHaveAttribute("data-function", "small");
});

test("a cut, damaged or newer link says so and destroys nothing", async ({ page }) => {
  const link = fixture("links/version-1.txt").trim();
  await visit(page);
  await paste(page, small, "lanes");
  for (const [broken, cause] of [
    [link.slice(0, -30), "incomplete"],
    [`${link.slice(0, 60)}AAAA${link.slice(64)}`, "damaged"],
    [link.replace("/1/", "/7/"), "newer"],
  ]) {
    await page.goto(`./#${broken}`);
    await expect(page.getByRole("alert")).toContainText(cause);
    await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
  }
  await page.reload();
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
});

test("back, forward and reload keep the text and the place", async ({ page }) => {
  await visit(page);
  await paste(page, small, "lanes");
  await page.keyboard.press("ArrowRight");
  await showView(page, "Resources");
  await page.goBack();
  await expect(page.getByTestId("live-heading")).toContainText("line 19");
  await page.goBack();
  await expect(verdict(page)).toHaveAttribute("data-function", "attn");
  await page.goForward();
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");

  await share(page);
  await page.locator(".cm-line").getByText("S_MOV_B64").click();
  await page.keyboard.press("End");
  await page.keyboard.insertText(", implicit-def %9:areg_256");
  await expect(verdict(page)).toHaveAttribute("data-agpr", "8");
  expect(page.url()).not.toContain("#");
  await page.reload();
  await expect(verdict(page)).toHaveAttribute("data-agpr", "8");
  await expect(page.getByTestId("live-heading")).toContainText("line 20");
});

test("an edit made after a reload is there on going back", async ({ page }) => {
  await visit(page);
  await paste(page, "S_NOP 0\nS_NOP 1\n", "unnamed");
  await showView(page, "Resources");
  await page.reload();
  await expect(verdict(page)).toHaveAttribute("data-function", "unnamed");
  await page.locator(".cm-line").last().click();
  await page.keyboard.insertText("%0:areg_64 = IMPLICIT_DEF");
  await expect(verdict(page)).toHaveAttribute("data-agpr", "2");
  await page.goBack();
  await expect(page.getByTestId("pressure-chart")).toBeVisible();
  await expect(verdict(page)).toHaveAttribute("data-agpr", "2");
});

test("undo does not reach into another input", async ({ page }) => {
  await visit(page);
  await paste(page, small, "lanes");
  await page.getByLabel("Processor").focus();
  await paste(page, "S_ENDPGM 0\n", "unnamed");
  await page.goBack();
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
  await page.getByRole("textbox", { name: "Machine code" }).press("ControlOrMeta+Z");
  await page.reload();
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
});
