// The list of chats as trees: helpers stand under their lead.
import { computed, signal } from "@preact/signals";
import { hasFailed, standing } from "../format";
import type { Summary } from "../protocol";
import { allChats, chatsById, inScope, waits } from "./chats";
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

/** Who stands under whom among some chats. One whose lead is not among them goes to the nearest one above it. */
class Teams {
  private readonly byId: Map<string, Summary>;
  /** Each lead's own helpers, oldest first, so that they keep their places while they work. */
  private readonly byLead = new Map<string, Summary[]>();

  constructor(members: Summary[]) {
    this.byId = new Map(members.map((chat) => [chat.sessionId, chat]));
    for (const chat of members.filter(({ leads }) => leads).sort((a, b) => a.createdAt - b.createdAt)) {
      const lead = this.leadOf(chat);
      if (lead) this.byLead.set(lead.sessionId, [...this.helpersOf(lead), chat]);
    }
  }

  leadOf({ leads = [] }: Summary) {
    return this.byId.get(leads.find((id) => this.byId.has(id)) ?? "");
  }

  helpersOf({ sessionId }: Summary) {
    return this.byLead.get(sessionId) ?? [];
  }

  teamOf(lead: Summary) {
    const team = new Set([lead]);
    for (const member of team) for (const helper of this.helpersOf(member)) team.add(helper);
    return [...team].slice(1);
  }
}

const allTeams = computed(() => new Teams(allChats.value));
const listedTeams = computed(() => new Teams(inScope.value));

/** A chat's lead, or if that is deleted the nearest one above it. */
export const leadOf = (chat: Summary) => allTeams.value.leadOf(chat);
/** A chat's helpers and theirs, archived ones too. */
export const teamOf = (lead: Summary) => allTeams.value.teamOf(lead);
/** Those of them that the list holds. */
export const listedTeamOf = (lead: Summary) => listedTeams.value.teamOf(lead);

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
    const helpers = listedTeams.value.helpersOf(chat).filter((helper) => !waits(helper));
    if (shown) listed.push({ chat, depth, waiting, foldable: !hidden && helpers.length > 0 });
    for (const helper of helpers) place(helper, depth + Number(shown), waiting, hides);
  };
  for (const chat of inScope.value) {
    const top = topOf(chat);
    place(top, 0, waits(top), false);
  }
  return listed;
});

function topOf(chat: Summary) {
  const line = new Set([chat]);
  let top = chat;
  for (top of line) if (!waits(top)) line.add(listedTeams.value.leadOf(top) ?? top);
  return top;
}
