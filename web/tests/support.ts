import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Locator, type Page } from "@playwright/test";

export { expect };

/** Fails any test whose page logs an error or asks another origin for anything. */
export const test = base.extend<{ faults: string[] }>({
  faults: [
    async ({ context, baseURL }, use) => {
      const faults: string[] = [];
      context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      context.on("weberror", (error) => faults.push(String(error.error())));
      context.on("request", (request) => {
        if (new URL(request.url()).origin !== new URL(baseURL ?? "").origin)
          faults.push(`request to ${request.url()}`);
      });
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

/** A file of tests/fixtures, unpacked if its name ends in .gz. */
export function fixture(name: string): string {
  const bytes = readFileSync(`tests/fixtures/${name}`);
  return (name.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
}

/** Runs the command line on `input` and returns what it prints. */
export function lanescope(words: string[], input = ""): string {
  const binary = process.env.LANESCOPE ?? "target/release/lanescope";
  return execFileSync(binary, words, { input, maxBuffer: 1 << 28, stdio: "pipe" }).toString();
}

export const verdict = (page: Page): Locator => page.getByTestId("verdict");

export const editor = (page: Page): Locator => page.getByRole("textbox", { name: "Machine code" });

/** Opens the page, or a link, and waits for its analysis and for the editor's keys. */
export async function visit(page: Page, address = "./"): Promise<void> {
  await page.goto(address);
  await expect(verdict(page)).toHaveAttribute("data-function");
  await page.waitForFunction(() =>
    performance.getEntriesByType("resource").some(({ name }) => /tools-/.test(name)),
  );
}

/** Opens the example in MIR: 4,061 instructions that need 522 registers. */
export async function visitMir(page: Page): Promise<void> {
  await visit(page);
  await press(page, "See an example in MIR");
  await expect(verdict(page)).toHaveAttribute("data-vgpr", "522");
}

/** Pastes from the real clipboard and, given a name, waits for that function. */
export async function paste(page: Page, text: string, name?: string): Promise<void> {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("ControlOrMeta+V");
  if (name) await expect(verdict(page)).toHaveAttribute("data-function", name);
}

export async function openFile(page: Page, content: string | Buffer, name = "input.txt"): Promise<void> {
  const file = { name, mimeType: "text/plain", buffer: Buffer.from(content) };
  await page.locator("input[type=file]").first().setInputFiles(file);
}

/** Assembly for gfx942, with a kernel for each name that holds this many VGPRs. */
export function assembly(kernels: Record<string, number>): string {
  const kernel = ([name, vgprs]: [string, number]) =>
    `${name}:\n  v_mov_b32 v${vgprs - 1}, 0\n  s_endpgm\n.amdhsa_kernel ${name}\n.end_amdhsa_kernel\n`;
  return `.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n${Object.entries(kernels).map(kernel).join("")}`;
}

/** Puts texts at their paths in a folder called `work`, and returns that. */
export function writeFolder(files: Record<string, string>): string {
  const folder = test.info().outputPath("work");
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

export async function chooseFolder(page: Page, folder: string): Promise<void> {
  await page.locator("input[type=file]").nth(1).setInputFiles(folder);
}

export async function drop(page: Page, folder: string): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files: [folder], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"] as const)
    await devtools.send("Input.dispatchDragEvent", { type, x: 900, y: 300, data });
}

export async function showView(page: Page, name: string): Promise<void> {
  await page.getByRole("navigation", { name: "Views" }).getByRole("button", { name }).click();
}

/** Presses Share and returns the link. */
export async function share(page: Page): Promise<string> {
  await page.getByRole("button", { name: "Share", exact: true }).click();
  await expect(page.getByRole("status", { name: "Link" })).toBeVisible();
  return page.url();
}

export async function downloaded(page: Page, start: () => Promise<void>): Promise<Buffer> {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  return readFileSync(await download.path());
}

/** Presses the button that has this very name. */
export async function press(page: Page, name: string): Promise<void> {
  await page.getByRole("button", { name, exact: true }).click();
}

/** The share of a canvas's pixels that have a colour, not a grey: what was drawn beside text and rules. */
export function colouredShare(canvas: Locator): Promise<number> {
  return canvas.evaluate((element: HTMLCanvasElement) => {
    const pixels = element.getContext("2d")?.getImageData(0, 0, element.width, element.height).data ?? [];
    let coloured = 0;
    for (let at = 0; at < pixels.length; at += 4) {
      const channels = [pixels[at], pixels[at + 1], pixels[at + 2]];
      if (Math.max(...channels) - Math.min(...channels) > 40) coloured++;
    }
    return coloured / (pixels.length / 4);
  });
}

export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))).toEqual([]);
}
