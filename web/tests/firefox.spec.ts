// The main journey in the system's Firefox, which Playwright cannot drive.
import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { firefoxPath } from "./browsers";
import { fixture } from "./support";

test("in Firefox: open, edit, explore, share and reload", async ({ baseURL }) => {
  test.slow();
  const browser = await puppeteer.launch({ browser: "firefox", executablePath: firefoxPath });
  try {
    const page = await browser.newPage();
    const errors: unknown[] = [];
    page.on("pageerror", (error) => errors.push(error));
    await page.setViewport({ width: 1440, height: 900 });
    await page.goto(String(baseURL));
    await page.waitForSelector("[data-function=attn][data-vgpr='254']");

    await (await page.$("input[type=file]"))?.uploadFile("tests/fixtures/lanes.mir");
    await page.waitForSelector("[data-function=lanes][data-vgpr='5']");
    await page.click(".cm-cursor-line");
    await page.keyboard.press("End");
    await page.keyboard.type(" implicit-def %more:areg_128");
    await page.waitForSelector("[data-agpr='4']");
    const colours = await page.$$eval("canvas", (canvases) =>
      canvases.map(
        (canvas) =>
          new Set(
            new Uint32Array(
              canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data.buffer ??
                new ArrayBuffer(0),
            ),
          ).size,
      ),
    );
    expect(colours.length).toBeGreaterThan(1);
    expect(Math.min(...colours)).toBeGreaterThan(3);

    await page.click(".actions .primary");
    await page.waitForSelector(".share");
    const link = await page.evaluate(() => location.href);
    const other = await browser.newPage();
    await other.goto(link);
    await other.waitForSelector("[data-function=lanes][data-agpr='4']");
    expect(await other.$eval(".cm-content", (editor) => editor.textContent)).toContain(
      fixture("lanes.mir").split("\n")[14].trim(),
    );
    await other.reload();
    await other.waitForSelector("[data-function=lanes][data-agpr='4']");
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
