/** One more than a folder may hold, so that the engine refuses it. */
const MOST_FILES = 100_001;

export interface NamedFile {
  path: string;
  content: Blob;
}

export const chosenFiles = (files: FileList): NamedFile[] =>
  Array.from(files, (file) => ({ path: file.webkitRelativePath || file.name, content: file }));

async function walk(entry: FileSystemEntry, found: NamedFile[]): Promise<void> {
  if (found.length >= MOST_FILES || entry.name === ".git") return;
  if (entry.isFile) {
    const content = await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends));
    found.push({ path: entry.fullPath.slice(1), content });
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const next = () => new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
  for (let entries = await next(); entries.length > 0; entries = await next())
    await Promise.all(entries.map((each) => walk(each, found)));
}

/** With all that is in its folders. It must be called while the drop is being handled. */
export async function droppedFiles(data: DataTransfer): Promise<NamedFile[]> {
  const items = Array.from(data.items, (item) => ({
    entry: item.webkitGetAsEntry(),
    file: item.getAsFile(),
  }));
  const found: NamedFile[] = [];
  for (const { entry, file } of items) {
    if (entry?.isDirectory) await walk(entry, found);
    else if (file) found.push({ path: file.name, content: file });
  }
  return found;
}

/** A UTF-16 file in UTF-8, so that a place in it can be read again. The browser holds the copy. */
export async function fromUtf16(file: Blob): Promise<Blob> {
  const [first] = new Uint8Array(await file.slice(0, 1).arrayBuffer());
  const text = file.stream().pipeThrough(new TextDecoderStream(first === 0xff ? "utf-16le" : "utf-16be"));
  return new Response(text.pipeThrough(new TextEncoderStream())).blob();
}

export const blobOf = (text: string): Blob => new Blob([text]);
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
