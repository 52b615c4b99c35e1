// What the first chart can do without. It is a file of its own, fetched after the first chart.
import { history, historyKeymap, standardKeymap } from "@codemirror/commands";
import { search, searchKeymap } from "@codemirror/search";
import { keymap } from "@codemirror/view";

export { markProblems } from "./problems";
export { tokenise } from "./source-colours";

export const extensions = [
  history(),
  search({ top: true }),
  keymap.of([...standardKeymap, ...historyKeymap, ...searchKeymap]),
];
