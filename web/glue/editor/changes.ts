// What has been typed into a text, apart from the text. It is small, so it can be stored with each key.
import { ChangeSet, Text } from "@codemirror/state";
import { holdContent } from "../storage/contents";

/** Past this, the text as it stands becomes a new content. */
const MOST_CHARACTERS = 1 << 17;

/** `changes` is as [`Journal.add`] gives it. */
export function applyChanges(text: string, changes: string): string {
  if (!changes) return text;
  return ChangeSet.fromJSON(JSON.parse(changes))
    .apply(Text.of(text.split(/\r\n?|\n/)))
    .toString();
}

export class Journal {
  #content: string;
  #changes: ChangeSet | undefined;
  /** The content's own text, if that has been in the editor. */
  #base: Text | undefined;

  constructor(content: string, changes: string) {
    this.#content = content;
    this.#changes = changes ? ChangeSet.fromJSON(JSON.parse(changes)) : undefined;
  }

  get hasEdits(): boolean {
    return this.#changes !== undefined || this.#base !== undefined;
  }

  get version(): string {
    return this.#content + JSON.stringify(this.#changes ?? "");
  }

  /** Returns the version that the text now is. */
  add(latest: ChangeSet, before: Text, after: Text): [content: string, changes: string] {
    if (!this.#changes) this.#base = before;
    this.#changes = this.#changes?.compose(latest) ?? latest;
    const written = JSON.stringify(this.#changes);
    if (written.length > MOST_CHARACTERS) this.#content = holdContent(new Blob([after.toString()]));
    else if (!this.#changes.empty && !this.#base?.eq(after)) return [this.#content, written];
    this.#changes = undefined;
    return [this.#content, ""];
  }
}
