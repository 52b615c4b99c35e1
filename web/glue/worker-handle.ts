/** One worker's life: it queues requests until the worker is ready, and reports its death once. */
export class WorkerHandle {
  #worker: Worker;
  #waiting: unknown[] | undefined = [];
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
      for (const request of this.#waiting ?? []) worker.postMessage(request);
      this.#waiting = undefined;
    };
  }

  post(request: unknown): void {
    if (this.#waiting) this.#waiting.push(request);
    else this.#worker.postMessage(request);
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
