// What is said of a chat that is not there, and of what ran in it.
import { CodeNotFound, type Row } from "../protocol";
import { CallError } from "./connection";

export interface Absence {
  badge: string;
  words: string;
  /** Set if the chat may well come back. */
  passing?: boolean;
}

export const hostOf = (chatId: string) => chatId.slice(0, Math.max(chatId.indexOf("/"), 0));

/** Reads a refusal as a chat's absence, if it is one. `known` says that the page has seen the chat. */
export function absenceOf(error: unknown, chatId: string, known: boolean): Absence | undefined {
  if (!(error instanceof CallError)) return undefined;
  const host = hostOf(chatId);
  switch (error.data.reason) {
    case "fleet.unreachable":
    case "fleet.link_lost": {
      // Only the message tells a lost link from a refused credential.
      const words = /\brevoked$/.test(error.message)
        ? `The fleet refuses this machine, which may have been revoked, so ${host} cannot be reached.`
        : `${host} has stopped or cannot be reached. This chat goes on here when it is back.`;
      return { badge: "Unreachable", words, passing: true };
    }
    case "fleet.unknown_host":
      return { badge: "Host removed", words: `${host} was revoked or has left the fleet, so this chat is out of reach.` };
    case "fleet.none":
      return { badge: "Host removed", words: `This machine is no longer in a fleet with ${host}, so this chat is out of reach.` };
  }
  if (error.code !== CodeNotFound) return undefined;
  return known
    ? { badge: "Deleted", words: "This chat was deleted. What you see of it is gone once you leave." }
    : { badge: "Not found", words: "This chat was deleted, or its link is wrong." };
}

const unknown = "unknown";

/** A row as it may still be shown: nothing in it runs or waits. */
export function asLastSeen(row: Row): Row {
  const { tool, work, permission } = row;
  if (tool && ["pending", "in_progress"].includes(tool.status)) return { ...row, tool: { ...tool, status: unknown } };
  if (work?.state === "running") return { ...row, work: { ...work, state: unknown } };
  if (permission?.outcome === "pending") return { ...row, permission: { ...permission, outcome: unknown } };
  return row;
}
