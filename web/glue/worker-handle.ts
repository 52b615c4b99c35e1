import type { FromWorker, Request } from "./messages";

type OnReply = (bytes: Uint8Array, files: Blob[]) => void;
type OnDeath = (cause: string) => void;

/** One worker's life. Its death is reported once. */
class WorkerHandle {
  #worker: Worker;
  onReply: OnReply | undefined;
  onDeath: OnDeath | undefined;

  constructor(script: string) {
    const name = `lanescope-${Math.random()}`;
    this.#worker = new Worker(script, { type: "module", name });
    this.#worker.onerror = (event) => this.end(event.message || "it could not be loaded");
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.kind === "reply") this.onReply?.(data.bytes, data.files);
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
    const report = this.onDeath;
    this.close();
    report?.(cause);
  }

  close(): void {
    this.onDeath = undefined;
    this.#worker.onmessage = null;
    this.#worker.terminate();
  }
}

/** The first starts at once, so that its module downloads beside the page's. */
let early: WorkerHandle | undefined = new WorkerHandle(ENGINE_SCRIPT);
early.onDeath = () => {
  early = undefined;
};

export function startWorker(isCodec: boolean, onReply: OnReply, onDeath: OnDeath): WorkerHandle {
  if (isCodec) return Object.assign(new WorkerHandle(CODEC_SCRIPT), { onReply, onDeath });
  const handle = early ?? new WorkerHandle(ENGINE_SCRIPT);
  early = undefined;
  return Object.assign(handle, { onReply, onDeath });
}
