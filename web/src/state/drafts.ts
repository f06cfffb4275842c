import { type Signal, signal } from "@preact/signals";
import type { Block } from "../protocol";
import { load, save } from "./storage";

export interface Draft {
  text: Signal<string>;
  attachments: Signal<Block[]>;
}

const drafts = new Map<string, Draft>();

function stored<T extends { length: number }>(key: string, empty: T) {
  const value = signal(load<T>("localStorage", key) ?? empty);
  let mirroring = false;
  value.subscribe((latest) => mirroring || save("localStorage", key, latest.length ? latest : undefined));
  // A draft that another tab has sent must not linger here.
  addEventListener("storage", (event) => {
    if (event.key !== key) return;
    mirroring = true;
    value.value = load<T>("localStorage", key) ?? empty;
    mirroring = false;
  });
  return value;
}

export function draftOf(chatId: string): Draft {
  const draft = drafts.get(chatId) ?? {
    text: stored<string>(`draft:${chatId}`, ""),
    attachments: stored<Block[]>(`attachments:${chatId}`, []),
  };
  drafts.set(chatId, draft);
  return draft;
}

export function forgetDraft(chatId: string) {
  takeDraft(chatId);
  drafts.delete(chatId);
}

/** Empties a draft and returns it as a prompt. */
export function takeDraft(chatId: string): Block[] {
  const { text, attachments } = draftOf(chatId);
  const blocks = [...(text.value.trim() ? [{ type: "text", text: text.value }] : []), ...attachments.value];
  text.value = "";
  attachments.value = [];
  return blocks;
}

export const wordsOf = (blocks: Block[]) => blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");

/** Puts a prompt back, ahead of what has been typed since. */
export function restoreDraft(chatId: string, blocks: Block[]) {
  const { text, attachments } = draftOf(chatId);
  text.value = [wordsOf(blocks), text.value].filter(Boolean).join("\n\n");
  attachments.value = [...blocks.filter((block) => block.type !== "text"), ...attachments.value];
}
