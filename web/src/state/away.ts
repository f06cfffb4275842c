// Notices that the person has come back, in whichever tab, and offers what they have missed.
import { signal } from "@preact/signals";
import type { Away } from "../protocol";
import { call } from "./connection";
import { inSight, whenLive } from "./sight";
import { hint, load } from "./storage";
import { awayLink, go, offer, reportIfOnline, route } from "./ui";

const absenceMs = 30 * 60_000;
const noteMs = 10_000;

/** When the last long absence began. */
export const leftAt = signal(load<number>("localStorage", "leftAt"));

let notedAt = 0;
let returned = false;

export function noticeReturns() {
  for (const type of ["pointermove", "pointerdown", "keydown", "wheel"]) {
    addEventListener(type, present, { capture: true, passive: true });
  }
  addEventListener("storage", () => (leftAt.value = load("localStorage", "leftAt")));
  inSight.subscribe((is) => is && present());
  whenLive(welcome);
}

function present() {
  if (Date.now() - notedAt < noteMs) return;
  const last = load<number>("localStorage", "presentAt") ?? notedAt;
  notedAt = Date.now();
  hint("presentAt", notedAt);
  if (!last || notedAt - last < absenceMs) return;
  leftAt.value = last;
  hint("leftAt", last);
  returned = true;
  void welcome();
}

async function welcome() {
  if (!returned) return;
  const away = await call("_acpmux/away", { since: leftAt.peek() }).catch(reportIfOnline);
  if (!away || !returned) return;
  returned = false;
  const news = inBrief(away);
  if (news && !route.value.has("away")) offer(`While you were away: ${news}.`, "Show", () => go(awayLink("left")));
}

function inBrief({ waiting, paused, stalled, failed, finished }: Away) {
  return Object.entries({ "waiting for you": waiting, paused, stalled, failed, finished })
    .flatMap(([how, chats]) => (chats.length > 0 ? `${chats.length} ${how}` : []))
    .join(", ");
}
