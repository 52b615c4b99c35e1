// What build.ts provides when it bundles.

declare module "bindings" {
  export default function init(options: { module_or_path: string | URL }): Promise<unknown>;
}

declare module "*.wasm" {
  const address: string;
  export default address;
}

declare module "*.css" {}

declare const WORKER_SCRIPT: string;
