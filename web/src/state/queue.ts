import { signal } from "@preact/signals";
import { capital } from "../format";
import type { Block, EditQueue } from "../protocol";
import { call, isOffline, on } from "./connection";
import { restoreDraft, wordsOf } from "./drafts";
import { whenLive } from "./sight";
import { load, save } from "./storage";
import { offer, report, reportIfOnline } from "./ui";

const gone = "This prompt no longer waits.";

/** The part of a record's payload that is read here. */
interface AboutPrompt {
  promptId?: string;
  prompt?: Block[];
}

export const editQueue = (sessionId: string, op: string, params: Omit<EditQueue, "sessionId" | "op"> = {}) =>
  call("_acpmux/queue_edit", { sessionId, op, ...params });

/** Applies an op to a queued prompt or an unread steer, and fails if that no longer waits. */
export async function editWaiting(sessionId: string, promptId: string, op: string, params: object = {}) {
  const { ok, reason } = await editQueue(sessionId, op, { promptId, ...params });
  if (!ok) throw new Error(reason ? `${capital(reason)}.` : gone);
}

export async function removeQueued(sessionId: string, promptId: string) {
  if (!(await call("_acpmux/queue_remove", { sessionId, promptId })).removed) throw new Error(gone);
  offer("Removed from the queue", "Undo", async () => {
    if (!(await editQueue(sessionId, "restore", { promptId })).ok) throw new Error("This prompt is no longer kept.");
  });
}

/** The newest record of some kinds about a prompt. */
async function lastRecord(sessionId: string, promptId: string, kinds: string[]) {
  for (let beforeSeq = Number.MAX_SAFE_INTEGER; ; ) {
    const { events, hasMore } = await call("_acpmux/events", { sessionId, kinds, beforeSeq, limit: 20 });
    const found = events
      .map(({ kind, msg }) => ({ kind, msg: msg as AboutPrompt }))
      .findLast((record) => record.msg.promptId === promptId);
    if (found || !hasMore || !events[0]) return found;
    beforeSeq = events[0].seq;
  }
}

/** The queue lists only the start of each prompt, so editing needs its record. */
export async function queuedText(sessionId: string, promptId: string) {
  const record = await lastRecord(sessionId, promptId, ["queued", "queue_updated"]);
  return wordsOf(record?.msg.prompt ?? []);
}

/** Maps each steer that this tab asked back, and whose fate it does not know yet, to its chat. */
export const withdrawing = signal(load<Record<string, string>>("sessionStorage", "withdrawing") ?? {});
/** When each of them was sent, which orders them in the draft. */
const sentAt = new Map<string, number>();

withdrawing.subscribe((steers) => save("sessionStorage", "withdrawing", steers));

function settle(promptId: string, givenBack?: Block[]) {
  const { [promptId]: sessionId, ...others } = withdrawing.value;
  if (!sessionId) return;
  withdrawing.value = others;
  if (givenBack) restoreDraft(sessionId, givenBack, sentAt.get(promptId));
  sentAt.delete(promptId);
}

export async function withdraw(sessionId: string, promptId: string, at?: number) {
  if (at) sentAt.set(promptId, at);
  withdrawing.value = { ...withdrawing.value, [promptId]: sessionId };
  try {
    const { ok, pending, prompt } = await editQueue(sessionId, "withdraw", { promptId });
    if (ok) return settle(promptId, prompt);
    if (pending) return;
    if ((await learnFate(sessionId, promptId)) !== "steer_withdrawn") report("Too late: the message could not be taken back.");
    settle(promptId);
  } catch (error) {
    if (isOffline(error)) return;
    settle(promptId);
    report(error);
  }
}

async function learnFate(sessionId: string, promptId: string) {
  const record = await lastRecord(sessionId, promptId, ["steer_withdrawn", "steer_read", "queued", "user_message"]);
  if (record?.kind !== "user_message") settle(promptId, record?.kind === "steer_withdrawn" ? record.msg.prompt : undefined);
  return record?.kind;
}

// The agent may give a steer back long after the request was answered, or while the connection is down.
on("_acpmux/rows_changed", ({ sessionId, detailChanged, removed }) => {
  if (!detailChanged && !removed) return;
  for (const [promptId, chatId] of Object.entries(withdrawing.value)) {
    if (chatId === sessionId) learnFate(chatId, promptId).catch(reportIfOnline);
  }
});

/** Asks again for the steers of a chat that was out of sight, since the request may never have arrived. */
export function resumeWithdrawals(sessionId: string) {
  return whenLive(() => {
    for (const [promptId, chatId] of Object.entries(withdrawing.value)) {
      if (chatId === sessionId) void withdraw(chatId, promptId);
    }
  });
}
