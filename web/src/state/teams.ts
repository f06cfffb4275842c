// The list of chats as trees: helpers stand under their lead.
import { computed, signal } from "@preact/signals";
import { hasFailed, standing } from "../format";
import type { Summary } from "../protocol";
import { chats, chatsById, waits } from "./chats";
import { hint, load } from "./storage";
import { route } from "./ui";

export interface Entry {
  chat: Summary;
  depth: number;
  /** Whether it stands in a tree whose top waits for the person. */
  waiting?: boolean;
  /** Whether any stand under it, shown or not. */
  foldable?: boolean;
}

/** The ids of the leads whose helpers are folded away. */
export const folded = signal(load<string[]>("localStorage", "folded") ?? []);

export function toggleFolded(id: string) {
  const others = folded.value.filter((other) => other !== id && chatsById.value.has(other));
  folded.value = folded.value.includes(id) ? others : [...others, id];
  hint("folded", folded.value);
}

/** A chat's lead, or if that is deleted the nearest one above it. */
export const leadOf = ({ leads = [] }: Summary) => chatsById.value.get(leads.find((id) => chatsById.value.has(id)) ?? "");

/** Each lead's own helpers, oldest first, so that they keep their places while they work. */
const helpersByLead = computed(() => {
  const byLead = new Map<string, Summary[]>();
  for (const chat of chats.value.filter(leadOf).sort((a, b) => a.createdAt - b.createdAt)) {
    const leadId = leadOf(chat)?.sessionId ?? "";
    byLead.set(leadId, [...(byLead.get(leadId) ?? []), chat]);
  }
  return byLead;
});

/** A chat's helpers, and theirs. */
export function teamOf(lead: Summary) {
  const team = new Set([lead]);
  for (const { sessionId } of team) for (const helper of helpersByLead.value.get(sessionId) ?? []) team.add(helper);
  return [...team].slice(1);
}

const needsPerson = (chat: Summary) => standing(chat).tone === "stuck" || hasFailed(chat);

/** A chat that waits for the person tops a tree of its own. Each other tree stands where its latest member would. */
export const entries = computed(() => {
  const open = route.value.get("chat");
  const placed = new Set<Summary>();
  const listed: Entry[] = [];
  const place = (chat: Summary, depth: number, waiting: boolean, hidden: boolean) => {
    if (placed.has(chat)) return;
    placed.add(chat);
    const shown = !hidden || chat.sessionId === open || needsPerson(chat);
    const hides = hidden || folded.value.includes(chat.sessionId);
    const helpers = helpersByLead.value.get(chat.sessionId)?.filter((helper) => !waits(helper)) ?? [];
    if (shown) listed.push({ chat, depth, waiting, foldable: !hidden && helpers.length > 0 });
    for (const helper of helpers) place(helper, depth + Number(shown), waiting, hides);
  };
  for (const chat of chats.value) {
    const top = topOf(chat);
    place(top, 0, waits(top), false);
  }
  return listed;
});

function topOf(chat: Summary) {
  const line = new Set([chat]);
  let top = chat;
  for (top of line) if (!waits(top)) line.add(leadOf(top) ?? top);
  return top;
}
