import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { type Browser, chromium, type Page, type Request } from "@playwright/test";
import sirv from "sirv";
import { chromiumPath, quietFlags } from "../../web/tests/browsers";
import { printerTime } from "./command-line";
import { extreme, kernel, mirBefore, passLog } from "./inputs";
import { LANESCOPE, milliseconds, percentile, ratio, shown, table } from "./measure";

const RUNS = 5;

/** Runs in the worker: times its answer to an input, and lets that be timed again without the page. */
const WATCH_WORKER = `{
  const [ask, reply] = [onmessage, postMessage.bind(self)];
  const timed = (event, deliver) => new Promise((resolve) => {
    const start = performance.now();
    self.postMessage = (...message) => {
      self.postMessage = reply;
      deliver(...message);
      resolve(performance.now() - start);
    };
    ask(event);
  });
  onmessage = (event) => {
    if (event.data.name !== "explore.Open") return ask(event);
    self.firstTime = timed(event, reply);
    self.timeAgain = () => timed(event, () => {});
  };
}`;

/** Runs in the page: notes when the first charts are drawn. */
const WATCH_CHARTS = `new MutationObserver(() => {
  if (document.querySelector("[data-function]")) window.drawnAt ??= performance.timeOrigin + performance.now();
}).observe(document, { subtree: true, childList: true, attributes: true })`;

/** Runs in the page. */
const STORED = `(async () => {
  await navigator.serviceWorker.ready;
  const requests = await (await caches.open((await caches.keys())[0])).keys();
  return requests.map(({ url }) => url);
})()`;

async function firstVisit(browser: Browser, address: string): Promise<void> {
  const [page, requests] = [await browser.newPage(), [] as Request[]];
  page.context().on("request", (request) => requests.push(request));
  await page.addInitScript(WATCH_CHARTS);
  await page.goto(address);
  const stored = await page.evaluate<string[]>(STORED);
  const drawnAt = await page.evaluate<number>("drawnAt");
  const early = requests.filter((request) => request.timing().startTime <= drawnAt).map((each) => each.url());
  await page.context().close();

  const kilobytes = (urls: string[], kind: RegExp) => {
    const files = urls
      .map((url) => url.slice(address.length) || "index.html")
      .filter((file) => kind.test(file));
    const sizes = files.map((file) => gzipSync(readFileSync(`dist/${file}`), { level: 9 }).length);
    return (sizes.reduce((sum, size) => sum + size, 0) / 1000).toFixed(0);
  };
  const row = table(
    "First visit, KB gzipped",
    "Files",
    "Requested until the charts are drawn",
    "Stored for offline use",
  );
  const kinds = {
    "The page's wasm": /page.*\.wasm$/,
    "The workers' wasm": /(engine|codec).*\.wasm$/,
    JavaScript: /\.js$/,
    "Example and lessons": /^(examples|lessons)\//,
    "Markup and style": /\.(html|css|svg)$/,
    All: /./,
  };
  for (const [name, kind] of Object.entries(kinds))
    row(name, kilobytes(early, kind), kilobytes(stored, kind));
}

/** The time from the next `event` to the frame that shows the next change to match `selector`. */
async function timeUntil(
  page: Page,
  event: string,
  selector: string,
  act: () => Promise<unknown>,
): Promise<number> {
  await page.evaluate(`window.timing = new Promise((resolve) => addEventListener("${event}", ({ timeStamp }) => {
    const selector = ${JSON.stringify(selector)};
    let absent = !document.querySelector(selector);
    const observer = new MutationObserver(() => {
      if (!document.querySelector(selector)) absent = true;
      else if (absent) {
        observer.disconnect();
        requestAnimationFrame(() => resolve(performance.now() - timeStamp));
      }
    });
    setTimeout(() => resolve(Number.NaN), 20000);
    observer.observe(document.body, { subtree: true, childList: true, attributes: true });
  }, { capture: true, once: true })); 0`);
  await act();
  return page.evaluate<number>("timing");
}

const open = (page: Page, file: string, until = "[data-function]") =>
  timeUntil(page, "change", until, () => page.locator("input[type=file]").first().setInputFiles(file));

async function opening(fresh: () => Promise<Page>): Promise<void> {
  const row = table(
    "From file chosen to charts drawn",
    "Input",
    "llc's printer, ms",
    "Page, ms",
    "Ratio",
    "Analysis in wasm, ms",
    "Native, ms",
    "Times native",
    "Repeated in wasm, ms",
    "Times native",
  );
  for (const each of ["softmax", "attn_fwd_spill", "convolve", "sha256_chain"].map(kernel)) {
    const mir = mirBefore(each, "machine-scheduler");
    const [times, analyses, repeats]: [number[], number[], number[]] = [[], [], []];
    for (let run = 0; run < RUNS; run++) {
      const page = await fresh();
      const [worker] = page.workers();
      if (!worker) throw new Error("the page has no worker");
      await worker.evaluate(WATCH_WORKER);
      times.push(await open(page, mir));
      analyses.push(await worker.evaluate<number>("firstTime"));
      await page.waitForTimeout(1000);
      for (let repeat = 0; repeat < 3; repeat++) repeats.push(await worker.evaluate<number>("timeAgain()"));
      await page.context().close();
    }
    const theirs = printerTime(each);
    const [time, wasm, native] = [
      percentile(times, 0.5),
      percentile(analyses, 0.5),
      milliseconds([LANESCOPE, "chart", "--kind=timeline", mir]),
    ];
    row(
      each.name,
      shown(theirs),
      shown(time),
      shown(ratio(theirs, time), "×"),
      shown(wasm),
      shown(native),
      shown(ratio(wasm, native), "×"),
      shown(percentile(repeats, 0.5)),
      shown(ratio(percentile(repeats, 0.5), native), "×"),
    );
  }
}

