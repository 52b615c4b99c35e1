// The text behind each history entry, kept in this browser so that reload, back and forward lose nothing.
import { createStore, delMany, get, keys, set, setMany } from "idb-keyval";

const KEPT_FOR_MS = 14 * 24 * 60 * 60 * 1000;
/** A write would compete with the analysis of the same edit. */
const WRITE_DELAY_MS = 100;
const USED = ":used";
const REPLACED = ":replaced";
/** By then the text of a reloaded page has been marked as used. */
const SWEEP_DELAY_MS = 3000;
const store = createStore("lanescope", "texts");
/** The latest text of each key, until it is in the store. */
const unsaved = new Map<string, string>();

// Leaving aborts a write that is under way. Session storage is small, but takes its text at once.
addEventListener("pagehide", () => {
  for (const [key, text] of unsaved) sessionStorage.setItem(key, text);
});

export async function saveText(key: string, text: string): Promise<void> {
  unsaved.set(key, text);
  await new Promise((resolve) => setTimeout(resolve, WRITE_DELAY_MS));
  if (unsaved.get(key) !== text) return;
  await setMany(
    [
      [key, text],
      [key + USED, Date.now()],
    ],
    store,
  );
  if (unsaved.get(key) === text) unsaved.delete(key);
}

export async function loadText(key: string): Promise<string | undefined> {
  if (unsaved.has(key)) return unsaved.get(key);
  const rescued = sessionStorage.getItem(key);
  if (rescued !== null) await set(key, rescued, store);
  sessionStorage.removeItem(key);
  const text = await get<string>(key, store);
  if (text !== undefined) await set(key + USED, Date.now(), store);
  return text;
}

/** Makes this tab's other history entries of a text follow it to a new key. */
export function replaceKey(old: string, now: string): void {
  sessionStorage.setItem(old + REPLACED, now);
}

export function latestKey(key: string): string {
  const next = sessionStorage.getItem(key + REPLACED);
  return next === null ? key : latestKey(next);
}

// A browser that refuses the store has nothing to sweep.
setTimeout(() => sweep().catch(() => {}), SWEEP_DELAY_MS);

async function sweep(): Promise<void> {
  for (const key of (await keys<string>(store)).filter((key) => key.endsWith(USED))) {
    const used = (await get<number>(key, store)) ?? 0;
    if (Date.now() - used > KEPT_FOR_MS) await delMany([key, key.slice(0, -USED.length)], store);
  }
}
