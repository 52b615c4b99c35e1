import init from "bindings";
import wasm from "module.wasm";
import "../styles/index.css";
import { Editor, loadEditorTools } from "./editor/editor";
import { copyText, download, fetchBlob, fetchText, plainBlob, readText } from "./files";
import { latestKey, loadText, replaceKey, saveText } from "./store";
import { WorkerHandle } from "./worker-handle";

/** Refused on a plain-HTTP host and in some private windows, where the page simply needs the network. */
const keepForOffline = () => navigator.serviceWorker?.register("service-worker.js").catch(() => {});

// web/src/glue.rs declares the same names.
Object.assign(globalThis, {
  lanescopeGlue: {
    Editor,
    WorkerHandle,
    keepForOffline,
    loadEditorTools,
    copyText,
    download,
    fetchText,
    readText,
    loadText,
    saveText,
    replaceKey,
    latestKey,
    fetchBlob,
    plainBlob,
  },
});

init({ module_or_path: wasm }).catch((error: unknown) => {
  document.body.textContent = `Lanescope could not start: ${error}`;
});
