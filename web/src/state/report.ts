import { batch, signal } from "@preact/signals";
import { coalesce } from "./coalesce";
import { isOffline, on, online } from "./connection";
import { inSight, whenLive } from "./sight";
import { explain } from "./ui";

/** A chat's change reaches the ledger a moment after it reaches the list. */
const settleMs = 400;
const paceMs = 3000;
/** Days end, windows reset and turns stall with no word from the daemon. */
const staleMs = 30_000;

/** An answer of the daemon that is kept current while the tab is in sight, at a pace that busy chats cannot raise. */
export class Report<T> {
  readonly answer = signal<T>();
  readonly failure = signal("");

  private askedAt = 0;
  private soon?: number;

  constructor(private readonly ask: () => Promise<T>) {}

  /** Follows the changes until the returned function is called. */
  open() {
    const outdated = () => {
      this.soon ??= setTimeout(this.refresh, Math.max(settleMs, this.askedAt + paceMs - performance.now()));
    };
    const ticking = setInterval(outdated, staleMs);
    const stops = [whenLive(this.refresh), on("_acpmux/session_changed", outdated), on("_acpmux/fleet_changed", outdated)];
    return () => {
      clearInterval(ticking);
      clearTimeout(this.soon);
      for (const stop of stops) stop();
    };
  }

  readonly refresh = coalesce(async () => {
    clearTimeout(this.soon);
    this.soon = undefined;
    if (!online.peek() || !inSight.peek()) return;
    this.askedAt = performance.now();
    try {
      const answer = await this.ask();
      batch(() => {
        this.answer.value = answer;
        this.failure.value = "";
      });
    } catch (error) {
      if (!isOffline(error)) this.failure.value = explain(error);
    }
  });
}
