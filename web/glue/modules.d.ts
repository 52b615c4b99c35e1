// What web/build provides when it bundles.

declare module "bindings" {
  export default function init(options: { module_or_path: string | URL }): Promise<unknown>;
  /** Only the worker's has this. */
  export function answer(name: string, body: Uint8Array, bulk: Uint8Array | undefined): Uint8Array;
}

declare module "*.wasm" {
  const address: string;
  export default address;
}

declare module "*.css" {}

declare const ENGINE_SCRIPT: string;
declare const CODEC_SCRIPT: string;
