// The browser's own database. A kept workspace has a slot, with three items; the bytes of its
// files lie beside them under their own keys, and may be shared between slots.
import { createStore, promisifyRequest } from "idb-keyval";

export const database = createStore("lanescope-workspaces", "items");

/** What Recent lists, with all that changes often. */
export const RECORD = "record:";
/** The workspace as it came. */
export const MANIFEST = "manifest:";
/** The keys of its files. */
export const KEYS = "keys:";
export const CONTENT = "content:";

/** As `lanescope_workspace::Edits` serialises. */
export type Edits = [build: number, version: { content: string; changes: string }][];

export interface Kept {
  slot: string;
  title: string;
  detail: string;
  used: number;
  /** New with each write of the edits, so that a tab can tell that another has written. */
  stamp: string;
  edits: Edits;
  /** The contents that its edits have ever rested on. A duplicated tab may still need any. */
  bases: string[];
  state: unknown;
}

export const newKey = (): string => `${Date.now().toString(36)}-${Math.random().toString(36).slice(2)}`;

export const starting = (prefix: string): IDBKeyRange => IDBKeyRange.bound(prefix, `${prefix}\uffff`);

export const read = <T>(items: IDBObjectStore, key: string): Promise<T | undefined> =>
  promisifyRequest(items.get(key));

/** One transaction, which has been committed by the time that this resolves. */
export function change<T>(work: (items: IDBObjectStore) => Promise<T> | T): Promise<T> {
  return database("readwrite", async (items) => {
    const [result] = await Promise.all([work(items), promisifyRequest(items.transaction)]);
    return result;
  });
}
