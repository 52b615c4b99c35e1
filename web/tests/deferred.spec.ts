// The files that follow the first chart: when they are fetched, and what happens if they never come.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, type Page, test } from "@playwright/test";
import { fixture, paste, share, showView, verdict, visit } from "./support";

const DEFERRED = /\/(split_page|tools)-/;
const NOT_LOADED = "Part of Lanescope could not be downloaded";
const small = fixture("lanes.mir");

test.use({ serviceWorkers: "block" });

/** Returns what mends the network. */
async function cutOff(page: Page, files: RegExp): Promise<() => Promise<void>> {
  await page.context().route(files, (route) => route.abort());
  return () => page.context().unroute(files);
}

test("the first view needs no deferred file, and then asks for each unprompted", async ({
  page,
  context,
}) => {
  const held: string[] = [];
  await context.route(DEFERRED, (route) => {
    held.push(DEFERRED.exec(route.request().url())?.[1] ?? "");
  });
  await page.goto("./");
  await expect(verdict(page)).toHaveAttribute("data-function", "attn");
  await expect(page.getByTestId("live-heading")).toContainText("373 vector registers");
  await expect(page.locator("[data-line='19']")).toContainText("res = tl.load");
  await expect.poll(() => held.toSorted()).toEqual(["split_page", "tools"]);

  // An edit does not wait for them.
  await page.locator(".cm-cursor-line").click();
  await page.keyboard.press("Home");
  await page.keyboard.type("v_accvgpr_write_b32 a0, 0\n");
  await expect(verdict(page)).toHaveAttribute("data-agpr", "1");
});

test("the first chart costs at most 1.5 MB, gzipped", async ({ page, context, baseURL }) => {
  const files = new Set<string>();
  await context.route(DEFERRED, () => {});
  context.on("requestfinished", (request) => files.add(request.url().replace(String(baseURL), "")));
  await page.goto("./");
  await expect(verdict(page)).toHaveAttribute("data-function");
  expect([...files].filter((file) => file.endsWith(".wasm"))).toHaveLength(2);
  const sizes = [...files].map((file) =>
    gzipSync(readFileSync(`dist/${file || "index.html"}`), { level: 9 }),
  );
  expect(sizes.reduce((sum, { length }) => sum + length, 0)).toBeLessThanOrEqual(1_500_000);
});

test("a view that cannot be downloaded says so, and can be tried again", async ({ page }) => {
  const mend = await cutOff(page, /split_page/);
  await visit(page);
  await paste(page, small, "lanes");
  await showView(page, "Resources");
  await expect(page.getByText(NOT_LOADED)).toBeVisible();
  await mend();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByTestId("resources-counts")).toBeVisible();
  await expect(verdict(page)).toHaveAttribute("data-function", "lanes");
});

test("a link or a reload that cannot be read yet is there for the next reload", async ({ page, context }) => {
  await visit(page);
  await paste(page, small, "lanes");
  const [link, other] = [await share(page), await context.newPage()];
  const mend = await cutOff(page, /split_/);
  await Promise.all([page.reload(), other.goto(link)]);
  for (const each of [page, other]) {
    await expect(each.getByRole("alert")).toContainText(NOT_LOADED);
    await expect(verdict(each)).toHaveAttribute("data-function", "attn");
    await each.keyboard.press("w");
    await expect(each.getByTestId("charts")).toHaveAttribute("data-zoom");
  }
  await mend();
  for (const each of [page, other]) {
    await each.reload();
    await expect(verdict(each)).toHaveAttribute("data-function", "lanes");
  }
});

test("an editor without its tools says so", async ({ page }) => {
  await cutOff(page, /tools-/);
  await page.goto("./");
  await expect(page.getByRole("alert")).toContainText("undo and search could not be downloaded");
});

test("the parts load from a host that does not know wasm's media type", async ({ page, context }) => {
  await context.route(/\.wasm$/, async (route) =>
    route.fulfill({ response: await route.fetch(), contentType: "application/octet-stream" }),
  );
  await visit(page);
  await showView(page, "Resources");
  await expect(page.getByTestId("resources-counts")).toBeVisible();
});
