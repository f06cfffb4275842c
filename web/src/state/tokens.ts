import { signal } from "@preact/signals";
import { load, save } from "./storage";

export interface Tokens {
  token: string;
  app?: string;
  /** What the daemon has granted this tab. It is unset until the daemon has taken the tab's link. */
  rights?: "web" | "full";
}

/** Moves a link's tokens out of the address bar. */
function fromLink(): Tokens | undefined {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const token = fragment.get("token");
  if (!token) return undefined;
  const given = { token, app: fragment.get("app") ?? undefined };
  fragment.delete("token");
  fragment.delete("app");
  history.replaceState(null, "", fragment.size ? `#${fragment}` : location.pathname);
  return given;
}

const latest = () => load<Tokens>("localStorage", "tokens");

/** A tab keeps the rights that it was opened with, and a new tab gets those of the latest link that worked. */
export const tokens = signal(fromLink() ?? load<Tokens>("sessionStorage", "tokens") ?? latest());

tokens.subscribe((value) => save("sessionStorage", "tokens", value));

/** Only a link that works is passed on to other tabs. */
export function accepted(given: Tokens, full: boolean) {
  if (given.rights) return;
  given.rights = full ? "full" : "web"; // in place, since new tokens would mean a new connection
  for (const area of ["sessionStorage", "localStorage"] as const) save(area, "tokens", given);
}

/** After a rotation, the new link mends the tabs that used to work, each with no more rights than it had. */
export function mend() {
  const [own, offered] = [tokens.value, latest()];
  if (!offered || (own && !own.rights)) return;
  const { rights } = own ?? offered;
  const app = rights === "full" && offered.rights === "full" ? offered.app : own?.app;
  if (offered.token !== own?.token || app !== own.app) tokens.value = { token: offered.token, app, rights };
}

addEventListener("hashchange", () => {
  tokens.value = fromLink() ?? tokens.value;
});

addEventListener("storage", ({ key }) => key === "tokens" && mend());
