// The daemon may come back as a build with another page. This one works on until a reload costs nothing.
import { online, whenOnline } from "./connection";
import { unsaved } from "./storage";

const quietMs = 2000;

let ownBundle: string | undefined;
let touchedAt = Number.NEGATIVE_INFINITY;
let retry: number | undefined;

export function followUpgrades() {
  for (const type of ["input", "pointerdown", "wheel"]) {
    addEventListener(type, () => (touchedAt = performance.now()), { capture: true, passive: true });
  }
  whenOnline(compare);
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

/** Of what is typed or picked, only the composer's is stored. */
function inUse() {
  const fields = document.querySelectorAll<HTMLInputElement>(":is(input, textarea):not([data-testid=composer] *)");
  const filled = [...fields].some((field) => (["radio", "checkbox"].includes(field.type) ? field.checked : field.value));
  return filled || unsaved.size > 0 || document.querySelector("dialog[open]") || performance.now() - touchedAt < quietMs;
}
