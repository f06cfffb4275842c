import { computed, signal } from "@preact/signals";
import type { Summary } from "../protocol";
import { coalesce } from "./coalesce";
import { call, on, whenOnline } from "./connection";
import { reportIfOnline } from "./ui";

export const chatsById = signal<ReadonlyMap<string, Summary>>(new Map());
export const listed = signal(false);
export const unreachable = signal<string[]>([]);

/**
 * When a turn last began or ended. Ordering by every record would shuffle the list while agents stream.
 * A fork is newer than the last turn that it inherits.
 */
export const activeAt = (chat: Summary) => chat.turn?.startedAt ?? Math.max(chat.lastTurn?.endedAt ?? 0, chat.createdAt);
export const waits = (chat: Summary) => chat.status === "waiting";

export const chats = computed(() =>
  [...chatsById.value.values()].sort((a, b) => Number(waits(b)) - Number(waits(a)) || activeAt(b) - activeAt(a)),
);

/** Finds a chat by its name, or by what follows its machine's. */
export function chatNamed(name: string) {
  const wanted = name.toLowerCase();
  return (
    chats.value.find((chat) => chat.name.toLowerCase() === wanted) ??
    chats.value.find((chat) => chat.name.toLowerCase().endsWith(`/${wanted}`))
  );
}

/** The chats that changed since the listing began. Their notifications outrank its pages. */
let changed = new Set<string>();

on("_acpmux/session_changed", ({ sessionId, kind, session }) => {
  const next = new Map(chatsById.value);
  changed.add(sessionId);
  if (kind === "purged") next.delete(sessionId);
  else next.set(sessionId, session);
  chatsById.value = next;
});

async function list() {
  changed = new Set();
  const seen = new Set<string>();
  let page = await call("_acpmux/watch", { limit: 200 });
  unreachable.value = page.unreachable ?? [];
  for (;;) {
    const next = new Map(chatsById.value);
    for (const chat of page.sessions ?? []) {
      seen.add(chat.sessionId);
      if (!changed.has(chat.sessionId)) next.set(chat.sessionId, chat);
    }
    chatsById.value = next;
    if (!page.nextCursor) break;
    page = await call("_acpmux/sessions", { limit: 1000, cursor: page.nextCursor });
  }
  chatsById.value = new Map([...chatsById.value].filter(([id]) => seen.has(id) || changed.has(id)));
  listed.value = true;
}

export const relist = coalesce(() => list().catch(reportIfOnline));

whenOnline(relist);
on("_acpmux/fleet_changed", relist);
