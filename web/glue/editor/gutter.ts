import { Decoration, EditorView, GutterMarker, gutter } from "@codemirror/view";
import { settable } from "./field";

interface Pressure {
  /** A line, then vector and scalar pressure, for each instruction in order. */
  figures: Uint32Array;
  peak: number;
  ceiling: number;
}

const STRIDE = 3;
const [pressure, setPressure] = settable<Pressure | undefined>(undefined);
const [line, setCursorLine] = settable(0);

export { setCursorLine, setPressure };

class Figures extends GutterMarker {
  constructor(
    readonly vector: number,
    readonly scalar: number,
    readonly scale: Pressure,
  ) {
    super();
  }

  override eq(other: Figures): boolean {
    const sameScale = this.scale.peak === other.scale.peak && this.scale.ceiling === other.scale.ceiling;
    return sameScale && this.vector === other.vector && this.scalar === other.scalar;
  }

  override toDOM(): Node {
    const cell = document.createElement("div");
    cell.className = this.vector > this.scale.ceiling ? "pressure over" : "pressure";
    cell.title = `${this.vector} vector, ${this.scalar} scalar`;
    cell.style.setProperty("--share", `${(100 * this.vector) / Math.max(this.scale.peak, 1)}%`);
    for (const figure of [this.vector, this.scalar]) {
      cell.appendChild(document.createElement("span")).textContent = String(figure);
    }
    return cell;
  }
}

function figuresOn(number: number, scale: Pressure): Figures | null {
  const { figures } = scale;
  let [low, high] = [0, figures.length / STRIDE];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((figures[middle * STRIDE] ?? 0) < number) low = middle + 1;
    else high = middle;
  }
  const [found, vector = 0, scalar = 0] = figures.subarray(low * STRIDE, (low + 1) * STRIDE);
  return found === number ? new Figures(vector, scalar, scale) : null;
}

export const pressureGutter = [
  pressure,
  gutter({
    class: "cm-pressure",
    lineMarker({ state }, block) {
      const scale = state.field(pressure);
      return scale ? figuresOn(state.doc.lineAt(block.from).number, scale) : null;
    },
    lineMarkerChange: ({ startState, state }) => startState.field(pressure) !== state.field(pressure),
  }),
];

const marked = Decoration.line({ class: "cm-cursor-line" });

export const cursorLine = [
  line,
  EditorView.decorations.compute([line, "doc"], (state) => {
    const number = state.field(line);
    return Decoration.set(
      number >= 1 && number <= state.doc.lines ? marked.range(state.doc.line(number).from) : [],
    );
  }),
];
