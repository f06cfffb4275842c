// Where the work of deleted chats lies. Nothing else leads there, so it is kept until the person dismisses it.
import type { Killed } from "../protocol";
import { hostOf } from "./absence";
import { chatsById } from "./chats";
import { call } from "./connection";
import { shelf } from "./kept";

export interface Saved extends Killed {
  repository?: string;
}

export const saved = shelf<Saved>("saved", { lasting: true });

/** Deletes a chat, or its whole tree, and returns the ids of those that are gone. */
export async function purge(sessionId: string, tree: boolean) {
  const before = chatsById.value;
  const killed = await call("_acpmux/kill", { sessionId, purge: true, tree });
  const all = [killed, ...(killed.helpers ?? [])];
  for (const { helpers, ...one } of all) {
    if (!one.savedRef && !one.keptWorktree) continue;
    const chat = before.get(one.sessionId);
    const host = hostOf(one.sessionId);
    const repository = chat?.worktree && `${host && `${host}:`}${chat.worktree.repository}`;
    saved.set(one.sessionId, { ...one, name: chat?.name ?? one.name, repository });
  }
  return all.map((one) => one.sessionId);
}
