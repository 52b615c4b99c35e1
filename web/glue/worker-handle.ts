import type { FromWorker, Request } from "./messages";

/** One worker's life. Its death is reported once. */
export class WorkerHandle {
  #worker: Worker;
  #onDeath: ((cause: string) => void) | undefined;

  constructor(onReply: (bytes: Uint8Array, files: Blob[]) => void, onDeath: (cause: string) => void) {
    const name = `lanescope-${Math.random()}`;
    this.#worker = new Worker(WORKER_SCRIPT, { type: "module", name });
    this.#onDeath = onDeath;
    this.#worker.onerror = (event) => this.end(event.message || "it could not be loaded");
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.kind === "reply") onReply(data.bytes, data.files);
      else if (data.kind === "died") this.end(data.cause);
      else navigator.locks.request(name, () => this.end("the browser stopped it"));
    };
  }

  post(name: string, body: Uint8Array, bulk: Uint8Array | undefined, files: Blob[]): void {
    const request: Request = { name, body, bulk, files };
    this.#worker.postMessage(request, bulk ? [body.buffer, bulk.buffer] : [body.buffer]);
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
