import init from "bindings";
import wasm from "module.wasm";
import "../styles/index.css";
import { applyChanges } from "./editor/changes";
import { colourSource, Editor, loadEditorTools } from "./editor/editor";
import * as files from "./files";
import { contentOf, holdContent } from "./storage/contents";
import { newKey } from "./storage/database";
import { claimSlot, keepWorkspace, loadWorkspace, noteUse, slotOf } from "./storage/keeper";
import { deleteRecent, listRecent } from "./storage/recent";
import { latestKey, migrateReleased } from "./storage/released";
import { startWorker } from "./worker-handle";

/** Refused on a plain-HTTP host and in some private windows, where the page simply needs the network. */
const keepForOffline = () => navigator.serviceWorker?.register("service-worker.js").catch(() => {});

// web/src/glue.rs declares the same names.
Object.assign(globalThis, {
  lanescopeGlue: {
    ...files,
    Editor,
    startWorker,
    applyChanges,
    keepForOffline,
    loadEditorTools,
    claimSlot,
    colourSource,
    contentOf,
    deleteRecent,
    holdContent,
    keepWorkspace,
    latestKey,
    listRecent,
    loadWorkspace,
    migrateReleased,
    newKey,
    noteUse,
    slotOf,
  },
});

init({ module_or_path: wasm }).catch((error: unknown) => {
  document.body.textContent = `Lanescope could not start: ${error}`;
});
