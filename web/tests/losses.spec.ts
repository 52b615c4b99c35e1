// Nothing that the user made is lost: not to a reload, a second tab, a stray paste or Back.
import type { Page } from "@playwright/test";
import {
  chooseFolder,
  editor,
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
  visitMir,
  writeFolder,
} from "./support";

const small = fixture("lanes.mir");
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
const recent = (page: Page) => page.getByRole("list", { name: "Stored work" }).getByRole("listitem");
const kernel = (name: string) => `name: ${name}\nbody: |\n  bb.0:\n    %0:vreg_64 = IMPLICIT_DEF\n`;
const dump = (pass: string, body: string) =>
  `# *** IR Dump After A Pass (${pass}) ***:\n# Machine code for function k: NoPHIs\nbb.0:\n${body}\n` +
  "# End machine code for function k.\n";
const LOG = dump("first", "%0:vgpr_32 = IMPLICIT_DEF") + dump("second", "%0:vreg_64 = IMPLICIT_DEF");

/** Adds a value of this many AGPRs at the end of the text, and does not wait for its analysis. */
async function addAgprs(page: Page, count: number): Promise<void> {
  await editor(page).press("ControlOrMeta+End");
  await page.keyboard.insertText(`\n    %${count}:areg_${32 * count} = IMPLICIT_DEF`);
}

const expectAgprs = (page: Page, count: number) =>
  expect(verdict(page)).toHaveAttribute("data-agpr", String(count), { timeout: 45_000 });

/** While an edit is not yet stored, the page asks before it lets go. */
const untilSafe = (page: Page) =>
  expect
    .poll(() => page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true }))))
    .toBe(true);

/** Drops a kernel that follows this many megabytes of comment, and waits until it is stored. */
async function openLarge(page: Page, megabytes: number): Promise<void> {
  await page.evaluate(
    ([count, code]) => {
      const data = new DataTransfer();
      const megabyte = new Blob([`# ${"-".repeat(1021)}\n`.repeat(1024)]);
      data.items.add(new File([...Array(count).fill(megabyte), code], "large.mir"));
      window.dispatchEvent(new DragEvent("drop", { dataTransfer: data }));
    },
    [megabytes, kernel("large")] as const,
  );
  await expect(verdict(page)).toHaveAttribute("data-function", "large", { timeout: 45_000 });
  await button(page, "Recent").click();
  await expect(recent(page)).toContainText(["large.mir"]);
  await page.keyboard.press("Escape");
}

/** As the browser's Duplicate does: the history entry and the session storage are copied. */
async function duplicate(page: Page): Promise<Page> {
  const [twin] = await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void window.open("./"))]);
  await expect(verdict(twin)).toHaveAttribute("data-function");
  await twin.evaluate((entry) => history.replaceState(entry, ""), await page.evaluate(() => history.state));
  await twin.reload();
  return twin;
}

test("a reload straight after an edit of 7 MB keeps the edit", async ({ page }) => {
  await visit(page);
  await openLarge(page, 7);
  await addAgprs(page, 2);
  await page.reload();
  await expectAgprs(page, 2);
});

