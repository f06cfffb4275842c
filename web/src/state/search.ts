// The search of all chats, which follows what is typed in the sidebar's field.
import { batch, computed, signal } from "@preact/signals";
import type { Hit, Match, Searched } from "../protocol";
import { call, on, whenOnline } from "./connection";
import { chatLink, explain } from "./ui";

const pauseMs = 120;
/** How long an answer may wait for logs that no search has read yet. */
const waitMs = 400;
const pageHits = 50;
const maxHits = 1000;

export const typed = signal("");
export const wanted = computed(() => typed.value.trim());

interface Answer extends Partial<Searched> {
  text: string;
  failure?: string;
}

/** The latest answer, which stands until that for the text now typed has come. */
export const answer = signal<Answer>();
export const answered = computed(() => answer.value?.text === wanted.value);

let limit = pageHits;
let pause: number | undefined;
/** Counts the searches. The answer to any but the last is dropped, and the daemon ends those. */
let asked = 0;

export async function search() {
  const text = wanted.peek();
  const own = ++asked;
  if (!text) return;
  const found: Omit<Answer, "text"> = await call("_acpmux/search", { text, limit, waitMs, typing: true }).catch((error) => ({
    failure: explain(error),
  }));
  if (own !== asked || text !== wanted.peek()) return;
  answer.value = { ...found, text };
  if (found.progress) searchSoon();
}

function searchSoon() {
  clearTimeout(pause);
  pause = setTimeout(search, pauseMs);
}

export function type(text: string) {
  const before = wanted.value;
  batch(() => {
    typed.value = text;
    if (!wanted.value) answer.value = undefined;
  });
  if (wanted.value === before) return;
  limit = pageHits;
  searchSoon();
}

export const hasMore = ({ matches, total = 0 }: Answer) => total > (matches?.length ?? 0) && limit < maxHits;

export function searchFurther() {
  limit = Math.min(2 * limit, maxHits);
  return search();
}

whenOnline(search);
on("_acpmux/fleet_changed", searchSoon);
on("_acpmux/session_changed", ({ kind }) => kind === "purged" && searchSoon());

export const hitLink = ({ sessionId, seq, text }: Hit) =>
  `${chatLink(sessionId)}&${new URLSearchParams({ row: `${seq}`, text })}`;

/** The match to which a {@link hitLink} leads. */
export function matchIn(route: URLSearchParams): Match | undefined {
  const [seq, text] = [Number(route.get("row")), route.get("text")];
  return Number.isSafeInteger(seq) && seq > 0 && text ? { seq, text, nth: 0, kind: "", before: "", after: "" } : undefined;
}
