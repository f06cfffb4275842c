// Turns the daemon's alerts into notifications. What has been told is shared, so that another tab can take over.
import { capital, count } from "../format";
import {
  type Alert,
  AlertBudget,
  AlertDone,
  AlertFailed,
  AlertLimit,
  AlertLoop,
  AlertPermission,
  AlertQuestion,
  AlertStalled,
} from "../protocol";
import { chatsById, waits } from "./chats";
import { call, on } from "./connection";
import { heldLocks } from "./locks";
import { hint, load } from "./storage";
import { awayLink, chatLink, go, reportIfOnline } from "./ui";

const byUrgency = [AlertPermission, AlertQuestion, AlertBudget, AlertLimit, AlertLoop, AlertFailed, AlertStalled, AlertDone];

const gatherMs = 500;
const gapMs = 4000;
const listedChats = 4;
const rememberedAlerts = 200;
/** What happened longer than this before the tab was opened is left to the Away view. */
const reloadMs = 60_000;

/** Of the alerts since a time of the daemon's, these need no more telling. */
interface Told {
  since: number;
  alerts: Pick<Alert, "id" | "at">[];
}

/** It stands in where the browser stores nothing. */
let ownTold: Told | undefined;

const readTold = () => load<Told>("localStorage", "told") ?? ownTold;

function writeTold(told?: Told) {
  ownTold = told;
  hint("told", told);
}

/** A tab holds it while it shows the chat. The daemon does not know of one that is reconnecting. */
export const showingLock = (chatId: string) => `showing:${chatId}`;

export const forgetAlerts = () => writeTold(undefined);

/** Tells the alerts that were missed and those that come, until the returned function is called. */
export function tellAlerts() {
  const gathered = new Map<string | undefined, Alert>();
  let timer: number | undefined;
  let shownAt = Number.NEGATIVE_INFINITY;
  let stopped = false;

  const flush = async () => {
    const locks = await heldLocks();
    if (stopped) return;
    const fresh = [...gathered.values()];
    gathered.clear();
    timer = undefined;
    const news = fresh.filter((alert) => isNews(alert) && !locks.includes(showingLock(alert.sessionId)));
    remember(fresh);
    if (news.length === 0) return;
    shownAt = performance.now();
    show(news);
  };
  const gather = (alert: Alert) => {
    if (stopped || readTold()?.alerts.some(({ id }) => id === alert.id)) return;
    gathered.set(alert.id, alert);
    timer ??= setTimeout(flush, Math.max(gatherMs, shownAt + gapMs - performance.now()));
  };

  const unlisten = on("_acpmux/alert", gather);
  call("_acpmux/watch_alerts", { since: readTold()?.since }).then(({ alerts, now }) => {
    if (!readTold()) writeTold({ since: now, alerts: [] });
    const openedAt = now - (Date.now() - performance.timeOrigin);
    for (const alert of alerts) if (alert.at > openedAt - reloadMs) gather(alert);
  }, reportIfOnline);
  return () => {
    stopped = true;
    unlisten();
    clearTimeout(timer);
  };
}

function remember(fresh: Alert[]) {
  const { since = fresh[0]?.at ?? 0, alerts: before = [] } = readTold() ?? {};
  const alerts = [...before, ...fresh.map(({ id, at }) => ({ id, at }))].sort((a, b) => a.at - b.at);
  const lastForgotten = alerts.at(-rememberedAlerts - 1);
  writeTold({ since: Math.max(since, (lastForgotten?.at ?? 0) + 1), alerts: alerts.slice(-rememberedAlerts) });
}

/** An alert is no news if someone was looking, or has since answered what it asks. */
function isNews({ event, sessionId, at, seen }: Alert) {
  const chat = chatsById.value.get(sessionId);
  const answered = [AlertPermission, AlertQuestion].includes(event) && chat && chat.updatedAt > at && !waits(chat);
  return !seen && !answered;
}

function show(alerts: Alert[]) {
  const rank = ({ event }: Alert) => [...byUrgency, event].indexOf(event);
  const latest = [...new Map(alerts.map((alert) => [alert.sessionId, alert])).values()].sort((a, b) => rank(a) - rank(b));
  const [first] = latest;
  if (!first) return;
  const tag = first.id ?? first.sessionId;
  if (latest.length === 1) return notify(first.name, capital(first.text), tag, chatLink(first.sessionId));
  const lines = latest.slice(0, listedChats).map(({ name, text }) => `${name} ${text}`);
  if (latest.length > listedChats) lines.push(`and ${latest.length - listedChats} more`);
  notify(`News from ${count(latest.length, "chat")}`, lines.join("\n"), tag, awayLink());
}

/** The browser shows only one of those that have the same tag. */
export function notify(title: string, body: string, tag: string, link?: string) {
  const notification = new Notification(title, { body, tag, icon: "icon.svg" });
  notification.onclick = () => {
    notification.close();
    focus();
    if (link) go(link);
  };
}
