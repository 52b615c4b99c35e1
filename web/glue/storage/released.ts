// The texts that release 0.1 stored, each a string under a key that its history entries name.
// Each becomes a workspace in the slot of that name.
import { createStore, delMany, get, keys } from "idb-keyval";
import { CONTENT, change, KEYS, type Kept, MANIFEST, newKey, RECORD, read } from "./database";

const USED = ":used";
const REPLACED = ":replaced";
const NAME = "the input";
const store = createStore("lanescope", "texts");

/** An edited text took a new key, and left a pointer to it. */
export function latestKey(key: string): string {
  const next = sessionStorage.getItem(key + REPLACED);
  return next === null ? key : latestKey(next);
}

async function migrate(key: string): Promise<void> {
  // A text that was not yet stored waits in session storage.
  const text = sessionStorage.getItem(key) ?? (await get<string>(key, store));
  if (text === undefined) return;
  const used = (await get<number>(key + USED, store)) ?? Date.now();
  const content = newKey();
  const detail = /\S.{0,120}/.exec(text)?.[0] ?? "";
  await change(async (items) => {
    // A tab of that release may have written the text again.
    const slot = (await read(items, RECORD + key)) ? newKey() : key;
    const record = { slot, title: "Stored text", detail, used, stamp: content, state: undefined };
    const builds = [{ id: 0, path: NAME, folder: NAME }];
    items.put({ ...record, edits: [], bases: [] } satisfies Kept, RECORD + slot);
    items.put({ title: record.title, documents: new Map([[NAME, { content }]]), builds }, MANIFEST + slot);
    items.put([content], KEYS + slot);
    items.put(new Blob([text]), CONTENT + content);
  });
  sessionStorage.removeItem(key);
  await delMany([key, key + USED], store);
}

let migration: Promise<void> | undefined;

/** Moves them all, once. */
export function migrateReleased(): Promise<void> {
  migration ??= (async () => {
    const found = [...(await keys<string>(store)), ...Object.keys(sessionStorage)];
    for (const key of new Set(found.filter((key) => /^\d+-\d+$/.test(key)))) await migrate(key);
  })();
  return migration;
}
