import init from "bindings";
import wasm from "module.wasm";

const start = () => init({ module_or_path: wasm }).catch((error: unknown) => postMessage(String(error)));

// The lock is held for as long as this worker lives, which is how the page learns of its death.
if (navigator.locks) navigator.locks.request(self.name, () => start().then(() => new Promise(() => {})));
else start();
