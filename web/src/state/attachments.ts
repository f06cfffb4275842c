import type { Block } from "../protocol";
import { shelf } from "./kept";

/** Stands for a file in a draft or an unsent message. Its content is kept apart, so that a keystroke does not write it again. */
export interface Attachment {
  id: string;
  name: string;
  size: number;
  isImage: boolean;
}

const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** Each is a File as it was picked, or the JSON of a block. */
const contents = shelf<Blob>("file", { lasting: true });

// crypto.randomUUID is missing on a page served over plain HTTP from another machine.
export const newId = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

export function keepFile(file: File): Attachment {
  const id = newId();
  contents.set(id, file);
  return { id, name: file.name, size: file.size, isImage: imageTypes.includes(file.type) };
}

export function keepBlock(block: Block, id = newId()): Attachment {
  const { type, name, uri, data, resource } = block;
  contents.set(id, new Blob([JSON.stringify(block)]));
  const size = (data ?? resource?.blob ?? "").length * 0.75 + (resource?.text?.length ?? 0);
  return { id, name: name ?? resource?.uri.split("/").pop() ?? uri ?? type, size, isImage: type === "image" };
}

/** Reads a picked file for good, since it may change on disk or be deleted before it is sent. */
export async function copyIn(attachment: Attachment) {
  const block = await blockOf(attachment);
  if (contents.get(attachment.id)) keepBlock(block, attachment.id);
}

export function discard(attachments: Attachment[]) {
  for (const { id } of attachments) contents.set(id, undefined);
}

/** A new file is spared, since another tab may be just about to name it. */
export function discardAllBut(used: Attachment[]) {
  for (const id of contents.olderThan(1)) if (!used.some((attachment) => attachment.id === id)) contents.set(id, undefined);
}

export async function blockOf({ id, name }: Attachment): Promise<Block> {
  const content = contents.get(id);
  if (!content) throw new Error(`The browser has not kept ${name}. Remove it, and attach it again.`);
  try {
    return content instanceof File ? await read(content) : JSON.parse(await content.text());
  } catch {
    throw new Error(`${name} cannot be read. It may be a folder, or have changed since it was picked.`);
  }
}

async function read(file: File): Promise<Block> {
  const { name, type: mimeType } = file;
  if (imageTypes.includes(mimeType)) return { type: "image", name, mimeType, data: await base64(file) };
  const text = await file.text();
  const binary = mimeType === "application/pdf" || text.includes("\0") || text.includes("\uFFFD");
  const content = binary ? { blob: await base64(file) } : { text };
  return { type: "resource", name, resource: { uri: `attachment:///${encodeURIComponent(name)}`, mimeType, ...content } };
}

function base64(file: File) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
