// What the page and its worker send each other. The bytes are those of crates/protocol/src/query.rs.

export interface Request {
  kind: "request";
  name: string;
  body: Uint8Array;
  bulk: Uint8Array | undefined;
}

export type ToWorker = Request | { kind: "prefetch" };

export type FromWorker =
  /** Without bytes, the request needed the deferred part, which could not be loaded. */
  | { kind: "reply"; bytes: Uint8Array | undefined }
  | { kind: "died"; cause: string }
  | { kind: "locked" }
  | { kind: "prefetched" };
