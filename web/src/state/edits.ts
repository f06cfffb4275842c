// The edits of queued prompts that are not saved yet. The queue waits for each, and what is typed outlives the page.
import type { QueuedPrompt } from "../protocol";
import { on } from "./connection";
import { restoreDraft } from "./drafts";
import { shelf } from "./kept";
import { editQueue, editWaiting, queuedText } from "./queue";
import { report, reportIfOnline } from "./ui";

export interface Edit {
  chatId: string;
  promptId: string;
  original: string;
  text: string;
}

const edits = shelf<Edit>("edits");

/** The daemon waits two minutes from the last word of an edit. While the person types, it gets one this often. */
const renewalMs = 10_000;
let renewedAt = 0;

export const editOf = (promptId: string) => edits.get(promptId);

export async function beginEdit(chatId: string, promptId: string) {
  await editWaiting(chatId, promptId, "begin_edit");
  const original = await queuedText(chatId, promptId);
  edits.set(promptId, { chatId, promptId, original, text: original });
}

export function typeEdit(edit: Edit, text: string, { editing }: QueuedPrompt) {
  edits.set(edit.promptId, { ...edit, text });
  if (editing && Date.now() - renewedAt < renewalMs) return;
  renewedAt = Date.now();
  editQueue(edit.chatId, "begin_edit", { promptId: edit.promptId }).catch(reportIfOnline);
}

export function dropEdit({ chatId, promptId }: Edit) {
  edits.set(promptId, undefined);
  editQueue(chatId, "end_edit", { promptId }).catch(reportIfOnline);
}

export async function saveEdit({ chatId, promptId, text }: Edit) {
  await editWaiting(chatId, promptId, "update", { text });
  edits.set(promptId, undefined);
}

/** Moves to the composer the new words of the prompts that have left the queue without them. */
export async function rescueEdits(chatId: string, queue: QueuedPrompt[], savedText = queuedText) {
  // Of several tabs, the one in use takes them.
  if (!document.hasFocus()) return;
  for (const [promptId, { chatId: owner }] of edits.all()) {
    if (owner !== chatId || queue.some((queued) => queued.promptId === promptId)) continue;
    const saved = await savedText(chatId, promptId);
    const edit = edits.get(promptId);
    if (!edit) continue;
    edits.set(promptId, undefined);
    if (edit.text === edit.original || edit.text === saved) continue;
    restoreDraft(chatId, [{ type: "text", text: edit.text }]);
    report("The prompt left the queue before your edit was saved. Your words are in the composer.");
  }
}

on("_acpmux/session_changed", ({ sessionId, kind }) => kind === "purged" && rescueEdits(sessionId, [], async () => ""));
