import { signal } from "@preact/signals";
import type { Summary } from "../protocol";
import { CallError, isOffline } from "./connection";

export type ChatDialog =
  "rename" | "tags" | "fork" | "move" | "land" | "export" | "handOff" | "stop" | "stopTree" | "delete" | "spending" | "raise";
export type Dialog = { kind: "new" | "adopt" | "prune" | "notifications" } | { kind: ChatDialog; chat: Summary };

export const dialog = signal<Dialog>();
/** Whether a narrow screen shows the sidebar. */
export const drawer = signal(false);
export const inspecting = signal(false);
/** A failure, or with an action the news of something that can be taken back. */
export const toast = signal<{ text: string; action?: { label: string; run(): unknown } }>();

export const now = signal(Date.now());
setInterval(() => {
  now.value = Date.now();
}, 1000);

export function explain(error: unknown) {
  // The daemon names the chat as it was asked for, which from here is by an id that nobody knows.
  if (error instanceof CallError && error.message.startsWith('no session matches "')) return "That chat no longer exists.";
  return error instanceof Error ? error.message : String(error);
}

export function report(error: unknown) {
  toast.value = { text: explain(error) };
}

/** Says what was done, with a button such as Undo. A failure of `run` is reported. */
export function offer(text: string, label: string, run: () => unknown) {
  toast.value = { text, action: { label, run } };
}

/** For work that the next connection does again. */
export function reportIfOnline(error: unknown) {
  if (!isOffline(error)) report(error);
}

const fragment = () => new URLSearchParams(location.hash.slice(1));

export const route = signal(fragment());
export const workflowsLink = "#workflows";
export const usageLink = (period?: string) => (period ? `#usage=${period}` : "#usage");
export const awayLink = (since?: string) => (since ? `#away=${since}` : "#away");
export const chatLink = (id: string) => `#${new URLSearchParams({ chat: id })}`;
export const changesLink = (id: string) => `${chatLink(id)}&changes`;

addEventListener("hashchange", () => {
  if (`${fragment()}` !== `${route.value}`) route.value = fragment();
  drawer.value = false;
});

/** Goes there with no new entry in the history. */
export function stay(hash: string) {
  history.replaceState(null, "", hash);
  route.value = fragment();
}

export function go(hash: string) {
  location.hash = hash;
  route.value = fragment();
}
