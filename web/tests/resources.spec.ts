import type { Page } from "@playwright/test";
import {
  colouredShare,
  expect,
  expectAccessible,
  fixture,
  paste,
  share,
  showView,
  test,
  verdict,
  visit,
} from "./support";

const occupancy = (page: Page) => page.getByTestId("occupancy");
const field = (page: Page, name: string) =>
  page.getByRole("group", { name: "What if" }).locator(`input[name="${name}"]`);
const figures = (page: Page) => page.getByTestId("resources-figures").locator("td.number");

async function pasteRemarks(page: Page): Promise<void> {
  await visit(page);
  await paste(page, fixture("resources/remarks.txt"), "gemm");
}

test("pasted assembly is charted, counted and traced to what set its counts", async ({ page }) => {
  await visit(page);
  await paste(page, fixture("resources/raytrace.s"), "trace");
  expect(await colouredShare(page.getByTestId("pressure-chart"))).toBeGreaterThan(0.02);

  await showView(page, "Resources");
  await expect(page.getByTestId("resources-spills")).toContainText("v63 lane 0");
  await expect.poll(() => colouredShare(page.getByTestId("register-map"))).toBeGreaterThan(0.05);
  await expectAccessible(page);

  await page.getByTestId("resources-calls").getByRole("button", { name: "render" }).click();
  await expect(verdict(page)).toHaveAttribute("data-function", "render");
  await expect(figures(page)).toHaveText(["64", "36", "100", "108", "96+", "0 / 3", "0", "4"]);
  const vgprs = page.getByTestId("resources-counts").getByRole("row", { name: /^VGPRs/ });
  await expect(vgprs).toContainText("reaches trace: v63 is the highest named");
  await vgprs.getByRole("button").click();
  await expect(verdict(page)).toHaveAttribute("data-function", "trace");
});

test("pasted remarks fill the table and the occupancy panel, and show no peak", async ({ page }) => {
  await pasteRemarks(page);
  await expect(verdict(page)).toContainText(
    "Spills 6 vector registers · reported 130 vector registers and 34 SGPRs",
  );
  await expect(verdict(page)).not.toHaveAttribute("data-vgpr");
  await expect(figures(page).nth(2)).toHaveText("130");
  await expect(occupancy(page)).toContainText("3 waves, as reported");

  await page.getByLabel("What-if processor").selectOption("gfx942");
  // It spills, so a saving would go to the spills and gain no wave.
  await expect(occupancy(page)).toHaveText("3 of 8 waves, bound by vector registers");
  await expectAccessible(page);
});

test("a what-if moves across an occupancy step, and a link keeps it", async ({ page }) => {
  await pasteRemarks(page);
  await page.getByLabel("What-if processor").selectOption("gfx942");
  await field(page, "VGPRs").fill("129");
  await expect(occupancy(page)).toContainText("3 of 8 waves, bound by vector registers · 1 fewer");
  await field(page, "VGPRs").press("ArrowDown");
  await expect(occupancy(page)).toContainText("4 of 8 waves");

  await field(page, "Work-group size").fill("2000");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert").filter({ hasText: "1 to 1024" })).toBeVisible();
  await field(page, "Work-group size").fill("256");
  await page.keyboard.press("Enter");
  await field(page, "LDS bytes").fill("32768");
  await expect(occupancy(page)).toContainText("2 of 8 waves, bound by LDS");

  const link = await share(page);
  await page.goto("about:blank");
  await visit(page, link);
  await expect(field(page, "VGPRs")).toHaveValue("128");
  await expect(occupancy(page)).toContainText("2 of 8 waves, bound by LDS");
  await page.getByRole("button", { name: "Reset what-ifs" }).click();
  await expect(occupancy(page)).toContainText("3 of 8 waves");
});

test("with no input the panel is a calculator", async ({ page }) => {
  await visit(page);
  await showView(page, "Resources");
  await page.locator(".cm-content").click();
  await page.keyboard.press("ControlOrMeta+A");
  await page.keyboard.press("Delete");
  await expect(page.getByTestId("resources-figures")).toHaveCount(0);
  await page.getByLabel("What-if processor").selectOption("gfx1100");
  await field(page, "VGPRs").fill("120");
  await expect(occupancy(page)).toContainText("12 of 16 waves");
  await page.getByLabel("What-if wave size").selectOption("wave64");
  await expect(occupancy(page)).toContainText("6 of 16 waves");
  await page
    .getByTestId("occupancy-curve")
    .first()
    .click({ position: { x: 30, y: 50 } });
  await expect(occupancy(page)).toContainText("16 of 16 waves");
});

test("the switch shows where defs-only counting would under-allocate, and unsized LDS is asked for", async ({
  page,
}) => {
  await visit(page);
  await paste(
    page,
    "k:\n  v_mov_b32 v4, 0\n  ds_write_b64 v0, v[4:5]\n  s_endpgm\n.amdhsa_kernel k\n.amdhsa_reserve_vcc 0\n",
    "k",
  );
  await showView(page, "Resources");
  await page.getByLabel("What-if processor").selectOption("gfx942");
  await expect(page.getByTestId("resources-occupancy")).toContainText("sized at launch");
  await page.getByRole("switch", { name: "Compare with defs only" }).check();
  const counts = page.getByTestId("resources-counts");
  await expect(counts.getByRole("row", { name: /^VGPRs/ }).locator("td.number")).toHaveText(["6", "5"]);
  await expect(counts).toContainText("reads v[4:5], line 3");
});

test("counts tried for one function are not shown for another", async ({ page }) => {
  await visit(page);
  await paste(page, fixture("resources/raytrace.s"), "trace");
  await showView(page, "Resources");
  await field(page, "VGPRs").fill("200");
  await field(page, "VGPRs").blur();
  await showView(page, "Kernels");
  await page.getByRole("grid").getByRole("button", { name: "render" }).click();
  await expect(verdict(page)).toHaveAttribute("data-function", "render");
  await showView(page, "Resources");
  await expect(field(page, "VGPRs")).toHaveValue("64");
});
