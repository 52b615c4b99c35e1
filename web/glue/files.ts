/** Just past the largest input, a pass log. The worker refuses a file of this size. */
const MOST_UNPACKED_BYTES = 2 ** 31 + 1;

function upToLimit(): TransformStream<Uint8Array, Uint8Array> {
  let passed = 0;
  return new TransformStream({
    transform(chunk, stream) {
      stream.enqueue(chunk);
      passed += chunk.length;
      if (passed >= MOST_UNPACKED_BYTES) stream.terminate();
    },
  });
}

/** The file unpacked and in UTF-8, so that a place in it can be read again. The browser holds any copy. */
export async function plainBlob(file: Blob): Promise<Blob> {
  const [first = 0, second = 0] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const copy = (bytes: ReadableStream<Uint8Array>) => new Response(bytes.pipeThrough(upToLimit())).blob();
  if (first === 0x1f && second === 0x8b)
    return copy(file.stream().pipeThrough(new DecompressionStream("gzip")));
  if (first + second !== 0xff + 0xfe) return file;
  const text = file.stream().pipeThrough(new TextDecoderStream(first === 0xff ? "utf-16le" : "utf-16be"));
  return copy(text.pipeThrough(new TextEncoderStream()));
}

export const readText = (file: Blob): Promise<string> => file.text();

async function fetched(path: string): Promise<Response> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: ${response.status} ${response.statusText}`);
  return response;
}

export const fetchText = async (path: string): Promise<string> => (await fetched(path)).text();
export const fetchBlob = async (path: string): Promise<Blob> => (await fetched(path)).blob();

export async function download(name: string, content: string | HTMLCanvasElement): Promise<void> {
  const blob =
    typeof content === "string"
      ? new Blob([content], { type: "application/octet-stream" })
      : await new Promise<Blob | null>((resolve) => content.toBlob(resolve));
  if (!blob) throw new Error("the picture is too large for this browser");
  const link = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(blob),
    download: name,
  });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export async function copyText(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}
