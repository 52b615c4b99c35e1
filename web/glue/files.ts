/** FileReader, unlike `Blob.text`, follows a UTF-16 byte-order mark. */
export function readText(file: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

export async function fetchText(path: string): Promise<string> {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path}: ${response.status} ${response.statusText}`);
  return response.text();
}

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
