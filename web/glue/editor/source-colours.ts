import { type StreamParser, StringStream } from "@codemirror/language";
import { cpp } from "@codemirror/legacy-modes/mode/clike";
import { python } from "@codemirror/legacy-modes/mode/python";

/** More would hold up the page. */
const MOST_CHARACTERS = 400_000;
const TAB_SIZE = 4;
/** What HIP and OpenCL add to C++. */
const GPU_KEYWORD =
  /^(__(global|device|host|shared|constant|launch_bounds|restrict|attribute|forceinline)__|(__)?(kernel|global|local|constant))$/;

export type Token = [kind: string, text: string];

/** The tokens of each line. */
export function tokenise(text: string, path: string): Token[][] | undefined {
  if (text.length > MOST_CHARACTERS) return undefined;
  const language: StreamParser<unknown> = path.endsWith(".py") ? python : cpp;
  const state = language.startState?.(TAB_SIZE);
  const lines = text.replace(/\n$/, "").split("\n");
  return lines.map((line) => {
    const [stream, tokens] = [new StringStream(line, TAB_SIZE, TAB_SIZE), [] as Token[]];
    // A token may be empty where a language only changes its state, but not many in a row.
    for (let steps = 0; !stream.eol() && steps < 8 * line.length; steps++) {
      const found = language.token(stream, state)?.split(/[ .]/)[0] ?? "";
      const isGpuKeyword = language === cpp && GPU_KEYWORD.test(stream.current());
      tokens.push([isGpuKeyword ? "keyword" : found, stream.current()]);
      stream.start = stream.pos;
    }
    return stream.eol() ? tokens : [...tokens, ["", line.slice(stream.pos)]];
  });
}
