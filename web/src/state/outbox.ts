// A prompt stays here until the daemon has it on disk. Its id makes sending it again safe.
import { signal } from "@preact/signals";
import { type Block, OutageCutOff } from "../protocol";
import { CallError, call, isOffline, on, online, whenOnline } from "./connection";
import { restoreDraft } from "./drafts";
import { load, save } from "./storage";
import { report, route } from "./ui";

interface Unsent {
  sessionId: string;
  promptId: string;
  prompt: Block[];
  steer: boolean;
}

export const outbox = signal(load<Unsent[]>("sessionStorage", "outbox") ?? []);

outbox.subscribe((unsent) => save("sessionStorage", "outbox", unsent));

export const unsentOf = (chatId: string) => outbox.value.filter(({ sessionId }) => sessionId === chatId);

// crypto.randomUUID is missing on a page served over plain HTTP from another machine.
const newId = () => [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

export function send(sessionId: string, prompt: Block[], steer: boolean) {
  const unsent = { sessionId, prompt, steer, promptId: newId() };
  outbox.value = [...outbox.value, unsent];
  if (online.value) void deliver(unsent, false);
}

async function deliver(unsent: Unsent, resend: boolean) {
  const { sessionId, promptId, prompt, steer } = unsent;
  try {
    await call("session/prompt", { sessionId, prompt, _meta: { acpmux: { promptId, steer, resend } } });
    settle(promptId);
  } catch (error) {
    // Once a prompt is accepted, the transcript tells how it ended.
    if (!outbox.value.includes(unsent) || isOffline(error)) return;
    const outage = error instanceof CallError ? error.data.outage : undefined;
    // It may have arrived, so it must keep its id.
    if (outage === OutageCutOff || (outage && resend)) {
      setTimeout(() => outbox.value.includes(unsent) && deliver(unsent, true), 1000);
      return;
    }
    settle(promptId);
    restoreDraft(sessionId, prompt);
    report(error);
  }
}

function settle(promptId: string) {
  const unsent = outbox.value.find((other) => other.promptId === promptId);
  if (!unsent) return;
  outbox.value = outbox.value.filter((other) => other !== unsent);
  // Prompting attaches, and a chat with someone attached is never marked unread.
  const { sessionId } = unsent;
  if (route.value.get("chat") !== sessionId) call("_acpmux/detach", { sessionId }).catch(() => {});
}

on("_acpmux/prompt_accepted", ({ promptId }) => settle(promptId));

whenOnline(() => {
  for (const unsent of outbox.value) void deliver(unsent, true);
});
