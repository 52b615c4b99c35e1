import {
  Annotation,
  EditorState,
  type Extension,
  StateEffect,
  type TransactionSpec,
} from "@codemirror/state";
import { drawSelection, EditorView, lineNumbers } from "@codemirror/view";
import { utf8 } from "../utf8";
import { Journal } from "./changes";
import { folds, setFolds } from "./folds";
import { cursorLine, pressureGutter, setCursorLine, setPressure } from "./gutter";
import { highlighting, type Mention, registerAt, setMentions } from "./highlight";
import { hiddenLines, markedLines, setHidden, setMarked } from "./lines";
import type { Problem } from "./problems";

/** Marks changes that the page made, which are not reported back to it. */
const fromPage = Annotation.define<true>();

/** How long a new text waits for its folds and its cursor, so that its top is not painted first. */
const PATIENCE_MS = 150;

const MOST_HISTORIES = 16;

type Tools = typeof import("./tools");

let deliverTools: (tools: Tools) => void;
const deliveredTools = new Promise<Tools>((resolve) => {
  deliverTools = resolve;
});

/** Gives every editor, now and later, its keys, undo, search and marks for problems. */
export async function loadEditorTools(): Promise<void> {
  deliverTools(await import("./tools"));
}

export const colourSource = async (text: string, path: string) => (await deliveredTools).tokenise(text, path);

/** CodeMirror, as the Rust side sees it. Lines count from 1. */
export class Editor {
  #editor: EditorView;
  /** Makes the state of a new text, until that is shown. */
  #unshown: (() => EditorState) | undefined;
  /** What the page has asked for since the last update. Each update costs a layout, so they go together. */
  #wishes: ((state: EditorState) => TransactionSpec)[] = [];
  #extensions: Extension;
  #tools: Tools | undefined;
  #problems: Problem[] = [];
  #mentions: Mention[] = [];
  /** The document as one string, kept until the next edit. */
  #text: string | undefined;

  /** The edited texts that were shown last, by version, so that coming back to one finds its undo history. */
  #left = new Map<string, EditorState>();
  /** Without one there is no document, and nothing can be typed. */
  #journal: Journal | undefined;

