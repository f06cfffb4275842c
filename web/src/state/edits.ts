// The edits of queued prompts that are not saved yet. The queue waits for each, and what is typed outlives the page.
import type { QueuedPrompt } from "../protocol";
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

/**
 * Moves to the draft the new words of the prompts that have left the queue without them. A chat that is gone has no queue.
 * Of several tabs the one in use takes them, so this looks again at each focus, until the returned function is called.
 */
export function rescueEdits(chatId: string, queue?: QueuedPrompt[]) {
  const look = () => document.hasFocus() && rescue(chatId, queue).catch(reportIfOnline);
  void look();
  addEventListener("focus", look);
  return () => removeEventListener("focus", look);
}

async function rescue(chatId: string, queue?: QueuedPrompt[]) {
  for (const [promptId, { chatId: owner }] of edits.all()) {
    if (owner !== chatId || queue?.some((queued) => queued.promptId === promptId)) continue;
    const saved = queue && (await queuedText(chatId, promptId));
    const edit = edits.get(promptId);
    if (!edit) continue;
    edits.set(promptId, undefined);
    if (edit.text === edit.original || edit.text === saved) continue;
    restoreDraft(chatId, [{ type: "text", text: edit.text }]);
    report("The prompt left the queue before your edit was saved. Your words are in the draft.");
  }
}
