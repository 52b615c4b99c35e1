/** Room for the few characters of a text that take more than one byte. */
const SLACK = 4096;

/** In Chromium, `encodeInto` takes a third of the time of `encode`. */
export function utf8(text: string): Uint8Array {
  const [encoder, bytes] = [new TextEncoder(), new Uint8Array(text.length + SLACK)];
  const { read, written } = encoder.encodeInto(text, bytes);
  return read === text.length ? bytes.subarray(0, written) : encoder.encode(text);
}
