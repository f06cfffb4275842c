import { type Budget, CutOffByBudget, CutOffByLimit, HeldForLoop, type Status, type Summary } from "./protocol";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const short = (n: number) => compact.format(n);

export const count = (n: number, noun: string) => `${short(n)} ${noun}${n === 1 ? "" : "s"}`;

export const exactly = (n: number, noun: string) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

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

const money = new Intl.NumberFormat("en", { style: "currency", currency: "USD" });

export const dollars = (usd: number) => (usd > 0 && usd < 0.005 ? "<$0.01" : money.format(usd));

/** An estimate. `partial` says that more was spent, at a cost that is not known. */
export function cost(usd: number | null | undefined, partial?: boolean) {
  if (usd == null || (partial && usd === 0)) return "Unknown";
  return `${dollars(usd)}${partial ? "+" : ""}`;
}

const timeOfDay = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });
const dayAndTime = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

const sameDay = (a: number, b: number) => new Date(a).toDateString() === new Date(b).toDateString();

/** A time, with its day unless that is today. */
export const clock = (at: number, now: number) => (sameDay(at, now) ? timeOfDay : dayAndTime).format(at);

/** A time to come, such as "at 14:00 (in 2h 5m)". */
export function moment(at: number, now: number) {
  const hours = Math.floor((at - now) / 3_600_000);
  const left = hours < 24 ? duration(at - now) : `${Math.floor(hours / 24)}d ${hours % 24}h`;
  return `${sameDay(at, now) ? "at" : "on"} ${clock(at, now)} (in ${left})`;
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

/** A chat that sleeps through midnight still shows the budget of the day before. */
export const isSpent = (budget?: Budget) => Boolean(budget?.exhausted && (!budget.renewsAt || budget.renewsAt > Date.now()));

/** What a chat is doing: the words, and the status whose colour they take. */
export function standing({ status, watching, workflows, waitsFor, turn, budget, cutOff, heldFor }: Summary): {
  name: string;
  tone: string;
} {
  if (watching) return { name: status === "closed" ? "Paused" : "Watching", tone: status };
  if (waitsFor && status === "running") return { name: "Paused", tone: "paused" };
  const rests = !turn && status !== "closed";
  // The daily budget is every chat's, and marks only those that it has stopped.
  if (rests && isSpent(budget) && (!budget?.renewsAt || cutOff === CutOffByBudget))
    return { name: "Budget spent", tone: "stuck" };
  if (rests && cutOff === CutOffByLimit) return { name: "Limit reached", tone: "stuck" };
  if (rests && heldFor === HeldForLoop) return { name: "Held in a loop", tone: "stuck" };
  if (status === "closed" && heldFor) return { name: "Messages held", tone: "stuck" };
  if (workflows && (status === "ready" || status === "idle"))
    return { name: `${count(workflows, "workflow")} running`, tone: "running" };
  return { name: statusNames[status] ?? capital(status), tone: status };
}

export const isHeldUp = (chat: Summary) => ["paused", "stuck"].includes(standing(chat).tone);

export const hasFailed = (chat: Summary) =>
  Boolean(chat.fault) || (!isHeldUp(chat) && !chat.turn && chat.lastTurn?.status === "failed");
