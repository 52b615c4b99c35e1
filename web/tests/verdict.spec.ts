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

/** v[4:5] waits in scratch while v4 serves twice for something else. */
const spilling = `k:
  ds_read_b64 v[4:5], v0
  scratch_store_dwordx2 off, v[4:5], off offset:8 ; 8-byte Folded Spill
  ds_read_b32 v4, v0
  ds_write_b32 v0, v4
  v_mov_b32 v4, 7
  ds_write_b32 v0, v4 offset:4
  scratch_load_dwordx2 v[2:3], off, off offset:8 ; 8-byte Folded Reload
  ds_write_b64 v0, v[2:3]
  s_endpgm
`;

test("a kernel that spills says how much, why, and what to try, in every view", async ({ page }) => {
  await visit(page);
  await page.getByRole("button", { name: "Examples" }).click();
  await page.getByRole("button", { name: /Spills in assembly/ }).click();
  // Its metadata counts 455 and 56 spills, and it was compiled with waves_per_eu=2.
  const clauses = [
    "Spills 455 vector registers",
    "56 SGPRs",
    "limit 256, set by a waves-per-eu of 2 (inferred)",
  ];
  for (const view of ["Explore", "Resources"]) {
    await showView(page, view);
    for (const clause of [...clauses, "at most 2 waves", "Try waves_per_eu=1"])
      await expect(verdict(page)).toContainText(clause);
    await expect(page.getByText("gives 3 waves")).toHaveCount(0);
    await expectAccessible(page);
  }
});

test("a value is followed through scratch, and a reused register is several values", async ({ page }) => {
  await visit(page);
  await paste(page, spilling, "k");
  await page.locator(".cm-line").getByText("v_mov_b32").click();
  await expect(page.getByTestId("live-heading")).toContainText("4 vector registers live at line 6");
  const spilled = page.getByTestId("values").getByRole("row").filter({ hasText: "v[4:5]" });
  await expect(spilled).toContainText("spilled");
  await expect(spilled).toContainText("LDS read");

  await page.getByTestId("search").fill("v4");
  await expect(page.getByTestId("tally")).toHaveText("3 of 4");
  await page.getByTestId("search").fill("v3");
  await expect(page.getByTestId("tally")).toHaveText("1 of 4");

  // The load, the spill, the reload and the store.
  await spilled.getByText("v[4:5]").click();
  await expect(page.locator(".lit")).toHaveText(["v[4:5]", "v[4:5]", "v[2:3]", "v[2:3]"]);
  const link = await share(page);
  await page.goto("about:blank");
  await visit(page, link);
  await expect(page.locator(".lit")).toHaveCount(4);
});

test("the descriptor sets the waves, and an overrun opens the verdict", async ({ page }) => {
  await visit(page);
  await openFile(page, fixture("gate/descriptor.s"));
  await expect(verdict(page)).toContainText("2 waves");
  await expect(page.getByText("The hardware reads the descriptor").first()).toBeVisible();
  await openFile(page, fixture("gate/overrun.s"));
  await expect(verdict(page)).toContainText("The code names v47, but its descriptor gives only 16");
});
