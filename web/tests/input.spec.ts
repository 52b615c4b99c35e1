import {
  colouredShare,
  expect,
  fixture,
  openFile,
  paste,
  showView,
  test,
  verdict,
  visit,
  visitMir,
} from "./support";

const small = fixture("lanes.mir");
const editor = { name: "Machine code" };

test("a pasted kernel gets llc's figures, a chart and a timeline", async ({ page }) => {
  await visit(page);
  await paste(page, small, "lanes");
  await paste(page, fixture("attention.mir.gz"), "attn_fwd");
  // The largest figures in llc 22's amdgpu-print-rp listing of this file.
  await expect(verdict(page)).toHaveAttribute("data-sgpr", "26");
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "522");
  await expect(verdict(page)).toHaveAttribute("data-agpr", "0");
  await expect(verdict(page)).toContainText(
    "needs 522 vector registers at attn.py:30 (line 14218), loop depth 1",
  );
  expect(await colouredShare(page.getByTestId("pressure-chart"))).toBeGreaterThan(0.1);
  expect(await colouredShare(page.getByTestId("timeline"))).toBeGreaterThan(0.1);
  await expect(page.locator(".cm-cursor-line")).toContainText("early-clobber %1818");
});

test("the first screen explains an example", async ({ page }) => {
  await visitMir(page);
  await expect(page.getByText("Paste your own code anywhere")).toBeVisible();
  await expect(page.getByTestId("groups").locator(".group").first()).toHaveText(
    /288\s*LDS read · 256 in the loop/,
  );
});

test("bulky headers start folded, and unfold", async ({ page }) => {
  await visitMir(page);
  await page.getByRole("textbox", editor).press("ControlOrMeta+Home");
  await expect(page.getByText("target triple")).toHaveCount(0);
  await page
    .getByRole("button", { name: /more lines/ })
    .first()
    .click();
  await expect(page.getByText("target triple")).toBeVisible();
});

test("a dropped file, and a UTF-16 one, open", async ({ page }) => {
  await visit(page);
  const dataTransfer = await page.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], "k.mir"));
    return data;
  }, small);
  await page.getByRole("textbox", editor).dispatchEvent("drop", { dataTransfer });
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");

  await openFile(
    page,
    Buffer.from(`\ufeff${small.replace("name: lanes", "name: größe").replaceAll("\n", "\r\n")}`, "utf16le"),
  );
  await expect(verdict(page)).toHaveAttribute("data-function", "größe");
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "5");
});

test("typing re-analyses, and a bad line is marked in place", async ({ page }) => {
  await visit(page);
  await paste(page, "%0:vreg_64 = IMPLICIT_DEF\n", "unnamed");
  await page.getByRole("textbox", editor).press("ControlOrMeta+End");
  await page.keyboard.type("%1:areg_96 = COPY %0.sub");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("sub");
  await expect(verdict(page)).toContainText("approximate");
  await page.getByRole("button", { name: "Problems (1)" }).click();
  await expect(page.getByTestId("problems")).toContainText("2:22");

  await page.getByRole("textbox", editor).press("1");
  await expect(verdict(page)).toHaveAttribute("data-agpr", "3");
  await expect(verdict(page)).not.toContainText("approximate");
  await expect(page.locator(".pressure").last()).toHaveAttribute("title", "3 vector, 0 scalar");
});

test("rapid edits never show a figure that is not the latest", async ({ page }) => {
  // A slow worker, so that edits overtake their answers.
  await page.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (this: Worker, message: unknown) {
      setTimeout(() => post.call(this, message), 60);
    };
  });
  await visit(page);
  await paste(page, "S_NOP 0\n", "unnamed");
  await page.getByRole("textbox", editor).press("ControlOrMeta+End");
  await verdict(page).evaluate((element) => {
    const mismatches: string[] = [];
    Object.assign(window, { mismatches });
    new MutationObserver(() => {
      const typed = document.querySelector(".cm-content")?.textContent?.match(/vgpr_32/g)?.length ?? 0;
      const shown = element.getAttribute("data-vgpr");
      if (shown !== null && Number(shown) !== typed) mismatches.push(`${shown} shown with ${typed} typed`);
    }).observe(element, { attributeFilter: ["data-vgpr"] });
  });
  await page.keyboard.insertText("S_NOP 0");
  for (let count = 0; count < 25; count++) await page.keyboard.insertText(`, implicit-def %${count}:vgpr_32`);
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "25");
  expect(await page.evaluate("mismatches")).toEqual([]);
});

test("occupancy waits for a processor", async ({ page }) => {
  await visit(page);
  await paste(
    page,
    "%0:vreg_1024 = IMPLICIT_DEF\n%1:vreg_1024 = IMPLICIT_DEF\nS_NOP 0, implicit %0\n",
    "unnamed",
  );
  await expect(verdict(page)).toContainText("choose a processor");
  await page.getByLabel("Processor").selectOption("gfx906");
  await expect(verdict(page)).toContainText(
    "4 waves in this order, bound by vector registers · 16 fewer vector registers gives 5 waves",
  );
  await page.getByLabel("Processor").selectOption("gfx1030");
  await expect(verdict(page)).toContainText("16 waves");
  await page.getByLabel("Wave size", { exact: true }).selectOption("wave64");
  await expect(verdict(page)).toContainText("8 waves");
});

test("LLVM IR gets the command that makes MIR", async ({ page }) => {
  await visit(page);
  await paste(page, "define amdgpu_kernel void @k() {\n  ret void\n}\n");
  await expect(verdict(page)).toContainText("-stop-after=machine-scheduler input.ll");
  await expect(verdict(page)).not.toHaveAttribute("data-function");
  expect(await colouredShare(page.getByTestId("pressure-chart"))).toBe(0);
});

test("markup in a name stays text", async ({ page }) => {
  const name = "<img src=x onerror=console.error(1)>";
  await visit(page);
  await paste(page, small.replace("name: lanes", `name: '${name}'`), name);
  await showView(page, "Kernels");
  await expect(page.getByRole("grid")).toContainText(name);
});
