// The daemon may come back as a build with another page. This one works on until a reload costs nothing.
import type { Block } from "../protocol";
import { online, whenOnline } from "./connection";
import { draftOf, messageOf, restoreDraft } from "./drafts";
import { isWriting, refused } from "./kept";
import { isUnderWay, landings } from "./landing";
import { post, tried } from "./outbox";
import { keysOf, load, save, unsaved } from "./storage";

const quietMs = 2000;

let ownBundle: string | undefined;
let touchedAt = Number.NEGATIVE_INFINITY;
let retry: number | undefined;

export function followUpgrades() {
  carryOver();
  for (const type of ["input", "pointerdown", "wheel"]) {
    addEventListener(type, () => (touchedAt = performance.now()), { capture: true, passive: true });
  }
  whenOnline(compare);
}

/** Takes over the drafts and unsent messages that a page without IndexedDB has left. */
function carryOver() {
  for (const key of [...keysOf("localStorage", "draft:"), ...keysOf("localStorage", "attachments:")]) {
    const chatId = key.slice(key.indexOf(":") + 1);
    const left = load<string | Block[]>("localStorage", key) ?? [];
    save("localStorage", key, undefined);
    if (typeof left !== "string") restoreDraft(chatId, left);
    else if (!draftOf(chatId).text.value.includes(left)) restoreDraft(chatId, [{ type: "text", text: left }]);
  }
  const unsent = load<{ sessionId: string; promptId: string; prompt: Block[]; steer: boolean }[]>("sessionStorage", "outbox");
  save("sessionStorage", "outbox", undefined);
  for (const { prompt, ...rest } of unsent ?? []) {
    post({ ...rest, ...messageOf(prompt) });
    tried.set(rest.promptId, true);
  }
}

async function compare() {
  const response = await fetch("/", { method: "HEAD", cache: "no-store" }).catch(() => {});
  const served = response?.ok && response.headers.get("ETag");
  if (!served) return;
  ownBundle ??= served;
  clearTimeout(retry);
  if (served !== ownBundle) reloadWhenFree();
}

function reloadWhenFree() {
  if (!online.value) return;
  if (inUse()) retry = setTimeout(reloadWhenFree, quietMs / 4);
  else location.reload();
}

/** What is typed or picked is stored only within an element marked data-kept. */
function inUse() {
  const fields = document.querySelectorAll<HTMLInputElement>(":is(input, textarea):not([data-kept] *)");
  const filled = [...fields].some((field) => (["radio", "checkbox"].includes(field.type) ? field.checked : field.value));
  const inMemoryOnly = unsaved.size > 0 || refused.value.length > 0 || isWriting();
  const landing = Object.values(landings.value).some(isUnderWay);
  return filled || inMemoryOnly || landing || document.querySelector("dialog[open]") || performance.now() - touchedAt < quietMs;
}