  constructor(
    onEdit: (content: string, changes: string) => void,
    onCaret: (line: number, register?: string, isResult?: boolean) => void,
  ) {
    const report = EditorView.updateListener.of(
      ({ changes, selectionSet, startState, state, transactions }) => {
        if (transactions.some((transaction) => transaction.annotation(fromPage))) return;
        if (!changes.empty && this.#journal) {
          this.#text = undefined;
          onEdit(...this.#journal.add(changes, startState.doc, state.doc));
        }
        const { head } = state.selection.main;
        const line = state.doc.lineAt(head);
        const clicked = selectionSet ? registerAt(line.text, head - line.from) : undefined;
        if (selectionSet) onCaret(line.number, clicked?.register, clicked?.isResult ?? false);
      },
    );
    this.#extensions = [
      lineNumbers(),
      pressureGutter,
      cursorLine,
      folds,
      hiddenLines,
      markedLines,
      highlighting,
      drawSelection(),
      EditorView.contentAttributes.of({ "aria-label": "Machine code", tabindex: "0" }),
      // The page opens a dropped file; the editor would splice it into the text.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      EditorState.changeFilter.of(() => this.#journal !== undefined),
      report,
    ];
    this.#editor = new EditorView({ state: EditorState.create({ extensions: this.#extensions }) });
    for (const event of ["keydown", "pointerdown", "paste", "beforeinput"])
      this.#editor.dom.addEventListener(event, () => this.#update(), { capture: true });
    deliveredTools.then((tools) => this.#equip(tools));
  }

  #equip(tools: Tools): void {
    this.#update();
    this.#editor.dispatch({ effects: StateEffect.appendConfig.of(tools.extensions) });
    [this.#tools, this.#extensions] = [tools, [this.#extensions, tools.extensions]];
    this.setProblems(this.#problems);
  }

  attach(host: HTMLElement): void {
    host.append(this.#editor.dom);
    // Moving it scrolls it to the top unannounced, and CodeMirror would then scroll back under the next click.
    this.#editor.scrollDOM.dispatchEvent(new Event("scroll"));
  }

  text(): string {
    this.#text ??= this.#editor.state.doc.toString();
    return this.#text;
  }

  utf8(): Uint8Array {
    return utf8(this.text());
  }

  /** Each text has its own undo history: undoing into another input would overwrite this one. */
  setText(text: string, content: string | undefined, changes: string): void {
    if (this.#journal?.hasEdits && !this.#unshown) {
      this.#left.set(this.#journal.version, this.#editor.state);
      for (const oldest of [...this.#left.keys()].slice(0, -MOST_HISTORIES)) this.#left.delete(oldest);
    }
    this.#journal = content === undefined ? undefined : new Journal(content, changes);
    this.#text = text;
    [this.#wishes, this.#problems] = [[], []];
    let state = this.#left.get(this.#journal?.version ?? "");
    const prepare = () => {
      state ??= EditorState.create({ doc: text, extensions: this.#extensions });
      return state;
    };
    this.#unshown = prepare;
    // By then the worker has the text, and analyses it while the editor splits it into lines.
    setTimeout(prepare);
    setTimeout(() => this.#update(), PATIENCE_MS);
  }

  /** Replaces the text with a content that the page already has, in a way that can be undone. */
  revert(text: string, content: string): void {
    this.#update();
    const changes = { from: 0, to: this.#editor.state.doc.length, insert: text };
    this.#editor.dispatch({ changes, annotations: fromPage.of(true) });
    [this.#journal, this.#text] = [new Journal(content, ""), undefined];
  }

  #wish(wish: (state: EditorState) => TransactionSpec): void {
    if (this.#wishes.push(wish) === 1) queueMicrotask(() => this.#update());
  }

  #update(): void {
    const [view, fresh] = [this.#editor, this.#unshown?.()];
    this.#unshown = undefined;
    if (fresh) view.setState(fresh.update({ effects: setMentions.of(this.#mentions) }).state);
    const wishes = this.#wishes.splice(0).map((wish) => wish(view.state));
    if (wishes.length > 0) view.dispatch(...wishes, { annotations: fromPage.of(true) });
  }

  /** `figures` has a line, then vector and scalar pressure, for each instruction. */
  setPressure(figures: Uint32Array, peak: number, ceiling: number): void {
    const effects = setPressure.of({ figures: figures.slice(), peak, ceiling });
    this.#wish(() => ({ effects }));
  }

  setProblems(problems: Problem[]): void {
    this.#problems = problems;
    const tools = this.#tools;
    if (tools) this.#wish((state) => tools.markProblems(state, problems));
  }

  fold(ranges: [first: number, last: number][]): void {
    this.#wish(() => ({ effects: setFolds.of(ranges) }));
  }

  hideLines(runs: Uint32Array): void {
    const effects = setHidden.of(runs.slice());
    if (runs.length > 0 || !this.#unshown) this.#wish(() => ({ effects }));
  }

  markLines(lines: Uint32Array): void {
    const effects = setMarked.of(new Set(lines));
    if (lines.length > 0 || !this.#unshown) this.#wish(() => ({ effects }));
  }

  /** Marks the line and, unless the caret is on it already, brings both into view. */
  showLine(number: number): void {
    const [view, isNew] = [this.#editor, this.#unshown !== undefined];
    const isInView = (position: number) => {
      const { top, bottom } = view.scrollDOM.getBoundingClientRect();
      const at = view.documentTop + view.lineBlockAt(position).top;
      return at > top && at < bottom;
    };
    this.#wish(({ doc, selection }) => {
      const line = doc.line(Math.min(Math.max(number, 1), doc.lines));
      const mark = setCursorLine.of(line.number);
      if (view.hasFocus && doc.lineAt(selection.main.head).number === line.number) return { effects: mark };
      const y = !isNew && isInView(line.from) ? "nearest" : "center";
      return {
        selection: { anchor: line.from },
        effects: [mark, EditorView.scrollIntoView(line.from, { y, yMargin: 40 })],
      };
    });
  }

  light(mentions: Mention[]): void {
    this.#mentions = mentions;
    if (!this.#unshown) this.#wish(() => ({ effects: setMentions.of(mentions) }));
  }

  hasFocus(): boolean {
    return this.#editor.hasFocus;
  }

  isAllSelected(): boolean {
    this.#update();
    const { selection, doc } = this.#editor.state;
    return selection.main.to - selection.main.from === doc.length;
  }

  destroy(): void {
    [this.#unshown, this.#wishes] = [undefined, []];
    this.#editor.destroy();
  }
}
