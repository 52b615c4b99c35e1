type Message = [request: unknown, transferred: Transferable[]];

/** The request with `bytes` in place of its column. */
function filled(request: unknown, bytes: Uint8Array): unknown {
  if (request instanceof Uint8Array) return bytes;
  if (!request || typeof request !== "object" || Array.isArray(request)) return request;
  return Object.fromEntries(Object.entries(request).map(([key, field]) => [key, filled(field, bytes)]));
}

/** One worker's life: it queues requests until the worker is ready, and reports its death once. */
export class WorkerHandle {
  #worker: Worker;
  #waiting: Message[] | undefined = [];
  #onDeath: ((cause: string) => void) | undefined;

  constructor(onReply: (reply: unknown) => void, onDeath: (cause: string) => void) {
    const name = `lanescope-${Math.random()}`;
    const worker = new Worker(WORKER_SCRIPT, { type: "module", name });
    this.#worker = worker;
    this.#onDeath = onDeath;
    worker.onerror = (event) => this.end(event.message || "it could not be loaded");
    worker.onmessage = ({ data }: MessageEvent<unknown>) => {
      if (typeof data === "string") return this.end(data);
      if (data !== null) return onReply(data);
      navigator.locks?.request(name, () => this.end("the browser stopped it"));
      for (const message of this.#waiting ?? []) worker.postMessage(...message);
      this.#waiting = undefined;
    };
  }

  post(request: unknown, bytes: Uint8Array | undefined): void {
    const message: Message = bytes ? [filled(request, bytes), [bytes.buffer]] : [request, []];
    if (this.#waiting) this.#waiting.push(message);
    else this.#worker.postMessage(...message);
  }

  /** Stops the worker and reports why. */
  end(cause: string): void {
    const report = this.#onDeath;
    this.close();
    report?.(cause);
  }

  close(): void {
    this.#onDeath = undefined;
    this.#worker.onmessage = null;
    this.#worker.terminate();
  }
}
