// The engine behind postMessage. Each request gets one reply, in order.
import init, { answer, loadDeferred } from "bindings";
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

let queue = init({ module_or_path: wasm }).catch(die);

self.onmessage = ({ data }: MessageEvent<ToWorker>) => {
  if (data.kind === "request") queue = queue.then(() => reply(data)).catch(die);
  // Requests do not wait for this.
  else queue.then(loadDeferred).then(() => post({ kind: "prefetched" }));
};

// The lock is held for as long as this worker lives, which is how the page learns of its death.
navigator.locks?.request(self.name, () => new Promise(() => post({ kind: "locked" })));
