import { computed, signal } from "@preact/signals";
import { ArchivedToo, type Summary } from "../protocol";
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

export const allChats = computed(() =>
  [...chatsById.value.values()].sort((a, b) => Number(waits(b)) - Number(waits(a)) || activeAt(b) - activeAt(a)),
);
export const chats = computed(() => allChats.value.filter((chat) => !chat.archived));
export const archived = computed(() => allChats.value.filter((chat) => chat.archived));

export const archive = (sessionId: string, archived: boolean) => call("_acpmux/set_archived", { sessionId, archived });

/** How many chats have each tag, in the order of the alphabet. */
export const tagCounts = computed(() => {
  const counts = new Map<string, number>();
  for (const tag of chats.value.flatMap(({ tags }) => tags ?? [])) counts.set(tag, (counts.get(tag) ?? 0) + 1);
  return new Map([...counts].sort(([a], [b]) => a.localeCompare(b)));
});

export const archivedScope = "archived";
export const tagScope = "tag:";
/** Which chats the list shows: all that are not archived, those that are, or {@link tagScope} and a tag. */
export const scope = signal("");

export const inScope = computed(() => {
  if (scope.value === archivedScope) return archived.value;
  return scope.value ? chats.value.filter(({ tags }) => tags?.includes(scope.value.slice(tagScope.length))) : chats.value;
});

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
    page = await call("_acpmux/sessions", { limit: 1000, cursor: page.nextCursor, archived: ArchivedToo });
  }
  chatsById.value = new Map([...chatsById.value].filter(([id]) => seen.has(id) || changed.has(id)));
  listed.value = true;
}

export const relist = coalesce(() => list().catch(reportIfOnline));

whenOnline(relist);
on("_acpmux/fleet_changed", relist);
