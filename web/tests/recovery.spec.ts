// What the page does when its worker dies or hangs, and with files that it cannot open.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import type { Page } from "@playwright/test";
import {
  editor,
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

/** From now on, the worker dies of the next `times` requests of this name, or hangs on the first. */
async function sabotage(page: Page, name: string, fate: "dies" | "hangs", times = 1): Promise<void> {
  await page.evaluate(
    (plan) => {
      const [post, hung] = [Worker.prototype.postMessage, new Set<Worker>()];
      Worker.prototype.postMessage = function (this: Worker, message: { name?: string }) {
        const isDoomed = message.name === plan.name && plan.times-- > 0;
        if (isDoomed && plan.fate === "dies") setTimeout(() => this.dispatchEvent(new ErrorEvent("error")));
        if (isDoomed) hung.add(this);
        if (!hung.has(this)) post.call(this, message);
      };
    },
    { name, fate, times },
  );
}

test("a killed worker is replaced, and the text is kept", async ({ page }) => {
  await page.addInitScript(() => {
    const post = Worker.prototype.postMessage;
    let killed = false;
    Worker.prototype.postMessage = function (this: Worker, message: { bulk?: Uint8Array }) {
      const text = new TextDecoder().decode(message.bulk);
      post.call(this, message);
      if (killed || !text.includes("name: lanes")) return;
      killed = true;
      this.terminate();
    };
  });
  await visit(page);
  const replacement = page.waitForEvent("worker");
  await paste(page, small, "lanes");
  await replacement;
  await expect(page.getByTestId("live-heading")).toContainText("5 vector registers");
});

test("a worker that dies of an edit loses none of it", async ({ page }) => {
  await visit(page);
  await paste(page, "%0:vreg_64 = IMPLICIT_DEF\n", "unnamed");
  await editor(page).press("ControlOrMeta+End");
  await sabotage(page, "explore.Open", "dies");
  await page.keyboard.insertText("%1:areg_96 = COPY %0");
  await expect(verdict(page)).toHaveAttribute("data-agpr", "3");
  await expect(editor(page)).toContainText("%0:vreg_64 = IMPLICIT_DEF%1:areg_96 = COPY %0");
});

test("a hung worker does not keep a new input out", async ({ page }) => {
  await visit(page);
  await sabotage(page, "resources.Survey", "hangs");
  await showView(page, "Resources");
  await expect(page.getByRole("group", { name: "Resources", exact: true })).toBeVisible();
  await openFile(page, small);
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
});

test("a request that kills every worker costs only its own answer", async ({ page }) => {
  await visitMir(page);
  await sabotage(page, "compare.Apply", "dies", 99);
  await showView(page, "Compare");
  await expect(page.getByText("The analysis failed on this input")).toBeVisible();
  await showView(page, "Explore");
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "522");
});

test("a log is read again after the worker dies of a chunk", async ({ page }) => {
  await visit(page);
  await showView(page, "Passes");
  await sabotage(page, "passes.FeedLog", "dies");
  await page.getByRole("button", { name: "Try the log of an FFT kernel" }).click();
  await expect(page.getByRole("table", { name: "Passes" })).toContainText("machine-scheduler");
});

test("a binary, empty or oversized file is refused, and the text stays", async ({ page }) => {
  await visit(page);
  await paste(page, small, "lanes");
  await openFile(page, Buffer.from("89504e470d0a1a0a0000", "hex"));
  await expect(page.getByRole("alert")).toContainText("binary file");
  await openFile(page, "");
  await expect(page.getByRole("alert")).toContainText("empty");
  const dataTransfer = await page.evaluateHandle(() => {
    const [data, megabyte] = [new DataTransfer(), new Blob(["S_NOP 0\n".repeat(1 << 17)])];
    data.items.add(new File(Array(257).fill(megabyte), "huge.mir"));
    return data;
  });
  await editor(page).dispatchEvent("drop", { dataTransfer });
  await expect(page.getByRole("alert")).toContainText("256 MB");
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
});

test("a file gives the same figures however it was saved", async ({ page }) => {
  const encodings: Record<string, (text: string) => Buffer> = {
    bom: (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`),
    big_endian: (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
    gzip: (text) => gzipSync(text),
  };
  await visit(page);
  await paste(page, small, "lanes");
  const clean = await verdict(page).textContent();
  for (const [name, encode] of Object.entries(encodings)) {
    await openFile(page, encode(small.replace("name: lanes", `name: ${name}`)));
    await expect(verdict(page)).toHaveAttribute("data-function", name);
    await expect(verdict(page)).toHaveText(clean ?? "");
  }
});

test("a file that is slow to read gives way to a later paste", async ({ page }) => {
  await visit(page);
  await page.evaluate(`{
    const text = Blob.prototype.text;
    const released = new Promise((resolve) => { window.release = resolve; });
    Blob.prototype.text = function () {
      if (!(this instanceof File)) return text.call(this);
      return (window.slowRead = released.then(() => text.call(this)));
    };
  }`);
  await openFile(page, small);
  await page.waitForFunction(() => "slowRead" in window);
  await paste(page, "S_NOP 0\nS_NOP 1\n", "unnamed");
  await page.evaluate("release(); slowRead.then(() => new Promise(requestAnimationFrame))");
  await expect(editor(page)).toContainText("S_NOP 0S_NOP 1");
  await expect(verdict(page)).toHaveAttribute("data-function", "unnamed");
});

test("the page may ask no other origin for anything", async ({ page, faults }) => {
  let requests = 0;
  const other = createServer((_, response) => response.end(String(++requests)));
  await new Promise<void>((resolve) => other.listen(0, "127.0.0.1", resolve));
  try {
    await visit(page);
    const refusals = await page.evaluate(
      (address) =>
        new Promise((resolve) => {
          const directives: string[] = [];
          addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
            if (directives.push(effectiveDirective) === 2) resolve(directives.sort());
          });
          fetch(address, { mode: "no-cors" }).catch(() => {});
          new Image().src = address;
        }),
      `http://127.0.0.1:${(other.address() as AddressInfo).port}/`,
    );
    expect([refusals, requests]).toEqual([["connect-src", "img-src"], 0]);
    // The browser logs each refusal.
    faults.length = 0;
  } finally {
    other.close();
  }
});
