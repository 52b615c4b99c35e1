/** The file as plain UTF-8, so that a place in it can be read again. The browser holds any copy. */
export async function plainBlob(file: Blob): Promise<Blob> {
  const [first = 0, second = 0] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const encoding = first === 0xff ? "utf-16le" : "utf-16be";
  if (first === 0x1f && second === 0x8b)
    return new Response(file.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
  if (first + second !== 0xff + 0xfe) return file;
  const text = file.stream().pipeThrough(new TextDecoderStream(encoding));
  return new Response(text.pipeThrough(new TextEncoderStream())).blob();
}

export async function fetchBlob(path: string): Promise<Blob> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: ${response.status} ${response.statusText}`);
  return response.blob();
}
