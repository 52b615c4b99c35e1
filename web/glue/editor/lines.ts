// Whole lines of the listing: those that are hidden, and those of the chosen source line.
import { RangeSetBuilder, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";
import { settable } from "./field";

/** The first and the last line of each run, in turn. */
export const setHidden = StateEffect.define<Uint32Array>();

const hide = Decoration.replace({ block: true });

export const hiddenLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(earlier, { changes, effects, selection, newDoc }) {
    // Nothing is edited unseen: a run that a change touches, or that the caret enters, comes out.
    let hidden = earlier;
    changes.iterChangedRanges((filterFrom, filterTo) => {
      hidden = hidden.update({ filterFrom, filterTo, filter: () => false });
    });
    hidden = hidden.map(changes);
    for (const { value: runs } of effects.filter((effect) => effect.is(setHidden))) {
      const builder = new RangeSetBuilder<Decoration>();
      for (let at = 0; at < runs.length; at += 2) {
        const [first = 0, last = 0] = runs.subarray(at, at + 2);
        if (last <= newDoc.lines) builder.add(newDoc.line(first).from, newDoc.line(last).to, hide);
      }
      hidden = builder.finish();
    }
    const head = selection?.main.head;
    return head === undefined
      ? hidden
      : hidden.update({ filterFrom: head, filterTo: head, filter: () => false });
  },
  provide: (field) => EditorView.decorations.from(field),
});

const [marked, setMarked] = settable<ReadonlySet<number>>(new Set());
const mark = Decoration.line({ class: "cm-source-line" });

export { setMarked };

function decorate({ state, viewportLineBlocks }: EditorView): DecorationSet {
  const lines = state.field(marked);
  const shown = viewportLineBlocks.filter(({ from }) => lines.has(state.doc.lineAt(from).number));
  return Decoration.set(shown.map(({ from }) => mark.range(from)));
}

export const markedLines = [
  marked,
  ViewPlugin.define(
    (view) => ({
      decorations: decorate(view),
      update({ docChanged, viewportChanged, startState, state }: ViewUpdate) {
        if (docChanged || viewportChanged || startState.field(marked) !== state.field(marked))
          this.decorations = decorate(view);
      },
    }),
    { decorations: (plugin) => plugin.decorations },
  ),
];
