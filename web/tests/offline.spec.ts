// These run a server of their own, so that it can really go away.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, test } from "@playwright/test";
import sirv from "sirv";
import { verdict, visit } from "./support";

const site = `${process.env.SITE_ROOT ?? "."}/${process.env.SITE_PATH ?? "dist"}`;

test("after one visit, the site and its lessons work offline", async ({ page }) => {
  const [serve, requested] = [sirv(site, { dev: true }), new Set<string>()];
  const server = createServer((request, response) => {
    requested.add(String(request.url));
    serve(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  try {
    await visit(page, address);
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  } finally {
    server.close();
    server.closeAllConnections();
  }
  await page.reload();
  await expect(verdict(page)).toHaveAttribute("data-function", "attn");
  await page.goto(`${address}#lesson/attention/1`);
  await expect(page.getByTestId("step").locator("output")).toHaveText(["4061", "2", "256", "522"]);

  // Code is named by its content, so no update can pair one release's page with another's worker.
  const code = [...requested].filter((path) => /\.(js|wasm)$/.test(path) && path !== "/service-worker.js");
  expect(code).toHaveLength(9);
  expect(code.filter((path) => !/-[A-Z\d]{8}\./.test(path))).toEqual([]);
});
