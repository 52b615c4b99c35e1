import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, type Extension } from "@codemirror/state";
import { drawSelection, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { folds, setFolds } from "./folds";
import { cursorLine, pressureGutter, setCursorLine, setPressure } from "./gutter";
import { highlighting, registerAt, setRegister } from "./highlight";

interface Problem {
  severity: "note" | "warning" | "error";
  line: number;
  column: number;
  width: number;
  message: string;
}

/** Marks changes that the page made, which are not reported back to it. */
const fromPage = Annotation.define<true>();

/** CodeMirror, as the Rust side sees it. Lines count from 1. */
export class Editor {
  #editor: EditorView;
  /** Set while `#text` has yet to be shown. */
  #pending = false;
  #extensions: Extension;
  #register: string | undefined;
  /** The document as one string, kept until the next edit. */
  #text: string | undefined;

  constructor(onEdit: () => void, onCaret: (line: number, register: string | undefined) => void) {
    const report = EditorView.updateListener.of(({ docChanged, selectionSet, state, transactions }) => {
      if (transactions.some((transaction) => transaction.annotation(fromPage))) return;
      if (docChanged) {
        this.#text = undefined;
        onEdit();
      }
      const { head } = state.selection.main;
      const line = state.doc.lineAt(head);
      if (selectionSet) onCaret(line.number, registerAt(line.text, head - line.from));
    });
    this.#extensions = [
      lineNumbers(),
      pressureGutter,
      cursorLine,
      folds,
      highlighting,
      history(),
      drawSelection(),
      search({ top: true }),
      keymap.of([...standardKeymap, ...historyKeymap, ...searchKeymap]),
      EditorView.contentAttributes.of({ "aria-label": "Machine code", tabindex: "0" }),
      // The page opens a dropped file; the editor would splice it into the text.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
      report,
    ];
    this.#editor = new EditorView({ state: EditorState.create({ extensions: this.#extensions }) });
  }

  element(): HTMLElement {
    return this.#editor.dom;
  }

  text(): string {
    this.#text ??= this.#view.state.doc.toString();
    return this.#text;
  }

  utf8(): Uint8Array {
    return new TextEncoder().encode(this.text());
  }

  /** A new text has a new undo history: undoing into another input would overwrite this one. */
  setText(text: string): void {
    this.#text = text;
    this.#pending = true;
    // By then the worker has the text, and analyses it while the editor splits it into lines.
    setTimeout(() => this.#view);
  }

  get #view(): EditorView {
    if (this.#pending) {
      this.#pending = false;
      this.#editor.setState(EditorState.create({ doc: this.#text, extensions: this.#extensions }));
      this.lightRegister(this.#register);
    }
    return this.#editor;
  }

  /** `figures` has a line, then vector and scalar pressure, for each instruction. */
  setPressure(figures: Uint32Array, peak: number, ceiling: number): void {
    this.#view.dispatch({ effects: setPressure.of({ figures: figures.slice(), peak, ceiling }) });
  }

  setProblems(problems: Problem[]): void {
    const { state } = this.#view;
    const located = problems.filter(({ line }) => line >= 1 && line <= state.doc.lines);
    const diagnostics = located.map(({ severity, line, column, width, message }): Diagnostic => {
      const { from, to } = state.doc.line(line);
      const start = Math.min(from + column - 1, to);
      return {
        from: start,
        to: Math.min(start + width, to),
        severity: severity === "note" ? "info" : severity,
        message,
      };
    });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }

  fold(ranges: [first: number, last: number][]): void {
    this.#view.dispatch({ effects: setFolds.of(ranges) });
  }

  /** Marks the line and, unless the caret is on it already, brings both into view. */
  showLine(number: number): void {
    const { state } = this.#view;
    const line = state.doc.line(Math.min(Math.max(number, 1), state.doc.lines));
    this.#view.dispatch({ effects: setCursorLine.of(line.number) });
    if (this.#view.hasFocus && state.doc.lineAt(state.selection.main.head).number === line.number) return;
    const { top, bottom } = this.#view.scrollDOM.getBoundingClientRect();
    const at = this.#view.documentTop + this.#view.lineBlockAt(line.from).top;
    this.#view.dispatch({
      selection: { anchor: line.from },
      effects: EditorView.scrollIntoView(line.from, {
        y: at > top && at < bottom ? "nearest" : "center",
        yMargin: 40,
      }),
      annotations: fromPage.of(true),
    });
  }

  lightRegister(name: string | undefined): void {
    this.#register = name;
    this.#view.dispatch({ effects: setRegister.of(name) });
  }

  hasFocus(): boolean {
    return this.#editor.hasFocus;
  }

  isAllSelected(): boolean {
    const { selection, doc } = this.#view.state;
    return selection.main.to - selection.main.from === doc.length;
  }

  destroy(): void {
    this.#view.destroy();
  }
}
