// A message stays here until the daemon has it on disk. Its id makes sending it again safe, from any tab.
import { computed, signal } from "@preact/signals";
import { capital } from "../format";
import { type Block, OutageCutOff } from "../protocol";
import { blockOf, discard, discardAllBut, newId } from "./attachments";
import { chatsById } from "./chats";
import { CallError, call, isOffline, on, online, whenOnline } from "./connection";
import { draftedAttachments, type Message, putBack } from "./drafts";
import { shelf } from "./kept";
import { chatLink, explain, go, offer, report, route } from "./ui";

export interface Unsent extends Message {
  sessionId: string;
  promptId: string;
  steer: boolean;
  sentAt: number;
}

/** The daemon hangs up on a message of more than 64 MiB. */
const maxMiB = 63;
const retryMs = 1000;
/** Long enough for a tab to read what the others have told it. */
const catchUpMs = 50;
/** How long a message is left to the tab in which it was written. */
const takeOverMs = 5000;

const outbox = shelf<Unsent>("unsent", { lasting: true });
/** Marks those that may have reached the daemon. It is kept apart, so that marking one cannot bring back what another tab has settled. */
export const tried = shelf<true>("tried");
const waiting = () => outbox.all().map(([, unsent]) => unsent);
const delivering = new Set<string>();
let takingOver: number | undefined;

/** The messages to which this tab awaits the daemon's answer. */
export const inFlight = signal<string[]>([]);

export const unsentOf = (chatId: string) =>
  waiting()
    .filter(({ sessionId }) => sessionId === chatId)
    .sort((a, b) => a.sentAt - b.sentAt);

export function post(unsent: Omit<Unsent, "sentAt">) {
  const sentAt = Math.max(Date.now(), (unsentOf(unsent.sessionId).at(-1)?.sentAt ?? 0) + 1);
  outbox.set(unsent.promptId, { ...unsent, sentAt });
}

export function send(sessionId: string, message: Message, steer: boolean) {
  const promptId = newId();
  post({ ...message, sessionId, promptId, steer });
  void deliverAll(sessionId, promptId);
}

function remove(promptId: string) {
  outbox.set(promptId, undefined);
  tried.set(promptId, undefined);
}

export function takeBack(unsent: Unsent) {
  remove(unsent.promptId);
  putBack(unsent.sessionId, unsent, unsent.sentAt);
}

/** Sends a chat's messages one after the other, so that none overtakes one whose files are still being read. */
async function deliverAll(chatId: string, justWritten?: string) {
  if (delivering.has(chatId)) return;
  delivering.add(chatId);
  for (let [next] = unsentOf(chatId); next && online.value; [next] = unsentOf(chatId)) {
    const resend = tried.get(next.promptId) || next.promptId !== justWritten;
    try {
      await deliver(next, resend);
    } catch (error) {
      const outage = error instanceof CallError ? error.data.outage : undefined;
      // One that may have arrived must keep its id.
      const inDoubt = isOffline(error) || outage === OutageCutOff || (outage && resend);
      // Several tabs may get one refusal. One in sight goes first, and one that lags must not write over the newer draft.
      await new Promise((resolve) => setTimeout(resolve, inDoubt || document.hidden ? retryMs : catchUpMs));
      if (inDoubt || !outbox.get(next.promptId)) continue;
      takeBack(next);
      reportRefusal(chatId, error);
    }
  }
  delivering.delete(chatId);
}

/** The draft of a deleted chat can be reached in no other way. */
function reportRefusal(chatId: string, error: unknown) {
  if (route.value.get("chat") === chatId) return report(error);
  const name = chatsById.value.get(chatId)?.name ?? "another chat";
  offer(`A message to ${name} is back in its draft. ${capital(explain(error))}`, "Show", () => go(chatLink(chatId)));
}

async function promptOf({ text, attachments }: Message): Promise<Block[]> {
  const prompt = [...(text.trim() ? [{ type: "text", text }] : []), ...(await Promise.all(attachments.map(blockOf)))];
  if (new Blob([JSON.stringify(prompt)]).size > maxMiB * 2 ** 20) throw new Error(`A message takes ${maxMiB} MiB at most.`);
  return prompt;
}

async function deliver(unsent: Unsent, resend: boolean) {
  const { sessionId, promptId, steer, attachments } = unsent;
  const prompt = await promptOf(unsent);
  if (!outbox.get(promptId) || !online.value) return;
  tried.set(promptId, true);
  await accepted(promptId, call("session/prompt", { sessionId, prompt, _meta: { acpmux: { promptId, steer, resend } } }));
  const leftMeanwhile = !outbox.get(promptId);
  remove(promptId);
  // Another tab may have taken it back, and then its files are a draft's.
  if (!leftMeanwhile) discard(attachments);
  // Prompting attaches, and a chat with someone attached is never marked unread.
  if (route.value.get("chat") !== sessionId || document.hidden) call("_acpmux/detach", { sessionId }).catch(() => {});
}

/** Once a prompt is accepted, the transcript tells how it ended. */
async function accepted(promptId: string, ended: Promise<unknown>) {
  let stop = () => {};
  const heard = new Promise<void>((resolve) => {
    stop = on("_acpmux/prompt_accepted", (prompt) => prompt.promptId === promptId && resolve());
  });
  inFlight.value = [...inFlight.value, promptId];
  try {
    await Promise.race([heard, ended]);
  } finally {
    stop();
    inFlight.value = inFlight.value.filter((other) => other !== promptId);
  }
}

function deliverEverything() {
  for (const { sessionId } of waiting()) void deliverAll(sessionId);
}

whenOnline(deliverEverything);

computed(() => waiting().length > 0).subscribe((any) => {
  clearInterval(takingOver);
  if (any) takingOver = setInterval(deliverEverything, takeOverMs);
});

discardAllBut([...draftedAttachments(), ...waiting().flatMap((unsent) => unsent.attachments)]);
