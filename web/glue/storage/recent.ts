// What this browser has stored: listed, deleted, and swept away when it is old.
import { promisifyRequest } from "idb-keyval";
import { CONTENT, change, database, KEYS, type Kept, MANIFEST, RECORD, starting } from "./database";
import { forgetSlot } from "./keeper";

const KEPT_FOR_MS = 14 * 24 * 60 * 60 * 1000;
/** By then the workspace of a reloaded page has been marked as used. */
const SWEEP_DELAY_MS = 3000;

const records = (items: IDBObjectStore): Promise<Kept[]> => promisifyRequest(items.getAll(starting(RECORD)));

/** The latest first. */
export async function listRecent(): Promise<Kept[]> {
  return (await database("readonly", records)).sort((one, other) => other.used - one.used);
}

/** With every content that no other slot has. */
export async function deleteRecent(slots: string[]): Promise<void> {
  slots.forEach(forgetSlot);
  await change(async (items) => {
    for (const slot of slots) for (const part of [RECORD, MANIFEST, KEYS]) items.delete(part + slot);
    const lists: string[][] = await promisifyRequest(items.getAll(starting(KEYS)));
    const needed = new Set([...lists.flat(), ...(await records(items)).flatMap(({ bases }) => bases)]);
    for (const key of await promisifyRequest(items.getAllKeys(starting(CONTENT))))
      if (!needed.has(String(key).slice(CONTENT.length))) items.delete(key);
  });
}

async function sweep(): Promise<void> {
  const old = (await listRecent()).filter(({ used }) => Date.now() - used > KEPT_FOR_MS);
  if (old.length > 0) await deleteRecent(old.map(({ slot }) => slot));
}

// A browser that refuses the store has nothing to sweep.
setTimeout(() => sweep().catch(() => {}), SWEEP_DELAY_MS);
