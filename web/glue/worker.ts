// The engine behind postMessage. Each request gets one reply, in order.
import init, { answer } from "bindings";
import wasm from "module.wasm";
import type { FromWorker, Request } from "./messages";

const post = (message: FromWorker, transfer: Transferable[] = []) => postMessage(message, { transfer });
const die = (cause: unknown) => post({ kind: "died", cause: String(cause) });

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** The files of the present request, those of its reply, and the one that is being added to these. */
let files: Blob[] = [];
let attached: Blob[] = [];
let chunks: Blob[] = [];

function readFile(file: number, offset: number, buffer: Uint8Array): number {
  const range = files[file]?.slice(offset, offset + buffer.length) ?? new Blob();
  const bytes = new Uint8Array(new FileReaderSync().readAsArrayBuffer(range));
  buffer.set(bytes);
  return bytes.length;
}

function attachChunk(bytes: Uint8Array<ArrayBuffer>): void {
  if (bytes.length > 0) chunks.push(new Blob([bytes]));
  else attached.push(new Blob(chunks.splice(0)));
}

// crates/worker declares the same names.
Object.assign(globalThis, {
  lanescopeGlue: { die, readFile, attachChunk, fileSize: (file: number) => files[file]?.size ?? 0 },
});

const started = init({ module_or_path: wasm });

function reply(request: Request): void {
  [files, attached, chunks] = [request.files, [], []];
  const bytes = answer(request.name, request.body, request.bulk);
  post({ kind: "reply", bytes, files: attached }, [bytes.buffer]);
}

self.onmessage = ({ data }: MessageEvent<Request>) => started.then(() => reply(data)).catch(die);

// The lock is held for as long as this worker lives, which is how the page learns of its death.
navigator.locks?.request(self.name, () => new Promise(() => post({ kind: "locked" })));