async function typing(fresh: () => Promise<Page>): Promise<void> {
  const row = table("Keystroke to updated chart, ms", "Input", "Median", "95th percentile");
  const page = await fresh();
  await open(page, mirBefore(kernel("attn_fwd_spill"), "machine-scheduler"));
  await page.locator(".cm-cursor-line").click();
  await page.keyboard.press("Home");
  const times = [];
  for (let run = 0; run < 40; run++) {
    await page.waitForTimeout(200);
    times.push(
      await timeUntil(page, "keydown", ".verdict-bar:not(.busy)", () => page.keyboard.press("Space")),
    );
  }
  row(
    "attn_fwd_spill.gfx942, 4,061 instructions",
    shown(percentile(times, 0.5)),
    shown(percentile(times, 0.95)),
  );
  await page.context().close();
}

/** Runs in the page: one gesture in each frame, timing the main thread from the event to the end of rendering. */
const frameTimes = (gesture: string) => `(async () => {
  const stage = document.querySelector(".chart-pane .stage");
  const { left, top, width } = stage.getBoundingClientRect();
  const times = [];
  for (let frame = 0; frame < 240; frame++) {
    await new Promise(requestAnimationFrame);
    const start = performance.now();
    const at = { bubbles: true, cancelable: true, clientX: left + width * (0.2 + frame / 400), clientY: top + 80 };
    stage.dispatchEvent(${gesture});
    await new Promise((resolve) => setTimeout(resolve));
    times.push(performance.now() - start);
  }
  return times;
})()`;

async function gestures(fresh: () => Promise<Page>): Promise<void> {
  const row = table(
    "Main-thread time of a frame at 100,000 instructions, ms",
    "Gesture",
    "Median",
    "95th percentile",
  );
  const page = await fresh();
  await open(page, extreme("instructions in one block", 100_000));
  await page.waitForTimeout(1500);
  for (const [name, gesture] of [
    ["Zoom", `new WheelEvent("wheel", { ...at, deltaY: frame % 120 < 70 ? -20 : 20 })`],
    ["Pan", `new WheelEvent("wheel", { ...at, deltaX: frame < 120 ? 12 : -12 })`],
    ["Hover", `new PointerEvent("pointermove", at)`],
  ] as const) {
    const times = await page.evaluate<number[]>(frameTimes(gesture));
    row(name, shown(percentile(times, 0.5)), shown(percentile(times, 0.95)));
  }
  await page.context().close();
}

async function views(fresh: () => Promise<Page>): Promise<void> {
  const row = table(
    "From a click to the view's figures, ms",
    "Input",
    "Compare",
    "Resources",
    "Schedule",
    "Learn",
  );
  const ready = {
    Compare: ".compare-diff",
    Resources: "[data-testid=resources-counts]",
    Schedule: "[aria-label='Ready list']",
    Learn: ".sums",
  };
  for (const each of ["softmax", "attn_fwd_spill", "sha256_chain"].map(kernel)) {
    const page = await fresh();
    await open(page, mirBefore(each, "machine-scheduler"));
    const cells = [];
    for (const [name, selector] of Object.entries(ready)) {
      await page.waitForTimeout(800);
      cells.push(
        shown(
          await timeUntil(page, "click", selector, () =>
            page.locator(".toolbar nav").getByText(name).click(),
          ),
        ),
      );
    }
    row(each.name, ...cells);
    await page.context().close();
  }
}

async function log(fresh: () => Promise<Page>): Promise<void> {
  const logRow = table(
    "From a log chosen to its whole chart",
    "Log",
    "Page, ms",
    "Command line, ms",
    "Times as long",
  );
  const [file, times] = [passLog(kernel("attn_fwd_spill")), [] as number[]];
  for (let run = 0; run < RUNS; run++) {
    const page = await fresh();
    times.push(await open(page, file, "[data-testid=passes][data-done]"));
    await page.context().close();
  }
  const [time, native] = [percentile(times, 0.5), milliseconds([LANESCOPE, "passes", file])];
  logRow("attn_fwd_spill.gfx942", shown(time), shown(native), shown(ratio(time, native), "×"));
}

export async function page(): Promise<void> {
  const server = createServer(sirv("dist", { dev: true }));
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const browser = await chromium.launch({ executablePath: chromiumPath, args: quietFlags });
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const fresh = async () => {
    const opened = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await opened.goto(address);
    await opened.waitForSelector("[data-function]");
    await opened.evaluate("navigator.serviceWorker.ready.then(() => 0)");
    await opened.waitForTimeout(700);
    return opened;
  };
  try {
    await firstVisit(browser, address);
    for (const section of [opening, typing, gestures, views, log]) await section(fresh);
  } finally {
    await browser.close();
    server.close();
  }
}
