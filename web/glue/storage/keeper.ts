// Keeps each workspace through reloads, duplicated tabs and closed tabs.
//
// A tab's own edits are in its session storage, which takes them at once and is copied to a
// duplicate. The database has them too, for Recent. Where another tab has written a slot since
// this one did, this one moves to a new slot, so that neither overwrites the other.
import { putContents, storeContents } from "./contents";
import { change, database, type Edits, KEYS, type Kept, MANIFEST, newKey, RECORD, read } from "./database";

/** What session storage holds of a workspace. */
interface Claim {
  slot: string;
  /** The slot that it moved from, in case a reload cuts the move short. */
  formerSlot?: string;
  /** This tab's last write, and the one under way. */
  stamps: string[];
  edits?: Edits | undefined;
}

export interface Manifest {
  title: string;
  documents: Map<string, { content: string }>;
}

const CLAIM = "lanescope.workspace:";
const keepers = new Map<string, Keeper>();

function claimOf(id: string): Claim {
  return JSON.parse(sessionStorage.getItem(CLAIM + id) ?? "null") ?? { slot: id, stamps: [] };
}

class Keeper {
  readonly #id: string;
  readonly claim: Claim;
  manifest: Manifest;
  edits: Edits = [];
  shown: string | undefined;
  /** What the store is known to have. */
  written: { documents: number; edits: string; contents: Set<string> } | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(id: string, manifest: Manifest) {
    [this.#id, this.claim, this.manifest] = [id, claimOf(id), manifest];
    keepers.set(id, this);
  }

  get #bases(): string[] {
    return this.edits.map(([, version]) => version.content);
  }

  /** Whether leaving now could lose an edit. Session storage does not outlast a tab that is being closed. */
  get isAtRisk(): boolean {
    return this.edits.length > 0 && this.written?.edits !== JSON.stringify(this.edits);
  }

  #saveClaim(): void {
    const save = (claim: Claim) => sessionStorage.setItem(CLAIM + this.#id, JSON.stringify(claim));
    try {
      save({ ...this.claim, edits: this.edits });
    } catch {
      // Session storage is full, so the database's edits must not be hidden by older ones.
      save({ ...this.claim, edits: undefined });
    }
  }

  #enqueue(work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => {});
    return done;
  }

  async keep(): Promise<void> {
    this.#saveClaim();
    let isNew = false;
    await this.#enqueue(async () => {
      isNew = await this.#write();
    });
    if (isNew) await storeContents(contentsOf(this.manifest), () => this.written !== undefined);
  }

  /** Returns whether it wrote the manifest. */
  async #write(): Promise<boolean> {
    const { manifest, edits, claim, written } = this;
    const contents = [...this.#bases, ...(this.shown ? [this.shown] : [])];
    const now = { documents: manifest.documents.size, edits: JSON.stringify(edits) };
    if (written?.documents === now.documents && written.edits === now.edits) return false;
    const [stamp, own] = [newKey(), claim.stamps];
    const wroteManifest = await change(async (items) => {
      const found = await read<Kept>(items, RECORD + claim.slot);
      const earlier = found && own.includes(found.stamp) ? found : undefined;
      if (found && !earlier) [claim.formerSlot, claim.slot] = [claim.slot, newKey()];
      claim.stamps = earlier ? [earlier.stamp, stamp] : [stamp];
      this.#saveClaim();
      const bases = [...new Set([...(earlier?.bases ?? []), ...contents])];
      const { slot } = claim;
      const record = {
        detail: "",
        state: undefined,
        ...found,
        slot,
        title: manifest.title,
        used: Date.now(),
      };
      items.put({ ...record, stamp, edits, bases } satisfies Kept, RECORD + slot);
      putContents(items, contents);
      if (earlier && written?.documents === now.documents) return false;
      items.put(manifest, MANIFEST + slot);
      items.put(contentsOf(manifest), KEYS + slot);
      return true;
    });
    this.written = { ...now, contents: new Set(contents) };
    return wroteManifest;
  }

  note(state: unknown, detail: string): Promise<void> {
    return this.#enqueue(() =>
      change(async (items) => {
        const found = await read<Kept>(items, RECORD + this.claim.slot);
        if (found && this.claim.stamps.includes(found.stamp))
          items.put({ ...found, state, detail, used: Date.now() }, RECORD + found.slot);
      }),
    );
  }
}

const contentsOf = (manifest: Manifest): string[] =>
  [...manifest.documents.values()].map(({ content }) => content);

/** `manifest` is left out while it is as in the last call. `shown` is stored before the other contents. */
export async function keepWorkspace(
  id: string,
  manifest: Manifest | undefined,
  edits: Edits,
  shown: string | undefined,
): Promise<void> {
  const keeper = keepers.get(id) ?? (manifest && new Keeper(id, manifest));
  if (keeper) await Object.assign(keeper, { edits, shown }, manifest && { manifest }).keep();
}

/** Records the view's state and a line for Recent. */
export async function noteUse(id: string, state: unknown, detail: string): Promise<void> {
  await keepers.get(id)?.note(state, detail);
}

async function readSlot(slot: string | undefined): Promise<[Kept, Manifest] | undefined> {
  const [record, manifest] = await database("readonly", (items) =>
    Promise.all([read<Kept>(items, RECORD + slot), read<Manifest>(items, MANIFEST + slot)]),
  );
  return record && manifest && [record, manifest];
}

export async function loadWorkspace(id: string): Promise<unknown> {
  const claim = claimOf(id);
  const found = (await readSlot(claim.slot)) ?? (await readSlot(claim.formerSlot));
  if (!found) return undefined;
  const [record, manifest] = found;
  const keeper = new Keeper(id, manifest);
  if (claim.stamps.length === 0) keeper.claim.stamps = [record.stamp];
  keeper.edits = claim.edits ?? record.edits;
  // Another tab's later edits are no reason to write this one's again.
  const edits = JSON.stringify(keeper.claim.stamps.includes(record.stamp) ? record.edits : keeper.edits);
  if (record.slot === claim.slot)
    keeper.written = { documents: manifest.documents.size, edits, contents: new Set(record.bases) };
  return { workspace: manifest, edits: keeper.edits, state: record.state };
}

/** The id under which this tab has a slot as it stands, or a new id that claims it. */
export function claimSlot({ slot, stamp }: Kept): string {
  for (const [id, { claim }] of keepers) if (claim.slot === slot && claim.stamps.includes(stamp)) return id;
  const id = newKey();
  sessionStorage.setItem(CLAIM + id, JSON.stringify({ slot, stamps: [stamp] } satisfies Claim));
  return id;
}

export const slotOf = (id: string): string | undefined => keepers.get(id)?.claim.slot;

/** Tells other tabs that what their edits rest on is gone, and must be written again. */
const deletions = new BroadcastChannel("lanescope.deleted");
deletions.onmessage = ({ data: slot }: MessageEvent<string>) => {
  for (const keeper of keepers.values()) if (keeper.claim.slot === slot) keeper.written = undefined;
};

/** After a slot is deleted. What this page still holds is stored again if it is shown again. */
export function forgetSlot(slot: string): void {
  deletions.postMessage(slot);
  for (const keeper of keepers.values())
    if (keeper.claim.slot === slot) [keeper.written, keeper.edits] = [undefined, []];
  for (const key of Object.keys(sessionStorage))
    if (key.startsWith(CLAIM) && claimOf(key.slice(CLAIM.length)).slot === slot)
      sessionStorage.removeItem(key);
}

addEventListener("beforeunload", (event) => {
  if ([...keepers.values()].some((keeper) => keeper.isAtRisk)) event.preventDefault();
});
