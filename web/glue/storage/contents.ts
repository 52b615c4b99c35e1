// The bytes of every document, by key. They never change. Blobs, unlike strings, can be stored at any size.
import { get, getMany } from "idb-keyval";
import { CONTENT, change, database, newKey } from "./database";

/** Past these, a file is read in place and must be opened again after a reload. */
const MOST_FILE_BYTES = 256 * 2 ** 20;
const MOST_WORKSPACE_BYTES = 2 ** 30;
/** Small enough that a write of edits never waits long. */
const BATCH_BYTES = 16 * 2 ** 20;
const BATCH_FILES = 200;

/** All that this page has met, so that nothing depends on the store while it lives. */
const held = new Map<string, Blob>();

export function holdContent(content: Blob): string {
  const key = newKey();
  held.set(key, content);
  return key;
}

export async function contentOf(key: string): Promise<Blob | undefined> {
  const content = held.get(key) ?? (await get<Blob>(CONTENT + key, database));
  if (content) held.set(key, content);
  return content;
}

/** Adds those that the store lacks to a transaction. */
export function putContents(items: IDBObjectStore, keys: Iterable<string>): void {
  for (const key of keys) {
    const [content, count] = [held.get(key), items.count(CONTENT + key)];
    count.onsuccess = () => content && count.result === 0 && items.put(content, CONTENT + key);
  }
}

/** Stores as many as the limits allow, a few at a time, for as long as `isWanted`. */
export async function storeContents(keys: string[], isWanted: () => boolean): Promise<void> {
  const batches: { keys: string[]; bytes: number }[] = [];
  let total = 0;
  for (const key of keys) {
    const size = held.get(key)?.size;
    if (size === undefined || size > MOST_FILE_BYTES || total + size > MOST_WORKSPACE_BYTES) continue;
    total += size;
    const last = batches.at(-1);
    if (last && last.bytes < BATCH_BYTES && last.keys.length < BATCH_FILES) {
      last.keys.push(key);
      last.bytes += size;
    } else batches.push({ keys: [key], bytes: size });
  }
  for (const batch of batches) {
    if (!isWanted()) return;
    await change((items) => putContents(items, batch.keys));
    // A file on disk becomes unreadable once it is compiled again. The store's copy does not.
    const stored = batch.keys.map((key) => CONTENT + key);
    const copies = await getMany<Blob | undefined>(stored, database);
    for (const [position, key] of batch.keys.entries()) if (copies[position]) held.set(key, copies[position]);
  }
}
