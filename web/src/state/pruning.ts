// Deleting old chats. The daemon decides for each, in the preview and again when it counts.
import { CodeNotFound, ReasonSpared, type Summary } from "../protocol";
import { CallError, call, isOffline } from "./connection";
import { keep } from "./saved";
import { explain } from "./ui";

const atOnce = 8;

export interface Verdict {
  chat: Summary;
  /** Why it stays, in words that follow its name. */
  spared?: string;
}

/** Gives a verdict on each chat that is still there, in their order, unless it is stopped. */
export async function prune(chats: Summary[], dryRun: boolean, stop?: AbortSignal) {
  const verdicts: Verdict[] = [];
  for (let from = 0; from < chats.length && !stop?.aborted; from += atOnce) {
    const some = await Promise.all(chats.slice(from, from + atOnce).map((chat) => judge(chat, dryRun)));
    verdicts.push(...some.flat());
  }
  return verdicts;
}

async function judge(chat: Summary, dryRun: boolean): Promise<Verdict[]> {
  try {
    const killed = await call("_acpmux/prune", { sessionId: chat.sessionId, idleSince: chat.updatedAt, dryRun });
    if (killed.purged) keep(killed, new Map([[chat.sessionId, chat]]));
    return [{ chat }];
  } catch (error) {
    if (isOffline(error) || !(error instanceof CallError)) throw error;
    if (error.code === CodeNotFound) return [];
    return [{ chat, spared: error.data.reason === ReasonSpared ? error.data.why : `cannot be pruned: ${explain(error)}` }];
  }
}
