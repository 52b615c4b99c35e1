import { type Diagnostic, diagnosticCount, setDiagnostics } from "@codemirror/lint";
import type { EditorState, TransactionSpec } from "@codemirror/state";

export interface Problem {
  severity: "note" | "warning" | "error";
  line: number;
  column: number;
  width: number;
  message: string;
}

function diagnostic({ doc }: EditorState, { severity, line, column, width, message }: Problem): Diagnostic {
  const { from, to } = doc.line(line);
  const start = Math.min(from + column - 1, to);
  return {
    from: start,
    to: Math.min(start + width, to),
    severity: severity === "note" ? "info" : severity,
    message,
  };
}

export function markProblems(state: EditorState, problems: Problem[]): TransactionSpec {
  const located = problems.filter(({ line }) => line >= 1 && line <= state.doc.lines);
  if (located.length + diagnosticCount(state) === 0) return {};
  return setDiagnostics(
    state,
    located.map((problem) => diagnostic(state, problem)),
  );
}
