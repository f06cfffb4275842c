import type { Status, Summary } from "./protocol";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const short = (n: number) => compact.format(n);

export const count = (n: number, noun: string) => `${short(n)} ${noun}${n === 1 ? "" : "s"}`;

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function duration(ms: number) {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (minutes === 0) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function age(ms: number) {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

const statusNames: Record<Status, string> = {
  idle: "Idle",
  ready: "Ready",
  running: "Working",
  waiting: "Waiting for you",
  disconnected: "Agent exited",
  closed: "Stopped",
};

const activityNames = new Map([["compacting", "Compacting the conversation"]]);

export const activityName = (activity?: string) => (activity ? (activityNames.get(activity) ?? capital(activity)) : "Working");

/** What a chat is doing: the words, and the status whose colour they take. */
export function standing({ status, watching, workflows }: Summary): { name: string; tone: Status } {
  if (watching) return { name: status === "closed" ? "Paused" : "Watching", tone: status };
  if (workflows && (status === "ready" || status === "idle"))
    return { name: `${count(workflows, "workflow")} running`, tone: "running" };
  return { name: statusNames[status] ?? capital(status), tone: status };
}
