// The engine behind postMessage. Each request gets one reply, in order.
import init, { answer, loadDeferred, rehearse } from "bindings";
import wasm from "module.wasm";
import type { FromWorker, Request, ToWorker } from "./messages";

const post = (message: FromWorker, transfer: Transferable[] = []) => postMessage(message, { transfer });
const die = (cause: unknown) => post({ kind: "died", cause: String(cause) });

// crates/worker declares the same name.
Object.assign(globalThis, { lanescopeGlue: { die } });

async function reply({ name, body, bulk }: Request): Promise<void> {
  const attempt = () => answer(name, body, bulk);
  const bytes = attempt() ?? (await loadDeferred().then(attempt));
  post({ kind: "reply", bytes }, bytes && [bytes.buffer]);
}

const REHEARSALS = 8;
const MOST_REHEARSED_BYTES = 1 << 20;
/** The first input, if it is small, until another comes. */
let rehearsed: Request | undefined;
let inputs = 0;

/**
 * A browser optimises a function once it has run for a while, and never in mid-call, so a first large
 * input would run at half speed throughout. This repeats the first input while the worker is idle.
 */
async function warmUp(): Promise<void> {
  for (let round = 0; round < REHEARSALS && rehearsed; round++) {
    rehearse(rehearsed.name, rehearsed.body, rehearsed.bulk);
    await new Promise((resolve) => setTimeout(resolve));
  }
}

async function prefetch(): Promise<void> {
  await loadDeferred();
  post({ kind: "prefetched" });
  await warmUp();
}

let queue = init({ module_or_path: wasm }).catch(die);

self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
  // Requests do not wait for a prefetch.
  if (data.kind === "prefetch") return void queue.then(prefetch).catch(die);
  if (data.bulk) rehearsed = inputs++ === 0 && data.bulk.length <= MOST_REHEARSED_BYTES ? data : undefined;
  queue = queue.then(() => reply(data)).catch(die);
};

// The lock is held for as long as this worker lives, which is how the page learns of its death.
navigator.locks?.request(self.name, () => new Promise(() => post({ kind: "locked" })));
