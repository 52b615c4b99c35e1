// Colours for the lines in view, and the defs and uses of one value. Only appearance depends on it.
import { RangeSetBuilder } from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  type EditorView,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { settable } from "./field";

const REGISTER =
  /%(?!(?:bb|ir|ir-block|stack|fixed-stack|subreg)\.)[\w-]+|\$\w+|\b[vsa](?:\d+\b|\[\d+:\d+\])/;
const TOKEN = new RegExp(
  [
    /(?<quiet>"[^"]*"|;.*|\/\/.*|^\s*#.*|\s::(?! v_dual).*|debug-location.*)/,
    /(?<label>%?\bbb\.\d[\w.-]*|\.LBB\w+)/,
    new RegExp(`(?<register>${REGISTER.source})(?<kind>(?:\\.\\w+)?(?::\\w+)?)`),
    /(?<opcode>\b[A-Z][A-Z\d_]{2,}\w*|\b(?:v|s|ds|global|buffer|flat|scratch|image)_\w+)/,
    /(?<flag>\b(?:implicit-def|implicit|undef|dead|killed|early-clobber|renamable|internal|nofpexcept)\b)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);
const LONGEST_COLOURED_LINE = 4000;
const FILES: Record<string, string> = { v: "$vgpr", s: "$sgpr", a: "$agpr" };

/** In assembly, these have no result: their first operand is a source. */
const WITHOUT_RESULT = /^\s*(\w*store|ds_write|exp|s_(cmp|bitcmp|setpc|setreg)|v_cmpx)/;

/** A register, with the first and last half line on which to light it. A line's sources come before its results. */
export type Mention = [register: string, first: number, last: number];

const [lit, setMentions] = settable<Mention[]>([]);

export { setMentions };

/** The registers that a token names, as the analysis calls them. */
function names(token: string): string[] {
  if (token.startsWith("%")) return [token];
  if (token.startsWith("$")) return (token.match(/[sva]gpr\d+/g) ?? []).map((name) => `$${name}`);
  const [first = 0, last = first] = (token.match(/\d+/g) ?? []).map(Number);
  const length = Math.min(last - first + 1, 32);
  return Array.from({ length }, (_, offset) => `${FILES[token.charAt(0)]}${first + offset}`);
}

function isResult(text: string, column: number): boolean {
  const before = text.slice(0, column);
  if (/[%$]/.test(text.charAt(column))) return column < text.indexOf(" = ") || /def (\w+ )*$/.test(before);
  return /(^|::)\s*\w+\s+$/.test(before) && !WITHOUT_RESULT.test(text);
}

export function registerAt(
  text: string,
  column: number,
): { register?: string; isResult: boolean } | undefined {
  for (const found of text.slice(0, LONGEST_COLOURED_LINE).matchAll(TOKEN)) {
    const token = found.groups?.register;
    if (token && column >= found.index && column <= found.index + found[0].length)
      return { register: names(token)[0], isResult: isResult(text, found.index) };
  }
  return undefined;
}

function bankOf(text: string): string {
  if (/^(\$agpr|a[\d[])|:a(gpr|reg)/.test(text)) return "agpr";
  if (/^(\$sgpr|s[\d[])|:(s(gpr|reg)|ccr)/.test(text)) return "sgpr";
  return /^(\$vgpr|v[\d[])|:(v(gpr|reg)|av_)/.test(text) ? "vgpr" : "plain";
}

function decorate(view: EditorView): DecorationSet {
  const builder = new RangeSetBuilder<Decoration>();
  const mentions = view.state.field(lit);
  let coloured = 0;
  for (const { from, to } of view.visibleRanges) {
    const last = view.state.doc.lineAt(to).number;
    for (let number = Math.max(view.state.doc.lineAt(from).number, coloured + 1); number <= last; number++) {
      const line = view.state.doc.line(number);
      const text = line.text.slice(0, LONGEST_COLOURED_LINE);
      const near = mentions.filter(([, first, last]) => first <= 2 * number + 1 && last >= 2 * number);
      for (const found of text.matchAll(TOKEN)) {
        const [kind = "", token = ""] = Object.entries(found.groups ?? {}).find(([, part]) => part) ?? [];
        let style = kind === "register" ? `tok-${bankOf(found[0])}` : `tok-${kind}`;
        if (kind === "register" && near.length > 0) {
          const [defines, named] = [isResult(text, found.index), names(token)];
          const half = 2 * number + Number(defines);
          if (
            near.some(([register, first, last]) => first <= half && half <= last && named.includes(register))
          )
            style += defines ? " lit def" : " lit";
        }
        const start = line.from + found.index;
        builder.add(start, start + found[0].length, Decoration.mark({ class: style }));
      }
      coloured = number;
    }
  }
  return builder.finish();
}

class Highlighter {
  decorations: DecorationSet;

  constructor(view: EditorView) {
    this.decorations = decorate(view);
  }

  update({ docChanged, viewportChanged, startState, state, view }: ViewUpdate): void {
    if (docChanged || viewportChanged || startState.field(lit) !== state.field(lit))
      this.decorations = decorate(view);
  }
}

export const highlighting = [
  lit,
  ViewPlugin.fromClass(Highlighter, { decorations: (plugin) => plugin.decorations }),
];
