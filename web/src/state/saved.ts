// Where the work of deleted chats lies. Nothing else leads there, so it is kept until the person dismisses it.
import type { Killed, Summary } from "../protocol";
import { hostOf } from "./absence";
import { chatsById } from "./chats";
import { CallError, call } from "./connection";
import { shelf } from "./kept";

export interface Saved extends Killed {
  repository?: string;
}

export const saved = shelf<Saved>("saved", { lasting: true });

/** Deletes a chat, or its whole tree, and returns the ids of those that are gone. */
export async function purge(sessionId: string, tree: boolean) {
  const before = chatsById.value;
  try {
    return keep(await call("_acpmux/kill", { sessionId, purge: true, tree }), before);
  } catch (error) {
    // Part of a tree may be gone, though the rest had to stay.
    const killed = error instanceof CallError && error.data.killed;
    if (!killed) throw error;
    keep(killed, before);
    const causes = membersOf(killed).flatMap((one) => (one.error ? `${one.name} remains: ${one.error}.` : []));
    const rest = membersOf(killed).some(({ purged }) => purged) ? ["The rest is deleted."] : [];
    throw new Error([...causes, ...rest].join(" "));
  }
}

const membersOf = ({ helpers = [], ...lead }: Killed): Killed[] => [lead, ...helpers];

/** Notes where the work of deleted chats lies, and returns their ids. */
export function keep(killed: Killed, before: ReadonlyMap<string, Summary>) {
  const all = membersOf(killed);
  for (const one of all) {
    if (one.removedWorktree) forgetKept(one);
    if (!one.savedRef && !one.keptWorktree && !one.ignoredFiles) continue;
    const chat = before.get(one.sessionId);
    const host = hostOf(one.sessionId);
    const repository = chat?.worktree && `${host && `${host}:`}${chat.worktree.repository}`;
    saved.set(one.sessionId, { ...one, name: chat?.name ?? one.name, repository });
  }
  return all.map((one) => one.sessionId);
}

/** A worktree that stayed for another chat goes with that one. */
function forgetKept({ sessionId, removedWorktree }: Killed) {
  for (const [id, { keptWorktree, ...rest }] of saved.all()) {
    if (keptWorktree === removedWorktree && hostOf(id) === hostOf(sessionId)) saved.set(id, rest.savedRef ? rest : undefined);
  }
}