test("a text over 128 MB is stored, with its edits", async ({ page }) => {
  test.slow();
  await visit(page);
  await openLarge(page, 130);
  await addAgprs(page, 2);
  await page.reload();
  await expectAgprs(page, 2);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("an edit too large for session storage is stored too", async ({ page }) => {
  await visit(page);
  await paste(page, kernel("k"), "k");
  await editor(page).press("ControlOrMeta+Home");
  await paste(page, `# ${"-".repeat(1021)}\n`.repeat(6 * 1024));
  await addAgprs(page, 3);
  await expectAgprs(page, 3);
  await untilSafe(page);
  await page.reload();
  await expectAgprs(page, 3);
});

test("a tab and its duplicate each keep their own edits, and Recent has both", async ({ page }) => {
  await visit(page);
  await paste(page, kernel("k"), "k");
  await addAgprs(page, 2);
  await expectAgprs(page, 2);
  const twin = await duplicate(page);
  await expectAgprs(twin, 2);

  await addAgprs(page, 4);
  await expectAgprs(page, 4);
  await twin.reload();
  await expectAgprs(twin, 2);
  await addAgprs(twin, 3);
  await expectAgprs(twin, 3);
  await Promise.all([page.reload(), twin.reload()]);
  await expectAgprs(page, 4);
  await expectAgprs(twin, 3);
  await button(page, "Recent").click();
  await expect(recent(page)).toHaveCount(2);
});

test("a new tab offers the last work, and Recent reopens and deletes", async ({ page, context }) => {
  await visit(page);
  await openFile(page, small, "first.mir");
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
  await openFile(page, kernel("k"), "second.mir");
  await expect(verdict(page)).toHaveAttribute("data-function", "k");
  await addAgprs(page, 2);
  await showView(page, "Resources");
  await expect(async () => {
    await page.keyboard.press("Escape");
    await button(page, "Recent").click();
    await expect(recent(page).first()).toContainText("k: ", { timeout: 500 });
  }).toPass();
  await page.close();

  const tab = await context.newPage();
  await visit(tab);
  await button(tab, "Reopen second.mir").click();
  await expectAgprs(tab, 2);
  await button(tab, "Recent").click();
  await expect(recent(tab)).toContainText([/second\.mir.*edited.*open now/, /first\.mir/]);
  await expectAccessible(tab);
  await recent(tab)
    .getByRole("button", { name: /^first/ })
    .click();
  await expect(verdict(tab)).toHaveAttribute("data-function", "lanes");

  await button(tab, "Recent").click();
  await button(tab, "Delete second.mir").click();
  await button(tab, "Delete your edits?").click();
  await expect(recent(tab)).toHaveCount(1);
  await button(tab, "Delete first.mir").click();
  await expect(tab.getByText("Nothing is stored")).toBeVisible();
  const items = await tab.evaluate(
    () =>
      new Promise((resolve) => {
        const opening = indexedDB.open("lanescope-workspaces");
        opening.onsuccess = () => {
          const count = opening.result.transaction("items").objectStore("items").count();
          count.onsuccess = () => resolve(count.result);
        };
      }),
  );
  expect(items).toBe(0);
});

test("an edit is stored even if another tab has deleted what it rests on", async ({ page, context }) => {
  await visit(page);
  await paste(page, kernel("k"), "k");
  const other = await context.newPage();
  await visit(other);
  await button(other, "Recent").click();
  await button(other, "Delete pasted text").click();
  await expect(other.getByText("Nothing is stored")).toBeVisible();
  await addAgprs(page, 2);
  await untilSafe(page);
  await page.reload();
  await expectAgprs(page, 2);
});

test("an edited example outlives a reload", async ({ page }) => {
  await visitMir(page);
  await page.locator(".cm-cursor-line").click();
  await page.keyboard.press("Home");
  await page.keyboard.insertText("%more:areg_128 = IMPLICIT_DEF\n");
  await expectAgprs(page, 4);
  await untilSafe(page);
  await page.reload();
  await expectAgprs(page, 4);
  await expect(page.getByTestId("document")).toContainText("edited");
});

test("each build keeps its undo, a paste over it is an edit, and Revert can be undone", async ({ page }) => {
  await visit(page);
  await chooseFolder(page, writeFolder({ "a.mir": kernel("a"), "b.mir": kernel("b") }));
  await page.getByRole("grid", { name: "Kernels" }).getByRole("button", { name: "a", exact: true }).click();
  await editor(page).press("ControlOrMeta+A");
  await paste(page, kernel("pasted"), "pasted");
  const show = (label: string) => page.getByLabel("Build", { exact: true }).selectOption({ label });
  await show("b.mir");
  await expect(verdict(page)).toHaveAttribute("data-function", "b");
  await show("a.mir");
  await expect(verdict(page)).toHaveAttribute("data-function", "pasted");
  await editor(page).press("ControlOrMeta+Z");
  await expect(verdict(page)).toHaveAttribute("data-function", "a");

  await addAgprs(page, 4);
  await showView(page, "Kernels");
  await expect(page.getByRole("row", { selected: true })).toContainText("(edited)");
  await showView(page, "Explore");
  await untilSafe(page);
  await page.reload();
  await expectAgprs(page, 4);
  await button(page, "Revert").click();
  await expectAgprs(page, 0);
  await expect(page.getByTestId("document")).not.toContainText("edited");
  await editor(page).press("ControlOrMeta+Z");
  await expectAgprs(page, 4);
});

test("a word or a sentence pasted on the chart replaces nothing", async ({ page }) => {
  await visit(page);
  await paste(page, small, "lanes");
  for (const text of ["S_MOV_B64", "%2469", "see the third line"]) {
    await page.getByTestId("charts").focus();
    await paste(page, text);
    await expect(page.getByRole("alert")).toContainText("no machine code");
    await button(page, "Dismiss").click();
    await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
  }
});

test("Esc in Another build keeps both the draft and the build that is compared", async ({ page }) => {
  await visit(page);
  await openFile(page, small, "new.mir");
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
  await showView(page, "Compare");
  await button(page, "Another build").click();
  await button(page, "Use a copy of the input").click();
  const [sides, box] = [page.locator(".compare-builds"), page.getByLabel("Text of the other build")];
  await expect(sides).toContainText("Old: a copy of the input");

  await button(page, "Another build").click();
  await box.pressSequentially("S_NOP");
  await page.keyboard.press("Escape");
  await button(page, "Another build").click();
  await expect(box).toHaveValue("S_NOP");
  await expect(sides).toContainText("Old: a copy of the input");
  await button(page, "Compare with this text").click();
  await expect(sides).toContainText("Old: the typed build");
});

test("an edited dump is marked, keeps its edit, and is not blamed on its pass", async ({ page }) => {
  await visit(page);
  await openFile(page, LOG, "passes.log");
  await expect(page.getByTestId("chosen-pass")).toHaveText("second");
  const effect = page.getByRole("region", { name: "What the pass did" });
  await expect(effect).toContainText("matches are inferred");
  const tally = await effect.getByText("matches are inferred").locator("..").innerText();

  await showView(page, "Explore");
  await page.locator(".cm-line").getByText("IMPLICIT_DEF").click();
  await page.keyboard.press("End");
  await page.keyboard.insertText("\n%1:areg_128 = IMPLICIT_DEF");
  await expectAgprs(page, 4);
  const bar = page.getByRole("group", { name: "Pass", exact: true });
  await expect(bar).toContainText("edited");
  await bar.getByRole("button", { name: "Previous pass" }).click();
  await expectAgprs(page, 0);
  await bar.getByRole("button", { name: "Next pass" }).click();
  await expectAgprs(page, 4);

  await showView(page, "Compare");
  await expect(page.locator(".compare-builds")).toContainText("New: after second, edited");
  await showView(page, "Passes");
  await expect(page.getByTestId("edited-dump")).toBeVisible();
  await expect(effect).toContainText(tally);
});

test("Back from a log shows the input before it, and Forward the log, whole", async ({ page }) => {
  await visit(page);
  await paste(page, small, "lanes");
  await openFile(page, LOG, "passes.log");
  await expect(verdict(page)).toHaveAttribute("data-function", "k");
  await page.goBack();
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
  await expect(page.getByRole("group", { name: "Pass", exact: true })).toHaveCount(0);
  await page.goForward();
  await expect(page.getByTestId("chosen-pass")).toHaveText("second");
  await page.reload();
  await page.getByRole("button", { name: "Previous pass" }).click();
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "1");
});

test("the address bar drops a link that is out of date", async ({ page }) => {
  await visit(page);
  await paste(page, small, "lanes");
  const link = await share(page);
  await page.reload();
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
  expect(page.url()).toBe(link);
  await page.keyboard.press("ArrowRight");
  await expect(page).not.toHaveURL(/#/);
});

test("a lesson's link opens when it is pasted or saved, beside the open input", async ({ page, baseURL }) => {
  await visit(page);
  await paste(page, small, "lanes");
  await paste(page, `${baseURL}#lesson/loops/2`);
  await expect(page).toHaveURL(/#lesson\/loops\/2$/);
  await page.goBack();
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
  await openFile(page, `${baseURL}#lesson/lane-masks/1\n`, "lesson.lanescope");
  await expect(page.getByTestId("step")).toBeVisible();
  await addAgprs(page, 2);
  await expect(button(page, "Reset the code")).toBeVisible();
  await expect(page).toHaveURL(/#lesson\/lane-masks\/1$/);
});

test("the texts and history entries of release 0.1 open whole", async ({ page }) => {
  await page.route("**/blank", (route) => route.fulfill({ body: "", contentType: "text/html" }));
  await page.goto("blank");
  const texts = {
    "1700000000000-1": "superseded",
    "1700000000000-2": small,
    "1700000000000-3": kernel("lanes"),
  };
  await page.evaluate(
    (stored) =>
      new Promise((resolve) => {
        sessionStorage.setItem("1700000000000-1:replaced", "1700000000000-2");
        const opening = indexedDB.open("lanescope");
        opening.onupgradeneeded = () => {
          const store = opening.result.createObjectStore("texts");
          for (const [key, text] of Object.entries(stored)) {
            store.put(text, key);
            store.put(Date.now(), `${key}:used`);
          }
        };
        opening.onsuccess = resolve;
      }),
    texts,
  );
  await visit(page);
  await page.evaluate(() => {
    const other = { name: "old.mir", text: "", is_before: true };
    const state = { view: "compare", settings: { processor: "gfx1201" }, compare: { steps: [], other } };
    history.replaceState({ text_key: "1700000000000-1", other_key: "1700000000000-3", state }, "");
  });
  await page.reload();
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
  await expect(verdict(page)).toContainText("16 waves");
  await expect(page.locator(".compare-builds")).toContainText("Old: old.mir");
  await expect(page.getByTestId("diff-tally")).toContainText("added");
  await button(page, "Recent").click();
  await expect(recent(page)).toHaveCount(3);
});
