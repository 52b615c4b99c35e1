// What the page and its worker send each other. The bytes are those of crates/protocol/src/query.rs.

export interface Request {
  name: string;
  body: Uint8Array;
  bulk: Uint8Array | undefined;
  files: Blob[];
}

export type FromWorker =
  { kind: "reply"; bytes: Uint8Array; files: Blob[] } | { kind: "died"; cause: string } | { kind: "locked" };
