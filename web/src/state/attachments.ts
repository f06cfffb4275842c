import type { Block } from "../protocol";
import { draftOf } from "./drafts";
import { report } from "./ui";

/** As base64, this much still fits in the message that gives a steer back. */
const maxMiB = 20;
const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];

const sizeOf = ({ data, resource }: Block) => (data ?? resource?.blob ?? "").length * 0.75 + (resource?.text?.length ?? 0);

export const nameOf = (block: Block) => block.name ?? block.resource?.uri.split("/").pop() ?? block.uri ?? block.type;

export async function attach(chatId: string, files: File[]) {
  const { attachments } = draftOf(chatId);
  for (const file of files) {
    try {
      const total = attachments.value.reduce((sum, block) => sum + sizeOf(block), file.size);
      if (total > maxMiB * 2 ** 20) throw new Error(`${file.name} does not fit: a message takes ${maxMiB} MiB of attachments.`);
      const block = await blockOf(file);
      attachments.value = [...attachments.value, block];
    } catch (error) {
      report(error);
    }
  }
}

async function blockOf(file: File): Promise<Block> {
  const { name, type: mimeType } = file;
  if (imageTypes.includes(mimeType)) return { type: "image", name, mimeType, data: await base64(file) };
  const text = await file.text();
  const content = text.includes("\0") || text.includes("\uFFFD") ? { blob: await base64(file) } : { text };
  return { type: "resource", name, resource: { uri: `attachment:///${encodeURIComponent(name)}`, mimeType, ...content } };
}

function base64(file: File) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}
