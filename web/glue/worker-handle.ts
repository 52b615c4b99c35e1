import type { FromWorker, ToWorker } from "./messages";

/** One worker's life. Its death is reported once. */
export class WorkerHandle {
  #worker: Worker;
  #onDeath: ((cause: string) => void) | undefined;
  #prefetches: (() => void)[] = [];

  constructor(onReply: (bytes: Uint8Array | undefined) => void, onDeath: (cause: string) => void) {
    const name = `lanescope-${Math.random()}`;
    this.#worker = new Worker(WORKER_SCRIPT, { type: "module", name });
    this.#onDeath = onDeath;
    this.#worker.onerror = (event) => this.end(event.message || "it could not be loaded");
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.kind === "reply") onReply(data.bytes);
      else if (data.kind === "died") this.end(data.cause);
      else if (data.kind === "prefetched") this.#settlePrefetches();
      else navigator.locks.request(name, () => this.end("the browser stopped it"));
    };
  }

  post(name: string, body: Uint8Array, bulk: Uint8Array | undefined): void {
    const request: ToWorker = { kind: "request", name, body, bulk };
    this.#worker.postMessage(request, bulk ? [body.buffer, bulk.buffer] : [body.buffer]);
  }

  /** Has the worker load its deferred part, and waits until it has, or cannot. */
  prefetch(): Promise<void> {
    this.#worker.postMessage({ kind: "prefetch" } satisfies ToWorker);
    return new Promise((resolve) => this.#prefetches.push(resolve));
  }

  #settlePrefetches(): void {
    for (const resolve of this.#prefetches.splice(0)) resolve();
  }

  /** Stops the worker and reports why. */
  end(cause: string): void {
    const report = this.#onDeath;
    this.close();
    report?.(cause);
  }

  close(): void {
    this.#onDeath = undefined;
    this.#settlePrefetches();
    this.#worker.onmessage = null;
    this.#worker.terminate();
  }
}
