// Keeps the site working offline. A release is stored whole or not at all, under a name of its own,
// and scripts have their content in their names: a page can only ever meet its own worker.

/** Set by web/build. */
declare const RELEASE: string;
declare const FILES: string[];

declare const clients: { claim(): Promise<void> };

interface LifeEvent extends Event {
  waitUntil(work: Promise<unknown>): void;
}

interface FetchEvent extends LifeEvent {
  request: Request;
  respondWith(response: Promise<Response>): void;
}

const folder = new URL(".", location.href).href;
const store = `lanescope ${folder} ${RELEASE}`;
const HASHED = /-[A-Z\d]{8}\.(js|css|wasm)$/;
/** A network that accepts a request and never answers is no better than none. */
const PATIENCE_MS = 3000;

async function install(): Promise<void> {
  const cache = await caches.open(store);
  await cache.addAll(
    FILES.map((file) => new Request(file, { cache: HASHED.test(file) ? "default" : "no-cache" })),
  );
}

/** Runs once no page of an older release is open. */
async function takeOver(): Promise<void> {
  // Otherwise the examples that a first visit opens would not be stored.
  await clients.claim();
  const older = (await caches.keys()).filter(
    (name) => name.startsWith(`lanescope ${folder} `) && name !== store,
  );
  await Promise.all(older.map((name) => caches.delete(name)));
}

async function respond(request: Request): Promise<Response> {
  const cache = await caches.open(store);
  const isPage =
    request.mode === "navigate" &&
    [folder, `${folder}index.html`].includes(request.url.split(/[?#]/)[0] ?? "");
  const stored = await cache.match(isPage ? folder : request, { ignoreVary: true });
  if (stored && HASHED.test(request.url)) return stored;
  const fetched = fetch(request).then((response) => {
    // The stored page must stay the one that the stored scripts belong to.
    if (response.ok && request.mode !== "navigate") cache.put(request, response.clone());
    return response;
  });
  if (!stored) return fetched;
  const late = new Promise<Response>((resolve) => setTimeout(() => resolve(stored), PATIENCE_MS));
  return Promise.race([fetched.catch(() => stored), late]);
}

addEventListener("install", (event) => (event as LifeEvent).waitUntil(install()));
addEventListener("activate", (event) => (event as LifeEvent).waitUntil(takeOver()));
addEventListener("fetch", (event) => {
  const { request } = event as FetchEvent;
  if (request.method === "GET" && request.url.startsWith(folder))
    (event as FetchEvent).respondWith(respond(request));
});

export {};
