import { ByChat, ByDay, ByModel, type UsageRow } from "../protocol";
import { call } from "./connection";

export interface Day {
  date: Date;
  /** Missing if nothing was spent. */
  spend?: UsageRow;
}

const fewestDays = 7;
const mostDays = 90;

/** The start of a local day. Not every day has 24 hours. */
export function midnight(daysAgo: number) {
  const today = new Date();
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysAgo);
}

const keyOf = (date: Date) =>
  [date.getFullYear(), date.getMonth() + 1, date.getDate()].map((part) => String(part).padStart(2, "0")).join("-");

/** Reads the last so many days, today included, or all that is known. */
export async function readUsage(days?: number) {
  const period = { since: days && midnight(days - 1).getTime(), timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const ask = (by: string) => call("_acpmux/usage", { ...period, by });
  const [byChat, byDay, byModel] = await Promise.all([ask(ByChat), ask(ByDay), ask(ByModel)]);
  return { ...byChat, models: byModel.rows, days: calendar(byDay.rows, days) };
}

export type Usage = Awaited<ReturnType<typeof readUsage>>;

/** Every day up to today, with or without spend. With no length, it goes back to the first of the rows. */
function calendar(rows: UsageRow[], length?: number): Day[] {
  const spends = new Map(rows.map((row) => [row.key, row]));
  const dates = Array.from({ length: mostDays }, (_, at) => midnight(mostDays - 1 - at));
  const first = rows[0]?.key;
  const spanned = Math.max(fewestDays, dates.filter((date) => first && keyOf(date) >= first).length);
  return dates.slice(-(length ?? spanned)).map((date) => ({ date, spend: spends.get(keyOf(date)) }));
}
