import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

/** Hides the lines after each first line, up to and including its last. */
export const setFolds = StateEffect.define<[first: number, last: number][]>();
const unfoldAt = StateEffect.define<number>();

class Placeholder extends WidgetType {
  constructor(readonly lines: number) {
    super();
  }

  override eq(other: Placeholder): boolean {
    return this.lines === other.lines;
  }

  override toDOM(view: EditorView): HTMLElement {
    const button = Object.assign(document.createElement("button"), {
      className: "cm-folded",
      textContent: `${this.lines} more lines`,
    });
    button.onclick = () => view.dispatch({ effects: unfoldAt.of(view.posAtDOM(button)) });
    return button;
  }
}

export const folds = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(earlier, { changes, effects, selection, newDoc }) {
    let folded = earlier.map(changes);
    for (const effect of effects) {
      if (effect.is(setFolds)) {
        const ranges = effect.value.filter(([, last]) => last <= newDoc.lines);
        const hide = ([first, last]: [number, number]) =>
          Decoration.replace({ widget: new Placeholder(last - first) }).range(
            newDoc.line(first).to,
            newDoc.line(last).to,
          );
        folded = Decoration.set(ranges.map(hide), true);
      } else if (effect.is(unfoldAt)) {
        folded = folded.update({ filter: (from, to) => effect.value < from || effect.value > to });
      }
    }
    // A search or a diagnostic may put the caret inside one.
    const head = selection?.main.head;
    return head === undefined ? folded : folded.update({ filter: (from, to) => head <= from || head >= to });
  },
  provide: (field) => EditorView.decorations.from(field),
});
