// What only someone who edits needs. It is a file of its own, fetched after the first chart.
import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { search, searchKeymap } from "@codemirror/search";
import { keymap } from "@codemirror/view";

export { markProblems } from "./problems";

export const extensions = [
  history(),
  search({ top: true }),
  keymap.of([...standardKeymap, ...historyKeymap, ...searchKeymap]),
];
