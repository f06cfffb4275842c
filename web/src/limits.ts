// The words for budgets, usage limits and the turns that they hold up.
import { capital, cost, dollars, moment } from "./format";
import {
  type Budget,
  CutOffByBudget,
  CutOffByCrash,
  CutOffByLimit,
  CutOffByRestart,
  type Limit,
  type Summary,
  WaitsForBackoff,
  WaitsForLimit,
  WaitsForOthers,
  WaitsForReserve,
  WindowFiveHour,
  WindowSevenDay,
} from "./protocol";

const windowNames = new Map([
  [WindowFiveHour, "5-hour"],
  [WindowSevenDay, "weekly"],
]);

export const windowName = (window?: string) => (window ? (windowNames.get(window) ?? window.replaceAll("_", " ")) : "usage");

/** When a limit resets, if that is known and still to come. */
export const resetOf = (limit: Limit | undefined, now: number) => (limit && limit.resetsAt > now ? limit.resetsAt : undefined);

const waitReasons = new Map<string, (window: string) => string>([
  [WaitsForLimit, (window) => `The ${window} limit is reached.`],
  [WaitsForReserve, (window) => `What is left of the ${window} window is kept for you, and this is a background chat.`],
  [WaitsForBackoff, () => "The model's API is busy or limits the rate."],
  [WaitsForOthers, () => "Other chats of the account go first."],
]);

/** Why an open turn is held back, and until when. */
export function waitWords({ waitsFor = "", limit, retryAt = 0 }: Summary, now: number) {
  const reason = waitReasons.get(waitsFor)?.(windowName(limit?.window)) ?? "This turn is held back.";
  const end = retryAt > now ? retryAt : resetOf(limit, now);
  return `${reason} The turn goes on by itself${end ? ` ${moment(end, now)}` : ""}.`;
}

const cutOffCauses = new Map([
  [CutOffByBudget, "a budget"],
  [CutOffByCrash, "a crash"],
  [CutOffByRestart, "a restart"],
]);

export function cutOffWords({ cutOff = "", limit }: Summary, now: number) {
  if (cutOff !== CutOffByLimit) return `${capital(cutOffCauses.get(cutOff) ?? "something")} cut the last turn off.`;
  const cause = `The ${windowName(limit?.window)} limit cut the last turn off.`;
  const reset = resetOf(limit, now);
  if (reset) return `${cause} It resets ${moment(reset, now)}.`;
  return limit?.resetsAt ? `${cause} It has reset since.` : cause;
}

export function budgetName({ renewsAt, of, deleted }: Budget) {
  if (renewsAt) return "The daily budget";
  return of ? `The budget of ${deleted ? "the deleted chat " : ""}${of}` : "This chat's budget";
}

export const budgetUse = ({ spentUsd, limitUsd }: Budget) => `${dollars(spentUsd)} of ${dollars(limitUsd)}`;

/** What a chat has cost, or how much has gone of a budget that was set on it. It is empty while no cost is known. */
export function spending({ costUsd, costPartial, budget }: Summary) {
  if (budget && !budget.renewsAt && !budget.of) return budgetUse(budget);
  return costUsd === undefined ? "" : cost(costUsd, costPartial);
}
