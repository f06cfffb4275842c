// A hidden tab is not a person looking.
import { computed, signal } from "@preact/signals";
import { online } from "./connection";

export const inSight = signal(!document.hidden);

document.addEventListener("visibilitychange", () => (inSight.value = !document.hidden));

const live = computed(() => online.value && inSight.value);

/** Runs whenever the tab is both connected and in sight again, and at once if it is, until the returned function is called. */
export const whenLive = (run: () => void) => live.subscribe((is) => is && run());
